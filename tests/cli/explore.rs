//! Tests `minsteps explore`.

use serde_json::json;

use crate::harness::create_command;

const TRIANGLE: &str = "start = 'x=0'\nvars.x = '0..3'\nmoves = { a = 'x += 1', b = 'x += 2; cost 9' }";

#[test]
fn layers_are_indexed_by_move_count_not_cost() {
    create_command("explore p.toml").with_puzzle(TRIANGLE).assert_stdout(
        "moves  states\n    0       1\n    1       2\n    2       1\n4 states in all\nthe farthest:\nx=3\n",
    );
}

#[test]
fn start_defaults_to_goal() {
    let expected = json!({"states": 6, "layers": [1, 2, 2, 1], "complete": true, "farthest": ["1 3 2"]});
    create_command("explore pancake --set n=3").assert_json(0, &[expected]);
}

#[test]
fn max_depth_limits_layers() {
    create_command("explore magic-board --max-depth 0")
        .assert_stdout("moves  states\n    0       1\n1 state so far\nthe farthest:\n1 2 3 4 / 5 6 7 8\n");
    create_command("explore magic-board --max-depth 3")
        .assert_json(0, &[json!({"states": 25, "layers": [1, 3, 7, 14], "complete": false})]);
    let expected = json!({"states": 4, "layers": [1, 2, 1], "complete": true, "farthest": ["x=3"]});
    create_command("explore p.toml --max-depth 9").with_puzzle(TRIANGLE).assert_json(0, &[expected]);
}

#[test]
fn where_lists_matching_states() {
    create_command("explore water-jugs --where 'jug[1] == 4'").assert_stdout("6\tjug=3,4\n7\tjug=0,4\n");
    create_command("explore water-jugs --where false").assert_stdout("");
    let results = create_command("explore water-jugs --where 'jug[1] == 4' --max-depth 6").run_json(0);
    assert_eq!(results[0]["matches"], json!([{"state": "jug=3,4", "moves": 6}]));
}

#[test]
fn show_lists_distinct_values() {
    create_command("explore p.toml --show 'x / 3'").with_puzzle(TRIANGLE).assert_stdout("0\t0\n2\t1\n");
    create_command("explore water-jugs --where 'jug[1] == 4' --show jug").assert_stdout("6\t[3,4]\n7\t[0,4]\n");
    let results = create_command("explore p.toml --show 'x == 3'").with_puzzle(TRIANGLE).run_json(0);
    assert_eq!(results[0]["values"], json!([{"value": false, "moves": 0}, {"value": true, "moves": 2}]));
}

#[test]
fn expression_error_reports_option_and_column() {
    create_command("explore water-jugs --where 'jug[0] = 1'").assert_input_error("--where:1:8");
    create_command("explore water-jugs --show '1 / jug[0]'").assert_input_error("--show:1:");
}

#[test]
fn exceeded_limit_reports_completed_layers() {
    const LAYER_SIZES: [u64; 8] = [1, 18, 243, 3240, 43239, 574908, 7618438, 100803036];
    for (limit, expected_prefix) in [("--memory 40M", "out of memory"), ("--timeout 200ms", "out of time")] {
        let result = create_command(&format!("explore rubiks-cube {limit}")).run_json(3).remove(0);
        let expected_sizes = &LAYER_SIZES[..result["layers"].as_array().unwrap().len().max(1)];
        assert_eq!(result["layers"], json!(expected_sizes));
        assert_eq!(
            (&result["states"], &result["complete"]),
            (&json!(expected_sizes.iter().sum::<u64>()), &json!(false))
        );

        let output = create_command(&format!("explore rubiks-cube {limit}")).output();
        assert!(
            output.stdout.starts_with("moves  states\n    0  ") && output.stdout.contains(" so far\n"),
            "{output:?}"
        );
        assert!(output.exit_code == Some(3) && output.stderr.starts_with(expected_prefix), "{output:?}");
    }
}
