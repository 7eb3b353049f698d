//! Generates starts whose optimal solution has a given cost, or the maximum cost.
//!
//! Candidates come from up to three searches, tried in this order:
//!
//! 1. A backward search from the goal states, compiled for every state that has the pieces of the start.
//! 2. For an exact cost, the same search compiled for the reachable states. It finds some starts but proves nothing.
//! 3. A backward search over the explicit graph of the states that the start reaches.
//!
//! Each candidate is parsed back from its text and solved before it is emitted or named in a result.

mod candidate;
mod generator;
mod random_walk;
mod spaces;
mod verify;

pub use generator::{GenerationResult, InstanceGenerator, Scope};
