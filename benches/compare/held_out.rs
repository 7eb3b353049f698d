//! Puzzles that the solver was not tuned on, in `benches/held_out`, against an unoptimized reference program for each.
//!
//! The time per move is also compared with that of the specialized baseline on pancake 11.

use std::cell::LazyCell;

use crate::filter::RowFilter;
use crate::measurement::run_interleaved;
use crate::regression::Regression;
use crate::subject::{assert_same_layers, compile_baseline, create_command, create_minsteps_command};
use crate::table::{COMPARISON_COLUMNS, Table, format_comparison, format_number};

/// Has move costs, so it is solved but not explored.
const WEIGHTED_PUZZLE: &str = "heavy-tiles";

pub const PUZZLES: [&str; 10] = [
    WEIGHTED_PUZZLE,
    "top-spin",
    "lock",
    "knights",
    "skaters",
    "five-jugs",
    "noughts",
    "number-line",
    "snake",
    "rolling-cubes",
];

/// Returns the path of the puzzle file, relative to `benches`.
pub fn get_puzzle_path(name: &str) -> String {
    format!("held_out/{name}.toml")
}

pub fn run(filter: &RowFilter) {
    let executable = LazyCell::new(|| compile_baseline("reference"));
    let specialized_rate = LazyCell::new(|| {
        let [specialized] = run_interleaved([create_command(compile_baseline("specialized"), "pancake 11")]);
        specialized.compute_nanoseconds_per(specialized.get_number("moves"))
    });
    let run_both = |subcommand: &str, name: &str| {
        run_interleaved([
            create_minsteps_command(&format_arguments(subcommand, name)),
            create_command(&*executable, &format!("{subcommand} {name}")),
        ])
    };

    let columns =
        format!("explore | minsteps | reference | {COMPARISON_COLUMNS} | states | ns per move | over specialized");
    let mut table = Table::new("Exploring held-out puzzles", &columns);
    for name in select_puzzles(filter).filter(|&name| name != WEIGHTED_PUZZLE) {
        let [minsteps, baseline] = run_both("explore", name);
        assert_same_layers(name, &minsteps, &baseline);
        let rate = minsteps.compute_nanoseconds_per(baseline.get_number("moves"));
        let mut cells = format_comparison(&minsteps, &baseline).to_vec();
        cells.push(minsteps.get_field("states").to_string());
        cells.extend([rate, rate / *specialized_rate].map(format_number));
        table.print_row(name, &cells);
    }

    let columns = format!("solve | minsteps | reference | {COMPARISON_COLUMNS}");
    let mut table = Table::new("Solving held-out puzzles", &columns);
    for name in select_puzzles(filter) {
        let [minsteps, baseline] = run_both("solve", name);
        assert_eq!(minsteps.get_field("cost"), baseline.get_field("cost"), "the costs of {name} differ");
        table.print_row(name, &format_comparison(&minsteps, &baseline));
    }
}

pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for name in select_puzzles(filter).filter(|&name| name != WEIGHTED_PUZZLE) {
        regression.compare(&format!("explore {name}"), &format_arguments("explore", name));
    }
    for name in select_puzzles(filter) {
        regression.compare(&format!("solve {name}"), &format_arguments("solve", name));
    }
}

fn select_puzzles(filter: &RowFilter) -> impl Iterator<Item = &'static str> {
    PUZZLES.into_iter().filter(|name| filter.matches(name))
}

fn format_arguments(subcommand: &str, name: &str) -> String {
    format!("{subcommand} --json --no-cache {}", get_puzzle_path(name))
}
