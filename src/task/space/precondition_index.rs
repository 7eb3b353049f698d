//! A bit-parallel index that finds the applicable actions of a packed state.
//!
//! For each bit range of the state, a table gives the bit set of the actions that the contents of the range allow. The
//! applicable actions are the intersection of those sets. A very large action list is first partitioned by the values
//! of variables on which many actions have a selective precondition.

use std::collections::BTreeMap;

use crate::base::value_set::ValueSet;
use crate::task::action::{Action, VariableId};
use crate::task::layout::{BitField, PackedVariable, StateLayout};

/// The maximum number of actions in a chunk, so that a bit set fits in one 512-bit vector.
const MAX_CHUNK_SIZE: usize = 512;
/// The maximum width of a bit range that combines several variables in one table.
const MAX_RANGE_BITS: u8 = 8;
/// An index of at most this many actions has no switches.
const MAX_ACTIONS_WITHOUT_SWITCH: usize = 4 * MAX_CHUNK_SIZE;
/// A precondition is selective if it allows at most one in this many values of the domain.
const MIN_SELECTIVITY: u64 = 4;
/// A switch must cover at least one in this many of the remaining actions.
const SWITCH_COVERAGE_DIVISOR: usize = 32;
/// The cost of evaluating a switch, in table lookups.
const SWITCH_COST: usize = 4;

#[derive(Default)]
pub struct PreconditionIndex {
    switches: Vec<Switch>,
    /// The chunks of the actions that no switch covers.
    chunks: Vec<ActionChunk>,
    /// The action indices of all chunks, concatenated.
    action_indices: Vec<u32>,
}

/// The actions that have a selective precondition on the variable in `bit_field`.
struct Switch {
    bit_field: BitField,
    chunks_by_value: Vec<Vec<ActionChunk>>,
}

/// The lookup tables for at most `MAX_CHUNK_SIZE` actions.
struct ActionChunk {
    /// The position of the chunk's first action in `action_indices`.
    action_offset: u32,
    /// 1, 2, 4 or 8.
    words_per_set: usize,
    /// Each tested bit range, with the index of the first set of its table.
    tables: Vec<(BitField, usize)>,
    /// The set of all actions of the chunk, followed by the tables.
    sets: Vec<u64>,
}

/// The applicable actions of a batch of states. It is filled and drained without a branch that depends on a state.
#[derive(Default)]
pub struct ApplicableActions {
    masks: Vec<ActionMask>,
    /// The number of valid entries in `masks`. Each of them has a bit set.
    pub len: usize,
}

/// Which of the 64 actions from `action_offset` in `action_indices` are applicable in the state at `state_index`.
#[derive(Clone, Copy, Default)]
struct ActionMask {
    bits: u64,
    state_index: u32,
    action_offset: u32,
}

impl PreconditionIndex {
    /// Indexes the elements of `actions` at `indices`.
    pub fn new(actions: &[Action], mut indices: Vec<u32>, layout: &StateLayout) -> Self {
        let mut action_indices = Vec::new();
        let mut build_chunks = |indices: &[u32], switch_variable: Option<VariableId>| {
            let mut chunks = Vec::new();
            for chunk_indices in indices.chunks(MAX_CHUNK_SIZE) {
                let action_offset = action_indices.len() as u32;
                chunks.push(ActionChunk::new(actions, chunk_indices, action_offset, switch_variable, layout));
                action_indices.extend(chunk_indices);
            }
            chunks
        };

        let mut switches = Vec::new();
        let needs_switches = indices.len() > MAX_ACTIONS_WITHOUT_SWITCH;
        while needs_switches && let Some(variable) = select_switch_variable(actions, &indices, layout) {
            let PackedVariable { bit_field, domain_size } = layout.variables[variable];
            let mut indices_by_value = vec![Vec::new(); domain_size as usize];
            for index in std::mem::take(&mut indices) {
                match actions[index as usize].get_precondition(variable) {
                    Some(values) if is_selective(values, domain_size) => {
                        for value in values.iter() {
                            indices_by_value[value as usize].push(index);
                        }
                    }
                    _ => indices.push(index),
                }
            }
            let chunks_by_value =
                indices_by_value.iter().map(|indices| build_chunks(indices, Some(variable))).collect();
            switches.push(Switch { bit_field, chunks_by_value });
        }
        let chunks = build_chunks(&indices, None);
        Self { switches, chunks, action_indices }
    }

