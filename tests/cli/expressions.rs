//! Tests each operator and built-in function through `explore --show`.

use crate::harness::{TestCommand, create_command};

const PUZZLE: &str = r#"
start = "a b c / d . a n=2 peg=4,5,6"
board = { rows = 2, cols = 3, blank = "." }
params = { word = "cat", digits = "12", code = "007" }
vars = { n = "0..9", peg = { len = 3, of = "0..9" } }
define = { "twice(k)" = "k + k", four = "twice(n)" }
moves.m = "n += 1"
"#;

fn create_show_command(puzzle: &str, expression: &str) -> TestCommand {
    create_command("explore p.toml --max-depth 0 --show").args([expression]).with_puzzle(puzzle)
}

/// Asserts each `(expression, expected)` pair in `cases` against the start state of `PUZZLE`.
#[track_caller]
fn assert_values(cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        create_show_command(PUZZLE, expression).assert_stdout(&format!("0\t{expected}\n"));
    }
}

#[test]
fn literals_evaluate_to_their_values() {
    assert_values(&[
        ("[12, 'x', \"y\", true, false, none]", r#"[12,"x","y",true,false,null]"#),
        ("[1..3, 0..<3, 3..1]", "[[1,2,3],[0,1,2],[]]"),
        ("(1, -2)", "(1,-2)"),
        ("['12' == 12, digits + 1, code, code == 7]", r#"[true,13,"007",false]"#),
        ("1 + # a comment\n 2", "3"),
    ]);
}

#[test]
fn arithmetic_follows_precedence_and_floor_division() {
    assert_values(&[
        ("[1 + n * 3, (1 + n) * 3, 9 - n - 1, -n * -n, 12 / n / 3]", "[7,9,6,4,2]"),
        ("[7 / n, -7 / n, 7 / -n, (0 - 1) % 10, 7 % -n]", "[3,-4,-4,9,-1]"),
        ("[abs(-n), abs(n), four]", "[2,2,4]"),
        ("n - 1..n + 1", "[1,2,3]"),
        ("[1] + (2..3) + peg", "[1,2,3,4,5,6]"),
    ]);
}

#[test]
fn comparison_and_logical_operators_follow_precedence() {
    assert_values(&[
        ("[n == 2, n != 2, n < 2, n <= 2, n > 2, n >= 2]", "[true,false,false,true,false,true]"),
        ("[5 in peg, 5 not in peg, n in 0..<2, peg == 4..6]", "[true,false,false,true]"),
        ("[true or true and false, not n == 2, not false and false]", "[true,false,false]"),
        ("'a' if n == 1 else 'b' if n == 2 else 'c'", "b"),
    ]);
}

#[test]
fn evaluation_short_circuits() {
    assert_values(&[
        ("[n == 2 or 1 / (n - 2) == 0, n != 2 and 1 / (n - 2) == 0]", "[true,false]"),
        ("[any(1 / k == 1 for k in [1, 0]), all(1 / k == 0 for k in [1, 0])]", "[true,false]"),
        ("first(6 / k for k in [n, 0])", "3"),
    ]);
}

#[test]
fn out_of_range_index_is_none_and_slices_clamp() {
    assert_values(&[
        ("[peg[0], peg[n], peg[3], peg[-1], peg[none]]", "[4,6,null,null,null]"),
        ("[peg[1..<3], peg[1..<9], peg[-2..<1], peg[2..<1]]", "[[5,6],[5,6],[4],[]]"),
    ]);
}

#[test]
fn comprehensions_map_and_filter() {
    assert_values(&[
        ("[k * k for k in 1..4 if k != n]", "[1,9,16]"),
        ("[10 * a + b for a in 1..3, b in 1..a if b != 2]", "[11,21,31,33]"),
        ("sum(k for k in peg)", "15"),
    ]);
}

#[test]
fn board_built_ins_return_contents_and_dimensions() {
    assert_values(&[
        ("[board[1], board[1, 0], board[6], board[0, 3], start[2]]", r#"["b","d",null,null,"c"]"#),
        ("[rows, cols, len(cells)]", "[2,3,6]"),
        ("[symbols, pieces]", r#"[[".","a","b","c","d"],["a","b","c","d"]]"#),
        ("[text(row(0)), text(col(2)), text([3, 0, 3])]", r#"["abc","ca","dad"]"#),
    ]);
}

#[test]
fn cell_expressions_resolve_coordinates_and_neighbors() {
    assert_values(&[
        ("[cell(5).row, cell(5).col, cell(1, 1).index, cell(6), cell(2, 0)]", "[1,2,4,null,null]"),
        ("[cell(4) == 4, 4 in row(1), blank == 4, empty(4), empty(0), empty(9)]", "[true,true,true,true,false,false]"),
        ("[p.index for p in neighbors(4)]", "[1,3,5]"),
        ("[find('a').index, find(['d', 'c']).index, find(n)]", "[0,2,null]"),
        ("[(blank + up).index, (blank - right).index, blank + down, blank + down + up]", "[1,3,null,null]"),
        ("[(blank + down).row, board[blank + down]]", "[null,null]"),
    ]);
}

#[test]
fn offsets_support_arithmetic_and_named_directions() {
    assert_values(&[
        ("dirs", r#"["up","down","left","right"]"#),
        ("[up + left, -up, 2 * right, right * n]", r#"["(-1,-1)","down","(0,2)","(0,2)"]"#),
        ("diagonals == [(-1, -1), (-1, 1), (1, -1), (1, 1)]", "true"),
        ("knight == [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)]", "true"),
    ]);
}

#[test]
fn coordinates_wrap_on_toroidal_board() {
    let torus = PUZZLE.replace("rows = 2", "wrap = true, rows = 2");
    create_show_command(&torus, "[(cell(0) + left).index, cell(2, -1).index, board[-1, 3]]")
        .assert_stdout("0\t[2,2,\"d\"]\n");
    create_show_command(&torus, "[p.index for p in neighbors(0)]").assert_stdout("0\t[3,2,1]\n");
}

#[test]
fn list_functions_aggregate_and_transform() {
    assert_values(&[
        ("[len(peg), sum(peg), count(k > 4 for k in peg), min(peg), max(peg), first(peg)]", "[3,15,2,4,6,4]"),
        ("[min(3, n, 4), max(3, n)]", "[2,3]"),
        ("[min([]), max([]), first([]), sum([]), any([]), all([])]", "[null,null,null,0,false,true]"),
        ("[reversed(peg), sorted([3, n, 10])]", "[[6,5,4],[2,3,10]]"),
        ("[index(peg, 5), index(peg, 9)]", "[1,null]"),
        ("subsets(peg, 1..2)", "[[4],[5],[6],[4,5],[4,6],[5,6]]"),
        ("[subsets(peg, 0), subsets(peg, 4)]", "[[[]],[]]"),
        ("[chars(word), chars(code)]", r#"[["c","a","t"],[0,0,7]]"#),
    ]);
}

#[test]
fn invalid_expressions_are_input_errors() {
    for (expression, message) in [
        ("1 / (n - 2)", "zero"),
        ("1 % (n - 2)", "zero"),
        ("9223372036854775807 + n", "64 bits"),
        ("-9223372036854775807 - n", "64 bits"),
        ("4611686018427387904 * n", "64 bits"),
        ("(-9223372036854775807 - 1) / (1 - n)", "64 bits"),
        ("9223372036854775808", "64 bits"),
        ("word + 1", "`cat`"),
        ("word < 'dog'", "expected a number"),
        ("peg[9] + 1", "none"),
        ("n and true", "expected"),
        ("1 < n < 3", "comparisons do not chain"),
        ("board[0] == blank", "empty("),
        ("len(peg, peg)", "`len` takes"),
        ("cell(0).column", "a cell has `.row`"),
    ] {
        create_show_command(PUZZLE, expression).assert_input_error(message);
    }
}
