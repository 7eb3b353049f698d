//! Checks heuristics and provers against known paths: no value is too high, and no solvable state is refuted.

use super::configurations::REDUCED_TUNING;
use super::coverage::CoverageStats;
use super::reference::ReferenceGraph;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::problem::SearchProblem;
use crate::heuristics::cache::TableCache;
use crate::heuristics::selector::HEURISTICS;
use crate::lang::instance::Instance;
use crate::solver::derived_heuristics::GoalAnalysis;
use crate::solver::unsolvability::prover::UnsolvabilityProver;
use crate::task::states::batch::StateSlice;

/// The number of states of a reference graph from which a proof is attempted.
const PROOF_SAMPLE_SIZE: usize = 8;

/// A state, and the cost of some path from it to a goal.
pub struct SolvableState<'a> {
    pub state: &'a [u32],
    pub path_cost: Cost,
}

pub fn check_admissibility(
    instance: &Instance,
    compiled: &CompiledRules,
    graph: &ReferenceGraph,
    cache: &TableCache,
    coverage: &mut CoverageStats,
) -> Result<(), String> {
    let monitor = &ResourceMonitor::with_tuning(Limits::default(), None, &REDUCED_TUNING);
    let create_problem = |start| SearchProblem::new(instance, start, &instance.goals, compiled, monitor);
    let distances = graph.compute_goal_distances(instance);
    let prover = UnsolvabilityProver::default();
    for (state, distance) in graph.states.iter().zip(&distances).step_by(distances.len().div_ceil(PROOF_SAMPLE_SIZE)) {
        let Some(reason) = prover.prove_unsolvable(&create_problem(state), state) else { continue };
        if let Some(distance) = distance {
            return Err(format!(
                "{} costs {distance}, but is refuted: {reason}",
                instance.schema().format_state(state)
            ));
        }
        coverage.record_feature("proved impossible");
    }
    check_no_rejections(&prover)?;

    let states = graph.states.iter().zip(distances);
    let solvable: Vec<_> =
        states.filter_map(|(state, distance)| Some(SolvableState { state, path_cost: distance? })).collect();
    for name in check_heuristics(&create_problem(&graph.states[0]), &solvable, &[0, 1 << 8, 1 << 13], cache)? {
        coverage.record_feature(name);
    }
    Ok(())
}

/// Fails if the checker rejected a certificate of `prover`, which means that a prover is wrong.
pub fn check_no_rejections(prover: &UnsolvabilityProver) -> Result<(), String> {
    match prover.rejected_count.get() {
        0 => Ok(()),
        count => Err(format!("the checker rejected {count} certificates")),
    }
}

/// Checks every kind of heuristic on `states`, whether or not it would be selected, after growing it to each of
/// `budgets`. Returns the names of the kinds that apply to `problem`.
pub fn check_heuristics(
    problem: &SearchProblem,
    states: &[SolvableState],
    budgets: &[u64],
    cache: &TableCache,
) -> Result<Vec<&'static str>, String> {
    let compiled = problem.compiled;
    let is_tree_search = compiled.pure_task().is_some() && compiled.uniform_cost().is_some_and(|cost| cost > 0);
    let Some(analysis) = GoalAnalysis::new(problem, is_tree_search) else { return Ok(Vec::new()) };
    let input = &analysis.create_input(problem, cache);
    let format_error = |error: SearchError| format!("{error:?}");
    let mut names = if input.symmetries.len() > 1 { vec!["symmetric look-ups"] } else { Vec::new() };
    for create_factory in HEURISTICS {
        let Some(mut factory) = create_factory(input).map_err(format_error)? else { continue };
        let name = factory.properties().name;
        names.push(name);
        for &budget in budgets {
            while factory.get_next_growth_work().is_some_and(|work| work <= budget) {
                factory.grow(input, budget).map_err(format_error)?;
            }
            let heuristic = factory.get_heuristic().expect("the heuristic has been built");
            for &SolvableState { state, path_cost } in states {
                let packed_state = compiled.pack_state(state).ok_or("a reachable state has no packed form")?;
                let mut h_values = [0];
                heuristic
                    .evaluate_batch(StateSlice::from_state(&packed_state), path_cost, &mut h_values)
                    .map_err(format_error)?;
                if h_values[0] > path_cost {
                    let state = problem.instance.schema().format_state(state);
                    return Err(format!("{name} give {h_values:?} for {state}, which has a path of cost {path_cost}"));
                }
            }
        }
    }
    Ok(names)
}
