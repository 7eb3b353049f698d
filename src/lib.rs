//! Describe a puzzle in a short TOML file, get its shortest solution.
//!
//! ```
//! use minsteps::{Answer, Puzzle};
//!
//! let mut puzzle = Puzzle::open("eight-puzzle")?;
//! let answer = puzzle.set_start("1 2 3 / 4 5 6 / x 7 8").solve()?;
//! assert_eq!(answer, Answer::Solved { cost: 2, moves: vec!["r".into(), "r".into()] });
//! # Ok::<(), minsteps::Error>(())
//! ```
//!
//! The entry point is [`Puzzle`]. The format of puzzle files is in `docs/format.md`.

#![warn(missing_docs)]

mod base;
mod cli;
mod compile;
mod heuristics;
mod lang;
mod search;
mod solver;
mod task;

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;

#[doc(hidden)]
pub use crate::base::allocator::Allocator;
use crate::base::diagnostic;
use crate::base::diagnostic::{Diagnostic, Diagnostics};
pub use crate::base::limits::{Limit, Limits, Progress};
use crate::base::monitor::ResourceMonitor;
#[doc(hidden)]
pub use crate::cli::run as run_command_line;
use crate::lang::definition::{Definition, GoalSpec, Overrides, ParameterOverride, PuzzleSource, StateSpec};
use crate::lang::instance::Instance;
use crate::lang::interpreter::replay::ReplayError;
use crate::lang::pack::select_level;
use crate::lang::syntax;
use crate::lang::syntax::SourceText;
use crate::solver::explore::ExploreOptions;
use crate::solver::session::Solver;
use crate::solver::solve::{Outcome, SolveOptions};

/// A puzzle file, with optional overrides of its parameters, start and goal.
///
/// The next run validates the overrides. Compiled rules and tables are cached between runs, in memory only.
pub struct Puzzle {
    definition: Definition,
    overrides: Overrides,
    /// The last instance that was loaded with the current parameters. The next one can share its rules.
    previous_instance: Option<Instance>,
    solver: Solver,
    limits: Limits,
    progress_callback: Option<Box<ProgressFn>>,
}

type ProgressFn = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync;

/// The result of [`Puzzle::solve`].
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// The solution of least cost. Ties are broken by the number of moves, and then by move order.
    Solved {
        /// The number of moves, unless the file gives costs.
        cost: u64,
        /// The names of the moves.
        moves: Vec<String>,
    },
    /// There is no solution.
    Unsolvable {
        /// A sentence that explains why.
        reason: String,
    },
    /// The run ended before the answer was known.
    Unknown {
        /// The limit that ended the run.
        limit: Limit,
        /// No solution costs less.
        lower_bound: u64,
    },
}

/// The result of [`Puzzle::explore`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layers {
    /// `sizes[depth]` is the number of states whose shortest path has `depth` moves.
    pub sizes: Vec<u64>,
    /// Whether `sizes` covers all reachable states.
    pub is_complete: bool,
    /// The limit that ended the run, if any.
    pub limit: Option<Limit>,
    /// Some states of the last layer.
    pub farthest: Vec<String>,
}

/// The result of [`Puzzle::apply`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// The final state, in the format that [`Puzzle::set_start`] accepts.
    pub state: String,
    /// The total cost of the moves.
    pub cost: u64,
    /// Whether the state is a goal.
    pub is_goal: bool,
}

/// Invalid input in the file, in an override or in a move. It displays as the command line shows it.
///
/// [`Puzzle::apply`] also returns it for an exceeded resource limit; see [`Error::limit`].
#[derive(Debug)]
pub struct Error(Diagnostics);

type Result<T> = std::result::Result<T, Error>;

