//! One iteration of IDA*: a search for a path of an exact length, without a closed list.
//!
//! The top of the tree is expanded breadth first and kept in path order. Once a level is wide enough, it is split into
//! chunks whose subtrees are searched in parallel, depth first but a batch of nodes at a time, so that their heuristic
//! lookups overlap. The first chunk that contains a solution becomes the new top, until the first path is isolated.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pruned_generator::{NodeBatch, PrunedGenerator, PrunedWorker};
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::base::parallel::for_each_parallel;
use crate::search::heuristic::{CostPruner, Heuristic};
use crate::search::resumable::Work;
use crate::task::states::batch::StateVec;

const CHUNK_COUNT: usize = 128;
/// A batch has about this many children, within the two limits on its number of nodes.
const BATCH_CHILD_COUNT: usize = 1024;
const MIN_BATCH_SIZE: usize = 4;
const MAX_BATCH_SIZE: usize = 256;

pub struct BoundedDfs<'a> {
    generator: &'a PrunedGenerator,
    pruner: CostPruner<'a>,
    /// The number of moves in a solution.
    length: usize,
    monitor: &'a ResourceMonitor<'a>,
    work: Mutex<Work>,
}

impl<'a> BoundedDfs<'a> {
    /// No solution may have fewer than `length` moves.
    pub fn new(
        generator: &'a PrunedGenerator,
        heuristic: &'a dyn Heuristic,
        length: usize,
        monitor: &'a ResourceMonitor,
    ) -> Self {
        let pruner = CostPruner::new(heuristic, (length as u64).saturating_mul(generator.move_cost));
        Self { generator, pruner, length, monitor, work: Mutex::default() }
    }

    pub fn work(&self) -> Work {
        *self.work.lock().expect("no worker panics")
    }

    /// After a search without a result: returns a lower bound on the solution cost, or `None` if there is no solution.
    pub fn get_next_threshold(&self) -> Option<Cost> {
        self.pruner.get_next_threshold()
    }

    /// Returns the states of the solution from `start` that is first in the order of the actions.
    pub fn find_first_path(&self, start: &[u64]) -> Result<Option<StateVec>, SearchError> {
        let mut worker = self.generator.create_worker();
        let mut levels = vec![self.generator.create_root(start)];
        for depth in 0..self.length {
            let nodes = &levels[depth];
            let mut range = 0..nodes.len();
            if nodes.len() >= self.monitor.tuning().parallelism.min_tree_node_count {
                let Some(chunk) = self.find_first_solvable_chunk(nodes, depth, &mut worker)? else { return Ok(None) };
                range = chunk;
            }
            let mut children = NodeBatch::new(start.len());
            let work = self.expand_and_prune(nodes, range.clone(), depth, &mut worker, &mut children)?;
            *self.work.lock().expect("no worker panics") += work;
            if children.is_empty() {
                return Ok(None);
            }
            for edge in &mut children.parent_edges {
                edge.parent_index += range.start as u32;
            }
            levels.push(children.to_sorted());
        }
        let Some(mut index) = self.find_first_goal(&levels[self.length], &mut worker)? else { return Ok(None) };
        let mut path = vec![0; levels.len() * start.len()];
        for (packed_state, nodes) in path.chunks_exact_mut(start.len()).zip(&levels).rev() {
            packed_state.copy_from_slice(nodes.states.as_slice().get(index));
            index = nodes.parent_edges[index].parent_index as usize;
        }
        Ok(Some(StateVec::from_words(path, start.len())))
    }

    /// Sets `children` to the unpruned children of the `parents` in `range`, which are at `depth`.
    #[inline]
    fn expand_and_prune(
        &self,
        parents: &NodeBatch,
        range: Range<usize>,
        depth: usize,
        worker: &mut PrunedWorker,
        children: &mut NodeBatch,
    ) -> Result<Work, SearchError> {
        let expansion_count = range.len();
        worker.expand_nodes(parents, range, children)?;
        let work = Work { expansion_count: expansion_count as u64, evaluation_count: children.len() as u64 };
        self.monitor.add_expansions(expansion_count)?;
        worker.prune_nodes(children, depth + 1, &self.pruner)?;
        Ok(work)
    }

