//! Tests untrusted input, unusual whitespace and encodings, and interrupted runs.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::{create_command, get_repository_path};

#[test]
fn accepts_bom_crlf_tabs_and_unicode_spaces() {
    let original_text = std::fs::read_to_string(get_repository_path("puzzles/sokoban.toml")).unwrap();
    let expected = create_command("solve sokoban").output();
    let windows_text = format!("\u{feff}{}", original_text.trim_end().replace('\n', "\r\n"));
    for text in [
        windows_text,
        original_text.replace(' ', "\u{a0}"),
        original_text.replace(' ', "\u{3000}"),
        original_text.replace(" = ", "\t=\t"),
    ] {
        assert_eq!(create_command("solve p.toml").with_puzzle(&text).output(), expected);
    }
}

#[test]
fn control_characters_are_escaped_in_output() {
    let puzzle_text = "name = \"\\u001b[2J\"\nstart = \"\\u001bc \\u009bb\"\ngoal = \"\\u009bb \\u001bc\"\nmoves.\"\\u001b]0;\\u0007\" = 'swap(0, 1)'";
    let invalid_text = format!("{puzzle_text} # \u{9b}\nmoves.\"\\u009b\" = \"board[0] = '\\u001b' + 1\" # \u{9b}");
    for arguments in [
        "solve --steps",
        "solve --json",
        "explore",
        "explore --where true",
        "check",
        "explain",
        "play",
        "generate --cost 1",
    ] {
        for text in [puzzle_text, &invalid_text] {
            let output = create_command(arguments).args(["p.toml"]).with_puzzle(text).stdin("hint\n").output();
            let combined_output = output.stdout + &output.stderr;
            assert!(
                !combined_output.is_empty()
                    && !combined_output.contains(|c: char| c.is_control() && !"\n\t".contains(c)),
                "{arguments}: {combined_output:?}"
            );
        }
    }
}

#[test]
fn diagnostic_truncates_very_long_line() {
    let long_name = "z".repeat(1 << 20);
    for entry in [
        format!("moves.m = 'x = {long_name}'"),
        format!("{long_name} = 1"),
        format!("moves.m = 'x = 1'\ngoal = '{long_name}=1'"),
    ] {
        let output =
            create_command("solve p.toml").with_puzzle(&format!("start = 'x=0'\nvars.x = '0..1'\n{entry}")).output();
        assert!(output.exit_code == Some(2) && output.stderr.len() < 3000, "{}", output.stderr.len());
    }
}

#[cfg(unix)]
#[test]
fn symlink_outside_puzzle_directory_is_rejected() {
    let puzzle_text = "start = 'a b'\nparams.words = { file = 'words.txt' }\nmoves.s = 'require len(words) > 0'";
    let command =
        create_command("check inner/p.toml").with_file("inner/p.toml", puzzle_text).with_file("secret.txt", "hat");
    std::os::unix::fs::symlink("../secret.txt", command.resolve_path("inner/words.txt")).unwrap();
    command.assert_input_error("is not a file at or below the puzzle's own directory");
}

#[test]
fn closed_pipe_exits_silently() {
    let command = create_command("explore eight-puzzle --where true");
    let mut child = command.build_command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn full_disk_is_reported_as_error() {
    let command = create_command("solve hanoi");
    let output = command.build_command().stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"error: cannot write the result"));
}

#[cfg(target_os = "linux")]
#[test]
fn sigint_keeps_completed_results() {
    let format_stack = |sizes: Vec<u32>| sizes.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
    let sorted = format_stack((1..=30).collect());
    let shuffled = format_stack((1..=30).map(|size| size * 7 % 31).collect());
    let command = create_command("solve pancake --set n=30 --search bfs --starts -")
        .stdin(format!("{sorted}\n{shuffled}\n{sorted}\n"));
    let mut child = command.build_command().stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "0");
    // SAFETY: `kill` takes no pointers, and the child has not been reaped, so its process ID is still valid.
    unsafe { libc::kill(child.id() as i32, libc::SIGINT) };
    assert!(lines.all(|line| line == "limit"));
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn explore_reports_layers_when_out_of_memory() {
    let result = create_command("explore rubiks-cube --memory 60M").run_json(3).remove(0);
    assert_eq!((&result["layers"][2], &result["complete"]), (&243.into(), &false.into()));
}

