//! Traces optimal paths through the layers of a breadth-first search.

use std::ops::Range;

use super::layered_bfs::LayeredBfs;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::expander::ParallelExpander;
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::space::transitions::{Labeling, Transitions};
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::registry::StateRegistry;

/// The greatest size of a thin layer, in words.
const MAX_THIN_LAYER_WORDS: usize = 8;
const MAX_THIN_LAYERS_PER_BATCH: usize = 512;

/// Traces paths in one space whose moves all cost `move_cost`.
pub struct LayerTracer<'a> {
    pub space: &'a dyn StateSpace,
    pub monitor: &'a ResourceMonitor<'a>,
    pub move_cost: Cost,
    /// Whether to find the states before those on a path by inverse actions, where the space has them.
    pub uses_inverses: bool,
}

impl LayerTracer<'_> {
    /// Inserts into `subgraph` the paths through the layers of `bfs` that lead to `ends`. Those must be in the frontier
    /// of `bfs` and in `subgraph`.
    pub fn trace_to_start(
        &self,
        bfs: &LayeredBfs,
        mut ends: StateVec,
        subgraph: &mut OptimalSubgraph,
    ) -> Result<(), SearchError> {
        let is_thin = |states: StateSlice| states.as_words().len() <= MAX_THIN_LAYER_WORDS;
        let min_thin_count = self.monitor.tuning().storage.min_thin_layer_count;
        let mut forward = ParallelExpander::new(self.space, Relation::Successor, self.monitor);
        let mut backward = None;
        let mut end_depth = bfs.depth();
        while let Some(depth) = end_depth.checked_sub(1) {
            let earlier_depths = (0..end_depth).rev().take(MAX_THIN_LAYERS_PER_BATCH);
            let thin_count = earlier_depths.take_while(|&depth| is_thin(bfs.get_layer(depth))).count();
            if thin_count >= min_thin_count && is_thin(ends.as_slice()) {
                self.trace_thin_layers(bfs, end_depth - thin_count..end_depth, &mut ends, subgraph)?;
                end_depth -= thin_count;
                continue;
            }
            let layer = bfs.get_layer(depth);
            let g = PathCost::from_uniform_cost(depth, self.move_cost);
            if self.uses_inverses && !is_thin(layer) && self.space.has_inverses() {
                let backward = backward
                    .get_or_insert_with(|| ParallelExpander::new(self.space, Relation::Predecessor, self.monitor));
                ends = self.find_neighbors_in_layer(layer, ends.as_slice(), backward)?;
                subgraph.goal_distances.extend(ends.as_slice(), subgraph.optimal_cost - g, self.monitor)?;
            } else {
                ends = subgraph.trace_by_successors(layer, g, &mut forward, self.monitor)?;
            }
            end_depth = depth;
        }
        Ok(())
    }

    /// Inserts into `subgraph` the paths from `ends`, which are in the frontier of the `backward` search, to the goals.
    pub fn trace_to_goals(
        &self,
        backward: &LayeredBfs,
        mut ends: StateVec,
        subgraph: &mut OptimalSubgraph,
    ) -> Result<(), SearchError> {
        let mut forward = ParallelExpander::new(self.space, Relation::Successor, self.monitor);
        for depth in (0..backward.depth()).rev() {
            ends = self.find_neighbors_in_layer(backward.get_layer(depth), ends.as_slice(), &mut forward)?;
            let goal_distance = PathCost::from_uniform_cost(depth, self.move_cost);
            subgraph.goal_distances.extend(ends.as_slice(), goal_distance, self.monitor)?;
        }
        Ok(())
    }

    /// Returns the states of `layer` that are the target of a transition from `states`.
    fn find_neighbors_in_layer(
        &self,
        layer: StateSlice,
        states: StateSlice,
        expander: &mut ParallelExpander,
    ) -> Result<StateVec, SearchError> {
        let targets = expander.collect_targets(states)?;
        Ok(StateRegistry::from_states(targets.as_slice(), self.monitor)?.filter_contained(layer))
    }

    /// Traces back through the thin layers at `depths` with one call of the generator, which fills its vector lanes.
    fn trace_thin_layers(
        &self,
        bfs: &LayeredBfs,
        depths: Range<usize>,
        ends: &mut StateVec,
        subgraph: &mut OptimalSubgraph,
    ) -> Result<(), SearchError> {
        let states = bfs.get_layers(depths.clone());
        let mut transitions = Transitions::new(states.words_per_state(), Labeling::Labeled);
        self.space.create_generator(Relation::Successor).generate_successors(states, &mut transitions)?;
        // The transitions of each state, as a linked list of indices.
        let mut last_transitions = vec![None; states.len()];
        let mut previous_transitions = Vec::with_capacity(transitions.labels.len());
        for (index, label) in (0u32..).zip(&transitions.labels) {
            previous_transitions.push(last_transitions[label.parent_index as usize].replace(index));
        }
        for packed_state in states.iter() {
            subgraph.goal_distances.prefetch(packed_state);
        }
        let mut candidates = states.iter().zip(last_transitions).rev();
        let mut on_path = StateVec::new(states.words_per_state());
        for depth in depths.rev() {
            on_path.clear();
            for (packed_state, last_transition) in candidates.by_ref().take(bfs.get_layer(depth).len()) {
                let indices = std::iter::successors(last_transition, |&index| previous_transitions[index as usize]);
                let mut targets = indices.map(|index| transitions.targets.as_slice().get(index as usize));
                if targets.any(|target| ends.iter().any(|end| end.iter().eq(target))) {
                    on_path.push(packed_state);
                }
            }
            let goal_distance = subgraph.optimal_cost - PathCost::from_uniform_cost(depth, self.move_cost);
            subgraph.goal_distances.extend(on_path.as_slice(), goal_distance, self.monitor)?;
            std::mem::swap(ends, &mut on_path);
        }
        self.monitor.add_expansions(states.len())
    }
}
