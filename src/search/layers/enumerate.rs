//! Enumerates the states that some sources reach, grouped by distance.

use super::layered_bfs::{LayeredBfs, Retention};
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::best_first::{BestFirstSearch, Priority};
use crate::search::path_cost::PathCost;
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::registry::StateRegistry;

pub struct Layer {
    pub distance: PathCost,
    pub states: StateVec,
}

/// An enumeration that follows one relation from some sources.
#[derive(Clone, Copy)]
pub struct LayerEnumeration<'a> {
    pub space: &'a dyn StateSpace,
    pub relation: Relation,
    pub sources: StateSlice<'a>,
    /// The cost of every move, if all are equal.
    pub uniform_cost: Option<Cost>,
    pub max_cost: Cost,
    pub monitor: &'a ResourceMonitor<'a>,
}

impl LayerEnumeration<'_> {
    /// Returns the layers up to `max_cost`, nearest first.
    pub fn compute_layers(&self) -> Result<Vec<Layer>, SearchError> {
        Ok(self.compute_layers_within(u64::MAX)?.expect("there is no limit on expansions"))
    }

    /// Returns the layers up to `max_cost`, or `None` if that takes more than `max_expansions` expansions.
    pub fn compute_layers_within(&self, max_expansions: u64) -> Result<Option<Vec<Layer>>, SearchError> {
        match self.uniform_cost {
            Some(move_cost) => self.enumerate_breadth_first(move_cost, max_expansions),
            None => self.enumerate_best_first(max_expansions),
        }
    }

    fn enumerate_breadth_first(&self, move_cost: Cost, max_expansions: u64) -> Result<Option<Vec<Layer>>, SearchError> {
        let mut bfs = LayeredBfs::new(self.space, self.relation, self.sources, Retention::FrontierOnly, self.monitor)?;
        let mut layers = Vec::new();
        while !bfs.frontier().is_empty() {
            let distance = PathCost::from_uniform_cost(bfs.depth(), move_cost);
            self.monitor.check_allocation(size_of_val(bfs.frontier().as_words()))?;
            layers.push(Layer { distance, states: bfs.frontier().to_vec() });
            if distance.cost + move_cost > self.max_cost {
                break;
            }
            if bfs.state_count() > max_expansions {
                return Ok(None);
            }
            self.monitor.raise_lower_bound(distance.cost);
            bfs.expand_layer()?;
        }
        Ok(Some(layers))
    }

    fn enumerate_best_first(&self, max_expansions: u64) -> Result<Option<Vec<Layer>>, SearchError> {
        let mut search = BestFirstSearch::new(self.space, self.relation, self.sources, None, self.monitor)?;
        let mut layers = Vec::new();
        while let Some(Priority { g: distance, .. }) = search.peek_priority()
            && distance.cost <= self.max_cost
        {
            self.monitor.raise_lower_bound(distance.cost);
            let states = search.pop_min_bucket()?.to_vec();
            if search.work().expansion_count + states.len() as u64 > max_expansions {
                return Ok(None);
            }
            layers.push(Layer { distance, states });
            search.expand_chunk(u64::MAX, |_, _| {})?;
        }
        Ok(Some(layers))
    }
}

/// Returns the distance of each state of `layers`.
pub fn index_layers(
    layers: &[Layer],
    words_per_state: usize,
    monitor: &ResourceMonitor,
) -> Result<StateRegistry<PathCost>, SearchError> {
    let mut distances = StateRegistry::new(words_per_state);
    for layer in layers {
        distances.extend(layer.states.as_slice(), layer.distance, monitor)?;
    }
    Ok(distances)
}
