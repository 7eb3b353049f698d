//! Runs several searches in turns on one problem.
//!
//! The planner says which algorithms apply, the policy decides what runs next, and the portfolio carries that out.

pub mod bound_history;
pub mod planner;
pub mod policy;
pub mod portfolio;
pub mod running_search;
