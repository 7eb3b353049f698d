//! Checks the known answers in `tests/answers.jsonl` with every search algorithm and several thread counts.

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::harness::{create_command, get_repository_path};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// Stem of a file in `tests/puzzles`, or the name of a built-in puzzle if there is no such file.
    puzzle: String,
    args: Vec<String>,
    /// Provenance of the expected answer.
    source: String,
    /// Expected fields of the JSON result. Other fields are not compared.
    #[serde(default)]
    expect: Map<String, Json>,
    /// Expected exit code. Defaults to 1 if the expected status is `unsolvable`, and to 0 otherwise.
    exit: Option<i32>,
    /// Values of `--search` that do not apply to this puzzle.
    #[serde(default)]
    skip: Vec<String>,
}

/// Runs every case of `subcommand`. `algorithm` is the value of `--search`, or `None` to omit that option.
fn assert_known_answers(subcommand: &str, algorithm: Option<&str>, thread_count: usize) {
    let text = std::fs::read_to_string(get_repository_path("tests/answers.jsonl")).unwrap();
    let cases = text.lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    let is_skipped = |case: &Case| case.skip.iter().any(|skipped| Some(skipped.as_str()) == algorithm);
    let cases: Vec<_> = cases.filter(|case| case.args[0] == subcommand && !is_skipped(case)).collect();
    assert!(!cases.is_empty());
    for case in cases {
        let path = get_repository_path(&format!("tests/puzzles/{}.toml", case.puzzle));
        let puzzle = if path.exists() { path.to_str().unwrap() } else { &case.puzzle };
        let command =
            create_command(&format!("{subcommand} --threads {thread_count}")).args([puzzle]).args(&case.args[1..]);
        let command = command.args(algorithm.map(|algorithm| format!("--search={algorithm}")));
        let is_unsolvable = case.expect.get("status").is_some_and(|status| status == "unsolvable");
        let results = command.run_json(case.exit.unwrap_or(is_unsolvable.into()));
        assert_eq!(results.len(), 1);
        for (field, expected) in &case.expect {
            assert_eq!(&results[0][field], expected, "`{field}` of {} {:?} ({})", case.puzzle, case.args, case.source);
        }
    }
}

#[test]
fn auto_matches_known_answers_on_one_thread() {
    assert_known_answers("solve", Some("auto"), 1);
}

#[test]
fn auto_matches_known_answers_on_three_threads() {
    assert_known_answers("solve", Some("auto"), 3);
}

#[test]
fn bfs_matches_known_answers_on_one_thread() {
    assert_known_answers("solve", Some("bfs"), 1);
}

#[test]
fn bfs_matches_known_answers_on_three_threads() {
    assert_known_answers("solve", Some("bfs"), 3);
}

#[test]
fn bidirectional_matches_known_answers_on_one_thread() {
    assert_known_answers("solve", Some("bidirectional"), 1);
}

#[test]
fn bidirectional_matches_known_answers_on_three_threads() {
    assert_known_answers("solve", Some("bidirectional"), 3);
}

#[test]
fn astar_matches_known_answers_on_two_threads() {
    assert_known_answers("solve", Some("astar"), 2);
}

#[test]
fn ida_matches_known_answers_on_two_threads() {
    assert_known_answers("solve", Some("ida"), 2);
}

#[test]
fn explore_matches_known_answers_on_one_thread() {
    assert_known_answers("explore", None, 1);
}

#[test]
fn explore_matches_known_answers_on_three_threads() {
    assert_known_answers("explore", None, 3);
}
