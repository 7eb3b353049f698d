//! A* (Hart, Nilsson and Raphael, 1968). The least f value in the open list is a lower bound on the solution cost.

use std::sync::Arc;

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::best_first::{BestFirstSearch, Priority};
use crate::search::expander::ParallelExpander;
use crate::search::heuristic::Heuristic;
use crate::search::input::SearchInput;
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::search::resumable::{Search, Status, Work};
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};
use crate::task::space::state_space::Relation;

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "A*",
    reported_as: Algorithm::Astar,
    role: Role::Informed,
    properties: AlgorithmProperties::GRAPH_SEARCH,
    check_applicable: |input| Ok(input.require_tree().err().unwrap_or("many paths meet")),
    create: |input| Ok(Box::new(AStar::new(input, Some(input.get_heuristic()))?)),
};

pub struct AStar<'a> {
    monitor: &'a ResourceMonitor<'a>,
    max_cost: Cost,
    search: BestFirstSearch<'a>,
    goal_test: ParallelExpander<'a>,
    is_informed: bool,
    /// The weight of one transition in `Work::evaluation_count`.
    transition_work: u64,
    lower_bound: Cost,
}

impl<'a> AStar<'a> {
    /// Without a `heuristic`, this is Dijkstra's algorithm.
    pub fn new(input: &SearchInput<'a>, heuristic: Option<Arc<dyn Heuristic + 'a>>) -> Result<Self, SearchError> {
        let SearchInput { space, monitor, max_cost, uniform_cost, .. } = *input;
        let is_informed = heuristic.is_some();
        let search = BestFirstSearch::new(space, Relation::Successor, input.get_start_batch(), heuristic, monitor)?;
        Ok(Self {
            monitor,
            max_cost,
            lower_bound: search.peek_priority().map_or(0, |priority| priority.f),
            search,
            goal_test: ParallelExpander::new(space, Relation::Goal, monitor),
            is_informed,
            transition_work: if uniform_cost.is_some() {
                1
            } else {
                monitor.tuning().heuristics.weighted_transition_work
            },
        })
    }
}

impl Search for AStar<'_> {
    fn step(&mut self, max_expansions: u64) -> Result<Status, SearchError> {
        if self.search.is_between_buckets() {
            let Some(Priority { f, g }) = self.search.peek_priority() else {
                // A heuristic prunes dead ends, so the closed states are then not all reachable states.
                let reachable_states = (!self.is_informed).then(|| self.search.take_closed_states());
                return Ok(Status::Unsolvable { reachable_states });
            };
            if f > self.max_cost {
                return Ok(Status::BoundExceeded);
            }
            self.lower_bound = self.lower_bound.max(f);
            let goals = self.goal_test.collect_targets(self.search.pop_min_bucket()?)?;
            if !goals.is_empty() {
                let mut subgraph = OptimalSubgraph::new(g, goals.as_slice().words_per_state());
                subgraph.goal_distances.extend(goals.as_slice(), PathCost::default(), self.monitor)?;
                self.search.trace_to_start(&mut subgraph)?;
                return Ok(Status::Optimal(subgraph));
            }
        }
        self.search.expand_chunk(max_expansions, |_, _| {})?;
        Ok(Status::InProgress)
    }

    fn lower_bound(&self) -> Cost {
        self.lower_bound
    }

    fn work(&self) -> Work {
        let work = self.search.work();
        Work { evaluation_count: work.evaluation_count * self.transition_work, ..work }
    }

    fn replace_heuristic(&mut self, heuristic: Arc<dyn Heuristic>) -> Result<(), SearchError> {
        if self.is_informed { self.search.replace_heuristic(heuristic) } else { Ok(()) }
    }
}
