//! IDA* (Korf, 1985), for moves of one positive cost.
//!
//! Each step is one iteration. If all optimal paths are required, further steps grow the first path into the optimal
//! subgraph: they ask, for each successor of a state in the subgraph, whether a goal is exactly one move nearer.

use std::sync::Arc;

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::heuristic::{CostPruner, DEAD_END, Heuristic};
use crate::search::input::SearchInput;
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::search::resumable::{Search, Status, Work};
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};
use crate::search::tree::bounded_dfs::BoundedDfs;
use crate::search::tree::pruned_generator::{NodeBatch, PrunedGenerator};
use crate::task::states::registry::{StateId, StateRegistry};

/// An iteration is predicted to take at least this many times the work of the previous one, and at most this many times
/// the branching factor.
const MIN_GROWTH_FACTOR: u64 = 2;
const MAX_GROWTH_PER_BRANCH: u64 = 4;

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "IDA*",
    reported_as: Algorithm::Ida,
    role: Role::Informed,
    properties: AlgorithmProperties { proves_lower_bound: true, has_closed_list: false, uses_h_cutoff: true },
    check_applicable: |input| {
        if input.require_tree()?.has_few_transpositions { Ok("few paths meet") } else { Err("many paths meet") }
    },
    create: |input| Ok(Box::new(IdaStar::new(input)?)),
};

struct IdaStar<'a> {
    monitor: &'a ResourceMonitor<'a>,
    start: &'a [u64],
    max_cost: Cost,
    needs_all_paths: bool,
    generator: Arc<PrunedGenerator>,
    heuristic: Arc<dyn Heuristic + 'a>,
    /// No solution has fewer moves. `None` if there is no solution.
    min_length: Option<u64>,
    total_work: Work,
    iteration_work: Work,
    /// The work of an iteration over that of the previous one.
    growth_factor: u64,
    max_growth_factor: u64,
    /// Whether the heuristic changed since the latest iteration, whose work is then not comparable.
    has_new_heuristic: bool,
    /// Present once the first optimal path is known and the others are required.
    completion: Option<SubgraphCompletion>,
}

struct SubgraphCompletion {
    subgraph: OptimalSubgraph,
    /// The number of states in the subgraph whose successors have been examined.
    examined_count: usize,
    /// For each successor that has been searched: a lower bound on its number of moves to a goal.
    min_lengths: StateRegistry<usize>,
}

impl<'a> IdaStar<'a> {
    fn new(input: &SearchInput<'a>) -> Result<Self, SearchError> {
        let generator = input.require_tree().expect("the algorithm is applicable").generator.clone();
        let heuristic = input.get_heuristic();
        let h = heuristic.evaluate_state(input.start)?;
        let branching_factor = generator.create_worker().count_successors(input.start)?.max(2);
        Ok(Self {
            monitor: input.monitor,
            start: input.start,
            max_cost: input.max_cost,
            needs_all_paths: input.needs_all_paths,
            min_length: (h != DEAD_END).then(|| h.div_ceil(generator.move_cost)),
            generator,
            heuristic,
            total_work: Work::default(),
            iteration_work: Work::default(),
            growth_factor: 1,
            max_growth_factor: MAX_GROWTH_PER_BRANCH * branching_factor as u64,
            has_new_heuristic: false,
            completion: None,
        })
    }

    fn run_iteration(&mut self) -> Result<Status, SearchError> {
        let Some(length) = self.min_length else { return Ok(Status::Unsolvable { reachable_states: None }) };
        if self.lower_bound() > self.max_cost {
            return Ok(Status::BoundExceeded);
        }
        let move_cost = self.generator.move_cost;
        let iteration = BoundedDfs::new(&self.generator, &*self.heuristic, length as usize, self.monitor);
        let path = iteration.find_first_path(self.start)?;
        let work = iteration.work();
        if !std::mem::take(&mut self.has_new_heuristic) {
            let growth_factor = work.evaluation_count / self.iteration_work.evaluation_count.max(1);
            self.growth_factor = growth_factor.clamp(MIN_GROWTH_FACTOR, self.max_growth_factor);
        }
        self.iteration_work = work;
        self.total_work += work;

        let Some(path) = path else {
            let Some(threshold) = iteration.get_next_threshold() else {
                return Ok(Status::Unsolvable { reachable_states: None });
            };
            self.min_length = Some(threshold.div_ceil(move_cost));
            return Ok(Status::InProgress);
        };
        let mut subgraph =
            OptimalSubgraph::new(PathCost::from_uniform_cost(length as usize, move_cost), self.start.len());
        subgraph.insert_path(path.as_slice(), move_cost, self.monitor)?;
        if !self.needs_all_paths {
            return Ok(Status::Optimal(subgraph));
        }
        let min_lengths = StateRegistry::new(self.start.len());
        self.completion = Some(SubgraphCompletion { subgraph, examined_count: 0, min_lengths });
        Ok(Status::InProgress)
    }

    /// Inserts into the subgraph a path from each optimal successor of its next unexamined state.
    fn examine_next_state(&mut self, completion: &mut SubgraphCompletion) -> Result<(), SearchError> {
        let SubgraphCompletion { subgraph, examined_count, min_lengths } = completion;
        let id = StateId::from_index(*examined_count);
        *examined_count += 1;
        let Some(length) = (subgraph.goal_distances[id].length as usize).checked_sub(1) else { return Ok(()) };
        let move_cost = self.generator.move_cost;
        let mut worker = self.generator.create_worker();
        let mut children = NodeBatch::new(self.start.len());
        worker.expand_nodes(&self.generator.create_root(subgraph.goal_distances.get_state(id)), 0..1, &mut children)?;
        worker.prune_nodes(&mut children, 0, &CostPruner::new(&*self.heuristic, length as u64 * move_cost))?;
        self.total_work.expansion_count += 1;
        for child in children.states.iter() {
            let child_id = min_lengths.insert(child, 0, self.monitor)?;
            if min_lengths[child_id] > length || subgraph.goal_distances.get_id(child).is_some() {
                continue;
            }
            min_lengths[child_id] = length + 1;
            let iteration = BoundedDfs::new(&self.generator, &*self.heuristic, length, self.monitor);
            if let Some(path) = iteration.find_first_path(child)? {
                subgraph.insert_path(path.as_slice(), move_cost, self.monitor)?;
            }
            self.total_work += iteration.work();
        }
        Ok(())
    }
}

impl Search for IdaStar<'_> {
    fn step(&mut self, _: u64) -> Result<Status, SearchError> {
        let Some(mut completion) = self.completion.take() else { return self.run_iteration() };
        self.examine_next_state(&mut completion)?;
        if completion.examined_count == completion.subgraph.goal_distances.len() {
            return Ok(Status::Optimal(completion.subgraph));
        }
        self.completion = Some(completion);
        Ok(Status::InProgress)
    }

    fn lower_bound(&self) -> Cost {
        self.min_length.unwrap_or(0).saturating_mul(self.generator.move_cost)
    }

    fn work(&self) -> Work {
        self.total_work
    }

    fn predict_indivisible_step(&self) -> Option<Work> {
        if self.completion.is_some() {
            return None;
        }
        Some(Work {
            expansion_count: self.iteration_work.expansion_count.saturating_mul(self.growth_factor),
            evaluation_count: self.iteration_work.evaluation_count.saturating_mul(self.growth_factor),
        })
    }

    fn replace_heuristic(&mut self, heuristic: Arc<dyn Heuristic>) -> Result<(), SearchError> {
        self.heuristic = heuristic;
        self.has_new_heuristic = true;
        Ok(())
    }
}
