//! Output files never overwrite inputs, and a closed pipe terminates a command without an error.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::harness::{TestCommand, create_command};

const PUZZLE: &str = "start = 'a b'\ngoal = 'b a'\nparams.words = { file = 'words.txt' }
moves.s = 'require len(words) > 0; swap(0, 1)'";

const INPUTS: [(&str, &str); 5] =
    [("p.toml", PUZZLE), ("words.txt", "cat"), ("set.txt", "dog"), ("start.txt", "a b"), ("goal.txt", "b a")];

fn create_html_command(html_path: &str) -> TestCommand {
    let mut command =
        create_command("solve p.toml --set words=@set.txt --start-file start.txt --goal-file goal.txt --html");
    for (name, contents) in INPUTS {
        command = command.with_file(name, contents);
    }
    command.args([html_path])
}

#[track_caller]
fn assert_input_is_preserved(command: &TestCommand, name: &str, contents: &str) {
    let output = command.output();
    assert_eq!((output.exit_code, output.stdout.as_str()), (Some(2), ""), "{name}");
    assert!(output.stderr.contains("it would overwrite the input"), "{}", output.stderr);
    assert_eq!(fs::read_to_string(command.resolve_path(name)).unwrap(), contents);
}

#[test]
fn html_never_overwrites_input() {
    for (name, contents) in INPUTS {
        assert_input_is_preserved(&create_html_command(name), name, contents);
        assert_input_is_preserved(
            &create_html_command(&format!("./sub/../{name}")).with_file("sub/empty", ""),
            name,
            contents,
        );
    }
}

#[test]
fn html_never_overwrites_link_to_input() {
    for (name, contents) in INPUTS {
        let command = create_html_command("link.html");
        fs::hard_link(command.resolve_path(name), command.resolve_path("link.html")).unwrap();
        assert_input_is_preserved(&command, name, contents);
        #[cfg(unix)]
        {
            fs::remove_file(command.resolve_path("link.html")).unwrap();
            std::os::unix::fs::symlink(name, command.resolve_path("link.html")).unwrap();
            assert_input_is_preserved(&command, name, contents);
        }
    }
}

#[test]
fn html_never_overwrites_redirected_stdin() {
    let command = create_command("solve eight-puzzle --start - --html .stdin").stdin("1234567x8");
    assert_input_is_preserved(&command, ".stdin", "1234567x8");
}

#[test]
fn html_overwrites_copy_of_input() {
    let command = create_html_command("copy.toml").with_file("copy.toml", PUZZLE);
    let output = command.output();
    assert_eq!((output.exit_code, output.stderr.as_str()), (Some(0), ""));
    assert!(fs::read_to_string(command.resolve_path("copy.toml")).unwrap().starts_with("<!doctype html>"));
}

#[test]
fn skipped_html_output_is_reported() {
    const NOTICE: &str = "no page was written to `out.html`\n";
    create_command("solve water-jugs --set target=7 --html out.html").assert_stderr_contains(1, "Not Found\n", NOTICE);
    create_command(
        "solve rubiks-cube --scramble \"R U F D L B R U F D L B\" --search bfs --timeout 1ms --html out.html",
    )
    .assert_stderr_contains(3, "", NOTICE);
}

#[test]
fn generate_exits_silently_when_reader_closes_pipe() {
    for format in ["", "--json"] {
        let command = create_command(&format!("generate pancake --set n=12 --cost 5 --limit 1000000 {format}"));
        let mut child = command.build_command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(first_line.split(' ').count(), 12, "{first_line}");
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8(output.stderr).unwrap().as_str()), (Some(0), ""));
    }
}

#[test]
fn every_command_exits_silently_on_closed_pipe() {
    let sorted: Vec<_> = (1..=30).map(|size| size.to_string()).collect();
    let shuffled: Vec<_> = (1..=30).map(|size| (size * 7 % 31).to_string()).collect();
    let starts = format!("{}\n{}\n", sorted.join(" "), shuffled.join(" "));
    for arguments in [
        "solve hanoi",
        "solve pancake --set n=30 --search bfs --starts starts.txt",
        "explore hanoi",
        "apply magic-board AB --json",
        "check hanoi magic-board",
        "explain hanoi",
        "play hanoi",
        "generate eight-puzzle --cost 5",
        "import corner.tws",
        "new mine.toml --json",
        "list",
        "schema",
        "completions bash",
        "cache",
        "--help",
    ] {
        let command = create_command(arguments)
            .with_file("starts.txt", &starts)
            .with_file("corner.tws", "Set CORNER 3 2\nMove A\nCORNER\n2 3 1\n1 1 0\nEnd");
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command.build_command().stdout(writer).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), stderr.as_str()), (Some(0), ""), "{arguments}");
    }
}
