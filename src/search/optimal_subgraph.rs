//! The result of a search: the states on optimal paths. No search stores parents; each traces these states backward
//! from where the paths end.

use super::expander::{BatchBuffers, ParallelExpander};
use super::path_cost::PathCost;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::space::transitions::{Labeling, Transitions};
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::registry::{StateId, StateRegistry};

/// The number of states that `trace_predecessors` expands at once.
const TRACE_BATCH_SIZE: usize = 1024;

/// Contains every state of every optimal path, and may contain others.
pub struct OptimalSubgraph {
    pub optimal_cost: PathCost,
    /// The exact distance from each state to a goal.
    pub goal_distances: StateRegistry<PathCost>,
}

impl OptimalSubgraph {
    pub fn new(optimal_cost: PathCost, words_per_state: usize) -> Self {
        Self { optimal_cost, goal_distances: StateRegistry::new(words_per_state) }
    }

    /// Inserts the states of `path`, which ends at a goal and whose moves each cost `move_cost`.
    pub fn insert_path(
        &mut self,
        path: StateSlice,
        move_cost: Cost,
        monitor: &ResourceMonitor,
    ) -> Result<(), SearchError> {
        for (length, packed_state) in path.iter().rev().enumerate() {
            self.goal_distances.insert(packed_state, PathCost::from_uniform_cost(length, move_cost), monitor)?;
        }
        Ok(())
    }

    /// Inserts and returns those of `candidates` that have a successor in the subgraph along an optimal path. All
    /// candidates are at distance `g` from the start, and `expander` generates successors.
    pub fn trace_by_successors(
        &mut self,
        candidates: StateSlice,
        g: PathCost,
        expander: &mut ParallelExpander,
        monitor: &ResourceMonitor,
    ) -> Result<StateVec, SearchError> {
        let mut on_path = StateVec::new(candidates.words_per_state());
        expander.for_each_batch(candidates, Labeling::Labeled, &mut on_path.words, |batch, buffers| {
            let BatchBuffers { transitions, output, scratch } = buffers;
            scratch.resize(1, Vec::new());
            let is_selected = &mut scratch[0];
            is_selected.clear();
            is_selected.resize(batch.len(), 0);
            for (index, (target, label)) in transitions.iter().enumerate() {
                self.goal_distances.prefetch_ahead(&transitions.targets.words, target.len(), index);
                let parent_index = label.parent_index as usize;
                if is_selected[parent_index] == 0
                    && let Some(&goal_distance) = self.goal_distances.get(target)
                    && g + PathCost::from_move(label.cost) + goal_distance == self.optimal_cost
                {
                    is_selected[parent_index] = 1;
                    output.extend_from_slice(batch.get(parent_index));
                }
            }
            Ok(())
        })?;
        monitor.add_expansions(candidates.len())?;
        if !on_path.is_empty() {
            self.goal_distances.extend(on_path.as_slice(), self.optimal_cost - g, monitor)?;
        }
        Ok(on_path)
    }

    /// Inserts every optimal path from the start to a state that the subgraph contains. `start_distances` must be exact
    /// on those paths and never too low elsewhere, and `space` must have inverses.
    pub fn trace_by_predecessors(
        &mut self,
        start_distances: &StateRegistry<PathCost>,
        space: &dyn StateSpace,
        monitor: &ResourceMonitor,
    ) -> Result<(), SearchError> {
        let mut generator = space.create_generator(Relation::Predecessor);
        let mut transitions = Transitions::new(space.words_per_state(), Labeling::Labeled);
        let is_on_optimal_path = |packed_state: &[u64], goal_distance: PathCost| {
            start_distances.get(packed_state).is_some_and(|&g| g + goal_distance == self.optimal_cost)
        };
        let initial_states = self.goal_distances.states().iter().zip(self.goal_distances.values());
        let mut pending: Vec<_> = (initial_states.enumerate())
            .filter(|(_, (packed_state, goal_distance))| is_on_optimal_path(packed_state, **goal_distance))
            .map(|(index, _)| StateId::from_index(index))
            .collect();
        let mut batch = StateVec::new(space.words_per_state());
        while !pending.is_empty() {
            let ids = pending.split_off(pending.len().saturating_sub(TRACE_BATCH_SIZE));
            batch.clear();
            for &id in &ids {
                batch.push(self.goal_distances.get_state(id));
            }
            transitions.clear();
            generator.generate_successors(batch.as_slice(), &mut transitions)?;
            monitor.add_expansions(ids.len())?;
            for (predecessor, label) in transitions.iter() {
                let goal_distance =
                    self.goal_distances[ids[label.parent_index as usize]] + PathCost::from_move(label.cost);
                if is_on_optimal_path(predecessor, goal_distance) && self.goal_distances.get_id(predecessor).is_none() {
                    pending.push(self.goal_distances.insert(predecessor, goal_distance, monitor)?);
                }
            }
        }
        Ok(())
    }
}
