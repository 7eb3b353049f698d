//! Tests terminal rendering and the file that `--html` writes. `tests/browser` tests that file in a browser.

use crate::harness::create_command;

const SWAP_PUZZLE: &str =
    "start = '猫 a / b .'\ngoal = '猫 a / . b'\nboard.blank = '.'\nmoves.s = 'swap(2, 3)'\ncolors.b = 'red'";

#[test]
fn wide_symbols_are_aligned() {
    create_command("apply p.toml s").with_puzzle(SWAP_PUZZLE).assert_stderr_contains(0, "猫  a\n .  b\n", "a goal");
}

#[test]
fn cells_are_colored_and_changes_are_underlined() {
    let create_apply_command = || create_command("apply p.toml s").with_puzzle(SWAP_PUZZLE).env("CLICOLOR_FORCE", "1");
    let colored_output = create_apply_command().output().stdout;
    let (top_row, bottom_row) = colored_output.split_once('\n').unwrap();
    const RED: &str = "\x1b[48;5;196m";
    const UNDERLINED: &str = "\x1b[4m";
    assert!(
        bottom_row.contains(RED) && bottom_row.matches(UNDERLINED).count() == 2 && !top_row.contains(UNDERLINED),
        "{colored_output:?}"
    );
    assert!(!create_apply_command().env("NO_COLOR", "1").output().stdout.contains('\x1b'));
}

#[test]
fn html_is_written_in_addition_to_stdout() {
    let command = create_command("solve p.toml --html out.html").with_puzzle(SWAP_PUZZLE).with_file("out.html", "old");
    assert_eq!(command.output().stdout, "1\ns\n");
    assert!(std::fs::read_to_string(command.resolve_path("out.html")).unwrap().starts_with("<!doctype html>"));
}

#[test]
fn html_is_not_written_without_solution() {
    let command = create_command("solve p.toml --html out.html --max-cost 0").with_puzzle(SWAP_PUZZLE);
    assert_eq!((command.output().exit_code, command.resolve_path("out.html").exists()), (Some(1), false));
}

#[test]
fn unwritable_html_path_is_input_error() {
    create_command("solve p.toml --html nowhere/out.html")
        .with_puzzle(SWAP_PUZZLE)
        .assert_input_error("cannot write `nowhere/out.html`");
    #[cfg(target_os = "linux")]
    create_command("solve p.toml --html /dev/full")
        .with_puzzle(SWAP_PUZZLE)
        .assert_input_error("cannot write `/dev/full`");
}
