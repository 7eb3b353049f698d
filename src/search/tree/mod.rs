//! Tree search: successor generation with move pruning, and one bounded depth-first iteration.

pub mod bounded_dfs;
pub mod pruned_generator;
