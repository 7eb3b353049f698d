//! Tests every input notation for states.

use crate::harness::{TestCommand, create_command};

const GRID_BOARD: &str = "board = { rows = 2, cols = 3, symbols = '1..5', blank = ['x', '0'] }";
const UNSIZED_BOARD: &str = "board = {}";
const SPACE_SYMBOL_BOARD: &str = "board.symbols = [' ', '#', '@']";
const VARIABLES: &str = "vars = { a = '-3..3', peg = { len = 3, of = '0..2' }, city = ['Rome', 'San Jose'] }";

fn create_parse_command(keys: &str, input: &str) -> TestCommand {
    create_command("apply p.toml '' --start").args([input]).with_puzzle(&format!("{keys}\nmoves.m = 'require false'"))
}

/// Asserts that each of `inputs` parses to the state `expected`, and that its one-line and grid forms round-trip.
#[track_caller]
fn assert_parses_to(keys: &str, inputs: &[&str], expected: &str) {
    for input in inputs.iter().chain([&expected]) {
        assert_eq!(create_parse_command(keys, input).run_json(0)[0]["state"], expected, "{input:?}");
    }
    let rendered = create_parse_command(keys, expected).output().stdout;
    assert_eq!(create_parse_command(keys, &rendered).run_json(0)[0]["state"], expected, "{rendered:?}");
}

#[test]
fn parses_flat_grid_and_json_notation() {
    let inputs = [
        "1 2 3 4 x 5",
        "1234x5",
        "123405",
        "123 4X5",
        "1,2,3,4,x,5",
        "1，2，3，4，x，5",
        "1\t2\u{a0}3\u{3000}4 x 5",
        "(1, 2, 3, 4, x, 5)",
        "1 2 3\n4 x 5",
        "123/4x5",
        "[1,2,3,4,0,5]",
        "[[1, 2, 3], [4, 0, 5]]",
        "[[1 2 3]\n [4 x 5]]",
        r#"["123", "4x5"]"#,
        r#"["1", "2", "3", "4", "x", "5"]"#,
        "\u{feff}\r\n    1 2 3 \r\n\r\n\t4 x 5\r\n",
    ];
    assert_parses_to(GRID_BOARD, &inputs, "1 2 3 / 4 x 5");
}

#[test]
fn flat_notation_uses_index_order_and_grid_uses_coordinates() {
    assert_parses_to("board.shape = \"0 1\\n3 2\"", &["a b c d", "a b\nd c"], "a b / d c");
}

#[test]
fn unsized_board_takes_dimensions_from_start() {
    assert_parses_to(UNSIZED_BOARD, &["abc", "a,b,c"], "a b c");
    assert_parses_to(UNSIZED_BOARD, &["ab\ncd", r#"["ab", "cd"]"#], "a b / c d");
    assert_parses_to(UNSIZED_BOARD, &["10,11,007"], "10 11 007");
    assert_parses_to("start = 'a b / c d'", &["dcba"], "d c / b a");
    assert_parses_to("start = 'a b / c d'", &["abc"], "a b c");
}

#[test]
fn parses_multi_character_and_non_ascii_symbols() {
    assert_parses_to("board = { cols = 2, symbols = ['red', 'sky blue'] }", &["RED, \"sky blue\""], "red \"sky blue\"");
    assert_parses_to("board = { cols = 2, symbols = ['将', '兵'] }", &["将兵", "将，兵"], "将 兵");
}

#[test]
fn declared_symbol_is_never_a_separator() {
    assert_parses_to("board = { cols = 4, symbols = ['/', ',', '(', '-'] }", &["-/,("], "- / , (");
}

#[test]
fn whitespace_is_significant_when_space_is_a_symbol() {
    assert_parses_to(
        SPACE_SYMBOL_BOARD,
        &[" ##\n#@\n", "\u{feff}\r\n ##\r\n#@\r\n\r\n", r##"[" #\u0023", "#@"]"##],
        " ##/#@ ",
    );
}

#[test]
fn parses_variable_assignments() {
    assert_parses_to(
        VARIABLES,
        &["city=\"San Jose\" peg=0,1,2 a=-1", "a = -1\npeg=[0, 1, 2]\ncity=\"San Jose\""],
        "a=-1 peg=0,1,2 city=\"San Jose\"",
    );
    assert_parses_to(VARIABLES, &["peg=2"], "a=-3 peg=2,2,2 city=Rome");
    assert_parses_to(&format!("{GRID_BOARD}\nvars.n = '0..5'"), &["1234x5 n=3", "123\n4x5\nn=3"], "1 2 3 / 4 x 5 n=3");
}

#[test]
fn variable_omitted_from_goal_is_unconstrained() {
    create_command("solve missionaries.toml --goal c=2")
        .with_repository_file("tests/puzzles/missionaries.toml")
        .assert_stdout("1\n0M2C\n");
    create_command("solve water-jugs --goal 'jug=?,5'").assert_stdout("1\nfill 2\n");
}

#[test]
fn malformed_states_are_rejected() {
    for (keys, input, message) in [
        (GRID_BOARD, "", "this state is empty"),
        (GRID_BOARD, "1 2 3 4 x", "this state has 5 cells, but the board has 6"),
        (GRID_BOARD, "1 2 / 3 4 / x 5", "this picture has 3 rows, but the board has 2"),
        (GRID_BOARD, "1 2 3 4 / x 5", "this row has 4 cells"),
        (GRID_BOARD, "1 2 3 4 x 9", "`9` is not a symbol"),
        (GRID_BOARD, "1 2 3 4 x ?", "a start cannot hold `?`"),
        (VARIABLES, "a=4", "`a` cannot be `4`"),
        (VARIABLES, "a=1 a=2", "`a` is given twice"),
        (VARIABLES, "pge=1", "did you mean `peg`?"),
        (VARIABLES, "peg=1,2", "`peg` takes 3 values, but has 2"),
        (VARIABLES, "city=San Jose", "double quotes"),
        (VARIABLES, "city=\"San Jose", "this quote is never closed"),
        (VARIABLES, "hello a=1", "unexpected `hello`"),
    ] {
        create_parse_command(keys, input).assert_input_error(message);
    }
}
