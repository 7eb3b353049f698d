//! Random puzzle generators, one per kind of puzzle.
//!
//! The solver infers invariants from the rules, and a false invariant gives a wrong answer. So each generator produces
//! rules that have invariants, and sometimes adds a move that violates one of them, often in only a few states.

mod blocks;
mod grids;
mod guarded;
mod invariant_violation;
mod large;
mod permutations;
mod random_program;
mod registry;
mod variables;

pub use registry::{GENERATORS, GUARDED_GENERATORS, PuzzleGenerator, select_generator};
