//! Scaling: each workload runs at a base size and at ten times that size.

use crate::filter::RowFilter;
use crate::inputs::{create_rng, generate_permutation, join_numbers, write_file, write_random_lines};
use crate::measurement::run_interleaved;
use crate::regression::Regression;
use crate::subject::create_minsteps_command;
use crate::table::{Table, format_number, format_usage};

struct Workload {
    name: &'static str,
    base_size: usize,
    /// Writes the input files for a size, and returns the arguments of minsteps.
    prepare: fn(usize) -> String,
}

impl Workload {
    fn list_sizes(&self) -> [usize; 2] {
        [self.base_size, 10 * self.base_size]
    }
}

const WORKLOADS: [Workload; 7] = [
    Workload {
        name: "cells of a maze, the player in a variable",
        base_size: 6500,
        prepare: |cell_count| prepare_maze(cell_count, PLAYER_AS_VARIABLE),
    },
    Workload {
        name: "cells of a maze, the player a symbol",
        base_size: 6500,
        prepare: |cell_count| prepare_maze(cell_count, PLAYER_AS_SYMBOL),
    },
    Workload { name: "words of a ladder", base_size: 10_000, prepare: prepare_word_ladder },
    Workload { name: "entries in `[moves]`", base_size: 1000, prepare: prepare_rule_tree },
    Workload { name: "symbols", base_size: 500, prepare: prepare_symbol_ring },
    Workload { name: "starts", base_size: 100_000, prepare: prepare_batch },
    Workload { name: "moves in the solution", base_size: 100_000, prepare: prepare_counter },
];

const PLAYER_AS_VARIABLE: &str = r#"goal.when = "at == len(cells) - 1"
legal = "board[at] != '#'"
board.blank = "."
vars.at = "cells"
moves."{d}" = "choose d in dirs; at = cell(at) + d""#;

const PLAYER_AS_SYMBOL: &str = r#"goal.when = "board[len(cells) - 1] == '@'"
board.blank = "."
moves."{d}" = "choose d in dirs; slide('@', d)""#;

pub fn run(filter: &RowFilter) {
    let mut table = Table::new("At ten times the size", "size in | smaller | minsteps | at ten times | times as long");
    for workload in WORKLOADS.iter().filter(|workload| filter.matches(workload.name)) {
        let commands = workload.list_sizes().map(|size| create_minsteps_command(&(workload.prepare)(size)));
        let [small, large] = run_interleaved(commands);
        let time_ratio = format_number(large.seconds / small.seconds);
        let cells = [workload.base_size.to_string(), format_usage(&small), format_usage(&large), time_ratio];
        table.print_row(workload.name, &cells);
    }
}

pub fn run_regression(filter: &RowFilter, regression: &mut Regression) {
    for workload in WORKLOADS.iter().filter(|workload| filter.matches(workload.name)) {
        for size in workload.list_sizes() {
            regression.compare(&format!("{size} {}", workload.name), &(workload.prepare)(size));
        }
    }
}

/// Writes a puzzle file, and returns the arguments that solve it.
fn prepare_puzzle(file_name: &str, definition: &str) -> String {
    format!("solve --length {}", write_file(file_name, definition))
}

/// A square maze in which an interior cell is a wall with probability 1/5.
fn prepare_maze(cell_count: usize, rules: &str) -> String {
    let side = cell_count.isqrt();
    let interior = 1..side - 1;
    let mut rng = create_rng();
    let mut grid = String::from("@ ");
    for (row, column) in (1..side * side).map(|cell| (cell / side, cell % side)) {
        let is_wall = interior.contains(&row) && interior.contains(&column) && rng.u8(..5) == 0;
        grid.push(if is_wall { '#' } else { '.' });
        grid.push(if column + 1 == side { '\n' } else { ' ' });
    }
    prepare_puzzle(&format!("maze-{cell_count}.toml"), &format!("start = '''\n{grid}'''\n{rules}"))
}

fn prepare_word_ladder(word_count: usize) -> String {
    let file_name = format!("words-{word_count}");
    let words = write_random_lines(&file_name, word_count, |rng| (0..4).map(|_| rng.char('a'..='y')).collect());
    format!("explore word-ladder --set words=@{words} --start abcd --goal abcd")
}

/// A tree with branching factor 10 and one rule per edge.
fn prepare_rule_tree(rule_count: usize) -> String {
    let mut definition = format!("start = 'n=0'\ngoal = 'n={rule_count}'\nvars.n = '0..{rule_count}'\n");
    for index in 0..rule_count {
        definition += &format!("moves.m{index} = 'require n == {}; n = {index} + 1'\n", index / 10);
    }
    prepare_puzzle(&format!("moves-{rule_count}.toml"), &definition)
}

/// A ring of distinct symbols, rotated by a quarter turn from its goal.
fn prepare_symbol_ring(symbol_count: usize) -> String {
    let format_rotation = |first: usize| join_numbers((first..symbol_count).chain(0..first));
    let start = format_rotation(symbol_count / 4);
    let goal = format_rotation(0);
    let definition = format!("start = '{start}'\ngoal = '{goal}'\nmoves.turn = 'cycle(cells)'");
    prepare_puzzle(&format!("ring-{symbol_count}.toml"), &definition)
}

fn prepare_batch(start_count: usize) -> String {
    let file_name = format!("starts-{start_count}");
    let starts = write_random_lines(&file_name, start_count, |rng| generate_permutation(0..9, rng));
    format!("solve eight-puzzle --length --starts {starts}")
}

/// A counter that must be incremented `move_count` times.
fn prepare_counter(move_count: usize) -> String {
    let definition = format!("start = 'n=0'\ngoal = 'n={move_count}'\nvars.n = '0..{move_count}'\nmoves.up = 'n += 1'");
    prepare_puzzle(&format!("line-{move_count}.toml"), &definition)
}
