//! Translates actions over slots to actions over the variables of a codec.
//!
//! A precondition on a cell can be a disjunction over variables, because position variables may cover the cell. The
//! action is then split into disjoint cases.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::codec::{SlotAssignments, StateCodec, VariableEncoding};
use crate::base::value_set::ValueSet;
use crate::lang::schema::Slot;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::analysis::block_systems::BlockSystem;

const INITIAL_PRECONDITION_CAPACITY: usize = 8;

/// States that a certain cell holds `symbol` exactly if the position `variable` has one of `values`.
#[derive(Clone)]
struct Cover {
    variable: VariableId,
    symbol: u32,
    values: ValueSet,
}

/// One alternative for what determines the value of a slot.
#[derive(Clone, Copy)]
enum Occupancy<'a> {
    Covered(&'a Cover),
    /// The slot has the value of its owning variable, or its default value if it has no such variable.
    Uncovered,
}

pub struct ActionTranslator<'a> {
    codec: &'a StateCodec,
    slot_domains: &'a [ValueSet],
    variable_domains: Vec<ValueSet>,
    /// The covers of each slot.
    covers: Vec<SmallVec<Cover, 2>>,
    /// Caches the effects on block variables, by the target variable and the source of each of its slots.
    block_effects: HashMap<(VariableId, SmallVec<Slot, 4>), EffectValue>,
}

impl<'a> ActionTranslator<'a> {
    pub fn new(codec: &'a StateCodec, slot_domains: &'a [ValueSet]) -> Self {
        Self {
            codec,
            slot_domains,
            variable_domains: codec.layout.compute_domains(),
            covers: compute_covers(codec),
            block_effects: HashMap::default(),
        }
    }

    /// Returns `None` if splitting on preconditions yields more than `max_action_count` actions.
    pub fn translate_actions(&mut self, actions: &[Action], max_action_count: usize) -> Option<Vec<Action>> {
        let mut translated = Vec::with_capacity(actions.len());
        for action in actions {
            let preconditions = Vec::with_capacity(INITIAL_PRECONDITION_CAPACITY);
            let mut cases = vec![Action { preconditions, effects: Vec::new(), ..*action }];
            for (slot, allowed_values) in &action.preconditions {
                self.translate_precondition(&mut cases, *slot, allowed_values);
                if translated.len() + cases.len() > max_action_count {
                    return None;
                }
            }
            for case in cases {
                if let Some(case) = self.translate_effects(case, action)
                    && let Some(case) = case.simplify(&self.variable_domains)
                {
                    translated.push(case);
                }
            }
        }
        Some(translated)
    }

    /// Adds to each of `cases` the precondition that `slot` has one of `allowed_values`. Splits a case if that is a
    /// disjunction, and removes the cases that become unsatisfiable.
    fn translate_precondition(&self, cases: &mut Vec<Action>, slot: Slot, allowed_values: &ValueSet) {
        let covers = &self.covers[slot];
        let position_symbols = &self.codec.position_symbols;
        let may_be_uncovered = covers.is_empty() || !self.slot_domains[slot].is_subset(position_symbols);
        // The owning variable of a covered cell encodes the default value. If that value is allowed, the precondition
        // on the owning variable also holds for a covered cell, and no split is needed.
        if may_be_uncovered && allowed_values.contains(self.codec.default_state[slot]) {
            cases.retain_mut(|case| {
                self.require_stored_value(case, slot, allowed_values)
                    && self.exclude_covers(case, slot, |cover| !allowed_values.contains(cover.symbol))
            });
            return;
        }

        let mut alternatives: SmallVec<Occupancy, 4> =
            covers.iter().filter(|cover| allowed_values.contains(cover.symbol)).map(Occupancy::Covered).collect();
        if covers.is_empty() || (may_be_uncovered && !allowed_values.is_subset(position_symbols)) {
            alternatives.push(Occupancy::Uncovered);
        }
        if let [occupancy] = alternatives[..] {
            cases.retain_mut(|case| self.require_occupancy(case, slot, occupancy, allowed_values));
            return;
        }
        for case in std::mem::take(cases) {
            for &occupancy in &alternatives {
                let mut split_case = case.clone();
                if self.require_occupancy(&mut split_case, slot, occupancy, allowed_values) {
                    cases.push(split_case);
                }
            }
        }
    }

