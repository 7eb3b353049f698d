//! Tests the warnings of `minsteps check`, including the absence of false positives.

use crate::harness::create_command;

const BASE_PUZZLE: &str = "start = 'a b . n=0 side=left'\nboard = { cols = 3, blank = '.' }
vars = { n = '0..3', side = ['left', 'right'] }\nmoves.m = \"n += 1; side = 'right'\"\n";

/// Runs `check` on `puzzle_text` and returns each warning as `MESSAGE; HELP`.
fn collect_warnings(puzzle_text: &str) -> Vec<String> {
    let result = create_command("check p.toml").with_puzzle(puzzle_text).run_json(0).remove(0);
    let diagnostics = result["problems"]
        .as_array()
        .unwrap()
        .iter()
        .inspect(|diagnostic| assert_eq!(diagnostic["severity"], "warning"));
    diagnostics
        .map(|diagnostic| {
            format!("{}; {}", diagnostic["message"].as_str().unwrap(), diagnostic["help"].as_str().unwrap())
        })
        .collect()
}

#[track_caller]
fn assert_single_warning(keys: &str, expected_substring: &str) {
    let warnings = collect_warnings(&format!("{BASE_PUZZLE}{keys}"));
    std::assert_matches!(&warnings[..], [warning] if warning.contains(expected_substring), "{keys}");
}

#[test]
fn warns_about_unused_names() {
    assert_single_warning("params.size = 3", "nothing uses `size`");
    assert_single_warning("define.'twice(k)' = '2 * k'", "nothing uses `twice`");
    assert_single_warning("moves.x = 'let k = n; n = 0'", "nothing uses `k`");
}

#[test]
fn warns_about_impossible_comparisons() {
    let build_goal = |condition: &str| format!("goal.when = \"{condition}\"");
    assert_single_warning(&build_goal("side == 'lfet'"), "`side` is never the text `lfet`; did you mean `left`?");
    assert_single_warning(&build_goal("side != left"), "text goes in quotes: 'left'");
    assert_single_warning(&build_goal("board[0] in ['a', 'c']"), "is never the text `c`; the values are ., a, b");
    assert_single_warning(&build_goal("n > 3"), "can never hold; the least value is 0, and the greatest 3");
    assert_single_warning(&build_goal("4 == n"), "is never the number `4`");
    assert_single_warning(&build_goal("find('z') == 0"), "the text `z` can never be there");
    assert_single_warning(&build_goal("any(d == 'up' and n == 1 for d in dirs)"), "write it without quotes: `up`");
}

#[test]
fn accepts_satisfiable_comparisons() {
    for condition in
        ["n >= 3", "n >= 0", "n == 2", "board[0] != none", "side in ['left']", "n == most", "board[row(0)] == ['a']"]
    {
        let puzzle_text = format!("{BASE_PUZZLE}params.most = 9\ngoal.when = \"{condition} or most < 0\"");
        assert_eq!(collect_warnings(&puzzle_text), [""; 0], "{condition}");
    }
}

#[test]
fn warns_about_dead_rules() {
    assert_single_warning("moves.x = \"require n > 0 and side == 'left'; n = 0\"", "`x` never gives a move");
    assert_single_warning("moves.x = 'swap(0, 0)'", "`x` never gives a move");
    let with_example = "moves.x = 'require empty(0); n = 0'\nexamples = [{ start = '. a b n=1', states = 6 }]";
    assert_eq!(collect_warnings(&format!("{BASE_PUZZLE}{with_example}")), [""; 0]);
}

#[test]
fn accepts_rule_applicable_only_far_from_start() {
    assert_eq!(
        collect_warnings(
            "start = 'n=0'\nvars.n = '0..9000'\nmoves = { up = 'n += 1', far = 'require n == 9000; n = 0' }"
        ),
        [""; 0]
    );
}

#[test]
fn warns_about_one_based_cycles() {
    let build_puzzle = |goal: &str| format!("start = 'a b c d'\ngoal = '{goal}'\nmoves.s = {{ cycles = [[1, 2]] }}");
    assert!(collect_warnings(&build_puzzle("b a c d"))[0].contains("numbered from 1"));
    assert_eq!(collect_warnings(&build_puzzle("a c b d")), [""; 0]);
}

#[test]
fn reports_unknown_symbol_and_color_in_colors() {
    assert_single_warning("colors.c = 'red'", "`c` is not a symbol");
    create_command("check p.toml")
        .with_puzzle(&format!("{BASE_PUZZLE}colors.a = 'gren'"))
        .assert_input_error("did you mean `gre");
}

#[test]
fn warning_has_location_and_is_counted() {
    create_command("check p.toml p.toml").with_puzzle(&format!("{BASE_PUZZLE}params.size = 3")).assert_stderr_contains(
        0,
        &"p.toml: ok, 0 examples passed, 1 warning\n".repeat(2),
        "warning: nothing uses `size`\n --> p.toml:5:8",
    );
}
