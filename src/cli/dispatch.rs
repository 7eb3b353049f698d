//! The entry point: sets up the process, runs one command and computes the exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use serde_json::json;

use super::args::{Arguments, Command};
use super::console::{self, Console, OutputFormat};
use super::status::{CommandError, CommandResult, ExitStatus, describe_limit};
use super::{
    apply, cache, check, completions, explain, explore, generate, import_command, list, logger, new, output_file, play,
    schema, solve, terminal, watchdog,
};
use crate::base::address_space::limit_malloc_arenas;
use crate::lang::definition::start_recording_inputs;

/// Runs the command in the arguments of the process.
pub fn run() -> ExitCode {
    limit_malloc_arenas();
    start_recording_inputs();
    terminal::configure_color();
    logger::install_logger();
    let Arguments { command, json } = Arguments::parse();
    let format = if json { OutputFormat::Json } else { OutputFormat::Text };
    watchdog::start_watchdog(&command, format);

    let mut console = Console::new(format);
    let result = run_command(&command, &mut console);
    let status = match finish_output(result, &mut console) {
        Ok(status) => status,
        Err(error) if is_broken_pipe(&error) => ExitStatus::Success,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
            ExitStatus::InvalidInput
        }
    };
    status.exit_code().into()
}

fn run_command(command: &Command, console: &mut Console) -> CommandResult {
    match command {
        Command::Solve(args) => solve::run(args, console),
        Command::Explore(args) => explore::run(args, console),
        Command::Apply(args) => apply::run(args, console),
        Command::Check(args) => check::run(args, console),
        Command::Explain(args) => explain::run(args, console),
        Command::New(args) => new::run(args, console),
        Command::Play(args) => play::run(args, console),
        Command::Generate(args) => generate::run(args, console),
        Command::Import(args) => import_command::run(args, console),
        Command::Schema => schema::run(console),
        Command::Completions { shell } => completions::run(*shell, console),
        Command::List => list::run(console),
        Command::Cache(args) => cache::run(args, console),
    }
}

/// Reports the error in `result`, if any, and flushes standard output.
fn finish_output(result: CommandResult, console: &mut Console) -> io::Result<ExitStatus> {
    let status = match result {
        Ok(status) => status,
        Err(CommandError::Output(error)) => return Err(error),
        Err(CommandError::InvalidInput(diagnostics)) => {
            console.report_errors(diagnostics)?;
            ExitStatus::InvalidInput
        }
        Err(CommandError::Limit(limit)) => {
            console.write_stderr(describe_limit(limit));
            if console.is_json() {
                console.write_json(&json!({"status": "limit"}))?;
            }
            ExitStatus::Limit
        }
    };
    if matches!(status, ExitStatus::Negative | ExitStatus::Limit)
        && let Some(notice) = output_file::take_unwritten_page_notice()
    {
        console.write_stderr(notice);
    }
    // If a write error cancelled the search, that error is the outcome, and flushing returns it again.
    let has_result = !(status == ExitStatus::Limit && console::is_cancelled_by_output());
    match console.flush() {
        Err(error) if has_result && is_broken_pipe(&error) => Ok(status),
        Err(error) => Err(error),
        Ok(()) => Ok(status),
    }
}

fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
