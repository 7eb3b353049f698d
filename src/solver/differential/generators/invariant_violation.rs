//! Moves that violate the invariants of a generated puzzle.

use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

/// With probability 1/3, adds a guarded copy or swap of two random cells. It applies to any board, and may violate
/// parity, rigidity, a counting invariant, reversibility or symmetry.
pub fn add_invariant_violation(rng: &TestRng, builder: &mut PuzzleBuilder, cell_count: usize) {
    if !rng.sample_one_in(3) {
        return;
    }
    let target = rng.sample_index(cell_count);
    let source = rng.sample_index(cell_count);
    let left = rng.sample_index(cell_count);
    let right = rng.sample_index(cell_count);
    let guard = match rng.sample_index(4) {
        0 => "true".into(),
        1 => format!("board[{left}] == board[{right}]"),
        2 => format!("board[{left}] != board[{right}]"),
        _ if builder.has_alike_groups() => format!("empty({left})"),
        _ => format!("board[{left}] == start[{right}]"),
    };
    if rng.sample_one_in(3) {
        builder.add_rule("", format!("require {guard}; board[{target}] = board[{source}]"));
    } else {
        builder.add_move_table(format!("swap = [{target}, {source}], when = {guard:?}"));
    }
}
