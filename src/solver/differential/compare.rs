//! Runs the cases of one puzzle in every configuration, and reports the first difference from the reference search.

use std::collections::HashSet;
use std::fmt::Debug;
use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::cases::{CaseGenerator, TestCase};
use super::configurations::{Configuration, TIERS, list_configurations};
use super::coverage::CoverageStats;
use super::reference::{Completeness, ReferenceGraph, ReferenceSolution};
use crate::base::diagnostic::DiagnosticKind;
use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::problem::SearchProblem;
use crate::compile::tier::Tier;
use crate::heuristics::cache::TableCache;
use crate::lang::instance::Instance;
use crate::search::spec::Algorithm;
use crate::solver::explore::ExploreOptions;
use crate::solver::extract::solution::Solution;
use crate::solver::session::Solver;
use crate::solver::solve::{Outcome, SolveOptions};

const DEFAULT_BATCH_SIZE: usize = 3;
/// The batch size for the configurations in which the solver may build a distance table for a batch.
const LARGE_BATCH_SIZE: usize = 8;
/// The number of optimal solutions after which their enumeration stops.
const MAX_ENUMERATED_SOLUTIONS: usize = 8;
/// The number of goal states above which bidirectional search is skipped.
const MAX_BIDIRECTIONAL_GOAL_STATES: usize = 2000;

/// Which optimal solutions a case requests and checks.
#[derive(Clone, Copy, PartialEq)]
enum RequestedSolutions {
    First,
    All,
}

/// Returns a description of the first difference as the error. `compiled` must have the default optimization level.
pub fn compare_with_reference(
    case_generator: &CaseGenerator,
    compiled: &CompiledRules,
    cache: &TableCache,
    coverage: &mut CoverageStats,
) -> Result<(), String> {
    let &CaseGenerator { rng, instance, graph, .. } = case_generator;
    let mut distinct_cases = HashSet::new();
    for max_tier in TIERS {
        // All configurations share one solver, so later cases test the results that earlier ones have cached.
        let solver = &mut Solver::new(max_tier, cache.clone());
        for configuration in rng.shuffle_items(list_configurations(max_tier)) {
            let add_context = |failure| format!("max_tier {max_tier:?}, {configuration:?}: {failure}");
            // Exploration does not depend on the algorithm, so it runs for only one.
            if configuration.algorithm == Algorithm::Auto {
                check_exploration(solver, configuration, instance, graph).map_err(add_context)?;
            }
            for case in case_generator.generate_batch(select_batch_size(configuration, max_tier)) {
                if configuration.algorithm == Algorithm::Bidirectional
                    && is_bidirectional_slow(&case.instance, compiled)
                {
                    continue;
                }
                let requested = if rng.sample_one_in(2) { RequestedSolutions::All } else { RequestedSolutions::First };
                check_case(solver, configuration, &case, requested, coverage)
                    .map_err(|failure| add_context(format!("{}: {failure}", describe_case(&case, graph))))?;
                coverage.record_solution(case.expected.as_ref());
                if distinct_cases.insert((case.start_index, case.goals)) {
                    coverage.record_feature("distinct cases");
                }
            }
        }
    }
    Ok(())
}

fn select_batch_size(configuration: Configuration, max_tier: Tier) -> usize {
    if configuration.algorithm == Algorithm::Auto && configuration.has_reduced_thresholds && max_tier == Tier::Tables {
        LARGE_BATCH_SIZE
    } else {
        DEFAULT_BATCH_SIZE
    }
}

fn describe_case(case: &TestCase, graph: &ReferenceGraph) -> String {
    let start = case.instance.schema().format_state(&graph.states[case.start_index]);
    let user_heuristic = case.user_heuristic.as_ref().map(|heuristic| &heuristic.text);
    format!("start {start}, goals {:?}, max_cost {:?}, user_heuristic {user_heuristic:?}", case.goals, case.max_cost)
}

