//! Tests `minsteps apply`.

use serde_json::json;

use crate::harness::create_command;

#[test]
fn prints_final_state_goal_status_and_cost() {
    create_command("apply magic-board AB").assert_output(0, "8 5 6 7\n4 1 2 3\n", "not a goal, at a cost of 2\n");
    create_command("apply hanoi --set discs=2 '1>2 1>3 2>3'").assert_output(0, "peg=3,3\n", "a goal, at a cost of 3\n");
    create_command("apply hanoi --set discs=2 ''").assert_output(0, "peg=1,1\n", "not a goal, at a cost of 0\n");
}

#[test]
fn json_has_state_cost_and_goal_status() {
    create_command("apply romania.toml 'Sibiu, Rimnicu Vilcea'")
        .with_repository_file("tests/puzzles/romania.toml")
        .assert_json(0, &[json!({"state": "city=\"Rimnicu Vilcea\"", "cost": 220, "goal": false})]);
}

#[test]
fn moves_can_span_arguments_or_lines() {
    for moves in ["'fill 2, pour 2 into 1'", "fill 2, pour 2 into 1", "'fill 2' 'pour 2 into 1'", "-"] {
        let command = create_command(&format!("apply water-jugs {moves}")).stdin("\u{feff}fill 2\r\npour 2 into 1\r\n");
        command.assert_output(0, "jug=3,2\n", "not a goal, at a cost of 2\n");
    }
    for moves in ["A B", "A,B", "'A B'"] {
        create_command(&format!("apply magic-board {moves}")).assert_stderr_contains(
            0,
            "8 5 6 7\n4 1 2 3\n",
            "cost of 2",
        );
    }
}

#[test]
fn accepts_solution_printed_by_solve() {
    for puzzle in ["klotski", "sokoban", "word-ladder", "hanoi", "water-jugs"] {
        let solution = create_command("solve").args([puzzle]).output().stdout;
        let (cost, moves) = solution.split_once('\n').unwrap();
        let result = create_command("apply").args([puzzle, moves]).run_json(0).remove(0);
        assert_eq!((result["cost"].to_string().as_str(), &result["goal"]), (cost, &json!(true)), "{puzzle}");
    }
}

#[test]
fn output_is_valid_start_state() {
    let scrambled = create_command("apply").args(["pocket-cube", "R U2 F'"]).output().stdout;
    create_command("solve pocket-cube --start -").stdin(scrambled).assert_stdout("3\nF U2 R'\n");
}

#[test]
fn applies_no_op_move_and_move_with_duplicate_name() {
    create_command("apply water-jugs 'empty 1'").assert_output(0, "jug=0,0\n", "not a goal, at a cost of 1\n");
    create_command("apply namesakes.toml 'to 1#2'").with_repository_file("tests/puzzles/namesakes.toml").assert_output(
        0,
        "x=1\n",
        "a goal, at a cost of 5\n",
    );
}

#[test]
fn illegal_move_reports_failed_guard() {
    let puzzle_text = "start = 'x=0'\nvars.x = '0..9'\nmoves.up = 'require x < 1; x += 1'";
    create_command("apply p.toml up up").with_puzzle(puzzle_text).assert_output(
        1,
        "",
        "\
error: move 2, `up`, cannot be played: this does not hold
 --> p.toml:3:21
  |
3 | moves.up = 'require x < 1; x += 1'
  |                     ^^^^^
  |
  = note: in the state x=1
",
    );
    let message = "p.toml:3:21: move 2, `up`, cannot be played: this does not hold; in the state x=1";
    create_command("apply p.toml up up")
        .with_puzzle(puzzle_text)
        .assert_json(1, &[json!({"status": "refused", "message": message, "state": "x=1", "cost": 1})]);
}

#[test]
fn unknown_move_is_input_error() {
    create_command("apply magic-board ABX").assert_input_error("this puzzle has no move `X`\n --> MOVES:1:3");
}
