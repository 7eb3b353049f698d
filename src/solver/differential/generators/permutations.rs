//! Puzzles whose moves permute cells regardless of their contents.

use super::invariant_violation::add_invariant_violation;
use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

pub fn generate_permutation_puzzle(rng: &TestRng) -> PuzzleBuilder {
    // The wide boards need multiword packed states.
    let cell_count = if rng.sample_one_in(6) { rng.sample_range(17..=36) } else { rng.sample_range(3..=8) };
    let symbol_count = if rng.sample_one_in(2) { cell_count } else { rng.sample_range(2..=4) };
    let start = rng.shuffle_items((0..cell_count).map(|cell| cell % symbol_count));
    let mut builder = PuzzleBuilder::from_grid(cell_count, &start, 0..symbol_count);
    // 3-cycles generate only even permutations, which gives a parity invariant.
    let is_even = rng.sample_one_in(3);
    for _ in 0..rng.sample_range(1..=3) {
        let has_powers = rng.sample_one_in(2);
        let cycle = rng.sample_distinct_indices(if is_even { 3 } else { rng.sample_range(2..=6) }, cell_count);
        let move_kind = if is_even { 0 } else { rng.sample_index(6) };
        match move_kind {
            0 | 1 => builder.add_move_table(format!("cycles = [{cycle:?}], powers = {has_powers}")),
            2 => builder.add_move_table(format!(
                "perm = {:?}, powers = {}",
                rng.shuffle_items(0..cell_count),
                has_powers && cell_count < 7
            )),
            3 => builder
                .add_rule("{k}", format!("choose k in 2..{}; reverse(0..<k)", cell_count.min(rng.sample_range(2..=7)))),
            4 => builder.add_rule("{i}", "choose i in 0..<min(cols - 2, 5); cycle(i, i + 1, i + 2)"),
            _ => builder.add_move_table(format!(
                "cycles = [{cycle:?}], when = 'board[0] <= board[{}]'",
                rng.sample_index(cell_count)
            )),
        }
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder.goal_conditions.push("all(board[i] <= board[i + 1] for i in 0..<cols - 1)".into());
    builder
}

/// For each position of one kind of piece: the cells that hold the stickers of the piece in that position.
type Orbit = Vec<Vec<usize>>;

/// Whether moves preserve the sum of the piece orientations in an orbit, modulo the sticker count.
#[derive(Clone, Copy, PartialEq)]
enum OrientationSum {
    Preserved,
    Unconstrained,
}

/// Generates a puzzle whose stickers move in blocks, like those on the corners and edges of a Rubik's Cube.
pub fn generate_twisty_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let orbits = generate_orbits(rng);
    let cell_count = orbits.iter().flatten().map(Vec::len).sum();
    let color_count = if rng.sample_one_in(2) { cell_count } else { rng.sample_range(2..=6) };
    let start = rng.shuffle_items((0..cell_count).map(|cell| cell % color_count));
    let mut builder = PuzzleBuilder::from_grid(cell_count, &start, 0..color_count);
    let orientation_sum = if rng.sample_one_in(3) { OrientationSum::Unconstrained } else { OrientationSum::Preserved };
    for _ in 0..rng.sample_range(2..=3) {
        let mut permutation: Vec<_> = (0..cell_count).collect();
        for orbit in &orbits {
            add_piece_cycle(rng, orbit, orientation_sum, &mut permutation);
        }
        builder.add_move_table(format!("perm = {permutation:?}, powers = {}", rng.sample_one_in(2)));
    }
    // Swapping two stickers of a piece preserves the blocks, but can be a reflection instead of a rotation.
    if rng.sample_one_in(6) {
        builder.add_move_table(format!("cycles = [{:?}]", &orbits[0][0][..2]));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder
}

/// Returns one or two orbits that partition the cells at random.
fn generate_orbits(rng: &TestRng) -> Vec<Orbit> {
    let mut sizes = Vec::new();
    let mut cell_count = 0;
    for _ in 0..rng.choose_item(&[1, 1, 2]) {
        let piece_count = rng.sample_range(2..=4);
        let sticker_count = rng.sample_range(2..=3);
        sizes.push((piece_count, sticker_count));
        cell_count += piece_count * sticker_count;
    }
    let mut unused_cells = rng.shuffle_items(0..cell_count).into_iter();
    let mut orbits = Vec::new();
    for (piece_count, sticker_count) in sizes {
        orbits.push((0..piece_count).map(|_| unused_cells.by_ref().take(sticker_count).collect()).collect());
    }
    orbits
}

/// Writes a cycle of random pieces of `orbit`, each with a random orientation change, into `permutation`.
fn add_piece_cycle(rng: &TestRng, orbit: &Orbit, orientation_sum: OrientationSum, permutation: &mut [usize]) {
    let cycle_length = rng.sample_range(2..=orbit.len());
    let positions = rng.sample_distinct_indices(cycle_length, orbit.len());
    let sticker_count = orbit[0].len();
    let mut twists: Vec<_> = (0..cycle_length).map(|_| rng.sample_index(sticker_count)).collect();
    if orientation_sum == OrientationSum::Preserved {
        twists[0] = sticker_count - twists[1..].iter().sum::<usize>() % sticker_count;
    }
    for (index, twist) in twists.into_iter().enumerate() {
        let source_cells = &orbit[positions[index]];
        let target_cells = &orbit[positions[(index + 1) % cycle_length]];
        for (sticker, &source_cell) in source_cells.iter().enumerate() {
            permutation[target_cells[(sticker + twist) % sticker_count]] = source_cell;
        }
    }
}
