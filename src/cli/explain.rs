//! `minsteps explain`: prints what the solver derives from the rules, and how it would search.

use serde_json::json;

use super::args::LoadArgs;
use super::console::Console;
use super::monitor::create_monitor;
use super::status::{CommandError, CommandResult, ExitStatus};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::escape_control;
use crate::solver::explain::Explanation;
use crate::solver::session::Solver;

pub fn run(args: &LoadArgs, console: &mut Console) -> CommandResult {
    let monitor = create_monitor(args.common.limits());
    let instance = args.load_puzzle(&monitor)?.instance;
    let result = Solver::default().explain(&instance, &monitor)?;
    monitor.check_interruption()?;
    let Explanation { bits_per_state, findings, compile_failures } = result.map_err(CommandError::Limit)?;
    let failure_summaries: Vec<_> = compile_failures.iter().map(Diagnostic::format_summary).collect();
    if console.is_json() {
        let findings: serde_json::Map<_, _> =
            findings.into_iter().map(|(topic, text)| (topic.into(), text.into())).collect();
        console.write_json(&json!({"bits": bits_per_state, "findings": findings, "obstacles": failure_summaries}))?;
    } else {
        let failure_rows = failure_summaries.into_iter().map(|summary| ("obstacle", summary));
        for (topic, text) in findings.into_iter().chain(failure_rows) {
            console.write_line(format!("{topic:<10} {}", escape_control(&text)))?;
        }
    }
    Ok(ExitStatus::Success)
}
