//! The meaning of a name depends on what it resolves to, not on its spelling.

use crate::harness::{TestCommand, create_command};

/// Solves a three-cell sliding puzzle whose only rule is `rule`. `keys` holds additional top-level keys.
fn solve_sliding_puzzle(keys: &str, rule: &str) -> TestCommand {
    let puzzle_text = format!("start = '1 2 .'\ngoal = '. 1 2'\nboard.blank = '.'\n{keys}\nmoves.'{{p}}' = \"{rule}\"");
    create_command("solve p.toml").with_puzzle(&puzzle_text)
}

#[test]
fn user_names_shadow_symbol_lists() {
    for name in ["pieces", "symbols"] {
        let rule = format!("choose p in {name}; require p != blank; swap(p, blank)");
        solve_sliding_puzzle(&format!("params.{name} = [0, 1, 2]"), &rule).assert_stdout("2\n1 0\n");
        solve_sliding_puzzle(&format!("define.{name} = 'cells'"), &rule).assert_stdout("2\n1 0\n");
        solve_sliding_puzzle("", &format!("let {name} = cells; {rule}")).assert_stdout("2\n1 0\n");
        solve_sliding_puzzle("", &rule).assert_input_error("`blank` is a cell, but a symbol belongs here");
    }
}

#[test]
fn user_name_shadows_blank() {
    let rule = "choose p in cells; require board[p] != blank; swap(p, find(blank))";
    solve_sliding_puzzle("params.blank = '.'", rule).assert_stdout("2\n1 0\n");
}

#[test]
fn reassigned_local_can_change_from_symbol_to_cell() {
    for statements in [
        "let q = board[p]; q = find(q); require q != blank",
        "let q = board[p]; if true { q = find(q) }; let r = q; require r != blank",
        "let q = board[p]; for i in 0..1 { if i == 1 { require q != blank }; q = p }",
        "for q in pieces { q = p; require q != blank }",
    ] {
        solve_sliding_puzzle("", &format!("choose p in cells; {statements}; swap(p, blank)")).assert_stdout("2\n1 0\n");
    }
    solve_sliding_puzzle("", "choose p in cells; let q = board[p]; require q != blank; swap(p, blank)")
        .assert_input_error("`blank` is a cell, but a symbol belongs here");
}

#[test]
fn index_of_blank_can_be_compared_with_a_symbol() {
    solve_sliding_puzzle("", "choose p in cells; require blank.index == board[p]; swap(p, blank)")
        .assert_stdout("2\n1 0\n");
}

#[test]
fn cost_statement_can_begin_with_a_list() {
    for cost in ["cost [1, 10][k]", "cost[1, 10][k]", "cost [1, 10, 100][k]", "cost [[1], [10]][k][0]"] {
        let puzzle_text =
            format!("start = 'x=0'\ngoal = 'x=3'\nvars.x = '0..5'\nmoves.m = 'choose k in 0..1; x += 3 * k; {cost}'");
        create_command("solve p.toml --length").with_puzzle(&puzzle_text).assert_stdout("10\n");
    }
}

#[test]
fn variable_named_cost_can_be_assigned() {
    let puzzle_text = "start = 'cost=0,0'\ngoal = 'cost=2,3'\nvars.cost = { len = 2, of = '0..3' }
        moves.m = 'cost[0] = 2; cost [1] += 3; cost cost[0] + cost[1]'";
    create_command("solve p.toml").with_puzzle(puzzle_text).assert_stdout("5\nm\n");
}

#[test]
fn error_note_has_the_arguments_of_a_move() {
    let create_solve_command = |name: &str, rule: &str| {
        let puzzle_text = format!("start = 'x=1'\ngoal = 'x=3'\nvars.x = '0..3'\nmoves.'{name}' = \"{rule}\"");
        create_command("solve p.toml").with_puzzle(&puzzle_text)
    };
    create_solve_command("cannone {d}", "choose d in 0..1; x = 2 / d").assert_input_error("in the move `cannone 0`");
    create_solve_command("say {word}", "choose word in ['none']; x = 2 / (x - 1)")
        .assert_input_error("in the move `say none`");
    create_solve_command("set {later}", "x = 2 / (x - 1); let later = x")
        .assert_input_error("in the move `set {later}`");
}

#[test]
fn text_literal_is_not_a_use_of_a_parameter() {
    let run_check = |operand: &str| {
        let puzzle_text = format!(
            "start = 'side=near'\nparams.mid = 'mid'\nvars.side = ['near', 'far']
            moves.m = \"require side != {operand} and mid == mid; side = 'far'\""
        );
        create_command("check p.toml").with_puzzle(&puzzle_text).output()
    };
    assert!(run_check("'mid'").stderr.contains("`side` is never the text `mid`"));
    assert_eq!(run_check("mid").stderr, "");
}
