//! Prints the result of `solve` as text or JSON.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use ecow::EcoString;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::text::escape_control;
use crate::cli::args::SolveArgs;
use crate::cli::console::Console;
use crate::cli::output_file::{OverwriteMode, write_atomic};
use crate::cli::render::HtmlRenderer;
use crate::cli::status::{CommandError, CommandResult, ExitStatus, describe_limit_with_bound};
use crate::lang::instance::Instance;
use crate::lang::interpreter::moves::Move;
use crate::solver::extract::solution::Solution;
use crate::solver::solve::{Outcome, SearchKind, SolveResult};

#[derive(Clone, Copy, PartialEq)]
pub enum OutputLayout {
    /// The result may span several lines, and explanations go to standard error.
    Single,
    /// The result is exactly one line.
    Batch,
}

/// The default describes a run in which no search started.
#[derive(Clone, Copy, Default)]
pub struct SearchStatistics {
    pub search: SearchKind,
    pub expansion_count: u64,
}

/// One line of `--json` output. The serialized names here and in [`JsonStatus`] are a released interface.
#[derive(Serialize)]
struct JsonResult<'a> {
    #[serde(flatten)]
    status: JsonStatus<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    search: SearchKind,
    expanded: u64,
    /// The text of `--estimate`. The result is valid only if that is admissible.
    #[serde(skip_serializing_if = "Option::is_none")]
    rests_on: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
enum JsonStatus<'a> {
    Solved {
        cost: Cost,
        moves: Vec<&'a str>,
        /// The number of optimal solutions, as an integer of arbitrary size.
        #[serde(skip_serializing_if = "Option::is_none")]
        solutions: Option<&'a RawValue>,
        /// The start, and the state after each move.
        #[serde(skip_serializing_if = "Option::is_none")]
        steps: Option<Vec<String>>,
    },
    Unsolvable {
        reason: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        solutions: Option<u8>,
    },
    Limit {
        lower_bound: Cost,
    },
}

impl<'a> JsonResult<'a> {
    fn new(status: JsonStatus<'a>, statistics: SearchStatistics, estimate: Option<&'a str>) -> Self {
        Self {
            status,
            title: None,
            search: statistics.search,
            expanded: statistics.expansion_count,
            rests_on: estimate,
        }
    }
}

/// Builds the JSON result of a run that exceeded a limit. `estimate` is the text of `--estimate`.
pub fn build_limit_json(lower_bound: Cost, statistics: SearchStatistics, estimate: Option<&str>) -> impl Serialize {
    JsonResult::new(JsonStatus::Limit { lower_bound }, statistics, estimate)
}

pub fn print_result(
    result: SolveResult,
    instance: &Instance,
    title: Option<&str>,
    args: &SolveArgs,
    layout: OutputLayout,
    console: &mut Console,
) -> CommandResult {
    let statistics = SearchStatistics { search: result.search, expansion_count: result.expansion_count };
    let mut printer = ResultPrinter { title, args, layout, statistics, console };
    match result.outcome {
        Outcome::Solved(solution) => match printer.print_solved(&solution, instance) {
            Ok(()) => Ok(ExitStatus::Success),
            // Extracting the moves can exceed a limit too. The optimal cost is then the lower bound.
            Err(CommandError::Limit(limit)) => printer.print_limit(limit, solution.cost()),
            Err(error) => Err(error),
        },
        Outcome::Unsolvable { reason } => printer.print_unsolvable(&reason),
        Outcome::Limit { limit, lower_bound } => printer.print_limit(limit, lower_bound),
    }
}

/// Prints the result for a `limit` that was exceeded while the instance was loading.
pub fn print_limit_before_search(
    limit: Limit,
    title: Option<&str>,
    args: &SolveArgs,
    layout: OutputLayout,
    console: &mut Console,
) -> CommandResult {
    ResultPrinter { title, args, layout, statistics: SearchStatistics::default(), console }.print_limit(limit, 0)
}

/// One optimal solution, ready to print.
struct SolutionOutput<'a> {
    cost: Cost,
    move_names: &'a [EcoString],
    /// The number of optimal solutions, with `--count`.
    solution_count: Option<&'a RawValue>,
    /// The formatted states along the path, with `--steps --json`.
    states: Option<Vec<String>>,
    /// Text output has the cost only before the first solution.
    is_first: bool,
}

struct ResultPrinter<'a> {
    title: Option<&'a str>,
    args: &'a SolveArgs,
    layout: OutputLayout,
    statistics: SearchStatistics,
    console: &'a mut Console,
}

