//! Plays one move with the interpreter.

use std::ops::ControlFlow;

use ecow::EcoString;

use crate::base::cost::Cost;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::SearchError;
use crate::base::text::truncate;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::State;
use crate::task::states::registry::StateId;

pub struct AcceptedMove {
    pub name: EcoString,
    pub cost: Cost,
    /// The identifier that `accept` returned.
    pub state_id: StateId,
}

/// Plays the first move from `state` for whose result and cost `accept` returns an identifier, and writes that result
/// to `successor`. There must be such a move.
pub fn apply_first_accepted_move(
    interpreter: &mut Interpreter,
    instance: &Instance,
    state: &[u32],
    successor: &mut State,
    mut accept: impl FnMut(&[u32], Cost) -> Option<StateId>,
) -> Result<AcceptedMove, SearchError> {
    let mut state_id = None;
    let mut name_and_cost = None;
    let is_accepted = |result: &[u32], cost| {
        state_id = accept(result, cost);
        state_id.is_some()
    };
    interpreter.visit_moves(
        &instance.rules,
        0..instance.rules.moves.len(),
        state,
        is_accepted,
        |name, result, cost| {
            result.clone_into(successor);
            name_and_cost = Some((name, cost));
            ControlFlow::Break(())
        },
    )?;
    match (name_and_cost, state_id) {
        (Some((name, cost)), Some(state_id)) => Ok(AcceptedMove { name, cost, state_id }),
        _ => Err(create_replay_error("no legal move continues the path", instance, state)),
    }
}

/// Fails unless `state`, the end of a replayed path, is a goal.
pub fn verify_goal(interpreter: &mut Interpreter, instance: &Instance, state: &[u32]) -> Result<(), SearchError> {
    if interpreter.is_goal(&instance.goals, state)? {
        return Ok(());
    }
    Err(create_replay_error("the path does not end at a goal", instance, state))
}

pub fn create_replay_error(cause: &str, instance: &Instance, state: &[u32]) -> SearchError {
    Diagnostic::new(format!("internal error: solution validation failed: {cause}"))
        .with_note(format!("in the state {}", truncate(&instance.schema().format_state(state))))
        .with_help("this is a fault in minsteps, not in the puzzle; please report it with the file")
        .into()
}
