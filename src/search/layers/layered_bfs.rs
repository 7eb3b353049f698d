//! Breadth-first layers of packed states. The order within a layer depends on the threads; nothing else does.

use std::cell::OnceCell;
use std::ops::Range;

use super::closed_list::ClosedList;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::expander::{BatchBuffers, ParallelExpander};
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::space::transitions::Labeling;
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::registry::StateRegistry;

/// The memory of a hashed state per word, with the empty buckets of its table.
const HASHED_BYTES_PER_WORD: u64 = 16;
/// With a locality above 0, the closed list holds at most about this many times the frontier.
const MAX_CLOSED_LAYER_COUNT: u64 = 8;
/// Old layers are discarded once the closed list has this many times the states that it needs.
const DISCARD_FACTOR: u64 = 4;
const SHARDS_PER_THREAD: usize = 8;
const MAX_SHARD_COUNT: usize = 256;
const REINSERTION_BATCH_SIZE: usize = 4096;

/// Which layers a search keeps as lists.
#[derive(Clone, Copy, PartialEq)]
pub enum Retention {
    AllLayers,
    FrontierOnly,
}

pub struct LayeredBfs<'a> {
    space: &'a dyn StateSpace,
    monitor: &'a ResourceMonitor<'a>,
    expander: ParallelExpander<'a>,
    closed_list: ClosedList,
    closed_count: u64,
    max_state_count: OnceCell<Option<u64>>,
    has_one_source: bool,
    frontier: StateVec,
    /// The number of frontier states that have been expanded.
    cursor: usize,
    /// The layer before the frontier while `cursor` is 0, and otherwise the unfinished layer after it.
    adjacent_layer: StateVec,
    depth: usize,
    /// The number of states in the frontier and all earlier layers.
    state_count: u64,
    history: Option<LayerHistory>,
}

/// The layers before the frontier, concatenated.
struct LayerHistory {
    states: StateVec,
    /// The index of the first state of each layer, then the state count.
    offsets: Vec<usize>,
}

impl<'a> LayeredBfs<'a> {
    pub fn new(
        space: &'a dyn StateSpace,
        relation: Relation,
        sources: StateSlice,
        retention: Retention,
        monitor: &'a ResourceMonitor,
    ) -> Result<Self, SearchError> {
        let empty = StateVec::new(space.words_per_state());
        let closed_list = ClosedList::new_hashed(space.words_per_state(), 1);
        let mut frontier = empty.clone();
        closed_list.insert_batch(sources, &mut frontier.words, &mut Vec::new(), monitor)?;
        let state_count = frontier.len() as u64;
        Ok(Self {
            space,
            monitor,
            expander: ParallelExpander::new(space, relation, monitor),
            closed_list,
            closed_count: state_count,
            max_state_count: OnceCell::new(),
            has_one_source: state_count == 1,
            frontier,
            cursor: 0,
            adjacent_layer: empty.clone(),
            depth: 0,
            state_count,
            history: (retention == Retention::AllLayers).then(|| LayerHistory { states: empty, offsets: vec![0] }),
        })
    }

    pub fn frontier(&self) -> StateSlice<'_> {
        self.frontier.as_slice()
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn state_count(&self) -> u64 {
        self.state_count
    }

    pub fn expansion_count(&self) -> u64 {
        self.state_count - (self.frontier.len() - self.cursor) as u64
    }

    /// Returns true if no state of the frontier has been expanded yet.
    pub fn is_between_layers(&self) -> bool {
        self.cursor == 0
    }

    pub fn estimate_branching_factor(&mut self) -> Result<usize, SearchError> {
        self.expander.estimate_branching_factor(self.frontier.as_slice())
    }

    /// Predicts `state_count` after the next layer, from the growth of the latest one.
    pub fn predict_state_count(&self) -> u64 {
        debug_assert!(self.is_between_layers());
        let layer_size = self.frontier.len() as u64;
        self.state_count + layer_size * layer_size / self.adjacent_layer.len().max(1) as u64
    }

    /// Returns an upper bound on the final `state_count`, once the search is large enough to amortize the analysis.
    pub fn get_max_state_count(&self) -> Option<u64> {
        if self.predict_state_count() < self.monitor.tuning().storage.min_states_for_analysis {
            return None;
        }
        *self.max_state_count.get_or_init(|| self.space.compute_max_state_count(self.frontier().get(0)))
    }

