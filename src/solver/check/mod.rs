//! Checks a puzzle file: loads it, runs its rules near the start, verifies its examples and collects warnings.

mod checker;
mod environment;
mod examples;

pub use checker::{CheckReport, CheckStatus, check_puzzle};
pub use environment::CheckEnvironment;
