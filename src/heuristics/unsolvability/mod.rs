//! Provers of unsolvability, their certificates, and the checker that verifies those.

pub mod certificate;
pub mod checker;
pub mod counting;
pub mod echelon;
pub mod group;
pub mod modular;
pub mod stabilizer_chain;