    /// Returns the layer at `depth`. Any layer but the frontier requires `Retention::AllLayers`.
    pub fn get_layer(&self, depth: usize) -> StateSlice<'_> {
        if depth == self.depth { self.frontier() } else { self.get_layers(depth..depth + 1) }
    }

    /// Returns the concatenated layers at `depths`, which must precede the frontier.
    pub fn get_layers(&self, depths: Range<usize>) -> StateSlice<'_> {
        let history = self.history.as_ref().expect("the search retains all layers");
        history.states.as_slice().slice(history.offsets[depths.start]..history.offsets[depths.end])
    }

    /// Returns the deepest complete layer that is not empty.
    pub fn get_last_layer(&self) -> StateSlice<'_> {
        if self.frontier.is_empty() { self.adjacent_layer.as_slice() } else { self.frontier() }
    }

    /// Moves out the states of all layers before the frontier. Requires `Retention::AllLayers`.
    pub fn take_expanded_states(&mut self) -> StateVec {
        self.history.take().expect("the search retains all layers").states
    }

    pub fn into_frontier(self) -> StateVec {
        self.frontier
    }

    /// Returns the states that are in both frontiers.
    pub fn intersect_frontiers(&mut self, other: &Self) -> Result<StateVec, SearchError> {
        let candidates = self.closed_list.filter_visited(other.frontier(), self.monitor);
        if candidates.is_empty() {
            return Ok(candidates);
        }
        // A rank is not unique among states of other invariant values, so the candidates are compared exactly.
        Ok(StateRegistry::from_states(candidates.as_slice(), self.monitor)?.filter_contained(self.frontier()))
    }

    /// Expands the rest of the frontier, and makes the next layer the frontier.
    pub fn expand_layer(&mut self) -> Result<(), SearchError> {
        self.expand_chunk(u64::MAX)
    }

    /// Expands up to `max_expansions` states of the frontier. After the last, makes the next layer the frontier.
    pub fn expand_chunk(&mut self, max_expansions: u64) -> Result<(), SearchError> {
        debug_assert!(max_expansions > 0);
        let monitor = self.monitor;
        if self.is_between_layers() {
            if self.frontier.words.len() >= monitor.tuning().storage.min_frontier_words_for_migration {
                self.adapt_closed_list()?;
            }
            self.adjacent_layer.clear();
        }
        let layer_size = self.frontier.len();
        let end = self.cursor + max_expansions.min((layer_size - self.cursor) as u64) as usize;
        let chunk = self.frontier.as_slice().slice(self.cursor..end);
        monitor.add_expansions(end - self.cursor)?;
        self.expander.for_each_batch(chunk, Labeling::Unlabeled, &mut self.adjacent_layer.words, |_, buffers| {
            let BatchBuffers { transitions, output, scratch } = buffers;
            self.closed_list.insert_batch(transitions.targets.as_slice(), output, scratch, monitor)
        })?;
        self.cursor = end;
        if end < layer_size {
            return Ok(());
        }

        if let Some(LayerHistory { states, offsets }) = &mut self.history {
            monitor.try_extend(&mut states.words, &self.frontier.words)?;
            offsets.push(self.state_count as usize);
        }
        std::mem::swap(&mut self.frontier, &mut self.adjacent_layer);
        let new_count = self.frontier.len() as u64;
        self.cursor = 0;
        self.depth += 1;
        self.state_count += new_count;
        self.closed_count += new_count;
        Ok(())
    }

    /// Ranks, shrinks or shards a hashed closed list, as suits the next layer.
    fn adapt_closed_list(&mut self) -> Result<(), SearchError> {
        let shard_count = self.closed_list.shards_mut().len();
        if shard_count == 0 {
            return Ok(());
        }
        if self.predict_state_count() >= self.monitor.tuning().storage.min_states_for_analysis {
            let locality = self.space.get_locality().filter(|&layer_count| layer_count > 0 || self.has_one_source);
            if let Some(ranked) = self.create_ranked_list(locality) {
                return self.closed_list.migrate_to(ranked, self.monitor);
            }
            if let Some(layer_count) = locality {
                self.discard_old_layers(layer_count)?;
            }
        }
        if shard_count == 1 && self.expander.choose_thread_count(self.frontier()) > 1 {
            let shard_count = (SHARDS_PER_THREAD * self.monitor.thread_count()).min(MAX_SHARD_COUNT);
            self.closed_list
                .migrate_to(ClosedList::new_hashed(self.space.words_per_state(), shard_count), self.monitor)?;
        }
        Ok(())
    }

    /// Returns an empty bitmap over the ranks of the space, if that fits and is smaller than the hash table would be.
    fn create_ranked_list(&mut self, locality: Option<usize>) -> Option<ClosedList> {
        let predicted_count = self.predict_state_count();
        let closed_count = match locality {
            Some(0) => predicted_count - self.state_count,
            Some(_) => predicted_count.min(MAX_CLOSED_LAYER_COUNT * self.frontier.len() as u64),
            None => predicted_count,
        };
        let hashed_bytes = HASHED_BYTES_PER_WORD * self.space.words_per_state() as u64 * closed_count;
        let max_bit_count = hashed_bytes.saturating_mul(self.monitor.tuning().storage.max_bitmap_bits_per_hashed_byte);
        if self.get_max_state_count()? > max_bit_count {
            return None;
        }
        let ranker = self.space.build_ranker(self.frontier().get(0))?;
        let ranked = ClosedList::new_ranked(self.space.words_per_state(), ranker, self.monitor).ok();
        if ranked.is_none() {
            self.max_state_count = OnceCell::from(None);
        }
        ranked
    }

    /// Keeps only the latest `layer_count` layers in the closed list, once older ones fill most of it. This is frontier
    /// search (Korf, Zhang, Thayer and Hohwald, 2005).
    fn discard_old_layers(&mut self, layer_count: usize) -> Result<(), SearchError> {
        let layers = &[self.frontier.as_slice(), self.adjacent_layer.as_slice()][..layer_count];
        let kept_count: u64 = layers.iter().map(|layer| layer.len() as u64).sum();
        let table_bytes: usize = self.closed_list.shards_mut().map(|shard| shard.size_in_bytes()).sum();
        let capacity = (table_bytes / size_of::<u64>() / self.space.words_per_state()) as u64;
        if self.closed_count <= DISCARD_FACTOR * kept_count || DISCARD_FACTOR * self.closed_count <= capacity {
            return Ok(());
        }
        for shard in self.closed_list.shards_mut() {
            shard.clear();
        }
        self.closed_count = kept_count;
        let mut new_states = Vec::new();
        let mut scratch = Vec::new();
        for batch in layers.iter().flat_map(|layer| layer.chunks(REINSERTION_BATCH_SIZE)) {
            new_states.clear();
            self.closed_list.insert_batch(batch, &mut new_states, &mut scratch, self.monitor)?;
        }
        Ok(())
    }
}
