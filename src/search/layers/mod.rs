//! Breadth-first layers and their storage.

pub mod backtrack;
pub mod bitmap_bfs;
pub mod closed_list;
pub mod enumerate;
pub mod layered_bfs;
