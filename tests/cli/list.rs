//! Tests `minsteps list` and the lookup of built-in puzzles.

use serde_json::json;

use crate::harness::{create_command, list_repository_files};

/// Returns the stem and the parsed contents of each file in `puzzles/`, sorted by stem.
pub fn read_built_in_puzzles() -> Vec<(String, toml::Table)> {
    let read_puzzle = |path: std::path::PathBuf| {
        (path.file_stem().unwrap().to_str().unwrap().into(), std::fs::read_to_string(&path).unwrap().parse().unwrap())
    };
    let mut puzzles: Vec<(String, _)> = list_repository_files("puzzles", "toml").into_iter().map(read_puzzle).collect();
    puzzles.sort_by_key(|(name, _)| name.clone());
    puzzles
}

#[test]
fn prints_one_line_per_puzzle() {
    let puzzles = read_built_in_puzzles();
    let width = puzzles.iter().map(|(name, _)| name.len()).max().unwrap();
    let expected_lines =
        puzzles.iter().map(|(name, definition)| format!("{name:width$}  {}\n", definition["about"].as_str().unwrap()));
    create_command("list").assert_stdout(&expected_lines.collect::<String>());
}

#[test]
fn json_has_one_object_per_puzzle() {
    let build_expected_object = |(name, definition): (_, toml::Table)| {
        json!({
            "puzzle": name, "name": definition["name"], "about": definition["about"]
        })
    };
    create_command("list")
        .assert_json(0, &read_built_in_puzzles().into_iter().map(build_expected_object).collect::<Vec<_>>());
}

#[test]
fn misspelled_puzzle_name_gets_suggestion() {
    create_command("solve klotsky").assert_input_error("did you mean `klotski`?");
}

#[test]
fn file_shadows_built_in_puzzle_of_same_name() {
    create_command("solve hanoi")
        .with_file("hanoi", "start='a b'\ngoal='b a'\nmoves.s='swap(0, 1)'")
        .assert_stdout("1\ns\n");
}
