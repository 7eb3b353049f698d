//! Tests the static input limits: input at a limit is accepted, and input above it gets an error that names the limit.

use crate::harness::{TestCommand, create_command};

/// Creates a command for a puzzle with goal `x=1` whose only move is `rule`. `keys` holds additional TOML keys.
fn create_solve_command(keys: &str, rule: &str) -> TestCommand {
    let puzzle_text = format!("start = 'x=0'\ngoal = 'x=1'\nvars.x = '0..1'\n{keys}\nmoves.m = '''{rule}'''");
    create_command("solve p.toml --length").with_puzzle(&puzzle_text)
}

/// Asserts that size `max_size` is solved, and that `max_size + 1` gets an error with `limit_description`.
#[track_caller]
fn assert_limit(max_size: usize, limit_description: &str, create_command_for_size: impl Fn(usize) -> TestCommand) {
    create_command_for_size(max_size).assert_stdout("1\n");
    create_command_for_size(max_size + 1).assert_input_error(&format!("limit of {limit_description}"));
}

const NESTING_LIMIT_DESCRIPTION: &str = "200 levels of nesting";

fn build_nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn bracket_nesting_is_limited() {
    assert_limit(200, NESTING_LIMIT_DESCRIPTION, |size| {
        create_solve_command("", &format!("x = {}", build_nested("(", "1 - x", ")", size)))
    });
}

#[test]
fn operator_nesting_is_limited() {
    assert_limit(200, NESTING_LIMIT_DESCRIPTION, |size| {
        create_solve_command("", &format!("x = 1 + {}", build_nested("(x * ", "x", ")", size)))
    });
}

#[test]
fn call_nesting_is_limited() {
    assert_limit(200, NESTING_LIMIT_DESCRIPTION, |size| {
        create_solve_command("", &format!("x = {}", build_nested("abs(", "1 - x", ")", size)))
    });
}

#[test]
fn block_nesting_is_limited() {
    assert_limit(200, NESTING_LIMIT_DESCRIPTION, |size| {
        create_solve_command("", &build_nested("if x == 0 { ", "x = 1", " }", size))
    });
    assert_limit(200, NESTING_LIMIT_DESCRIPTION, |size| {
        create_solve_command("", &build_nested("for k in 0..0 { ", "x = 1", " }", size))
    });
}

#[test]
fn definition_nesting_is_limited() {
    let build_definitions =
        |size: usize| (1..size).map(|i| format!("define.d{i} = 'd{}'\n", i - 1)).collect::<String>();
    let create_chain_command = |size: usize| {
        create_solve_command(
            &format!("define.d0 = '1 - x'\n{}", build_definitions(size)),
            &format!("x = d{}", size - 1),
        )
    };
    assert_limit(200, NESTING_LIMIT_DESCRIPTION, create_chain_command);
    create_chain_command(400).assert_input_error(NESTING_LIMIT_DESCRIPTION);
}

#[test]
fn extreme_nesting_is_rejected_without_stack_overflow() {
    create_solve_command("", &format!("x = {}", build_nested("[", "1", "]", 100_000)))
        .assert_input_error(NESTING_LIMIT_DESCRIPTION);
    create_solve_command("", "let a = []; while true { a = [a] }").assert_input_error(NESTING_LIMIT_DESCRIPTION);
    create_solve_command(&format!("params.p = {}", build_nested("[", "1", "]", 100_000)), "x = 1")
        .assert_input_error("p.toml:4:");
}

#[test]
fn operator_chain_length_is_limited() {
    let limit_description = "10000 operators in one chain";
    assert_limit(10_000, limit_description, |size| create_solve_command("", &format!("x = 1{}", " + x".repeat(size))));
    assert_limit(10_000, limit_description, |size| create_solve_command("", &format!("x = {}1", "- ".repeat(size))));
    assert_limit(10_000, limit_description, |size| {
        create_solve_command("", &format!("require {}x == 0; x = 1", "not ".repeat(size)))
    });
    assert_limit(10_000, limit_description, |size| {
        create_solve_command("", &format!("require x == 0{}; x = 1", " and x < 1".repeat(size)))
    });
    assert_limit(10_000, limit_description, |size| {
        create_solve_command("", &format!("x = {}1", "0 if x == 1 else ".repeat(size)))
    });
}

