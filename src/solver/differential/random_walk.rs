//! Checks provers and heuristics against random walks. With the end of a walk as the goal, no state on the walk may be
//! proved unsolvable, and no heuristic may exceed the remaining cost of the walk.
//!
//! A walk is a witness of solvability, so these tests need no reference search. They run on full-size puzzles with the
//! default tuning.

use super::admissibility::{SolvableState, check_heuristics, check_no_rejections};
use super::generators::{self, GUARDED_GENERATORS, PuzzleGenerator};
use super::goals::Goal;
use super::load::load_puzzle;
use super::rng::TestRng;
use crate::base::cost::Cost;
use crate::base::fuzzing::select_seeds;
use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::{CompileRequest, CompiledRules};
use crate::compile::problem::SearchProblem;
use crate::compile::tier::{OptimizationLevel, Tier};
use crate::heuristics::cache::TableCache;
use crate::lang::definition::{Definition, Overrides, ParameterOverride, list_built_in_puzzles};
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::State;
use crate::solver::session::Solver;
use crate::solver::solve::{Outcome, SolveOptions};
use crate::solver::unsolvability::prover::UnsolvabilityProver;

const MIN_WALK_LENGTH: usize = 3;
const MAX_WALK_LENGTH: usize = 150;
/// The number of moves in each walk.
const WALK_LENGTHS: [usize; 3] = [MIN_WALK_LENGTH, 25, MAX_WALK_LENGTH];
/// The number of states of a walk from which a proof is attempted.
const PROOF_SAMPLE_SIZE: usize = 12;

/// A state on a walk, and the cost of the rest of the walk.
struct WalkNode {
    state: State,
    remaining_cost: Cost,
}

/// Applies up to `length` random moves to the start of `instance`. Stops early if a state has no moves or a rule error.
fn generate_walk(instance: &Instance, length: usize, rng: &TestRng, monitor: &ResourceMonitor) -> Vec<WalkNode> {
    let mut interpreter = Interpreter::new(instance, monitor);
    let mut states = vec![instance.get_start_or_goal().expect("the puzzle has a start").clone()];
    let mut costs = Vec::new();
    while costs.len() < length {
        let mut moves =
            interpreter.collect_moves(&instance.rules, &states[costs.len()], |_, _| true).unwrap_or_default();
        if moves.is_empty() {
            break;
        }
        let chosen_move = moves.swap_remove(rng.sample_index(moves.len()));
        states.push(chosen_move.state);
        costs.push(chosen_move.cost);
    }
    let nodes = states.into_iter().enumerate();
    nodes.map(|(index, state)| WalkNode { state, remaining_cost: costs[index..].iter().sum() }).collect()
}

/// Limits the work of `check_walks`.
#[derive(Clone, Copy)]
struct Budget {
    optimization_level: OptimizationLevel,
    /// The work budget of the largest heuristic tables, in transitions. `None` skips the heuristics.
    max_table_work: Option<u64>,
    solves_shortest_walk: bool,
}

/// Checks one walk of each length in `WALK_LENGTHS`. `parameters` are overrides of the form `NAME=VALUE`.
fn check_walks(definition: &Definition, parameters: &[&str], budget: Budget, rng: &TestRng) -> Result<(), String> {
    let monitor = &ResourceMonitor::new(Limits::default(), None);
    let parameters = parameters.iter().map(|argument| ParameterOverride::from_argument(argument).unwrap()).collect();
    let mut overrides = Overrides { parameters, ..Overrides::default() };
    let original = Instance::new(definition, &overrides, monitor).map_err(|errors| errors.to_string())?;
    let start = original.get_start_or_goal().map_err(|error| error.format_summary())?;
    let compiled = CompiledRules::new(CompileRequest {
        instance: &original,
        start,
        optimization_level: budget.optimization_level,
        max_tier: Tier::Tables,
        monitor,
    });
    for length in WALK_LENGTHS {
        let walk = generate_walk(&original, length, rng, monitor);
        let end_state = original.schema().format_state(&walk[walk.len() - 1].state);
        overrides.goals = vec![Goal::State(end_state.clone()).to_spec()];
        let goals = Instance::load_with_previous(definition, &overrides, Some(&original), monitor)
            .map_err(|errors| errors.to_string())?
            .goals;
        let instance = Instance { goals, ..original.clone() }.with_start(start.clone());
        let add_context = |failure: String| format!("on a walk of {} moves to {end_state}: {failure}", walk.len() - 1);
        if compiled.analysis().is_some() {
            check_proofs(&instance, &compiled, &walk, monitor).map_err(add_context)?;
            // The suffixes of the longest walk cover the short distances too.
            if length == MAX_WALK_LENGTH
                && let Some(max_table_work) = budget.max_table_work
            {
                let problem = SearchProblem::new(&instance, start, &instance.goals, &compiled, monitor);
                let states: Vec<_> = walk
                    .iter()
                    .map(|node| SolvableState { state: &node.state, path_cost: node.remaining_cost })
                    .collect();
                check_heuristics(&problem, &states, &[max_table_work], &TableCache::default()).map_err(add_context)?;
            }
        }
        if budget.solves_shortest_walk && length == MIN_WALK_LENGTH && compiled.is_error_free() {
            check_solver(&instance, walk[0].remaining_cost, monitor).map_err(add_context)?;
        }
    }
    Ok(())
}

