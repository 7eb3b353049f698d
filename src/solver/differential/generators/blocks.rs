//! Sliding-block puzzles, whose rigid shapes move by `slide`.

use super::invariant_violation::add_invariant_violation;
use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

/// The (row, column) offsets of the cells of each shape. The last shape is disconnected.
const SHAPES: [&[(usize, usize)]; 6] = [
    &[(0, 0)],
    &[(0, 0), (0, 1)],
    &[(0, 0), (1, 0)],
    &[(0, 0), (0, 1), (1, 0), (1, 1)],
    &[(0, 0), (1, 0), (1, 1)],
    &[(0, 0), (0, 2)],
];

pub fn generate_block_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let (row_count, column_count) = rng.choose_item(&[(2, 4), (3, 3), (3, 4), (4, 3), (4, 4)]);
    let mut start = vec!['.'; row_count * column_count];
    // The symbols of the blocks of each shape.
    let mut groups = vec![Vec::new(); SHAPES.len()];
    for symbol in ('a'..='h').take(rng.sample_range(3..=8)) {
        let shape_index = rng.choose_item(&[0, 0, 0, 1, 1, 2, 2, 3, 4, 5]);
        let top = rng.sample_index(row_count);
        let left = rng.sample_index(column_count);
        let find_empty_cell = |&(row_offset, column_offset): &(usize, usize)| {
            let row = top + row_offset;
            let column = left + column_offset;
            let cell = row * column_count + column;
            (row < row_count && column < column_count && start[cell] == '.').then_some(cell)
        };
        let Some(cells) = SHAPES[shape_index].iter().map(find_empty_cell).collect::<Option<Vec<_>>>() else { continue };
        for cell in cells {
            start[cell] = symbol;
        }
        groups[shape_index].push(symbol);
    }
    // An `alike` group may mix shapes, and may have a member that is not on the board.
    if rng.sample_one_in(5) {
        let merged_group = groups.remove(rng.sample_range(1..=2));
        groups[0].extend(merged_group);
    }
    if rng.sample_one_in(8) {
        groups[0].push('z');
    }
    let mut builder = PuzzleBuilder::from_grid(column_count, &start, groups.concat().into_iter().chain(['.']));
    builder.randomize_topology(rng, column_count, &["."]);
    builder.set_blank(".");
    groups.retain(|group| group.len() > 1);
    if !groups.is_empty() && !rng.sample_one_in(4) {
        builder.set_alike_groups(&groups);
    }
    add_block_moves(rng, &mut builder);
    builder.goal_conditions.push("all(empty(p) for p in row(0))".into());
    builder.goal_conditions.push("not empty(0) and board[0] == board[1]".into());
    builder
}

fn add_block_moves(rng: &TestRng, builder: &mut PuzzleBuilder) {
    let directions = rng.choose_item(&[
        "dirs",
        "dirs",
        "dirs",
        "[down, left, right]",
        "dirs + [(1, 1)]",
        "[left, right]",
        "[up, down]",
    ]);
    let slide = format!("choose b in pieces, d in {directions}; slide(b, d)");
    match rng.sample_index(5) {
        0 => builder
            .add_rule("{p}{d}", format!("choose p in cells, d in {directions} if not empty(p); slide(board[p], d)")),
        1 => builder.add_rule("{b}{d}{n}", format!("{slide}; choose n in 0..2; for _ in 1..n {{ slide(b, d) }}")),
        _ => builder.add_rule("{b}{d}", slide.clone()),
    }
    if rng.sample_one_in(4) {
        builder.add_rule("{b}{d}{e}", format!("{slide}; choose e in dirs; slide(b, e)"));
    }
    let cell_count = builder.start.len();
    if rng.sample_one_in(6) {
        let exit_cell = rng.sample_index(cell_count);
        builder.add_rule(
            "",
            format!("let b = board[{exit_cell}]; for p in cells {{ if board[p] == b {{ board[p] = '.' }} }}"),
        );
    }
    add_invariant_violation(rng, builder, cell_count);
}
