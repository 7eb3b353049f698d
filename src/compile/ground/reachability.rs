//! Relaxed reachability: a fixed point of the values of each slot, in which slots are treated as independent.
//!
//! The relaxation only adds values, so the result contains every value that occurs in a reachable state.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use crate::base::value_set::ValueSet;
use crate::lang::schema::Slot;
use crate::task::action::{Action, EffectValue};

/// A non-cell slot whose domain size is in this range is widened to its full domain as soon as it has two values, which
/// avoids one iteration per value. Rules that can be grounded write only constants to a larger domain, and a table over
/// all its values would be too large.
const WIDENED_DOMAIN_SIZES: RangeInclusive<u64> = 65..=1 << 16;

/// Returns, for each slot, a superset of its values in the states that `actions` reach from `start`.
///
/// A cell that can hold one symbol of a class in `symbol_classes` gets the whole class, because canonicalization
/// renames symbols within a class.
pub fn compute_reachable_domains(
    start: &[u32],
    full_domains: &[ValueSet],
    actions: &[Action],
    symbol_classes: &[Vec<u32>],
    cell_count: usize,
) -> Vec<ValueSet> {
    let symbol_classes: Vec<ValueSet> = symbol_classes.iter().map(|class| class.iter().copied().collect()).collect();
    let widen_values = |slot: Slot, mut values: ValueSet| {
        if slot < cell_count {
            for class in &symbol_classes {
                if class.intersects(&values) {
                    values = &values | class;
                }
            }
        } else if values.len() > 1 && WIDENED_DOMAIN_SIZES.contains(&full_domains[slot].len()) {
            values = full_domains[slot].clone();
        }
        values
    };
    let mut reached: Vec<ValueSet> =
        start.iter().enumerate().map(|(slot, &value)| widen_values(slot, ValueSet::singleton(value))).collect();

    // An action is queued again when a slot on which it depends gains a value. Until it is applicable, it depends on
    // the slot of one unsatisfied precondition. Afterwards it depends on each slot that its effects read.
    let mut blocked_actions: Vec<Vec<usize>> = vec![Vec::new(); start.len()];
    let mut reading_actions: Vec<Vec<usize>> = vec![Vec::new(); start.len()];
    let mut worklist: VecDeque<usize> = (0..actions.len()).collect();
    let mut is_queued = vec![true; actions.len()];
    let mut is_applicable = vec![false; actions.len()];
    while let Some(action_index) = worklist.pop_front() {
        let action = &actions[action_index];
        is_queued[action_index] = false;
        if !is_applicable[action_index] {
            let unsatisfied = action.preconditions.iter().find(|(slot, values)| !values.intersects(&reached[*slot]));
            if let Some(&(slot, _)) = unsatisfied {
                blocked_actions[slot].push(action_index);
                continue;
            }
            is_applicable[action_index] = true;
            for source in action.effects.iter().filter_map(|(_, effect)| effect.source_slot()) {
                reading_actions[source].push(action_index);
            }
        }
        for &(slot, ref effect) in &action.effects {
            let written_values = compute_written_values(action, effect, &reached);
            if written_values.is_subset(&reached[slot]) {
                continue;
            }
            reached[slot] = widen_values(slot, &reached[slot] | &written_values);
            for dependent in blocked_actions[slot].drain(..).chain(reading_actions[slot].iter().copied()) {
                if !is_queued[dependent] {
                    is_queued[dependent] = true;
                    worklist.push_back(dependent);
                }
            }
        }
    }
    reached
}

/// Returns the values that `effect` of `action` can write if each slot has a value in `reached`.
fn compute_written_values(action: &Action, effect: &EffectValue, reached: &[ValueSet]) -> ValueSet {
    let get_source_values = |source: Slot| match action.get_precondition(source) {
        Some(allowed_values) => allowed_values & &reached[source],
        None => reached[source].clone(),
    };
    match effect {
        EffectValue::Constant(value) => ValueSet::singleton(*value),
        EffectValue::Copy(source) => get_source_values(*source),
        EffectValue::Lookup(source, _) => get_source_values(*source).iter().map(|value| effect.apply(value)).collect(),
    }
}
