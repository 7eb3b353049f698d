//! The keys of `[input]` that the state parser reads, and the spellings that every puzzle accepts.

use serde_json::json;

use crate::harness::{TestCommand, create_command};

fn create_apply_command(puzzle: &str, start: &str) -> TestCommand {
    create_command(&format!("apply {puzzle} '' --start")).args([start])
}

fn create_custom_command(keys: &str, start: &str) -> TestCommand {
    create_apply_command("p.toml", start).with_puzzle(&format!("moves.m = 'require false'\n{keys}"))
}

/// Asserts that each of `starts` is read as the state that prints as `expected`, and that `expected` is too.
#[track_caller]
fn assert_reads_as(puzzle: &str, starts: &[&str], expected: &str) {
    for start in starts.iter().chain([&expected]) {
        assert_eq!(create_apply_command(puzzle, start).run_json(0)[0]["state"], expected, "{start:?}");
    }
}

#[track_caller]
fn assert_start_errors(puzzle: &str, cases: &[(&str, &str)]) {
    for (start, message) in cases {
        create_apply_command(puzzle, start).assert_input_error(message);
    }
}

#[test]
fn sliding_board_takes_its_size_from_the_start() {
    let starts = [
        "4 1 3 7 2 5 0 8 6",
        "413725086",
        "413 725 x86",
        "04 01 03 07 02 05 00 08 06",
        "4\t1\t3\n7\t2\t5\n.\t8\t6",
        "4;1;3\n7;2;5\n0;8;6",
        "[4 1 3; 7 2 5; 0 8 6]",
        "[['4', '1', '3'], ['7', '2', '5'], ['_', '8', '6']]",
        "(('4', '1', '3'), ('7', '2', '5'), ('x', '8', '6'))",
        "['413', '725', '086']",
        "4\n1\n3\n7\n2\n5\n0\n8\n6",
    ];
    assert_reads_as("sliding", &starts, "4 1 3 / 7 2 5 / 0 8 6");
    assert_reads_as("sliding", &["[[2,3,5],[1,0,4]]"], "2 3 5 / 1 0 4");
    assert_reads_as("sliding", &["123456789ABC0DEF"], "1 2 3 4 / 5 6 7 8 / 9 10 11 12 / 0 13 14 15");
}

#[test]
fn size_line_and_index_are_not_cells() {
    let starts = [
        "3\n4 1 3\n7 2 5\nx 8 6",
        "3 3\n413\n725\nx86",
        "3x3\n4 1 3 7 2 5 x 8 6",
        "3 x 3\n4 1 3\n7 2 5\nx 8 6",
        "7 4 1 3 7 2 5 x 8 6",
        "57\t4 1 3 7 2 5 x 8 6",
        "7: 413725x86",
        "7) 4 1 3 / 7 2 5 / x 8 6",
    ];
    assert_reads_as("eight-puzzle", &starts, "4 1 3 / 7 2 5 / x 8 6");
    assert_reads_as("sliding", &starts, "4 1 3 / 7 2 5 / 0 8 6");
    assert_reads_as("sliding", &["2 3\n2 3 5 1 0 4", "3x2\n2 3 5\n1 0 4"], "2 3 5 / 1 0 4");
    let benchmark_line = "12 14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15 45 546344";
    assert_reads_as("sliding", &[benchmark_line], "14 1 9 6 / 4 8 12 5 / 7 2 3 0 / 10 11 13 15");
}

#[test]
fn row_of_two_tiles_is_a_size_line_only_if_the_other_tiles_fit_it() {
    assert_reads_as("sliding", &["3 2\n1 2\n3 4\n0 5"], "1 2 / 3 4 / 0 5");
    assert_reads_as("sliding", &[], "3 2 / 1 0 / 4 5 / 6 7");
    assert_reads_as("lights-out", &["2 2\n1 1\n0 1"], "1 1 / 0 1");
}

#[test]
fn parameter_or_goal_settles_the_size() {
    let solve = || create_command("solve sliding --start '1 2 3 4 0 5'");
    solve().assert_input_error("a list of 6 cells does not determine the board size");
    solve().assert_input_error("give the size with `--set`");
    solve().args(["--set", "width=3"]).assert_stdout("1\nright\n");
    solve().args(["--goal", "1 2 / 3 0 / 5 4"]).assert_stdout("2\nright up\n");
    create_command("solve sliding --start 123/405 --set width=2").assert_input_error("this row has 3 cells");
    assert_eq!(create_command("explore sliding --goal 12/30").run_json(0)[0]["states"], 12);
}

