//! Runs the unsolvability provers on an instance, and describes their result.

pub mod explanation;
pub mod prover;
pub mod reason;
