//! Tests batch mode: `solve --starts`, `--goals` and `--cases`.

use serde_json::json;

use crate::harness::create_command;

const STARTS: &str = "123456x78\n\n21345678x\n12345678x\n";

#[test]
fn prints_one_result_per_start() {
    let create_solve_command =
        |options: &str| create_command(&format!("solve eight-puzzle --starts s {options}")).with_file("s", STARTS);
    create_solve_command("").assert_stdout("2 rr\nNot Found\n0\n");
    create_solve_command("--length").assert_stdout("2\n-1\n0\n");
    create_solve_command("--count").assert_stdout("2 rr (1 solution)\nNot Found\n0 (1 solution)\n");
    create_solve_command("--max-cost 1").assert_stdout("Not Found\nNot Found\n0\n");
}

#[test]
fn prints_one_result_per_goal() {
    create_command("solve magic-board-clockwise --goals -")
        .stdin("2 6 8 4 5 7 3 1\n12345678")
        .assert_stdout("7 BCABCCB\n0\n");
}

#[test]
fn state_can_span_multiple_lines() {
    let starts = "1 2 3\n4 5 6\nx 7 8\n\n123\n45x\n786\n1 2 3 / 4 5 6 / 7 x 8\n";
    create_command("solve eight-puzzle --starts -").stdin(starts).assert_stdout("2 rr\n1 d\n1 r\n");
}

#[test]
fn accepts_bom_crlf_and_surrounding_whitespace() {
    create_command("solve eight-puzzle --starts -")
        .stdin("\u{feff}123456x78\r\n \r\n\t1234567x8 \r\n")
        .assert_stdout("2 rr\n1 r\n");
}

#[test]
fn each_start_defines_its_own_size_and_walls() {
    create_command("solve sokoban --starts -")
        .stdin("#@$.#\n#@$ .#\n#@$#.#\n")
        .assert_stdout("1 R\n2 R R\nNot Found\n");
    create_command("solve walls-in-the-start.toml --starts - --length")
        .with_repository_file("tests/puzzles/walls-in-the-start.toml")
        .stdin("M../##./...\nM../.##/...\nM../###/...\n")
        .assert_stdout("6\n2\n-1\n");
}

#[test]
fn continues_after_invalid_line() {
    create_command("solve eight-puzzle --starts s").with_file("s", "1234567x8\n\n1 2 3 4\n123456x78\n").assert_output(
        2,
        "1 r\nerror\n2 rr\n",
        "\
error: this state has 4 cells, but the board has 9
 --> s:3:1
  |
3 | 1 2 3 4
  | ^^^^^^^
  |
  = note: in line 3 of s
",
    );
}

#[test]
fn json_has_one_object_per_line() {
    let message = "<stdin>:2:1: this state has 2 cells, but the board has 8; in line 2 of <stdin>";
    let expected =
        [json!({"status": "solved", "cost": 1, "moves": ["A"]}), json!({"status": "error", "message": message})];
    create_command("solve magic-board --goals -").stdin("56781234\n1 2\n").assert_json(2, &expected);
}

#[test]
fn timed_out_line_prints_limit() {
    let format_stack = |stack: Vec<u32>| format!("{stack:?}\n");
    let shuffled = format_stack((1..=30).map(|size| size * 7 % 31).collect());
    let sorted = format_stack((1..=30).collect());
    let create_solve_command = || create_command("solve pancake --set n=30 --search bfs --starts - --timeout 200ms");
    create_solve_command().stdin(format!("{shuffled}{sorted}")).assert_output(3, "limit\n0\n", "");
    create_solve_command().stdin(format!("{shuffled}oops\n")).assert_stderr_contains(2, "limit\nerror\n", "in line 2");
}

#[test]
fn cases_override_parameters_start_and_goal() {
    let cases = r#"{"set": {"target": 2}}
        {}
        {"start": "jug=3,1", "goal": "jug=0,4"}
        {"goal": {"when": "jug[0] == 3"}}
        {"set": {"sizes": [2, 4], "target": 3}}"#;
    create_command("solve water-jugs --cases - --length").stdin(cases).assert_stdout("2\n6\n1\n1\n-1\n");
    create_command("solve eight-puzzle --cases -")
        .stdin(r#"{"start": [[1,2,3],[4,5,6],[7,0,8]]}"#)
        .assert_stdout("1 r\n");
}

#[test]
fn invalid_cases_are_rejected() {
    for (case, message) in [
        (r#"{"strat": "jug=1"}"#, "unknown field `strat`"),
        (r#"{"set": {"target": 1.5}}"#, "`target` must be"),
        (r#"{"set": {"colour": 1}}"#, "no parameter `colour`"),
        (r#"{"goal": {"when": "true", "unless": "false"}}"#, "expected a state, or `{\"when\": CONDITION}`"),
        (r#"{"goal": {"jug": 4}}"#, "expected a state, or `{\"when\": CONDITION}`"),
        ("[null, null]", "expected a JSON object"),
        ("jug=1", "expected a JSON object"),
    ] {
        create_command("solve water-jugs --cases -").stdin(case).assert_stderr_contains(2, "error\n", message);
    }
}

#[test]
fn conflicting_options_and_missing_file_are_rejected() {
    create_command("solve magic-board --starts a --goals b").assert_input_error("cannot be used with");
    create_command("solve eight-puzzle --starts missing").assert_input_error("cannot read `missing`");
}

#[test]
fn long_batch_matches_independent_searches() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (arguments, mut symbols) in
        [("eight-puzzle --starts", b"12345678x".to_vec()), ("magic-board --goals", b"12345678".to_vec())]
    {
        let mut generate_line = |line_index| {
            rng.shuffle(&mut symbols);
            if line_index == 77 { "oops\n".into() } else { format!("{}\n", String::from_utf8_lossy(&symbols)) }
        };
        let lines: String = (0..150).map(&mut generate_line).collect();
        let run_batch =
            |options: &str| create_command(&format!("solve {arguments} - {options}")).stdin(&lines).output();
        // With an explicit `--search`, the lines share only the compiled rules.
        let expected = run_batch("--search bidirectional --threads 1");
        assert_eq!((expected.exit_code, expected.stdout.lines().nth(77)), (Some(2), Some("error")));
        for options in ["--threads 1", "--threads 3"] {
            assert_eq!(run_batch(options), expected);
        }
    }
}

#[test]
fn case_error_reports_line_and_column() {
    for (case, location) in [
        (r#"{"goal": 1}"#, "<stdin>:2:10"),
        (r#"{"start": "jgu=1"}"#, "<stdin>:2:12"),
        (r#"{"goal": {"when": "\ttrue and missing"}}"#, "<stdin>:2:31"),
    ] {
        let command = create_command("solve water-jugs --cases -").stdin(format!("\n{case}\n"));
        command.assert_stderr_contains(2, "error\n", location);
    }
}
