//! Tests encodings, Unicode normalization and word lists.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::harness::{TestCommand, create_command};

const COMPOSED: &str = "\u{e9}";
const DECOMPOSED: &str = "e\u{301}";

/// The name of its only move shows the length, the first item and the last item of the parameter `words`.
const WORD_CHOICE: &str = "start = 'n=0'\ngoal = 'n=1'\nvars.n = '0..1'\nparams.words = ['a']
moves.'{len(words)}:{words[0]}:{words[len(words) - 1]}' = 'n = 1'\n";

fn encode_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

/// Solves [`WORD_CHOICE`] with `words` read from a file called `file_name`.
fn read_words(file_name: &str, contents: impl AsRef<[u8]>) -> TestCommand {
    create_command(&format!("solve p.toml --set words=@{file_name}"))
        .with_puzzle(WORD_CHOICE)
        .with_file(file_name, contents)
}

#[test]
fn every_file_may_be_utf16() {
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let encode = |text| encode_utf16(text, to_bytes);
        create_command("solve p.toml").with_file("p.toml", encode(WORD_CHOICE)).assert_stdout("1\n1:a:a\n");
        read_words("w.txt", encode("猫\r\n😀\r\n")).assert_stdout("1\n2:猫:😀\n");
        let ladder = create_command("solve word-ladder --start - --goal-file g").with_file("g", encode("dot\r\n"));
        ladder.stdin(encode("hit\r\n")).assert_stdout("2\nhot dot\n");
        let results = create_command("solve word-ladder --starts -").stdin(encode("hit\r\ndog\r\n")).run_json(0);
        assert_eq!([&results[0]["cost"], &results[1]["cost"]], [4, 1]);
        let output = create_command("play word-ladder").stdin(encode("hot\r\ndot\r\n")).output();
        assert_eq!((output.exit_code, output.stderr.as_str()), (Some(0), ""));
        assert!(output.stdout.contains("d o t"), "{}", output.stdout);
    }
}

#[test]
fn batch_answers_each_line_before_the_input_ends() {
    let puzzle = "start = 'a'\ngoal = 'b'\nmoves.go = \"board[0] = 'b'\"";
    // The first input is shorter than the byte order mark of UTF-8.
    for input in [b"a\n".to_vec(), encode_utf16("a\n", u16::to_le_bytes)] {
        let command = create_command("solve p.toml --starts - --json").with_puzzle(puzzle);
        let mut child = command.build_command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(&input).unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.contains(r#""moves":["go"]"#), "{line}");
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn other_encodings_are_rejected() {
    read_words("w.txt", b"cat\ncaf\xe9\n").assert_input_error("line 2 is not valid text");
    read_words("w.txt", b"c\0a\0t\0").assert_input_error("UTF-16 with a byte order mark");
    read_words("w.txt", b"\xff\xfec\0\0\xd8").assert_input_error("line 1 is not valid text");
    // This puzzle takes its symbols from the start, so it would accept a replacement character.
    let puzzle = "goal.when = \"board[0] == board[1]\"\nmoves.copy = 'board[0] = board[1]'";
    let command = create_command("solve p.toml --starts -").with_puzzle(puzzle).stdin(b"\xe8 \xe9\na b\n");
    let results = command.run_json(2);
    assert_eq!([&results[0]["status"], &results[1]["status"]], ["error", "solved"]);
}

#[test]
fn composed_and_decomposed_accents_are_equal() {
    for in_file in [COMPOSED, DECOMPOSED, "e\\u0301"] {
        let puzzle = format!(
            "start = \"a {in_file}\"\ngoal = \"{in_file} a\"\nparams.last = \"{in_file}\"
            moves.\"{in_file}\" = \"require board[1] == last and last == '{in_file}'; swap(0, 1)\""
        );
        for typed in [COMPOSED, DECOMPOSED] {
            let arguments = format!("solve p.toml --start a{typed} --goal {typed}a --set last={typed}");
            create_command(&arguments).with_puzzle(&puzzle).assert_stdout("1\n\u{e9}\n");
            assert_eq!(
                create_command(&format!("apply p.toml {typed}")).with_puzzle(&puzzle).output().exit_code,
                Some(0)
            );
        }
        let case = r#"{"start": ["a", "e\u0301"], "goal": "e\u0301a", "set": {"last": "e\u0301"}}"#;
        let results = create_command("solve p.toml --cases -").with_puzzle(&puzzle).stdin(case).run_json(0);
        assert_eq!(results[0]["moves"], json!([COMPOSED]));
        let command = create_command("solve p.toml --start -").with_puzzle(&puzzle);
        command.stdin(r#"["a", "e\u0301"]"#).assert_stdout("1\n\u{e9}\n");
    }
    read_words("w.txt", DECOMPOSED).assert_stdout("1\n1:\u{e9}:\u{e9}\n");
}

#[test]
fn word_list_file_name_may_be_decomposed() {
    let puzzle = WORD_CHOICE.replace("['a']", &format!("{{ file = '{DECOMPOSED}.json' }}"));
    let command = create_command("solve p.toml").with_puzzle(&puzzle);
    command.with_file(&format!("{DECOMPOSED}.json"), r#"["b c"]"#).assert_stdout("1\n1:b c:b c\n");
}

#[test]
fn word_list_comments_are_skipped() {
    read_words("w.txt", "# 5 words\n#not hog\nab # 12\r  cd,#old ef\n").assert_stdout("1\n2:ab:cd\n");
    read_words("w.txt", "c# #..#\n").assert_stdout("1\n2:c#:#..#\n");
}

#[test]
fn word_list_may_be_json() {
    for contents in [r##"["#a", "b"]"##, r##"{"#a": 1, "b": true}"##, r##"{"title": "x", "words": ["#a", "b"]}"##] {
        read_words("w.json", contents).assert_stdout("1\n2:#a:b\n");
        read_words("w.txt", contents).assert_stdout("1\n2:#a:b\n");
    }
    read_words("w.txt", "[a] b").assert_stdout("1\n2:[a]:b\n");
    read_words("w.json", "cat dog").assert_input_error("`w.json` is not valid JSON");
    read_words("w.txt", r#"["cat", "dog""#).assert_input_error("`w.txt` is not valid JSON");
    read_words("w.json", r#"{"a": [], "b": []}"#).assert_input_error("an object must have one list");
    read_words("w.json", "[null]").assert_input_error("must hold text");
}

#[test]
fn words_keep_their_case_unless_the_puzzle_declares_lowercase() {
    read_words("w.txt", "Ab ÉF").assert_stdout("1\n2:Ab:ÉF\n");
    let declare =
        |value: &str| read_words("w.txt", "Ab ÉF").with_puzzle(&format!("{WORD_CHOICE}input.lowercase = {value}"));
    declare("['words']").assert_stdout("1\n2:ab:éf\n");
    declare("['word']").assert_input_error("`word`");
    declare("true").assert_input_error("expected a list of parameter names");
}
