//! Workloads that have no baseline. Their answers are checked against known values.
//!
//! If `POCKET_CUBE_PEER` holds a shell command, it is timed against the pocket cube workload.

use crate::filter::RowFilter;
use crate::measurement::{Measurement, run_interleaved};
use crate::regression::Regression;
use crate::subject::{create_command, create_minsteps_command, get_package_directory};
use crate::table::{COMPARISON_COLUMNS, Table, format_comparison, format_usage};

struct Workload {
    name: &'static str,
    arguments: &'static str,
    /// The state count for `explore`, or the cost for `solve`.
    expected: u64,
}

const POCKET_CUBE: Workload =
    Workload { name: "explore pocket cube", arguments: "explore --json pocket-cube", expected: 3_674_160 };

const WORKLOADS: [Workload; 6] = [
    POCKET_CUBE,
    Workload { name: "explore pancake 12", arguments: "explore --json pancake --set n=12", expected: 479_001_600 },
    Workload { name: "explore all of peg solitaire", arguments: "explore --json peg-solitaire", expected: 187_636_299 },
    Workload { name: "solve Klotski", arguments: "solve klotski", expected: 81 },
    Workload { name: "solve Rush Hour", arguments: "solve rush-hour", expected: 51 },
    Workload {
        name: "solve large water jugs",
        arguments: "solve water-jugs --length --set sizes=[999979,999983] --set target=123455",
        expected: 876_524,
    },
];

pub fn run(filter: &RowFilter) {
    let mut table = Table::new("Without a baseline", "work | states or moves | minsteps");
    for Workload { name, arguments, expected } in WORKLOADS.iter().filter(|workload| filter.matches(workload.name)) {
        let [measurement] = run_interleaved([create_minsteps_command(arguments)]);
        assert_eq!(parse_answer(&measurement), Some(*expected), "wrong answer for {name}");
        table.print_row(name, &[expected.to_string(), format_usage(&measurement)]);
    }
    if let Some(peer_script) = std::env::var_os("POCKET_CUBE_PEER")
        && !peer_script.is_empty()
        && filter.matches(POCKET_CUBE.name)
    {
        let mut peer_command = create_command("sh", "-c");
        peer_command.arg(peer_script).current_dir(get_package_directory());
        let [minsteps, peer] = run_interleaved([create_minsteps_command(POCKET_CUBE.arguments), peer_command]);
        Table::new("Against a peer", &format!("work | minsteps | peer | {COMPARISON_COLUMNS}"))
            .print_row(POCKET_CUBE.name, &format_comparison(&minsteps, &peer));
    }
}

pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for workload in WORKLOADS.iter().filter(|workload| filter.matches(workload.name)) {
        regression.compare(workload.name, workload.arguments);
    }
}

fn parse_answer(measurement: &Measurement) -> Option<u64> {
    if measurement.output.starts_with('{') {
        return measurement.get_field("states").as_u64();
    }
    measurement.output.lines().next()?.parse().ok()
}
