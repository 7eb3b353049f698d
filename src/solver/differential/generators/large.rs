//! Puzzles with few reachable states, but with multiword packed states, many actions or long lists.

use super::invariant_violation::add_invariant_violation;
use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

/// Generates a long ring that rotates as a whole, so that a packed state takes several words.
pub fn generate_ring_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let cell_count = rng.sample_range(18..=30);
    let symbol_count = rng.choose_item(&[cell_count.min(20), 17, 9, 5]);
    let mut builder = PuzzleBuilder::from_grid(
        cell_count,
        &rng.shuffle_items((0..cell_count).map(|cell| cell % symbol_count)),
        0..symbol_count,
    );
    builder.add_variable("gear", "'0..2'", 0);
    for _ in 0..rng.sample_range(1..=3) {
        let shift = rng.sample_range(1..=cell_count - 1);
        let tested_cell = rng.sample_range(1..=cell_count - 1);
        let tested_symbol = rng.sample_range(1..=cell_count - 1) % symbol_count;
        let rotation: Vec<_> = (0..cell_count).map(|cell| (cell + shift) % cell_count).collect();
        match rng.sample_index(5) {
            0 => builder.add_rule("", "reverse(cells)"),
            1 => {
                builder.add_move_table(format!("perm = {rotation:?}, when = 'board[{tested_cell}] != {tested_symbol}'"))
            }
            2 => builder.add_rule("", "cycle(cells); gear = (gear + 1) % 3"),
            _ => builder.add_move_table(format!("perm = {rotation:?}")),
        }
    }
    if rng.sample_one_in(2) {
        add_invariant_violation(rng, &mut builder, cell_count);
    }
    builder
}

/// Generates a maze whose cells are static. A variable holds the position of the agent.
pub fn generate_maze_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let (row_count, column_count) = rng.choose_item(&[(3, 4), (5, 6), (9, 9), (24, 26)]);
    // 0 is a wall, 1 is floor, 2 is a key and 3 is a door. The agent starts on floor.
    let mut terrain = vec![1];
    for _ in 1..row_count * column_count {
        terrain.push(rng.choose_item(&[0, 1, 1, 1, 1, 1, 2, 3]));
    }
    let mut builder = PuzzleBuilder::from_grid(column_count, &terrain, 0..4);
    builder.add_variable("at", "'cells'", 0);
    builder.add_variable("has_key", "'0..1'", 0);
    builder.legal =
        Some(rng.choose_item(&["board[at] != 0", "board[at] != 0 and (board[at] != 3 or has_key == 1)"]).into());
    let directions = rng.choose_item(&["dirs", "dirs", "knight", "diagonals + [right]", "[down, right]"]);
    let side_effect = rng.choose_item(&["", "; if board[at] == 2 { has_key = 1 }", "; cost board[at]"]);
    builder.add_rule("{d}", format!("choose d in {directions}; at = cell(at) + d{side_effect}"));
    builder.goal_conditions.push("cell(at).row == rows - 1 and board[at] == 2".into());
    builder
}

/// Generates a word ladder. A dictionary test of the longest words takes several chained hash table lookups.
pub fn generate_word_ladder(rng: &TestRng) -> PuzzleBuilder {
    let (word_length, letters) = rng.choose_item(&[(2, "ab1"), (4, "abc12"), (5, "abé猫"), (11, "abcdefghijklmnop")]);
    let letters: Vec<_> = letters.chars().collect();
    let mut words = vec![(0..word_length).map(|_| letters[rng.sample_index(2)]).collect::<Vec<_>>()];
    for _ in 0..rng.choose_item(&[8, 60, 300]) {
        let mut word = rng.choose_item(&words);
        for _ in 0..rng.choose_item(&[1, 1, 1, 2]) {
            let letter = rng.choose_item(&letters);
            word[rng.sample_index(word_length)] = letter;
        }
        words.push(word);
    }
    let mut builder = PuzzleBuilder::from_grid(word_length, &words[0], letters);
    let words: Vec<String> = words.iter().map(String::from_iter).chain(["a", "zz"].map(String::from)).collect();
    builder.add_definition("words", &format!("{words:?}"));
    let word = rng.choose_item(&["text(cells)", "text(cells)", "text(reversed(cells))"]);
    builder.add_rule("{p}{s}", format!("choose p in cells, s in symbols; board[p] = s; require {word} in words"));
    builder
        .goal_conditions
        .push(format!("all(board[p] == chars({:?})[p] for p in 0..1)", rng.choose_item(&words[..8])));
    builder
}
