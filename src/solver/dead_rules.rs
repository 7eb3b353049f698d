//! Finds the rules that never give a move.

use super::session::{RunResult, Solver};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::compile::problem::SearchProblem;
use crate::compile::tier::OptimizationLevel;
use crate::lang::instance::Instance;
use crate::search::reachability::{explore_neighborhood, find_dead_rules};

/// The budget for enumerating the reachable states, in steps of the interpreter.
const MAX_STEP_COUNT: u64 = 1 << 20;

impl Solver {
    /// Returns the indices of the rules that a short analysis proves to give no move in any reachable state. Returns
    /// none if that exceeds a limit.
    pub fn find_dead_rules(
        &mut self,
        instance: &Instance,
        monitor: &ResourceMonitor,
    ) -> Result<Vec<usize>, Diagnostic> {
        let start = instance.get_start_or_goal()?;
        let result = self.run_with_recompilation(instance, start, OptimizationLevel::MIN, monitor, |cache, _| {
            let problem = SearchProblem::new(instance, start, &[], &cache.compiled, monitor);
            prove_rules_dead(&problem).map(RunResult::Finished)
        });
        result.or_else(|error| error.into_limit().map(|_| Vec::new()))
    }
}

fn prove_rules_dead(problem: &SearchProblem) -> Result<Vec<usize>, SearchError> {
    let SearchProblem { instance, compiled, monitor, .. } = *problem;
    let rule_count = instance.rules.moves.len();
    let max_state_count = MAX_STEP_COUNT / compiled.estimate_steps_per_state();
    let neighborhood = explore_neighborhood(problem, &problem.packed_start, max_state_count, monitor)?;
    if neighborhood.is_complete {
        return find_dead_rules(problem, neighborhood.states.as_slice(), rule_count, monitor);
    }
    let Some(analysis) = compiled.analysis() else { return Ok(Vec::new()) };
    let mut has_action = vec![false; rule_count];
    for action in &analysis.grounded_rules.actions {
        has_action[action.rule] = true;
    }
    Ok((0..rule_count).filter(|&rule_index| !has_action[rule_index]).collect())
}
