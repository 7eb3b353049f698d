//! Depth-first search with a closed list, for spaces in which all solutions have the same length.
//!
//! It tries actions in order, so the first path to a goal is optimal and is the first in move order.

use std::sync::Arc;

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::heuristic::{CostPruner, Heuristic, NO_CUTOFF};
use crate::search::input::SearchInput;
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::search::resumable::{Search, Status, Work};
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};
use crate::search::tree::pruned_generator::{NodeBatch, PrunedGenerator};
use crate::task::states::batch::StateVec;
use crate::task::states::set::StateSet;

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "depth-first search",
    reported_as: Algorithm::Ida,
    role: Role::Informed,
    properties: AlgorithmProperties { proves_lower_bound: false, has_closed_list: true, uses_h_cutoff: false },
    check_applicable: |input| {
        if !input.require_tree()?.has_uniform_solution_length {
            return Err("solutions may differ in length");
        }
        if input.needs_all_paths {
            return Err("all optimal paths are required");
        }
        Ok("all solutions are equally long")
    },
    create: |input| Ok(Box::new(Dfs::new(input))),
};

struct Dfs<'a> {
    monitor: &'a ResourceMonitor<'a>,
    max_cost: Cost,
    generator: Arc<PrunedGenerator>,
    /// Only detects dead ends.
    heuristic: Arc<dyn Heuristic + 'a>,
    closed_list: StateSet,
    /// The states from the start to the current one.
    path: StateVec,
    /// For each depth of the path: the siblings that are still to be tried, the next one last.
    stack: Vec<StateVec>,
    expansion_count: u64,
}

impl<'a> Dfs<'a> {
    fn new(input: &SearchInput<'a>) -> Self {
        Self {
            monitor: input.monitor,
            max_cost: input.max_cost,
            generator: input.require_tree().expect("the algorithm is applicable").generator.clone(),
            heuristic: input.get_heuristic(),
            closed_list: StateSet::new(input.start.len()),
            path: StateVec::new(input.start.len()),
            stack: vec![input.get_start_batch().to_vec()],
            expansion_count: 0,
        }
    }

    /// Returns the result for `path`, which ends at a goal.
    fn finish(&self) -> Result<Status, SearchError> {
        let move_cost = self.generator.move_cost;
        let path = self.path.as_slice();
        let optimal_cost = PathCost::from_uniform_cost(path.len() - 1, move_cost);
        if optimal_cost.cost > self.max_cost {
            return Ok(Status::BoundExceeded);
        }
        let mut subgraph = OptimalSubgraph::new(optimal_cost, path.words_per_state());
        subgraph.insert_path(path, move_cost, self.monitor)?;
        Ok(Status::Optimal(subgraph))
    }
}

impl Search for Dfs<'_> {
    fn step(&mut self, max_expansions: u64) -> Result<Status, SearchError> {
        let words_per_state = self.path.as_slice().words_per_state();
        let pruner = CostPruner::new(&*self.heuristic, NO_CUTOFF);
        let mut worker = self.generator.create_worker();
        let mut children = NodeBatch::new(words_per_state);
        let mut new_states = StateVec::new(words_per_state);
        let end_count = self.expansion_count.saturating_add(max_expansions);
        while self.expansion_count < end_count {
            let Some(depth) = self.stack.len().checked_sub(1) else {
                return Ok(Status::Unsolvable { reachable_states: None });
            };
            let siblings = &mut self.stack[depth];
            let Some(last_index) = siblings.len().checked_sub(1) else {
                self.stack.pop();
                continue;
            };
            self.path.truncate(depth);
            self.path.push(siblings.as_slice().get(last_index));
            siblings.truncate(last_index);

            let node = self.generator.create_root(self.path.as_slice().get(depth));
            if worker.find_first_goal(node.states.as_slice())?.is_some() {
                return self.finish();
            }
            self.expansion_count += 1;
            self.monitor.add_expansions(1)?;
            worker.expand_nodes(&node, 0..1, &mut children)?;
            worker.prune_nodes(&mut children, 0, &pruner)?;
            new_states.clear();
            self.closed_list.insert_batch(&children.to_sorted().states.words, &mut new_states.words, self.monitor)?;
            self.stack
                .push(StateVec::from_words(new_states.iter().rev().flatten().copied().collect(), words_per_state));
        }
        Ok(Status::InProgress)
    }

    fn lower_bound(&self) -> Cost {
        0
    }

    fn work(&self) -> Work {
        Work::from_expansions(self.expansion_count)
    }
}
