//! The grammar of move sequences, and `[notation]`.

use serde_json::{Value as Json, json};

use crate::harness::create_command;

const RING: &str = "goal = 'a b c d'
[moves]
A = { cycles = [[0, 1, 2, 3]] }
B = { cycles = [[0, 1]], cost = 5 }
";

const ONE_BOX_LEVEL: &str = "########/#@   $.#/#      #/########";

fn apply_sequence(puzzle: &str, sequence: &str) -> Json {
    create_command("apply").args([puzzle, sequence]).run_json(0).remove(0)
}

#[test]
fn cube_notation_equals_its_expansion() {
    for (sequence, expansion) in [
        ("R2'", "R2"),
        ("R'2", "R2"),
        ("R3 U4 F5 D3'", "R' F D"),
        ("R1000000000001", "R"),
        ("R’ U′ F2’ D`", "R' U' F2 D'"),
        ("(R U)3", "R U R U R U"),
        ("(R U2)'", "U2 R'"),
        ("(RU)2'", "U' R' U' R'"),
        ("(R U)*2 (F)×3", "R U R U F F F"),
        ("R // one\rU", "R U"),
        ("(R U)0 F", "F"),
        ("[R, U]", "R U R' U'"),
        ("[R,U]'", "U R U' R'"),
        ("[R: U]", "R U R'"),
        ("[F: [R U, D2]]", "F R U D2 U' R' D2 F'"),
        ("[R, U]2(F)(B)", "R U R' U' R U R' U' F B"),
        ("RUR'U2F2'", "R U R' U2 F2"),
        ("R U// first (pair\r\n(F // [\n D) . L", "R U F D L"),
    ] {
        assert_eq!(apply_sequence("rubiks-cube", sequence), apply_sequence("rubiks-cube", expansion), "{sequence}");
    }
}

#[test]
fn syntax_errors_have_spans() {
    for (sequence, expected) in [
        ("R (U F", "a `)` is missing\n --> MOVES:1:3"),
        ("R U)", "expected a move, found `)`\n --> MOVES:1:4"),
        ("(R U)x3", "this `x` is ambiguous"),
        ("[R U]", "a `,` or a `:` is missing"),
        ("[R, U)", "a `]` is missing"),
        ("RUQ", "this puzzle has no move `Q`\n --> MOVES:1:3"),
        ("(R Q)'", "this puzzle has no move `Q`\n --> MOVES:1:4"),
        ("2R", "this puzzle has no move `2R`"),
        ("R''2'", "this puzzle has no move `'`"),
        ("R99999999999999999999", "repeat count 99999999999999999999 exceeds"),
        ("(R U)999999999", "exceeds the limit of 1000000 moves and groups"),
        ("((()9999)9999)9999", "exceeds the limit of 1000000 moves and groups"),
        (&"(".repeat(1000), "200 levels of nesting"),
    ] {
        create_command("apply rubiks-cube").args([sequence]).assert_input_error(expected);
    }
}

#[test]
fn inverse_without_powers_is_a_repetition() {
    create_command("apply p.toml \"A'\"").with_puzzle(RING).assert_stderr_contains(0, "b c d a\n", "cost of 3");
    create_command("apply p.toml \"(AB)'\"").with_puzzle(RING).assert_stderr_contains(0, "a c d b\n", "cost of 8");
    create_command("apply p.toml A2B").with_puzzle(RING).assert_stderr_contains(0, "d c a b\n", "cost of 7");
}

#[test]
fn inverse_of_a_rule_is_its_primed_name() {
    let file = "start = 'x=0'\nvars.x = '0..9'\n[moves]\nup = 'x += 1'\n\"up'\" = 'x -= 1'\nreset = 'x = 0'";
    create_command("apply p.toml 'up5 up2’'").with_puzzle(file).assert_stderr_contains(0, "x=3\n", "cost of 7");
    create_command("apply p.toml \"reset'\"").with_puzzle(file).assert_input_error("`reset` cannot be inverted");
}

#[test]
fn names_take_precedence_over_the_grammar() {
    let file = "start = 'x=0'\nvars.x = '0..99'\n[moves]\n'(a)2' = 'x += 10'\na = 'x += 1'\n'//' = 'x += 20'";
    create_command("apply p.toml '(a)2 // (a)3'").with_puzzle(file).assert_stderr_contains(0, "x=33\n", "cost of 5");
}

