//! Bidirectional Dijkstra (Nicholson, 1966). It expands the direction with the smaller open list.
//!
//! The search ends only when the two least g values add up to more than the incumbent. By then, every state of every
//! optimal path is closed in one direction or the other.

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::best_first::BestFirstSearch;
use crate::search::input::SearchInput;
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::search::resumable::{Search, Status, Work};
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};
use crate::task::space::state_space::Relation;

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "Dijkstra's algorithm from both ends",
    reported_as: Algorithm::Bidirectional,
    role: Role::Blind,
    properties: AlgorithmProperties::GRAPH_SEARCH,
    check_applicable: |input| {
        input.require_goal_states()?;
        Ok("the goal states are few and the moves have inverses")
    },
    create: |input| Ok(Box::new(BidirectionalDijkstra::new(input)?)),
};

struct BidirectionalDijkstra<'a> {
    monitor: &'a ResourceMonitor<'a>,
    max_cost: Cost,
    forward: BestFirstSearch<'a>,
    backward: BestFirstSearch<'a>,
    /// The cost of the best path that is known.
    incumbent: Option<PathCost>,
    lower_bound: Cost,
}

impl<'a> BidirectionalDijkstra<'a> {
    fn new(input: &SearchInput<'a>) -> Result<Self, SearchError> {
        let SearchInput { space, monitor, max_cost, .. } = *input;
        let goal_states = input.require_goal_states().expect("the algorithm is applicable");
        let forward = BestFirstSearch::new(space, Relation::Successor, input.get_start_batch(), None, monitor)?;
        let backward = BestFirstSearch::new(space, Relation::Predecessor, goal_states, None, monitor)?;
        let incumbent = backward.g_values().get(input.start).copied();
        Ok(Self { monitor, max_cost, forward, backward, incumbent, lower_bound: 0 })
    }

    /// Returns the result, once no path that is still unknown can be optimal.
    fn finish(&mut self) -> Result<Status, SearchError> {
        let Some(optimal_cost) = self.incumbent else {
            let is_forward_exhausted = self.forward.peek_priority().is_none();
            return Ok(Status::Unsolvable {
                reachable_states: is_forward_exhausted.then(|| self.forward.take_closed_states()),
            });
        };
        if optimal_cost.cost > self.max_cost {
            return Ok(Status::BoundExceeded);
        }
        let goal_distances = self.backward.g_values();
        let max_exact_distance = self.backward.peek_priority().map_or(optimal_cost, |priority| priority.g);
        let mut subgraph = OptimalSubgraph::new(optimal_cost, goal_distances.states().words_per_state());
        for (packed_state, &distance) in goal_distances.states().iter().zip(goal_distances.values()) {
            if distance <= max_exact_distance {
                subgraph.goal_distances.insert(packed_state, distance, self.monitor)?;
            }
        }
        self.forward.trace_to_start(&mut subgraph)?;
        Ok(Status::Optimal(subgraph))
    }
}

impl Search for BidirectionalDijkstra<'_> {
    fn step(&mut self, max_expansions: u64) -> Result<Status, SearchError> {
        if self.forward.is_between_buckets() && self.backward.is_between_buckets() {
            let (Some(forward), Some(backward)) = (self.forward.peek_priority(), self.backward.peek_priority()) else {
                return self.finish();
            };
            let min_unknown_cost = forward.g + backward.g;
            if self.incumbent.is_some_and(|incumbent| min_unknown_cost > incumbent) {
                return self.finish();
            }
            if min_unknown_cost.cost > self.max_cost {
                return Ok(Status::BoundExceeded);
            }
            self.lower_bound = min_unknown_cost.cost;
            if self.forward.open_count() <= self.backward.open_count() {
                self.forward.pop_min_bucket()?;
            } else {
                self.backward.pop_min_bucket()?;
            }
        }
        let (active, opposite) = if !self.forward.is_between_buckets() {
            (&mut self.forward, &self.backward)
        } else if !self.backward.is_between_buckets() {
            (&mut self.backward, &self.forward)
        } else {
            // The bucket had only stale entries.
            return Ok(Status::InProgress);
        };
        active.expand_chunk(max_expansions, |packed_state, g| {
            if let Some(&remaining) = opposite.g_values().get(packed_state)
                && self.incumbent.is_none_or(|incumbent| g + remaining < incumbent)
            {
                self.incumbent = Some(g + remaining);
            }
        })?;
        Ok(Status::InProgress)
    }

    fn lower_bound(&self) -> Cost {
        self.lower_bound
    }

    fn work(&self) -> Work {
        Work::from_expansions(self.forward.work().expansion_count + self.backward.work().expansion_count)
    }
}