#[test]
fn each_batch_line_has_its_own_size() {
    let starts = "1 2 3 4 5 6 7 0 8\n1 2 3 4 5 6 7 8 9 10 11 12 0 13 14 15\n1 2 3/0 4 5\n9\t1 2 3 4 5 6 0 7 8\n";
    create_command("solve sliding --starts - --length --threads 1").stdin(starts).assert_stdout("1\n3\n2\n2\n");
    let stacks = "3 2 1\n4 3 2 1\n4\t3 1 2\n2 1\n";
    create_command("solve pancake --starts - --length --threads 1").stdin(stacks).assert_stdout("1\n1\n2\n1\n");
}

#[test]
fn batch_has_pictures_size_lines_and_lists_of_any_size() {
    for (puzzle, starts, expected_costs) in [
        ("sliding", "1 2 3\n4 5 6\n7 0 8\n\n1 2\n0 3\n\n123456078\n123456708\n", "1\n1\n2\n1\n"),
        ("sliding", "3\n1 2 3\n4 5 6\n0 7 8\n2\n1 2\n0 3\n3\n1 2 3 4 5 6 7 0 8\n", "2\n1\n1\n"),
        ("sliding", "1 2 0 3\n0 2 1 3\n", "1\n2\n"),
        ("eight-puzzle", "3\n123\n456\nx78\n3\n123\n456\n7x8\n3 3\n12345678x\n", "2\n1\n0\n"),
        ("lights-out", "111111111\n010111010\n\n11\n11\n", "5\n1\n4\n"),
        ("pancake", "3\n3 1 2\n4\n4 3 2 1\n21\n", "2\n1\n1\n"),
        ("rush-hour", "2 ooooooooooooAAoooooooooooooooooooooo 5\n0\t................AA..................\n", "1\n0\n"),
        ("klotski", "a.bb\na.cd\neQQf\neQQf\ng..h\n\nzzyy\n....\n....\nkk..\nkk..\n", "1\n1\n"),
        ("water-sort", "RGG\nGR\nR\n-\n\n[[1,2],[2,1],[]]\nRR;;\n", "3\n3\n0\n"),
    ] {
        create_command(&format!("solve {puzzle} --starts - --length")).stdin(starts).assert_stdout(expected_costs);
    }
}

#[test]
fn blank_line_separates_boards_unless_they_form_the_default_size() {
    assert_start_errors("lights-out", &[("111\n111\n111\n\n010\n111\n010", "has 2 levels")]);
    create_command("solve lights-out --start")
        .args(["11000\n10100\n\n01110\n00101\n00011"])
        .assert_stdout("3\n0 12 24\n");
}

#[test]
fn size_of_a_batch_line_does_not_carry_over() {
    let cases = create_command("solve sliding --starts - --threads 1");
    let results = cases.stdin("1 2 3 4 5 / 6 7 8 0 9\n1 2 3 4 5 6 7 8 0 9\n").run_json(2);
    assert_eq!([&results[0]["cost"], &results[1]["status"]], [&json!(1), &json!("error")]);
}

