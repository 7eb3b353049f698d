//! A minimal perfect hash function for the states with given invariant values, so that a bitmap can store a state set.
//!
//! The states are the paths of a layered decision diagram, with one layer per variable. A node is the part of each
//! conserved count that the remaining variables must supply. The rank of a state is the number of lexicographically
//! smaller paths. This covers permutations, multiset permutations, mixed-radix numbers and their products.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::invariants::Invariants;
use crate::base::simd::{specialize_word_count, vectorized};
use crate::task::action::VariableId;
use crate::task::layout::{BitField, StateLayout};

/// The low bits of a table entry, which hold the offset of a row in the next table.
const ROW_OFFSET_BITS: u32 = 24;
/// The exclusive limit on the state count, so that a rank and a row offset fit in one `u64`.
const MAX_STATE_COUNT: u64 = 1 << (u64::BITS - ROW_OFFSET_BITS);
const MAX_EDGE_COUNT: usize = 1 << 20;
/// No invariant distinguishes the values of a variable with a larger domain.
pub const MAX_COUNTED_DOMAIN_SIZE: usize = 256;

/// Limits on one table of a `Ranker`. The table of a single variable may exceed them.
const MAX_TABLE_ENTRY_COUNT: usize = 1 << 16;
const MAX_ROW_LENGTH: usize = 1 << 12;
const MAX_VARIABLES_PER_TABLE: usize = 16;

pub struct RankingDiagram<'a> {
    layout: &'a StateLayout,
    /// For each variable, at `node * domain_size + value`: the successor node in the next layer, if there is one.
    edges: Vec<Vec<Option<u32>>>,
    /// For each layer and node: the number of paths to the accepting node. The last layer has no variable.
    path_counts: Vec<Vec<u64>>,
}

impl<'a> RankingDiagram<'a> {
    /// Builds the diagram of the states with the invariant values of `packed_state`. Returns `None` if it exceeds
    /// `MAX_STATE_COUNT` or `MAX_EDGE_COUNT`, or if the invariant values do not fit in a `u128`.
    pub fn new(layout: &'a StateLayout, invariants: Option<&Invariants>, packed_state: &[u64]) -> Option<Self> {
        if let Some(invariants) = invariants
            && count_rearrangements(layout, invariants, packed_state) >= MAX_STATE_COUNT as f64
        {
            return None;
        }
        Self::with_value_filter(layout, invariants, packed_state, |_, _| true)
    }

    /// Like `new`, but only for the states whose facts all satisfy `is_allowed(variable, value)`.
    pub fn with_value_filter(
        layout: &'a StateLayout,
        invariants: Option<&Invariants>,
        packed_state: &[u64],
        is_allowed: impl Fn(VariableId, u32) -> bool,
    ) -> Option<Self> {
        let totals = invariants
            .map_or_default(|invariants| invariants.compute_invariant_values(layout.iter_facts(packed_state)));
        let packing = CountPacking::new(&totals)?;
        let pack_weights = |variable: VariableId, value: u32| {
            invariants.map_or(0, |invariants| packing.pack_counts(invariants.iter_weights(variable, value)))
        };

        let root = packing.pack_counts(totals.iter().copied()) | packing.guard_mask;
        let mut nodes = IndexSet::<u128, RandomState>::from_iter([root]);
        let mut edges = Vec::new();
        let mut remaining_edge_count = MAX_EDGE_COUNT;
        for (variable, packed_variable) in layout.variables.iter().enumerate() {
            let domain_size = packed_variable.domain_size as usize;
            remaining_edge_count = remaining_edge_count.checked_sub(nodes.len() * domain_size)?;
            let weights_by_value: Vec<Option<u128>> = (0..domain_size as u32)
                .map(|value| is_allowed(variable, value).then(|| pack_weights(variable, value)))
                .collect();
            let mut next_nodes = IndexSet::default();
            let mut layer_edges = Vec::with_capacity(nodes.len() * domain_size);
            for &node in &nodes {
                for weights in &weights_by_value {
                    let successor = weights.and_then(|weights| packing.subtract_counts(node, weights));
                    layer_edges.push(successor.map(|successor| next_nodes.insert_full(successor).0 as u32));
                }
            }
            edges.push(layer_edges);
            nodes = next_nodes;
        }

        // The accepting node is the one in which every remaining count is 0.
        let terminal_path_counts = nodes.iter().map(|&node| u64::from(node == packing.guard_mask)).collect();
        let path_counts = count_paths(layout, &edges, terminal_path_counts);
        let diagram = Self { layout, edges, path_counts };
        (diagram.state_count() < MAX_STATE_COUNT).then_some(diagram)
    }

