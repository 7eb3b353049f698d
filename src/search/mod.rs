//! Resumable search algorithms over a state space. They see no board, rule or interpreter.

pub mod algorithms;
pub mod best_first;
pub mod catalog;
pub mod expander;
pub mod heuristic;
pub mod input;
pub mod layers;
pub mod optimal_subgraph;
pub mod path_cost;
pub mod path_count;
pub mod reachability;
pub mod resumable;
pub mod spec;
pub mod tree;
