//! A loaded puzzle: its resolved rules, its start and its goals.

use std::sync::Arc;

use super::definition::{Color, StartCondition};
use super::hir::{Block, Expr, Rule};
use super::notation::Notation;
use super::pieces::PieceModel;
use super::schema::{PartialState, State, StateSchema};
use super::value::Value;
use crate::base::diagnostic::{Diagnostic, DiagnosticKind, Result, Span};

/// The part of an instance that is independent of its goals, and usually of its start.
pub struct RuleSet {
    /// The `name` key of the puzzle file.
    pub title: Option<String>,
    pub schema: StateSchema,
    pub moves: Vec<Rule>,
    pub notation: Notation,
    pub(super) pieces: Option<PieceModel>,
    /// The condition that the start and every successor must satisfy.
    pub legal: Option<Expr>,
    pub(super) setup: Option<Setup>,
    /// Whether any rule has a `cost`.
    pub has_costs: bool,
    /// Whether a rule or `legal` reads `start[p]`.
    pub reads_start: bool,
    /// Whether every start gives the same schema.
    pub(super) is_valid_for_any_start: bool,
    /// The color that the puzzle file assigns to each symbol, indexed like the alphabet.
    pub colors: Vec<Option<Color>>,
    pub(super) warnings: Vec<Diagnostic>,
}

/// The conditions that the start must meet, and the statements that then transform it. At least one is nonempty.
pub(super) struct Setup {
    pub(super) conditions: Vec<StartCondition<Expr>>,
    pub(super) body: Block,
    /// The schema of the rule set without its `alike` groups.
    pub(super) schema: StateSchema,
}

/// A rule set with a start and goals.
#[derive(Clone)]
pub struct Instance {
    pub(crate) rules: Arc<RuleSet>,
    /// The cells of the start before `setup`, which `start[p]` reads.
    pub(crate) raw_start_cells: State,
    /// The start after `setup`.
    pub(crate) start: Option<State>,
    /// Whether no start was given, so that `start` is derived from a goal if it exists.
    pub(crate) starts_at_goal: bool,
    /// Whether the goals are those of the file.
    pub(crate) has_default_goal: bool,
    /// The parameters of `input.size` that come from the start, or `None` if there are none.
    pub(crate) inferred_size: Option<Arc<InferredSize>>,
    /// A goal state satisfies at least one of these.
    pub(crate) goals: Vec<Goal>,
    /// The goals as they were written, if `goals` restates them for the orientation of the start.
    pub(crate) written_goals: Option<Vec<Goal>>,
}

/// The board size that a state implies.
#[derive(Clone, PartialEq)]
pub struct InferredSize {
    /// The name and the value of each parameter of `input.size` that is not overridden.
    pub parameters: Vec<(String, Value)>,
    /// Whether a state on one line that has the same number of cells implies this size too.
    pub follows_from_cell_count: bool,
}

#[derive(Clone)]
pub struct Goal {
    /// The required slot values, or `None` if the goal was given as a condition.
    pub partial_state: Option<PartialState>,
    /// The goal test, or `None` if a comparison with `partial_state` is the goal test.
    pub condition: Option<Expr>,
    pub span: Span,
    /// Whether `partial_state` was computed from the start.
    pub(super) reads_start: bool,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Goal {
    /// Returns the state that this goal specifies, or `None` if it is a condition or leaves a slot unspecified.
    pub(super) fn get_complete_state(&self) -> Option<State> {
        self.partial_state.as_ref()?.iter().copied().collect()
    }

    pub fn from_condition(condition: Expr) -> Self {
        Self {
            partial_state: None,
            span: condition.span.clone(),
            condition: Some(condition),
            reads_start: false,
            warnings: Vec::new(),
        }
    }
}

impl Instance {
    pub(crate) fn schema(&self) -> &StateSchema {
        &self.rules.schema
    }

    /// Returns the start, or the goal state if no start was given.
    pub(crate) fn get_start_or_goal(&self) -> Result<&State> {
        self.start.as_ref().ok_or_else(create_missing_start_error)
    }

    /// Returns the start. Fails unless both a start and a goal were given.
    pub(crate) fn require_start(&self) -> Result<&State> {
        if self.starts_at_goal {
            return Err(create_missing_start_error());
        }
        let start = self.get_start_or_goal()?;
        self.require_goals()?;
        Ok(start)
    }

    pub(crate) fn require_goals(&self) -> Result<&[Goal]> {
        if self.goals.is_empty() {
            return Err(Diagnostic::new("this puzzle has no goal").with_kind(DiagnosticKind::MissingGoal));
        }
        Ok(&self.goals)
    }
}

fn create_missing_start_error() -> Diagnostic {
    Diagnostic::new("this puzzle has no start").with_kind(DiagnosticKind::MissingStart)
}
