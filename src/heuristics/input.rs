//! What heuristics are derived from.

use super::cache::TableCache;
use crate::base::monitor::ResourceMonitor;
use crate::task::action::Action;
use crate::task::analysis::invariants::{CountInvariant, Invariants};
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;
use crate::task::states::batch::StateSlice;

/// A heuristic that is derived from this input is admissible for every state that has its `invariant_values`.
pub struct HeuristicInput<'a> {
    pub task: &'a Task,
    pub layout: &'a StateLayout,
    pub invariants: &'a Invariants,
    /// Actions without effects, one of which applies to each goal state.
    pub goals: &'a [Action],
    pub start: &'a [u64],
    /// The value of each conserved count in `start`.
    pub invariant_values: Vec<i64>,
    /// A group of symmetries that preserve goal distances, the identity first.
    pub symmetries: &'a [Action],
    /// Present if the search passes a finite `h_cutoff`, and the task can be searched backward.
    pub backward: Option<BackwardInput<'a>>,
    pub cache: &'a TableCache,
    pub monitor: &'a ResourceMonitor<'a>,
}

#[derive(Clone, Copy)]
pub struct BackwardInput<'a> {
    pub inverse_actions: &'a [Action],
    pub goal_states: StateSlice<'a>,
}

impl HeuristicInput<'_> {
    /// Returns true if most moves require a value of `count` in one variable, as they do the blank of a sliding puzzle.
    pub fn is_blank(&self, count: &CountInvariant) -> bool {
        let requires_counted_value = |action: &&Action| {
            action.preconditions.iter().any(|(variable, values)| {
                values.as_singleton().is_some_and(|value| self.invariants.get_weight(count, *variable, value) > 0)
            })
        };
        2 * self.task.iter_non_error_actions().filter(requires_counted_value).count() > self.task.actions.len()
    }
}
