//! The constructors of [`Instance`].

use std::sync::Arc;

use super::goal::resolve_goal;
use super::params::{infer_params, resolve_params};
use super::rule_set::resolve_rule_set;
use crate::base::diagnostic::{DiagnosticKind, Diagnostics, Result};
use crate::base::monitor::ResourceMonitor;
use crate::base::text::truncate;
use crate::lang::definition::{Definition, GoalSpec, Overrides, StateSpec};
use crate::lang::hir::Expr;
use crate::lang::instance::{Goal, Instance, RuleSet};
use crate::lang::interpreter::Interpreter;
use crate::lang::interpreter::replay::ReplayError;
use crate::lang::resolve::{Phase, Resolver};
use crate::lang::schema::{PartialState, State, StateKind, StateSchema};
use crate::lang::schema_builder::{InferredSchema, SchemaBuilder};
use crate::lang::syntax;
use crate::lang::syntax::SourceText;

impl Instance {
    pub fn new(definition: &Definition, overrides: &Overrides, monitor: &ResourceMonitor) -> Result<Self, Diagnostics> {
        Self::load_with_previous(definition, overrides, None, monitor)
            .map_err(|diagnostics| diagnostics.map(|diagnostic| definition.add_misplaced_key_note(diagnostic)))
    }

    /// Loads an instance whose start is the result of applying `moves` to its first goal or, if that is not a complete
    /// state, to the first goal of the file.
    pub fn from_scramble(
        definition: &Definition,
        overrides: &Overrides,
        moves: &SourceText,
        monitor: &ResourceMonitor,
    ) -> Result<Self, Diagnostics> {
        let instance = Self::new(definition, overrides, monitor)?;
        let goal = instance.goals.first();
        let goal_span = goal.map_or(&moves.span, |goal| &goal.span);
        let mut goal_state = goal.and_then(Goal::get_complete_state);
        if goal_state.is_none() {
            goal_state = instance.find_declared_goal_state(definition, overrides, monitor)?;
        }
        let Some(goal_state) = goal_state else {
            let error = goal_span.create_error("a scramble starts from the goal, so that has to be one whole state");
            return Err(error.with_kind(DiagnosticKind::IncompleteScrambleGoal).into());
        };
        if let Some(legal) = &instance.rules.legal
            && !Interpreter::new(&instance, monitor).evaluate_condition_in_state(legal, &goal_state)?
        {
            return Err(goal_span.create_error("a scramble starts from the goal, and this one is not `legal`").into());
        }
        let (start, _) = instance.apply_moves(goal_state, moves, monitor).map_err(ReplayError::into_diagnostic)?;
        Ok(instance.with_oriented_start(start))
    }

    /// Returns the first goal of `definition`, or `None` unless it is a complete state of this instance.
    fn find_declared_goal_state(
        &self,
        definition: &Definition,
        overrides: &Overrides,
        monitor: &ResourceMonitor,
    ) -> Result<Option<State>> {
        let Some(spec) = definition.goals.first() else { return Ok(None) };
        let params = resolve_params(definition, overrides, self.inferred_size.as_deref())?;
        let builder = SchemaBuilder::new(definition, overrides, &params, monitor);
        Ok(resolve_goal(spec, builder, self.schema(), &self.raw_start_cells)?.get_complete_state())
    }

    /// Returns this instance with its start or goal replaced by `text`, without resolving anything again.
    ///
    /// Returns `None` if `text` is invalid or the rest of the instance may depend on it. A full load is needed then.
    pub fn with_start_or_goal(&self, kind: StateKind, text: &SourceText, monitor: &ResourceMonitor) -> Option<Self> {
        let schema = self.schema();
        if !self.rules.is_valid_for_any_start
            || self.rules.reads_start
            || !schema.alphabet.alike_groups.is_empty()
            || self.starts_at_goal
        {
            return None;
        }
        let tokens = schema.tokenize_state(text).ok()?;
        // A full load may infer another size from a text that also fits this one.
        if let Some(size) = &self.inferred_size
            && !(tokens.has_only_cells() && (size.follows_from_cell_count || tokens.is_picture()))
        {
            return None;
        }
        let partial_state = schema.parse_tokens(&tokens, kind).ok()?;
        if kind == StateKind::Goal {
            let span = text.span.clone();
            let mut goal = Goal {
                partial_state: Some(partial_state),
                condition: None,
                span,
                reads_start: false,
                warnings: Vec::new(),
            };
            self.rules.select_goal_cell_order(&mut goal, text);
            let instance = Self {
                rules: self.rules.clone(),
                raw_start_cells: self.raw_start_cells.clone(),
                start: self.start.clone(),
                starts_at_goal: false,
                has_default_goal: false,
                inferred_size: self.inferred_size.clone(),
                goals: vec![goal],
                written_goals: None,
            };
            return Some(instance.with_oriented_goals());
        }
        if self.goals.iter().any(|goal| goal.condition.is_some() || goal.reads_start) {
            return None;
        }
        let mut raw_start = fill_unspecified_slots(partial_state);
        self.rules.select_cell_order(&mut raw_start, text);
        let mut instance = Self {
            rules: self.rules.clone(),
            raw_start_cells: raw_start[..schema.cell_count()].to_vec(),
            start: None,
            inferred_size: self.inferred_size.clone(),
            goals: self.goals.clone(),
            written_goals: self.written_goals.clone(),
            ..*self
        };
        instance.start = Some(instance.prepare_start(raw_start, None, monitor).ok()?);
        Some(instance.with_oriented_goals())
    }

