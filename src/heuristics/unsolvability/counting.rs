//! Counting arguments: the start has too many or too few of something whose number no move changes.

use super::certificate::{Certificate, CountMismatch, WeightedSum};
use super::checker::Claim;
use crate::task::analysis::invariants::{CountInvariant, Invariants};

/// The maximum number of mismatches in one certificate.
const MAX_MISMATCH_COUNT: usize = 4;

/// Finds a value that the goal requires, that is outside the domain of its variable, and that `filter` accepts.
pub fn find_unreachable_value(claim: &Claim, filter: impl Fn(usize, u32) -> bool) -> Option<Certificate> {
    claim.goal.preconditions.iter().find_map(|&(variable, ref values)| {
        let value = values.as_singleton()?;
        let is_unreachable = !claim.domains[variable].contains(value) && filter(variable, value);
        is_unreachable.then_some(Certificate::UnreachableValue { variable, value })
    })
}

/// Finds the conserved counts of one orbit that no goal state shares with the start.
pub fn find_count_mismatches(claim: &Claim, invariants: &Invariants) -> Option<Certificate> {
    let mut mismatches = invariants.conserved.iter().filter_map(|count| compare_totals(claim, invariants, count));
    let first = mismatches.next()?;
    let orbit = first.count.orbit;
    let same_orbit = mismatches.filter(|mismatch| mismatch.count.orbit == orbit);
    Some(Certificate::Counts([first].into_iter().chain(same_orbit).take(MAX_MISMATCH_COUNT).collect()))
}

fn compare_totals(claim: &Claim, invariants: &Invariants, count: &CountInvariant) -> Option<CountMismatch> {
    let mut start_total = 0;
    let mut goal_min = 0;
    let mut goal_max = 0;
    for variable in (0..claim.start.len()).filter(|&variable| !invariants.labels[variable].is_empty()) {
        let goal_values = claim.goal.get_allowed_values(variable, claim.domains);
        let weights = goal_values.iter().map(|value| invariants.get_weight(count, variable, value));
        start_total += invariants.get_weight(count, variable, claim.start[variable]);
        goal_min += weights.clone().min()?;
        goal_max += weights.max()?;
    }
    let goal_totals = goal_min..=goal_max;
    if goal_totals.contains(&start_total) {
        return None;
    }
    let list_weights = |(variable, labels): (usize, &Vec<_>)| {
        (0..labels.len() as u32).map(|value| invariants.get_weight(count, variable, value)).collect()
    };
    let weights = invariants.labels.iter().enumerate().map(list_weights).collect();
    let sum = WeightedSum { weights, modulus: None, parities: Vec::new() };
    Some(CountMismatch { sum, count: count.clone(), start_total, goal_totals })
}
