//! A table-driven successor generator for the actions of a task.
//!
//! Actions without preconditions share one lookup table, if it is small enough. For the others, a precondition index
//! finds the applicable actions, whose effects are applied as masks, rotations and lookups on the packed state.

use std::ops::Range;
use std::sync::Arc;

use super::precondition_index::{ApplicableActions, PreconditionIndex};
use super::transitions::{TransitionLabel, Transitions};
use super::unconditional_actions::UnconditionalActionTable;
use crate::base::simd::{specialize_word_count, vectorized};
use crate::task::action::{Action, EffectValue};
use crate::task::layout::{BitField, StateLayout};
use crate::task::states::batch::StateSlice;

pub struct TableGenerator {
    words_per_state: usize,
    /// Indexes the actions that are not in `unconditional_table`.
    precondition_index: PreconditionIndex,
    lookup_cost: usize,
    actions: Vec<CompiledAction>,
    has_error_actions: bool,
    /// At `action_index * words_per_state + word_index`.
    masks: Vec<WordMasks>,
    rotations: Vec<Rotation>,
    lookups: Vec<Lookup>,
    unconditional_table: Option<UnconditionalActionTable>,
}

struct CompiledAction {
    label: TransitionLabel,
    /// If set, a state in which the action is applicable is passed to the interpreter.
    is_error: bool,
    /// Indices in `TableGenerator::rotations`.
    rotations: Range<u32>,
    /// Indices in `TableGenerator::lookups`.
    lookups: Range<u32>,
}

/// Maps a word to `word & keep | set`, which clears the assigned variables and applies the constant effects.
#[derive(Clone, Copy)]
struct WordMasks {
    keep: u64,
    set: u64,
}

/// The copy effects of one action that have the same source word, target word and bit distance.
struct Rotation {
    source_mask: u64,
    source_word: u32,
    target_word: u32,
    /// The number of bits to rotate left.
    distance: u32,
}

/// The effect `target = table[source]`.
struct Lookup {
    source: BitField,
    target: BitField,
    table: Arc<[u32]>,
}

impl TableGenerator {
    pub fn new(actions: &[Action], layout: &StateLayout) -> Self {
        let unconditional_actions: Vec<_> = actions.iter().filter(|action| is_unconditional(action)).collect();
        let unconditional_table = UnconditionalActionTable::new(&unconditional_actions, layout);
        let indexed_actions = (0..actions.len() as u32)
            .filter(|&index| unconditional_table.is_none() || !is_unconditional(&actions[index as usize]))
            .collect();
        let precondition_index = PreconditionIndex::new(actions, indexed_actions, layout);
        let mut generator = Self {
            words_per_state: layout.words_per_state,
            lookup_cost: precondition_index.lookup_cost(),
            precondition_index,
            actions: Vec::new(),
            has_error_actions: actions.iter().any(|action| action.is_error),
            masks: Vec::new(),
            rotations: Vec::new(),
            lookups: Vec::new(),
            unconditional_table,
        };
        for action in actions {
            generator.add_action(action, layout);
        }
        generator
    }

    fn add_action(&mut self, action: &Action, layout: &StateLayout) {
        let first_mask = self.masks.len();
        let first_rotation = self.rotations.len();
        let first_lookup = self.lookups.len();
        self.masks.resize(first_mask + self.words_per_state, WordMasks { keep: u64::MAX, set: 0 });
        for (variable, effect) in &action.effects {
            let target = layout.variables[*variable].bit_field;
            let masks = &mut self.masks[first_mask + target.word_index as usize];
            masks.keep &= !target.mask();
            match effect {
                EffectValue::Constant(value) => masks.set |= u64::from(*value) << target.shift,
                EffectValue::Lookup(source, table) => {
                    self.lookups.push(Lookup {
                        source: layout.variables[*source].bit_field,
                        target,
                        table: table.clone(),
                    });
                }
                EffectValue::Copy(source) => self.add_copy(layout.variables[*source].bit_field, target, first_rotation),
            }
        }
        self.actions.push(CompiledAction {
            label: TransitionLabel::from_action(action),
            is_error: action.is_error,
            rotations: first_rotation as u32..self.rotations.len() as u32,
            lookups: first_lookup as u32..self.lookups.len() as u32,
        });
    }