/// Fails if a sampled state of `walk` is proved unsolvable, or if a certificate is rejected.
fn check_proofs(
    instance: &Instance,
    compiled: &CompiledRules,
    walk: &[WalkNode],
    monitor: &ResourceMonitor,
) -> Result<(), String> {
    let prover = UnsolvabilityProver::default();
    for node in walk.iter().step_by(walk.len().div_ceil(PROOF_SAMPLE_SIZE)) {
        let problem = SearchProblem::new(instance, &node.state, &instance.goals, compiled, monitor);
        if let Some(reason) = prover.prove_unsolvable(&problem, &node.state) {
            return Err(format!("{} is refuted: {reason}", instance.schema().format_state(&node.state)));
        }
    }
    check_no_rejections(&prover)
}

/// Fails unless the solver finds a solution that costs at most `walk_cost`.
fn check_solver(instance: &Instance, walk_cost: Cost, monitor: &ResourceMonitor) -> Result<(), String> {
    let mut solver = Solver::default();
    let options = SolveOptions { max_cost: Some(walk_cost), ..SolveOptions::default() };
    match solver.solve(instance, options, monitor).map_err(|error| error.format_summary())?.outcome {
        Outcome::Solved(_) => Ok(()),
        Outcome::Unsolvable { reason } => Err(format!("the solver reports no solution: {reason}")),
        Outcome::Limit { limit, .. } => Err(format!("the solver exceeded the limit {limit:?}")),
    }
}

#[test]
fn walks_in_built_in_puzzles_are_never_refuted() {
    let large_parameters: [(&str, &[&str]); 4] = [
        ("sliding", &["height=5", "width=5"]),
        ("pancake", &["n=30"]),
        ("hanoi", &["discs=16", "pegs=4"]),
        ("loopover", &["n=5"]),
    ];
    let budget =
        Budget { optimization_level: OptimizationLevel(1), max_table_work: Some(1 << 16), solves_shortest_walk: true };
    for seed in select_seeds(1) {
        for (name, text) in list_built_in_puzzles() {
            let definition = Definition::parse(name, text, None).unwrap();
            let large_variants = large_parameters.iter().filter(|(puzzle_name, _)| *puzzle_name == name);
            for parameters in large_variants.map(|(_, parameters)| *parameters).chain([&[][..]]) {
                let result = check_walks(&definition, parameters, budget, &TestRng::new(seed));
                assert_eq!(result, Ok(()), "MINSTEPS_SEED={seed}: {name} {parameters:?}");
            }
        }
    }
}

#[test]
fn walks_in_random_puzzles_are_never_refuted() {
    check_random_puzzles(100, generators::select_generator, Some(0));
}

#[test]
fn walks_in_guarded_permutations_are_never_refuted() {
    check_random_puzzles(300, |seed| GUARDED_GENERATORS[seed as usize % GUARDED_GENERATORS.len()], None);
}

fn check_random_puzzles(
    default_seed_count: u64,
    select_generator: impl Fn(u64) -> PuzzleGenerator,
    max_table_work: Option<u64>,
) {
    let budget =
        Budget { optimization_level: OptimizationLevel::default(), max_table_work, solves_shortest_walk: false };
    let mut failed_seeds = Vec::new();
    for seed in select_seeds(default_seed_count) {
        let rng = &TestRng::new(seed);
        let text = select_generator(seed).generate_puzzle(rng).to_string();
        let Ok((definition, _)) = load_puzzle(&text) else { continue };
        if let Err(failure) = check_walks(&definition, &[], budget, rng) {
            eprintln!("MINSTEPS_SEED={seed} MINSTEPS_CASES=1\n{failure}\n\n{text}");
            failed_seeds.push(seed);
        }
    }
    assert!(failed_seeds.is_empty(), "failed seeds: {failed_seeds:?}");
}
