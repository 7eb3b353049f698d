//! Compiles an instance to a state space, and to a finite-domain task if its rules ground.

pub mod backends;
pub mod circuit;
pub mod compiled_rules;
pub mod encoding;
pub mod goal_states;
pub mod ground;
pub mod problem;
pub mod symbolic;
pub mod symmetry_detection;
pub mod task_analysis;
pub mod tier;
