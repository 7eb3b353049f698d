//! Level packs of any puzzle: `--starts`, `--level`, titles, and the keys of `[input]` that describe packs.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::harness::{TestCommand, create_command};

/// A puzzle without `[input]`, whose start sets the size. Any row of a level is also a valid start.
const MAZE: &str = r#"
start = '#####/#@.E#/#####'
goal = { when = "find('E') == none" }
board.symbols = ['#', '.', '@', 'E']
moves."{d}" = "choose d in dirs; let p = find('@'); require board[p + d] != '#'; board[p + d] = '@'; board[p] = '.'"
"#;

/// Levels of [`MAZE`] with equal widths. Level `i` costs `i + 1`.
const LEVELS: [&str; 3] = ["######\n#@E..#\n######\n", "######\n#@.E.#\n######\n", "######\n#@..E#\n######\n"];

/// Returns `template` with `<1>`, `<2>` and `<3>` replaced by the [`LEVELS`] of those costs.
fn build_pack(template: &str) -> String {
    template.replace("<1>", LEVELS[0]).replace("<2>", LEVELS[1]).replace("<3>", LEVELS[2])
}

fn create_maze_command(arguments: &str, pack_template: &str) -> TestCommand {
    create_command(arguments).with_puzzle(MAZE).with_file("pack", build_pack(pack_template))
}

/// Returns `[cost, title]` of each result.
#[track_caller]
pub fn collect_costs_and_titles(command: TestCommand, exit_code: i32) -> Json {
    command.run_json(exit_code).iter().map(|result| json!([result["cost"], result["title"]])).collect()
}

#[test]
fn blank_lines_separate_levels() {
    for template in ["<1>\n<2>\n<3>", "\n\n<1> \n\n<2>\n-----\n\n<3>\n", "<1>#@.E/####\n[\"@..E\"]"] {
        create_maze_command("solve p.toml --starts pack --length", template).assert_stdout("1\n2\n3\n");
    }
}

#[test]
fn titles_precede_or_follow_their_levels() {
    for template in [
        "; One\n<1>\n; Two\n<2>",
        "; One\n\n<1>\n; Two\n\n<2>",
        ";A pack\n;\n;One\n<1>\n;\n; Two\n;\n<2>",
        "// One\n<1>// Two\n<2>",
        "# One\n<1>\n# Two\n<2>",
        "One\n<1>\nTwo\n\n<2>",
        "; A pack\n; by someone\n\n; One\nAuthor: X\n<1>; a remark\n\n; Two\n; a remark\n<2>",
        "Title: One\n<1>Title: Two\n<2>",
        "Title: One\nAuthor: X\n\n<1>\nTitle: Two\n\n<2>",
        "<1>Title: One\n<2>Title: Two\n",
        "<1>Author: X\nTitle: One\n\n<2>\nTitle: Two",
        "Title: A pack\n\n<1>Title: One\n<2>Title: Two\n",
        "; 1\n<1>Title: One\n\n; 2\n<2>Title: Two\n",
        "; A pack\n\n<1>; One\n\n<2>; Two\n",
    ] {
        let results = collect_costs_and_titles(create_maze_command("solve p.toml --starts pack", template), 0);
        assert_eq!(results, json!([[1, "One"], [2, "Two"]]), "{template:?}");
    }
}

#[test]
fn heading_is_a_title_even_if_its_letters_are_symbols() {
    let board = "AA.O..\n...O..\nXX.O..\n......\n......\n......\n";
    let command = create_command("solve rush-hour --starts -").stdin(format!("Card 1\n{board}\nBeginner\n{board}"));
    assert_eq!(collect_costs_and_titles(command, 0), json!([[2, "Card 1"], [2, "Beginner"]]));
}

