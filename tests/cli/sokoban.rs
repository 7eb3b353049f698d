//! The `.xsb` and `.sok` formats, as the built-in `sokoban` declares them.

use serde_json::json;

use crate::harness::create_command;
use crate::packs::collect_costs_and_titles;

const SOK_FILE: &str = "\
::::::::::::::::::::::::
:: Wall........: #  # ::
::::::::::::::::::::::::
Date Created: 2020-01-02  03:04:05

Collection: Tests
Title: The whole pack
Bob's notes on level #2, which are
two lines long.

First

#####
#@$.#
#####

Author: Bob
Comment:
A variant:
#####
#.$@#
#####
Comment-End:

Solution 1/1
R

Solver: Bob

#2
######
#p-b.#
######
Comment:

Saved game
[]2(rl)*
rR

7#|#@2_$.#|
7#
Title: Third

4
--4#
3#--#
#P$-B#
#----#
6#
-
--3#

********

5#|#@$.#|5#
Title: Fifth
";

#[test]
fn sok_file_yields_each_level_with_its_title() {
    let expected = json!([[1, "First"], [2, "#2"], [3, "Third"], [5, "4"], [1, "Fifth"]]);
    for text in
        [SOK_FILE.to_owned(), format!("\u{feff}{}", SOK_FILE.replace('\n', "\r\n")), SOK_FILE.replace('\n', "\r")]
    {
        let run = |options: &str| create_command(&format!("solve sokoban {options}")).with_file("a.sok", &text);
        assert_eq!(collect_costs_and_titles(run("--starts a.sok"), 0), expected);
        assert_eq!(collect_costs_and_titles(run("--start-file a.sok --level 4"), 0), json!([[5, "4"]]));
        run("--start-file a.sok").assert_input_error("`a.sok` has 5 levels");
    }
}

#[test]
fn spellings_of_one_level_are_equivalent() {
    for start in [
        "#######\n#@ $ .#\n#######",
        "#######/#p-b_.#/#######",
        "7#|#@-$-.#|7#|",
        "2(3(#))#|#@1 $ .#\n7#",
        "[\"#######\", \"#@ $ .#\", \"#######\"]",
        "[\n  \"#######\",\n  \"#@ $ .#\",\n  \"#######\"\n]",
        "; 1\n\n#######\n#@ $ .#\n#######\nTitle: x\n\nrRR\n",
    ] {
        let expected = json!({"state": "#######/# @$ .#/#######", "cost": 1, "goal": false});
        create_command("apply sokoban r --start").args([start]).assert_json(0, &[expected]);
    }
    create_command("solve sokoban --start '5#|#@$.#' --goal '5#|#-@*#'").assert_stdout("1\nR\n");
    create_command("solve sokoban --cases -").stdin(r#"{"start": "5#|#@$.#"}"#).assert_stdout("1 R\n");
}

#[test]
fn lurd_solutions_apply_in_any_spelling() {
    for moves in ["dRRluR", "drrlur", "DRRLUR", "d2RluR", "d 2(R) l\nuR", "2(du)d2rlur"] {
        let result = create_command("apply sokoban").args([moves]).run_json(0).remove(0);
        assert_eq!(result["goal"], true, "{moves:?}");
    }
}

#[test]
fn row_of_spaces_stays_inside_a_single_level() {
    create_command("solve sokoban --length --start").args(["#@#\n#$#\n   \n#.#\n###"]).assert_stdout("2\n");
}

#[test]
fn level_without_a_player_does_not_join_its_neighbor() {
    let pack = "#####\n#@$.#\n#####\n\n#####\n# $.#\n#####\n";
    create_command("solve sokoban --start-file -").stdin(pack).assert_input_error("has 2 levels");
}

#[test]
fn surplus_targets_are_valid() {
    create_command("solve sokoban --start '#@$..#'").assert_stdout("1\nR\n");
}

#[test]
fn invalid_levels_are_input_errors() {
    for (start, message) in [
        ("#$.#", "exactly one player, `@` or `+`, but this one has 0"),
        ("#@$+#", "but this one has 2"),
        ("#@$$.#", "the number of boxes, 2, exceeds the number of targets, 1"),
        ("#@ #", "this level has no box"),
        ("#@$.3", "this run length has no symbol or group after it"),
        ("0#@$.", "a run length must be at least 1"),
        ("2(#@$.", "this `(` is not closed on its line"),
        ("#@$.)", "this `)` has no matching `(`"),
        ("99999999999999999999999#", "exceeds the limit of 131072 characters"),
        ("99(99(99(99(#))))", "exceeds the limit of 131072 characters"),
        ("12#|#@$.x#", "--start:1:9"),
    ] {
        create_command("solve sokoban --start").args([start]).assert_input_error(message);
    }
}

#[test]
fn faulty_level_does_not_shift_the_others() {
    for faulty in ["#####\n#@$x#\n#####", "#####\nx@$.#\n#####", "#####\n#@$.#\n#$  #\n#####", "#####", "5#|#@$.3|("] {
        let pack = format!("5#|#@$.#\n\n{faulty}\n\n6#|#@-$.#\n7#|#@--$.#");
        let command = create_command("solve sokoban --starts - --length").stdin(pack);
        command.assert_stderr_contains(2, "1\nerror\n2\n3\n", "in line 3");
    }
}