#[test]
fn cell_count_is_limited() {
    assert_limit(65_536, "65536 cells", |size| {
        let puzzle_text = format!(
            "start.cells = '[0 for p in cells]'\ngoal.when = 'board[0] == 1'
            board = {{ cols = {size}, symbols = [0, 1] }}\nmoves.m = 'board[0] = 1'"
        );
        create_command("solve p.toml --length").with_puzzle(&puzzle_text)
    });
}

#[test]
fn symbol_count_is_limited() {
    assert_limit(65_536, "65536 symbols", |size| {
        let puzzle_text = format!(
            "start = '0'\ngoal = '1'\nboard = {{ cols = 1, symbols = '0..<{size}' }}\nmoves.m = 'board[0] = 1'"
        );
        create_command("solve p.toml --length").with_puzzle(&puzzle_text)
    });
}

#[test]
fn variable_count_is_limited() {
    assert_limit(65_536, "65536 variables", |size| {
        create_solve_command(&format!("vars.y = {{ len = {}, of = [0, 1] }}", size - 1), "x = 1")
    });
}

#[test]
fn domain_size_is_limited() {
    assert_limit(1 << 32, "4294967296 values", |size| {
        create_solve_command(&format!("vars.y = '1..{size}'"), &format!("x = 1; y = {size}"))
    });
}

#[test]
fn move_cost_is_limited() {
    create_solve_command("", "x = 1; cost 4294967296").assert_stdout("4294967296\n");
    create_solve_command("", "x = 1; cost 4294967297").assert_input_error("limit of 4294967296 as the cost");
}

#[test]
fn list_length_is_limited() {
    let limit_description = "10000000 items in a list";
    assert_limit(10_000_000, limit_description, |size| create_solve_command("", &format!("x = first(1..{size})")));
    create_solve_command("", "x = len((1..6000000) + (1..6000000))").assert_input_error(limit_description);
    create_solve_command("", "x = len(subsets(1..60, 30))").assert_input_error(limit_description);
    create_solve_command(&format!("params.p = [{}1]", "1,".repeat(10_000_000)), "x = len(p)")
        .assert_input_error(limit_description);
}

#[test]
fn choice_count_per_state_is_limited() {
    assert_limit(1_000_000, "1000000 choices", |size| {
        create_solve_command("", &format!("choose k in 1..{size}; require k == 1; x = 1"))
    });
}

#[test]
fn step_count_per_rule_is_limited() {
    create_solve_command("", "let i = 0; while true { i += 1 }").assert_input_error("limit of 100000000 steps");
    create_solve_command("", "while true { }").assert_input_error("this loop never ends");
}

#[test]
fn permutation_order_is_limited_with_powers() {
    let create_cycles_command = |cycle_lengths: &[usize]| {
        let mut cells = 0..;
        let cycles: Vec<Vec<_>> = cycle_lengths.iter().map(|&length| cells.by_ref().take(length).collect()).collect();
        let puzzle_text = format!(
            "start.cells = '0..<40'\ngoal.when = 'board[0] != 0'\nboard.cols = 40
            moves.m = {{ cycles = {cycles:?}, powers = true }}"
        );
        create_command("solve p.toml --length").with_puzzle(&puzzle_text)
    };
    create_cycles_command(&[4, 9, 5, 7]).assert_stdout("1\n");
    create_cycles_command(&[3, 5, 7, 13]).assert_input_error("limit of 1260");
}

#[test]
fn file_size_is_limited() {
    create_command("check p.toml")
        .with_puzzle(&" ".repeat((64 << 20) + 1))
        .assert_input_error("limit of 67108864 bytes");
}
