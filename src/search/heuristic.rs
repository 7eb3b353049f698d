//! The interface of a heuristic, and pruning by f value.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::simd::specialize_word_count;
use crate::task::states::batch::{StateSlice, StateVec};

/// The heuristic value of a state from which no goal is reachable.
pub const DEAD_END: Cost = Cost::MAX;
/// The `h_cutoff` that asks for the value of every state.
pub const NO_CUTOFF: Cost = DEAD_END - 1;

/// An admissible heuristic: it never exceeds the least cost from a state to a goal. It need not be consistent.
pub trait Heuristic: Send + Sync {
    /// Sets `h_values[i]` to the maximum of its current value and the heuristic value of `states[i]`. May skip a state
    /// whose value already exceeds `h_cutoff`.
    fn evaluate_batch(&self, states: StateSlice, h_cutoff: Cost, h_values: &mut [Cost]) -> Result<(), SearchError>;

    fn evaluate_state(&self, packed_state: &[u64]) -> Result<Cost, SearchError> {
        let mut h_values = [0];
        self.evaluate_batch(StateSlice::from_state(packed_state), NO_CUTOFF, &mut h_values)?;
        Ok(h_values[0])
    }
}

/// Prunes the states whose f value exceeds a threshold, and records the least such value.
pub struct CostPruner<'a> {
    heuristic: &'a dyn Heuristic,
    threshold: Cost,
    min_pruned_f: AtomicU64,
}

impl<'a> CostPruner<'a> {
    pub fn new(heuristic: &'a dyn Heuristic, threshold: Cost) -> Self {
        Self { heuristic, threshold: threshold.min(NO_CUTOFF), min_pruned_f: AtomicU64::new(DEAD_END) }
    }

    /// Returns the least f value of a pruned state, or `None` if only dead ends were pruned.
    pub fn get_next_threshold(&self) -> Option<Cost> {
        Some(self.min_pruned_f.load(Relaxed)).filter(|&f| f != DEAD_END)
    }

    pub fn record_pruned(&self, f: Cost) {
        if f < self.min_pruned_f.load(Relaxed) {
            self.min_pruned_f.fetch_min(f, Relaxed);
        }
    }

    /// Removes the pruned states from `states`, which all have the path cost `g`, and their items from `tags`.
    /// `h_values` is a scratch buffer.
    #[inline]
    pub fn prune_batch<T: Copy>(
        &self,
        states: &mut StateVec,
        tags: &mut Vec<T>,
        g: Cost,
        h_values: &mut Vec<Cost>,
    ) -> Result<(), SearchError> {
        debug_assert_eq!(states.len(), tags.len());
        if tags.is_empty() {
            return Ok(());
        }
        let h_cutoff = self.threshold.saturating_sub(g);
        h_values.clear();
        h_values.resize(tags.len(), 0);
        self.heuristic.evaluate_batch(states.as_slice(), h_cutoff, h_values)?;

        let words_per_state = states.as_slice().words_per_state();
        let words = &mut states.words[..];
        let tag_slice = &mut tags[..];
        let mut kept_count = 0;
        let mut min_pruned_h = DEAD_END;
        // Compacts without branches, because whether a state is pruned is unpredictable.
        specialize_word_count!(
            words_per_state,
            for (index, &h) in h_values.iter().enumerate() {
                let is_kept = h <= h_cutoff && g <= self.threshold;
                min_pruned_h = min_pruned_h.min(if is_kept { DEAD_END } else { h });
                words.copy_within(index * words_per_state..(index + 1) * words_per_state, kept_count * words_per_state);
                tag_slice[kept_count] = tag_slice[index];
                kept_count += usize::from(is_kept);
            }
        );
        states.truncate(kept_count);
        tags.truncate(kept_count);
        if min_pruned_h != DEAD_END {
            self.record_pruned(min_pruned_h.saturating_add(g).min(NO_CUTOFF));
        }
        Ok(())
    }
}
