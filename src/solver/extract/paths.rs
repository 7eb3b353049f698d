//! The states on the optimal paths, from a search or from a distance table.

use std::sync::Arc;

use ecow::EcoString;

use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::task::states::registry::StateRegistry;

pub struct OptimalPaths {
    pub optimal_cost: PathCost,
    /// The goal distance of every state on an optimal path, and possibly of others.
    pub goal_distances: Arc<StateRegistry<PathCost>>,
    /// Whether `goal_distances` is a whole distance table, so that its size says nothing about the paths.
    pub is_from_distance_table: bool,
    /// The moves of the first solution, if the interpreter has already replayed them.
    pub move_names: Option<Vec<EcoString>>,
}

impl From<OptimalSubgraph> for OptimalPaths {
    fn from(OptimalSubgraph { optimal_cost, goal_distances }: OptimalSubgraph) -> Self {
        Self { optimal_cost, goal_distances: Arc::new(goal_distances), is_from_distance_table: false, move_names: None }
    }
}

impl OptimalPaths {
    pub fn from_distance_table(optimal_cost: PathCost, goal_distances: Arc<StateRegistry<PathCost>>) -> Self {
        Self { optimal_cost, goal_distances, is_from_distance_table: true, move_names: None }
    }
}
