//! The failures of a search.

use super::diagnostic::Diagnostic;
use super::limits::Limit;

/// Why a search ended without a result.
#[derive(Debug)]
pub enum SearchError {
    /// A rule, the goal or the request is invalid.
    Rule(Diagnostic),
    Limit(Limit),
    /// A move led to this state, which has a value outside the sampled domains and so has no packed form.
    DomainOverflow(Vec<u32>),
}

impl SearchError {
    /// Separates an exceeded limit from invalid input. The solver handles `DomainOverflow`, so it must not occur here.
    pub fn into_limit(self) -> Result<Limit, Diagnostic> {
        match self {
            Self::Limit(limit) => Ok(limit),
            Self::Rule(error) => Err(error),
            Self::DomainOverflow(_) => unreachable!("the solver widens the domains and repeats the search"),
        }
    }

    pub fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Limit(Limit::Memory))
    }
}

impl From<Diagnostic> for SearchError {
    fn from(error: Diagnostic) -> Self {
        match error.get_limit() {
            Some(limit) => Self::Limit(limit),
            None => Self::Rule(error),
        }
    }
}