impl Puzzle {
    /// Reads the file at `path` or, if there is none, the built-in puzzle of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let source = PuzzleSource::read(path.as_ref()).map_err(Error::new)?;
        Definition::parse(&source.name, &source.text, source.directory).map(Self::new).map_err(Error::new)
    }

    /// Parses the text of a puzzle file. Such a puzzle has no directory, so it cannot read word lists.
    pub fn parse(text: &str) -> Result<Self> {
        Definition::parse("puzzle", text, None).map(Self::new).map_err(Error::new)
    }

    fn new(definition: Definition) -> Self {
        Self {
            definition,
            overrides: Overrides::default(),
            previous_instance: None,
            solver: Solver::default(),
            limits: Limits::default(),
            progress_callback: None,
        }
    }

    /// Replaces the parameter `name`, as `--set NAME=VALUE` does. `value` is a TOML value, text, or `@FILE` for the
    /// words of a file.
    pub fn set(&mut self, name: &str, value: &str) -> Result<&mut Self> {
        let parameter = ParameterOverride::from_argument(&format!("{name}={value}")).map_err(Error::new)?;
        self.overrides.parameters.retain(|existing| existing.name.text != parameter.name.text);
        self.overrides.parameters.push(parameter);
        self.previous_instance = None;
        Ok(self)
    }

    /// Replaces the start with the text `state`.
    pub fn set_start(&mut self, state: &str) -> &mut Self {
        self.overrides.start = Some(StateSpec::Text(SourceText::new("start", state)));
        self.overrides.level = None;
        self
    }

    /// Replaces the start with level `number` of `pack`, the text of a level pack. Levels count from 1.
    pub fn set_level(&mut self, pack: &str, number: usize) -> &mut Self {
        self.set_start(pack);
        self.overrides.level = Some(number);
        self
    }

    /// Replaces the goal with the text `state`, in which `?` matches anything.
    pub fn set_goal(&mut self, state: &str) -> &mut Self {
        self.overrides.goals = vec![GoalSpec::State(StateSpec::Text(SourceText::new("goal", state)))];
        self
    }

    /// Replaces the goal with `condition`, an expression in the rule language.
    pub fn set_goal_when(&mut self, condition: &str) -> Result<&mut Self> {
        let condition = syntax::parse_expression(&SourceText::new("goal", condition)).map_err(Error::new)?;
        self.overrides.goals = vec![GoalSpec::When(condition)];
        Ok(self)
    }

    /// Sets the resource limits of each later run.
    pub fn set_limits(&mut self, limits: Limits) -> &mut Self {
        self.limits = limits;
        self
    }

    /// Calls `callback` about twenty times a second during each later run, on any of its threads.
    ///
    /// Returning [`ControlFlow::Break`] cancels the run.
    pub fn on_progress(&mut self, callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static) -> &mut Self {
        self.progress_callback = Some(Box::new(callback));
        self
    }

    /// Finds the optimal solution.
    pub fn solve(&mut self) -> Result<Answer> {
        self.load_and_run(compute_answer).or_else(|error| match error.limit() {
            Some(limit) => Ok(Answer::Unknown { limit, lower_bound: 0 }),
            None => Err(error),
        })
    }

    /// Counts the states at each depth up to `max_depth`, from the start or, if there is none, from the goal.
    pub fn explore(&mut self, max_depth: Option<usize>) -> Result<Layers> {
        let result = self.load_and_run(|instance, solver, monitor| {
            let options = ExploreOptions { max_depth, ..ExploreOptions::default() };
            let exploration = solver.explore(instance, &options, monitor)?;
            let schema = instance.schema();
            Ok(Layers {
                farthest: exploration.farthest_states.iter().map(|state| schema.format_state(state)).collect(),
                sizes: exploration.layer_sizes,
                is_complete: exploration.is_complete,
                limit: exploration.limit,
            })
        });
        result.or_else(|error| match error.limit() {
            Some(limit) => {
                Ok(Layers { sizes: Vec::new(), is_complete: false, limit: Some(limit), farthest: Vec::new() })
            }
            None => Err(error),
        })
    }

    /// Applies the sequence `moves`, as `minsteps apply` reads it, to the start. An illegal move is an error.
    pub fn apply(&mut self, moves: &str) -> Result<Position> {
        self.load_and_run(|instance, _, monitor| {
            let start = instance.get_start_or_goal()?.clone();
            let moves = SourceText::new("moves", moves);
            let (state, cost) = instance.apply_moves(start, &moves, monitor).map_err(ReplayError::into_diagnostic)?;
            let is_goal = instance.is_goal_in_own_orientation(&state, monitor)?;
            Ok(Position { state: instance.schema().format_state(&state), cost, is_goal })
        })
    }

    /// Loads the instance with the current overrides and runs `operation` on it. Both share one timeout.
    fn load_and_run<T>(
        &mut self,
        operation: impl FnOnce(&Instance, &mut Solver, &ResourceMonitor) -> diagnostic::Result<T>,
    ) -> Result<T> {
        let monitor =
            ResourceMonitor::new(self.limits, self.progress_callback.as_deref().map(|callback| callback as _));
        let overrides = select_level(&self.definition, &self.overrides, &monitor).map_err(Error::new)?.overrides;
        let instance =
            Instance::load_with_previous(&self.definition, &overrides, self.previous_instance.as_ref(), &monitor)
                .map_err(Error::new)?;
        operation(self.previous_instance.insert(instance), &mut self.solver, &monitor).map_err(Error::new)
    }
}

fn compute_answer(instance: &Instance, solver: &mut Solver, monitor: &ResourceMonitor) -> diagnostic::Result<Answer> {
    let solution = match solver.solve(instance, SolveOptions::default(), monitor)?.outcome {
        Outcome::Solved(solution) => solution,
        Outcome::Unsolvable { reason } => return Ok(Answer::Unsolvable { reason }),
        Outcome::Limit { limit, lower_bound } => return Ok(Answer::Unknown { limit, lower_bound }),
    };
    let cost = solution.cost();
    match solution.extract_move_names() {
        Ok(names) => Ok(Answer::Solved { cost, moves: names.into_iter().map(String::from).collect() }),
        Err(error) => Ok(Answer::Unknown { limit: error.into_limit()?, lower_bound: cost }),
    }
}

impl Error {
    fn new(diagnostics: impl Into<Diagnostics>) -> Self {
        Self(cli::attach_help(diagnostics.into()))
    }

    /// Returns the resource limit that interrupted [`Puzzle::apply`], or `None` if the input is invalid.
    ///
    /// [`Puzzle::solve`] and [`Puzzle::explore`] report a limit in their result instead.
    pub fn limit(&self) -> Option<Limit> {
        self.0.get_limit()
    }

    /// Returns each diagnostic on one line, with its file, line and column if it has them.
    pub fn problems(&self) -> Vec<String> {
        self.0.0.iter().map(Diagnostic::format_summary).collect()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