    pub fn state_count(&self) -> u64 {
        self.path_counts[0][0]
    }

    /// Compiles the diagram into lookup tables that each cover several adjacent variables.
    pub fn build_ranker(&self) -> Ranker {
        let groups = self.group_variables();
        let mut tables = Vec::new();
        for (index, (bit_range, variables)) in groups.iter().enumerate() {
            let next_width = groups.get(index + 1).map_or(0, |(next_range, _)| next_range.width);
            let entry_count = self.path_counts[variables[0]].len() << bit_range.width;
            let compute_entry = |entry_index: usize| match self.follow_edges(*bit_range, variables, entry_index) {
                Some((rank_increment, node)) => rank_increment << ROW_OFFSET_BITS | (node as u64) << next_width,
                None => 0,
            };
            tables.push(RankTable { bit_range: *bit_range, entries: (0..entry_count).map(compute_entry).collect() });
        }
        // Trailing variables that the earlier ones determine add nothing to the rank.
        while tables.last().is_some_and(|table| table.entries.iter().all(|entry| entry >> ROW_OFFSET_BITS == 0)) {
            tables.pop();
        }
        Ranker { state_count: self.state_count(), words_per_state: self.layout.words_per_state, tables }
    }

    /// Returns the bit range and the variables of each table.
    fn group_variables(&self) -> Vec<(BitField, Vec<VariableId>)> {
        let variable_count = self.layout.variables.len();
        let mut groups = Vec::new();
        let mut first_variable = 0;
        while first_variable < variable_count {
            let node_count = self.path_counts[first_variable].len();
            let max_width = (MAX_TABLE_ENTRY_COUNT / node_count).clamp(1, MAX_ROW_LENGTH).ilog2() as u8;
            let candidates = first_variable..variable_count.min(first_variable + MAX_VARIABLES_PER_TABLE);
            let (bit_range, variables) = self.layout.group_adjacent_variables(candidates, max_width).swap_remove(0);
            first_variable += variables.len();
            groups.push((bit_range, variables));
        }
        groups
    }

    /// Follows the path that `entry_index` encodes: a node, above the contents of the `bit_range` of `variables`.
    /// Returns the rank increment and the final node, or `None` if the diagram has no such path.
    fn follow_edges(&self, bit_range: BitField, variables: &[VariableId], entry_index: usize) -> Option<(u64, usize)> {
        let mut node = entry_index >> bit_range.width;
        let mut rank_increment = 0;
        for &variable in variables {
            let value = self.layout.extract_value(variable, bit_range, entry_index) as usize;
            let domain_size = self.layout.variables[variable].domain_size as usize;
            let node_edges = &self.edges[variable][node * domain_size..][..domain_size];
            node = (*node_edges.get(value)?)? as usize;
            rank_increment += self.count_smaller_paths(variable, node_edges, value);
        }
        Some((rank_increment, node))
    }

    /// Returns the number of paths that start with one of `node_edges` for a value less than `value`.
    fn count_smaller_paths(&self, variable: VariableId, node_edges: &[Option<u32>], value: usize) -> u64 {
        let get_path_count = |edge: &Option<u32>| edge.map_or(0, |node| self.path_counts[variable + 1][node as usize]);
        if node_edges.len() > MAX_COUNTED_DOMAIN_SIZE {
            // All values lead to the same node.
            return get_path_count(&node_edges[0]) * value as u64;
        }
        node_edges[..value].iter().map(get_path_count).sum()
    }
}

