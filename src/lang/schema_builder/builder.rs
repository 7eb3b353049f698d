//! The inputs of schema inference, and the evaluation of start and goal states against a possibly incomplete schema.

use super::constants::{require_list, require_symbol_list};
use crate::base::diagnostic::{Result, Span};
use crate::base::monitor::ResourceMonitor;
use crate::base::text::pluralize;
use crate::lang::definition::{Definition, GoalSpec, Overrides, StateSpec};
use crate::lang::resolve::{Params, Phase, Resolver};
use crate::lang::schema::{Alphabet, PartialState, StateKind, StateSchema, StateSyntax, StateTokens};
use crate::lang::syntax::{Expr, SourceText};
use crate::lang::value::{Cell, Value};

#[derive(Clone, Copy)]
pub struct SchemaBuilder<'a> {
    pub definition: &'a Definition,
    pub params: &'a Params<'a>,
    /// The start after overrides.
    pub start: Option<&'a StateSpec>,
    /// The goals after overrides.
    pub goals: &'a [GoalSpec],
    monitor: &'a ResourceMonitor<'a>,
}

impl<'a> SchemaBuilder<'a> {
    pub fn new(
        definition: &'a Definition,
        overrides: &'a Overrides,
        params: &'a Params<'a>,
        monitor: &'a ResourceMonitor<'a>,
    ) -> Self {
        let start = overrides.start.as_ref().or(definition.start.as_ref());
        let goals = if overrides.goals.is_empty() { &definition.goals } else { &overrides.goals };
        Self { definition, params, start, goals, monitor }
    }

    /// Creates a resolver for `phase`. `raw_start_cells` holds the cells of the start before `setup`.
    pub fn create_resolver<'r>(self, schema: &'r StateSchema, raw_start_cells: &'r [u32], phase: Phase) -> Resolver<'r>
    where
        'a: 'r,
    {
        Resolver::new(self.definition, self.params, schema, raw_start_cells, phase, self.monitor)
    }

    /// Returns the effective start or, if there is none, the first goal that is a state.
    pub fn get_start_or_goal(self) -> Option<&'a StateSpec> {
        self.start.or_else(|| iter_goal_states(self.goals).next())
    }

    /// Iterates over the start and the goal states of the file, ignoring overrides.
    pub(super) fn iter_declared_states(self) -> impl Iterator<Item = &'a StateSpec> {
        self.definition.start.iter().chain(iter_goal_states(&self.definition.goals))
    }

    pub fn parse_state(self, state: &StateSpec, schema: &StateSchema, kind: StateKind) -> Result<PartialState> {
        match state {
            StateSpec::Text(source) => schema.parse_state(source, kind),
            StateSpec::Cells(list) => {
                let rows = self.evaluate_symbol_rows(list, &schema.clone_without_alike_groups(), Phase::Symbols)?;
                Self::convert_to_state(&rows, list, schema, kind)
            }
        }
    }

    /// Evaluates `{ cells = LIST }` in a goal, where `start[p]` reads `raw_start_cells`. Also returns whether it does.
    pub fn evaluate_goal_cells(
        self,
        list: &Expr,
        schema: &StateSchema,
        raw_start_cells: &[u32],
    ) -> Result<(PartialState, bool)> {
        let concrete_schema = schema.clone_without_alike_groups();
        let mut resolver = self.create_resolver(&concrete_schema, raw_start_cells, Phase::Start);
        let rows = convert_to_symbol_rows(resolver.evaluate_constant(list)?, &list.span, &concrete_schema)?;
        Ok((Self::convert_to_state(&rows, list, schema, StateKind::Goal)?, resolver.reads_start))
    }

    /// Converts `rows`, the value of `list`. A single row is in cell index order; several rows are in grid order.
    fn convert_to_state(
        rows: &[Vec<Value>],
        list: &Expr,
        schema: &StateSchema,
        kind: StateKind,
    ) -> Result<PartialState> {
        let cell_rows =
            if rows.len() > 1 { schema.geometry.cells_by_row() } else { &[(0..schema.cell_count() as Cell).collect()] };
        check_row_lengths(rows, cell_rows, &list.span)?;

        let mut state = vec![None; schema.slot_count()];
        for (symbol, &cell) in rows.iter().flatten().zip(cell_rows.iter().flatten()) {
            state[cell as usize] =
                schema.parse_symbol(&schema.format_value(symbol), kind).map_err(|error| error.with_span(&list.span))?;
        }
        Ok(state)
    }

    /// Tokenizes `source` with the variable names of the definition, which the schema may not have yet.
    pub(super) fn tokenize_state<'t>(
        self,
        source: &'t SourceText,
        alphabet: &Alphabet,
        cell_count: Option<usize>,
    ) -> Result<StateTokens<'t>> {
        StateTokens::tokenize_state(source, self.create_syntax(alphabet, cell_count, &self.list_variable_names()))
    }

    pub(super) fn list_variable_names(self) -> Vec<&'a str> {
        self.definition.vars.keys().map(String::as_str).collect()
    }

    pub(super) fn create_syntax<'s>(
        self,
        alphabet: &'s Alphabet,
        cell_count: Option<usize>,
        variable_names: &'s [&'s str],
    ) -> StateSyntax<'s>
    where
        'a: 's,
    {
        StateSyntax { alphabet, cell_count, variable_names, input: &self.definition.input }
    }

    /// Evaluates `list` to rows of symbols. A flat list is a single row, so there is always at least one.
    pub(super) fn evaluate_symbol_rows(
        self,
        list: &Expr,
        schema: &StateSchema,
        phase: Phase,
    ) -> Result<Vec<Vec<Value>>> {
        let value = self.create_resolver(schema, &[], phase).evaluate_constant(list)?;
        convert_to_symbol_rows(value, &list.span, schema)
    }
}

fn convert_to_symbol_rows(value: Value, span: &Span, schema: &StateSchema) -> Result<Vec<Vec<Value>>> {
    let rows = if value.depth() > 1 { require_list(&value, span, schema)? } else { vec![value] };
    rows.iter().map(|row| require_symbol_list(row, span, schema)).collect()
}

/// Iterates over the `goals` that are states, skipping conditions.
pub(super) fn iter_goal_states(goals: &[GoalSpec]) -> impl Iterator<Item = &StateSpec> {
    goals.iter().filter_map(|goal| match goal {
        GoalSpec::State(state) => Some(state),
        GoalSpec::When(_) => None,
    })
}

/// Fails at `span` unless `rows` has exactly one symbol for each cell of `cell_rows`.
fn check_row_lengths(rows: &[Vec<Value>], cell_rows: &[Vec<Cell>], span: &Span) -> Result<()> {
    if rows.len() != cell_rows.len() {
        let actual = pluralize(rows.len(), "row");
        let expected = pluralize(cell_rows.len(), "row");
        return Err(span.create_error(format!("this list has {actual}, but the board has {expected}")));
    }
    let Some(index) = rows.iter().zip(cell_rows).position(|(row, cells)| row.len() != cells.len()) else {
        return Ok(());
    };
    let actual = pluralize(rows[index].len(), "cell");
    let expected = pluralize(cell_rows[index].len(), "cell");
    Err(span.create_error(if rows.len() == 1 {
        format!("this list has {actual}, but the board has {expected}")
    } else {
        format!("the row at index {index} of this list has {actual}, but that row of the board has {expected}")
    }))
}
