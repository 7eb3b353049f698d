//! Every command, every batch format and the library, on a small and a large input.
//!
//! `RUSH_BOARDS` may name a file of Rush Hour boards, and `WORD_LIST` a file of five-letter words. Each adds a row.

use std::path::Path;
use std::process::Command;

use crate::filter::RowFilter;
use crate::inputs::{
    create_rng, generate_permutation, get_scratch_path, join_numbers, quote_for_shell, write_file, write_random_lines,
};
use crate::measurement::{Measurement, run_interleaved};
use crate::regression::{OutputCheck, Regression};
use crate::subject::{create_command, create_self_command, get_minsteps_binary, get_path_variable};
use crate::table::{Table, format_usage};

pub const CHILD_FLAG: &str = "--as-library";

const HARDEST_EIGHT_PUZZLE: &str = "eight-puzzle --start 8672543x1";
const LONG_HANOI: &str = "hanoi --set discs=14";

/// The row name and the puzzle arguments of `play`.
const HINT_WORKLOADS: [(&str, &str); 2] = [
    ("a hint in play: eight-puzzle", HARDEST_EIGHT_PUZZLE),
    ("a hint in play: a cube of 10 moves", "rubiks-cube --no-cache --scramble 'R U F2 L D B R2 U F D2'"),
];

/// The row name and the instance count.
const LIBRARY_WORKLOADS: [(&str, usize); 2] =
    [("library: one eight-puzzle", 1), ("library: 100,000 eight-puzzles", 100_000)];

/// The commands whose output contains prose.
const PROSE_COMMANDS: [&str; 3] = ["import", "check", "explain"];

pub fn run(filter: &RowFilter) {
    let binary = get_minsteps_binary();
    let mut table = Table::new("Commands", "work | minsteps");
    let mut measure_row = |name: &str, command: Command| {
        if filter.matches(name) {
            let [measurement] = run_interleaved([command]);
            // Captured output raises the peak memory that child processes inherit, so only the time is meaningful.
            table.print_row(name, &[format_usage(&Measurement { peak_bytes: None, ..measurement })]);
        }
    };
    for (name, arguments) in create_workloads() {
        measure_row(name, create_command(&binary, &arguments));
    }
    for (name, puzzle_arguments) in HINT_WORKLOADS {
        measure_row(name, create_hint_command(&binary, puzzle_arguments));
    }
    for (name, instance_count) in LIBRARY_WORKLOADS {
        measure_row(name, create_self_command(&format!("{CHILD_FLAG} {instance_count}")));
    }
}

/// Omits the library rows, because the library is linked into this executable.
pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for (name, arguments) in create_workloads().into_iter().filter(|(name, _)| filter.matches(name)) {
        let prints_prose = PROSE_COMMANDS.iter().any(|command| arguments.starts_with(command));
        let check = if prints_prose { OutputCheck::Ignore } else { OutputCheck::Compare };
        regression.compare_commands(name, check, |binary| create_command(binary, &arguments));
    }
    for (name, puzzle_arguments) in HINT_WORKLOADS.into_iter().filter(|(name, _)| filter.matches(name)) {
        regression.compare_commands(name, OutputCheck::Compare, |binary| create_hint_command(binary, puzzle_arguments));
    }
}

/// Writes the input files, and returns the name and arguments of each row.
fn create_workloads() -> Vec<(&'static str, String)> {
    let starts = write_random_lines("starts", 100_000, |rng| generate_permutation(0..9, rng));
    let goals = write_random_lines("goals", 10_000, |rng| generate_permutation(1..9, rng));
    let cases = write_random_lines("cases", 1000, |rng| {
        format!(r#"{{"set": {{"sizes": [{}, 101], "target": 7}}}}"#, rng.u32(8..100))
    });
    let html_path = quote_for_shell(get_scratch_path("page.html"));
    let mut workloads = vec![
        ("--starts: 100,000 eight-puzzles", format!("solve eight-puzzle --starts {starts}")),
        ("--starts --json: the same, with reasons", format!("solve eight-puzzle --json --starts {starts}")),
        ("--goals: 10,000 magic boards", format!("solve magic-board --goals {goals}")),
        ("--cases: 1,000 pairs of jugs", format!("solve water-jugs --cases {cases}")),
        ("--count: eight-puzzle", format!("solve {HARDEST_EIGHT_PUZZLE} --count")),
        ("--count: peg solitaire", "solve peg-solitaire --count --length".into()),
        ("--all: eight-puzzle", format!("solve {HARDEST_EIGHT_PUZZLE} --all")),
        ("--all: 40,320 orders of Lights Out", "solve lights-out --all --scramble '0 2 4 10 12 14 20 21'".into()),
        ("--steps: 16,383 moves of Hanoi", format!("solve {LONG_HANOI} --steps")),
        ("--html: Klotski", format!("solve klotski --html {html_path}")),
        ("--html: 16,383 moves of Hanoi", format!("solve {LONG_HANOI} --html {html_path}")),
        ("explore --where: 181,440 states listed", "explore eight-puzzle --where true".into()),
        ("import: a ring of 12 pieces", format!("import {}", write_ring_definition(12))),
        ("import: a ring of 1,200 pieces", format!("import {}", write_ring_definition(1200))),
        ("apply", "apply --json rubiks-cube 'R U F'".into()),
        ("check: water sort", "check water-sort".into()),
        ("explain: Rubik's cube", "explain rubiks-cube".into()),
        ("generate: hardest eight-puzzles", "generate eight-puzzle --cost max".into()),
        ("generate: hardest pocket cubes", "generate pocket-cube --cost max".into()),
        ("generate: 40-move fifteen-puzzles", "generate sliding --cost 40 --no-cache".into()),
    ];
    if let Some(boards) = get_path_variable("RUSH_BOARDS").map(quote_for_shell) {
        workloads.push(("--starts: Rush Hour boards", format!("solve rush-hour --starts {boards}")));
    }
    if let Some(words) = get_path_variable("WORD_LIST").map(quote_for_shell) {
        workloads.push(("a word ladder", format!("solve word-ladder --set words=@{words} --start white --goal black")));
    }
    workloads
}

fn create_hint_command(binary: &Path, puzzle_arguments: &str) -> Command {
    let binary = quote_for_shell(binary);
    create_command("sh", &format!(r#"-c 'echo hint | "$0" play "$@"' {binary} {puzzle_arguments}"#))
}

/// Writes a `.tws` file whose only move rotates a ring of pieces, and returns its shell-quoted path.
fn write_ring_definition(piece_count: usize) -> String {
    let rotation = join_numbers((2..=piece_count).chain([1]));
    write_file(&format!("ring-{piece_count}.tws"), &format!("Set P {piece_count} 3\nMove A\nP\n{rotation}\nEnd\n"))
}

/// Solves `instance_count` random eight-puzzles through the library.
pub fn run_child(instance_count: usize) {
    let mut puzzle = minsteps::Puzzle::open("eight-puzzle").expect("the eight-puzzle is built in");
    let mut rng = create_rng();
    for _ in 0..instance_count {
        let start = generate_permutation(0..9, &mut rng);
        std::hint::black_box(puzzle.set_start(&start).solve().expect("the start is valid"));
    }
}
