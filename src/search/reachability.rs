//! Bounded exploration from the start, and the rules that have no effect in a set of states.

use super::expander::ParallelExpander;
use super::layers::layered_bfs::{LayeredBfs, Retention};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::states::batch::{StateSlice, StateVec};

/// The number of states that are expanded before the rules that fired are removed from the candidates.
const DEAD_RULE_BATCH_SIZE: usize = 1 << 16;

/// The first breadth-first layers from a state.
pub struct Neighborhood {
    pub states: StateVec,
    /// Whether no other state is reachable.
    pub is_complete: bool,
}

/// Expands whole layers from `start` while they are predicted to total at most `max_state_count` states. This raises
/// the rule errors of those states.
pub fn explore_neighborhood(
    space: &dyn StateSpace,
    start: &[u64],
    max_state_count: u64,
    monitor: &ResourceMonitor,
) -> Result<Neighborhood, SearchError> {
    let mut bfs =
        LayeredBfs::new(space, Relation::Successor, StateSlice::from_state(start), Retention::AllLayers, monitor)?;
    while !bfs.frontier().is_empty() && bfs.predict_state_count() <= max_state_count {
        bfs.expand_layer()?;
    }
    Ok(Neighborhood { is_complete: bfs.frontier().is_empty(), states: bfs.take_expanded_states() })
}

/// Returns the indices below `rule_count` of the rules that change none of `states`, in ascending order.
pub fn find_dead_rules(
    space: &dyn StateSpace,
    states: StateSlice,
    rule_count: usize,
    monitor: &ResourceMonitor,
) -> Result<Vec<usize>, SearchError> {
    let mut expander = ParallelExpander::new(space, Relation::Successor, monitor);
    let mut dead_rules: Vec<_> = (0..rule_count).collect();
    for batch in states.chunks(DEAD_RULE_BATCH_SIZE) {
        let mut fired_rules = Vec::new();
        expander.for_each_transition(batch, &mut fired_rules, |source, target, label, output| {
            if source != target && dead_rules.binary_search(&(label.rule as usize)).is_ok() {
                output.push(label.rule.into());
            }
        })?;
        fired_rules.sort_unstable();
        dead_rules.retain(|&rule| fired_rules.binary_search(&(rule as u64)).is_err());
        if dead_rules.is_empty() {
            break;
        }
    }
    Ok(dead_rules)
}