    pub fn is_empty(&self) -> bool {
        self.switches.is_empty() && self.chunks.is_empty()
    }

    /// Estimates the number of table lookups per state.
    pub fn lookup_cost(&self) -> usize {
        let sum_costs = |chunks: &Vec<ActionChunk>| {
            chunks.iter().map(|chunk| chunk.tables.len() + chunk.words_per_set).sum::<usize>()
        };
        let mut cost = sum_costs(&self.chunks);
        for Switch { chunks_by_value, .. } in &self.switches {
            cost += SWITCH_COST + chunks_by_value.iter().map(sum_costs).sum::<usize>() / chunks_by_value.len();
        }
        cost
    }

    /// Replaces the contents of `applicable` with the applicable actions of each of `packed_states`.
    #[inline(always)]
    pub fn find_applicable(&self, packed_states: &[u64], words_per_state: usize, applicable: &mut ApplicableActions) {
        applicable.len = 0;
        let iter_states = || packed_states.chunks_exact(words_per_state).zip(0..);
        for chunk in &self.chunks {
            chunk.append_applicable(iter_states(), applicable);
        }
        for Switch { bit_field, chunks_by_value } in &self.switches {
            for (packed_state, state_index) in iter_states() {
                for chunk in &chunks_by_value[bit_field.get(packed_state) as usize] {
                    chunk.append_applicable(std::iter::once((packed_state, state_index)), applicable);
                }
            }
        }
    }

    /// Removes one action from each mask of `applicable`, and calls `visit(state_index, action_index)` for it. Masks
    /// that become empty are dropped.
    #[inline(always)]
    pub fn visit_next_actions(&self, applicable: &mut ApplicableActions, mut visit: impl FnMut(u32, u32)) {
        let masks = &mut applicable.masks[..applicable.len];
        let mut retained_count = 0;
        for index in 0..masks.len() {
            let ActionMask { bits, state_index, action_offset } = masks[index];
            visit(state_index, self.action_indices[(action_offset + bits.trailing_zeros()) as usize]);
            masks[retained_count] = ActionMask { bits: bits & bits.wrapping_sub(1), state_index, action_offset };
            retained_count += usize::from(masks[retained_count].bits != 0);
        }
        applicable.len = retained_count;
    }
}

fn is_selective(values: &ValueSet, domain_size: u64) -> bool {
    values.len() * MIN_SELECTIVITY <= domain_size
}

/// Returns the variable with the most selective preconditions among the actions at `indices`, or `None` if they are too
/// few for a switch.
fn select_switch_variable(actions: &[Action], indices: &[u32], layout: &StateLayout) -> Option<VariableId> {
    let mut selective_counts = vec![0; layout.variables.len()];
    for (variable, values) in indices.iter().flat_map(|&index| &actions[index as usize].preconditions) {
        if is_selective(values, layout.variables[*variable].domain_size) {
            selective_counts[*variable] += 1;
        }
    }
    let variable = (0..selective_counts.len()).max_by_key(|&variable| selective_counts[variable])?;
    let min_count = MAX_CHUNK_SIZE.max(indices.len() / SWITCH_COVERAGE_DIVISOR);
    (selective_counts[variable] >= min_count).then_some(variable)
}