    /// Returns the index of the first goal among `leaves`, which are at depth `length`.
    fn find_first_goal(&self, leaves: &NodeBatch, worker: &mut PrunedWorker) -> Result<Option<usize>, SearchError> {
        if leaves.is_empty() {
            return Ok(None);
        }
        // A leaf that is no goal is cut off by the depth limit.
        self.pruner.record_pruned((self.length as u64 + 1) * self.generator.move_cost);
        worker.find_first_goal(leaves.states.as_slice())
    }

    /// Returns the first chunk of `nodes`, which are at `depth`, that has a solution below it. Earlier chunks are always
    /// searched to the end, so the result does not depend on the threads.
    fn find_first_solvable_chunk(
        &self,
        nodes: &NodeBatch,
        depth: usize,
        worker: &mut PrunedWorker<'a>,
    ) -> Result<Option<Range<usize>>, SearchError> {
        let chunk_size = nodes.len().div_ceil(CHUNK_COUNT);
        let get_chunk = |first_index: usize| first_index..nodes.len().min(first_index + chunk_size);
        let branching_factor = worker.count_successors(nodes.states.as_slice().get(0))?.max(1);
        let batch_size = (BATCH_CHILD_COUNT / branching_factor).clamp(MIN_BATCH_SIZE, MAX_BATCH_SIZE);
        // The first index of the first chunk that is known to be solvable. Later chunks are abandoned.
        let solvable_index = AtomicUsize::new(nodes.len());
        let first_indices = (0..nodes.len()).step_by(chunk_size);
        let create_state = || (self.generator.create_worker(), Vec::new());
        let thread_count = self.monitor.thread_count();
        for_each_parallel(
            thread_count,
            first_indices,
            &mut create_state(),
            create_state,
            |(worker, stack), first_index| {
                let is_needed = || first_index < solvable_index.load(Relaxed);
                if is_needed() {
                    stack.resize_with(self.length - depth + 1, || {
                        NodeBatch::new(nodes.states.as_slice().words_per_state())
                    });
                    stack[0] = nodes.copy_range(get_chunk(first_index));
                    if self.search_subtrees(stack, batch_size, worker, is_needed)? {
                        solvable_index.fetch_min(first_index, Relaxed);
                    }
                }
                Ok::<(), SearchError>(())
            },
        )?;
        Ok(Some(solvable_index.into_inner()).filter(|&index| index < nodes.len()).map(get_chunk))
    }

    /// Returns whether a solution passes through a node of `stack[0]`, or false once `is_needed` fails. `stack` has one
    /// batch for each depth from that of the roots to `length`.
    fn search_subtrees(
        &self,
        stack: &mut [NodeBatch],
        batch_size: usize,
        worker: &mut PrunedWorker,
        is_needed: impl Fn() -> bool,
    ) -> Result<bool, SearchError> {
        let leaf_level = stack.len() - 1;
        let root_depth = self.length - leaf_level;
        let mut work = Work::default();
        let mut is_solvable = false;
        let mut next_level = Some(0);
        while let Some(level) = next_level
            && !is_solvable
            && is_needed()
        {
            let [parents, children, ..] = &mut stack[level..] else { unreachable!("leaves are not expanded") };
            let remaining_count = parents.len().saturating_sub(batch_size);
            work +=
                self.expand_and_prune(parents, remaining_count..parents.len(), root_depth + level, worker, children)?;
            parents.truncate(remaining_count);
            is_solvable = level + 1 == leaf_level && self.find_first_goal(children, worker)?.is_some();
            next_level = (0..leaf_level.min(level + 2)).rev().find(|&level| !stack[level].is_empty());
        }
        *self.work.lock().expect("no worker panics") += work;
        Ok(is_solvable)
    }
}
