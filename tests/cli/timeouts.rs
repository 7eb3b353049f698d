//! `--timeout` interrupts every use of the interpreter, and the result has all documented fields.

use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::harness::{TestCommand, create_command};

/// Exceeds the step limit after several seconds, so an ignored timeout gives exit code 2 instead of 3.
const SLOW_EXPRESSION: &str = "count(any(i + j + x < 0 for j in 0..99999) for i in 0..99999)";

fn build_puzzle(keys: &str) -> String {
    format!("start = 'x=0'\ngoal = 'x=2'\nvars.x = '0..9'\nmoves.up = 'x += 1'\n{keys}")
}

/// Returns the JSON results, including `search` and `expanded`.
#[track_caller]
fn collect_results(command: TestCommand, expected_exit: i32) -> Vec<Json> {
    let output = command.args(["--json"]).output();
    assert_eq!(output.exit_code, Some(expected_exit), "{output:?}");
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn build_limit_before_search() -> Json {
    json!({"status": "limit", "lower_bound": 0, "search": "none", "expanded": 0})
}

#[test]
fn timeout_interrupts_loading() {
    let constant = SLOW_EXPRESSION.replace("+ x", "");
    for keys in [
        format!("setup = 'x = {SLOW_EXPRESSION}'"),
        format!("legal = '{SLOW_EXPRESSION} == 0'"),
        format!("moves.folded = 'x = {constant}'"),
        format!("vars.y = '0..{constant}'"),
    ] {
        let create_solve_command = || create_command("solve p.toml --timeout 50ms").with_puzzle(&build_puzzle(&keys));
        assert_eq!(collect_results(create_solve_command(), 3), [build_limit_before_search()], "{keys}");
        assert_eq!(collect_results(create_solve_command().args(["--estimate", "0"]), 3)[0]["rests_on"], "0");
        let results = collect_results(create_solve_command().args(["--cases", "-"]).stdin("{}\n{}\n"), 3);
        assert_eq!(results, [build_limit_before_search(), build_limit_before_search()], "{keys}");
    }
}

#[test]
fn batch_continues_after_a_timeout_in_setup() {
    let puzzle_text = build_puzzle(&format!("setup = 'if x == 0 {{ x = {SLOW_EXPRESSION} }}'"));
    create_command("solve p.toml --starts - --timeout 300ms")
        .with_puzzle(&puzzle_text)
        .stdin("x=1\nx=0\nx=2\n")
        .assert_output(3, "1 up\nlimit\n0\n", "");
}

#[test]
fn timeout_interrupts_user_heuristic_in_batch() {
    let command =
        create_command("solve p.toml --starts - --timeout 300ms --search astar --estimate").args([SLOW_EXPRESSION]);
    let results = collect_results(command.with_puzzle(&build_puzzle("")).stdin("x=0\n"), 3);
    assert_eq!(results.len(), 1);
    assert_eq!(results[0]["status"], "limit");
    assert_eq!(results[0]["search"], "astar");
    assert_eq!(results[0]["rests_on"], SLOW_EXPRESSION);
    assert_eq!(results[0]["lower_bound"], 0);
    assert!(results[0]["expanded"].is_u64());
}

#[test]
fn timeout_interrupts_move_name_during_replay() {
    let puzzle_text = build_puzzle(&format!("moves.'jump {{{SLOW_EXPRESSION}}}' = 'x += 2'"));
    let results = collect_results(
        create_command("solve p.toml --starts - --timeout 500ms").with_puzzle(&puzzle_text).stdin("x=0\n"),
        3,
    );
    assert_eq!((&results[0]["status"], &results[0]["lower_bound"]), (&json!("limit"), &json!(1)));
}

#[test]
fn timeout_interrupts_rule_in_apply_play_and_check() {
    let puzzle_text = build_puzzle(&format!("moves.slow = 'x = {SLOW_EXPRESSION}'"));
    for arguments in ["apply p.toml slow", "play p.toml", "check p.toml"] {
        let results =
            collect_results(create_command(arguments).args(["--timeout", "50ms"]).with_puzzle(&puzzle_text), 3);
        assert_eq!(results[0]["status"], "limit", "{arguments}");
    }
}

#[test]
fn search_field_names_a_distance_table() {
    let starts = "4 3 2 1\n".repeat(200);
    let command = create_command("solve pancake --set n=4 --starts - --threads 1").stdin(starts);
    let results = collect_results(command, 0);
    assert_eq!(results[0]["search"], "bidirectional");
    assert_eq!((&results[199]["search"], &results[199]["expanded"]), (&json!("table"), &json!(0)));
}

#[test]
fn forced_exit_result_has_all_fields() {
    let command = create_command("solve hanoi --start - --estimate 0 --timeout 10ms --json");
    let mut child =
        command.build_command().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // Standard input stays open, so the read blocks and only the watchdog can end the process.
    let _stdin = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    let expected = json!({"status": "limit", "lower_bound": 0, "search": "none", "expanded": 0, "rests_on": "0"});
    assert_eq!(serde_json::from_slice::<Json>(&output.stdout).unwrap(), expected);
}
