//! Tests unsolvability proofs and their explanations, in state spaces too large for exhaustive search.

use crate::harness::create_command;

#[track_caller]
fn assert_unsolvable(arguments: &str, start: &str, expected_reason: &str) {
    create_command(&format!("solve {arguments} --start")).args([start]).assert_stderr_contains(
        1,
        "Not Found\n",
        expected_reason,
    );
}

/// Returns the solved cube after applying `cycles`, each a cycle of sticker indices.
fn build_cube_state(cycles: &[&[usize]]) -> String {
    let mut stickers: Vec<_> =
        format!("{}{}{}", "W".repeat(9), "OOOGGGRRRBBB".repeat(3), "Y".repeat(9)).chars().collect();
    for pair in cycles.iter().flat_map(|cycle| cycle.windows(2)) {
        stickers.swap(pair[0], pair[1]);
    }
    stickers.into_iter().collect()
}

#[test]
fn symbol_counts_prove_unsolvability() {
    assert_unsolvable("sliding", "1 2 3 4 5 6 7 8 9 10 10 12 13 14 0 15", "2 of '10' and 0 of '11'");
}

#[test]
fn permutation_parity_proves_sliding_puzzle_unsolvable() {
    assert_unsolvable("sliding", "1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0", "wrong parity");
    let tiles: Vec<_> = [2, 1].into_iter().chain(3..25).chain([0]).map(|tile| tile.to_string()).collect();
    assert_unsolvable("sliding --set height=5 --set width=5", &tiles.join(" "), "wrong parity");
}

#[test]
fn orientation_and_parity_prove_cube_unsolvable() {
    assert_unsolvable("rubiks-cube", &build_cube_state(&[&[8, 14, 15]]), "the 8 pieces of 3 cells, modulo 3");
    assert_unsolvable("rubiks-cube", &build_cube_state(&[&[7, 13]]), "the 12 pieces of 2 cells, modulo 2");
    assert_unsolvable("rubiks-cube", &build_cube_state(&[&[7, 5], &[13, 16]]), "wrong parity");
}

#[test]
fn modular_invariant_proves_lights_out_unsolvable() {
    assert_unsolvable("lights-out --set height=9 --set width=9", &format!("1{}", "0".repeat(80)), "odd or even");
}

#[test]
fn position_class_proves_peg_solitaire_unsolvable() {
    create_command("solve peg-solitaire --goal").args([format!("o{}", ".".repeat(32))]).assert_stderr_contains(
        1,
        "Not Found\n",
        "odd or even",
    );
}

#[test]
fn group_membership_test_proves_unsolvability() {
    // The Mathieu group M12 contains no 3-cycle. A 3-cycle is even, so a parity test cannot exclude it.
    let puzzle_text = "start.cells = '0..11'\ngoal = '1 2 0 3 4 5 6 7 8 9 10 11'\n[moves]
        a.cycles = [[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]]\nb.cycles = [[2, 6, 10, 7], [3, 9, 4, 5]]
        c.cycles = [[0, 11], [1, 10], [2, 5], [3, 7], [4, 8], [6, 9]]";
    create_command("solve p.toml").with_puzzle(puzzle_text).assert_stderr_contains(
        1,
        "Not Found\n",
        "only 95040 rearrangements",
    );
}

#[test]
fn equal_tiles_are_not_distinguished_by_rows_that_a_weighted_move_connects() {
    let command = create_command("solve costed-tiles.toml --length --start '3 2 1 5 4 1 0 7 6'");
    command.with_repository_file("tests/puzzles/costed-tiles.toml").assert_stdout("60\n");
    create_command("solve costed-tiles.toml --length --search astar")
        .with_repository_file("tests/puzzles/costed-tiles.toml")
        .assert_stdout("14\n");
}

#[test]
fn rule_error_off_optimal_path_is_raised_by_bfs_but_not_bidirectional_search() {
    let puzzle_text = "start = 'x=0 y=0'\ngoal = 'x=20 y=0'\nvars = { x = '0..20', y = '0..20' }\n[moves]
        a = 'require y == 0; x += 1'\nb = 'require x == 0; y += 1'\nc = 'require y == 15; x = 1 / x'";
    create_command("solve p.toml --length --search bfs").with_puzzle(puzzle_text).assert_input_error("zero");
    create_command("explore p.toml").with_puzzle(puzzle_text).assert_input_error("zero");
    create_command("solve p.toml --length --search bidirectional").with_puzzle(puzzle_text).assert_stdout("20\n");
}

#[test]
fn reason_mentions_other_goals_only_if_there_are_several() {
    let file = "start = 'x=0 y=0'\nvars = { x = '0..3', y = '0..3' }\nmoves.m = 'x += 1; y += 1'";
    let reason = "no move changes a weighted sum, modulo 2, of what is at `x` and `y`, and the start's differs from \
                  the goal's";
    for (goal_arguments, suffix) in [
        ("--goal-when 'x == 1 and y == 2'", ""),
        ("--goal-when 'x * y == 2'", "; every other way to satisfy the goal fails too"),
        ("--goal 'x=1 y=2' --goal 'x=2 y=1'", "; the other goals fail too"),
    ] {
        let command = create_command(&format!("solve p.toml {goal_arguments}")).with_puzzle(file);
        command.assert_output(1, "Not Found\n", &format!("{reason}{suffix}\n"));
    }
}

#[test]
fn reason_describes_unreachable_variable_value_as_assignment() {
    let file = "start = 'x=0 color=red levels=0,0'\nmoves.m = 'x = 2 - x; levels[0] = 1'
        [vars]\nx = '0..2'\ncolor = ['red', 'blue']\nlevels = { len = 2, of = '0..1' }";
    for (goal, requirement) in
        [("x=1", "`x` to be 1"), ("color=blue", "`color` to be 'blue'"), ("levels=1,1", "`levels[1]` to be 1")]
    {
        let expected = format!("the goal requires {requirement}, and no move ever assigns that value\n");
        let command = create_command(&format!("solve p.toml --goal {goal}")).with_puzzle(file);
        command.assert_output(1, "Not Found\n", &expected);
    }
}
