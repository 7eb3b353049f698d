//! Selects the patterns of pattern databases, and projects the task onto them.
//!
//! A projection maps every transition to an abstract transition or a self-loop, so its goal distances are admissible
//! (Culberson and Schaeffer, "Pattern Databases", 1998). If no action changes two pattern variables, each projection
//! is charged only for the actions that change its own, and the distances of disjoint patterns can be added (Korf and
//! Felner, "Disjoint Pattern Database Heuristics", 2002).

use std::collections::BTreeSet;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::pattern_variable::PatternVariable;
use crate::base::cost::Cost;
use crate::base::value_set::ValueSet;
use crate::heuristics::input::HeuristicInput;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::analysis::invariants::CountInvariant;
use crate::task::finite_domain::Task;

/// The maximum number of variables from which a candidate is grown, for each pattern.
const MAX_SEED_COUNT: usize = 32;
/// The affinity of two variables at distance 1. It decreases with the square of the distance.
const MAX_AFFINITY: i64 = 1024;

/// A pattern is a list of indices in `variables`.
pub struct PatternGenerator {
    pub variables: Vec<PatternVariable>,
    /// Whether no action changes two variables other than the blank, so that costs can be partitioned among patterns.
    pub is_additive: bool,
    /// The cost of each non-error action.
    action_costs: Vec<Cost>,
    /// For each of `variables`: the result of `compute_position_distances`.
    position_distances: Vec<Option<Vec<u32>>>,
    /// The index of the blank, which is the last variable. It belongs to every pattern if it fits, and is not charged.
    blank: Option<usize>,
}

/// Candidates are compared by their fields in order, and the greatest is selected.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PatternCandidate {
    /// The total affinity of all pairs of `variables`.
    affinity: i64,
    /// The total farness of `variables`.
    farness: i64,
    variables: Vec<usize>,
}

impl PatternGenerator {
    pub fn new(input: &HeuristicInput) -> Self {
        let HeuristicInput { task, invariants, invariant_values, goals, .. } = input;
        let iter_facts = |variable: VariableId| task.domains[variable].iter().map(move |value| (variable, value));
        let list_counted_facts = |count: &CountInvariant| -> Vec<_> {
            let facts = (0..task.domains.len()).flat_map(iter_facts);
            facts.filter(|&(variable, value)| invariants.get_weight(count, variable, value) > 0).collect()
        };

        // A conserved count of 1 is a piece that occurs exactly once.
        let mut variables = Vec::new();
        let mut blank_count = None;
        for (count, _) in invariants.conserved.iter().zip(invariant_values).filter(|(_, total)| **total == 1) {
            if input.is_blank(count) {
                blank_count.get_or_insert(count);
                continue;
            }
            let facts = list_counted_facts(count);
            if facts.len() > 1 {
                variables.extend(PatternVariable::new(facts, task, goals));
            }
        }
        let piece_positions: ValueSet =
            variables.iter().flat_map(|piece| &piece.facts).map(|&(position, _)| position as u32).collect();
        for (variable, domain) in task.domains.iter().enumerate() {
            if !piece_positions.contains(variable as u32) && domain.len() > 1 {
                variables.extend(PatternVariable::new(iter_facts(variable).collect(), task, goals));
            }
        }

        let action_costs: Vec<_> = task.iter_non_error_actions().map(|action| action.cost).collect();
        let is_additive = (0..action_costs.len()).all(|action_index| changes_at_most_one(&variables, action_index));
        let mut blank = None;
        if let Some(count) = blank_count
            && let Some(blank_variable) = PatternVariable::new(list_counted_facts(count), task, goals)
        {
            blank = Some(variables.len());
            variables.push(blank_variable);
        }
        let position_distances =
            variables.iter().map(|variable| variable.compute_position_distances(task.domains.len())).collect();
        Self { variables, is_additive, action_costs, position_distances, blank }
    }

    /// Greedily forms patterns of at most `max_bits` bits from variables whose goal positions are close. The patterns
    /// are disjoint apart from the blank, and each contains a goal-constrained variable.
    pub fn generate_patterns(&self, max_bits: u32) -> Vec<Vec<usize>> {
        let variable_count = self.blank.unwrap_or(self.variables.len());
        // The sum of a variable's distances from all others. Ties are broken in favor of peripheral variables.
        let compute_farness =
            |variable: usize| (0..variable_count).map(|other| i64::from(self.get_distance(other, variable))).sum();
        let farness: Vec<i64> = (0..variable_count).map(compute_farness).collect();
        let is_goal_constrained: Vec<_> = self.variables.iter().map(PatternVariable::is_goal_constrained).collect();

        // The blank may take at most half of the bits.
        let blank = self.blank.filter(|&blank| self.variables[blank].bit_count() <= max_bits / 2);
        let available_bits = max_bits - blank.map_or(0, |blank| self.variables[blank].bit_count());
        let mut unassigned: Vec<_> =
            (0..variable_count).filter(|&variable| self.variables[variable].bit_count() <= available_bits).collect();
        let mut patterns = Vec::new();
        loop {
            let seeds = unassigned.iter().filter(|&&variable| is_goal_constrained[variable]).take(MAX_SEED_COUNT);
            let candidates = seeds.map(|&seed| self.grow_candidate(seed, &unassigned, available_bits, &farness));
            let Some(best) = candidates.max() else { return patterns };
            unassigned.retain(|variable| !best.variables.contains(variable));
            // With the blank in the lowest bits of the index, most successors are in the same cache line.
            patterns.push(blank.into_iter().chain(best.variables).collect());
        }
    }

