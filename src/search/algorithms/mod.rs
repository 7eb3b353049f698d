//! The search algorithms.

pub mod astar;
pub mod bfs;
pub mod bidirectional_bfs;
pub mod bidirectional_dijkstra;
pub mod dfs;
pub mod dijkstra;
pub mod ida_star;
