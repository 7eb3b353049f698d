//! Solves the single instance or the batch that the arguments specify.

use super::batch::{BatchKind, solve_batch};
use super::print::{self, OutputLayout};
use super::progress;
use super::request::{SolveRequest, resolve_estimate};
use crate::cli::args::SolveArgs;
use crate::cli::console::Console;
use crate::cli::load::LoadedPuzzle;
use crate::cli::monitor::create_monitor;
use crate::cli::output_file;
use crate::cli::status::{CommandError, CommandResult};

pub fn run(args: &SolveArgs, console: &mut Console) -> CommandResult {
    if let Some(path) = &args.html {
        output_file::expect_page(path);
    }
    if let Some(estimate) = &args.estimate {
        progress::record_estimate(estimate);
    }
    let result = if let Some(path) = &args.starts {
        solve_batch(path, BatchKind::Starts, args, console)
    } else if let Some(path) = &args.goals {
        solve_batch(path, BatchKind::Goals, args, console)
    } else if let Some(path) = &args.cases {
        solve_batch(path, BatchKind::Cases, args, console)
    } else {
        solve_single(args, console)
    };
    let exit_status = match result {
        Err(CommandError::Limit(limit)) => {
            print::print_limit_before_search(limit, None, args, OutputLayout::Single, console)?
        }
        result => result?,
    };
    if args.estimate.is_some() && !console.is_json() {
        console.write_stderr("this rests on your estimate never being too high");
    }
    Ok(exit_status)
}

fn solve_single(args: &SolveArgs, console: &mut Console) -> CommandResult {
    let monitor = create_monitor(args.load.common.limits());
    let LoadedPuzzle { definition, overrides, instance, title } = args.load.load_puzzle(&monitor)?;
    if let Some(path) = &args.html {
        // Fail before the search, not after it.
        output_file::check_not_input(path)?;
    }
    let user_heuristic = resolve_estimate(args, &instance, &definition, &overrides, &monitor)?;
    let request = SolveRequest {
        instance: &instance,
        title: title.as_deref(),
        user_heuristic,
        layout: OutputLayout::Single,
        queued_count: 0,
    };
    request.solve_and_print(&mut args.load.common.create_solver(), &monitor, args, console)
}
