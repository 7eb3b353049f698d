//! Extracts solutions from an optimal subgraph by replaying them in the interpreter.

pub mod count;
pub mod parallel_replay;
pub mod paths;
pub mod replay;
pub mod shortest_path_tree;
pub mod solution;
