//! Breadth-first search from the start (Moore, 1959), for moves of one cost.

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::expander::ParallelExpander;
use crate::search::input::SearchInput;
use crate::search::layers::backtrack::LayerTracer;
use crate::search::layers::layered_bfs::{LayeredBfs, Retention};
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::search::resumable::{Search, Status, Work};
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::states::batch::StateVec;

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "breadth-first search from the start",
    reported_as: Algorithm::Bfs,
    role: Role::Blind,
    properties: AlgorithmProperties::GRAPH_SEARCH,
    check_applicable: |input| {
        input.require_uniform_cost()?;
        Ok(input.require_goal_states().err().unwrap_or("all moves cost the same"))
    },
    create: |input| Ok(Box::new(Bfs::new(input)?)),
};

struct Bfs<'a> {
    space: &'a dyn StateSpace,
    monitor: &'a ResourceMonitor<'a>,
    move_cost: Cost,
    max_cost: Cost,
    layers: LayeredBfs<'a>,
    goal_test: ParallelExpander<'a>,
    /// The number of layers that are known to contain no goal.
    refuted_layer_count: usize,
}

impl<'a> Bfs<'a> {
    fn new(input: &SearchInput<'a>) -> Result<Self, SearchError> {
        let SearchInput { space, monitor, max_cost, .. } = *input;
        Ok(Self {
            space,
            monitor,
            move_cost: input.require_uniform_cost().expect("the algorithm is applicable"),
            max_cost,
            layers: LayeredBfs::new(
                space,
                Relation::Successor,
                input.get_start_batch(),
                Retention::AllLayers,
                monitor,
            )?,
            goal_test: ParallelExpander::new(space, Relation::Goal, monitor),
            refuted_layer_count: 0,
        })
    }

    /// Returns the optimal paths to `goals`, the goal states in the frontier.
    fn trace_paths(&self, goals: StateVec) -> Result<OptimalSubgraph, SearchError> {
        let Self { space, monitor, move_cost, .. } = *self;
        let optimal_cost = PathCost::from_uniform_cost(self.layers.depth(), move_cost);
        let mut subgraph = OptimalSubgraph::new(optimal_cost, space.words_per_state());
        subgraph.goal_distances.extend(goals.as_slice(), PathCost::default(), monitor)?;
        // For few states, expanding them again is faster than deriving the inverse actions.
        let uses_inverses = self.layers.state_count() >= monitor.tuning().storage.min_states_for_analysis;
        LayerTracer { space, monitor, move_cost, uses_inverses }.trace_to_start(&self.layers, goals, &mut subgraph)?;
        Ok(subgraph)
    }
}

impl Search for Bfs<'_> {
    fn step(&mut self, max_expansions: u64) -> Result<Status, SearchError> {
        if self.refuted_layer_count > self.layers.depth() {
            self.layers.expand_chunk(max_expansions)?;
            if !self.layers.is_between_layers() {
                return Ok(Status::InProgress);
            }
        }
        if self.layers.frontier().is_empty() {
            return Ok(Status::Unsolvable { reachable_states: Some(self.layers.take_expanded_states()) });
        }
        let goals = self.goal_test.collect_targets(self.layers.frontier())?;
        if !goals.is_empty() {
            return Ok(Status::Optimal(self.trace_paths(goals)?));
        }
        self.refuted_layer_count += 1;
        Ok(if self.lower_bound() > self.max_cost { Status::BoundExceeded } else { Status::InProgress })
    }

    fn lower_bound(&self) -> Cost {
        self.refuted_layer_count as u64 * self.move_cost
    }

    fn work(&self) -> Work {
        Work::from_expansions(self.layers.expansion_count())
    }
}
