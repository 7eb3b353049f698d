//! The results of executing a statement or a rule.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::lang::schema::{Slot, StateSchema};
use crate::lang::value::{Cell, Value};

/// The result of executing a rule for one binding of its choices.
///
/// While a visitor handles it, the interpreter still holds the state, the cost and the locals of that execution.
#[derive(Clone, Copy)]
pub enum RuleOutcome<'r> {
    Applied,
    Inapplicable(PreconditionFailure<'r>),
}

/// The condition or statement that made a move inapplicable.
#[derive(Clone, Copy)]
pub struct PreconditionFailure<'r> {
    pub(super) span: &'r Span,
    pub(super) reason: FailureReason,
}

/// Failures are frequent during search and seldom reported, so a reason is formatted only on demand.
#[derive(Clone, Copy)]
pub(super) enum FailureReason {
    FalseCondition,
    IllegalState,
    CellOffBoard,
    MissingAssignTarget,
    /// `value` is the assigned integer or cell index, or `None` if `none` was assigned.
    OutsideDomain {
        slot: u32,
        value: Option<i64>,
    },
    MissingSlideSymbol,
    SlideBlocked(Cell),
}

impl FailureReason {
    pub(super) fn describe(self, schema: &StateSchema) -> String {
        match self {
            Self::FalseCondition => "this does not hold".into(),
            Self::IllegalState => "the state is not `legal`".into(),
            Self::CellOffBoard => "a cell is off the board".into(),
            Self::MissingAssignTarget => "the index of the assignment target is out of range".into(),
            Self::OutsideDomain { slot, value } => {
                let value = schema.format_value(&value.map_or(Value::None, Value::Int));
                let domain = schema.format_domain(schema.get_domain(slot as Slot));
                let target = match schema.find_variable(slot as Slot) {
                    Some(variable) => format!("`{}`", variable.name),
                    None => format!("cell {slot}"),
                };
                format!("value `{value}` is outside the domain of {target}, {domain}")
            }
            Self::MissingSlideSymbol => "the symbol to slide is not on the board".into(),
            Self::SlideBlocked(cell) => format!("cell {cell} is occupied"),
        }
    }
}

/// An early exit from a rule.
pub(super) enum Unwind<'r> {
    Inapplicable(PreconditionFailure<'r>),
    Error(Diagnostic),
}

impl From<Diagnostic> for Unwind<'_> {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

pub(super) type ExecResult<'r> = Result<(), Unwind<'r>>;

#[inline]
pub(super) fn fail_precondition(span: &Span, reason: FailureReason) -> ExecResult<'_> {
    Err(Unwind::Inapplicable(PreconditionFailure { span, reason }))
}
