//! The physical pieces of a twisty puzzle, as `input.pieces` declares them.
//!
//! They decide whether a start is well formed, and which color each face has when it is solved as it is held.

mod model;
mod orientation;
mod scheme;

pub use model::{Piece, PieceModel};
