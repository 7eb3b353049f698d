//! Merges actions that differ only in the symbol that they move. A rule that moves each tile by name then compiles to
//! the same actions as a rule that swaps two cells.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::base::value_set::ValueSet;
use crate::lang::schema::Slot;
use crate::task::action::{Action, EffectValue};

const MIN_ACTIONS_FOR_MERGE: usize = 2;

/// An action that equals a template whose source cell is required to hold `symbol`.
struct Specialization {
    action_index: usize,
    symbol: u32,
}

/// Returns actions with the same transitions as `actions`. Merges greedily, starting with the largest group.
pub fn merge_actions(actions: &[Action], domains: &[ValueSet], cell_count: usize) -> Vec<Action> {
    // Indexed by source cell and template.
    let mut groups = IndexMap::<(Slot, Action), Vec<Specialization>, foldhash::fast::RandomState>::default();
    for (action_index, action) in actions.iter().enumerate() {
        for (source, values) in &action.preconditions {
            if *source < cell_count
                && let Some(symbol) = values.as_singleton()
                && let Some(template) = build_template(action, *source, symbol, cell_count)
            {
                groups.entry((*source, template)).or_default().push(Specialization { action_index, symbol });
            }
        }
    }
    groups.sort_by_cached_key(|_, members| Reverse(members.len()));

    let mut merged_actions = Vec::new();
    let mut is_merged = vec![false; actions.len()];
    for ((source, mut template), mut members) in groups {
        members.retain(|member| !is_merged[member.action_index]);
        if members.len() < MIN_ACTIONS_FOR_MERGE {
            continue;
        }
        for member in &members {
            is_merged[member.action_index] = true;
        }
        template.set_precondition(source, members.iter().map(|member| member.symbol).collect());
        if let Some(action) = template.simplify(domains) {
            merged_actions.push(action);
        }
    }
    let unmerged_actions = actions.iter().zip(is_merged).filter(|(_, is_merged)| !is_merged);
    unmerged_actions.map(|(action, _)| action.clone()).chain(merged_actions).collect()
}

/// Abstracts `action` over the `symbol` that it requires in cell `source`: each write of `symbol` to a cell becomes a
/// copy from `source`, and the precondition on `source` becomes an empty placeholder. Returns `None` if there is no
/// such write.
fn build_template(action: &Action, source: Slot, symbol: u32, cell_count: usize) -> Option<Action> {
    let writes_symbol =
        |(target, value): &(Slot, EffectValue)| *target < cell_count && *value == EffectValue::Constant(symbol);
    if !action.effects.iter().any(writes_symbol) {
        return None;
    }
    let mut template = action.clone();
    template.set_precondition(source, ValueSet::default());
    for effect in &mut template.effects {
        if writes_symbol(effect) {
            effect.1 = EffectValue::Copy(source);
        }
    }
    Some(template)
}
