//! The tree-walking interpreter, which defines the semantics of the rule language.
//!
//! It replays every solution, and every compiled backend is tested against it.

mod comprehension;
mod context;
pub mod expression;
mod loops;
mod memo;
mod move_list;
mod move_names;
mod move_player;
pub mod moves;
mod outcome;
mod powers;
pub mod replay;
mod rule;
pub mod statement;
mod trail;

pub use context::{DEFAULT_MOVE_COST, Interpreter};
pub use outcome::RuleOutcome;