/// Returns the number of states that result from permuting the labels of `packed_state` among variables with the same
/// orbit, labels and domain size. This product of multinomial coefficients is a cheap lower bound on the state count.
fn count_rearrangements(layout: &StateLayout, invariants: &Invariants, packed_state: &[u64]) -> f64 {
    let mut class_sizes = HashMap::default();
    let mut multiplicities = HashMap::default();
    let mut rearrangement_count = 1.0;
    for (variable, value) in layout.iter_facts(packed_state) {
        let mut labels = invariants.labels[variable].clone();
        labels.sort_unstable();
        let class = (invariants.orbits[variable], labels, layout.variables[variable].domain_size);
        let label_or_value = invariants.get_label(variable, value).ok_or(value);
        let class_size = class_sizes.entry(class.clone()).or_insert(0.0);
        let multiplicity = multiplicities.entry((class, label_or_value)).or_insert(0.0);
        *class_size += 1.0;
        *multiplicity += 1.0;
        rearrangement_count *= *class_size / *multiplicity;
    }
    rearrangement_count
}

/// Returns the path counts of all layers, given those of the last. The counts saturate.
fn count_paths(layout: &StateLayout, edges: &[Vec<Option<u32>>], terminal_path_counts: Vec<u64>) -> Vec<Vec<u64>> {
    let mut path_counts = vec![terminal_path_counts];
    for (layer_edges, variable) in edges.iter().zip(&layout.variables).rev() {
        let next_counts = &path_counts[path_counts.len() - 1];
        let sum_successors = |node_edges: &[Option<u32>]| {
            node_edges.iter().flatten().map(|&node| next_counts[node as usize]).fold(0, u64::saturating_add)
        };
        path_counts.push(layer_edges.chunks(variable.domain_size as usize).map(sum_successors).collect());
    }
    path_counts.reverse();
    path_counts
}

/// A layout of several counts in one `u128`. Above each count is a guard bit, which an underflow clears.
struct CountPacking {
    shifts: Vec<u32>,
    guard_mask: u128,
}

impl CountPacking {
    /// Returns `None` if counts up to `totals` do not fit.
    fn new(totals: &[i64]) -> Option<Self> {
        let mut packing = Self { shifts: Vec::new(), guard_mask: 0 };
        let mut used_bits = 0;
        for &total in totals {
            let width = (total as u128 + 1).next_power_of_two().ilog2();
            packing.guard_mask |= 1u128.checked_shl(used_bits + width)?;
            packing.shifts.push(used_bits);
            used_bits += width + 1;
        }
        Some(packing)
    }

    /// Packs `counts` without the guard bits.
    fn pack_counts(&self, counts: impl Iterator<Item = i64>) -> u128 {
        counts.zip(&self.shifts).map(|(count, shift)| (count as u128) << shift).sum()
    }

    /// Subtracts `weights` of 0 or 1 from `node`, whose guard bits are set. Returns `None` if a count underflows.
    fn subtract_counts(&self, node: u128, weights: u128) -> Option<u128> {
        let difference = node - weights;
        (difference & self.guard_mask == self.guard_mask).then_some(difference)
    }
}

/// Maps the states of a `RankingDiagram` one-to-one onto `0..state_count`.
pub struct Ranker {
    pub state_count: u64,
    words_per_state: usize,
    tables: Vec<RankTable>,
}

struct RankTable {
    bit_range: BitField,
    /// One row per node, indexed by the contents of `bit_range`. An entry is a rank increment, above the offset of the
    /// successor node's row in the next table.
    entries: Vec<u64>,
}

impl Ranker {
    /// Replaces the contents of `ranks` with the rank of each of `packed_states`.
    pub fn rank_states(&self, packed_states: &[u64], ranks: &mut Vec<u64>) {
        ranks.clear();
        ranks.resize(packed_states.len() / self.words_per_state, 0);
        accumulate_ranks(self, packed_states, ranks);
    }
}

vectorized! {
    fn accumulate_ranks(ranker: &Ranker, states: &[u64], ranks: &mut [u64]) {
        const ROW_OFFSET_MASK: u64 = (1 << ROW_OFFSET_BITS) - 1;
        let word_count = ranker.words_per_state;
        // The outer loop is over tables, so that consecutive lookups do not depend on each other.
        for RankTable { bit_range, entries } in &ranker.tables {
            specialize_word_count!(word_count, for (state, rank) in states.chunks_exact(word_count).zip(&mut *ranks) {
                let row_offset = (*rank & ROW_OFFSET_MASK) as usize;
                *rank = (*rank & !ROW_OFFSET_MASK) + entries[row_offset + bit_range.get(state) as usize];
            });
        }
        for rank in ranks {
            *rank >>= ROW_OFFSET_BITS;
        }
    }
}