    /// Starts from `seed`, and adds the `unassigned` variable with the highest affinity until none fits in `max_bits`.
    fn grow_candidate(&self, seed: usize, unassigned: &[usize], max_bits: u32, farness: &[i64]) -> PatternCandidate {
        let mut candidate = PatternCandidate { affinity: 0, farness: 0, variables: Vec::new() };
        let mut remaining_bits = max_bits;
        let mut next_variable = Some(seed);
        while let Some(variable) = next_variable {
            candidate.affinity += self.compute_affinity(variable, &candidate.variables);
            candidate.farness += farness[variable];
            candidate.variables.push(variable);
            remaining_bits -= self.variables[variable].bit_count();
            next_variable = unassigned
                .iter()
                .copied()
                .filter(|&other| {
                    self.variables[other].bit_count() <= remaining_bits && !candidate.variables.contains(&other)
                })
                .max_by_key(|&other| (self.compute_affinity(other, &candidate.variables), farness[other]));
        }
        candidate
    }

    /// Estimates how much `variable` interacts with `pattern`. Pieces with close goal positions interact the most.
    fn compute_affinity(&self, variable: usize, pattern: &[usize]) -> i64 {
        pattern.iter().map(|&other| MAX_AFFINITY / i64::from(self.get_distance(other, variable).max(1)).pow(2)).sum()
    }

    /// Returns the number of actions that `source` needs from its goal position to that of `target`. If either has
    /// none, returns the difference of the indices.
    fn get_distance(&self, source: usize, target: usize) -> u32 {
        match (&self.position_distances[source], self.variables[target].get_goal_position()) {
            (Some(distances), Some(position)) => distances[position],
            _ => source.abs_diff(target) as u32,
        }
    }

    /// Returns the projection onto `pattern`. Its variable `i` is the pattern variable `pattern[i]`.
    pub fn project_task(&self, pattern: &[usize]) -> Task {
        let domains: Vec<_> = pattern.iter().map(|&variable| self.variables[variable].compute_domain()).collect();
        let mut actions = IndexSet::<Action, RandomState>::default();
        for (action_index, &cost) in self.action_costs.iter().enumerate() {
            let mut add_action = |cost: Cost, get_allowed_values: &dyn Fn(usize) -> ValueSet| {
                let action = self.project_action(action_index, pattern, cost, get_allowed_values);
                actions.extend(action.simplify(&domains).filter(Action::has_effect));
            };
            if !self.is_additive {
                add_action(cost, &|variable| self.variables[variable].compute_applicable_values(action_index));
                continue;
            }
            // There is one case for each variable that the action may change. In that of the blank, no other variable
            // of the pattern changes, and the cost is 0.
            for &changed in pattern {
                let case_cost = if Some(changed) == self.blank { 0 } else { cost };
                add_action(case_cost, &|variable| self.compute_case_values(action_index, variable, changed));
            }
        }
        Task { domains, actions: actions.into_iter().collect() }
    }

    /// Returns the values of `variable` at which the action changes `changed`, and nothing else but the blank.
    fn compute_case_values(&self, action_index: usize, variable: usize, changed: usize) -> ValueSet {
        let pattern_variable = &self.variables[variable];
        if Some(variable) == self.blank {
            return pattern_variable.compute_applicable_values(action_index);
        }
        let changed_values = pattern_variable.compute_changed_values(action_index);
        if variable == changed {
            return changed_values;
        }
        &pattern_variable.compute_applicable_values(action_index) - &changed_values
    }

    /// Projects an action onto `pattern`, with the precondition `get_allowed_values(variable)` on each variable.
    fn project_action(
        &self,
        action_index: usize,
        pattern: &[usize],
        cost: Cost,
        get_allowed_values: &dyn Fn(usize) -> ValueSet,
    ) -> Action {
        let mut action = Action { cost, ..Action::default() };
        for (index, &variable) in pattern.iter().enumerate() {
            let values = get_allowed_values(variable);
            let get_successor = |value: u32| self.variables[variable].get_successor(action_index, value).unwrap_or(0);
            action.effects.push((index, EffectValue::from_fn(index, &values, get_successor)));
            action.preconditions.push((index, values));
        }
        action
    }
}

/// Returns whether the action changes at most one of `variables` in any state. If it can change several, they must
/// need distinct values of one task variable, which are mutually exclusive.
fn changes_at_most_one(variables: &[PatternVariable], action_index: usize) -> bool {
    let mut changeable_count = 0;
    let mut facts = Vec::new();
    for variable in variables {
        let changed_values = variable.compute_changed_values(action_index);
        changeable_count += usize::from(!changed_values.is_empty());
        facts.extend(changed_values.iter().map(|value| variable.facts[value as usize]));
    }
    if changeable_count <= 1 {
        return true;
    }
    let (first_position, _) = facts[0];
    facts.iter().all(|&(position, _)| position == first_position) && BTreeSet::from_iter(&facts).len() == facts.len()
}