    /// Restricts `case` to the states in which `slot` has one of `allowed_values` by way of `occupancy`. Returns false
    /// if `case` becomes unsatisfiable.
    fn require_occupancy(
        &self,
        case: &mut Action,
        slot: Slot,
        occupancy: Occupancy,
        allowed_values: &ValueSet,
    ) -> bool {
        match occupancy {
            Occupancy::Covered(cover) => {
                self.narrow_precondition(case, cover.variable, |values| values & &cover.values)
                    && self.exclude_covers(case, slot, |other| other.variable != cover.variable)
                    && self.require_stored_value(case, slot, &ValueSet::singleton(self.codec.default_state[slot]))
            }
            Occupancy::Uncovered => {
                self.require_stored_value(case, slot, allowed_values) && self.exclude_covers(case, slot, |_| true)
            }
        }
    }

    /// Restricts `case` to the states in which `slot`, ignoring position variables, has one of `allowed_values`.
    /// Returns false if `case` becomes unsatisfiable.
    fn require_stored_value(&self, case: &mut Action, slot: Slot, allowed_values: &ValueSet) -> bool {
        let Some(variable) = self.codec.owning_variables[slot] else {
            return allowed_values.contains(self.codec.default_state[slot]);
        };
        let encoding = &self.codec.encodings[variable];
        // If the value indices are `0..len`, the encoding is the identity.
        if let VariableEncoding::Slot { value_indices, .. } = encoding
            && value_indices.end() == value_indices.len()
        {
            return self.narrow_precondition(case, variable, |values| values & allowed_values);
        }
        let is_allowed = |value: u32| {
            let assignments = encoding.get_assignments(value);
            assignments.iter().any(|&(target, value_index)| target == slot && allowed_values.contains(value_index))
        };
        self.narrow_precondition(case, variable, |values| values.filter(is_allowed))
    }

    /// Restricts `case` to the states in which no cover of `slot` that satisfies `is_excluded` holds. Returns false if
    /// `case` becomes unsatisfiable.
    fn exclude_covers(&self, case: &mut Action, slot: Slot, is_excluded: impl Fn(&Cover) -> bool) -> bool {
        for cover in &self.covers[slot] {
            if is_excluded(cover) && !self.narrow_precondition(case, cover.variable, |values| values - &cover.values) {
                return false;
            }
        }
        true
    }

    /// Applies `narrow` to the values that `case` allows for `variable`. Returns false if no value remains.
    fn narrow_precondition(
        &self,
        case: &mut Action,
        variable: VariableId,
        narrow: impl FnOnce(&ValueSet) -> ValueSet,
    ) -> bool {
        let values = narrow(case.get_allowed_values(variable, &self.variable_domains));
        let is_satisfiable = !values.is_empty();
        case.set_precondition(variable, values);
        is_satisfiable
    }

    /// Adds the effects of `action` to `case`. Returns `None` if `case` is never applicable.
    fn translate_effects(&mut self, mut case: Action, action: &Action) -> Option<Action> {
        let codec = self.codec;
        for (slot, effect) in &action.effects {
            let Some(variable) = codec.owning_variables[*slot] else { continue };
            let source_variable = effect.source_slot().and_then(|source| codec.owning_variables[source]);
            let value = match (&codec.encodings[variable], source_variable) {
                (VariableEncoding::Slot { value_indices, .. }, _) => {
                    self.translate_slot_effect(&case, effect, value_indices, source_variable)
                }
                // The effect on a block is translated once, at its first slot.
                (VariableEncoding::Block(block), Some(source_variable)) if block.slots[0] == *slot => {
                    self.translate_block_effect(action, variable, block, source_variable)?
                }
                _ => continue,
            };
            case.effects.push((variable, value));
        }
        for variable in self.find_affected_positions(&case, action) {
            let compute_successor = |value: u32| self.compute_successor_placement(action, variable, value);
            let has_successor = |value: u32| compute_successor(value).is_some();
            if !self.narrow_precondition(&mut case, variable, |values| values.filter(has_successor)) {
                return None;
            }
            let allowed_values = case.get_allowed_values(variable, &self.variable_domains);
            let value = EffectValue::from_fn(variable, allowed_values, |value| compute_successor(value).unwrap_or(0));
            case.effects.push((variable, value));
        }
        case.effects.sort_unstable_by_key(|&(variable, _)| variable);
        Some(case)
    }

