//! A hash set of packed states, with open addressing and linear probing.
//!
//! For states of one or two words, a bucket is one cache line and is searched with vector comparisons. For larger
//! states, a bucket has one entry. An all-zero entry is empty, so the all-zero state is stored as a flag.

use crate::base::error::SearchError;
use crate::base::memory::{allocate_table, prefetch};
use crate::base::monitor::ResourceMonitor;
use crate::base::simd::{compute_match_mask, specialize_word_count, vectorized};

const WORDS_PER_LINE: usize = 8;
const MIN_BUCKET_COUNT: usize = 32;
/// A table smaller than this grows by a factor of 4 instead of 2.
const SMALL_TABLE_BYTES: usize = 1 << 18;
/// The number of entries that `for_each_batch` scans for one batch.
const ENTRIES_PER_BATCH: usize = 1024;
/// The number of states between the prefetch of a bucket and the insertion into it.
const PREFETCH_DISTANCE: usize = 32;

pub struct StateSet {
    words_per_state: usize,
    /// The buckets, preceded by the padding that aligns them to a cache line.
    table: Vec<u64>,
    bucket_count: usize,
    len: usize,
    has_zero_state: bool,
}

/// The entry that holds a state, or the empty entry in which it would be inserted.
struct Entry {
    /// In words.
    offset: usize,
    is_empty: bool,
}

#[inline(always)]
pub fn hash_state(packed_state: &[u64]) -> u64 {
    packed_state.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product ^ product >> 64) as u64
    })
}

