//! Tests the TOML keys of a puzzle file, except `moves`.

use crate::harness::{create_command, get_repository_path};

#[track_caller]
fn assert_solution(puzzle_text: &str, expected_stdout: &str) {
    create_command("solve p.toml").with_puzzle(puzzle_text).assert_stdout(expected_stdout);
}

#[test]
fn start_and_goal_accept_cell_lists() {
    assert_solution("start.cells = '1..3'\ngoal.cells = [3, 1, 2]\nboard.cols = 3\nmoves.c = 'cycle(cells)'", "1\nc\n");
}

#[test]
fn goal_accepts_list_of_alternatives() {
    assert_solution(
        "start = 'x=0'\ngoal = ['x=5', { when = 'x == 2' }]\nvars.x = '0..9'\nmoves.u = 'x += 1'",
        "2\nuu\n",
    );
}

#[test]
fn legal_ignores_intermediate_states_of_a_move() {
    let puzzle_text = "start = 'x=0'\ngoal = 'x=3'\nlegal = 'x != 1'\nvars.x = '0..9'
        moves = { a = 'x += 1', b = 'x += 1; x += 1' }";
    assert_solution(puzzle_text, "2\nba\n");
    create_command("solve p.toml --start x=1").with_puzzle(puzzle_text).assert_input_error("the start is not `legal`");
}

#[test]
fn setup_transforms_board_and_preserves_start() {
    let puzzle_text = r#"
        start = "S . . T"
        goal = { when = "start[at] == 'T'" }
        setup = "at = find('S'); board[at] = '.'"
        vars.at = "cells"
        board.blank = "."
        moves.r = "at = cell(at) + right"
    "#;
    assert_solution(puzzle_text, "3\nrrr\n");
    create_command("apply p.toml r").with_puzzle(puzzle_text).assert_stderr_contains(
        0,
        ". . . T\nat=1\n",
        "not a goal",
    );
}

#[test]
fn shape_can_have_holes() {
    let puzzle_text = "start = 'a b / c'\ngoal = 'a c / b'\nboard.shape = \"o o\\n. o\"
        moves.'{p}' = 'choose p in cells; swap(p, p + down)'";
    assert_solution(puzzle_text, "1\n1\n");
    create_command("apply p.toml 1").with_puzzle(puzzle_text).assert_stderr_contains(0, "a c\n  b\n", "a goal");
}

#[test]
fn alike_symbols_are_interchangeable_but_keep_their_names() {
    let puzzle_text = "start = 'A B .'\ngoal = '. B A'\nboard = { cols = 3, blank = '.', alike = [['A', 'B']] }
        moves.'{s}' = 'choose s in pieces; slide(s, right)'";
    assert_solution(puzzle_text, "2\nB A\n");
}

#[test]
fn parameter_can_load_word_list_from_file() {
    let puzzle_text = "start = 'x=0'\ngoal = { when = 'x == len(words)' }\nparams.words = { file = 'lists/w.txt' }
        vars.x = '0..9'\nmoves.u = 'x += 1'";
    create_command("solve d/p.toml")
        .with_file("d/p.toml", puzzle_text)
        .with_file("d/lists/w.txt", "cat dog\r\n\r\nemu")
        .assert_stdout("3\nuuu\n");
}

#[test]
fn user_names_shadow_built_ins() {
    let puzzle_text = "start = 'rows=0'\ngoal = 'rows=6'\nparams.up = 2\nvars.rows = '0..9'\ndefine.'len(k)' = 'k + 1'
        moves.m = 'let dirs = len(up); rows += dirs'";
    assert_solution(puzzle_text, "2\nmm\n");
}

#[test]
fn names_can_be_non_ascii() {
    assert_solution("start = '位=左'\ngoal = '位=右'\nvars.'位' = ['左', '右']\nmoves.'渡' = '位 = \"右\"'", "1\n渡\n");
}

#[test]
fn accepts_bom_and_crlf() {
    for (name, expected_stdout) in [("sokoban", "6\n"), ("hanoi", "31\n"), ("rush-hour", "51\n")] {
        let text = std::fs::read_to_string(get_repository_path(&format!("puzzles/{name}.toml"))).unwrap();
        let windows_text = format!("\u{feff}{}", text.trim_end().lines().collect::<Vec<_>>().join("\r\n"));
        create_command("solve p.toml --length").with_puzzle(&windows_text).assert_stdout(expected_stdout);
    }
}

#[test]
fn invalid_keys_and_values_are_rejected() {
    for (keys, message) in [
        ("gaol = 'b a'", "did you mean `goal`?"),
        ("board.rows = 1", "`rows` needs `cols`"),
        ("board = { cols = 2, shape = 'o o' }", "either `shape`, or `rows` and `cols`"),
        ("board.cols = 0", "p.toml:3:"),
        ("board.symbols = ['a']", "`b` is not a symbol"),
        ("params.rate = 1.5", "p.toml:3:15"),
        ("params.x = 1\ndefine.x = '2'", "`x` is defined twice"),
        ("define = { a = 'b', b = 'a' }", "p.toml:3:"),
        ("goal = []", "this list of goals is empty"),
    ] {
        let puzzle_text = format!("start = 'a b'\nmoves.s = 'swap(0, 1)'\n{keys}");
        create_command("check p.toml").with_puzzle(&puzzle_text).assert_input_error(message);
    }
}
