//! Large breadth-first searches against a single-threaded baseline that is specialized for each puzzle.

use std::cell::LazyCell;

use crate::filter::RowFilter;
use crate::measurement::{Measurement, run_interleaved};
use crate::regression::Regression;
use crate::subject::{assert_same_layers, compile_baseline, create_command, create_minsteps_command};
use crate::table::{Table, compute_geometric_mean, format_number, format_optional, format_usage};

/// The row name, the puzzle arguments of minsteps, and the arguments of the baseline.
const WORKLOADS: [(&str, &str, &str); 6] = [
    ("sliding 3x4", "sliding --set height=3 --set width=4", "sliding 3 4"),
    ("pancake 11", "pancake --set n=11", "pancake 11"),
    ("Hanoi, 4 pegs, 14 discs", "hanoi --set pegs=4 --set discs=14", "hanoi 14"),
    ("Lights Out", "lights-out", "lights-out"),
    ("peg solitaire to depth 13", "peg-solitaire --max-depth 13", "pegs 13"),
    ("Sokoban, warehouse.txt", "sokoban --start-file warehouse.txt", "sokoban warehouse.txt"),
];

struct Row {
    name: &'static str,
    baseline: Measurement,
    parallel: Measurement,
    serial: Measurement,
}

impl Row {
    fn list_measurements(&self) -> [&Measurement; 3] {
        [&self.baseline, &self.parallel, &self.serial]
    }

    /// Returns the parallel and serial time, then the parallel and serial memory, each divided by the baseline's.
    fn compute_ratios(&self) -> [Option<f64>; 4] {
        [
            Some(self.parallel.seconds / self.baseline.seconds),
            Some(self.serial.seconds / self.baseline.seconds),
            self.parallel.compute_memory_ratio(&self.baseline),
            self.serial.compute_memory_ratio(&self.baseline),
        ]
    }
}

pub fn run(filter: &RowFilter) {
    let executable = LazyCell::new(|| compile_baseline("specialized"));
    let mut table = Table::new(
        "Against the specialized baseline",
        "explore | specialized | minsteps | on one thread | time ratio | on one thread | memory ratio | on one thread",
    );
    let mut rows = Vec::new();
    for (name, arguments, baseline_arguments) in WORKLOADS.into_iter().filter(|(name, ..)| filter.matches(name)) {
        let [baseline, parallel, serial] = run_interleaved([
            create_command(&*executable, baseline_arguments),
            create_minsteps_command(&format!("explore --json {arguments}")),
            create_minsteps_command(&format!("explore --json {arguments} --threads 1")),
        ]);
        assert_same_layers(name, &parallel, &baseline);
        assert_same_layers(name, &serial, &baseline);
        let row = Row { name, baseline, parallel, serial };
        let mut cells = row.list_measurements().map(format_usage).to_vec();
        cells.extend(row.compute_ratios().map(format_optional));
        table.print_row(name, &cells);
        rows.push(row);
    }
    if rows.is_empty() {
        return;
    }
    let mut cells = vec![String::new(); 3];
    for column in 0..4 {
        cells.push(format_optional(compute_geometric_mean(rows.iter().map(|row| row.compute_ratios()[column]))));
    }
    table.print_row("geometric mean", &cells);
    print_rates(&rows);
}

pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for (name, arguments, _) in WORKLOADS.into_iter().filter(|(name, ..)| filter.matches(name)) {
        regression.compare(name, &format!("explore --json {arguments}"));
        regression.compare(&format!("{name}, on one thread"), &format!("explore --json {arguments} --threads 1"));
    }
}

fn print_rates(rows: &[Row]) {
    let mut table = Table::new(
        "Nanoseconds per state, and per move that the specialized baseline generates",
        "explore | states | specialized | minsteps | on one thread | moves | specialized | minsteps | on one thread",
    );
    for row in rows {
        let mut cells = Vec::new();
        for field in ["states", "moves"] {
            let count = row.baseline.get_number(field);
            cells.push(count.to_string());
            for measurement in row.list_measurements() {
                cells.push(format_number(measurement.compute_nanoseconds_per(count)));
            }
        }
        table.print_row(row.name, &cells);
    }
}