impl ActionChunk {
    /// Indexes the actions at `indices`. Preconditions on `switch_variable` are ignored, as the switch has tested them.
    fn new(
        actions: &[Action],
        indices: &[u32],
        action_offset: u32,
        switch_variable: Option<VariableId>,
        layout: &StateLayout,
    ) -> Self {
        debug_assert!(indices.len() <= MAX_CHUNK_SIZE);
        let words_per_set = indices.len().div_ceil(64).next_power_of_two();
        let mut full_set = vec![0; words_per_set];
        for bit in 0..indices.len() {
            full_set[bit / 64] |= 1 << (bit % 64);
        }

        // For each tested variable: the set of the actions that each of its values allows.
        let mut sets_by_variable = BTreeMap::new();
        for (bit, &index) in indices.iter().enumerate() {
            for (variable, values) in &actions[index as usize].preconditions {
                if Some(*variable) == switch_variable {
                    continue;
                }
                let PackedVariable { bit_field, domain_size } = layout.variables[*variable];
                let sets = sets_by_variable.entry(*variable).or_insert_with(|| full_set.repeat(1 << bit_field.width));
                for excluded_value in (&ValueSet::from_len(domain_size) - values).iter() {
                    sets[excluded_value as usize * words_per_set + bit / 64] &= !(1 << (bit % 64));
                }
            }
        }

        let mut chunk = Self { action_offset, words_per_set, tables: Vec::new(), sets: full_set.clone() };
        for (bit_range, variables) in layout.group_adjacent_variables(sets_by_variable.keys().copied(), MAX_RANGE_BITS)
        {
            let mut table = full_set.repeat(1 << bit_range.width);
            for variable in variables {
                let variable_sets = &sets_by_variable[&variable];
                for (range_value, set) in table.chunks_exact_mut(words_per_set).enumerate() {
                    let value = layout.extract_value(variable, bit_range, range_value) as usize;
                    for (word, allowed_word) in set.iter_mut().zip(&variable_sets[value * words_per_set..]) {
                        *word &= allowed_word;
                    }
                }
            }
            chunk.tables.push((bit_range, chunk.sets.len() / words_per_set));
            chunk.sets.extend(table);
        }
        chunk
    }

    /// `states` yields each packed state with its index, and must have an exact `size_hint`.
    #[inline(always)]
    fn append_applicable<'s>(
        &self,
        states: impl Iterator<Item = (&'s [u64], u32)>,
        applicable: &mut ApplicableActions,
    ) {
        match self.words_per_set {
            1 => self.intersect_sets::<1>(states, applicable),
            2 => self.intersect_sets::<2>(states, applicable),
            4 => self.intersect_sets::<4>(states, applicable),
            _ => self.intersect_sets::<8>(states, applicable),
        }
    }

    #[inline(always)]
    fn intersect_sets<'s, const WORDS_PER_SET: usize>(
        &self,
        states: impl Iterator<Item = (&'s [u64], u32)>,
        applicable: &mut ApplicableActions,
    ) {
        let sets = self.sets.as_chunks::<WORDS_PER_SET>().0;
        let mut mask_count = applicable.len;
        let max_mask_count = mask_count + states.size_hint().0 * WORDS_PER_SET;
        if applicable.masks.len() < max_mask_count {
            applicable.masks.resize(max_mask_count, ActionMask::default());
        }
        let masks = &mut applicable.masks[..];
        for (packed_state, state_index) in states {
            let mut intersection = sets[0];
            for &(bit_range, first_set) in &self.tables {
                let set = &sets[first_set + bit_range.get(packed_state) as usize];
                for word in 0..WORDS_PER_SET {
                    intersection[word] &= set[word];
                }
            }
            // An empty mask is written too, and the next one overwrites it.
            for (bits, action_offset) in intersection.into_iter().zip((self.action_offset..).step_by(64)) {
                masks[mask_count] = ActionMask { bits, state_index, action_offset };
                mask_count += usize::from(bits != 0);
            }
        }
        applicable.len = mask_count;
    }
}
