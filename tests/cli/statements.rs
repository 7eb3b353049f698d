//! Tests the effect of each statement and each move form on a state.

use serde_json::json;

use crate::harness::{TestCommand, create_command};

const PUZZLE: &str = r#"
start = "a b b / c . . n=2"
board = { rows = 2, cols = 3, blank = "." }
vars = { n = "0..9", peg = { len = 2, of = "0..3" } }
define = { "add(k)" = "require k > 0; n += k" }
"#;

fn create_command_with_moves(arguments: &str, moves: &str) -> TestCommand {
    create_command(arguments).with_puzzle(&format!("{PUZZLE}[moves]\n{moves}"))
}

fn build_move(statements: &str) -> String {
    format!("m = '''\n{statements}'''")
}

/// Asserts that the move `m` in `moves` yields `expected_state` at `expected_cost`, in both `apply` and `solve`.
#[track_caller]
fn assert_successor(moves: &str, expected_state: &str, expected_cost: u64) {
    create_command_with_moves("apply p.toml m", moves)
        .assert_json(0, &[json!({"state": expected_state, "cost": expected_cost, "goal": false})]);
    create_command_with_moves("solve p.toml --goal", moves)
        .args([expected_state])
        .assert_stdout(&format!("{expected_cost}\nm\n"));
}

#[track_caller]
fn assert_successor_cells(moves: &str, expected_cells: &str) {
    assert_successor(moves, &format!("{expected_cells} n=2 peg=0,0"), 1);
}

#[track_caller]
fn assert_successor_n(statements: &str, expected_n: u32) {
    assert_successor(&build_move(statements), &format!("a b b / c . . n={expected_n} peg=0,0"), 1);
}

#[track_caller]
fn assert_move_is_illegal(moves: &str) {
    create_command_with_moves("apply p.toml m", moves).assert_stderr_contains(1, "", "cannot be played");
    assert_eq!(create_command_with_moves("explore p.toml", moves).run_json(0)[0]["states"], 1, "{moves}");
}

#[test]
fn table_moves_permute_cells_with_guard_and_cost() {
    assert_successor_cells("m = { perm = [3, 0, 1, 2, 4, 5] }", "c a b / b . .");
    assert_successor_cells("m = { cycles = [[0, 1, 4], [3, 5]] }", ". a b / . b c");
    assert_successor_cells("m = { swap = [0, 'blank + right'] }", ". b b / c . a");
    assert_successor("m = { swap = [0, 3], when = 'board[0] == \"a\"', cost = 7 }", "c b b / a . . n=2 peg=0,0", 7);
    assert_move_is_illegal("m = { swap = [0, 3], when = 'board[0] == \"c\"' }");
}

#[test]
fn powers_adds_double_and_inverse_moves() {
    let puzzle_text = "start = 'a b c d'\nmoves.R = { cycles = [[0, 1, 2, 3]], powers = true }";
    create_command("solve p.toml --goals -")
        .with_puzzle(puzzle_text)
        .stdin("dabc\ncdab\nbcda")
        .assert_stdout("1 R\n1 R2\n1 R'\n");
}

#[test]
fn assignments_update_variables_locals_and_cells() {
    assert_successor_n("n = 7", 7);
    assert_successor_n("n += 3; n -= 1", 4);
    assert_successor_n("let k = n * 2  # a local\nk += 1\nn = k", 5);
    assert_successor_n("let k = peg[9]; n = 1 if k == none else 0", 1);
    assert_successor_n("n = blank", 4);
    assert_successor(&build_move("peg[1] = 3; peg[0] += n"), "a b b / c . . n=2 peg=2,3", 1);
    assert_successor_cells(&build_move("board[4] = board[0]; board[1, 2] = 'c'"), "a b b / c a c");
}

#[test]
fn permutation_statements_move_cell_contents() {
    assert_successor_cells(&build_move("swap(0, 5)"), ". b b / c . a");
    assert_successor_cells(&build_move("cycle(0, 1, 4)"), ". a b / c b .");
    assert_successor_cells(&build_move("cycle(row(1))"), "a b b / . c .");
    assert_successor_cells(&build_move("reverse(0..<4)"), "c b b / a . .");
    assert_successor_cells(&build_move("reverse(0, 1, 3)"), "c b b / a . .");
    assert_successor_cells(&build_move("slide('b', down)"), "a . . / c b b");
    assert_successor_cells(&build_move("slide('b', down); slide('a', (0, 2))"), ". . a / c b b");
}