#[test]
fn invalid_sliding_starts_are_errors() {
    let cases = [
        ("1 2 3 4 5 6 7 0 0", "the start has 2 blanks"),
        ("1 2 3 4 5 6 7 8 9", "`9` is not a symbol"),
        ("4\n4 1 3\n7 2 5\n0 8 6", "neither a full row nor the size of the 9 cells below"),
        ("1 2 3 / 4 5 / 6 7 0", "this row has 2 cells"),
        (r#"{"tiles": [1, 2, 3, 0]}"#, "a JSON object is not a state"),
    ];
    assert_start_errors("sliding", &cases);
}

#[test]
fn lights_out_accepts_any_size_but_no_surplus_cell() {
    let starts = ["110010001", "3\n110\n010\n001", "**./.*./..*", "12 110010001", "1\t1 1 0 0 1 0 0 0 1"];
    assert_reads_as("lights-out", &starts, "1 1 0 / 0 1 0 / 0 0 1");
    assert_start_errors("lights-out", &[("1 1 1 0 0 1 0 0 0 1", "this state has 10 cells")]);
}

#[test]
fn pancake_index_must_be_set_apart_unless_the_size_is_set() {
    assert_reads_as("pancake", &["312", "03 01 02", "3\n3 1 2", "4\t3 1 2", "4. 3 1 2", "1   3 1 2"], "3 1 2");
    assert_reads_as("pancake", &[], "4 3 1 2");
    assert_reads_as("pancake --set n=3", &["4 3 1 2"], "3 1 2");
    assert_start_errors("pancake", &[("4  3 1 2", "`4` can be an index or a cell"), ("1 3 1 2", "4 is missing")]);
}

#[test]
fn condition_for_the_default_goal_is_skipped_for_another_goal() {
    create_command("solve pancake --start '1 1 2' --goal '2 1 1'").assert_stdout("1\n3\n");
}

#[test]
fn loopover_accepts_letters_and_rectangles() {
    create_command("solve loopover --start BCDA/EFGH/IJKL/MNOP").assert_stdout("1\nR0\n");
    create_command("solve loopover --start '1 2 6 / 4 5 3'").assert_stdout("1\nD2\n");
    assert_start_errors("loopover", &[("1 1 3 4", "tile 2 is missing")]);
}

#[test]
fn rush_hour_reads_database_lines_and_any_letters() {
    let board = "ooBoCCooBoooAABoooDDDooEoooooEoooooE";
    for start in [format!("09 {board} 1234"), format!("9\t{board}"), format!("{board},17")] {
        create_command("solve rush-hour --length --start").args([start]).assert_stdout("9\n");
    }
    create_command("solve rush-hour --start AA.z../...z../XX.z../....../....../x.....")
        .assert_stdout("2\nz down 3, X right 4\n");
}

#[test]
fn invalid_rush_hour_starts_are_errors() {
    for (top_rows, message) in [
        ("BB..../....../xx....", "no red car"),
        ("BB..../B...../AA....", "`B` is not a car"),
        ("BB.BB./....../AA....", "`B` is not a car"),
        ("B...../....../AA....", "`B` is not a car"),
        ("X...../X...../......", "`X` must be horizontal"),
        ("11..../....../AA....", "`1` is not a symbol"),
    ] {
        assert_start_errors("rush-hour", &[(&format!("{top_rows}/....../....../......"), message)]);
    }
}

#[test]
fn klotski_blocks_of_equal_shape_are_alike_whatever_their_names() {
    for start in ["1 2 2 3/1 2 2 3/4 5 5 6/4 7 8 6/9 0 0 10", "张曹曹马/张曹曹马/黄关关赵/黄甲乙赵/丙..丁"]
    {
        assert_eq!(create_command("explore klotski --start").args([start]).run_json(0)[0]["states"], 25955);
    }
    create_command("solve klotski --length --start AXXB/AXXB/pHHq/rIIs/.JJ.").assert_stdout("102\n");
    let cases = [("AXXA/AXXA/CHHD/CpqD/r..s", "`A` are not connected"), ("AABB/AABB/..../..../....", "one 2x2 block")];
    assert_start_errors("klotski", &cases);
}

#[test]
fn water_sort_pads_short_and_empty_tubes() {
    let starts = [
        "RGG/GR/R/",
        "RGG;GR;R;",
        "RGG\rGR\rR\r-",
        "RGG\nGR\nR\n\n...",
        "R G G\nG R\nR\nempty",
        "RGG\nGR_\nR--\n-",
        "RGG/GR0/R00/000",
        "R,G,G\nG,R,\nR,,\n,,",
        "[R, G, G], [G, R], [R], []",
        r#"[["R","G","G"],["G","R",null],["R","",""],[]]"#,
        "[['R', 'G', 'G'], ['G', 'R', None], ['R'], []]",
        r#"["RGG", "GR", "R", ""]"#,
    ];
    assert_reads_as("water-sort", &starts, "R G G / G R . / R . . / . . .");
    assert_reads_as(
        "water-sort",
        &["[['sky blue', 'red'], ['red', 'sky blue'], []]"],
        r#""sky blue" red / red "sky blue" / . ."#,
    );
}

#[test]
fn zero_is_a_color_only_if_the_start_has_other_empty_cells() {
    assert_reads_as("water-sort", &["[[1,2],[2,1],[0,0]]"], "1 2 / 2 1 / . .");
    assert_reads_as("water-sort", &["[[0,1],[1,0],[]]"], "0 1 / 1 0 / . .");
}

#[test]
fn invalid_water_sort_starts_are_errors() {
    let cases = [
        (". R G / G R G / . . R", "tube 1 has a gap"),
        ("RGG/GRG/", "the amount of `G` is 4"),
        ("RGG GRR ...", "only one tube"),
        (r#"{"tubes": [["R"], []]}"#, "a JSON object is not a state"),
        ("{'tubes': [['R'], []]}", "a JSON object is not a state"),
        (r#"[{"colors": ["R"]}]"#, "a JSON object is not a state"),
        ("[[[1]], [[1]]]", "a cell cannot be a list"),
    ];
    assert_start_errors("water-sort", &cases);
}

#[test]
fn grapheme_cluster_is_one_cell_unless_its_code_points_are_symbols() {
    assert_reads_as("water-sort", &["❄️👍🏽/👍🏽❄️/.."], "❄️ 👍🏽 / 👍🏽 ❄️ / . .");
    assert_reads_as("water-sort", &["🇫🇷🇩🇪/🇩🇪🇫🇷/"], "🇫🇷 🇩🇪 / 🇩🇪 🇫🇷 / . .");
    assert_eq!(create_custom_command("board.symbols = ['क', 'ा']", "काक").run_json(0)[0]["state"], "क ा क");
}

#[test]
fn symbol_with_leading_zeros_stays_text() {
    let keys = "board = { cols = 3, symbols = ['012', 12, 7] }";
    assert_eq!(create_custom_command(keys, "012 12 007").run_json(0)[0]["state"], "012 12 7");
}

#[test]
fn remaining_built_ins_check_their_starts() {
    assert_start_errors("keys-and-doors", &[("@ . @ $", "exactly one `@`"), ("@ . a", "no exit")]);
    assert_start_errors("bloxorz", &[("S o S G", "exactly one start"), ("S o o o", "no hole")]);
    assert_start_errors("ricochet-robots", &[("1 . 1 X", "only once"), ("2 . X", "no robot 1")]);
    assert_start_errors("water-jugs", &[("jug=4,0", "more than its size")]);
}

#[test]
fn conditions_see_aliases_but_not_setup() {
    let keys = r#"
        setup = "board[0] = 'b'"
        board.symbols = ["a", "b"]
        input.aliases = { a = ["1", "one"] }
        input.require = [{ when = "board[0] == 'a'", message = "cell 0 holds {board[0]}" }]
    "#;
    assert_eq!(create_custom_command(keys, "one 1").run_json(0)[0]["state"], "b a");
    create_custom_command(keys, "b a").assert_input_error("cell 0 holds b");
}

#[test]
fn invalid_input_keys_are_errors() {
    for (entry, message) in [
        ("aliases = { c = 'z' }", "`c` is not a symbol"),
        ("aliases = { a = 'b' }", "already denotes another symbol"),
        ("aliases = { a = 'z', b = 'z' }", "the alias `z` already denotes another symbol"),
        ("extract = '('", "invalid regular expression"),
        ("extract = 'a'", "exactly one capture group"),
        ("extra_symbols = 3", "expected a regular expression"),
        ("pad = true", "`pad` needs `blank`"),
        ("blank_fallbacks = [0]", "`blank_fallbacks` needs `blank`"),
        ("index_column = 1", "expected true or false"),
        ("size = { cols = 'n' }", "no parameter `n`"),
        ("size = { width = 'n' }", "unknown key `width`"),
        ("require = [{ when = 'true' }]", "needs both `when` and `message`"),
        ("require = [{ when = 'true', message = '{nothing}' }]", "nothing"),
    ] {
        let keys = format!("board = {{ cols = 2, symbols = ['a', 'b'] }}\ninput.{entry}");
        create_custom_command(&keys, "a b").assert_input_error(message);
        create_custom_command(&keys, "a b").assert_input_error("--> p.toml:3:");
    }
}