/// Solves `case`, and compares the cost, the moves and, if all solutions are requested, the solution count.
fn check_case(
    solver: &mut Solver,
    configuration: Configuration,
    case: &TestCase,
    requested: RequestedSolutions,
    coverage: &mut CoverageStats,
) -> Result<(), String> {
    let monitor = configuration.create_monitor();
    let needs_all_solutions = requested == RequestedSolutions::All;
    let mut options = SolveOptions {
        algorithm: configuration.algorithm,
        max_cost: case.max_cost,
        needs_all_solutions,
        ..SolveOptions::default()
    };
    if let Some(heuristic) = &case.user_heuristic
        && !matches!(configuration.algorithm, Algorithm::Bfs | Algorithm::Bidirectional)
    {
        options.user_heuristic = Some(&heuristic.resolved);
        coverage.record_feature("user heuristic");
    }
    let result = match solver.solve(&case.instance, options, &monitor) {
        Ok(result) => result,
        Err(error) if error.kind() == Some(DiagnosticKind::BidirectionalUnavailable) => return Ok(()),
        Err(error) => return Err(error.format_summary()),
    };
    let search_name = serde_json::json!(result.search);
    coverage.record_feature(&format!("search {}", search_name.as_str().expect("a search kind serializes to a string")));

    let solution = match result.outcome {
        Outcome::Solved(solution) => solution,
        Outcome::Unsolvable { .. } => return check_equal("the solution", &None, &case.expected),
        Outcome::Limit { limit, .. } => return Err(format!("the solver exceeded the limit {limit:?}")),
    };
    if needs_all_solutions && let Some(expected) = &case.expected {
        check_enumeration(&solution, expected)?;
    }
    let actual = ReferenceSolution {
        cost: solution.cost(),
        move_names: solution.extract_move_names().map_err(|error| format!("{error:?}"))?,
        solution_count: match &case.expected {
            Some(expected) if !needs_all_solutions => expected.solution_count.clone(),
            _ => solution.count_solutions().map_err(|error| format!("{error:?}"))?,
        },
    };
    check_equal("the solution", &Some(actual), &case.expected)
}

/// Enumerates up to `MAX_ENUMERATED_SOLUTIONS` optimal solutions. Checks the first, and the number of distinct ones.
fn check_enumeration(solution: &Solution, expected: &ReferenceSolution) -> Result<(), String> {
    let mut solutions = Vec::<Vec<_>>::new();
    let result = solution.for_each_solution(|moves| {
        solutions.push(moves.iter().map(|step| step.name.clone()).collect());
        if solutions.len() < MAX_ENUMERATED_SOLUTIONS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    result.map_err(|error| format!("{error:?}"))?;
    check_equal("the first enumerated solution", &solutions.first(), &Some(&expected.move_names))?;
    let distinct_count = BigUint::from(solutions.iter().collect::<HashSet<_>>().len());
    let expected_count = expected.solution_count.clone().min(MAX_ENUMERATED_SOLUTIONS.into());
    check_equal("the number of distinct enumerated solutions", &distinct_count, &expected_count)
}

/// Explores `instance` to the depth of `graph`, and compares the layers.
fn check_exploration(
    solver: &mut Solver,
    configuration: Configuration,
    instance: &Instance,
    graph: &ReferenceGraph,
) -> Result<(), String> {
    let mut explore_to_depth = |max_depth| {
        let monitor = configuration.create_monitor();
        solver.explore(instance, &ExploreOptions { max_depth, ..ExploreOptions::default() }, &monitor)
    };
    let layer_sizes = graph.compute_layer_sizes();
    let last_depth = layer_sizes.len() - 1;
    let is_complete = graph.completeness == Completeness::Complete;
    let max_depth = if is_complete { None } else { Some(last_depth) };
    let exploration = explore_to_depth(max_depth).map_err(|error| error.format_summary())?;
    check_equal("layer_sizes", &exploration.layer_sizes, &layer_sizes)?;
    check_equal("is_complete", &exploration.is_complete, &is_complete)?;
    if exploration.farthest_states.is_empty() {
        return Err("farthest_states is empty".into());
    }
    for state in &exploration.farthest_states {
        let label = format!("the depth of {}", instance.schema().format_state(state));
        check_equal(&label, &graph.find_depth(state, instance.schema()), &Some(last_depth))?;
    }
    if graph.completeness == Completeness::RuleError && explore_to_depth(Some(last_depth + 1)).is_ok() {
        return Err(format!("the exploration did not report the rule error at depth {last_depth}"));
    }
    Ok(())
}

/// Returns true if bidirectional search could take too long for a test. When it is requested explicitly, the solver
/// compiles at the highest optimization level if necessary, and enumerates up to millions of goal states.
fn is_bidirectional_slow(instance: &Instance, compiled: &CompiledRules) -> bool {
    if compiled.analysis().is_none() {
        return true;
    }
    let monitor = ResourceMonitor::new(Limits::default(), None);
    let start = instance.get_start_or_goal().expect("every case has a start");
    SearchProblem::new(instance, start, &instance.goals, compiled, &monitor)
        .enumerate_goal_states(MAX_BIDIRECTIONAL_GOAL_STATES)
        .is_none()
}

fn check_equal<T: Debug + PartialEq>(label: &str, actual: &T, expected: &T) -> Result<(), String> {
    if actual == expected {
        return Ok(());
    }
    Err(format!("mismatch in {label}\n  actual {actual:?}\nexpected {expected:?}"))
}
