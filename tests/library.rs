//! Tests the public library API.

use std::ops::ControlFlow;
use std::time::Duration;

use minsteps::{Answer, Limit, Limits, Puzzle};

fn build_solved_answer(cost: u64, moves: &str) -> Answer {
    Answer::Solved { cost, moves: moves.split_whitespace().map(String::from).collect() }
}

#[test]
fn setters_apply_to_subsequent_runs() {
    let mut hanoi = Puzzle::open("hanoi").unwrap();
    assert_eq!(hanoi.set("discs", "2").unwrap().solve().unwrap(), build_solved_answer(3, "1>2 1>3 2>3"));
    assert_eq!(hanoi.set("discs", "1").unwrap().solve().unwrap(), build_solved_answer(1, "1>3"));
    assert_eq!(hanoi.set_start("peg=3").set_goal("peg=2").solve().unwrap(), build_solved_answer(1, "3>2"));
    std::assert_matches!(hanoi.set_goal_when("peg[0] + 1 == 0").unwrap().solve().unwrap(), Answer::Unsolvable { .. });
}

#[test]
fn explore_returns_layers_and_apply_returns_position() {
    let mut counter =
        Puzzle::parse("start = 'x=0'\ngoal = 'x=2'\nvars.x = '0..3'\nmoves.up = 'x += 1; cost 5'").unwrap();
    let layers = counter.explore(None).unwrap();
    assert_eq!((layers.sizes, layers.is_complete, layers.farthest), (vec![1; 4], true, vec!["x=3".into()]));
    let position = counter.apply("up up").unwrap();
    assert_eq!((position.state.as_str(), position.cost, position.is_goal), ("x=2", 10, true));
    assert!(counter.apply("up up up up").unwrap_err().problems()[0].contains("move 4"));
}

#[test]
fn invalid_input_returns_error() {
    let error = Puzzle::parse("moves.m = 'x +'").err().unwrap();
    assert_eq!(error.problems(), ["puzzle:1:15: expected a value after this"]);
    assert!(
        Puzzle::open("hanoi").unwrap().set("disks", "2").unwrap().solve().unwrap_err().to_string().contains("`discs`")
    );
}

#[test]
fn progress_callback_can_cancel() {
    let mut cube = Puzzle::open("rubiks-cube").unwrap();
    cube.on_progress(|_| ControlFlow::Break(()));
    let worker = std::thread::spawn(move || cube.explore(None).unwrap());
    assert_eq!(worker.join().unwrap().limit, Some(Limit::Cancelled));
}

/// Exceeds the step limit after several seconds unless it is interrupted.
const SLOW_LOOP: &str = "for i in 0..99999 { for j in 0..99999 { x = j % 2 } }";

#[test]
fn limits_interrupt_setup() {
    let puzzle_text =
        format!("start = 'x=0'\ngoal = 'x=2'\nvars.x = '0..3'\nmoves.up = 'x += 1'\nsetup = '{SLOW_LOOP}'");
    let mut puzzle = Puzzle::parse(&puzzle_text).unwrap();
    puzzle.set_limits(Limits { timeout: Some(Duration::from_millis(20)), ..Limits::default() });
    assert_eq!(puzzle.solve().unwrap(), Answer::Unknown { limit: Limit::Time, lower_bound: 0 });
    assert_eq!(puzzle.explore(None).unwrap().limit, Some(Limit::Time));
    puzzle.set_limits(Limits::default()).on_progress(|_| ControlFlow::Break(()));
    assert_eq!(puzzle.solve().unwrap(), Answer::Unknown { limit: Limit::Cancelled, lower_bound: 0 });
}

#[test]
fn timeout_interrupts_apply() {
    let mut puzzle = Puzzle::parse(&format!("start = 'x=0'\nvars.x = '0..3'\nmoves.slow = '{SLOW_LOOP}'")).unwrap();
    puzzle.set_limits(Limits { timeout: Some(Duration::from_millis(20)), ..Limits::default() });
    assert_eq!(puzzle.apply("slow").unwrap_err().limit(), Some(Limit::Time));
}

#[test]
fn set_level_selects_from_a_pack() {
    let pack = "; 1\n#####\n#@$.#\n#####\n\n; 2\n6#|#@-$.#|6#\n";
    let mut puzzle = Puzzle::open("sokoban").unwrap();
    let expected = Answer::Solved { cost: 2, moves: vec!["r".into(), "R".into()] };
    assert_eq!(puzzle.set_level(pack, 2).solve().unwrap(), expected);
    assert!(puzzle.set_level(pack, 0).solve().unwrap_err().to_string().contains("there is no level 0"));
    assert!(puzzle.set_start(pack).solve().unwrap_err().to_string().contains("has 2 levels"));
}
