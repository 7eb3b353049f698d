//! State spaces over packed states, and their successor generators.

pub mod action_space;
pub mod explicit_graph;
pub mod precondition_index;
pub mod predecessor_graph;
pub mod state_space;
pub mod symmetry_reduction;
pub mod table_generator;
pub mod transitions;
pub mod unconditional_actions;
