//! One direction of a best-first search, shared by A* and by Dijkstra's algorithm.
//!
//! The open list has one bucket for each pair of f and g, and a whole bucket is expanded as a batch. Among equal f
//! values the least g comes first, so every state of every optimal path is expanded before a goal is popped. A state
//! that is reached again with a lower g is reopened, so the heuristic need not be consistent.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::expander::{BatchBuffers, ParallelExpander};
use super::heuristic::{DEAD_END, Heuristic, NO_CUTOFF};
use super::optimal_subgraph::OptimalSubgraph;
use super::path_cost::PathCost;
use super::resumable::Work;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::space::transitions::Labeling;
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::registry::{StateId, StateRegistry};

const RELAXATIONS_BETWEEN_CHECKS: usize = 4096;
const REEVALUATION_BATCH_SIZE: usize = 4096;
/// The words after the packed state in a candidate record: the cost of the move, and the heuristic value.
const CANDIDATE_SUFFIX_WORDS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    pub f: Cost,
    pub g: PathCost,
}

pub struct BestFirstSearch<'a> {
    space: &'a dyn StateSpace,
    monitor: &'a ResourceMonitor<'a>,
    expander: ParallelExpander<'a>,
    heuristic: Option<Arc<dyn Heuristic + 'a>>,
    /// The least known g of each generated state.
    g_values: StateRegistry<PathCost>,
    /// An entry whose state has since been reached with a lower g is stale, and is skipped.
    open_list: BTreeMap<Priority, Vec<StateId>>,
    open_count: usize,
    /// The states of all popped buckets, concatenated.
    closed_states: StateVec,
    /// The g value of each popped bucket, and its indices in `closed_states`.
    closed_buckets: Vec<(PathCost, Range<usize>)>,
    /// The indices in `closed_states` that are still to be expanded. They belong to the latest bucket.
    unexpanded: Range<usize>,
    /// A buffer of the successors that may lower a g value, as records.
    candidates: Vec<u64>,
    work: Work,
}

impl<'a> BestFirstSearch<'a> {
    pub fn new(
        space: &'a dyn StateSpace,
        relation: Relation,
        sources: StateSlice,
        heuristic: Option<Arc<dyn Heuristic + 'a>>,
        monitor: &'a ResourceMonitor,
    ) -> Result<Self, SearchError> {
        let mut search = Self {
            space,
            monitor,
            expander: ParallelExpander::new(space, relation, monitor),
            heuristic,
            g_values: StateRegistry::new(space.words_per_state()),
            open_list: BTreeMap::new(),
            open_count: 0,
            closed_states: StateVec::new(space.words_per_state()),
            closed_buckets: Vec::new(),
            unexpanded: 0..0,
            candidates: Vec::new(),
            work: Work::default(),
        };
        for source in sources.iter() {
            let h = search.heuristic.as_ref().map_or(Ok(0), |heuristic| heuristic.evaluate_state(source))?;
            if h != DEAD_END {
                search.relax(source, PathCost::default(), h)?;
            }
        }
        Ok(search)
    }

    pub fn g_values(&self) -> &StateRegistry<PathCost> {
        &self.g_values
    }

    /// Returns the number of entries in the open list, stale ones included.
    pub fn open_count(&self) -> usize {
        self.open_count
    }

    /// Returns the expansions, and the transitions as unweighted evaluations.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Returns true if every popped state has been expanded.
    pub fn is_between_buckets(&self) -> bool {
        self.unexpanded.is_empty()
    }

    pub fn peek_priority(&self) -> Option<Priority> {
        self.open_list.keys().next().copied()
    }

    pub fn take_closed_states(&mut self) -> StateVec {
        std::mem::replace(&mut self.closed_states, StateVec::new(self.space.words_per_state()))
    }

    /// Opens `packed_state` if `g` is lower than its known g value, and returns whether it was.
    fn relax(&mut self, packed_state: &[u64], g: PathCost, h: Cost) -> Result<bool, SearchError> {
        let id = self.g_values.insert(packed_state, PathCost::INFINITE, self.monitor)?;
        if g >= self.g_values[id] {
            return Ok(false);
        }
        self.g_values[id] = g;
        self.push_open(id, g, h);
        Ok(true)
    }

    fn push_open(&mut self, id: StateId, g: PathCost, h: Cost) {
        self.open_list.entry(Priority { f: g.cost.saturating_add(h), g }).or_default().push(id);
        self.open_count += 1;
    }

