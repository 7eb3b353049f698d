//! Solves the entries of a batch file and prints one result per entry, in input order.

use std::path::Path;

use super::entry::{BatchKind, CaseParameters};
use super::reader::EntryReader;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::truncate;
use crate::base::unicode::check_encoding;
use crate::cli::args::SolveArgs;
use crate::cli::console::{Console, OutputFormat};
use crate::cli::input::get_display_name;
use crate::cli::monitor::create_monitor;
use crate::cli::run_state;
use crate::cli::solve::print;
use crate::cli::solve::print::OutputLayout;
use crate::cli::solve::request::{SolveRequest, resolve_estimate};
use crate::cli::status::{CommandError, CommandResult, ExitStatus, describe_limit};
use crate::lang::definition::{Definition, GoalSpec, Overrides};
use crate::lang::instance::Instance;
use crate::lang::pack::{Level, LevelSplitter, SelectedLevel, is_valid_state, select_level};
use crate::lang::schema::{StateKind, StateSchema};
use crate::lang::syntax;
use crate::lang::syntax::SourceText;
use crate::solver::batch::{BatchScheduler, Completion, Job, ParallelOutcome, Scheduled};
use crate::solver::session::Solver;

struct Batch<'a> {
    args: &'a SolveArgs,
    kind: BatchKind,
    file_name: String,
    definition: Definition,
    /// The overrides from the command line, which apply to every entry.
    common_overrides: Overrides,
}

/// The state that one thread reuses from entry to entry.
#[derive(Default)]
struct BatchWorker {
    solver: Solver,
    /// The last loaded instance and its parameters. An entry with equal parameters can share its rules.
    previous: Option<(Instance, CaseParameters)>,
}

pub fn solve_batch(path: &Path, kind: BatchKind, args: &SolveArgs, console: &mut Console) -> CommandResult {
    let common_args = &args.load.common;
    let definition = args.load.read_definition()?;
    let overrides = common_args.read_overrides()?;
    let common_overrides = select_level(&definition, &overrides, &create_monitor(common_args.limits()))?.overrides;
    let batch = Batch { args, kind, file_name: get_display_name(path), definition, common_overrides };
    // The timeout of one entry, or of `setup` on the start in the file, must not end the batch.
    run_state::stop_timer();
    let schema = batch.load_schema()?;
    let is_valid = |text: &str| batch.is_valid_entry(text);
    let splitter = kind.state_kind().map(|state_kind| {
        LevelSplitter::new(&batch.definition, &batch.common_overrides, &schema, state_kind, &is_valid)
    });
    let mut reader = EntryReader::open(path, splitter)?;

    let format = console.format();
    let mut scheduler = BatchScheduler::new(common_args.limits(), run_state::is_interrupted);
    let mut serial_worker = BatchWorker { solver: common_args.create_solver(), previous: None };
    let mut exit_status = ExitStatus::Success;
    loop {
        let entries = reader.read_available_entries(console)?;
        if entries.is_empty() {
            return Ok(exit_status);
        }
        let completion = scheduler.run(
            &entries,
            |job, worker, monitor| batch.solve_parallel(job, worker, monitor, format),
            |scheduled: Scheduled<Level, Vec<u8>>| -> CommandResult<()> {
                match scheduled {
                    Scheduled::Finished(output) => console.write_lines(&output)?,
                    Scheduled::Serial(job) => {
                        exit_status = exit_status.max(batch.solve_serial(job, &mut serial_worker, console)?);
                    }
                }
                Ok(())
            },
        )?;
        if completion == Completion::Cancelled {
            console.write_stderr(describe_limit(Limit::Cancelled));
            return Ok(ExitStatus::Limit);
        }
    }
}

