//! Permutations whose guards or costs test the cells that they move.
//!
//! Grounding splits such a move into one action per symbol, with constant effects in place of copies. Analyses that
//! follow copies and analyses that follow symbols then see different structures, especially when a symbol is repeated.

use super::invariant_violation::add_invariant_violation;
use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

/// Returns a statement that makes grounding branch on the symbol in `cell`, or an empty string.
fn generate_symbol_test(rng: &TestRng, cell: &str, symbol_count: usize) -> String {
    match rng.sample_index(6) {
        0 | 1 => format!("cost board[{cell}]"),
        2 => format!("cost 1 + board[{cell}] % 2"),
        3 => format!("require board[{cell}] != {}", rng.sample_index(symbol_count)),
        4 => format!("choose s in symbols if board[{cell}] == s"),
        _ => String::new(),
    }
}

/// Generates a sliding-tile puzzle with duplicate tiles, in which the moves in two directions test the moved tile.
pub fn generate_sliding_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let (row_count, column_count) = rng.choose_item(&[(2, 2), (2, 3), (2, 3), (3, 2), (2, 4), (3, 3), (3, 4), (4, 4)]);
    let cell_count = row_count * column_count;
    let mut tiles: Vec<_> = (0..cell_count).collect();
    for _ in 0..rng.choose_item(&[0, 1, 1, 1, 2]) {
        tiles[rng.sample_range(1..=cell_count - 1)] = rng.sample_range(1..=cell_count - 1);
    }
    let mut builder = PuzzleBuilder::from_grid(column_count, &rng.shuffle_items(tiles), 0..cell_count);
    builder.set_blank("0");
    let tested_directions = rng.choose_item(&[["up", "down"], ["left", "right"], ["up", "left"]]);
    let test = generate_symbol_test(rng, "p", cell_count);
    for direction in ["up", "down", "left", "right"] {
        let test = if tested_directions.contains(&direction) { test.as_str() } else { "" };
        builder.add_rule("", format!("let p = blank + {direction}\nrequire p != none\n{test}\nswap(blank, p)"));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder
}

/// Generates two rings that may share symbols, linked by a swap that grounds to constant effects.
pub fn generate_linked_rings(rng: &TestRng) -> PuzzleBuilder {
    let ring_size = rng.sample_range(2..=5);
    let cell_count = 2 * ring_size;
    let second_offset = rng.choose_item(&[0, 0, ring_size - 1, ring_size]);
    let symbol_count = second_offset + ring_size;
    let mut start = rng.shuffle_items(0..ring_size);
    start.extend(rng.shuffle_items(second_offset..symbol_count));
    let mut builder = PuzzleBuilder::from_grid(ring_size, &start, 0..symbol_count);
    builder.add_rule("", "cycle(row(0))");
    builder.add_rule("", rng.choose_item(&["cycle(row(1))", "cycle(row(1))", "reverse(row(1))"]));
    let first = rng.sample_index(ring_size);
    let second = ring_size + rng.sample_index(ring_size);
    let link = match rng.sample_index(3) {
        0 => format!(
            "choose a in symbols, b in symbols if board[{first}] == a and board[{second}] == b\n\
             board[{first}] = b\nboard[{second}] = a"
        ),
        1 => format!("require board[{first}] != board[{second}]\nswap({first}, {second})"),
        _ => format!("cost board[{first}] + board[{second}]\nswap({first}, {second})"),
    };
    builder.add_rule("", link);
    if rng.sample_one_in(3) {
        let cycle = rng.sample_distinct_indices(3, cell_count);
        let test = generate_symbol_test(rng, &cycle[0].to_string(), symbol_count);
        builder.add_rule("", format!("{test}\ncycle({cycle:?})"));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder
}
