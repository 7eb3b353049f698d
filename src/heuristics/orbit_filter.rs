//! Bloom filters of states in which one entry covers a whole orbit, because the hash is invariant under symmetry.
//!
//! A filter is a slice of words. All bits of an entry are in one word, so a query takes one memory access.

use std::num::Wrapping;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::weighted_sums::WeightedSumTable;
use crate::base::cost::Cost;
use crate::base::memory::prefetch;
use crate::base::simd::{specialize_word_count, vectorized};
use crate::task::action::{Action, VariableId};
use crate::task::analysis::symmetry::map_fact;
use crate::task::layout::StateLayout;
use crate::task::states::set::hash_state;

/// The maximum order of the symmetry group, which is the number of SIMD lanes of the hash.
pub const MAX_SYMMETRY_COUNT: usize = 48;
/// The number of states whose filter words are prefetched together.
const CHUNK_SIZE: usize = 64;
const BITS_PER_ENTRY: u32 = 4;

pub struct OrbitHasher {
    words_per_state: usize,
    /// Each lane hashes the image of the state under one symmetry, so applying a symmetry only permutes the lanes.
    lane_hashes: WeightedSumTable<u16, MAX_SYMMETRY_COUNT>,
}

/// The bits of a filter that represent one orbit.
#[derive(Clone, Copy, Default)]
struct FilterEntry {
    word_index: usize,
    mask: u64,
}

impl OrbitHasher {
    /// `symmetries` must be a group of at most `MAX_SYMMETRY_COUNT` elements.
    pub fn new(layout: &StateLayout, symmetries: &[Action]) -> Self {
        debug_assert!((1..=MAX_SYMMETRY_COUNT).contains(&symmetries.len()));
        // The group is repeated over the lanes, with different weights in each round. A partial round would not be
        // invariant, so its lanes are 0.
        let round_count = MAX_SYMMETRY_COUNT / symmetries.len();
        let get_weight = |lane: usize, variable: VariableId, value: u32| {
            let round = lane / symmetries.len();
            let (variable, value) = map_fact(&symmetries[lane % symmetries.len()], variable, value);
            let hash = hash_state(&[round as u64, variable as u64, value.into(), 0]);
            if round < round_count { (hash >> (u64::BITS - u16::BITS)) as u16 } else { 0 }
        };
        Self { words_per_state: layout.words_per_state, lane_hashes: WeightedSumTable::new(layout, get_weight) }
    }

    /// Inserts the orbits of `packed_states` into `filter`.
    pub fn insert_states(&self, packed_states: &[u64], filter: &[AtomicU64]) {
        insert_states(self, packed_states, filter);
    }

    /// Raises `h_values[i]` to `h_outside` if the orbit of the state with index `i` is not in `filter`.
    #[inline]
    pub fn evaluate_states(&self, packed_states: &[u64], filter: &[u64], h_outside: Cost, h_values: &mut [Cost]) {
        evaluate_states(self, packed_states, filter, h_outside, h_values);
    }

    /// Calls `visit` with the index of each state, its word of `filter` and its mask, after prefetching that word.
    #[inline(always)]
    fn for_each_entry<T>(&self, packed_states: &[u64], filter: &[T], mut visit: impl FnMut(usize, &T, u64)) {
        let words_per_state = self.words_per_state;
        let mut lane_hashes = [[Wrapping(0); MAX_SYMMETRY_COUNT]; CHUNK_SIZE];
        let mut entries = [FilterEntry::default(); CHUNK_SIZE];
        for (chunk, first_index) in packed_states.chunks(CHUNK_SIZE * words_per_state).zip((0..).step_by(CHUNK_SIZE)) {
            // If the next two loops are fused, the compiler does not keep the hashes in vector registers.
            specialize_word_count!(
                words_per_state,
                for (packed_state, hashes) in chunk.chunks_exact(words_per_state).zip(&mut lane_hashes) {
                    *hashes = self.lane_hashes.compute_sums(packed_state);
                }
            );
            let state_count = chunk.len() / words_per_state;
            for (hashes, entry) in lane_hashes[..state_count].iter().zip(&mut entries) {
                *entry = compute_entry(hashes, filter.len());
                prefetch(filter, entry.word_index);
            }
            for (index, entry) in (first_index..).zip(&entries[..state_count]) {
                visit(index, &filter[entry.word_index], entry.mask);
            }
        }
    }
}

/// Returns the entry in a filter of `word_count` words. It does not depend on the order of `lane_hashes`.
#[inline(always)]
fn compute_entry(lane_hashes: &[Wrapping<u16>; MAX_SYMMETRY_COUNT], word_count: usize) -> FilterEntry {
    let mut index_hash = 0i32;
    let mut mask_hash = 0i32;
    for lane in lane_hashes {
        let unmixed = lane.0 as i16;
        let mixed = (lane.0 ^ lane.0 >> 7).wrapping_mul(0x9e3b) as i16;
        index_hash = index_hash.wrapping_add(i32::from(unmixed) * i32::from(mixed));
        mask_hash = mask_hash.wrapping_add(i32::from(mixed) * i32::from(mixed));
    }
    let hash = (u64::from(index_hash as u32) << 32 | u64::from(mask_hash as u32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word_index = ((u128::from(hash) * word_count as u128) >> 64) as usize;
    // Each 6-bit group in the upper 24 bits of `mask_hash` selects one bit.
    let mask = (0..BITS_PER_ENTRY).fold(0, |mask, group| mask | 1 << (mask_hash >> (8 + 6 * group) & 63));
    FilterEntry { word_index, mask }
}

vectorized! {
    fn insert_states(hasher: &OrbitHasher, packed_states: &[u64], filter: &[AtomicU64]) {
        hasher.for_each_entry(packed_states, filter, #[inline(always)] |_, word, mask| {
            if word.load(Relaxed) & mask != mask {
                word.fetch_or(mask, Relaxed);
            }
        });
    }
}

vectorized! {
    fn evaluate_states(
        hasher: &OrbitHasher,
        packed_states: &[u64],
        filter: &[u64],
        h_outside: Cost,
        h_values: &mut [Cost]
    ) {
        hasher.for_each_entry(packed_states, filter, #[inline(always)] |index, word, mask| {
            h_values[index] = h_values[index].max(if word & mask == mask { 0 } else { h_outside });
        });
    }
}
