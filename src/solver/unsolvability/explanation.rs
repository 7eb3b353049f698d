//! Completes the reason for `Not Found` with the number of reachable states and the rules that never apply.

use crate::base::error::SearchError;
use crate::base::text::{pluralize, truncate};
use crate::compile::problem::SearchProblem;
use crate::search::reachability::{Neighborhood, explore_neighborhood, find_dead_rules};
use crate::task::states::batch::StateVec;

/// If every rule applies in this many states near the start, none is dead.
const NEAR_STATE_COUNT: u64 = 16;
/// The maximum number of states that are enumerated only to give a reason.
const MAX_ENUMERATED_STATE_COUNT: u64 = 10_000;

/// Returns why `problem` has no solution. `proof` is the reason of a prover, and `reachable_states` are those that an
/// exhaustive search enumerated. Raises the rule errors of the states that it enumerates.
pub fn explain_unsolvable(
    problem: &SearchProblem,
    proof: Option<String>,
    reachable_states: Option<StateVec>,
) -> Result<String, SearchError> {
    let SearchProblem { instance, compiled, monitor, .. } = *problem;
    let rules = &instance.rules.moves;
    let has_no_dead_rule = || {
        explore_neighborhood(problem, &problem.packed_start, NEAR_STATE_COUNT, monitor)
            .and_then(|near| find_dead_rules(problem, near.states.as_slice(), rules.len(), monitor))
            .is_ok_and(|dead_rules| dead_rules.is_empty())
    };
    if let Some(proof) = &proof
        && compiled.is_error_free()
        && has_no_dead_rule()
    {
        return Ok(proof.clone());
    }

    let reachable_states = match reachable_states {
        Some(states) => states,
        None => match explore_neighborhood(problem, &problem.packed_start, MAX_ENUMERATED_STATE_COUNT, monitor) {
            Ok(Neighborhood { states, is_complete: true }) => states,
            Ok(_) | Err(SearchError::Limit(_)) => {
                return Ok(proof
                    .unwrap_or_else(|| "the start is not among the states from which a goal can be reached".into()));
            }
            Err(error) => return Err(error),
        },
    };
    let reason = proof.unwrap_or_else(|| {
        let state_count = problem.count_concrete_states(reachable_states.as_slice());
        format!("the start reaches {}, and no goal", pluralize(state_count as usize, "state"))
    });
    let dead_rules =
        find_dead_rules(problem, problem.expand_orbits(reachable_states).as_slice(), rules.len(), monitor)?;
    if dead_rules.is_empty() {
        return Ok(reason);
    }
    let labels: Vec<_> = dead_rules.into_iter().map(|rule_index| format!("`{}`", rules[rule_index].label)).collect();
    Ok(format!("{reason}; {} never gave a move", truncate(&labels.join(", "))))
}
