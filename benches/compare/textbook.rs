//! Classic exercises, timed from process start to answer, against a textbook breadth-first search.

use std::cell::LazyCell;

use crate::filter::RowFilter;
use crate::measurement::run_interleaved;
use crate::regression::Regression;
use crate::subject::{compile_baseline, create_command, create_minsteps_command};
use crate::table::{COMPARISON_COLUMNS, Table, format_comparison};

/// The row name, the arguments of minsteps, and the arguments of the baseline.
const WORKLOADS: [(&str, &str, &str); 2] = [
    ("magic board, 22 moves", "solve magic-board-clockwise --goal '4 3 1 2 5 6 7 8'", "magic-board '4 3 1 2 5 6 7 8'"),
    ("eight-puzzle, 31 moves", "solve eight-puzzle --start '8 6 7 2 5 4 3 x 1'", "eight-puzzle '8 6 7 2 5 4 3 x 1'"),
];

pub fn run(filter: &RowFilter) {
    let executable = LazyCell::new(|| compile_baseline("textbook"));
    let columns = format!("solve | minsteps | textbook | {COMPARISON_COLUMNS}");
    let mut table = Table::new("Against the textbook baseline", &columns);
    for (name, arguments, baseline_arguments) in WORKLOADS.into_iter().filter(|(name, ..)| filter.matches(name)) {
        let [minsteps, baseline] =
            run_interleaved([create_minsteps_command(arguments), create_command(&*executable, baseline_arguments)]);
        assert_eq!(minsteps.output, baseline.output, "the answers for {name} differ");
        table.print_row(name, &format_comparison(&minsteps, &baseline));
    }
}

pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for (name, arguments, _) in WORKLOADS.into_iter().filter(|(name, ..)| filter.matches(name)) {
        regression.compare(name, arguments);
    }
}
