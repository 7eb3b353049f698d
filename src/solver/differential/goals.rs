//! Generates goals from reachable and from perturbed states, so that solvable and unsolvable cases are both common.

use super::reference::ReferenceGraph;
use super::rng::TestRng;
use crate::lang::definition::{GoalSpec, StateSpec};
use crate::lang::instance::Instance;
use crate::lang::schema::{State, StateSchema};
use crate::lang::syntax;
use crate::lang::syntax::SourceText;

/// The source text of a goal: a state, which may be partial, or a condition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    State(String),
    When(String),
}

impl Goal {
    pub fn to_toml(&self) -> String {
        match self {
            Self::State(state) => format!("{state:?}"),
            Self::When(condition) => format!("{{ when = {condition:?} }}"),
        }
    }

    pub fn to_spec(&self) -> GoalSpec {
        match self {
            Self::State(state) => GoalSpec::State(StateSpec::Text(SourceText::new("goal", state))),
            Self::When(condition) => {
                GoalSpec::When(syntax::parse_expression(&SourceText::new("goal", condition)).unwrap())
            }
        }
    }
}

/// Returns one to three goals. `conditions` are typical goal conditions for `instance`, and may be empty.
pub fn generate_goals(rng: &TestRng, instance: &Instance, graph: &ReferenceGraph, conditions: &[String]) -> Vec<Goal> {
    let schema = instance.schema();
    let goal_count = rng.choose_item(&[1, 1, 1, 2, 3]);
    let generate_goal = |_| match rng.sample_index(7) {
        0 | 1 if !conditions.is_empty() => Goal::When(rng.choose_item(conditions)),
        2 => Goal::When(generate_condition(rng, &sample_state(rng, schema, graph), schema)),
        3 | 4 => Goal::State(generate_partial_state(rng, &sample_state(rng, schema, graph), schema)),
        _ => generate_full_state_goal(rng, instance, graph),
    };
    (0..goal_count).map(generate_goal).collect()
}

pub fn generate_full_state_goal(rng: &TestRng, instance: &Instance, graph: &ReferenceGraph) -> Goal {
    let schema = instance.schema();
    Goal::State(schema.format_state(&sample_state(rng, schema, graph)))
}

/// Returns a state of `graph`, perturbed with probability 1/3.
fn sample_state(rng: &TestRng, schema: &StateSchema, graph: &ReferenceGraph) -> State {
    // The maximum of two samples favors deep states, which exercise more of a search.
    let state_count = graph.states.len();
    let index = rng.sample_index(state_count).max(rng.sample_index(state_count));
    let mut state = graph.states[index].clone();
    if rng.sample_one_in(3) {
        perturb_state(rng, &mut state, schema);
    }
    state
}

/// Either swaps two cells, which preserves symbol counts and tends to change parity, or assigns one random slot.
fn perturb_state(rng: &TestRng, state: &mut State, schema: &StateSchema) {
    if schema.cell_count() > 0 && !rng.sample_one_in(3) {
        state.swap(rng.sample_index(schema.cell_count()), rng.sample_index(schema.cell_count()));
    } else {
        let slot = rng.sample_index(state.len());
        state[slot] = rng.sample_index(schema.get_domain(slot).len() as usize) as u32;
    }
}

/// Formats `state` with random cells replaced by `?` and random variables omitted. The result is never empty.
fn generate_partial_state(rng: &TestRng, state: &[u32], schema: &StateSchema) -> String {
    let text = schema.format_state(state);
    let wildcard_denominator = rng.sample_range(2..=4);
    let mut tokens = Vec::new();
    for (index, token) in text.split(' ').filter(|&token| token != "/").enumerate() {
        let is_wildcard = rng.sample_one_in(wildcard_denominator);
        if is_wildcard && index < schema.cell_count() {
            tokens.push("?");
        } else if !is_wildcard || index == 0 {
            tokens.push(token);
        }
    }
    tokens.join(" ")
}

/// Returns a condition that compares up to four random slots with their values in `state`.
fn generate_condition(rng: &TestRng, state: &[u32], schema: &StateSchema) -> String {
    let mut tests = Vec::new();
    for slot in rng.sample_distinct_indices(rng.sample_range(1..=4), state.len()) {
        // A condition must not distinguish the members of an `alike` group.
        if slot < schema.cell_count() && schema.alphabet.find_alike_group(state[slot]).is_some() {
            tests.push(format!("not empty({slot})"));
        } else {
            let operator = if rng.sample_one_in(6) { "!=" } else { "==" };
            tests.push(format_slot_test(schema, slot, state[slot], operator));
        }
    }
    match rng.sample_index(5) {
        0 => tests.join(" or "),
        1 => format!("count([{}]) >= 2", tests.join(", ")),
        _ => tests.join(" and "),
    }
}

/// Returns a condition that applies `operator` to `slot` and to the value at `value_index` in its domain.
pub fn format_slot_test(schema: &StateSchema, slot: usize, value_index: u32, operator: &str) -> String {
    let Some(variable) = schema.find_variable(slot) else {
        return format!("board[{slot}] {operator} '{}'", schema.alphabet.get_name(value_index));
    };
    let subscript = variable.len.map_or_default(|_| format!("[{}]", slot - variable.first_slot));
    format!(
        "{}{subscript} {operator} '{}'",
        variable.name,
        schema.format_value(&variable.domain.get_value(value_index))
    )
}