#[test]
fn untitled_level_takes_no_title_from_a_neighbor() {
    for template in ["Level 1\n<1>\n<2>\nLevel 3\n<3>", "<1>Title: Level 1\n\n<2>\n<3>Title: Level 3"] {
        let results = collect_costs_and_titles(create_maze_command("solve p.toml --starts pack", template), 0);
        assert_eq!(results, json!([[1, "Level 1"], [2, null], [3, "Level 3"]]), "{template:?}");
    }
}

#[test]
fn faulty_level_is_one_error() {
    for faulty in ["######\n#@?E.#\n######\n", "######\n#@..E#\n####\n", "XXXXXX\n#@..E#\n######\n", "no level\n"] {
        let template = format!("; a\n<1>\n; b\n{faulty}\n; c\n<3>");
        let results = collect_costs_and_titles(create_maze_command("solve p.toml --starts pack", &template), 2);
        assert_eq!(results, json!([[1, "a"], [null, "b"], [3, "c"]]), "{faulty:?}");
        create_maze_command("solve p.toml --start-file pack --level 3 --length", &template).assert_stdout("3\n");
    }
}

#[test]
fn faulty_picture_of_a_fixed_size_is_one_error() {
    for faulty in [
        "1 2 3\n4 5 6\n",
        "1 2\n4 5 6\n7 8 x\n",
        "1 2 3\n4 5\n7 8 x\n",
        "1 2 3\n4 5 6\n7 8 x\n1 2 3\n",
        "1 2 3 4\n5 6 7 8\n1 2 3 4\n5 6 7 x\n",
    ] {
        let pack = format!("1 2 3\n4 5 6\n7 x 8\n\n{faulty}\n123\n456\nx78\n123\n456\n78x\n");
        let command = create_command("solve eight-puzzle --starts pack --length").with_file("pack", pack);
        command.assert_stderr_contains(2, "1\nerror\n2\n0\n", "in line 5 of pack");
    }
}

#[test]
fn one_line_states_are_not_merged() {
    let lines = "; two starts\n1234567x8\noops\n1 2 3 4 5 6 7\nHeader\n123456x78\n";
    create_command("solve eight-puzzle --starts - --length").stdin(lines).assert_stderr_contains(
        2,
        "1\nerror\nerror\nerror\n2\n",
        "in line 3",
    );
    let tubes = "R R R R G G G G B B B B . . . . . . . .\nR R R . G G G G B B B B R . . . . . . .\n";
    create_command("solve water-sort --starts - --length").stdin(tubes).assert_stdout("0\n1\n");
    create_command("solve word-ladder --starts - --length").stdin("# words\nhit\ndog\n").assert_stdout("4\n1\n");
}

#[test]
fn levels_may_differ_in_size_where_parameters_follow_the_start() {
    let pack = "1 2 3\n4 5 6\n7 0 8\n\n1 2\n0 3\n\n; size line\n3\n1 2 3\n4 5 6\n0 7 8\n\n\
        1 2 3 4\n5 6 7 8\n0 9 10 11\n\n1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0\n\n\
        1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 8 9 10 11 12 13 0 14 15\n";
    create_command("solve sliding --starts - --length").stdin(pack).assert_stdout("1\n1\n2\n3\n0\n1\n2\n");
    create_command("solve sliding --start-file - --level 4 --length").stdin(pack).assert_stdout("3\n");
    create_command("solve sliding --start-file -").stdin(pack).assert_input_error("has 7 levels");
    let lights = "110\n100\n000\n\n1100\n1000\n0000\n0000\n";
    create_command("solve lights-out --starts - --length").stdin(lights).assert_stdout("1\n1\n");
    create_command("solve lights-out --start-file -").stdin(lights).assert_input_error("has 2 levels");
    let equal_widths = "110\n100\n000\n\n110\n100\n000\n";
    create_command("solve lights-out --start-file -").stdin(equal_widths).assert_input_error("has 2 levels");
    for option in ["--starts", "--start-file"] {
        create_command(&format!("solve sliding --length {option} -")).stdin("2\n\n1 2\n0 3\n").assert_stdout("1\n");
    }
}

