//! Compares the exit code, stdout and stderr of the cases in `tests/snapshots/AREA.cases` with `AREA.snap`.
//!
//! `SNAPSHOTS=overwrite cargo test --test cli snapshots` updates the `.snap` files. A case has this format:
//!
//! ```text
//! === title
//! $ minsteps ARGUMENTS    one or more; each runs in a new temporary directory
//! TEXT                    optional contents of p.toml
//! --- NAME                optional and repeatable; the lines below are the file NAME, or stdin if NAME is `stdin`
//! ```
//!
//! Blank lines at the end of a file's contents are dropped.

use std::fs;
use std::path::PathBuf;

use snapbox::{Assert, Data};

use crate::harness::{create_command, get_repository_path, list_repository_files};

struct Case<'a> {
    title: &'a str,
    commands: Vec<&'a str>,
    files: Vec<(&'a str, String)>,
}

fn read_cases(area: &str) -> String {
    fs::read_to_string(get_repository_path(&format!("tests/snapshots/{area}.cases"))).unwrap()
}

fn parse_cases(text: &str) -> Vec<Case<'_>> {
    let mut cases = Vec::new();
    for line in text.lines() {
        if let Some(title) = line.strip_prefix("=== ") {
            cases.push(Case { title, commands: Vec::new(), files: Vec::new() });
            continue;
        }
        let case = cases.last_mut().expect("a .cases file starts with `=== title`");
        if let Some(arguments) = line.strip_prefix("$ minsteps ") {
            case.commands.push(arguments);
        } else if let Some(name) = line.strip_prefix("--- ") {
            case.files.push((name, String::new()));
        } else if let Some((_, contents)) = case.files.last_mut() {
            contents.push_str(line);
            contents.push('\n');
        } else if !line.is_empty() {
            case.files.push(("p.toml", format!("{line}\n")));
        }
    }
    for case in &mut cases {
        assert!(!case.commands.is_empty(), "case `{}` has no `$ minsteps` line", case.title);
        for (_, contents) in &mut case.files {
            while contents.ends_with("\n\n") || contents == "\n" {
                contents.pop();
            }
        }
    }
    cases
}

/// Runs one command of `case`, with copies of `fixture_paths`, and returns its section of the snapshot.
fn run_command(case: &Case, arguments: &str, fixture_paths: &[PathBuf]) -> String {
    let mut command = create_command(arguments);
    for path in fixture_paths {
        command = command.with_repository_file(path);
    }
    for (name, contents) in &case.files {
        if *name == "stdin" {
            command = command.stdin(contents);
        } else {
            command = command.with_file(name, contents);
        }
    }
    let output = command.output();
    let exit_code = output.exit_code.unwrap_or_else(|| panic!("a signal terminated case `{}`: {output:?}", case.title));
    let mut section = format!("$ minsteps {arguments}\nexit code: {exit_code}\n");
    for (stream_name, text) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
        if text.is_empty() {
            continue;
        }
        section.push_str(&format!("--- {stream_name}\n{text}"));
        if !text.ends_with('\n') {
            section.push_str("\n--- no final newline\n");
        }
    }
    let directory = command.resolve_path("");
    let directory_name = directory.file_name().unwrap().to_str().unwrap();
    assert!(!section.contains(directory_name), "case `{}` prints a temporary path:\n{section}", case.title);
    section
}

#[track_caller]
fn assert_snapshot(area: &str, fixture_paths: &[PathBuf]) {
    let mut sections = Vec::new();
    for case in parse_cases(&read_cases(area)) {
        let mut section = format!("=== {}\n", case.title);
        for arguments in &case.commands {
            section.push_str(&run_command(&case, arguments, fixture_paths));
        }
        sections.push(section);
    }
    // `raw` disables snapbox's `[..]` and `...` wildcards and its rewriting of backslashes.
    let expected = Data::read_from(&get_repository_path(&format!("tests/snapshots/{area}.snap")), None).raw();
    Assert::new().action_env("SNAPSHOTS").eq(sections.join("\n"), expected);
}

#[test]
fn syntax_output_matches_snapshot() {
    assert_snapshot("syntax", &[]);
}

#[test]
fn definition_output_matches_snapshot() {
    assert_snapshot("definition", &[]);
}

#[test]
fn states_output_matches_snapshot() {
    assert_snapshot("states", &[]);
}

#[test]
fn resolve_output_matches_snapshot() {
    assert_snapshot("resolve", &[]);
}

#[test]
fn runtime_output_matches_snapshot() {
    assert_snapshot("runtime", &[]);
}

#[test]
fn commands_output_matches_snapshot() {
    assert_snapshot("commands", &[]);
}

#[test]
fn import_output_matches_snapshot() {
    assert_snapshot("import", &[]);
}

#[test]
fn bad_files_output_matches_snapshot() {
    let cases = read_cases("bad_files");
    let mut fixture_paths = list_repository_files("tests/bad", "toml");
    for path in &fixture_paths {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(cases.contains(&format!("$ minsteps check {name}\n")), "bad_files.cases has no case for {name}");
    }
    fixture_paths.extend(list_repository_files("tests/bad", "txt"));
    assert_snapshot("bad_files", &fixture_paths);
}