impl StateSet {
    pub fn new(words_per_state: usize) -> Self {
        Self { words_per_state, table: Vec::new(), bucket_count: 0, len: 0, has_zero_state: false }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.table[..])
    }

    /// Returns the index in `table` of the first word of bucket 0.
    fn get_first_bucket_offset(&self) -> usize {
        (self.table.as_ptr().addr().wrapping_neg() / size_of::<u64>() % WORDS_PER_LINE).min(self.table.len())
    }

    /// Inserts `packed_states`, and appends to `new_states` those that were not in the set.
    pub fn insert_batch(
        &mut self,
        packed_states: &[u64],
        new_states: &mut Vec<u64>,
        monitor: &ResourceMonitor,
    ) -> Result<(), SearchError> {
        let max_len = self.len + packed_states.len() / self.words_per_state;
        let entry_count = self.bucket_count * get_entries_per_bucket(self.words_per_state);
        // The load factor stays at or below 3/4.
        if max_len * 4 > entry_count * 3 {
            self.grow_table(max_len, monitor)?;
        }
        let offset = new_states.len();
        new_states.resize(offset + packed_states.len(), 0);
        let new_count = insert_vectorized(self, packed_states, &mut new_states[offset..]);
        new_states.truncate(offset + new_count * self.words_per_state);
        Ok(())
    }

    /// Rehashes into a table that holds `state_count` states at a load factor of at most 1/2.
    fn grow_table(&mut self, state_count: usize, monitor: &ResourceMonitor) -> Result<(), SearchError> {
        let entries_per_bucket = get_entries_per_bucket(self.words_per_state);
        let growth_factor = if self.size_in_bytes() < SMALL_TABLE_BYTES { 4 } else { 2 };
        let required_bucket_count = (state_count * 2).div_ceil(entries_per_bucket);
        let bucket_count = (growth_factor * self.bucket_count).max(required_bucket_count).max(MIN_BUCKET_COUNT);
        let word_count = bucket_count * entries_per_bucket * self.words_per_state + WORDS_PER_LINE;
        monitor.check_allocation(word_count * size_of::<u64>())?;
        let old_set =
            std::mem::replace(self, Self { table: allocate_table(word_count), bucket_count, len: 0, ..*self });
        let mut scratch = Vec::new();
        old_set.for_each_batch(|packed_states| {
            scratch.resize(packed_states.len(), 0);
            insert_vectorized(self, packed_states, &mut scratch);
            Ok(())
        })?;
        self.len = old_set.len;
        Ok(())
    }

    /// Calls `visit` with batches of packed states that together contain each state of the set once.
    pub fn for_each_batch(&self, mut visit: impl FnMut(&[u64]) -> Result<(), SearchError>) -> Result<(), SearchError> {
        let words_per_state = self.words_per_state;
        let word_count = self.bucket_count * get_entries_per_bucket(words_per_state) * words_per_state;
        let buckets = &self.table[self.get_first_bucket_offset()..][..word_count];
        let mut batch = Vec::new();
        for entries in buckets.chunks(ENTRIES_PER_BATCH * words_per_state) {
            let mut batch_end = 0;
            batch.resize(entries.len(), 0);
            specialize_word_count!(
                words_per_state,
                for entry in entries.chunks_exact(words_per_state) {
                    // To avoid a branch, an empty entry is also copied, and then overwritten.
                    batch[batch_end..][..words_per_state].copy_from_slice(entry);
                    batch_end += words_per_state * usize::from(entry.iter().any(|&word| word != 0));
                }
            );
            visit(&batch[..batch_end])?;
        }
        if self.has_zero_state {
            visit(&vec![0; words_per_state])?;
        }
        Ok(())
    }

    /// Prefetches the first bucket that `contains` reads for `packed_state`.
    #[inline(always)]
    pub fn prefetch(&self, packed_state: &[u64]) {
        let bucket = compute_initial_bucket(packed_state, self.bucket_count);
        let words_per_bucket = get_entries_per_bucket(packed_state.len()) * packed_state.len();
        prefetch(&self.table, self.get_first_bucket_offset() + bucket * words_per_bucket);
    }

    #[inline(always)]
    pub fn contains(&self, packed_state: &[u64]) -> bool {
        if is_zero(packed_state) {
            return self.has_zero_state;
        }
        if self.bucket_count == 0 {
            return false;
        }
        let buckets = &self.table[self.get_first_bucket_offset()..];
        let initial_bucket = compute_initial_bucket(packed_state, self.bucket_count);
        !find_entry(buckets, self.bucket_count, initial_bucket, packed_state).is_empty
    }

    /// Removes all states and keeps the table allocated.
    pub fn clear(&mut self) {
        self.table.fill(0);
        self.len = 0;
        self.has_zero_state = false;
    }

    /// The loop of `insert_vectorized`. `words_per_state` is a parameter so that it can be a constant.
    #[inline(always)]
    fn insert_states(&mut self, packed_states: &[u64], words_per_state: usize, new_states: &mut [u64]) -> usize {
        let first_bucket_offset = self.get_first_bucket_offset();
        let bucket_count = self.bucket_count;
        let buckets = &mut self.table[first_bucket_offset..];
        let words_per_bucket = get_entries_per_bucket(words_per_state) * words_per_state;
        let state_count = packed_states.len() / words_per_state;
        let get_state = |index: usize| &packed_states[index * words_per_state..][..words_per_state];
        let compute_bucket = |index: usize| compute_initial_bucket(get_state(index), bucket_count);

        // A ring buffer with the initial buckets of the next states.
        let mut prefetched_buckets = [0; PREFETCH_DISTANCE];
        for (index, bucket) in prefetched_buckets.iter_mut().enumerate().take(state_count) {
            *bucket = compute_bucket(index);
            prefetch(buckets, *bucket * words_per_bucket);
        }
        let mut new_count = 0;
        for index in 0..state_count {
            let packed_state = get_state(index);
            let ring_index = index % PREFETCH_DISTANCE;
            let initial_bucket = prefetched_buckets[ring_index];
            if index + PREFETCH_DISTANCE < state_count {
                prefetched_buckets[ring_index] = compute_bucket(index + PREFETCH_DISTANCE);
                prefetch(buckets, prefetched_buckets[ring_index] * words_per_bucket);
            }
            // Both copies are also made for a duplicate, which avoids an unpredictable branch.
            let is_new = if is_zero(packed_state) {
                !std::mem::replace(&mut self.has_zero_state, true)
            } else {
                let entry = find_entry(buckets, bucket_count, initial_bucket, packed_state);
                buckets[entry.offset..][..words_per_state].copy_from_slice(packed_state);
                entry.is_empty
            };
            new_states[new_count * words_per_state..][..words_per_state].copy_from_slice(packed_state);
            new_count += usize::from(is_new);
        }
        self.len += new_count;
        new_count
    }
}

