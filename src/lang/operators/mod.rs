//! The semantics of operators on values. The interpreter and the compiler share them, so they cannot disagree.

mod apply;
mod conversions;
mod effects;
mod errors;

pub use apply::*;
pub use conversions::*;
pub use effects::*;
pub use errors::*;
