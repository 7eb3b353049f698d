//! Move pruning: sequences of two actions that a search for shortest paths can skip.
//!
//! A sequence is redundant if an earlier one, in the order by length and then by action indices, has the same effects
//! and preconditions that are no stronger. The first shortest path in that order contains no redundant sequence (Holte
//! and Burch, "Automatic Move Pruning for Single-Agent Search", 2014).

use foldhash::HashMap;

use crate::base::value_set::ValueSet;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::finite_domain::Task;

/// Returns, at `first * action_count + second`, whether action `second` after action `first` is inapplicable or
/// redundant. All actions must have the same cost.
pub fn find_redundant_pairs(task: &Task) -> Vec<bool> {
    let Task { domains, actions } = task;
    let mut sequences = SequenceSet { domains, preconditions_by_effects: HashMap::default() };
    sequences.insert_unless_redundant(Action::default());
    for action in actions {
        sequences.insert_unless_redundant(action.clone());
    }
    let mut is_redundant = Vec::with_capacity(actions.len() * actions.len());
    for first in actions {
        for second in actions {
            let pair = first.compose(second, domains);
            is_redundant.push(pair.is_none_or(|pair| !sequences.insert_unless_redundant(pair)));
        }
    }
    is_redundant
}

/// The non-redundant sequences so far, each composed into one action.
struct SequenceSet<'a> {
    domains: &'a [ValueSet],
    preconditions_by_effects: HashMap<Vec<(VariableId, EffectValue)>, Vec<Preconditions>>,
}

type Preconditions = Vec<(VariableId, ValueSet)>;

impl SequenceSet<'_> {
    /// Returns whether `sequence` was inserted.
    fn insert_unless_redundant(&mut self, mut sequence: Action) -> bool {
        let alternatives = self.preconditions_by_effects.entry(std::mem::take(&mut sequence.effects)).or_default();
        let is_implied = |(variable, values): &(VariableId, ValueSet)| {
            sequence.get_allowed_values(*variable, self.domains).is_subset(values)
        };
        if alternatives.iter().any(|preconditions| preconditions.iter().all(is_implied)) {
            return false;
        }
        alternatives.push(sequence.preconditions);
        true
    }
}