vectorized! {
    /// Inserts `packed_states`, writes the new ones to the start of `new_states`, and returns their number. Both `set`
    /// and `new_states` must have capacity for all of `packed_states`.
    fn insert_vectorized(set: &mut StateSet, packed_states: &[u64], new_states: &mut [u64]) -> usize {
        debug_assert!(new_states.len() >= packed_states.len());
        let words_per_state = set.words_per_state;
        specialize_word_count!(words_per_state, set.insert_states(packed_states, words_per_state, new_states))
    }
}

#[inline(always)]
fn get_entries_per_bucket(words_per_state: usize) -> usize {
    if words_per_state <= 2 { WORDS_PER_LINE / words_per_state } else { 1 }
}

#[inline(always)]
fn is_zero(packed_state: &[u64]) -> bool {
    packed_state.iter().all(|&word| word == 0)
}

/// Maps the high bits of the hash to `0..bucket_count`, which need not be a power of two.
#[inline(always)]
fn compute_initial_bucket(packed_state: &[u64], bucket_count: usize) -> usize {
    ((u128::from(hash_state(packed_state)) * bucket_count as u128) >> 64) as usize
}

/// Probes `buckets` from index `bucket` for a nonzero `packed_state`. At least one entry must be empty.
#[inline(always)]
fn find_entry(buckets: &[u64], bucket_count: usize, mut bucket: usize, packed_state: &[u64]) -> Entry {
    let words_per_bucket = get_entries_per_bucket(packed_state.len()) * packed_state.len();
    loop {
        let bucket_offset = bucket * words_per_bucket;
        if let Some(entry) = find_in_bucket(packed_state, &buckets[bucket_offset..][..words_per_bucket]) {
            return Entry { offset: bucket_offset + entry.offset, ..entry };
        }
        bucket = if bucket + 1 == bucket_count { 0 } else { bucket + 1 };
    }
}

/// Returns the first entry of `bucket` that holds `packed_state` or is empty, with its offset in `bucket`.
#[inline(always)]
fn find_in_bucket(packed_state: &[u64], bucket: &[u64]) -> Option<Entry> {
    /// The bit of the first word of each two-word entry in a match mask.
    const FIRST_WORD_BITS: u32 = 0b0101_0101;
    let words_per_state = packed_state.len();
    if words_per_state > 2 {
        let mut differing_bits = 0;
        let mut stored_bits = 0;
        for (stored_word, word) in bucket.iter().zip(packed_state) {
            differing_bits |= stored_word ^ word;
            stored_bits |= stored_word;
        }
        let is_empty = stored_bits == 0;
        return (differing_bits == 0 || is_empty).then_some(Entry { offset: 0, is_empty });
    }
    let to_entry_mask =
        |word_mask: u32| if words_per_state == 2 { word_mask & word_mask >> 1 & FIRST_WORD_BITS } else { word_mask };
    let line: &[u64; WORDS_PER_LINE] = bucket.try_into().expect("a bucket of small states is one cache line");
    let equal_mask = to_entry_mask(compute_match_mask(line, [packed_state[0], packed_state[words_per_state - 1]]));
    let empty_mask = to_entry_mask(compute_match_mask(line, [0, 0]));
    let candidate_mask = equal_mask | empty_mask;
    if candidate_mask == 0 {
        return None;
    }
    // Entries are filled in order and never removed singly, so no empty entry precedes an equal one.
    Some(Entry { offset: candidate_mask.trailing_zeros() as usize % WORDS_PER_LINE, is_empty: equal_mask == 0 })
}
