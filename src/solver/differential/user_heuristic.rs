//! Generates `--estimate` expressions that are admissible by construction, and usually not consistent.

use std::collections::BTreeMap;

use super::goals::format_slot_test;
use super::reference::{Completeness, ReferenceGraph};
use super::rng::TestRng;
use crate::base::cost::Cost;
use crate::lang::instance::Instance;

/// The cap on heuristic values, which is also the value for dead ends.
const MAX_H_VALUE: Cost = 40;
/// The number of slot values that an expression tests. It evaluates to 0 for all others.
const MAX_BRANCH_COUNT: usize = 12;

/// Returns an expression that maps each value of one random slot to the minimum goal distance of the states in
/// `graph` that have it. This is admissible, because the minimum includes the evaluated state.
///
/// Returns `None` if `graph` is incomplete, or if `alike` symbols prevent a test of the slot.
pub fn generate_admissible_heuristic(rng: &TestRng, instance: &Instance, graph: &ReferenceGraph) -> Option<String> {
    let schema = instance.schema();
    if graph.completeness != Completeness::Complete || !schema.alphabet.alike_groups.is_empty() {
        return None;
    }
    let slot = rng.sample_index(schema.slot_count());
    let mut min_distances = BTreeMap::new();
    for (state, distance) in graph.states.iter().zip(graph.compute_goal_distances(instance)) {
        let min_distance = min_distances.entry(state[slot]).or_insert(MAX_H_VALUE);
        *min_distance = distance.unwrap_or(MAX_H_VALUE).min(*min_distance);
    }
    let mut expression = String::new();
    for (value_index, distance) in min_distances.into_iter().take(MAX_BRANCH_COUNT) {
        expression += &format!("{distance} if {} else ", format_slot_test(schema, slot, value_index, "=="));
    }
    Some(expression + "0")
}
