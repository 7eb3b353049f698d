//! Runs the examples in `README.md` and in `docs/`.
//!
//! A `toml` block with a `[moves]` table is a complete puzzle file and must pass `check`. If its first line is
//! `# NAME.toml`, later commands on the same page can read it. A `toml faulty` block need not pass. In a `console`
//! block, each `$` line is a pipeline of `minsteps`, `echo` and `printf`, followed by its expected stdout and stderr.

use serde_json::Value as Json;

use crate::harness::{create_command, get_repository_path, list_repository_files, normalize_json};

/// Returns the info string and the contents of each fenced code block in `page`.
fn parse_code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn read_pages() -> Vec<String> {
    let paths = list_repository_files("docs", "md").into_iter().chain([get_repository_path("README.md")]);
    paths.map(|path| std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")).collect()
}

/// Returns stdout followed by stderr of the last command in `pipeline`. `files` holds `(name, contents)` pairs.
fn run_pipeline(pipeline: &str, files: &[(&str, &str)]) -> String {
    let mut stdout = String::new();
    let mut stderr = String::new();
    for argv in shlex::split(pipeline).unwrap().split(|argument| argument == "|") {
        (stdout, stderr) = match argv.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["echo", text] => (format!("{text}\n"), String::new()),
            ["printf", text] => (text.replace("\\n", "\n"), String::new()),
            ["minsteps", ref arguments @ ..] | ["cargo", "run", "--release", "--", ref arguments @ ..] => {
                let command = create_command("").args(arguments.iter().copied()).stdin(&stdout);
                let output = files.iter().fold(command, |command, (name, text)| command.with_file(name, text)).output();
                (output.stdout, output.stderr)
            }
            _ => panic!("cannot run `{pipeline}`; put untested commands in an `sh` block"),
        };
    }
    stdout + &stderr
}

/// Splits `output` into lines, and applies `normalize_json` to those that are JSON objects.
fn normalize_output(output: &str) -> Vec<Json> {
    let parse_object = |line| serde_json::from_str(line).ok().filter(Json::is_object).map(normalize_json);
    output.lines().map(|line| parse_object(line).unwrap_or_else(|| line.into())).collect()
}

#[test]
fn console_examples_match_actual_output() {
    let mut example_count = 0;
    for page in read_pages() {
        let mut files = Vec::new();
        for (language, text) in parse_code_blocks(&page) {
            let name = text.lines().next().and_then(|line| line.strip_prefix("# "));
            if let Some(name) = name
                && language.starts_with("toml")
                && name.ends_with(".toml")
            {
                files.push((name, text));
            }
            if language != "console" {
                continue;
            }
            for example in format!("\n{text}").split("\n$ ").skip(1) {
                let (pipeline, expected) = example.split_once('\n').unwrap_or((example, ""));
                assert_eq!(normalize_output(&run_pipeline(pipeline, &files)), normalize_output(expected), "{pipeline}");
                example_count += 1;
            }
        }
    }
    assert!(example_count > 0);
}

#[test]
fn complete_puzzle_files_pass_check() {
    let pages = read_pages();
    let blocks = pages.iter().flat_map(|page| parse_code_blocks(page));
    let files: Vec<_> = blocks.filter(|(language, text)| *language == "toml" && text.contains("[moves]")).collect();
    assert!(!files.is_empty());
    for (_, text) in files {
        assert_eq!(create_command("check p.toml").with_puzzle(text).run_json(0)[0]["status"], "ok");
    }
}