    /// Returns this instance with `state` as its start. `setup` is not applied to `state`.
    pub fn with_start(self, state: State) -> Self {
        Self { start: Some(state), starts_at_goal: false, ..self }
    }

    /// Loads an instance, and shares the rule set of `previous` if that is valid for the new start.
    ///
    /// `previous` must have been loaded from the same definition with the same parameters.
    pub(crate) fn load_with_previous(
        definition: &Definition,
        overrides: &Overrides,
        previous: Option<&Self>,
        monitor: &ResourceMonitor,
    ) -> Result<Self, Diagnostics> {
        let result = Self::build(definition, overrides, previous, monitor);
        // Loading recovers from some evaluation errors, so an interruption invalidates the result, `Ok` or `Err`.
        monitor.check_interruption()?;
        result
    }

    /// Infers only the schema, without resolving the rules or executing `setup`.
    pub(crate) fn load_schema(
        definition: &Definition,
        overrides: &Overrides,
        monitor: &ResourceMonitor,
    ) -> Result<StateSchema, Diagnostics> {
        let (params, _) = infer_params(definition, overrides, monitor)?;
        let result = SchemaBuilder::new(definition, overrides, &params, monitor).infer_schema();
        monitor.check_interruption()?;
        Ok(result?.schema)
    }

    /// Resolves an expression from outside the puzzle file, such as a state filter or a user heuristic.
    pub(crate) fn resolve_expression(
        &self,
        definition: &Definition,
        overrides: &Overrides,
        expr: &syntax::Expr,
        monitor: &ResourceMonitor,
    ) -> Result<Expr> {
        let params = resolve_params(definition, overrides, self.inferred_size.as_deref())?;
        Resolver::new(definition, &params, self.schema(), &self.raw_start_cells, Phase::State, monitor)
            .resolve_expression(expr)
    }

