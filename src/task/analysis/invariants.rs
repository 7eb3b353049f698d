//! Counting invariants: counts of facts that no action changes, or that every action changes by the same amount.
//!
//! A candidate is accepted only if its change is the same for every action in every state that meets the action's
//! preconditions, so it holds on every path by induction.

use std::collections::BTreeSet;

use crate::base::union_find::UnionFind;
use crate::task::action::{Action, VariableId};
use crate::task::finite_domain::Task;

/// Only the labels below this are candidates.
const MAX_LABEL_COUNT: u32 = 128;
/// The maximum number of non-conserved labels that are tried in pairs.
const MAX_PAIRED_LABEL_COUNT: usize = 16;

/// The number of variables whose value has one of `labels`.
#[derive(Clone, Debug, PartialEq)]
pub struct CountInvariant {
    pub labels: Vec<u32>,
    /// The orbit whose variables are counted, or `None` for all variables.
    pub orbit: Option<u32>,
}

impl CountInvariant {
    /// Returns text such as `'a' or 'b'`. `label_names` is indexed by label.
    pub fn format_name(&self, label_names: &[String]) -> String {
        self.labels.iter().map(|&label| format!("'{}'", label_names[label as usize])).collect::<Vec<_>>().join(" or ")
    }
}

pub struct Invariants {
    /// For each variable and value: the label of the symbol or piece that it represents, if that can be counted.
    pub labels: Vec<Vec<Option<u32>>>,
    /// For each variable: the least variable of its orbit. An effect's source and target are in the same orbit.
    pub orbits: Vec<u32>,
    pub conserved: Vec<CountInvariant>,
    /// A count that every action changes by the same nonzero amount, so that each state occurs at only one depth.
    pub depth_invariant: Option<CountInvariant>,
}

impl Invariants {
    /// Tests the count of each label, in total and per orbit, and then pairs of the labels that are not conserved.
    pub fn new(task: &Task, labels: Vec<Vec<Option<u32>>>) -> Self {
        let label_count = labels.iter().flatten().flatten().max().map_or(0, |max_label| max_label + 1);
        let orbits = compute_orbits(task, labels.len());
        let mut invariants = Self { labels, orbits, conserved: Vec::new(), depth_invariant: None };
        let mut non_conserved_labels = Vec::new();
        for label in 0..label_count.min(MAX_LABEL_COUNT) {
            let count = CountInvariant { labels: vec![label], orbit: None };
            let delta = invariants.compute_uniform_delta(task, &count);
            if delta == Some(0) {
                let counts = invariants.split_count_by_orbit(task, label).unwrap_or(vec![count]);
                invariants.conserved.extend(counts);
                continue;
            }
            if delta.is_some() && invariants.depth_invariant.is_none() {
                invariants.depth_invariant = Some(count);
            }
            non_conserved_labels.push(label);
        }
        non_conserved_labels.truncate(MAX_PAIRED_LABEL_COUNT);
        invariants.add_conserved_pairs(task, non_conserved_labels);
        invariants
    }

    /// Greedily matches `labels` into disjoint pairs whose joint count is conserved.
    fn add_conserved_pairs(&mut self, task: &Task, mut labels: Vec<u32>) {
        while let Some(label) = labels.pop() {
            let create_pair = |partner: u32| CountInvariant { labels: vec![partner, label], orbit: None };
            let Some(index) = labels.iter().position(|&partner| self.is_conserved(task, &create_pair(partner))) else {
                continue;
            };
            let pair = create_pair(labels.remove(index));
            // A count that depends on no variable's value is trivially constant.
            let depends_on = |variable: VariableId| {
                (1..self.labels[variable].len() as u32)
                    .any(|value| self.get_weight(&pair, variable, value) != self.get_weight(&pair, variable, 0))
            };
            if (0..self.labels.len()).any(depends_on) {
                self.conserved.push(pair);
            }
        }
    }

    /// Returns the count of `label` in each orbit where it can occur, if there are several and all are conserved.
    fn split_count_by_orbit(&self, task: &Task, label: u32) -> Option<Vec<CountInvariant>> {
        let variables = (0..self.labels.len()).filter(|&variable| self.labels[variable].contains(&Some(label)));
        let orbits: BTreeSet<u32> = variables.map(|variable| self.orbits[variable]).collect();
        if orbits.len() <= 1 {
            return None;
        }
        let counts: Vec<_> =
            orbits.into_iter().map(|orbit| CountInvariant { labels: vec![label], orbit: Some(orbit) }).collect();
        counts.iter().all(|count| self.is_conserved(task, count)).then_some(counts)
    }

