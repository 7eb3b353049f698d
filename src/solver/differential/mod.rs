//! Randomized tests: differential tests against reference implementations, random-walk tests and fuzz tests.
//!
//! Each test input depends only on a seed. These environment variables select the inputs:
//!
//! - `MINSTEPS_SEED`: the first seed.
//! - `MINSTEPS_CASES`: the number of seeds.
//! - `MINSTEPS_STYLE`: the name of the only puzzle generator that `solver_equivalence` uses.
//! - `MINSTEPS_TRACE`: if set, `solver_equivalence` prints each puzzle before it solves it.

mod admissibility;
mod cases;
mod compare;
mod configurations;
mod coverage;
mod fuzz;
mod generators;
mod goals;
mod instance_generation;
mod load;
mod puzzle_builder;
mod random_walk;
mod reference;
mod rng;
mod solver_equivalence;
mod user_heuristic;
