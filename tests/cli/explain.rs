//! Tests `minsteps explain`.

use crate::harness::create_command;

/// Returns `findings[topic]` from `explain --json`, or an empty string if `topic` is absent.
fn get_finding(arguments: &str, topic: &str) -> String {
    create_command(&format!("explain {arguments}")).run_json(0)[0]["findings"][topic]
        .as_str()
        .unwrap_or_default()
        .into()
}

#[test]
fn reports_pieces_state_bound_symmetry_and_proof() {
    assert_eq!(get_finding("rubiks-cube", "pieces"), "12 of 2 cells each, 8 of 3 cells each");
    assert_eq!(get_finding("eight-puzzle", "states"), "at most 181,440");
    assert!(get_finding("peg-solitaire", "symmetry").starts_with("8 "));
    assert!(get_finding("eight-puzzle --start 21345678x", "proof").contains("parity"));
}

#[test]
fn reports_selected_search_algorithm() {
    assert!(
        get_finding("sliding --scramble 'up left up'", "estimate")
            .contains("IDA*, as few paths meet, with additive pattern")
    );
    assert!(get_finding("magic-board --goal 87654321", "solve").contains("from both ends"));
}

#[test]
fn reports_location_of_compilation_failure() {
    let result = create_command("explain p.toml")
        .with_puzzle("start = 'n=6'\nvars.n = '1..4000000000'\nmoves.half = 'n = n / 2'")
        .run_json(0)
        .remove(0);
    assert!(result["obstacles"][0].as_str().unwrap().starts_with("p.toml:3:"), "{result}");
}
