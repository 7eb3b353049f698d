//! Tests `minsteps import`.

use serde_json::{Value as Json, json};

use crate::harness::create_command;

/// A twsearch definition with three corners. `A` cycles and reorients them; `B` swaps two.
const RING: &str = "# a comment\nName Ring\nSet CORNER 3 3\nSolved\nCORNER\n1 2 3\nEnd
Move A\nCORNER\n2 3 1\n1 2 0\nEnd\nMove B\nCORNER\n2 1 3\nEnd\n";

fn import_definition(text: &str) -> String {
    let output = create_command("import -").stdin(text).output();
    assert_eq!(output.exit_code, Some(0), "{}", output.stderr);
    output.stdout
}

fn count_states(text: &str) -> u64 {
    create_command("explore p.toml").with_puzzle(&import_definition(text)).run_json(0)[0]["states"].as_u64().unwrap()
}

fn import_moves_table(text: &str) -> String {
    let puzzle_text = import_definition(text);
    let tables = puzzle_text.split_once("[moves]").unwrap().1;
    tables.split_once("\n[notation]").map_or(tables, |(moves, _)| moves).into()
}

fn build_ring_json() -> Json {
    let build_transformation = |permutation, orientation_delta| {
        json!({
            "CORNER": {"permutation": permutation, "orientationDelta": orientation_delta}
        })
    };
    json!({
        "name": "Ring",
        "orbits": [{"orbitName": "CORNER", "numPieces": 3, "numOrientations": 3}],
        "defaultPattern": {"CORNER": {"pieces": [0, 1, 2], "orientation": [0, 0, 0]}},
        "moves": {"A": build_transformation([1, 2, 0], [2, 0, 1]), "B": build_transformation([1, 0, 2], [0, 0, 0])},
    })
}

#[test]
fn output_is_readable_and_valid() {
    let puzzle_text = import_definition(RING);
    assert!(puzzle_text.contains("C1a C2a C3a\nC1b C2b C3b\nC1c C2c C3c\n"), "{puzzle_text}");
    assert!(puzzle_text.ends_with("B = { cycles = [[0, 1], [3, 4], [6, 7]], powers = true }\n"), "{puzzle_text}");
    assert_eq!(create_command("check p.toml").with_puzzle(&puzzle_text).run_json(0)[0]["problems"], json!([]));
    // The expected state count is that of twsearch.
    assert_eq!(count_states(RING), 18);
}

#[test]
fn orientation_is_indexed_by_source_in_move_and_by_destination_otherwise() {
    let transformed = RING.replace("Move A\nCORNER\n2 3 1\n1 2 0", "MoveTransformation A\nCORNER\n1 2 0\n2 0 1");
    assert_eq!(import_definition(&transformed), import_definition(RING));
    assert_eq!(import_definition(&build_ring_json().to_string()), import_definition(RING));
}

#[test]
fn identical_pieces_and_ignored_orientations_merge_states() {
    assert_eq!(count_states(&RING.replace("1 2 3\nEnd", "1 1 2\n? ? ?\nEnd")), 3);
    let mut ring = build_ring_json();
    ring["defaultPattern"]["CORNER"]["orientationMod"] = json!([1, 1, 0]);
    assert_eq!(count_states(&ring.to_string()), 6 * 3);
}

#[test]
fn illegal_directive_excludes_states() {
    let swaps = "Set P 3 1\nSolved\nEnd\nMove A\nP\n2 1 3\nEnd\nMove B\nP\n1 3 2\nEnd\n";
    assert_eq!([count_states(swaps), count_states(&format!("{swaps}Illegal P 3 1"))], [6, 4]);
}

#[test]
fn equivalent_algorithms_import_identically() {
    let import_derived_move = |text: &str| {
        let mut ring = build_ring_json();
        ring["derivedMoves"] = json!({"C": text, "x": "A A"});
        import_moves_table(&ring.to_string())
    };
    let expected = import_moves_table(&format!("{RING}MoveSequence C back B A\nMoveAlias back A'"));
    assert!(expected.contains("\nC = "));
    for algorithm in ["[x: B]", "A2 B A", "(A')4 (B A)", "[A', B] B"] {
        assert_eq!(import_derived_move(algorithm), expected, "{algorithm}");
    }
}

#[test]
fn rotations_are_not_searched_unless_requested() {
    let rotated = RING.replace("Move B", "Move Uv");
    assert!(!import_moves_table(&rotated).contains("Uv"));
    assert!(create_command("import - --moves Uv").stdin(rotated).output().stdout.contains("one move.\nUv = "));
}

#[test]
fn invalid_definition_error_names_the_cause() {
    let assert_rejected =
        |text: &str, message: &str| create_command("import -").stdin(text).assert_input_error(message);
    assert_rejected(&format!("{RING}CPOS abc"), "cannot import this `CPOS` line");
    assert_rejected(&RING.replace("2 1 3", "2 2 3"), "each of the 3 pieces of `CORNER` once");
    assert_rejected(&RING.replace("1 2 0", "1 3 0"), "must be below 3");
    assert_rejected(&RING.replace("Move B", "Move {B}"), "the move `{B}`");
    assert_rejected(&format!("{RING}MoveSequence C C"), "defined by itself");
    assert_rejected(RING.trim_end_matches("End\n"), "has no `End`");
    assert_rejected(&build_ring_json().to_string().replace("\"name\"", "\"colour\""), "unknown field `colour`");
    assert_rejected(&format!("{RING}MoveSequence C A B\nMoveSequence C B A"), "`C` is defined twice");
    assert_rejected(&RING.replace("2 1 3", "2 1 3\nCORNER\n1 2 3"), "has `CORNER` twice");
    assert_rejected(&build_ring_json().to_string().replace("\"B\"", "\" \""), "its name is blank");
    assert_rejected("", "no move");
}

#[test]
fn accepts_cubing_js_conventions() {
    let mut ring = build_ring_json();
    ring["experimentalPuzzleDescription"] = json!("t v 0.3");
    ring["moves"]["A"]["CORNER"]["orientationDelta"] = json!([-1, 0, 1]);
    ring["derivedMoves"] = json!({"rv": "A B", "still": "."});
    assert_eq!(import_moves_table(&ring.to_string()), import_moves_table(RING));
}

#[test]
fn move_names_and_commas_follow_twsearch() {
    let import_sequence =
        |text: &str| import_moves_table(&format!("{}MoveSequence C {text}", RING.replace("Move A", "Move A1")));
    assert_eq!(import_sequence("A12,B"), import_sequence("A1 A1 B"));
    for name in ["rv", "Uv2"] {
        assert!(import_moves_table(&RING.replace("Move B", &format!("Move {name}"))).contains(name));
    }
}
