//! A hash map from packed states to values that assigns dense identifiers in insertion order.

use std::ops::{Index, IndexMut};

use super::batch::{StateSlice, StateVec};
use super::set::hash_state;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::memory::{advise_huge_pages, allocate_table, prefetch};
use crate::base::monitor::ResourceMonitor;
use crate::base::simd::specialize_word_count;

/// How many records ahead of the current one a lookup is prefetched.
const PREFETCH_DISTANCE: usize = 16;

/// The position of a state in the insertion order of one [`StateRegistry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateId(u32);

impl StateId {
    #[inline(always)]
    pub fn from_index(index: usize) -> Self {
        debug_assert!(u32::try_from(index).is_ok());
        Self(index as u32)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct StateRegistry<V> {
    states: StateVec,
    values: Vec<V>,
    /// Open addressing. An entry holds the upper half of the hash, and below it the identifier plus one; 0 is empty.
    buckets: Vec<u64>,
}

/// The result of probing for a state.
enum Probe {
    Occupied(StateId),
    Vacant { bucket: usize, upper_hash: u64 },
}

#[inline(always)]
fn get_initial_bucket(hash: u64, bucket_count: usize) -> usize {
    (((hash >> 32) * bucket_count as u64) >> 32) as usize
}

impl<V> StateRegistry<V> {
    pub fn new(words_per_state: usize) -> Self {
        Self::with_capacity(words_per_state, 0)
    }

    pub fn with_capacity(words_per_state: usize, capacity: usize) -> Self {
        Self {
            states: StateVec::from_words(Vec::with_capacity(words_per_state * capacity), words_per_state),
            values: Vec::with_capacity(capacity),
            buckets: vec![0; (2 * capacity).max(64).next_power_of_two()],
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Returns the states in the order of their identifiers.
    #[inline(always)]
    pub fn states(&self) -> StateSlice<'_> {
        self.states.as_slice()
    }

    /// Returns the values in the order of their identifiers.
    pub fn values(&self) -> &[V] {
        &self.values
    }

    pub fn into_values(self) -> Vec<V> {
        self.values
    }

    #[inline]
    pub fn get_state(&self, id: StateId) -> &[u64] {
        self.states().get(id.index())
    }

    #[inline(always)]
    fn probe(&self, packed_state: &[u64]) -> Probe {
        let upper_hash = hash_state(packed_state) >> 32 << 32;
        let word_count = packed_state.len();
        let mut bucket = get_initial_bucket(upper_hash, self.buckets.len());
        loop {
            let entry = self.buckets[bucket];
            if entry == 0 {
                return Probe::Vacant { bucket, upper_hash };
            }
            if entry >> 32 << 32 == upper_hash {
                let id = StateId(entry as u32 - 1);
                let stored = &self.states.words[id.index() * word_count..][..word_count];
                if stored.iter().zip(packed_state).all(|(left, right)| left == right) {
                    return Probe::Occupied(id);
                }
            }
            bucket = (bucket + 1) & (self.buckets.len() - 1);
        }
    }

    #[inline(always)]
    pub fn get_id(&self, packed_state: &[u64]) -> Option<StateId> {
        match self.probe(packed_state) {
            Probe::Occupied(id) => Some(id),
            Probe::Vacant { .. } => None,
        }
    }

    #[inline(always)]
    pub fn get(&self, packed_state: &[u64]) -> Option<&V> {
        self.get_id(packed_state).map(|id| &self[id])
    }

    /// In a loop that is at `index` of `records`, prefetches the bucket of a later record. Each record has `stride`
    /// words and begins with a packed state.
    #[inline(always)]
    pub fn prefetch_ahead(&self, records: &[u64], stride: usize, index: usize) {
        let record = records.get((index + PREFETCH_DISTANCE) * stride..);
        if let Some(packed_state) = record.and_then(|record| record.get(..self.states().words_per_state())) {
            self.prefetch(packed_state);
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, packed_state: &[u64]) {
        prefetch(&self.buckets, get_initial_bucket(hash_state(packed_state), self.buckets.len()));
    }

    /// Returns the identifier of `packed_state`, which is inserted with `value` if it is new.
    #[inline]
    pub fn insert(
        &mut self,
        packed_state: &[u64],
        value: V,
        monitor: &ResourceMonitor,
    ) -> Result<StateId, SearchError> {
        let is_above_load_factor = 8 * self.len() >= 5 * self.buckets.len();
        if is_above_load_factor {
            self.grow(monitor)?;
        }
        match self.probe(packed_state) {
            Probe::Occupied(id) => Ok(id),
            Probe::Vacant { bucket, upper_hash } => {
                self.states.push(packed_state);
                self.values.push(value);
                self.buckets[bucket] = upper_hash | self.values.len() as u64;
                Ok(StateId::from_index(self.values.len() - 1))
            }
        }
    }

    /// Doubles the bucket count. Buckets are ordered by hash, so both tables are accessed sequentially.
    #[cold]
    fn grow(&mut self, monitor: &ResourceMonitor) -> Result<(), SearchError> {
        let bucket_count = 2 * self.buckets.len();
        if u32::try_from(bucket_count).is_err() {
            return Err(SearchError::Limit(Limit::Memory));
        }
        monitor.check_allocation(size_of::<u64>() * bucket_count)?;
        let old_buckets = std::mem::replace(&mut self.buckets, allocate_table(bucket_count));
        for entry in old_buckets.into_iter().filter(|&entry| entry != 0) {
            let mut bucket = get_initial_bucket(entry, bucket_count);
            while self.buckets[bucket] != 0 {
                bucket = (bucket + 1) & (bucket_count - 1);
            }
            self.buckets[bucket] = entry;
        }
        self.states.words.reserve(self.states.words.len());
        self.values.reserve(self.values.len());
        advise_huge_pages(&self.states.words);
        advise_huge_pages(&self.values);
        Ok(())
    }

    /// Inserts with `value` those of `states` that are new.
    pub fn extend(&mut self, states: StateSlice, value: V, monitor: &ResourceMonitor) -> Result<(), SearchError>
    where
        V: Copy,
    {
        for (index, packed_state) in states.iter().enumerate() {
            self.prefetch_ahead(states.as_words(), packed_state.len(), index);
            self.insert(packed_state, value, monitor)?;
        }
        Ok(())
    }
}

impl StateRegistry<()> {
    pub fn from_states(states: StateSlice, monitor: &ResourceMonitor) -> Result<Self, SearchError> {
        let mut registry = Self::new(states.words_per_state());
        registry.extend(states, (), monitor)?;
        Ok(registry)
    }

    /// Returns those of `candidates` that the registry contains.
    pub fn filter_contained(&self, candidates: StateSlice) -> StateVec {
        let words_per_state = candidates.words_per_state();
        let mut contained = StateVec::new(words_per_state);
        specialize_word_count!(
            words_per_state,
            for (index, packed_state) in candidates.as_words().chunks_exact(words_per_state).enumerate() {
                self.prefetch_ahead(candidates.as_words(), words_per_state, index);
                if self.get_id(packed_state).is_some() {
                    contained.push(packed_state);
                }
            }
        );
        contained
    }
}

impl<V> Index<StateId> for StateRegistry<V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, id: StateId) -> &V {
        &self.values[id.index()]
    }
}

impl<V> IndexMut<StateId> for StateRegistry<V> {
    #[inline(always)]
    fn index_mut(&mut self, id: StateId) -> &mut V {
        &mut self.values[id.index()]
    }
}
