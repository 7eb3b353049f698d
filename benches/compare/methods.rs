//! `--search auto` against the fastest algorithm that `--search` can force.

use std::process::Stdio;

use crate::filter::RowFilter;
use crate::held_out;
use crate::measurement::{Measurement, measure, run_interleaved, try_measure};
use crate::regression::Regression;
use crate::subject::create_minsteps_command;
use crate::table::{Table, format_number, format_usage};

const ALGORITHMS: [&str; 4] = ["bfs", "bidirectional", "astar", "ida"];

/// A forced algorithm times out after this multiple of the time of `auto`, plus `TIMEOUT_MARGIN_SECONDS`.
const TIMEOUT_FACTOR: f64 = 2.0;
const TIMEOUT_MARGIN_SECONDS: f64 = 0.1;

/// The row name and the puzzle arguments.
const WORKLOADS: [(&str, &str); 14] = [
    ("eight-puzzle", "eight-puzzle --start 8672543x1"),
    ("fifteen-puzzle", "sliding --start '0 1 3 8 7 2 5 4 9 12 6 11 13 14 15 10'"),
    ("Klotski", "klotski"),
    ("Rush Hour", "rush-hour"),
    ("peg solitaire", "peg-solitaire"),
    ("water sort", "water-sort"),
    ("Ricochet Robots", "ricochet-robots"),
    ("Hanoi, 4 pegs, 11 discs", "hanoi --set pegs=4 --set discs=11"),
    ("14 pancakes", "pancake --set n=14 --start '7 12 3 14 9 1 6 11 4 13 8 2 10 5'"),
    ("pocket cube", "pocket-cube --scramble 'R U F2 R U2 F R2 U F U2 R'"),
    ("a cube of 10 moves", "rubiks-cube --scramble 'R U F2 L D B R2 U F D2'"),
    ("booksort, 10 books", "../tests/puzzles/booksort.toml --start '5 9 2 7 1 10 4 8 3 6'"),
    ("amphipods", "amphipods.toml --start-file amphipods.txt"),
    ("irregular Lights Out, --count", "irregular-lights-out.toml --goal '0 1 1 0 0 0 0 1 0 1 1 0 1 1 1 1 1' --count"),
];

struct Comparison {
    algorithm: &'static str,
    forced: Measurement,
    auto: Measurement,
}

impl Comparison {
    fn compute_slowdown(&self) -> f64 {
        self.auto.seconds / self.forced.seconds
    }
}

pub fn run(filter: &RowFilter) {
    let mut table = Table::new("Choosing a method", "solve | best forced | its time | auto | times as long");
    for (name, arguments) in list_workloads(filter) {
        let auto_seconds = measure(&mut create_minsteps_command(&arguments)).seconds;
        let timeout_seconds = TIMEOUT_FACTOR * auto_seconds + TIMEOUT_MARGIN_SECONDS;
        let best = ALGORITHMS
            .into_iter()
            .filter_map(|algorithm| compare_with_auto(&arguments, algorithm, timeout_seconds))
            .max_by(|left, right| left.compute_slowdown().total_cmp(&right.compute_slowdown()))
            .unwrap_or_else(|| panic!("no forced algorithm solves {name} within {timeout_seconds} s"));
        assert_eq!(best.forced.output, best.auto.output, "the costs of {name} differ");
        let slowdown = format_number(best.compute_slowdown());
        table.print_row(name, &[best.algorithm.into(), format_usage(&best.forced), format_usage(&best.auto), slowdown]);
    }
}

/// Runs only `--search auto`: the forced algorithms are this group's baselines.
pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for (name, arguments) in list_workloads(filter) {
        regression.compare(name, &arguments);
    }
}

/// Returns the name and arguments of each selected row.
fn list_workloads(filter: &RowFilter) -> impl Iterator<Item = (&'static str, String)> {
    let held_out_workloads = held_out::PUZZLES.map(|name| (name, held_out::get_puzzle_path(name)));
    WORKLOADS
        .into_iter()
        .map(|(name, puzzle_arguments)| (name, puzzle_arguments.to_owned()))
        .chain(held_out_workloads)
        .filter(|(name, _)| filter.matches(name))
        .map(|(name, puzzle_arguments)| (name, format!("solve --length --no-cache {puzzle_arguments}")))
}

/// Returns `None` if `algorithm` does not apply to the puzzle or exceeds `timeout_seconds`.
fn compare_with_auto(arguments: &str, algorithm: &'static str, timeout_seconds: f64) -> Option<Comparison> {
    let forced_arguments = format!("{arguments} --search {algorithm}");
    let timeout_milliseconds = (timeout_seconds * 1e3) as u64;
    let mut probe = create_minsteps_command(&format!("{forced_arguments} --timeout {timeout_milliseconds}ms"));
    try_measure(probe.stderr(Stdio::null()), Stdio::null()).ok()?;
    let [forced, auto] =
        run_interleaved([create_minsteps_command(&forced_arguments), create_minsteps_command(arguments)]);
    Some(Comparison { algorithm, forced, auto })
}
