//! Builds an instance from a definition and its overrides.

mod conditions;
mod goal;
mod instance;
mod notation;
mod orientation;
mod params;
mod pieces;
mod rule_set;
