//! Grounds rules for all states that have the pieces of the start state, whether or not they are reachable from it.
//!
//! In such a state, a cell that no action writes and a symbol that no action moves are as in the start state. If the
//! actions conserve symbol counts, the counts are also as in the start state. Non-cell slots take any value.

use super::grounder::{Coverage, GroundedRules, simplify_actions};
use crate::base::monitor::ResourceMonitor;
use crate::base::value_set::ValueSet;
use crate::lang::instance::Instance;
use crate::lang::schema::StateSchema;
use crate::task::action::{Action, EffectValue};

impl GroundedRules {
    /// Grounds the rules for every state that has the pieces of `start`. Returns `None` if grounding fails, or if the
    /// actions assume a position invariant that some of those states violate.
    pub fn for_same_pieces(instance: &Instance, start: &[u32], fuel: i64, monitor: &ResourceMonitor) -> Option<Self> {
        let grounded_rules = Self::with_coverage(instance, start, Coverage::AllStates, fuel, monitor).ok()?;
        grounded_rules.restrict_to_pieces(start, instance.schema())
    }

    /// Narrows the full domains to the states that have the pieces of `start`. Returns `None` if some of those states
    /// may violate a position invariant.
    fn restrict_to_pieces(mut self, start: &[u32], schema: &StateSchema) -> Option<Self> {
        let cell_count = schema.cell_count();
        let mut is_written = vec![false; cell_count];
        let mut movable_symbols = ValueSet::default();
        for action in &self.actions {
            for (cell, effect) in action.effects.iter().filter(|(slot, _)| *slot < cell_count) {
                let written_symbols: ValueSet = match effect.source_slot() {
                    Some(source) => action
                        .get_allowed_values(source, &self.domains)
                        .iter()
                        .map(|value| effect.apply(value))
                        .collect(),
                    None => ValueSet::singleton(effect.apply(0)),
                };
                let overwritten_symbols = action.get_allowed_values(*cell, &self.domains);
                is_written[*cell] = true;
                movable_symbols = &(&movable_symbols | &written_symbols) | overwritten_symbols;
            }
        }
        let conserves_counts = self.conserves_symbol_counts(schema);
        if conserves_counts {
            movable_symbols = &movable_symbols & &start[..cell_count].iter().copied().collect::<ValueSet>();
        }
        if self.position_invariants.iter().any(|invariant| invariant.cell_count > 1 || !conserves_counts) {
            return None;
        }
        for cell in 0..cell_count {
            let is_fixed = !is_written[cell] || !movable_symbols.contains(start[cell]);
            self.domains[cell] = if is_fixed { ValueSet::singleton(start[cell]) } else { movable_symbols.clone() };
        }
        self.actions = simplify_actions(self.actions, &self.domains);
        Some(self)
    }

    /// Returns whether no action changes the number of cells that hold any symbol.
    pub fn conserves_symbol_counts(&self, schema: &StateSchema) -> bool {
        let cell_count = schema.cell_count();
        for action in &self.actions {
            if permutes_cells(action, cell_count) {
                continue;
            }
            for symbol in 0..schema.alphabet.len() as u32 {
                let count_occurrence = |slot, value| i64::from(slot < cell_count && value == symbol);
                if action.compute_delta_range(&self.domains, count_occurrence) != (0, 0) {
                    return false;
                }
            }
        }
        true
    }
}

/// Returns whether the effects of `action` on cells are copies that form a permutation.
fn permutes_cells(action: &Action, cell_count: usize) -> bool {
    let mut sources = Vec::new();
    let mut targets = Vec::new();
    for (target, effect) in action.effects.iter().filter(|(slot, _)| *slot < cell_count) {
        let EffectValue::Copy(source) = effect else { return false };
        sources.push(*source);
        targets.push(*target);
    }
    sources.sort_unstable();
    targets.sort_unstable();
    sources == targets
}
