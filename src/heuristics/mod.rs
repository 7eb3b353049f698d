//! Admissible heuristics and unsolvability proofs, derived from a task.

pub mod cache;
pub mod factory;
pub mod gap;
pub mod input;
mod orbit_filter;
pub mod pdb;
pub mod perimeter;
pub mod potential;
pub mod selector;
pub mod unsolvability;
pub mod weighted_sums;
