//! The state schema, and the conversions between states and text.
//!
//! A state has one entry per slot: first the cells, then the variables. Each entry is an index into the slot's
//! [`Domain`].

mod alphabet;
mod cell_order;
mod domain;
mod format;
mod geometry;
mod json;
mod lexer;
mod measure;
mod parse;
mod prefix;
mod shape;
mod state_schema;
mod state_tokens;

pub use alphabet::Alphabet;
pub use domain::Domain;
pub use geometry::Geometry;
pub use measure::{Dimensions, SizeConstraints, measure_state};
pub use prefix::has_size_line_form;
pub use state_schema::{PartialState, Slot, State, StateKind, StateSchema, Variable};
pub use state_tokens::{StateSyntax, StateTokens};
