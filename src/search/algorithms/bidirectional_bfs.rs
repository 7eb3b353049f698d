//! Bidirectional breadth-first search (Pohl, 1971), for moves of one cost. It expands the smaller frontier.
//!
//! Only the two frontiers are intersected: if any earlier pair of layers had met, the search would have ended.

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::search::input::SearchInput;
use crate::search::layers::backtrack::LayerTracer;
use crate::search::layers::layered_bfs::{LayeredBfs, Retention};
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::search::resumable::{Search, Status, Work};
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};
use crate::task::space::state_space::Relation;
use crate::task::states::batch::StateVec;

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "breadth-first search from both ends",
    reported_as: Algorithm::Bidirectional,
    role: Role::Blind,
    properties: AlgorithmProperties::GRAPH_SEARCH,
    check_applicable: |input| {
        input.require_uniform_cost()?;
        input.require_goal_states()?;
        Ok("the goal states are few and the moves have inverses")
    },
    create: |input| Ok(Box::new(BidirectionalBfs::new(input)?)),
};

struct BidirectionalBfs<'a> {
    tracer: LayerTracer<'a>,
    max_cost: Cost,
    forward: LayeredBfs<'a>,
    backward: LayeredBfs<'a>,
    /// No solution has fewer moves.
    min_length: usize,
}

impl<'a> BidirectionalBfs<'a> {
    fn new(input: &SearchInput<'a>) -> Result<Self, SearchError> {
        let SearchInput { space, monitor, max_cost, .. } = *input;
        let move_cost = input.require_uniform_cost().expect("the algorithm is applicable");
        let goal_states = input.require_goal_states().expect("the algorithm is applicable");
        Ok(Self {
            tracer: LayerTracer { space, monitor, move_cost, uses_inverses: true },
            max_cost,
            forward: LayeredBfs::new(
                space,
                Relation::Successor,
                input.get_start_batch(),
                Retention::AllLayers,
                monitor,
            )?,
            backward: LayeredBfs::new(space, Relation::Predecessor, goal_states, Retention::AllLayers, monitor)?,
            min_length: 0,
        })
    }

    /// Returns the direction with the smaller frontier, then the other. The order is stable while a layer is expanded.
    fn order_by_frontier_size(&mut self) -> [&mut LayeredBfs<'a>; 2] {
        if self.forward.frontier().len() <= self.backward.frontier().len() {
            [&mut self.forward, &mut self.backward]
        } else {
            [&mut self.backward, &mut self.forward]
        }
    }

    /// Returns the optimal paths through `meeting_states`, the intersection of the frontiers.
    fn trace_paths(&self, meeting_states: StateVec) -> Result<OptimalSubgraph, SearchError> {
        let LayerTracer { space, monitor, move_cost, .. } = self.tracer;
        let goal_distance = PathCost::from_uniform_cost(self.backward.depth(), move_cost);
        let optimal_cost = PathCost::from_uniform_cost(self.forward.depth(), move_cost) + goal_distance;
        let mut subgraph = OptimalSubgraph::new(optimal_cost, space.words_per_state());
        subgraph.goal_distances.extend(meeting_states.as_slice(), goal_distance, monitor)?;
        self.tracer.trace_to_start(&self.forward, meeting_states.clone(), &mut subgraph)?;
        self.tracer.trace_to_goals(&self.backward, meeting_states, &mut subgraph)?;
        Ok(subgraph)
    }
}

impl Search for BidirectionalBfs<'_> {
    fn step(&mut self, max_expansions: u64) -> Result<Status, SearchError> {
        if self.min_length > self.forward.depth() + self.backward.depth() {
            let [smaller, _] = self.order_by_frontier_size();
            smaller.expand_chunk(max_expansions)?;
            if !smaller.is_between_layers() {
                return Ok(Status::InProgress);
            }
        }
        if self.forward.frontier().is_empty() {
            return Ok(Status::Unsolvable { reachable_states: Some(self.forward.take_expanded_states()) });
        }
        if self.backward.frontier().is_empty() {
            return Ok(Status::Unsolvable { reachable_states: None });
        }
        let [smaller, larger] = self.order_by_frontier_size();
        let meeting_states = larger.intersect_frontiers(smaller)?;
        if !meeting_states.is_empty() {
            return Ok(Status::Optimal(self.trace_paths(meeting_states)?));
        }
        self.min_length += 1;
        Ok(if self.lower_bound() > self.max_cost { Status::BoundExceeded } else { Status::InProgress })
    }

    fn lower_bound(&self) -> Cost {
        self.min_length as u64 * self.tracer.move_cost
    }

    fn work(&self) -> Work {
        Work::from_expansions(self.forward.expansion_count() + self.backward.expansion_count())
    }
}