#[test]
fn closed_pipe_preserves_known_exit_code() {
    for (arguments, exit_code) in [("solve water-jugs --set target=7", 1), ("solve nothing.toml --json", 2)] {
        let command = create_command(arguments);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            command.build_command().stdout(writer).stderr(Stdio::null()).status().unwrap().code(),
            Some(exit_code)
        );
    }
}

fn build_puzzle(rule: &str) -> String {
    format!("start = 'x=0'\ngoal = 'x=1'\nvars.x = '0..3'\n[moves]\nm = '{rule}'\n")
}

#[test]
fn nonterminating_rules_are_rejected() {
    create_command("solve p.toml")
        .with_puzzle(&build_puzzle("while true { x = 1 - x }"))
        .assert_input_error("this loop never ends");
    create_command("solve p.toml")
        .with_puzzle(&build_puzzle("let a = [x]; while true { a = a + a }"))
        .assert_input_error("exceeds the limit");
}

#[test]
fn long_loop_is_rolled_back_before_next_choice() {
    let puzzle_text =
        build_puzzle("x = 3; choose n in [5001, 5000]; for _ in 1..n { x = 5 - x }; require x == 3; x = 1");
    assert_eq!(create_command("solve p.toml").with_puzzle(&puzzle_text).output().stdout, "1\nm\n");
}

#[test]
fn resource_limits_interrupt_long_running_rule() {
    let slow_puzzle = build_puzzle("for i in 0..<100000 { for j in 0..<100000 { x = 1 - x } }");
    for command in ["check", "play"] {
        assert_eq!(
            create_command(command).args(["p.toml", "--timeout", "1ms"]).with_puzzle(&slow_puzzle).output().exit_code,
            Some(3)
        );
    }
    create_command("solve p.toml --starts - --timeout 500ms")
        .with_puzzle(&slow_puzzle)
        .stdin("x=0\n")
        .assert_output(3, "limit\n", "");
    let allocating_puzzle = build_puzzle("x = len([i + x for i in 0..<9000000])");
    assert_eq!(
        create_command("apply p.toml m --memory 40M").with_puzzle(&allocating_puzzle).output().exit_code,
        Some(3)
    );
}

#[test]
fn handles_thousands_of_duplicate_move_names() {
    let puzzle_text = build_puzzle("choose i in 0..<50000; x = i % 2 + 1");
    assert_eq!(create_command("apply p.toml m#2").with_puzzle(&puzzle_text).output().stdout, "x=2\n");
}

#[test]
fn choice_limit_applies_across_rules() {
    let puzzle_text =
        build_puzzle("choose i in 0..<600000; require false") + "n = 'choose i in 0..<600000; require false'";
    create_command("check p.toml").with_puzzle(&puzzle_text).assert_input_error("choices from one state");
}

#[test]
fn move_names_accept_escapes_and_extra_whitespace() {
    let puzzle_text = "start = 'a b'\nmoves.\"s\\u001b\" = 'swap(0, 1)'";
    assert_eq!(create_command("apply p.toml").args(["s\\u{1b}"]).with_puzzle(puzzle_text).output().stdout, "b a\n");
    assert_eq!(create_command("apply water-jugs").args(["fill \t2"]).output().stdout, "jug=0,5\n");
}

#[test]
fn concatenated_word_lists_ignore_zero_width_characters() {
    let command = create_command("solve word-ladder --start cat --goal dog --set words=@w --length");
    assert_eq!(command.with_file("w", "\u{feff}cot\n\u{feff}cog\u{200b}\ndog").output().stdout, "3\n");
}

#[test]
fn word_list_supports_words_wider_than_one_integer() {
    let build_word = |changed_count: usize| "b".repeat(changed_count) + &"a".repeat(20 - changed_count);
    let words: Vec<_> = (1..=20).map(build_word).chain(["b".repeat(19), "b".repeat(21)]).collect();
    let command = create_command("solve word-ladder --set words=@w --length --start").args([
        &build_word(0),
        "--goal",
        &build_word(20),
    ]);
    assert_eq!(command.with_file("w", words.join(" ")).output().stdout, "20\n");
}
