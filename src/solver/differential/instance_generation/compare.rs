//! Checks the result and the emitted starts of `InstanceGenerator` against a `StateGraph`.

use std::ops::ControlFlow;

use super::small_puzzle::generate_small_puzzle;
use super::state_graph::{Start, Starts, StateGraph, Uniqueness};
use crate::base::cost::Cost;
use crate::base::fuzzing::select_seeds;
use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{Definition, Overrides, StateSpec};
use crate::lang::instance::Instance;
use crate::lang::syntax::SourceText;
use crate::solver::differential::load::load_puzzle;
use crate::solver::differential::rng::TestRng;
use crate::solver::generate::{GenerationResult, InstanceGenerator, Scope};
use crate::solver::session::Solver;

const DEFAULT_SEED_COUNT: u64 = 300;
/// A cost that exceeds every goal distance in the generated puzzles.
const UNREACHABLE_COST: Cost = 1000;

#[test]
fn instance_generator_agrees_with_brute_force() {
    let seeds = select_seeds(DEFAULT_SEED_COUNT);
    let mut scopes = Vec::new();
    for seed in seeds.clone() {
        scopes.extend(check_seed(seed));
    }
    // The default seeds must cover both scopes. Other seed ranges may miss one by chance.
    if seeds == (0..DEFAULT_SEED_COUNT) {
        let reachable_count = scopes.iter().filter(|&&scope| scope == Scope::Reachable).count();
        assert!(
            (1..scopes.len() / 2).contains(&reachable_count),
            "{reachable_count} of {} exhaustive searches have Scope::Reachable",
            scopes.len()
        );
    }
}

/// Runs the generator with several target costs on the puzzle for `seed`. Returns the scope of each exhaustive search.
fn check_seed(seed: u64) -> Vec<Scope> {
    let rng = TestRng::new(seed);
    let text = generate_small_puzzle(&rng);
    let (definition, instance) = match load_puzzle(&text) {
        Ok(loaded) => loaded,
        // This error has no `DiagnosticKind`.
        Err(errors) if errors.to_string().contains("the start is not `legal`") => return Vec::new(),
        Err(errors) => panic!("seed {seed}: {errors}"),
    };
    let graph = StateGraph::new(&instance, &text);
    let low_cost = rng.sample_index(3) as Cost;
    let high_cost = rng.sample_range(3..=9) as Cost;
    let mut scopes = Vec::new();
    for cost in [None, Some(low_cost), Some(high_cost), Some(UNREACHABLE_COST)] {
        let uniqueness = if rng.sample_one_in(3) { Uniqueness::Required } else { Uniqueness::NotRequired };
        let context =
            format!("MINSTEPS_SEED={seed} MINSTEPS_CASES=1, cost {cost:?}, uniqueness {uniqueness:?}\n{text}");
        let (result, starts) = run_generator(&definition, &instance, cost, uniqueness);
        let list_starts = |scope| graph.list_starts(&instance, scope, uniqueness);
        if let GenerationResult::FoundMaximum(scope) | GenerationResult::NotFound { scope, .. } = result {
            assert_eq!((result, starts), compute_expected_output(list_starts(scope), scope, cost), "{context}");
            scopes.push(scope);
            continue;
        }
        // `Found` has no scope, so the starts must include the smaller scope and lie within the larger one.
        assert_eq!(result, GenerationResult::Found, "{context}");
        assert!(!starts.is_empty() && starts.iter().all(|start| Some(start.cost) == cost), "{context}");
        assert!(starts.is_subset(&list_starts(Scope::SamePieces)), "{starts:?}\n{context}");
        for start in list_starts(Scope::Reachable) {
            assert!(Some(start.cost) != cost || starts.contains(&start), "{start:?} is missing\n{context}");
        }
    }
    scopes
}

/// Returns the result and the emitted starts of an exhaustive search of `candidates`.
fn compute_expected_output(
    mut candidates: Starts,
    scope: Scope,
    target_cost: Option<Cost>,
) -> (GenerationResult, Starts) {
    candidates.retain(|start| target_cost.is_none_or(|target_cost| start.cost <= target_cost));
    let max_cost = candidates.last().map(|start| start.cost);
    candidates.retain(|start| Some(start.cost) == max_cost);
    if max_cost.is_some() && target_cost.is_none() {
        (GenerationResult::FoundMaximum(scope), candidates)
    } else if max_cost.is_some() && max_cost == target_cost {
        (GenerationResult::Found, candidates)
    } else {
        (GenerationResult::NotFound { scope, nearest_below: max_cost }, Starts::new())
    }
}

/// Returns the result of the generator and the starts that it emits. A `cost` of `None` requests the maximum cost.
fn run_generator(
    definition: &Definition,
    instance: &Instance,
    cost: Option<Cost>,
    uniqueness: Uniqueness,
) -> (GenerationResult, Starts) {
    let monitor = &ResourceMonitor::new(Limits::default(), None);
    let reload = |text: &str| {
        let overrides = Overrides { start: Some(StateSpec::Text(SourceText::new("", text))), ..Overrides::default() };
        Instance::load_with_previous(definition, &overrides, Some(instance), monitor).ok()
    };
    let mut starts = Starts::new();
    let mut emit = |text: &str, cost| {
        assert!(starts.insert(Start { cost, text: text.into() }), "`{text}` is emitted twice");
        ControlFlow::Continue(())
    };
    let solver = Solver::default();
    let result = InstanceGenerator {
        instance,
        cost,
        is_unique: uniqueness == Uniqueness::Required,
        seed: 0,
        reload: &reload,
        emit: &mut emit,
        solver,
        monitor,
    }
    .run();
    (result.expect("no rule of the puzzle fails"), starts)
}
