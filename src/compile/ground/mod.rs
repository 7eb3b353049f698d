//! Grounds rules to actions over slots.

pub mod grounder;
pub mod merge_actions;
mod position_invariants;
mod reachability;
mod same_pieces;