#[test]
fn branches_and_loops_execute_with_block_scope() {
    assert_successor_n("if n == 1 { n = 5 } else if n == 2 { n = 6 } else { n = 7 }", 6);
    assert_successor_n("if n == 1 {\n n = 5\n} else {\n n = 7\n}", 7);
    assert_successor_n("for k in 1..3 { n += k }", 8);
    assert_successor_n("while n < 7 { n += 2 }", 8);
    assert_successor_n("let k = 1; if true { let k = 5; n = k }; n += k", 6);
}

#[test]
fn statement_definitions_apply_effects_and_guards() {
    assert_successor_n("add(1); add(n)", 6);
    assert_move_is_illegal(&build_move("n = 5; add(0)"));
}

#[test]
fn last_cost_statement_takes_precedence() {
    assert_successor(&build_move("cost 5; n = 3; cost n + 1"), "a b b / c . . n=3 peg=0,0", 4);
    assert_successor(&build_move("n = 3; cost 0"), "a b b / c . . n=3 peg=0,0", 0);
}

#[test]
fn choices_are_enumerated_in_lexicographic_order() {
    let moves = "'{i}{j}' = 'choose i in 1..2, j in [3, 1, 2] if i != j; n = 9'";
    create_command_with_moves("solve p.toml --goal n=9 --all", moves).assert_stdout("1\n13\n12\n23\n21\n");
}

#[test]
fn move_name_is_interpolated_after_rule_executes() {
    let moves = "'{n}:{blank}:{up}:{[1, 2]}' = 'n = 9; swap(0, 4)'";
    create_command_with_moves("solve p.toml --goal n=9", moves).assert_stdout("1\n9:0:up:1+2\n");
}

#[test]
fn duplicate_names_are_numbered_unless_moves_are_identical() {
    let moves = "m = 'choose k in [5, 5, 6]; n = k'";
    create_command_with_moves("solve p.toml --goal n=5 --goal n=6 --all", moves).assert_stdout("1\nm\nm#2\n");
}

#[test]
fn failed_guard_or_out_of_range_access_makes_move_illegal() {
    for statements in [
        "n = 5; require n == 2",
        "n += 8",
        "n += 8; n -= 7",
        "n = none",
        "peg[2] = 1",
        "board[6] = 'a'",
        "board[0] = board[9]",
        "swap(blank, blank + down)",
        "cycle(0, 1, 9)",
        "slide('a', right)",
        "slide('b', right)",
        "board[0] = '.'; slide('a', right)",
    ] {
        assert_move_is_illegal(&build_move(statements));
    }
}

#[test]
fn runtime_errors_name_move_and_state() {
    for (statements, message) in
        [("n = 1 / (n - 2)", "zero"), ("cost 1 - n; n = 0", "cost"), ("cycle(0, n, 2)", "twice")]
    {
        let output = create_command_with_moves("solve p.toml --goal n=9", &build_move(statements)).output();
        assert_eq!((output.exit_code, output.stdout.as_str()), (Some(2), ""), "{output:?}");
        for expected in [message, "`m`", "a b b / c . . n=2 peg=0,0", "--> p.toml:8:"] {
            assert!(output.stderr.contains(expected), "no {expected} in {}", output.stderr);
        }
    }
}

#[test]
fn invalid_statements_are_rejected() {
    for (statements, message) in [
        ("board[0] = 'z'", "`z`"),
        ("if true { let k = 1 }; n = k", "unknown name `k`"),
        ("for k in 1..2 { choose j in 1..2 }", "`choose`"),
        ("start[0] = 'a'", "p.toml:8:1"),
        ("n + 1", "p.toml:8:1"),
        ("n *= 2", "write `x = x * y`"),
    ] {
        create_command_with_moves("solve p.toml --goal n=9", &build_move(statements)).assert_input_error(message);
    }
}
