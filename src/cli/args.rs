//! The commands and their flags. clap derives their released names from the Rust names, and their help from the doc
//! comments.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::base::cost::Cost;
use crate::solver::solve::Algorithm;

/// Describe a puzzle in a short TOML file, get its shortest solution.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done, 1 a definite no, 2 bad input, 3 a limit was reached.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print one JSON object per result, one per line
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find the solution of least cost
    Solve(SolveArgs),
    /// Count the states at each number of moves from the start
    Explore(ExploreArgs),
    /// Play moves from the start, and print the state that they reach
    Apply(ApplyArgs),
    /// Report errors and warnings in puzzle files, and run their examples
    Check(CheckArgs),
    /// Show what was derived from the rules, and how the puzzle would be searched
    Explain(LoadArgs),
    /// List the built-in puzzles
    List,
    /// Write a commented template, or a copy of a built-in puzzle
    New(NewArgs),
    /// Play in the terminal, with undo and hints
    Play(LoadArgs),
    /// Find starts whose optimal solution has a given cost
    Generate(GenerateArgs),
    /// Print a twsearch or KPuzzle definition as a puzzle file
    Import(ImportArgs),
    /// Print a JSON Schema of puzzle files, for editors
    Schema,
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Show or clear the on-disk table cache
    Cache(CacheArgs),
}

impl Command {
    /// Returns `None` if the command loads no puzzle, and so has no resource limits.
    pub fn common_args(&self) -> Option<&CommonArgs> {
        match self {
            Self::Solve(SolveArgs { load, .. })
            | Self::Explore(ExploreArgs { load, .. })
            | Self::Apply(ApplyArgs { load, .. })
            | Self::Generate(GenerateArgs { load, .. })
            | Self::Explain(load)
            | Self::Play(load) => Some(&load.common),
            Self::Check(CheckArgs { common, .. }) => Some(common),
            _ => None,
        }
    }
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("batch").conflicts_with("scramble"))]
pub struct SolveArgs {
    #[command(flatten)]
    pub load: LoadArgs,
    /// Print the cost alone, or -1
    #[arg(long, conflicts_with_all = ["steps", "all"])]
    pub length: bool,
    /// Draw the state after each move
    #[arg(long, conflicts_with = "batch")]
    pub steps: bool,
    /// Count only solutions up to this cost
    #[arg(long, value_name = "N")]
    pub max_cost: Option<u64>,
    /// Solve each start in a file (`-` for standard input), with a result per line
    #[arg(long, value_name = "FILE", group = "batch", conflicts_with_all = ["start", "start_file"])]
    pub starts: Option<PathBuf>,
    /// Solve for each goal in a file, with a result per line
    #[arg(long, value_name = "FILE", group = "batch", conflicts_with_all = ["goal", "goal_file", "goal_when"])]
    pub goals: Option<PathBuf>,
    /// Solve each line of a file: a JSON object with any of `start`, `goal` and `set`
    #[arg(long, value_name = "FILE", group = "batch")]
    pub cases: Option<PathBuf>,
    /// Print the number of optimal solutions
    #[arg(long)]
    pub count: bool,
    /// Print every optimal solution, in move order
    #[arg(long, conflicts_with = "batch")]
    pub all: bool,
    /// How to search; every method gives the same answer
    #[arg(long, value_enum, default_value_t, value_name = "METHOD")]
    pub search: SearchMethod,
    /// A heuristic for astar and ida; the answer is valid only if it never exceeds the remaining cost
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub estimate: Option<String>,
    /// Also write a page that replays the solution
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    pub html: Option<PathBuf>,
}

/// The values of `--search`.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum SearchMethod {
    /// Chosen from the properties of the puzzle
    #[default]
    Auto,
    /// Breadth-first search from the start; uniform-cost search if moves have costs
    Bfs,
    /// From the start and from the goals at once
    Bidirectional,
    /// A*: best-first search, guided by an estimate of the remaining cost
    Astar,
    /// IDA*: depth-first search within a growing cost bound, in little memory
    Ida,
}

impl From<SearchMethod> for Algorithm {
    fn from(method: SearchMethod) -> Self {
        match method {
            SearchMethod::Auto => Self::Auto,
            SearchMethod::Bfs => Self::Bfs,
            SearchMethod::Bidirectional => Self::Bidirectional,
            SearchMethod::Astar => Self::Astar,
            SearchMethod::Ida => Self::Ida,
        }
    }
}

#[derive(Args)]
pub struct NewArgs {
    /// The file to write, which must not exist
    pub file: PathBuf,
    /// Copy this puzzle
    #[arg(long, value_name = "PUZZLE")]
    pub from: Option<PathBuf>,
}

