//! Compares the instance generator with brute force, on puzzles that are small enough to enumerate every state.

mod compare;
mod small_puzzle;
mod state_graph;
