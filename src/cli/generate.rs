//! `minsteps generate`: prints starts whose optimal solution has a given cost.

use std::cell::RefCell;
use std::ops::ControlFlow;

use serde_json::json;

use super::args::GenerateArgs;
use super::console::Console;
use super::load::LoadedPuzzle;
use super::monitor::create_monitor;
use super::status::{CommandError, CommandResult, ExitStatus};
use crate::base::cost::Cost;
use crate::base::text::escape_control;
use crate::lang::definition::{Overrides, StateSpec};
use crate::lang::instance::Instance;
use crate::lang::syntax::SourceText;
use crate::solver::generate::{GenerationResult, InstanceGenerator, Scope};

pub fn run(args: &GenerateArgs, console: &mut Console) -> CommandResult {
    let monitor = create_monitor(args.load.common.limits());
    let LoadedPuzzle { definition, overrides, instance, .. } = args.load.load_puzzle(&monitor)?;

    let previous_instance = RefCell::new(instance.clone());
    let load_with_start = |start: &str| {
        let overrides = Overrides { start: Some(StateSpec::Text(SourceText::new("", start))), ..overrides.clone() };
        let instance =
            Instance::load_with_previous(&definition, &overrides, Some(&previous_instance.borrow()), &monitor).ok()?;
        previous_instance.replace(instance.clone());
        Some(instance)
    };

    let mut remaining_count = args.limit.get();
    let mut write_result = Ok(());
    let mut print_start = |start: &str, cost| {
        write_result = if console.is_json() {
            console.write_json(&json!({"start": start, "cost": cost}))
        } else {
            console.write_line(escape_control(start))
        };
        remaining_count -= 1;
        if remaining_count > 0 && write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };

    let result = InstanceGenerator {
        instance: &instance,
        cost: args.cost.as_exact(),
        is_unique: args.unique,
        seed: args.seed,
        reload: &load_with_start,
        emit: &mut print_start,
        solver: args.load.common.create_solver(),
        monitor: &monitor,
    }
    .run()?;
    write_result?;
    report_result(result, args, console)
}

fn report_result(result: GenerationResult, args: &GenerateArgs, console: &mut Console) -> CommandResult {
    match result {
        GenerationResult::Found | GenerationResult::FoundMaximum(Scope::SamePieces) => Ok(ExitStatus::Success),
        GenerationResult::FoundMaximum(Scope::Reachable) => {
            console.write_stderr(
                "this is the maximum cost among the states reachable from the start; no others were searched",
            );
            Ok(ExitStatus::Success)
        }
        GenerationResult::NotFound { scope, nearest_below } => {
            let reason = describe_not_found(args, scope, nearest_below);
            console.write_stderr(&reason);
            if console.is_json() {
                console.write_json(&json!({"status": "none", "reason": reason}))?;
            }
            Ok(ExitStatus::Negative)
        }
        GenerationResult::Limit(limit) => Err(CommandError::Limit(limit)),
    }
}

fn describe_not_found(args: &GenerateArgs, scope: Scope, nearest_below: Option<Cost>) -> String {
    let subject = match scope {
        Scope::SamePieces => "no start",
        Scope::Reachable => "no state reachable from the start",
    };
    let solution = if args.unique { "exactly one best solution" } else { "a best solution" };
    let mut reason = format!("{subject} has {solution}");
    if let Some(cost) = args.cost.as_exact() {
        reason += &format!(" of cost {cost}");
    }
    if let Some(cost) = nearest_below {
        reason += &format!("; the nearest below is {cost}");
    }
    reason
}
