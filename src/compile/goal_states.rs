//! Enumerates the goal states by backtracking, for backward search.
//!
//! The result includes every reachable goal state. It omits only states whose invariant values differ from those of the
//! start, and states in which position variables overlap.

use super::encoding::codec::{StateCodec, VariableEncoding};
use super::problem::SearchProblem;
use crate::base::value_set::ValueSet;
use crate::task::action::{Action, VariableId};
use crate::task::analysis::invariants::Invariants;
use crate::task::analysis::ranking::MAX_COUNTED_DOMAIN_SIZE;

/// The backtracking steps that are allowed for each state of the limit.
const STEPS_PER_STATE: usize = 64;
/// The further steps that are allowed for each variable of each goal.
const STEPS_PER_GOAL_VARIABLE: usize = 4;

impl SearchProblem<'_> {
    /// Returns the packed, canonical goal states, which may include duplicates. Returns `None` if the goals are not
    /// grounded or can raise an error, if there are more than `max_state_count`, or if the step limit is exceeded.
    pub fn enumerate_goal_states(&self, max_state_count: usize) -> Option<Vec<u64>> {
        let compiled = self.compiled;
        let goals = self.goal_conditions.as_ref()?;
        let domains = &compiled.task()?.domains;
        let is_single_state =
            |goal: &Action| (0..domains.len()).all(|variable| goal.get_allowed_values(variable, domains).len() == 1);
        // A single state needs no pruning, and computing the invariants would dominate the run time of a small puzzle.
        let needs_invariants = goals.len() > 1 || !goals.iter().all(is_single_state);
        let invariants = if needs_invariants { compiled.invariants() } else { None };
        let start_facts = compiled.codec.layout.iter_facts(&self.packed_start);
        let mut enumerator = GoalEnumerator {
            codec: &compiled.codec,
            interchangeable_variables: &compiled.symbol_canonicalizer.interchangeable_variables,
            invariants,
            invariant_values: invariants.map_or_default(|invariants| invariants.compute_invariant_values(start_facts)),
            max_state_count,
            remaining_steps: STEPS_PER_STATE * max_state_count + STEPS_PER_GOAL_VARIABLE * domains.len() * goals.len(),
            goal_states: Vec::new(),
        };
        for goal in goals {
            if goal.is_error {
                return None;
            }
            let allowed_values: Vec<_> =
                (0..domains.len()).map(|variable| goal.get_allowed_values(variable, domains)).collect();
            enumerator.enumerate_assignments(&allowed_values)?;
        }
        let mut goal_states = enumerator.goal_states;
        self.canonicalize(&mut goal_states);
        Some(goal_states)
    }
}

struct GoalEnumerator<'a> {
    codec: &'a StateCodec,
    interchangeable_variables: &'a [Vec<VariableId>],
    invariants: Option<&'a Invariants>,
    /// The value of each conserved count in the start. Empty without `invariants`.
    invariant_values: Vec<i64>,
    max_state_count: usize,
    remaining_steps: usize,
    goal_states: Vec<u64>,
}

/// An assignment to a prefix of the variables.
struct PartialAssignment {
    values: Vec<u32>,
    /// The bit fields of the unassigned variables are unspecified.
    packed_state: Vec<u64>,
    /// For each conserved count: the amount that the unassigned variables must add.
    remaining_counts: Vec<i64>,
    /// For each slot: the number of assigned position variables that cover it.
    cover_counts: Vec<i64>,
}

/// Inclusive bounds on what some variables add to a conserved count.
#[derive(Clone, Copy)]
struct CountBounds {
    min: i64,
    max: i64,
}

