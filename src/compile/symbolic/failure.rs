//! The reasons for which symbolic execution stops before the end of a path.

use std::fmt;

use crate::base::diagnostic::Span;

/// The reason that a rule or goal was not compiled, and the location of the construct responsible.
#[derive(Clone, Debug)]
pub struct CompileFailure {
    pub reason: FailureReason,
    pub span: Option<Span>,
}

impl CompileFailure {
    /// Returns true if compilation might succeed with more fuel.
    pub fn is_budget_exceeded(&self) -> bool {
        self.reason == FailureReason::BudgetExhausted
    }
}

/// All variants except `BudgetExhausted` are independent of the fuel budget.
///
/// Limits are stored as `u32`, because the size of this type affects every [`SymbolicResult`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureReason {
    BudgetExhausted,
    IntegerOverflow,
    IntegerRangeTooLarge { value_count: u64, limit: u32 },
    DomainTooLarge { value_count: u64, limit: u32 },
    TooManyOperandPairs { pair_count: usize, limit: u32 },
    WordListTooLong { word_count: usize, limit: u32 },
    TooManyBranches { limit: u32 },
    NameDependentOrder,
    AmbiguousBoardIndex,
}

impl fmt::Display for FailureReason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BudgetExhausted => write!(formatter, "it exceeds the compile budget"),
            Self::IntegerOverflow => write!(formatter, "its arithmetic might overflow 64 bits"),
            Self::IntegerRangeTooLarge { value_count, limit } => write!(
                formatter,
                "it needs a lookup table for an integer with {value_count} possible values, and the limit is {limit}"
            ),
            Self::DomainTooLarge { value_count, limit } => {
                write!(formatter, "it reads a variable with {value_count} possible values, and the limit is {limit}")
            }
            Self::TooManyOperandPairs { pair_count, limit } => {
                write!(formatter, "an operation has {pair_count} possible operand pairs, and the limit is {limit}")
            }
            Self::WordListTooLong { word_count, limit } => {
                write!(formatter, "it searches a list of {word_count} words, and the limit is {limit}")
            }
            Self::TooManyBranches { limit } => write!(formatter, "an `if` has more than {limit} `else if` branches"),
            Self::NameDependentOrder => write!(formatter, "it depends on the order of `alike` symbols"),
            Self::AmbiguousBoardIndex => write!(formatter, "an index of `board` is a list in only some states"),
        }
    }
}

pub(super) enum Halt {
    /// No state continues on the current path. Execution resumes with the next branch or path.
    Infeasible,
    /// The whole rule or goal cannot be compiled.
    Unsupported(CompileFailure),
}

impl Halt {
    /// Sets the span of a compile failure that has none, so the innermost construct is reported. Budget exhaustion is
    /// not attributed to a construct.
    pub(super) fn attach_span(mut self, span: &Span) -> Self {
        if let Self::Unsupported(failure) = &mut self
            && !failure.is_budget_exceeded()
        {
            failure.span.get_or_insert_with(|| span.clone());
        }
        self
    }
}

pub(super) type SymbolicResult<T = ()> = Result<T, Halt>;

pub(super) fn fail_compilation<T>(reason: FailureReason) -> SymbolicResult<T> {
    Err(Halt::Unsupported(CompileFailure { reason, span: None }))
}