    /// Adds a copy from `source` to `target` to the action whose rotations start at index `first_rotation`.
    fn add_copy(&mut self, source: BitField, target: BitField, first_rotation: usize) {
        let source_word = source.word_index;
        let target_word = target.word_index;
        let distance = u32::from(target.shift.wrapping_sub(source.shift) % 64);
        let matching_rotation = self.rotations[first_rotation..].iter_mut().find(|rotation| {
            rotation.source_word == source_word && rotation.target_word == target_word && rotation.distance == distance
        });
        match matching_rotation {
            Some(rotation) => rotation.source_mask |= source.mask(),
            None => self.rotations.push(Rotation { source_mask: source.mask(), source_word, target_word, distance }),
        }
    }

    /// Returns the estimated number of table lookups that find the applicable actions of one state.
    pub fn lookup_cost(&self) -> usize {
        self.lookup_cost
    }

    /// Appends the transitions from each of `states` to `transitions`. `applicable` is a scratch buffer.
    pub fn generate_successors(
        &self,
        states: StateSlice,
        transitions: &mut Transitions,
        applicable: &mut ApplicableActions,
    ) {
        generate_vectorized(self, states.as_words(), transitions, applicable);
    }

    #[inline(always)]
    fn apply_indexed_actions(
        &self,
        packed_states: &[u64],
        words_per_state: usize,
        transitions: &mut Transitions,
        applicable: &mut ApplicableActions,
    ) {
        self.precondition_index.find_applicable(packed_states, words_per_state, applicable);
        let is_labeled = transitions.is_labeled();
        // Most tasks have only constant effects, so the loop can skip the `CompiledAction`.
        let needs_only_masks =
            !is_labeled && !self.has_error_actions && self.rotations.is_empty() && self.lookups.is_empty();
        while applicable.len > 0 {
            let mut end = transitions.targets.words.len();
            transitions.targets.words.resize(end + applicable.len * words_per_state, 0);
            let successors = &mut transitions.targets.words[..];
            let masks = &self.masks[..];
            self.precondition_index.visit_next_actions(
                applicable,
                #[inline(always)]
                |parent_index, action_index| {
                    let parent = &packed_states[parent_index as usize * words_per_state..][..words_per_state];
                    let successor = &mut successors[end..][..words_per_state];
                    let action_masks = &masks[action_index as usize * words_per_state..][..words_per_state];
                    for (word_index, WordMasks { keep, set }) in action_masks.iter().enumerate() {
                        successor[word_index] = parent[word_index] & keep | set;
                    }
                    end += words_per_state;
                    if needs_only_masks {
                        return;
                    }
                    let action = &self.actions[action_index as usize];
                    self.apply_copies_and_lookups(action, parent, successor);
                    if action.is_error {
                        transitions.fallback_states.push(parent_index);
                        end -= words_per_state;
                    } else if is_labeled {
                        transitions.labels.push(TransitionLabel { parent_index, ..action.label });
                    }
                },
            );
            transitions.targets.words.truncate(end);
        }
    }

    /// Applies the effects of `action` that read `parent`. Their target variables must be 0 in `successor`.
    #[inline(always)]
    fn apply_copies_and_lookups(&self, action: &CompiledAction, parent: &[u64], successor: &mut [u64]) {
        for rotation in &self.rotations[action.rotations.start as usize..action.rotations.end as usize] {
            let source_bits = parent[rotation.source_word as usize] & rotation.source_mask;
            successor[rotation.target_word as usize] |= source_bits.rotate_left(rotation.distance);
        }
        for Lookup { source, target, table } in
            &self.lookups[action.lookups.start as usize..action.lookups.end as usize]
        {
            successor[target.word_index as usize] |= u64::from(table[source.get(parent) as usize]) << target.shift;
        }
    }
}

/// Returns true if `action` belongs in the `UnconditionalActionTable`.
fn is_unconditional(action: &Action) -> bool {
    action.preconditions.is_empty() && !action.is_error && !action.effects.is_empty()
}

vectorized! {
    fn generate_vectorized(
        generator: &TableGenerator,
        packed_states: &[u64],
        transitions: &mut Transitions,
        applicable: &mut ApplicableActions
    ) {
        let words_per_state = generator.words_per_state;
        if let Some(table) = &generator.unconditional_table {
            specialize_word_count!(
                words_per_state,
                table.generate_successors(packed_states, words_per_state, transitions)
            );
        }
        if !generator.precondition_index.is_empty() {
            specialize_word_count!(
                words_per_state,
                generator.apply_indexed_actions(packed_states, words_per_state, transitions, applicable)
            );
        }
    }
}
