//! `minsteps apply`: applies moves to the start and prints the resulting state.

use serde_json::json;

use super::args::ApplyArgs;
use super::console::Console;
use super::input::read_argument;
use super::monitor::create_monitor;
use super::status::{CommandResult, ExitStatus};
use crate::lang::instance::Instance;
use crate::lang::interpreter::replay::ReplayError;

pub fn run(args: &ApplyArgs, console: &mut Console) -> CommandResult {
    let monitor = create_monitor(args.load.common.limits());
    let instance = args.load.load_puzzle(&monitor)?.instance;
    let moves = read_argument("MOVES", &join_move_arguments(&args.moves, &instance))?;
    let start = instance.get_start_or_goal()?;
    let mut state = start.clone();
    let mut cost = 0;
    let replay_result = instance.replay_moves(start.clone(), &moves, &monitor, |applied_move| {
        state.clone_from(&applied_move.state);
        cost += applied_move.cost;
    });
    let schema = instance.schema();
    match replay_result {
        Ok(()) => {}
        Err(ReplayError::Invalid(error)) => return Err(error.into()),
        Err(ReplayError::IllegalMove(error)) => {
            console.write_stderr(&error);
            if console.is_json() {
                console.write_json(&json!({
                    "status": "refused",
                    "message": error.format_summary(),
                    "state": schema.format_state(&state),
                    "cost": cost,
                }))?;
            }
            return Ok(ExitStatus::Negative);
        }
    }
    let is_goal = instance.is_goal_in_own_orientation(&state, &monitor)?;
    if console.is_json() {
        console.write_json(&json!({"state": schema.format_state(&state), "cost": cost, "goal": is_goal}))?;
    } else {
        // Standard output holds only the state, so that it can be piped into `--start -`.
        console.write_line(console.create_renderer(&instance).render_state(&state, Some(start)))?;
        console.write_stderr(format!("{}, at a cost of {cost}", if is_goal { "a goal" } else { "not a goal" }));
    }
    Ok(ExitStatus::Success)
}

/// Joins `arguments` into one move list.
///
/// If move names contain spaces and so does an argument, each argument is a complete move. Otherwise the arguments are
/// words that the shell has split.
fn join_move_arguments(arguments: &[String], instance: &Instance) -> String {
    let has_spaces_in_names = instance.rules.get_move_separator::<&str>(&[]) == ", ";
    let are_complete_moves = has_spaces_in_names && arguments.iter().any(|argument| argument.contains(' '));
    arguments.join(if are_complete_moves { ", " } else { " " })
}
