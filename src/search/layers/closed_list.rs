//! The set of states that a layered search has visited, shared by its threads.
//!
//! A search starts with hashed storage, and migrates to a bitmap with one bit per rank once that takes less memory.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::error::SearchError;
use crate::base::memory::{allocate_table, prefetch};
use crate::base::monitor::ResourceMonitor;
use crate::base::parallel::for_each_parallel;
use crate::base::simd::specialize_word_count;
use crate::task::analysis::ranking::Ranker;
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::set::{StateSet, hash_state};

pub struct ClosedList {
    words_per_state: usize,
    storage: ClosedListStorage,
}

enum ClosedListStorage {
    /// Shards that are selected by the low bits of the hash, so that threads rarely contend for a lock. Their number is
    /// a power of two.
    Hashed(Vec<Mutex<StateSet>>),
    Ranked {
        ranker: Ranker,
        bitmap: Vec<AtomicU64>,
    },
}

impl ClosedList {
    /// Creates an empty list with `shard_count` shards, rounded up to a power of two.
    pub fn new_hashed(words_per_state: usize, shard_count: usize) -> Self {
        let shards = (0..shard_count.next_power_of_two()).map(|_| Mutex::new(StateSet::new(words_per_state))).collect();
        Self { words_per_state, storage: ClosedListStorage::Hashed(shards) }
    }

    /// Creates an empty list for the states that `ranker` covers.
    pub fn new_ranked(words_per_state: usize, ranker: Ranker, monitor: &ResourceMonitor) -> Result<Self, SearchError> {
        let word_count = ranker.state_count.div_ceil(64) as usize;
        monitor.check_allocation(word_count * size_of::<u64>())?;
        Ok(Self { words_per_state, storage: ClosedListStorage::Ranked { ranker, bitmap: allocate_table(word_count) } })
    }

    /// Iterates over the shards. Ranked storage has none.
    pub fn shards_mut(&mut self) -> impl ExactSizeIterator<Item = &mut StateSet> {
        let shards = match &mut self.storage {
            ClosedListStorage::Hashed(shards) => &mut shards[..],
            ClosedListStorage::Ranked { .. } => &mut [],
        };
        shards.iter_mut().map(|shard| shard.get_mut().expect("no worker panics"))
    }

    /// Returns those of `states` that are in the list, in any order. With ranked storage, the result may also contain
    /// states that the ranker does not cover.
    pub fn filter_visited(&mut self, states: StateSlice, monitor: &ResourceMonitor) -> StateVec {
        const PREFETCH_DISTANCE: usize = 16;
        let words_per_state = self.words_per_state;
        if let ClosedListStorage::Ranked { ranker, bitmap } = &self.storage {
            return filter_in_parallel(states, monitor, |batch, visited| {
                let mut ranks = Vec::new();
                ranker.rank_states(batch.as_words(), &mut ranks);
                for (packed_state, rank) in batch.iter().zip(ranks) {
                    if bitmap.get(rank as usize / 64).is_some_and(|word| word.load(Relaxed) >> (rank % 64) & 1 == 1) {
                        visited.push(packed_state);
                    }
                }
            });
        }
        let shards: Vec<_> = self.shards_mut().collect();
        let get_shard = |packed_state: &[u64]| &shards[compute_shard_index(packed_state, shards.len())];
        filter_in_parallel(states, monitor, |batch, visited| {
            let words = batch.as_words();
            specialize_word_count!(
                words_per_state,
                for (index, packed_state) in words.chunks_exact(words_per_state).enumerate() {
                    let offset = (index + PREFETCH_DISTANCE) * words_per_state;
                    if let Some(later_state) = words.get(offset..offset + words_per_state) {
                        get_shard(later_state).prefetch(later_state);
                    }
                    if get_shard(packed_state).contains(packed_state) {
                        visited.push(packed_state);
                    }
                }
            )
        })
    }

    /// Replaces this list, which must be hashed, with `target`, and moves all states into it. Each old shard is freed
    /// as soon as it has been copied.
    pub fn migrate_to(&mut self, target: Self, monitor: &ResourceMonitor) -> Result<(), SearchError> {
        debug_assert!(matches!(self.storage, ClosedListStorage::Hashed(_)));
        let mut old_list = std::mem::replace(self, target);
        let mut new_states = Vec::new();
        let mut scratch = Vec::new();
        for shard in old_list.shards_mut() {
            let old_shard = std::mem::replace(shard, StateSet::new(self.words_per_state));
            old_shard.for_each_batch(|packed_states| {
                new_states.clear();
                let states = StateSlice::new(packed_states, self.words_per_state);
                self.insert_batch(states, &mut new_states, &mut scratch, monitor)
            })?;
        }
        Ok(())
    }

