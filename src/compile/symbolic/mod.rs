//! Compiles rules and goals by symbolic execution. [`SymbolicExecutor`] has two modes:
//!
//! - In *forking mode*, which a [`PathExplorer`] selects, each state-dependent branch or address forks the path. Every
//!   condition is then a constant, and each path yields one grounded action.
//! - In *merging mode*, both sides of each branch are executed and their effects are merged with select gates. Each
//!   combination of `choose` values yields one part of a circuit.
//!
//! Concrete values are computed by `lang::operators`, which the interpreter also uses. A run-time error extends the
//! *fallback condition*. States that satisfy it are passed to the interpreter, which reports the error or executes
//! what was not compiled.
//!
//! Execution consumes *fuel*, a deterministic measure of compile time. The fuel that a rule consumes determines the
//! tier that it compiles to, so changing a fuel cost can change the tier of a puzzle.

mod board_operations;
mod branch;
mod built_in;
mod comprehension;
mod dictionary;
mod executor;
mod expression;
mod failure;
mod lift;
mod lists;
mod lower;
mod memory;
mod merge;
mod operators;
mod paths;
mod position_invariant;
mod rule;
mod statement;
mod value;
mod word_lookup;

pub use executor::SymbolicExecutor;
pub use failure::CompileFailure;
pub use paths::PathExplorer;
pub use position_invariant::PositionInvariant;
pub use rule::PathSummary;
