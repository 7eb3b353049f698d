//! Checks each file and prints its report.

use std::io;
use std::path::Path;

use serde_json::json;

use super::diagrams::{Diagram, render_diagrams};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::{escape_control, pluralize};
use crate::cli::args::{CheckArgs, CommonArgs};
use crate::cli::console::Console;
use crate::cli::help::attach_help;
use crate::cli::input::read_puzzle;
use crate::cli::monitor::create_monitor;
use crate::cli::run_state;
use crate::cli::status::{self, CommandResult, ExitStatus};
use crate::solver::check::{CheckEnvironment, CheckReport, CheckStatus, check_puzzle};
use crate::solver::session::Solver;

impl CheckEnvironment for CommonArgs {
    fn create_solver(&self) -> Solver {
        CommonArgs::create_solver(self)
    }

    fn create_monitor(&self) -> ResourceMonitor<'_> {
        create_monitor(self.limits())
    }

    fn start_phase(&self) {
        run_state::start_timer();
    }

    fn describe_limit(&self, limit: Limit) -> &'static str {
        status::describe_limit(limit)
    }
}

pub fn run(args: &CheckArgs, console: &mut Console) -> CommandResult {
    let overrides = args.common.read_overrides()?;
    let mut exit_status = ExitStatus::Success;
    for path in &args.puzzles {
        run_state::start_timer();
        let mut report = match read_puzzle(path) {
            Ok(source) => check_puzzle(&source, &overrides, &args.common),
            Err(error) => CheckReport::from_error(error),
        };
        report.diagnostics = attach_help(report.diagnostics);
        print_report(path, &report, console)?;
        if let Some(instance) = &report.instance
            && report.status == CheckStatus::Passed
            && args.puzzles.len() == 1
            && !console.is_json()
        {
            for Diagram { title, picture } in render_diagrams(instance, &console.create_renderer(instance)) {
                console.write_line(format!("\n{}\n{picture}", escape_control(&title)))?;
            }
        }
        exit_status = exit_status.max(match report.status {
            CheckStatus::Passed => ExitStatus::Success,
            CheckStatus::ExampleFailed => ExitStatus::Negative,
            CheckStatus::LimitExceeded => ExitStatus::Limit,
            CheckStatus::Invalid => ExitStatus::InvalidInput,
        });
    }
    Ok(exit_status)
}

fn print_report(path: &Path, report: &CheckReport, console: &mut Console) -> io::Result<()> {
    let file_name = path.display().to_string();
    let diagnostics = &report.diagnostics.0;
    if !diagnostics.is_empty() {
        console.write_stderr(&report.diagnostics);
    }
    if console.is_json() {
        let status = match report.status {
            CheckStatus::Passed => "ok",
            CheckStatus::ExampleFailed => "failed",
            CheckStatus::LimitExceeded => "limit",
            CheckStatus::Invalid => "error",
        };
        console.write_json(&json!({
            "file": file_name,
            "status": status,
            "examples": report.passed_example_count,
            "problems": diagnostics.iter().map(Diagnostic::to_json).collect::<Vec<_>>(),
        }))?;
    } else if report.status == CheckStatus::Passed {
        let examples = pluralize(report.passed_example_count, "example");
        let mut summary = format!("{}: ok, {examples} passed", escape_control(&file_name));
        if !diagnostics.is_empty() {
            summary += &format!(", {}", pluralize(diagnostics.len(), "warning"));
        }
        console.write_line(summary)?;
    }
    Ok(())
}