    /// Inserts `states`, and appends to `new_states` those that no thread had inserted before. `scratch` holds buffers
    /// that the calling thread reuses.
    pub fn insert_batch(
        &self,
        states: StateSlice,
        new_states: &mut Vec<u64>,
        scratch: &mut Vec<Vec<u64>>,
        monitor: &ResourceMonitor,
    ) -> Result<(), SearchError> {
        match &self.storage {
            ClosedListStorage::Hashed(shards) if shards.len() == 1 => {
                shards[0].lock().expect("no worker panics").insert_batch(states.as_words(), new_states, monitor)
            }
            ClosedListStorage::Hashed(shards) => insert_sharded(shards, states, new_states, scratch, monitor),
            ClosedListStorage::Ranked { ranker, bitmap } => {
                insert_ranked(ranker, bitmap, states, new_states, scratch);
                Ok(())
            }
        }
    }
}

/// `shard_count` must be a power of two.
#[inline(always)]
fn compute_shard_index(packed_state: &[u64], shard_count: usize) -> usize {
    hash_state(packed_state) as usize & (shard_count - 1)
}

/// Partitions `states` into `shard_batches`, so that each shard is locked once.
fn insert_sharded(
    shards: &[Mutex<StateSet>],
    states: StateSlice,
    new_states: &mut Vec<u64>,
    shard_batches: &mut Vec<Vec<u64>>,
    monitor: &ResourceMonitor,
) -> Result<(), SearchError> {
    shard_batches.resize(shards.len(), Vec::new());
    for batch in shard_batches.iter_mut() {
        batch.clear();
    }
    let words_per_state = states.words_per_state();
    specialize_word_count!(
        words_per_state,
        for packed_state in states.as_words().chunks_exact(words_per_state) {
            shard_batches[compute_shard_index(packed_state, shards.len())].extend_from_slice(packed_state);
        }
    );
    // The first pass skips the shards that other threads have locked. The second pass waits for them.
    for is_blocking in [false, true] {
        for (shard, batch) in shards.iter().zip(shard_batches.iter_mut()) {
            if batch.is_empty() {
                continue;
            }
            let guard = if is_blocking { shard.lock().ok() } else { shard.try_lock().ok() };
            if let Some(mut shard) = guard {
                shard.insert_batch(batch, new_states, monitor)?;
                batch.clear();
            }
        }
    }
    Ok(())
}

fn insert_ranked(
    ranker: &Ranker,
    bitmap: &[AtomicU64],
    states: StateSlice,
    new_states: &mut Vec<u64>,
    scratch: &mut Vec<Vec<u64>>,
) {
    let packed_states = states.as_words();
    let words_per_state = states.words_per_state();
    scratch.resize(2, Vec::new());
    let [ranks, unvisited_indices] = &mut scratch[..] else { unreachable!("scratch has two buffers") };
    ranker.rank_states(packed_states, ranks);
    filter_unvisited(bitmap, ranks, unvisited_indices);
    for &index in unvisited_indices.iter() {
        let rank = ranks[index as usize];
        let bit = 1 << (rank % 64);
        if bitmap[rank as usize / 64].fetch_or(bit, Relaxed) & bit == 0 {
            specialize_word_count!(
                words_per_state,
                new_states.extend_from_slice(&packed_states[index as usize * words_per_state..][..words_per_state])
            );
        }
    }
}

/// Sets `unvisited_indices` to the indices of those `ranks` whose bits in `bitmap` are clear. This read-only pass saves
/// an atomic write for each state that is already visited, as most are.
fn filter_unvisited(bitmap: &[AtomicU64], ranks: &[u64], unvisited_indices: &mut Vec<u64>) {
    const PREFETCH_DISTANCE: usize = 48;
    unvisited_indices.resize(ranks.len(), 0);
    let mut unvisited_count = 0;
    for (index, &rank) in ranks.iter().enumerate() {
        prefetch(bitmap, ranks.get(index + PREFETCH_DISTANCE).map_or(0, |&later_rank| later_rank as usize / 64));
        unvisited_indices[unvisited_count] = index as u64;
        unvisited_count += usize::from(bitmap[rank as usize / 64].load(Relaxed) >> (rank % 64) & 1 == 0);
    }
    unvisited_indices.truncate(unvisited_count);
}

/// Returns the states that `filter` appends for each batch of `states`, in any order of batches.
fn filter_in_parallel(
    states: StateSlice,
    monitor: &ResourceMonitor,
    filter: impl Fn(StateSlice, &mut StateVec) + Sync,
) -> StateVec {
    const BATCH_SIZE: usize = 4096;
    let is_large = states.as_words().len() >= monitor.tuning().parallelism.min_lookup_word_count;
    let thread_count = if is_large { monitor.thread_count() } else { 1 };
    let selected = Mutex::new(StateVec::new(states.words_per_state()));
    let Ok(()) = for_each_parallel(
        thread_count,
        states.chunks(BATCH_SIZE),
        &mut (),
        || (),
        |(), batch| {
            let mut batch_selected = StateVec::new(states.words_per_state());
            filter(batch, &mut batch_selected);
            selected.lock().expect("no worker panics").words.append(&mut batch_selected.words);
            Ok::<(), !>(())
        },
    );
    selected.into_inner().expect("no worker panics")
}
