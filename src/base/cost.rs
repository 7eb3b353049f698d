//! The cost type.

/// The cost of a move or of a path.
pub type Cost = u64;
