//! The finite-domain task, its analyses, packed states and state spaces.

pub mod action;
pub mod analysis;
pub mod finite_domain;
pub mod layout;
pub mod space;
pub mod states;
