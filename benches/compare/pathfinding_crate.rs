//! Exploration against the `pathfinding` crate, which gets a packed `u64` state and a specialized successor function.

use pathfinding::prelude::bfs_reach;

use crate::filter::RowFilter;
use crate::measurement::run_interleaved;
use crate::regression::Regression;
use crate::subject::{create_minsteps_command, create_self_command};
use crate::table::{COMPARISON_COLUMNS, Table, format_comparison};

pub const CHILD_FLAG: &str = "--pathfinding-child";

/// The row name and the arguments of minsteps.
const WORKLOADS: [(&str, &str); 2] = [
    ("sliding 2x5", "explore --json sliding --set height=2 --set width=5"),
    ("pancake 10", "explore --json pancake --set n=10"),
];

pub fn run(filter: &RowFilter) {
    let columns = format!("explore | minsteps | pathfinding | {COMPARISON_COLUMNS}");
    let mut table = Table::new("Against the `pathfinding` crate", &columns);
    for (name, arguments) in WORKLOADS.into_iter().filter(|(name, _)| filter.matches(name)) {
        let [minsteps, baseline] = run_interleaved([
            create_minsteps_command(arguments),
            create_self_command(&format!("{CHILD_FLAG} '{name}'")),
        ]);
        // `bfs_reach` does not report depths, and tracking them would slow it, so only the state counts are compared.
        assert_eq!(minsteps.get_field("states"), baseline.get_field("states"), "the state counts of {name} differ");
        table.print_row(name, &format_comparison(&minsteps, &baseline));
    }
}

pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for (name, arguments) in WORKLOADS.into_iter().filter(|(name, _)| filter.matches(name)) {
        regression.compare(name, arguments);
    }
}

/// The identity permutation of ten cells, one nibble per cell.
const IDENTITY: u64 = 0x98_7654_3210;

/// Explores `puzzle` with `bfs_reach`, and prints the state count.
pub fn run_child(puzzle: &str) {
    let state_count = match puzzle {
        "sliding 2x5" => bfs_reach(IDENTITY, |&state| generate_slides(state)).count(),
        "pancake 10" => bfs_reach(IDENTITY, |&state| generate_flips(state)).count(),
        _ => panic!("unknown puzzle `{puzzle}`"),
    };
    println!("{{\"states\": {state_count}}}");
}

/// The top nibble holds the blank's cell.
fn generate_slides(state: u64) -> impl Iterator<Item = u64> {
    const NEIGHBORS: [&[u64]; 10] =
        [&[1, 5], &[0, 2, 6], &[1, 3, 7], &[2, 4, 8], &[3, 9], &[0, 6], &[1, 5, 7], &[2, 6, 8], &[3, 7, 9], &[4, 8]];
    let blank = state >> 60;
    NEIGHBORS[blank as usize].iter().map(move |to| {
        let tile = (state >> (4 * to)) & 15;
        state ^ (tile << (4 * to)) ^ (tile << (4 * blank)) ^ ((blank ^ to) << 60)
    })
}

fn generate_flips(state: u64) -> impl Iterator<Item = u64> {
    const LOW_NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;
    let reversed = (((state & LOW_NIBBLES) << 4) | ((state >> 4) & LOW_NIBBLES)).swap_bytes();
    (2..11).map(move |k| (state >> (4 * k) << (4 * k)) | (reversed >> (64 - 4 * k)))
}