    fn build(
        definition: &Definition,
        overrides: &Overrides,
        previous: Option<&Self>,
        monitor: &ResourceMonitor,
    ) -> Result<Self, Diagnostics> {
        let (params, inferred_size) = infer_params(definition, overrides, monitor)?;
        let previous = previous.filter(|previous| {
            let previous_size = previous.inferred_size.as_deref();
            // A size from the start can equal the default size.
            previous_size == inferred_size.as_ref()
                || resolve_params(definition, overrides, previous_size).is_ok_and(|previous| previous == params)
        });
        let builder = SchemaBuilder::new(definition, overrides, &params, monitor);
        let source = RuleSetSource::select(builder, previous)?;
        let schema = source.schema();

        let mut diagnostics = Diagnostics::default();
        // Without a board, `setup` alone can define the start.
        let is_start_from_setup = schema.cell_count() == 0 && !definition.setup.is_empty();
        let starts_at_goal = builder.start.is_none() && !is_start_from_setup;
        let partial_start = if let Some(start) = builder.start {
            diagnostics.record_error(builder.parse_state(start, schema, StateKind::Start))
        } else if is_start_from_setup {
            Some(vec![None; schema.slot_count()])
        } else if source.is_placeholder() {
            None
        } else {
            builder.get_start_or_goal().and_then(|goal| builder.parse_state(goal, schema, StateKind::Start).ok())
        };
        let mut raw_start = partial_start.map(fill_unspecified_slots);
        let mut raw_start_cells = match &raw_start {
            Some(raw_start) => raw_start[..schema.cell_count()].to_vec(),
            None => vec![0; schema.cell_count()],
        };

        let mut goals = Vec::new();
        for spec in builder.goals {
            // A goal state cannot be parsed for a board whose size is unknown.
            if !source.is_placeholder() || matches!(spec, GoalSpec::When(_)) {
                goals.extend(diagnostics.record_error(resolve_goal(spec, builder, schema, &raw_start_cells)));
            }
        }
        let rules = match source {
            RuleSetSource::Shared { rules, .. } => rules.clone(),
            RuleSetSource::New(inferred) => {
                Arc::new(resolve_rule_set(builder, *inferred, &raw_start_cells, &mut diagnostics))
            }
        };
        diagnostics.take_result()?;

        // The order of a line of cells depends on the pieces, which are known only now.
        if let (Some(raw_start), Some(StateSpec::Text(text))) = (&mut raw_start, builder.get_start_or_goal()) {
            rules.select_cell_order(raw_start, text);
            raw_start_cells.copy_from_slice(&raw_start[..rules.schema.cell_count()]);
        }
        for (goal, spec) in goals.iter_mut().zip(builder.goals) {
            if let GoalSpec::State(StateSpec::Text(text)) = spec {
                rules.select_goal_cell_order(goal, text);
            }
        }

        let has_default_goal = overrides.goals.is_empty();
        let inferred_size = inferred_size.map(Arc::new);
        let mut instance = Self {
            rules,
            raw_start_cells,
            start: None,
            starts_at_goal,
            has_default_goal,
            inferred_size,
            goals,
            written_goals: None,
        };
        if let Some(raw_start) = raw_start {
            match instance.prepare_start(raw_start, builder.start, monitor) {
                Ok(start) => instance.start = Some(start),
                // A goal need not be a valid start. The instance then has no start.
                Err(_) if starts_at_goal => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(instance.with_oriented_goals())
    }

    /// Checks `input.require`, executes `setup` on `raw_start` and checks that the result is legal. An invalid start is
    /// reported at `spec`.
    fn prepare_start(&self, raw_start: State, spec: Option<&StateSpec>, monitor: &ResourceMonitor) -> Result<State> {
        self.check_start_conditions(&raw_start, monitor).map_err(|error| match spec {
            Some(spec) => error.with_span(spec.span()),
            None => error,
        })?;
        let start = match &self.rules.setup {
            Some(setup) if !setup.body.is_empty() => {
                Interpreter::from_schema(&setup.schema, &self.raw_start_cells, monitor)
                    .execute_setup(&setup.body, &raw_start)?
            }
            _ => raw_start,
        };
        if let Some(legal) = &self.rules.legal
            && !Interpreter::new(self, monitor).evaluate_condition_in_state(legal, &start)?
        {
            let error = spec.map_or(&legal.span, StateSpec::span).create_error("the start is not `legal`");
            return Err(error.with_note(format!("it fails `{}`", truncate(legal.span.text()))));
        }
        Ok(start)
    }
}

/// The origin of the rule set of an instance that is being loaded.
enum RuleSetSource<'a> {
    /// The rule set of a previous instance.
    Shared { rules: &'a Arc<RuleSet>, is_placeholder: bool },
    /// The rules must be resolved for this schema.
    New(Box<InferredSchema>),
}

impl<'a> RuleSetSource<'a> {
    /// Shares the rules of `previous` if they do not read the start and the schema is unchanged.
    fn select(builder: SchemaBuilder, previous: Option<&'a Instance>) -> Result<Self, Diagnostics> {
        let Some(rules) = previous.map(|instance| &instance.rules).filter(|rules| !rules.reads_start) else {
            return Ok(Self::New(Box::new(builder.infer_schema()?)));
        };
        if rules.is_valid_for_any_start {
            return Ok(Self::Shared { rules, is_placeholder: false });
        }
        let inferred = builder.infer_schema()?;
        if inferred.schema == rules.schema {
            return Ok(Self::Shared { rules, is_placeholder: inferred.is_placeholder });
        }
        Ok(Self::New(Box::new(inferred)))
    }

    fn schema(&self) -> &StateSchema {
        match self {
            Self::Shared { rules, .. } => &rules.schema,
            Self::New(inferred) => &inferred.schema,
        }
    }

    /// Returns whether the board size is arbitrary, because it comes from the start and there is none.
    fn is_placeholder(&self) -> bool {
        match self {
            Self::Shared { is_placeholder, .. } => *is_placeholder,
            Self::New(inferred) => inferred.is_placeholder,
        }
    }
}

/// Assigns the first value of its domain to each unspecified slot.
fn fill_unspecified_slots(partial_state: PartialState) -> State {
    partial_state.into_iter().map(Option::unwrap_or_default).collect()
}