    /// Translates `effect` on a slot whose variable encodes `target_values`. `source_variable` owns the slot that the
    /// effect reads. A value outside `target_values`, such as a position symbol, is encoded as 0.
    fn translate_slot_effect(
        &self,
        case: &Action,
        effect: &EffectValue,
        target_values: &ValueSet,
        source_variable: Option<VariableId>,
    ) -> EffectValue {
        let encode_result = |source_value_index: u32| target_values.rank(effect.apply(source_value_index)).unwrap_or(0);
        let Some(source_variable) = source_variable else {
            return EffectValue::Constant(encode_result(0));
        };
        let source_encoding = &self.codec.encodings[source_variable];
        if let VariableEncoding::Slot { value_indices, .. } = source_encoding
            && value_indices == target_values
            && matches!(effect, EffectValue::Copy(_))
        {
            return EffectValue::Copy(source_variable);
        }
        let source_values = case.get_allowed_values(source_variable, &self.variable_domains);
        EffectValue::from_fn(source_variable, source_values, |value| {
            encode_result(source_encoding.get_assignments(value)[0].1)
        })
    }

    /// Translates the effects of `action` on `block`, which `variable` encodes, to a function of `source_variable`.
    /// Returns `None` unless every slot of the block is written from another slot.
    fn translate_block_effect(
        &mut self,
        action: &Action,
        variable: VariableId,
        block: &BlockSystem,
        source_variable: VariableId,
    ) -> Option<EffectValue> {
        let source_slots =
            block.slots.iter().map(|&slot| action.get_effect(slot)?.source_slot()).collect::<Option<_>>()?;
        let effect = self.block_effects.entry((variable, source_slots)).or_insert_with_key(|(_, source_slots)| {
            EffectValue::from_fn(source_variable, &self.variable_domains[source_variable], |value| {
                let assignments = self.codec.encodings[source_variable].get_assignments(value);
                let block_values: SmallVec<u32, 4> = source_slots
                    .iter()
                    .filter_map(|source| assignments.iter().find(|(slot, _)| slot == source))
                    .map(|&(_, value_index)| value_index)
                    .collect();
                block.values.get_index_of(&block_values).unwrap_or(0) as u32
            })
        });
        Some(effect.clone())
    }

    /// Returns, in ascending order, the position variables whose symbols `action` writes or may overwrite in `case`.
    fn find_affected_positions(&self, case: &Action, action: &Action) -> SmallVec<VariableId, 4> {
        let mut variables = SmallVec::new();
        for (slot, effect) in &action.effects {
            for cover in &self.covers[*slot] {
                if *effect == EffectValue::Constant(cover.symbol)
                    || cover.values.intersects(case.get_allowed_values(cover.variable, &self.variable_domains))
                {
                    variables.push(cover.variable);
                }
            }
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Returns the value of the position `variable` after `action`, given its `value` before. Returns `None` if the
    /// resulting cells are not a placement.
    fn compute_successor_placement(&self, action: &Action, variable: VariableId, value: u32) -> Option<u32> {
        let VariableEncoding::Position { symbols, placements } = &self.codec.encodings[variable] else {
            unreachable!("variable {variable} covers a cell but is not a position variable")
        };
        let mut placement: SlotAssignments =
            placements[value as usize].iter().copied().filter(|&(cell, _)| action.get_effect(cell).is_none()).collect();
        for (slot, effect) in &action.effects {
            // Every effect on a cell that has covers is a constant.
            let symbol = effect.apply(0);
            if !self.covers[*slot].is_empty() && symbols.contains(symbol) {
                placement.push((*slot, symbol));
            }
        }
        placement.sort_unstable();
        placements.get_index_of(&placement).map(|index| index as u32)
    }
}

/// Returns the covers of each slot.
fn compute_covers(codec: &StateCodec) -> Vec<SmallVec<Cover, 2>> {
    let mut covers = vec![SmallVec::<Cover, 2>::new(); codec.default_state.len()];
    for (variable, encoding) in codec.encodings.iter().enumerate() {
        let VariableEncoding::Position { placements, .. } = encoding else { continue };
        for (value, placement) in (0..).zip(placements) {
            for &(cell, symbol) in placement {
                match covers[cell].iter_mut().rfind(|cover| cover.variable == variable && cover.symbol == symbol) {
                    Some(cover) => cover.values = &cover.values | &ValueSet::singleton(value),
                    None => covers[cell].push(Cover { variable, symbol, values: ValueSet::singleton(value) }),
                }
            }
        }
    }
    covers
}