impl Batch<'_> {
    /// Returns true if the puzzle loads with `text` as the start, or as the goal in a batch of goals.
    fn is_valid_entry(&self, text: &str) -> bool {
        let state_kind = self.kind.state_kind().unwrap_or(StateKind::Start);
        let monitor = create_monitor(self.args.load.common.limits());
        is_valid_state(&self.definition, &self.common_overrides, state_kind, text, &monitor)
    }

    /// Returns the schema of the puzzle, or the default schema if it needs an entry to load.
    ///
    /// An error in the puzzle file is reported here once, instead of for every entry.
    fn load_schema(&self) -> CommandResult<StateSchema> {
        if self.kind == BatchKind::Cases {
            // Each case can replace the start and the parameters, so those in the file need not be valid.
            return Ok(StateSchema::default());
        }
        let limits = self.args.load.common.limits();
        let mut overrides = self.common_overrides.clone();
        if self.kind == BatchKind::Goals {
            overrides.goals = vec![GoalSpec::When(syntax::parse_expression(&SourceText::new("", "true"))?)];
        }
        match Instance::new(&self.definition, &overrides, &create_monitor(limits)) {
            Ok(instance) => {
                if self.definition.goals.is_empty() && overrides.goals.is_empty() {
                    instance.require_goals()?;
                }
                Ok(instance.schema().clone())
            }
            // Each entry has its own timeout, and `setup` may be faster on its start.
            Err(errors) if errors.get_limit().is_some() => {
                Ok(Instance::load_schema(&self.definition, &overrides, &create_monitor(limits))?)
            }
            // The entries replace the start in the file, which may be the invalid part.
            Err(_) if self.kind == BatchKind::Starts && self.definition.start.is_some() => {
                Ok(Instance::load_schema(&self.definition, &overrides, &create_monitor(limits)).unwrap_or_default())
            }
            Err(errors) => Err(errors.into()),
        }
    }

    /// Loads and solves the entry of `job`, and writes its result to `console`.
    fn solve_entry(
        &self,
        job: Job<Level>,
        worker: &mut BatchWorker,
        monitor: &ResourceMonitor,
        console: &mut Console,
    ) -> CommandResult {
        let Job { item: entry, queued_count } = job;
        let BatchWorker { solver, previous } = worker;
        let layout = OutputLayout::Batch;
        let mut text = SourceText::from_line(&self.file_name, entry.line_number, &entry.text);
        if self.kind != BatchKind::Cases {
            text = self.definition.decode_rows(text)?;
        }
        // Fast path: replace only the start or the goal of the previous instance.
        if let Some((previous_instance, _)) = previous
            && let Some(state_kind) = self.kind.state_kind()
            && self.args.estimate.is_none()
            && let Some(instance) = &previous_instance.with_start_or_goal(state_kind, &text, monitor)
        {
            let request =
                SolveRequest { instance, title: entry.title.as_deref(), user_heuristic: None, layout, queued_count };
            return request.solve_and_print(solver, monitor, self.args, console);
        }
        check_encoding(&entry.text, entry.line_number)?;
        let (mut overrides, parameters) = self.kind.parse_entry(text, &self.common_overrides)?;
        let mut title = entry.title.clone();
        if self.kind == BatchKind::Cases {
            SelectedLevel { overrides, title } = select_level(&self.definition, &overrides, monitor)?;
        }
        let reusable_instance = match &*previous {
            Some((instance, previous_parameters)) if *previous_parameters == parameters => Some(instance),
            _ => None,
        };
        let instance = Instance::load_with_previous(&self.definition, &overrides, reusable_instance, monitor)?;
        let (instance, _) = &*previous.insert((instance, parameters));
        let user_heuristic = resolve_estimate(self.args, instance, &self.definition, &overrides, monitor)?;
        let request = SolveRequest { instance, title: title.as_deref(), user_heuristic, layout, queued_count };
        request.solve_and_print(solver, monitor, self.args, console)
    }

    /// Solves `job` under the full limits and prints its result or error. Fails only if standard output does.
    fn solve_serial(&self, job: Job<Level>, worker: &mut BatchWorker, console: &mut Console) -> CommandResult {
        let entry = job.item;
        let monitor = create_monitor(self.args.load.common.limits());
        match self.solve_entry(job, worker, &monitor, console) {
            // An unsolvable entry is an ordinary result of a batch.
            Ok(ExitStatus::Negative) => Ok(ExitStatus::Success),
            Err(CommandError::Limit(limit)) => {
                print::print_limit_before_search(limit, entry.title.as_deref(), self.args, OutputLayout::Batch, console)
            }
            Err(CommandError::InvalidInput(errors)) => {
                let mut note = format!("in line {} of {}", entry.line_number, self.file_name);
                if let Some(title) = &entry.title {
                    note = format!("in level `{}`, {note}", truncate(title));
                }
                console.report_level_errors(errors.map(|error| error.with_note(&note)), entry.title.as_deref())?;
                if !console.is_json() {
                    console.write_line("error")?;
                }
                Ok(ExitStatus::InvalidInput)
            }
            result => result,
        }
    }

    /// Solves `job` on a worker thread and returns its formatted output.
    fn solve_parallel(
        &self,
        job: Job<Level>,
        worker: &mut BatchWorker,
        monitor: &ResourceMonitor,
        format: OutputFormat,
    ) -> ParallelOutcome<Vec<u8>> {
        let mut console = Console::with_capture(format);
        match self.solve_entry(job, worker, monitor, &mut console) {
            Ok(ExitStatus::Success | ExitStatus::Negative) => ParallelOutcome::Finished(console.into_captured_output()),
            Ok(_) | Err(CommandError::Limit(_)) => ParallelOutcome::LimitExceeded,
            Err(_) => ParallelOutcome::Failed,
        }
    }
}