    fn is_conserved(&self, task: &Task, count: &CountInvariant) -> bool {
        self.compute_uniform_delta(task, count) == Some(0)
    }

    /// Returns the amount that every action adds to `count`, or `None` if it depends on the action or the state.
    fn compute_uniform_delta(&self, task: &Task, count: &CountInvariant) -> Option<i64> {
        let mut delta_ranges = task.iter_non_error_actions().map(|action| {
            action.compute_delta_range(&task.domains, |variable, value| self.get_weight(count, variable, value))
        });
        let (min_delta, max_delta) = delta_ranges.next().unwrap_or((0, 0));
        let is_uniform = min_delta == max_delta && delta_ranges.all(|range| range == (min_delta, max_delta));
        is_uniform.then_some(min_delta)
    }

    pub fn get_label(&self, variable: VariableId, value: u32) -> Option<u32> {
        self.labels[variable].get(value as usize).copied().flatten()
    }

    /// Returns 1 if `count` counts `value` of `variable`, and 0 otherwise.
    pub fn get_weight(&self, count: &CountInvariant, variable: VariableId, value: u32) -> i64 {
        let is_counted = self.get_label(variable, value).is_some_and(|label| count.labels.contains(&label))
            && count.orbit.is_none_or(|orbit| orbit == self.orbits[variable]);
        is_counted.into()
    }

    /// Iterates over the weight of a fact in each conserved count.
    pub fn iter_weights(&self, variable: VariableId, value: u32) -> impl Iterator<Item = i64> {
        self.conserved.iter().map(move |count| self.get_weight(count, variable, value))
    }

    /// Returns the value of each conserved count in the state that consists of `facts`.
    pub fn compute_invariant_values(&self, facts: impl Iterator<Item = (VariableId, u32)> + Clone) -> Vec<i64> {
        let sum_weights = |count| facts.clone().map(|(variable, value)| self.get_weight(count, variable, value)).sum();
        self.conserved.iter().map(sum_weights).collect()
    }

    /// Returns the variables of each orbit that has more than one, in ascending order.
    pub fn collect_nontrivial_orbits(&self) -> Vec<Vec<VariableId>> {
        let mut variables: Vec<_> = (0..self.orbits.len()).collect();
        variables.sort_by_key(|&variable| self.orbits[variable]);
        let orbits = variables.chunk_by(|&left, &right| self.orbits[left] == self.orbits[right]);
        orbits.filter(|orbit| orbit.len() > 1).map(<[_]>::to_vec).collect()
    }

    /// Returns, for each variable, the source variable whose label it has after `action`, or `None` if there is none.
    /// No source occurs twice, and a variable that `action` does not write is its own source.
    pub fn compute_permutation(&self, action: &Action, task: &Task) -> Vec<Option<VariableId>> {
        let mut sources: Vec<_> = (0..self.labels.len()).map(Some).collect();
        let mut unmatched_sources: Vec<_> = action.effects.iter().map(|(target, _)| *target).collect();
        // An effect that reads a variable has only one possible source, so it is matched before the constant effects.
        let (reading_effects, constant_effects): (Vec<_>, Vec<_>) =
            action.effects.iter().partition(|(_, effect)| effect.source_slot().is_some());
        for (target, effect) in reading_effects.into_iter().chain(constant_effects) {
            let is_source = |&candidate: &VariableId| {
                let preserves_label = |value: u32| {
                    self.get_label(candidate, value)
                        .is_some_and(|label| self.get_label(*target, effect.apply(value)) == Some(label))
                };
                effect.source_slot().is_none_or(|source| source == candidate)
                    && action.get_allowed_values(candidate, &task.domains).iter().all(preserves_label)
            };
            sources[*target] =
                unmatched_sources.iter().position(is_source).map(|index| unmatched_sources.swap_remove(index));
        }
        sources
    }
}

/// Returns the least variable of each variable's orbit.
fn compute_orbits(task: &Task, variable_count: usize) -> Vec<u32> {
    let mut orbits = UnionFind::new(variable_count);
    for (target, effect) in task.actions.iter().flat_map(|action| &action.effects) {
        if let Some(source) = effect.source_slot() {
            orbits.union(*target, source);
        }
    }
    orbits.into_representatives().into_iter().map(|variable| variable as u32).collect()
}
