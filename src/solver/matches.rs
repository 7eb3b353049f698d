//! Collects the states or values that `explore` lists.

use indexmap::IndexMap;

use crate::base::diagnostic::Diagnostic;
use crate::base::error::SearchError;
use crate::compile::problem::SearchProblem;
use crate::lang::hir::Expr;
use crate::lang::interpreter::Interpreter;
use crate::lang::operators::{require_ordered_sequence, symmetry_violation};
use crate::lang::schema::{State, StateSchema};
use crate::lang::value::Value;
use crate::search::expander::ParallelExpander;
use crate::task::space::state_space::Relation;
use crate::task::states::batch::StateSlice;
use crate::task::states::registry::StateRegistry;

const EVALUATIONS_BETWEEN_CHECKS: usize = 1024;
/// The memory of a listed state apart from its slots: its entry, and the overhead of its allocation.
const BYTES_PER_LISTED_STATE: usize = 48;

/// The listed states or values, each with its least depth, ordered by depth.
#[derive(Default)]
pub struct ExploreMatches {
    pub states: Vec<(State, usize)>,
    pub values: IndexMap<Value, usize>,
}

pub struct MatchCollector<'a> {
    problem: &'a SearchProblem<'a>,
    /// Present if the problem has goals, which are the condition that a state must meet.
    filter: Option<ParallelExpander<'a>>,
    projection: Option<&'a Expr>,
}

impl<'a> MatchCollector<'a> {
    /// With a `projection`, collects its values in place of the states.
    pub fn new(problem: &'a SearchProblem<'a>, projection: Option<&'a Expr>) -> Self {
        let filter =
            (!problem.goals.is_empty()).then(|| ParallelExpander::new(problem, Relation::Goal, problem.monitor));
        Self { problem, filter, projection }
    }

    pub fn collect_layer(
        &mut self,
        layer: StateSlice,
        depth: usize,
        matches: &mut ExploreMatches,
    ) -> Result<(), SearchError> {
        let filtered = match &mut self.filter {
            Some(filter) => {
                Some(StateRegistry::from_states(filter.collect_targets(layer)?.as_slice(), self.problem.monitor)?)
            }
            None => None,
        };
        let states = filtered.as_ref().map_or(layer, StateRegistry::states);
        match self.projection {
            Some(projection) => self.collect_values(projection, states, depth, &mut matches.values),
            None => self.collect_states(states, depth, &mut matches.states),
        }
    }

    fn collect_states(
        &self,
        states: StateSlice,
        depth: usize,
        listed: &mut Vec<(State, usize)>,
    ) -> Result<(), SearchError> {
        let codec = &self.problem.compiled.codec;
        let first_index = listed.len();
        self.problem
            .monitor
            .check_allocation(states.len() * (BYTES_PER_LISTED_STATE + size_of_val(&codec.default_state[..])))?;
        listed.extend(states.iter().map(|packed_state| (codec.unpack_state(packed_state), depth)));
        listed[first_index..].sort_unstable();
        Ok(())
    }

    fn collect_values(
        &self,
        projection: &Expr,
        states: StateSlice,
        depth: usize,
        listed: &mut IndexMap<Value, usize>,
    ) -> Result<(), SearchError> {
        let SearchProblem { instance, compiled, monitor, .. } = *self.problem;
        let schema = instance.schema();
        let mut interpreter = Interpreter::new(instance, monitor);
        let mut state = State::new();
        let first_index = listed.len();
        for (index, packed_state) in states.iter().enumerate() {
            compiled.codec.decode(packed_state, &mut state);
            let value = interpreter.evaluate_in_state(projection, &state)?;
            let value = normalize_value(&value, schema).map_err(|error| error.with_span(&projection.span))?;
            listed.entry(value).or_insert(depth);
            if (index + 1).is_multiple_of(EVALUATIONS_BETWEEN_CHECKS) {
                monitor.check_limits()?;
            }
        }
        let mut new_values = listed.split_off(first_index);
        new_values.sort_by_cached_key(|value, _| {
            (value.as_integer().is_none(), value.as_integer(), schema.format_value(value))
        });
        listed.extend(new_values);
        Ok(())
    }
}

/// Returns the form of `value` that all values equal to it share.
fn normalize_value(value: &Value, schema: &StateSchema) -> Result<Value, Diagnostic> {
    if matches!(value, Value::OpaqueSymbol(_)) {
        return Err(symmetry_violation("showing one"));
    }
    if !value.is_list() {
        return Ok(value.normalize());
    }
    let items = require_ordered_sequence(value, schema)?.iter().map(|item| normalize_value(&item, schema));
    items.collect::<Result<Vec<_>, _>>().map(Value::from_items)
}