#[test]
fn ambiguous_word_is_an_error() {
    let file = "start = 'x=0'\nvars.x = '0..99'\n[moves]\na = 'x += 1'\nb = 'x += 2'\nab = 'require x < 9; x += 10'";
    create_command("apply p.toml 'ab ba'").with_puzzle(file).assert_stderr_contains(0, "x=13\n", "cost of 3");
    create_command("apply p.toml abb").with_puzzle(file).assert_input_error("`abb` is ambiguous");
    create_command("apply p.toml bab").with_puzzle(file).assert_input_error("`ab` is ambiguous");
    create_command("apply p.toml 'ab ab'").with_puzzle(file).assert_stderr_contains(1, "", "move 2, `ab`, cannot");
    create_command("apply pancake 23").assert_stderr_contains(1, "", "move 1, `23`, cannot be played");
}

#[test]
fn names_with_spaces_can_be_grouped() {
    let result = apply_sequence("water-jugs", "(fill 1, pour 1 into 2)2 // two rounds");
    assert_eq!(result, json!({"state": "jug=1,5", "cost": 4, "goal": false}));
}

#[test]
fn lurd_is_read_in_either_case_and_with_run_lengths() {
    for (sequence, cost) in [
        ("rrrR", 4),
        ("rrrr", 4),
        ("RRRR", 4),
        ("3rR", 4),
        ("4R", 4),
        ("r2\nrR", 4),
        ("2(du)3(r)R", 8),
        ("(DU)2 4r", 8),
    ] {
        let result = create_command("apply sokoban --start").args([ONE_BOX_LEVEL, sequence]).run_json(0).remove(0);
        assert_eq!((&result["cost"], &result["goal"]), (&json!(cost), &json!(true)), "{sequence}");
    }
}

#[test]
fn lurd_errors_name_the_move() {
    let apply = |sequence| create_command("apply sokoban --start").args([ONE_BOX_LEVEL, sequence]);
    apply("rru").assert_stderr_contains(1, "", "move 3, `u`, cannot be played");
    apply("5R").assert_stderr_contains(1, "", "move 5, `R`, cannot be played");
    apply("r3").assert_input_error("expected a move, found the end of the sequence");
    apply("999999999r").assert_input_error("exceeds the limit of 1000000 moves and groups");
}

#[test]
fn long_lurd_solution_is_played() {
    let sequence = "dU".repeat(10_000) + "rrrR";
    let result = create_command("apply sokoban - --start").args([ONE_BOX_LEVEL]).stdin(sequence).run_json(0).remove(0);
    assert_eq!((&result["cost"], &result["goal"]), (&json!(20_004), &json!(true)));
}

#[test]
fn notation_is_played_but_not_searched() {
    let file = format!("{RING}[notation]\nflip = {{ perm = [3, 2, 1, 0], cost = 0 }}\nAw = 'flip B'\nnop = ''");
    let run = |arguments| create_command(arguments).with_puzzle(&file);
    run("apply p.toml 'Aw nop'").assert_stderr_contains(0, "c d b a\n", "cost of 5");
    run("apply p.toml \"Aw'\"").assert_stderr_contains(0, "d c a b\n", "cost of 5");
    run("solve p.toml --scramble flip").assert_stdout("12\nBAAB\n");
}

#[test]
fn notation_respects_legal() {
    let file = format!("legal = \"board[0] != 'd'\"\n{RING}[notation]\nflip = {{ perm = [3, 2, 1, 0] }}");
    create_command("apply p.toml flip").with_puzzle(&file).assert_stderr_contains(1, "", "the result is not `legal`");
}

#[test]
fn invalid_notation_is_an_error() {
    for (entries, expected) in [
        ("x = 'A y'\ny = 'A'", "this puzzle has no move `y`\n --> p.toml:6:8"),
        ("x = 'x'", "this puzzle has no move `x`"),
        ("x = '(A'", "a `)` is missing"),
        ("x = 3", "expected a move sequence in quotes"),
        ("'a b' = 'A'", "must be one word"),
        ("x = { cost = 1 }", "needs exactly one of `perm` and `cycles`"),
        ("x = { cycles = [[0, 1]], when = true }", "unknown key `when`"),
        ("x = { cycles = [[0, 9]] }", "there is no cell 9"),
        ("x = { cycles = [[0, 1]], cost = 'find(\"a\").col' }", "must be a constant"),
        ("[input]\nmove_counts = 'left'", "expected `\"prefix\"` or `\"suffix\"`"),
    ] {
        create_command("check p.toml")
            .with_puzzle(&format!("{RING}[notation]\n{entries}"))
            .assert_input_error(expected);
    }
}

#[test]
fn example_moves_may_be_any_sequence() {
    for (moves, expected_exit_code) in [("(A)2", 0), ("A6", 1)] {
        let file = format!("{RING}[[examples]]\nstart = 'c d a b'\nmoves = '{moves}'");
        assert_eq!(
            create_command("check p.toml").with_puzzle(&file).output().exit_code,
            Some(expected_exit_code),
            "{moves}"
        );
    }
}
