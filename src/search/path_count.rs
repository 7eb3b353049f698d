//! Counts shortest paths by dynamic programming over known distances.

use std::ops::AddAssign;

use super::path_cost::PathCost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::space::symmetry_reduction::Symmetries;
use crate::task::space::transitions::{Labeling, Transitions};
use crate::task::states::batch::StateVec;
use crate::task::states::registry::{StateId, StateRegistry};

const BATCH_SIZE: usize = 256;

/// How `distances` change along a shortest path from the sources.
#[derive(Clone, Copy)]
pub enum DistanceOrder {
    /// They are distances from the sources.
    Increasing,
    /// They are distances to a goal.
    Decreasing,
}

pub struct PathCounter<'a> {
    pub space: &'a dyn StateSpace,
    pub relation: Relation,
    pub distances: &'a StateRegistry<PathCost>,
    pub order: DistanceOrder,
    /// If present, `distances` has one state per orbit, and a count is the sum over that orbit.
    pub symmetries: Option<&'a Symmetries>,
    pub monitor: &'a ResourceMonitor<'a>,
}

pub struct PathCounts<C> {
    /// Indexed like `distances`: the number of state sequences that are a shortest path from a source to that state.
    pub counts: Vec<C>,
    /// Whether two transitions joined the same two states on such a path. They count once.
    pub has_parallel_transitions: bool,
}

impl PathCounter<'_> {
    /// Counts the paths from `sources`, which must all have the same distance. `one` is the count of a source.
    pub fn count_paths<C>(&self, sources: &[StateId], one: C) -> Result<PathCounts<C>, SearchError>
    where
        C: Clone + Default + for<'c> AddAssign<&'c C>,
    {
        self.monitor.check_allocation(self.distances.len() * size_of::<C>())?;
        let mut counts = vec![C::default(); self.distances.len()];
        let mut is_reached = vec![false; self.distances.len()];
        let mut has_parallel_transitions = false;
        for source in sources {
            counts[source.index()] = one.clone();
        }
        let mut generator = self.space.create_generator(self.relation);
        let mut transitions = Transitions::new(self.space.words_per_state(), Labeling::Labeled);
        let mut batch = StateVec::new(self.space.words_per_state());
        // Every path to a state has the same length, so a layer is complete before it is expanded.
        let mut layer = sources.to_vec();
        while !layer.is_empty() {
            for parents in std::mem::take(&mut layer).chunks(BATCH_SIZE) {
                batch.clear();
                for &parent in parents {
                    batch.push(self.distances.get_state(parent));
                }
                transitions.clear();
                generator.generate_successors(batch.as_slice(), &mut transitions)?;
                self.monitor.check_limits()?;
                let mut edges = self.select_tight_edges(parents, &transitions);
                let edge_count = edges.len();
                edges.sort_unstable();
                edges.dedup();
                has_parallel_transitions |= edges.len() < edge_count;
                for (parent, child, _) in edges {
                    let [parent_count, child_count] =
                        counts.get_disjoint_mut([parent.index(), child.index()]).expect("a move changes the distance");
                    *child_count += parent_count;
                    if !std::mem::replace(&mut is_reached[child.index()], true) {
                        layer.push(child);
                    }
                }
            }
        }
        Ok(PathCounts { counts, has_parallel_transitions })
    }

    /// Returns the parent, the child and the concrete target of each of `transitions` that is on a shortest path.
    fn select_tight_edges<'t>(
        &self,
        parents: &[StateId],
        transitions: &'t Transitions,
    ) -> Vec<(StateId, StateId, &'t [u64])> {
        let mut representatives = transitions.targets.clone();
        if let Some(symmetries) = self.symmetries {
            symmetries.canonicalize(&mut representatives.words);
        }
        let mut edges = Vec::new();
        for (index, (representative, (target, label))) in representatives.iter().zip(transitions.iter()).enumerate() {
            self.distances.prefetch_ahead(&representatives.words, target.len(), index);
            let Some(child) = self.distances.get_id(representative) else { continue };
            let parent = parents[label.parent_index as usize];
            let (nearer, farther) = match self.order {
                DistanceOrder::Increasing => (parent, child),
                DistanceOrder::Decreasing => (child, parent),
            };
            if self.distances[nearer] + PathCost::from_move(label.cost) == self.distances[farther] {
                edges.push((parent, child, target));
            }
        }
        edges
    }
}
