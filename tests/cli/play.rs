//! Tests `minsteps play` in line mode.

use serde_json::json;

use crate::harness::create_command;

#[test]
fn handles_moves_undo_hint_restart_and_quit() {
    let format_prompt =
        |state: &str, status: &str, legal_moves: &str| format!("{state}\n{status}\nlegal moves: {legal_moves}\n\n");
    let start = format_prompt("peg=1,1", "0 moves", "1>2, 1>3");
    let next = format_prompt("peg=2,1", "1 move", "1>3, 2>1, 2>3");
    let end = format_prompt("peg=3,3", "solved in 3 moves", "3>1, 3>2");
    let command =
        create_command("play hanoi --set discs=2").stdin("1>2\r\nundo\nhint\n\n1>2 1>3 2>3\nrestart\nquit\n1>2\n");
    command.assert_stdout(&format!("{start}{next}{start}hint: 1>2, with 3 to go\n{end}{start}"));
}

#[test]
fn illegal_move_leaves_state_unchanged() {
    let results = create_command("play hanoi --set discs=2").stdin("1>2 1>2\n1>3\n").run_json(1);
    assert_eq!(results[1]["status"], "error");
    assert_eq!(results[2], json!({"state": "peg=3,1", "cost": 1, "goal": false, "legal": ["1>2", "3>1", "3>2"]}));
}

#[test]
fn hint_reports_unsolvable_state() {
    let results = create_command("play eight-puzzle --start 21345678x").stdin("?\n").run_json(0);
    assert!(results[1]["message"].as_str().unwrap().starts_with("no solution from here: wrong parity"));
}

#[test]
fn unknown_command_is_quoted_in_full() {
    let results = create_command("play eight-puzzle --start 1234x5678").stdin("jump\n").run_json(1);
    assert!(results[1]["message"].as_str().unwrap().starts_with("<stdin>:1:1: `jump` is neither a command nor"));
}
