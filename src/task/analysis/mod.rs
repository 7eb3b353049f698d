//! Static analyses of a task. Each result follows from all actions, never from sampled states.

pub mod abstraction;
pub mod automorphisms;
pub mod block_systems;
pub mod factored;
pub mod invariants;
pub mod inverse;
pub mod move_pruning;
pub mod ranking;
pub mod symmetry;
