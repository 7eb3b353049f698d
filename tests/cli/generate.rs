//! Tests `minsteps generate`.

use crate::harness::create_command;

fn generate_starts(arguments: &str) -> Vec<String> {
    let output = create_command(&format!("generate {arguments}")).output();
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    output.stdout.lines().map(String::from).collect()
}

/// Returns the optimal cost and the solution count for each of `starts`, as printed by `solve`.
fn solve_starts(puzzle: &str, starts: &[String]) -> Vec<String> {
    let output =
        create_command(&format!("solve {puzzle} --starts - --length --count")).stdin(starts.join("\n")).output();
    output.stdout.lines().map(String::from).collect()
}

#[test]
fn max_cost_yields_hardest_eight_puzzles() {
    let mut starts = generate_starts("eight-puzzle --cost max");
    starts.sort();
    assert_eq!(starts, ["6 4 7 / 8 5 x / 3 2 1", "8 6 7 / 2 5 4 / 3 x 1"]);
}

#[test]
fn large_limit_yields_entire_layer() {
    assert_eq!(generate_starts("eight-puzzle --cost 6 --limit 1000").len(), 39);
}

#[test]
fn unique_keeps_starts_with_one_optimal_solution() {
    let all_results = solve_starts("eight-puzzle", &generate_starts("eight-puzzle --cost 9 --limit 1000"));
    let unique_results = solve_starts("eight-puzzle", &generate_starts("eight-puzzle --cost 9 --limit 1000 --unique"));
    assert!(unique_results.len() < all_results.len());
    assert_eq!(unique_results, all_results.into_iter().filter(|line| line == "9 (1 solution)").collect::<Vec<_>>());
}

#[test]
fn output_depends_on_seed_but_not_thread_count() {
    let generate_with_options = |options: &str| generate_starts(&format!("eight-puzzle --cost 22 {options}"));
    assert_eq!(generate_with_options("--seed 1 --threads 1"), generate_with_options("--seed 1 --threads 3"));
    assert_ne!(generate_with_options("--seed 1"), generate_with_options("--seed 2"));
}

#[test]
fn supports_weighted_and_irreversible_moves() {
    assert_eq!(generate_starts("road-map --cost max"), ["town=Ashby"]);
    let collatz =
        "start = 'n=6'\ngoal = 'n=1'\nvars.n = '1..4000000000'\nmoves.step = 'n = n / 2 if n % 2 == 0 else 3 * n + 1'";
    create_command("generate p.toml --cost 4").with_puzzle(collatz).assert_stdout("n=16\n");
}

#[test]
fn supports_state_space_too_large_to_enumerate() {
    let starts = generate_starts("sliding --cost 26 --limit 3");
    assert_eq!(solve_starts("sliding", &starts).iter().map(|line| &line[..3]).collect::<Vec<_>>(), ["26 "; 3]);
}

#[test]
fn reports_why_no_start_was_generated() {
    create_command("generate eight-puzzle --cost 32").assert_output(
        1,
        "",
        "no start has a best solution of cost 32; the nearest below is 31\n",
    );
    create_command("generate eight-puzzle --cost 31 --unique").assert_stderr_contains(
        1,
        "",
        "no start has exactly one best solution of cost 31",
    );
    create_command("generate magic-board --cost 3").assert_input_error("has no goal");
    create_command("generate keys-and-doors --cost 3").assert_input_error("cannot serve as its starts");
}

const COUNTDOWN: &str = "start = 'x=5'\ngoal = 'x=0'\nvars.x = '0..10'\nmoves.dec = 'x -= 1'";

#[test]
fn variables_take_values_unreachable_from_start() {
    create_command("generate p.toml --cost 8").with_puzzle(COUNTDOWN).assert_stdout("x=8\n");
    create_command("generate p.toml --cost max").with_puzzle(COUNTDOWN).assert_stdout("x=10\n");
    create_command("generate p.toml --cost 11").with_puzzle(COUNTDOWN).assert_output(
        1,
        "",
        "no start has a best solution of cost 11; the nearest below is 10\n",
    );
}

#[test]
fn pieces_take_unreachable_cells_and_walls_stay_fixed() {
    let puzzle_text = r#"
        start = ". . o . # ."
        goal = { when = "board[3] == 'o'" }
        moves.right = "choose p in cells; require board[p] == 'o' and board[p + right] == '.'; swap(p, p + right)"
    "#;
    create_command("generate p.toml --cost max").with_puzzle(puzzle_text).assert_stdout("o . . . # .\n");
}

#[test]
fn nearest_lower_cost_counts_only_legal_states() {
    let puzzle_text = r#"
        start = "x=0 y=0"
        goal = "x=0 y=0"
        legal = "x + y <= 3"
        vars = { x = "0..3", y = "0..3" }
        moves = { left = "x -= 1", right = "x += 1", down = "y -= 1", up = "y += 1" }
    "#;
    for cost in [4, 9] {
        let expected = format!("no start has a best solution of cost {cost}; the nearest below is 3\n");
        create_command(&format!("generate p.toml --cost {cost}"))
            .with_puzzle(puzzle_text)
            .assert_output(1, "", &expected);
    }
}

#[test]
fn nearest_lower_cost_counts_only_unique_solutions() {
    let puzzle_text = format!("{COUNTDOWN}\nmoves.twin = 'require x == 3; x = 2'");
    create_command("generate p.toml --cost 7 --unique").with_puzzle(&puzzle_text).assert_output(
        1,
        "",
        "no start has exactly one best solution of cost 7; the nearest below is 2\n",
    );
}

#[test]
fn reports_restriction_to_reachable_states() {
    let puzzle_text =
        "start = 'n=6'\ngoal = 'n=1'\nvars.n = '1..4000000000'\nmoves.step = 'n = n / 2 if n % 2 == 0 else 3 * n + 1'";
    create_command("generate p.toml --cost 9").with_puzzle(puzzle_text).assert_output(
        1,
        "",
        "no state reachable from the start has a best solution of cost 9; the nearest below is 8\n",
    );
    create_command("generate p.toml --cost max").with_puzzle(puzzle_text).assert_stderr_contains(
        0,
        "n=6\n",
        "among the states reachable from the start",
    );
}

#[test]
fn setup_that_erases_targets_is_rejected() {
    let puzzle_text = r#"
        start = "@ . . o"
        setup = "for p in cells { if board[p] == 'o' { board[p] = '.' } }"
        goal = { when = "all(board[p] == '@' for p in cells if start[p] == 'o')" }
        board.symbols = [".", "@", "o"]
        moves.right = "swap(find('@'), find('@') + right)"
    "#;
    for cost in ["max", "3", "9"] {
        create_command(&format!("generate p.toml --cost {cost}"))
            .with_puzzle(puzzle_text)
            .assert_input_error("the state `@ . . .` has cost 3, but as a start it has cost 0");
    }
}

#[test]
fn rule_error_while_solving_a_candidate_is_reported() {
    let puzzle_text = format!("{COUNTDOWN}\nmoves.divide = 'require x == 4; x = 1 / (x - 4)'");
    create_command("generate p.toml --cost 5")
        .with_puzzle(&puzzle_text)
        .assert_input_error("while solving the candidate start `x=5`");
}
