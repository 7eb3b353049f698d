//! Tests `minsteps solve` on a single instance.

use serde_json::json;

use crate::harness::create_command;

const SOLVE_SMALL_LIGHTS_OUT: &str = "solve lights-out --set height=2 --set width=2 --start 1001";
/// Too large for breadth-first search, and no invariant proves it unsolvable, so only a resource limit stops the run.
const SOLVE_INTRACTABLE: &str = "solve pancake --set n=30 --search bfs --start \
    2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,1,3,5,7,9,11,13,15,17,19,21,23,25,27,29";

#[test]
fn prints_cost_then_moves() {
    create_command("solve magic-board-clockwise --goal -").stdin("2 6 8 4 5 7 3 1\n").assert_stdout("7\nBCABCCB\n");
}

#[test]
fn prints_only_zero_when_start_is_goal() {
    create_command("solve magic-board --goal 12345678").assert_stdout("0\n");
}

#[test]
fn unsolvable_instance_prints_not_found_and_reason() {
    create_command("solve water-jugs --set target=7").assert_output(
        1,
        "Not Found\n",
        "the start reaches 16 states, and no goal\n",
    );
    create_command("solve magic-board --goal 11345678").assert_stderr_contains(1, "Not Found\n", "goal");
}

#[test]
fn unsolvable_reason_names_dead_rule() {
    let puzzle_text = "start = 'x=0'\ngoal = 'x=3'\nvars.x = '0..3'\nmoves = { hop = 'x += 2', leap = 'x += 9' }";
    create_command("solve p.toml").with_puzzle(puzzle_text).assert_stderr_contains(
        1,
        "Not Found\n",
        "; `leap` never gave a move",
    );
}

#[test]
fn length_prints_only_cost() {
    create_command("solve eight-puzzle --start '2 3 4 1 5 x 7 6 8' --length").assert_stdout("19\n");
    create_command("solve eight-puzzle --start 21345678x --length").assert_stderr_contains(1, "-1\n", "goal");
}

#[test]
fn move_separator_keeps_names_unambiguous() {
    create_command("solve eight-puzzle --start 123456x78").assert_stdout("2\nrr\n");
    create_command("solve hanoi --set discs=2").assert_stdout("3\n1>2 1>3 2>3\n");
    create_command("solve water-jugs --set target=2").assert_stdout("2\nfill 2, pour 2 into 1\n");
}

#[test]
fn steps_prints_each_state() {
    create_command("solve magic-board --goal 85674123 --steps")
        .assert_stdout("2\nAB\n\nstart\n1 2 3 4\n5 6 7 8\n\n1. A\n5 6 7 8\n1 2 3 4\n\n2. B\n8 5 6 7\n4 1 2 3\n");
}

#[test]
fn steps_lists_states_in_json() {
    let steps = ["1 2 3 4 / 5 6 7 8", "5 6 7 8 / 1 2 3 4"];
    create_command("solve magic-board --goal 56781234 --steps")
        .assert_json(0, &[json!({"status": "solved", "cost": 1, "moves": ["A"], "steps": steps})]);
}

#[test]
fn count_and_all_cover_every_optimal_solution() {
    create_command(SOLVE_SMALL_LIGHTS_OUT).args(["--count"]).assert_stdout("2\n0 3\n2 solutions\n");
    create_command(SOLVE_SMALL_LIGHTS_OUT).args(["--count", "--length"]).assert_stdout("2\n2 solutions\n");
    create_command(SOLVE_SMALL_LIGHTS_OUT).args(["--all"]).assert_stdout("2\n0 3\n3 0\n");
    create_command(SOLVE_SMALL_LIGHTS_OUT).args(["--all", "--count"]).assert_stdout("2\n0 3\n3 0\n2 solutions\n");
    create_command("solve magic-board --goal 12345678 --all --count").assert_stdout("0\n1 solution\n");
    let build_solved_result = |moves| json!({"status": "solved", "cost": 2, "moves": moves});
    create_command(SOLVE_SMALL_LIGHTS_OUT)
        .args(["--all"])
        .assert_json(0, &[build_solved_result(["0", "3"]), build_solved_result(["3", "0"])]);
}

#[test]
fn solution_count_above_128_bits_is_exact() {
    let puzzle_text = "start = 'x=0'\ngoal = 'x=50'\nvars.x = '0..50'\nmoves.'{k}' = 'choose k in 0..9; x += 1'";
    let count = format!("1{}", "0".repeat(50));
    create_command("solve p.toml --count --length")
        .with_puzzle(puzzle_text)
        .assert_stdout(&format!("50\n{count} solutions\n"));
    let stdout = create_command("solve p.toml --count --json").with_puzzle(puzzle_text).output().stdout;
    assert!(stdout.contains(&format!("\"solutions\":{count}")), "{stdout}");
}

#[test]
fn zero_cost_moves_do_not_add_optimal_solutions() {
    let puzzle_text = "start = 'x=0'\ngoal = 'x=2'\nvars = { x = '0..2', y = '0..1' }
        moves = { idle = 'y = 1 - y; cost 0', go = 'x += 1; cost 3' }";
    create_command("solve p.toml --all --count").with_puzzle(puzzle_text).assert_stdout("6\ngo go\n1 solution\n");
}