#[test]
fn variables_belong_to_the_picture_above_them() {
    let puzzle =
        "start = '.#/.. at=0'\ngoal = 'at=3'\nboard.wrap = false\nvars.at = 'cells'\nlegal = \"board[at] != '#'\"
        moves.\"{d}\" = 'choose d in dirs; at = cell(at) + d'";
    let pack = ".#\n..\nat=2\n..\n..\n\n....\n....\nat=4\n";
    create_command("solve p.toml --starts - --length").with_puzzle(puzzle).stdin(pack).assert_stdout("1\n2\n4\n");
}

#[test]
fn level_option_works_in_every_command() {
    let run =
        |arguments: &str| create_maze_command(&format!("{arguments} --start-file pack --level 2"), "<1>\n; b\n<2>");
    let expected = json!({"status": "solved", "cost": 2, "moves": ["right", "right"], "title": "b"});
    run("solve p.toml").assert_json(0, &[expected]);
    assert_eq!(run("apply p.toml right").run_json(0)[0]["state"], "# # # # # # / # . @ E . # / # # # # # #");
    run("solve p.toml --goals - --length").stdin("######\n#...@#\n######\n").assert_stdout("3\n");
    run("solve p.toml --cases - --length").stdin("{}").assert_stdout("2\n");
    for arguments in ["explore p.toml", "explain p.toml", "check p.toml", "play p.toml", "generate p.toml --cost 1"] {
        let single = create_maze_command(&format!("{arguments} --start-file pack"), "<2>").output();
        assert_ne!(single.exit_code, Some(2), "{arguments}: {single:?}");
        assert_eq!(run(arguments).output(), single, "{arguments}");
    }
}

#[test]
fn pack_needs_a_valid_level_number() {
    let run = |arguments: &str| create_maze_command(arguments, "<1>\n<2>\n<3>");
    run("solve p.toml --start-file pack").assert_input_error("`pack` has 3 levels");
    run("explore p.toml --start-file pack").assert_input_error("select one with `--level N`");
    run("solve p.toml --start-file pack --level 4").assert_input_error("there is no level 4: `pack` has 3 levels");
    run("solve p.toml --start-file pack --level 0").assert_input_error("expected a number from 1");
    run("solve p.toml --level 1").assert_input_error("no pack is given");
    run("solve p.toml --starts pack --level 1").assert_input_error("no pack is given");
    create_maze_command("solve p.toml --start-file pack", "@E/..\n.@/E.\n").assert_input_error("has 2 levels");
    let starts = "1234567x8\n123456x78\n";
    create_command("solve eight-puzzle --start-file -").stdin(starts).assert_input_error("has 2 levels");
    create_command("solve eight-puzzle --start-file - --level 2").stdin(starts).assert_stdout("2\nrr\n");
}

#[test]
fn single_state_may_have_notes_and_blank_lines() {
    for start in ["1 2 3\n\n4 5 6\n\n7 x 8\n", "; a\n1 2 3\n; b\n4 5 6\n7 x 8", "[\n[1,2,3],\n[4,5,6],\n[7,0,8]\n]"] {
        create_command("solve eight-puzzle --start -").stdin(start).assert_stdout("1\nr\n");
    }
    create_command("solve eight-puzzle --start 1234567x8 --goal -").stdin("; a\n123\n456\nx78").assert_stdout("1\nl\n");
    let case = r#"{"start": "; a\n123\n456\n7x8"}"#;
    assert_eq!(
        collect_costs_and_titles(create_command("solve eight-puzzle --cases -").stdin(case), 0),
        json!([[1, "a"]])
    );
}

#[test]
fn error_points_to_the_line_in_the_pack() {
    let template = "; a\n<1>\n; b\n######\n#@Z.E#\n######\n";
    create_maze_command("solve p.toml --start-file pack --level 2", template).assert_input_error("pack:8:3");
    create_maze_command("solve p.toml --starts pack --length", template).assert_stderr_contains(
        2,
        "1\nerror\n",
        "pack:8:3",
    );
    create_maze_command("solve p.toml --starts pack", "; a\n; b\n").assert_input_error("only titles and comments");
}

