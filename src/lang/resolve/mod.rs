//! Lowers the syntax tree to the HIR: resolves names, desugars shorthands and folds constants.

mod built_in;
mod defines;
mod expression;
mod lints;
mod names;
mod resolver;
mod rule;
mod statement;

pub use resolver::{Params, Phase, Resolver};