impl ResultPrinter<'_> {
    fn print_json(&mut self, status: JsonStatus) -> io::Result<()> {
        let result = JsonResult::new(status, self.statistics, self.args.estimate.as_deref());
        self.console.write_json(&JsonResult { title: self.title, ..result })
    }

    fn print_solved(&mut self, solution: &Solution, instance: &Instance) -> CommandResult<()> {
        let mut solution_count = None;
        if self.args.count {
            let count = solution.count_solutions().map_err(convert_search_error)?;
            solution_count = RawValue::from_string(count.to_string()).ok();
        }
        let solution_count = solution_count.as_deref();
        if let Some(path) = &self.args.html {
            self.write_page(path, solution, instance)?;
        }
        if self.args.all || self.args.steps {
            self.print_paths(solution, solution_count, instance)?;
        } else {
            let move_names = &solution.extract_move_names().map_err(convert_search_error)?;
            let output =
                SolutionOutput { cost: solution.cost(), move_names, solution_count, states: None, is_first: true };
            self.print_solution(output, instance)?;
        }
        if let Some(count) = solution_count
            && !self.console.is_json()
            && self.layout == OutputLayout::Single
        {
            self.console.write_line(format_solution_count(count))?;
        }
        Ok(())
    }

    fn write_page(&self, path: &Path, solution: &Solution, instance: &Instance) -> CommandResult<()> {
        let default_title = self.args.load.puzzle.file_stem().unwrap_or_default().to_string_lossy();
        let mut page = HtmlRenderer::new(instance, solution.start, default_title.into());
        solution.replay_path(|name, state, cost| page.add_move(name, state, cost)).map_err(convert_search_error)?;
        Ok(write_atomic(path, &page.finish(), OverwriteMode::Replace)?)
    }

    /// Prints the first optimal solution, or each one with `--all`, and with `--steps` the states along it.
    fn print_paths(
        &mut self,
        solution: &Solution,
        solution_count: Option<&RawValue>,
        instance: &Instance,
    ) -> CommandResult<()> {
        let cost = solution.cost();
        let mut is_first = true;
        let mut write_result = Ok(());
        let visit_result = solution.for_each_solution(|moves| {
            let move_names: Vec<_> = moves.iter().map(|step| step.name.clone()).collect();
            let mut states = None;
            if self.args.steps && self.console.is_json() {
                let path = std::iter::once(&solution.start[..]).chain(moves.iter().map(|step| &step.state[..]));
                states = Some(path.map(|state| instance.schema().format_state(state)).collect());
            }
            let output = SolutionOutput { cost, move_names: &move_names, solution_count, states, is_first };
            is_first = false;
            write_result = self.print_solution(output, instance);
            if write_result.is_ok() && self.args.steps && !self.console.is_json() {
                write_result = self.print_steps(solution.start, moves, instance);
            }
            if self.args.all && write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        visit_result.map_err(convert_search_error)?;
        Ok(write_result?)
    }

    fn print_solution(&mut self, output: SolutionOutput, instance: &Instance) -> io::Result<()> {
        let SolutionOutput { cost, move_names, solution_count, states, is_first } = output;
        if self.console.is_json() {
            let moves = move_names.iter().map(EcoString::as_str).collect();
            return self.print_json(JsonStatus::Solved { cost, moves, solutions: solution_count, steps: states });
        }
        let mut parts = Vec::new();
        if is_first {
            parts.push(cost.to_string());
        }
        if !self.args.length && !move_names.is_empty() {
            let moves = move_names.join(instance.rules.get_move_separator(move_names));
            parts.push(escape_control(&moves).into_owned());
        }
        if self.layout == OutputLayout::Single {
            return self.console.write_line(parts.join("\n"));
        }
        if let Some(count) = solution_count {
            parts.push(format!("({})", format_solution_count(count)));
        }
        self.console.write_line(parts.join(" "))
    }

    fn print_steps(&mut self, start: &[u32], moves: &[Move], instance: &Instance) -> io::Result<()> {
        let renderer = self.console.create_renderer(instance);
        self.console.write_line(format!("\nstart\n{}", renderer.render_state(start, None)))?;
        let mut previous_state = start;
        for (index, Move { name, state, .. }) in moves.iter().enumerate() {
            let picture = renderer.render_state(state, Some(previous_state));
            self.console.write_line(format!("\n{}. {}\n{picture}", index + 1, escape_control(name)))?;
            previous_state = state;
        }
        if self.args.all || self.args.count {
            self.console.write_line("")?;
        }
        Ok(())
    }

    fn print_unsolvable(&mut self, reason: &str) -> CommandResult {
        if self.console.is_json() {
            self.print_json(JsonStatus::Unsolvable { reason, solutions: self.args.count.then_some(0) })?;
        } else {
            self.console.write_line(if self.args.length { "-1" } else { "Not Found" })?;
        }
        if self.layout == OutputLayout::Single {
            self.console.write_stderr(escape_control(reason));
        }
        Ok(ExitStatus::Negative)
    }

    fn print_limit(&mut self, limit: Limit, lower_bound: Cost) -> CommandResult {
        if self.console.is_json() {
            self.print_json(JsonStatus::Limit { lower_bound })?;
        } else if self.layout == OutputLayout::Batch {
            self.console.write_line("limit")?;
        }
        if self.layout == OutputLayout::Single {
            self.console.write_stderr(describe_limit_with_bound(limit, lower_bound));
        }
        Ok(ExitStatus::Limit)
    }
}

/// Converts an error from solution extraction, which is an exceeded limit or an error in a rule.
fn convert_search_error(error: SearchError) -> CommandError {
    match error.into_limit() {
        Ok(limit) => CommandError::Limit(limit),
        Err(diagnostic) => diagnostic.into(),
    }
}

fn format_solution_count(count: &RawValue) -> String {
    format!("{count} solution{}", if count.get() == "1" { "" } else { "s" })
}