#[test]
fn max_cost_is_inclusive() {
    for algorithm in ["auto", "bfs", "bidirectional"] {
        let create_solve_command =
            |arguments: &str| create_command(&format!("solve {arguments} --length --search {algorithm}"));
        create_solve_command("magic-board --goal 53468217 --max-cost 10").assert_stdout("10\n");
        create_solve_command("magic-board --goal 53468217 --max-cost 9").assert_output(
            1,
            "-1\n",
            "no solution costs 9 or less\n",
        );
        create_solve_command("magic-board --goal 12345678 --max-cost 0").assert_stdout("0\n");
        let puzzle_path = "tests/puzzles/romania.toml";
        create_solve_command("romania.toml --max-cost 418").with_repository_file(puzzle_path).assert_stdout("418\n");
        create_solve_command("romania.toml --max-cost 417").with_repository_file(puzzle_path).assert_output(
            1,
            "-1\n",
            "no solution costs 417 or less\n",
        );
    }
}

#[test]
fn multiple_goals_are_alternatives() {
    create_command("solve magic-board --goal 53468217 --goal 56781234").assert_stdout("1\nA\n");
    create_command("solve magic-board --goal 53468217 --goal-when 'board[0] == 4'").assert_stdout("1\nB\n");
    create_command("solve magic-board --goal '1 6 ? ? ? ? 3 ?'").assert_stdout("1\nC\n");
}

#[test]
fn reads_start_and_goal_from_files() {
    let command = create_command("solve magic-board --start-file s --goal-file g");
    command.with_file("s", "5 6 7 8\n1 2 3 4\n").with_file("g", "12345678").assert_stdout("1\nA\n");
    create_command("solve magic-board --goal-file missing").assert_input_error("cannot read `missing`");
}

#[test]
fn stdin_cannot_supply_two_arguments() {
    for arguments in [
        "solve magic-board --start - --goal -",
        "solve magic-board --start-file - --goal-file -",
        "solve magic-board --goal - --starts -",
        "solve word-ladder --start - --set words=@-",
        "apply magic-board --start - -",
    ] {
        create_command(arguments).stdin("12345678\n").assert_input_error("standard input");
    }
}

#[test]
fn set_overrides_parameters() {
    create_command("solve water-jugs --set 'sizes=[1, 9]' --set target=9").assert_stdout("1\nfill 2\n");
    create_command("solve word-ladder --goal hat --set words=@w")
        .with_file("w", "\u{feff}hat\r\nhot")
        .assert_stdout("1\nhat\n");
    create_command("solve water-jugs --set targe=7").assert_input_error("did you mean `target`?");
    create_command("solve water-jugs --set target").assert_input_error("expected `NAME=VALUE`");
}

#[test]
fn json_reports_solved_unsolvable_and_error() {
    create_command("solve magic-board --goal 85674123")
        .assert_json(0, &[json!({"status": "solved", "cost": 2, "moves": ["A", "B"]})]);
    let reason = "the start reaches 16 states, and no goal";
    create_command("solve water-jugs --set target=7 --count")
        .assert_json(1, &[json!({"status": "unsolvable", "reason": reason, "solutions": 0})]);
    let message = "--goal:1:1: this state has 3 cells, but the board has 8";
    create_command("solve magic-board --goal '1 2 3'")
        .assert_json(2, &[json!({"status": "error", "message": message})]);
}

#[test]
fn missing_start_or_goal_is_input_error() {
    create_command("solve magic-board").assert_input_error("this puzzle has no goal");
    create_command("solve eight-puzzle").assert_input_error("this puzzle has no start");
}

#[test]
fn invalid_options_are_rejected() {
    for option in ["--threads 0", "--memory lots", "--timeout soon", "--max-cost x", "--search guess"] {
        create_command(&format!("solve hanoi {option}")).assert_input_error("invalid value");
    }
    create_command("solve hanoi --length --steps").assert_input_error("cannot be used with");
}

#[test]
fn exceeded_limit_reports_lower_bound() {
    create_command(SOLVE_INTRACTABLE).args(["--timeout=50ms"]).assert_stderr_contains(
        3,
        "",
        "out of time (see `--timeout`); any solution costs",
    );
    create_command(SOLVE_INTRACTABLE).args(["--memory=30M"]).assert_stderr_contains(
        3,
        "",
        "out of memory (see `--memory`); any solution costs",
    );
    let results = create_command(SOLVE_INTRACTABLE).args(["--timeout=50ms"]).run_json(3);
    let lower_bound = results[0]["lower_bound"].as_u64().unwrap();
    assert_eq!(results, [json!({"status": "limit", "lower_bound": lower_bound})]);
    assert!(lower_bound <= 30);
}

#[test]
fn sliding_piece_can_leave_its_row_by_another_move() {
    let puzzle = r#"start = "a . . / . . ."
        goal = ". . . / . . a"
        board.blank = "."
        moves.slide = "slide('a', right)"
        moves.drop = "swap(0, 3)""#;
    create_command("solve -").stdin(puzzle).assert_stdout("3\ndrop slide slide\n");
}
