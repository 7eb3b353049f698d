//! Containers of packed states of any number of words. They store whole states, never fingerprints.

pub mod batch;
pub mod registry;
pub mod set;
