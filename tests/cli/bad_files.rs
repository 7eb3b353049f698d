//! Invalid puzzle files produce exit code 2 and a diagnostic with a source location.

use crate::harness::{create_command, list_repository_files};

/// The first line of each file in `tests/bad` is `# line N` or `# line N: TEXT`. `N` is the line number of the error,
/// and `TEXT` must occur in the diagnostic outside the quoted source line.
#[test]
fn every_diagnostic_points_to_annotated_line() {
    for path in list_repository_files("tests/bad", "toml") {
        let name = path.file_name().unwrap().to_str().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let annotation = text.lines().next().unwrap().strip_prefix("# line ").unwrap();
        let (line_number, expected_substring) = annotation.split_once(": ").unwrap_or((annotation, ""));
        let source_line = text.lines().nth(line_number.parse::<usize>().unwrap() - 1).unwrap();

        let output = create_command("check").args([name]).with_repository_file(&path).output();
        assert_eq!((output.exit_code, output.stdout.as_str()), (Some(2), ""), "{name}");
        let (_, after_location) =
            output.stderr.split_once(&format!("--> {name}:{line_number}:")).expect(&output.stderr);
        assert!(after_location.starts_with(|c: char| c.is_ascii_digit()), "{}", output.stderr);
        assert!(after_location.contains(&format!("{line_number} | {source_line}\n")), "{}", output.stderr);
        assert!(
            output.stderr.replace(source_line, "").replace(name, "").contains(expected_substring),
            "{}",
            output.stderr
        );
    }
}

#[test]
fn misspelled_name_in_rule_gets_suggestion() {
    create_command("solve typo-on-third-line-of-rule.toml")
        .with_repository_file("tests/bad/typo-on-third-line-of-rule.toml")
        .assert_output(
            2,
            "",
            "\
error: unknown name `ammount`
  --> typo-on-third-line-of-rule.toml:13:9
   |
13 | tank -= ammount
   |         ^^^^^^^
   |
   = help: did you mean `amount`?
",
        );
}

#[test]
fn foreign_operator_gets_replacement_hint() {
    create_command("solve double-ampersand.toml")
        .with_repository_file("tests/bad/double-ampersand.toml")
        .assert_output(
            2,
            "",
            r#"error: unexpected `&&`
 --> double-ampersand.toml:3:25
  |
3 | goal = { when = "x == 2 && y == 1" }
  |                         ^^
  |
  = help: write `and`
"#,
        );
}

#[test]
fn short_row_reports_cell_counts() {
    create_command("solve ragged-picture.toml").with_repository_file("tests/bad/ragged-picture.toml").assert_output(
        2,
        "",
        "\
error: this row has 2 cells, but the board's has 3
 --> ragged-picture.toml:4:1
  |
4 | 4 6
  | ^^^
",
    );
}

#[test]
fn column_accounts_for_escapes_and_multibyte_characters() {
    let puzzle_text = "start = 'x=0'\r\nvars.x = '0..1'\r\nmoves.\"走\" = \"x\\u0020= 步\"\r\n";
    create_command("check p.toml").with_puzzle(puzzle_text).assert_input_error("--> p.toml:3:23\n");
}

#[test]
fn empty_malformed_and_unreadable_files_are_rejected() {
    create_command("solve p.toml").with_puzzle("").assert_input_error("a puzzle needs at least one move");
    create_command("solve p.toml").with_puzzle("[moves").assert_input_error("--> p.toml:1:");
    create_command("solve p.toml").with_file("p.toml", [0xff, 0xfe, 0]).assert_input_error("line 1 is not valid text");
    create_command("solve p.toml").assert_input_error("`p.toml` is neither a file nor a built-in puzzle");
}

#[test]
fn word_list_outside_puzzle_directory_is_rejected() {
    let puzzle_text = "start = 'a b'\nparams.words = { file = '../words.txt' }\nmoves.s = 'require len(words) > 0'";
    let command =
        create_command("check inner/p.toml").with_file("inner/p.toml", puzzle_text).with_file("words.txt", "hat");
    command.assert_input_error("is not a file at or below the puzzle's own directory");
}
