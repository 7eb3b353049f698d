//! The result of verifying a candidate start.

use crate::base::diagnostic::Diagnostic;

pub enum Candidate {
    /// The text of a start that has the expected cost.
    Verified(String),
    /// The state is illegal, or has several optimal solutions where one is required.
    Excluded,
    Mismatched(Mismatch),
}

/// A state whose text, parsed as a start, is invalid, is a different state or has a different cost.
pub struct Mismatch {
    pub description: String,
}

impl Mismatch {
    pub fn into_diagnostic(self) -> Diagnostic {
        Diagnostic::new("the states of this puzzle cannot serve as its starts").with_note(self.description).with_help(
            "`generate` requires that `setup` leaves a state unchanged, and that `start[p]` keeps its meaning",
        )
    }
}