#[derive(Args)]
pub struct GenerateArgs {
    #[command(flatten)]
    pub load: LoadArgs,
    /// The cost of the optimal solution, or `max` for the hardest starts
    #[arg(long, value_name = "N", value_parser = parse_target_cost)]
    pub cost: TargetCost,
    /// Only starts with exactly one optimal solution
    #[arg(long)]
    pub unique: bool,
    /// Print at most this many starts
    #[arg(long, value_name = "K", default_value = "10")]
    pub limit: NonZero<usize>,
    /// The same seed gives the same starts
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
}

/// The value of `--cost`.
#[derive(Clone, Copy)]
pub enum TargetCost {
    Exact(Cost),
    Maximum,
}

impl TargetCost {
    pub fn as_exact(self) -> Option<Cost> {
        match self {
            Self::Exact(cost) => Some(cost),
            Self::Maximum => None,
        }
    }
}

#[derive(Args)]
pub struct ImportArgs {
    /// A `.tws` file, or a KPuzzle definition in JSON (`-` for standard input)
    pub file: PathBuf,
    /// Search only these moves or powers, as in `U,R,F2` [default: all but aliases and rotations]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub moves: Vec<String>,
}

#[derive(Args)]
pub struct CacheArgs {
    #[arg(value_enum, default_value_t)]
    pub action: CacheAction,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum CacheAction {
    /// Print the cache directory and its size
    #[default]
    Show,
    /// Remove all cached tables
    Clear,
}

#[derive(Args)]
pub struct ExploreArgs {
    #[command(flatten)]
    pub load: LoadArgs,
    /// Stop after this many moves
    #[arg(long, value_name = "N")]
    pub max_depth: Option<usize>,
    /// List the states that meet a condition
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// List the distinct values of an expression
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub show: Option<String>,
}

#[derive(Args)]
pub struct ApplyArgs {
    #[command(flatten)]
    pub load: LoadArgs,
    /// The moves, as `solve` prints them (`-` for standard input)
    #[arg(required = true, allow_negative_numbers = true)]
    pub moves: Vec<String>,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Puzzle files, or names from `minsteps list`
    #[arg(required = true, value_name = "PUZZLE")]
    pub puzzles: Vec<PathBuf>,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct LoadArgs {
    /// A puzzle file, or a name from `minsteps list`
    pub puzzle: PathBuf,
    /// Start from the goal with these moves played
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true, conflicts_with_all = ["start", "start_file"])]
    pub scramble: Option<String>,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command that loads a puzzle")]
pub struct CommonArgs {
    /// Replace the start (`-` reads standard input)
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    pub start: Option<String>,
    /// Read the start from a file
    #[arg(long, value_name = "FILE", conflicts_with = "start")]
    pub start_file: Option<PathBuf>,
    /// Use this level of the pack in `--start-file`, counting from 1
    #[arg(long, value_name = "N", value_parser = parse_positive_count)]
    pub level: Option<NonZero<usize>>,
    /// Replace the goal (`-` reads standard input); if repeated, reaching any one suffices
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    pub goal: Vec<String>,
    /// Read a goal from a file
    #[arg(long, value_name = "FILE")]
    pub goal_file: Vec<PathBuf>,
    /// A goal as a condition
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    pub goal_when: Vec<String>,
    /// Replace a parameter by a TOML value, text, or the words of @FILE
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// How many threads to search with [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_positive_count)]
    pub threads: Option<NonZero<usize>>,
    /// How much memory to use, such as 2G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_byte_count)]
    pub memory: Option<u64>,
    /// How long one search may take, such as 30s
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Neither read tables from the cache directory nor write them there
    #[arg(long)]
    pub no_cache: bool,
}

fn parse_target_cost(text: &str) -> Result<TargetCost, &'static str> {
    if text == "max" {
        return Ok(TargetCost::Maximum);
    }
    text.parse().map(TargetCost::Exact).map_err(|_| "expected a whole number, or `max`")
}

fn parse_positive_count(text: &str) -> Result<NonZero<usize>, &'static str> {
    text.parse().map_err(|_| "expected a number from 1")
}

fn parse_byte_count(text: &str) -> Result<u64, &'static str> {
    parse_size::Config::new().with_binary().parse_size(text).map_err(|_| "expected a size such as 500M or 2G")
}

/// Parses a number of seconds, or a duration with units.
fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    if let Ok(seconds) = text.parse()
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Ok(duration);
    }
    humantime::parse_duration(text).map_err(|_| "expected a time such as 500ms, 30s or 2m")
}
