//! Algorithm selection, scheduling, caches and solution extraction.

pub mod batch;
pub mod check;
pub mod dead_rules;
pub mod derived_heuristics;
#[cfg(test)]
mod differential;
pub mod distance_table;
pub mod explain;
pub mod explore;
pub mod extract;
pub mod generate;
pub mod goal_cache;
pub mod matches;
pub mod request;
pub mod scheduler;
pub mod session;
pub mod solve;
pub mod tiering;
pub mod unsolvability;
pub mod user_heuristic;

pub use crate::heuristics::cache::TableCache;
