//! Tests how `minsteps import` converts scrambles, input-only moves, powers in `--moves` and KPuzzle extensions.

use serde_json::{Value as Json, json};

use crate::harness::{TestCommand, create_command};

/// Three corners, of which the first is twisted in the solved state. `A` cycles and twists them; `B` swaps two.
const CORNERS: &str = "Set C 3 3\nSolved\nC\n1 2 3\n1 0 0\nEnd\nMove A\nC\n2 3 1\n1 2 0\nEnd\nMove B\nC\n2 1 3\nEnd\n";

/// Returns a definition whose only move, `A`, cycles `piece_count` pieces.
fn build_ring(piece_count: usize) -> String {
    let sources: Vec<_> = (1..=piece_count).map(|position| (position % piece_count + 1).to_string()).collect();
    format!("Set P {piece_count} 1\nMove A\nP\n{}\nEnd\n", sources.join(" "))
}

fn import_definition(definition: &str, flags: &str) -> String {
    let output = create_command(&format!("import - {flags}")).stdin(definition).output();
    assert_eq!(output.exit_code, Some(0), "{}", output.stderr);
    output.stdout
}

fn solve_scramble(puzzle_text: &str, scramble: &str) -> TestCommand {
    create_command("solve p.toml --scramble").args([scramble]).with_puzzle(puzzle_text)
}

/// Returns the keys of `[moves]`.
fn list_searched_names(puzzle_text: &str) -> Vec<String> {
    let document: toml::Table = puzzle_text.parse().unwrap();
    document["moves"].as_table().unwrap().keys().cloned().collect()
}

fn assert_rejected(definition: &str, message: &str) {
    create_command("import -").stdin(definition).assert_input_error(message);
}

#[test]
fn each_kind_of_scramble_block_becomes_the_start() {
    let blocks = [
        "ScrambleAlg S\n  A2 // comment\n# comment\nA'\nEnd",
        "Scramble S\nC\n2 3 1\n2 0 2\nEnd",
        "ScrambleState S\nC\n1 2 0\n2 0 2\nEnd",
        "StartState S\nC\n1 2 0\n2 0 2\nEnd",
    ];
    for block in blocks {
        let puzzle_text = import_definition(&format!("{CORNERS}{block}"), "");
        let expected = "# Scramble S\nstart = \"\"\"\nC2c C3a C1c\nC2a C3b C1a\nC2b C3c C1b\n\"\"\"\n";
        assert!(puzzle_text.contains(expected), "{puzzle_text}");
        create_command("solve p.toml").with_puzzle(&puzzle_text).assert_stdout("1\nA'\n");
    }
}

#[test]
fn later_scrambles_are_commented_out() {
    let definition = format!("{}ScrambleAlg one\nA\nEnd\nScramble two\nP\n3 1 2\nEnd", build_ring(3));
    assert!(import_definition(&definition, "").contains("\n# Scramble two\n# start = \"P3 P1 P2\"\n"));
}

#[test]
fn scramble_may_have_identical_pieces_and_ignored_twists() {
    let definition = CORNERS.replace("1 2 3\n1 0 0", "1 1 2\n? ? 0") + "Scramble S\nC\n1 2 1\n? 1 ?\nEnd";
    assert!(import_definition(&definition, "").contains("start = \"\"\"\nC1  C2b C1\nC1  C2c C1\nC1  C2a C1\n"));
}

#[test]
fn invalid_scramble_is_rejected() {
    assert_rejected(&format!("{CORNERS}Scramble S\nC\n1 1 2\nEnd"), "not the pieces that `C` has");
    assert_rejected(&format!("{CORNERS}Scramble S\nC\n1 2 3\n? 0 0\nEnd"), "a twist can be `?` only if");
    assert_rejected(&format!("{CORNERS}ScrambleAlg S\nA Q\nEnd"), "`Q` is not a move");
    assert_rejected(&format!("{CORNERS}ScrambleAlg S\nA"), "has no `End`");
    assert_rejected(&format!("{CORNERS}Illegal C 1 2\nScrambleAlg S\nB\nEnd"), "`Illegal` at position 1 of `C`");
}

#[test]
fn aliases_rotations_and_duplicates_are_input_only() {
    let definition = format!("{}MoveAlias Z A'\nMoveSequence x A2\nMoveSequence D A\nMoveAlias I A5", build_ring(5));
    let puzzle_text = import_definition(&definition, "");
    assert_eq!(list_searched_names(&puzzle_text), ["A"]);
    for (scramble, solution) in [("Z", "A"), ("Z2'", "A3"), ("x D x'", "A'"), ("A2'", "A2"), ("I A", "A'")] {
        solve_scramble(&puzzle_text, scramble).assert_stdout(&format!("1\n{solution}\n"));
    }
    assert_eq!(create_command("check p.toml").with_puzzle(&puzzle_text).run_json(0)[0]["problems"], json!([]));
}

#[test]
fn explicit_power_is_merged_with_its_base() {
    let definition = build_ring(4).replace("Move A", "Move A2\nP\n3 4 1 2\nEnd\nMove A");
    let puzzle_text = import_definition(&definition, "");
    assert!(puzzle_text.ends_with("one move.\nA = { cycles = [[0, 3, 2, 1]], powers = true }\n"), "{puzzle_text}");
}

#[test]
fn moves_flag_selects_the_multiples_of_a_power() {
    let select = |piece_count, flags| list_searched_names(&import_definition(&build_ring(piece_count), flags));
    assert_eq!(select(4, "--moves A2"), ["A2"]);
    assert_eq!(select(8, "--moves A2"), ["A2", "A4", "A2'"]);
    assert_eq!(select(4, "--moves \"A'\""), ["A'", "A2", "A"]);
    assert_eq!(select(4, "--moves A2,A"), ["A"]);
    create_command("import - --moves Q2").stdin(build_ring(4)).assert_input_error("there is no move `Q2`");
    create_command("import - --moves A4").stdin(build_ring(4)).assert_input_error("no move that changes anything");
}

#[test]
fn unselected_moves_remain_valid_in_scrambles() {
    let puzzle_text = import_definition(&build_ring(8), "--moves A2");
    solve_scramble(&puzzle_text, "A A3").assert_stdout("1\nA4\n");
    solve_scramble(&puzzle_text, "A2'").assert_stdout("1\nA2\n");
    assert_eq!(solve_scramble(&puzzle_text, "A").run_json(1)[0]["status"], "unsolvable");
}

fn build_kpuzzle() -> Json {
    let swap = json!({"permutation": [1, 0], "orientationDelta": [0, 0]});
    let pattern = json!({"pieces": [0, 1], "orientation": [0, 0]});
    json!({
        "orbits": [{"orbitName": "EDGES", "numPieces": 2, "numOrientations": 1}],
        "defaultPattern": {"EDGES": pattern, "UNUSED": pattern},
        "moves": {"A": {"EDGES": swap, "UNUSED": swap}},
        "derivedMoves": {"A": "_"},
        "experimentalPuzzleDescription": {"shape": "c", "cuts": []},
    })
}

#[test]
fn description_and_undeclared_orbits_are_ignored() {
    let puzzle_text = import_definition(&build_kpuzzle().to_string(), "");
    assert!(puzzle_text.ends_with("\nA = { cycles = [[0, 1]], powers = true }\n"), "{puzzle_text}");
}

#[test]
fn undeclared_orbit_that_replaces_a_declared_one_is_rejected() {
    assert_rejected(&build_kpuzzle().to_string().replace("\"A\":{\"EDGES\"", "\"A\":{\"EDGE\""), "there is no orbit");
}
