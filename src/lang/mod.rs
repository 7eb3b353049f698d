//! The front end: from puzzle text to a resolved instance, and the reference interpreter.

pub mod check;
pub mod definition;
pub mod functions;
pub mod hir;
pub mod instance;
pub mod interpreter;
pub mod load;
pub mod notation;
pub mod operators;
pub mod pack;
pub mod pieces;
pub mod resolve;
pub mod schema;
pub mod schema_builder;
pub mod syntax;
pub mod value;