    /// Closes the bucket of least priority and returns its states, which `expand_chunk` then expands. The open list must
    /// not be empty.
    pub fn pop_min_bucket(&mut self) -> Result<StateSlice<'_>, SearchError> {
        debug_assert!(self.is_between_buckets());
        let (Priority { g, .. }, ids) = self.open_list.pop_first().expect("the open list is not empty");
        self.open_count -= ids.len();
        let first_index = self.unexpanded.end;
        let mut end_index = first_index;
        for id in ids.into_iter().filter(|&id| self.g_values[id] == g) {
            self.monitor.try_extend(&mut self.closed_states.words, self.g_values.get_state(id))?;
            end_index += 1;
        }
        self.unexpanded = first_index..end_index;
        self.closed_buckets.push((g, first_index..end_index));
        Ok(self.closed_states.as_slice().slice(first_index..end_index))
    }

    /// Expands up to `max_expansions` states of the latest bucket. Calls `on_improved` with each state whose g value
    /// that lowers, and with the new value.
    pub fn expand_chunk(
        &mut self,
        max_expansions: u64,
        mut on_improved: impl FnMut(&[u64], PathCost),
    ) -> Result<(), SearchError> {
        let parent_g = self.closed_buckets.last().expect("a bucket has been popped").0;
        let chunk_size = max_expansions.min(self.unexpanded.len() as u64) as usize;
        let chunk = self.unexpanded.start..self.unexpanded.start + chunk_size;
        self.unexpanded.start = chunk.end;
        self.work.expansion_count += chunk_size as u64;
        self.monitor.add_expansions(chunk_size)?;

        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.clear();
        self.collect_candidates(chunk, parent_g, &mut candidates)?;
        let words_per_state = self.space.words_per_state();
        let stride = words_per_state + CANDIDATE_SUFFIX_WORDS;
        for (index, record) in candidates.chunks_exact(stride).enumerate() {
            self.g_values.prefetch_ahead(&candidates, stride, index);
            let (packed_state, suffix) = record.split_at(words_per_state);
            let g = parent_g + PathCost::from_move(suffix[0]);
            if self.relax(packed_state, g, suffix[1])? {
                on_improved(packed_state, g);
            }
            if (index + 1).is_multiple_of(RELAXATIONS_BETWEEN_CHECKS) {
                self.monitor.check_limits()?;
            }
        }
        self.candidates = candidates;
        Ok(())
    }

    /// Appends to `candidates` a record for each successor of the closed states at `indices` that is no dead end and
    /// would get a lower g value. This is the part of an expansion that only reads, and so runs in parallel.
    fn collect_candidates(
        &mut self,
        indices: Range<usize>,
        parent_g: PathCost,
        candidates: &mut Vec<u64>,
    ) -> Result<(), SearchError> {
        let parents = self.closed_states.as_slice().slice(indices);
        let evaluation_count = AtomicU64::new(0);
        self.expander.for_each_batch(parents, Labeling::Labeled, candidates, |_, buffers| {
            let BatchBuffers { transitions, output, scratch } = buffers;
            scratch.resize(1, Vec::new());
            let h_values = &mut scratch[0];
            h_values.clear();
            h_values.resize(transitions.labels.len(), 0);
            if let Some(heuristic) = &self.heuristic {
                heuristic.evaluate_batch(transitions.targets.as_slice(), NO_CUTOFF, h_values)?;
                evaluation_count.fetch_add(h_values.len() as u64, Relaxed);
            }
            for (index, ((target, label), &h)) in transitions.iter().zip(&*h_values).enumerate() {
                self.g_values.prefetch_ahead(&transitions.targets.words, target.len(), index);
                let g = parent_g + PathCost::from_move(label.cost);
                if h != DEAD_END && self.g_values.get(target).is_none_or(|&known_g| g < known_g) {
                    output.extend(target.iter().chain([&label.cost, &h]));
                }
            }
            Ok(())
        })?;
        self.work.evaluation_count += evaluation_count.into_inner();
        Ok(())
    }

    /// Reorders the open list by `heuristic`, and keeps all g values.
    pub fn replace_heuristic(&mut self, heuristic: Arc<dyn Heuristic>) -> Result<(), SearchError> {
        let mut states = StateVec::new(self.space.words_per_state());
        let mut h_values = Vec::new();
        self.open_count = 0;
        for (Priority { f, g }, mut ids) in std::mem::take(&mut self.open_list) {
            ids.retain(|&id| self.g_values[id] == g);
            for batch in ids.chunks(REEVALUATION_BATCH_SIZE) {
                states.clear();
                for &id in batch {
                    states.push(self.g_values.get_state(id));
                }
                h_values.clear();
                h_values.resize(batch.len(), f - g.cost);
                heuristic.evaluate_batch(states.as_slice(), NO_CUTOFF, &mut h_values)?;
                for (&id, &h) in batch.iter().zip(&h_values).filter(|(_, h)| **h != DEAD_END) {
                    self.push_open(id, g, h);
                }
                self.monitor.check_limits()?;
            }
        }
        self.heuristic = Some(heuristic);
        Ok(())
    }

    /// Inserts into `subgraph` the optimal paths from the start to the states that it contains. This must be the
    /// forward search.
    pub fn trace_to_start(&mut self, subgraph: &mut OptimalSubgraph) -> Result<(), SearchError> {
        let is_large = self.work.expansion_count >= self.monitor.tuning().storage.min_states_for_analysis;
        if is_large && self.space.has_inverses() {
            return subgraph.trace_by_predecessors(&self.g_values, self.space, self.monitor);
        }
        self.closed_buckets.retain(|(g, _)| *g < subgraph.optimal_cost);
        self.closed_buckets.sort_by_key(|(g, _)| *g);
        for (g, indices) in self.closed_buckets.drain(..).rev() {
            subgraph.trace_by_successors(
                self.closed_states.as_slice().slice(indices),
                g,
                &mut self.expander,
                self.monitor,
            )?;
        }
        Ok(())
    }
}
