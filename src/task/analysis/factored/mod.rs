//! Factors a dense state space into blocks, for breadth-first search on bitmaps.

mod choose_abstraction;
mod cosets;
mod factored_space;
mod local_actions;

pub use factored_space::FactoredSpace;
