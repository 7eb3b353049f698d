//! The exit status and the errors of a command.

use std::io;

use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::base::limits::Limit;

/// Ordered by precedence: a command with several results exits with their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Success,
    /// A definite negative answer, such as an unsolvable instance or an illegal move.
    Negative,
    Limit,
    InvalidInput,
}

impl ExitStatus {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Negative => 1,
            Self::InvalidInput => 2,
            Self::Limit => 3,
        }
    }
}

/// A failure that ends a command early.
pub enum CommandError {
    InvalidInput(Diagnostics),
    /// Writing to standard output failed.
    Output(io::Error),
    /// A resource limit was exceeded before there was a result to print.
    Limit(Limit),
}

pub type CommandResult<T = ExitStatus> = Result<T, CommandError>;

impl From<Diagnostics> for CommandError {
    fn from(diagnostics: Diagnostics) -> Self {
        match diagnostics.get_limit() {
            Some(limit) => Self::Limit(limit),
            None => Self::InvalidInput(diagnostics),
        }
    }
}

impl From<Diagnostic> for CommandError {
    fn from(diagnostic: Diagnostic) -> Self {
        Diagnostics::from(diagnostic).into()
    }
}

impl From<io::Error> for CommandError {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Returns the message for an exceeded `limit`, which names the flag that controls it.
pub fn describe_limit(limit: Limit) -> &'static str {
    match limit {
        Limit::Time => "out of time (see `--timeout`)",
        Limit::Memory => "out of memory (see `--memory`)",
        Limit::Cancelled => "interrupted",
    }
}

pub fn describe_limit_with_bound(limit: Limit, lower_bound: u64) -> String {
    format!("{}; any solution costs at least {lower_bound}", describe_limit(limit))
}
