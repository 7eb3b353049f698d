//! Pattern databases.

pub mod database;
mod distances;
pub mod factory;
mod pattern_variable;
pub mod patterns;
