//! Tests `minsteps check`.

use serde_json::json;

use crate::harness::{create_command, list_repository_files};
use crate::list::read_built_in_puzzles;

const COUNTER: &str = "start = 'x=0'\ngoal = 'x=2'\nvars.x = '0..3'\nmoves.up = 'x += 1'\n";

#[test]
fn every_built_in_puzzle_passes_its_examples() {
    let puzzles = read_built_in_puzzles();
    let build_expected_result = |(name, definition): &(String, toml::Table)| {
        let example_count = definition["examples"].as_array().unwrap().len();
        json!({"file": name, "status": "ok", "examples": example_count, "problems": []})
    };
    create_command("check")
        .args(puzzles.iter().map(|(name, _)| name))
        .assert_json(0, &puzzles.iter().map(build_expected_result).collect::<Vec<_>>());
}

#[test]
fn every_test_puzzle_is_valid() {
    let paths: Vec<_> =
        list_repository_files("tests/puzzles", "toml").iter().map(|path| path.display().to_string()).collect();
    let expected: String = paths.iter().map(|path| format!("{path}: ok, 0 examples passed\n")).collect();
    create_command("check").args(paths).assert_stdout(&expected);
}

#[test]
fn prints_start_goals_and_permutations() {
    let puzzle_text =
        "start = 'a b c'\ngoal = ['? ? a', { when = 'find(\"c\") == 0' }]\nmoves.s = { perm = [1, 0, 2] }";
    create_command("check p.toml").with_puzzle(puzzle_text).assert_stdout(
        "p.toml: ok, 0 examples passed\n\nstart\na b c\n\ngoal\n? ? a\n\ngoal\nwhen find(\"c\") == 0\n\n\
         s: each cell receives what the cell of this number held\n1 0 .\n",
    );
}

#[test]
fn correct_examples_pass() {
    let examples = "examples = [{ cost = 2 }, { moves = 'up up' }, { moves = ['up', 'up'] }, { moves = 2 },
        { solvable = true }, { start = 'x=3', solvable = false }, { goal = 'x=3', cost = 3 }, { states = 4 }]";
    create_command("check p.toml")
        .with_puzzle(&format!("{COUNTER}{examples}"))
        .assert_stdout("p.toml: ok, 8 examples passed\n\nstart\nx=0\n\ngoal\nx=2\n");
}

#[test]
fn incorrect_examples_fail() {
    for (expectation, message) in [
        ("cost = 3", "expects a cost of 3, but the best solution is `up up`, at a cost of 2"),
        ("moves = 'up'", "expects `up`, but"),
        ("moves = ['up']", "expects `up`, but"),
        ("moves = 1", "expects 1 move, but"),
        ("solvable = false", "expects no solution, but"),
        ("start = 'x=3'\ncost = 1", "expects a solution, but"),
        ("states = 5", "expects 5 states, but there are 4"),
    ] {
        create_command("check p.toml")
            .with_puzzle(&format!("{COUNTER}[[examples]]\n{expectation}"))
            .assert_stderr_contains(1, "", message);
    }
}

#[test]
fn example_without_expected_result_is_rejected() {
    create_command("check p.toml")
        .with_puzzle(&format!("{COUNTER}[[examples]]\nstart = 'x=1'"))
        .assert_input_error("has no expected result");
}

#[test]
fn exit_code_is_maximum_over_files() {
    let failing = format!("{COUNTER}[[examples]]\ncost = 9");
    let create_check_command = |arguments| {
        create_command(arguments)
            .with_file("good", COUNTER)
            .with_file("failing", &failing)
            .with_file("bad", "moves = 1")
    };
    create_check_command("check failing good").assert_stderr_contains(
        1,
        "good: ok, 0 examples passed\n",
        "failing:5:1",
    );
    create_check_command("check bad failing good").assert_stderr_contains(
        2,
        "good: ok, 0 examples passed\n",
        "bad:1:9",
    );
}

/// Runs `check` on the invalid puzzle `puzzle_text` and returns each diagnostic as `LINE:COLUMN MESSAGE`.
fn collect_diagnostics(puzzle_text: &str) -> Vec<String> {
    let result = create_command("check p.toml").with_puzzle(puzzle_text).run_json(2).remove(0);
    let format_diagnostic = |diagnostic: &serde_json::Value| {
        format!("{}:{} {}", diagnostic["line"], diagnostic["column"], diagnostic["message"].as_str().unwrap())
    };
    result["problems"].as_array().unwrap().iter().map(format_diagnostic).collect()
}

#[test]
fn reports_all_diagnostics_in_one_run() {
    let puzzle_text = "start = 'x=0'\nvars.x = '0..3'\ndefine.odd = 'x %'
moves.a = '''
let y = apple + pear
if y > 0 { x = plum } else { x = odd }'''
moves.b = 'require x > 0 && x = 2'";
    let expected = [
        "3:18 expected a value after this",
        "5:9 unknown name `apple`",
        "5:17 unknown name `pear`",
        "6:16 unknown name `plum`",
        "7:26 unexpected `&&`",
        "7:31 unexpected `=`",
    ];
    assert_eq!(collect_diagnostics(puzzle_text), expected);
}

#[test]
fn reports_runtime_error_of_each_rule() {
    let puzzle_text = format!("{COUNTER}moves.a = 'x = 1 / (x - 1)'\nmoves.b = 'x = x + \"y\"'");
    assert_eq!(
        collect_diagnostics(&puzzle_text).iter().map(|diagnostic| &diagnostic[..2]).collect::<Vec<_>>(),
        ["5:", "6:"]
    );
}

#[test]
fn json_diagnostic_has_source_span() {
    let diagnostic = json!({
        "severity": "error", "message": "unknown name `xx`", "file": "p.toml", "line": 5, "column": 17, "end_line": 5,
        "end_column": 19, "notes": [], "help": "did you mean `x`?",
    });
    let command = create_command("check p.toml").with_puzzle(&format!("{COUNTER}moves.\"走\" = 'x= xx'"));
    command.assert_json(2, &[json!({"file": "p.toml", "status": "error", "examples": 0, "problems": [diagnostic]})]);
}

#[test]
fn key_in_wrong_table_gets_help() {
    let build_puzzle = |table: &str, entry: &str| format!("start = 'a b'\n[moves]\ns = 'swap(0, 1)'\n{table}\n{entry}");
    for (table, entry, help) in [
        ("", "goal = 'b a'", "above every"),
        ("", "legal = 'board[0] != board[1]'", "above every"),
        ("", "blank = '.'", "below the `[board]` line"),
        ("[vars]", "goal = 'b a'", "above every"),
        ("[board]", "goal = 'b a'", "above every"),
        ("[params]", "cols = 2", "below the `[board]` line"),
    ] {
        create_command("check p.toml").with_puzzle(&build_puzzle(table, entry)).assert_input_error(help);
    }
    create_command("check p.toml")
        .with_puzzle(&format!("cols = 2\n{}", build_puzzle("", "")))
        .assert_input_error("below the `[board]` line");
}

#[test]
fn one_based_permutation_gets_zero_based_suggestion() {
    create_command("check p.toml")
        .with_puzzle("start = 'a b c'\nmoves.r = { perm = [2, 3, 1] }")
        .assert_input_error("it would be `[1, 2, 0]`");
}

#[test]
fn detects_runtime_errors_near_start_state() {
    create_command("check p.toml")
        .with_puzzle(&COUNTER.replace("+= 1", "+= 1 + 0 / (x - 2)"))
        .assert_input_error("x=2");
}