#[test]
fn title_cannot_control_the_terminal() {
    let output = create_maze_command("solve p.toml --starts pack --json", "; \u{1b}[2J\u{9b}\n#@Z/..E").output();
    assert_eq!(output.exit_code, Some(2));
    assert!(!(output.stdout + &output.stderr).contains(['\u{1b}', '\u{9b}']));
}

#[test]
fn results_arrive_before_the_input_ends() {
    let eight_puzzle = [("1234567x8\n", "1"), ("oops\n", "error"), ("1 2\n", "error"), ("123\n456\nx78\n", "2")];
    let sokoban = [("#@$./####\n", "1"), ("; b\n#####\n#@ $.#\n\n", "2"), ("6#|@2-$.\n", "3"), ("#\n@$.\n; c\n", "1")];
    for (puzzle, exchanges) in [("eight-puzzle", eight_puzzle), ("sokoban", sokoban)] {
        let command = create_command(&format!("solve {puzzle} --starts - --length"));
        let mut child =
            command.build_command().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        for (input, expected) in exchanges {
            child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
            assert_eq!(receiver.recv_timeout(Duration::from_secs(30)).as_deref(), Ok(expected), "{input:?}");
        }
        drop(child.stdin.take());
        child.wait().unwrap();
    }
}

#[test]
fn large_pack_keeps_its_numbering() {
    let template: String = (1..10_000).map(|number| format!("; {number}\n<1>\n")).collect::<String>() + "; last\n<3>";
    let command = create_maze_command("solve p.toml --start-file pack --level 10000", &template);
    assert_eq!(collect_costs_and_titles(command, 0), json!([[3, "last"]]));
}

#[test]
fn puzzle_file_declares_its_own_conventions() {
    let input = r"[input]
        ignore = ['^%', { from = '^BEGIN', to = '^END' }]
        notes = '^>'
        title = '^== (.*) ==$'
        row_separators = ['!']
        run_length = true";
    let pack = "% x\n== a ==\n3#!@E.\n\nBEGIN\n@E\nEND\n\n> b\n2(2#)\n@2.E\n";
    let command = create_command("solve p.toml --starts -").with_puzzle(&format!("{MAZE}{input}")).stdin(pack);
    assert_eq!(collect_costs_and_titles(command, 0), json!([[1, "a"], [3, "> b"]]));

    let puzzle = MAZE.replace("#####/#@.E#/#####", "6#!@4.E") + input;
    create_command("solve p.toml --length").with_puzzle(&puzzle).assert_stdout("5\n");
    let puzzle = format!("{MAZE}vars.fuel = '0..20'\n{input}");
    let command = create_command("apply p.toml right --start '@2. fuel=12'").with_puzzle(&puzzle);
    assert_eq!(command.run_json(0)[0]["state"], ". @ . fuel=12");
}

#[test]
fn invalid_keys_are_reported_with_a_span() {
    for (entry, message) in [
        ("ignore = ['(']", "invalid regular expression"),
        ("ignore = [{ from = 'a' }]", "needs both `from` and `to`"),
        ("notes = [1]", "expected a regular expression in quotes"),
        ("title = '^Title'", "`title` has no capture group"),
        ("row_separators = ['||']", "expected one character"),
        ("row_separators = '#'", "row separator `#` occurs in the symbol `#`"),
        ("run_length = 'yes'", "expected true or false"),
    ] {
        let run = || create_command("solve p.toml").with_puzzle(&format!("{MAZE}input.{entry}"));
        run().assert_input_error(message);
        run().assert_input_error("p.toml:6:");
    }
    let puzzle = MAZE.replace("'E']", "'E', 1]") + "input.run_length = true";
    create_command("solve p.toml").with_puzzle(&puzzle).assert_input_error("`1` is a symbol");
}