impl GoalEnumerator<'_> {
    /// Appends each consistent state in which every variable has one of its `allowed_values`. Returns `None` if the
    /// state limit or the step limit is exceeded.
    fn enumerate_assignments(&mut self, allowed_values: &[&ValueSet]) -> Option<()> {
        let mut assignment = PartialAssignment {
            values: Vec::new(),
            packed_state: vec![0; self.codec.layout.words_per_state],
            remaining_counts: self.invariant_values.clone(),
            cover_counts: vec![0; self.codec.default_state.len()],
        };
        let Some(first_values) = allowed_values.first() else {
            return self.append_state(&assignment.packed_state);
        };
        let suffix_bounds = self.compute_suffix_bounds(allowed_values);
        let predecessors = self.find_symmetric_predecessors(allowed_values);

        let mut untried_values = vec![first_values.iter()];
        while let Some(variable) = untried_values.len().checked_sub(1) {
            self.remaining_steps = self.remaining_steps.checked_sub(1)?;
            if let Some(&previous_value) = assignment.values.get(variable) {
                self.unassign_value(&mut assignment, variable, previous_value);
            }
            let Some(value) = untried_values[variable].next() else {
                untried_values.pop();
                continue;
            };
            let is_consistent = self.assign_value(&mut assignment, variable, value, &suffix_bounds[variable + 1]);
            let is_ordered = predecessors[variable].is_none_or(|predecessor| assignment.values[predecessor] < value);
            if is_consistent && is_ordered {
                match allowed_values.get(variable + 1) {
                    Some(next_values) => untried_values.push(next_values.iter()),
                    None => self.append_state(&assignment.packed_state)?,
                }
            }
        }
        Some(())
    }

    /// Returns `None` if there are now more than `max_state_count` states.
    fn append_state(&mut self, packed_state: &[u64]) -> Option<()> {
        self.goal_states.extend_from_slice(packed_state);
        if self.goal_states.len() > self.max_state_count * packed_state.len() {
            return None;
        }
        Some(())
    }

    fn iter_weights(&self, variable: VariableId, value: u32) -> impl Iterator<Item = i64> {
        self.invariants.into_iter().flat_map(move |invariants| invariants.iter_weights(variable, value))
    }

    /// Returns, at index `i`, the bounds of each conserved count over the variables `i..`.
    fn compute_suffix_bounds(&self, allowed_values: &[&ValueSet]) -> Vec<Vec<CountBounds>> {
        let invariant_count = self.invariant_values.len();
        let mut suffix_bounds = vec![vec![CountBounds { min: 0, max: 0 }; invariant_count]; allowed_values.len() + 1];
        if invariant_count == 0 {
            return suffix_bounds;
        }
        for (variable, values) in allowed_values.iter().enumerate().rev() {
            // Weights are 0 or 1, so this is the empty range.
            let mut variable_bounds = vec![CountBounds { min: 1, max: 0 }; invariant_count];
            for value in values.iter().take(MAX_COUNTED_DOMAIN_SIZE) {
                for (bounds, weight) in variable_bounds.iter_mut().zip(self.iter_weights(variable, value)) {
                    bounds.min = bounds.min.min(weight);
                    bounds.max = bounds.max.max(weight);
                }
            }
            for (bounds, later_bounds) in variable_bounds.iter_mut().zip(&suffix_bounds[variable + 1]) {
                bounds.min += later_bounds.min;
                bounds.max += later_bounds.max;
            }
            suffix_bounds[variable] = variable_bounds;
        }
        suffix_bounds
    }

    /// Returns, for each variable, the previous interchangeable variable if both have the same `allowed_values`. Such a
    /// pair needs to be enumerated only in ascending order of value.
    fn find_symmetric_predecessors(&self, allowed_values: &[&ValueSet]) -> Vec<Option<VariableId>> {
        let mut predecessors = vec![None; allowed_values.len()];
        for &[previous, variable] in self.interchangeable_variables.iter().flat_map(|class| class.array_windows()) {
            if allowed_values[previous] == allowed_values[variable] {
                predecessors[variable] = Some(previous);
            }
        }
        predecessors
    }

    /// Extends `assignment`. Returns `false` if a remaining count is outside `later_bounds`, or if the value covers a
    /// cell that is occupied. In either case, `unassign_value` reverts the change.
    fn assign_value(
        &self,
        assignment: &mut PartialAssignment,
        variable: VariableId,
        value: u32,
        later_bounds: &[CountBounds],
    ) -> bool {
        debug_assert_eq!(variable, assignment.values.len());
        let PartialAssignment { values, packed_state, remaining_counts, cover_counts } = assignment;
        let variables = &self.codec.layout.variables;
        values.push(value);
        variables[variable].bit_field.set(packed_state, value);
        for (remaining, weight) in remaining_counts.iter_mut().zip(self.iter_weights(variable, value)) {
            *remaining -= weight;
        }
        let mut is_consistent = remaining_counts
            .iter()
            .zip(later_bounds)
            .all(|(remaining, bounds)| (bounds.min..=bounds.max).contains(remaining));
        if let VariableEncoding::Position { placements, .. } = &self.codec.encodings[variable] {
            for &(cell, _) in &placements[value as usize] {
                cover_counts[cell] += 1;
                // Position variables come last, so the variable that owns the cell is already assigned.
                let owner = self.codec.owning_variables[cell];
                is_consistent &= cover_counts[cell] == 1
                    && owner.is_none_or(|owner| variables[owner].bit_field.get(packed_state) == 0);
            }
        }
        is_consistent
    }

    /// Reverts the last `assign_value`, which assigned `value` to `variable`.
    fn unassign_value(&self, assignment: &mut PartialAssignment, variable: VariableId, value: u32) {
        debug_assert_eq!(variable + 1, assignment.values.len());
        assignment.values.pop();
        for (remaining, weight) in assignment.remaining_counts.iter_mut().zip(self.iter_weights(variable, value)) {
            *remaining += weight;
        }
        if let VariableEncoding::Position { placements, .. } = &self.codec.encodings[variable] {
            for &(cell, _) in &placements[value as usize] {
                assignment.cover_counts[cell] -= 1;
            }
        }
    }
}
