//! The execution back ends for rules and goals.

pub mod catalog;
pub mod circuit;
pub mod interface;
pub mod interpreted;
pub mod tables;
