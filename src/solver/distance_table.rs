//! The distances of all states to one goal, or from one start. Once the lines of a batch that share either have done as
//! much work as the table takes, the remaining lines need no search.

use std::sync::Arc;

use super::extract::paths::OptimalPaths;
use super::extract::shortest_path_tree::{NamedPath, ShortestPathTree, TreeRoot};
use super::scheduler::planner::list_goal_states;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::problem::SearchProblem;
use crate::lang::instance::{Goal, Instance};
use crate::lang::schema::PartialState;
use crate::search::layers::enumerate::{LayerEnumeration, index_layers};
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::search::path_cost::PathCost;
use crate::task::space::state_space::Relation;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::StateSlice;
use crate::task::states::registry::{StateId, StateRegistry};

const MAX_STATE_COUNT: u64 = 1 << 22;
/// Fewer searches say too little about the rest of a batch.
const MIN_SEARCH_COUNT: u64 = 3;

#[derive(Default)]
pub struct DistanceTables {
    /// The key is the goals, and the invariant values of the start.
    to_goal: TableSlot<(Vec<PartialState>, Vec<i64>)>,
    /// The key is the packed start.
    from_start: TableSlot<Vec<u64>>,
}

/// The searches that shared one cache key, and their table once it is built.
#[derive(Default)]
struct TableSlot<K> {
    cache_key: K,
    search_count: u64,
    expansion_count: u64,
    state: TableState,
}

#[derive(Default)]
enum TableState {
    #[default]
    Unexamined,
    Planned {
        max_state_count: u64,
    },
    Rejected,
    Built(DistanceTable),
}

struct DistanceTable {
    distances: Arc<StateRegistry<PathCost>>,
    /// Present if the actions determine the first path to each state.
    tree: Option<ShortestPathTree>,
}

pub struct TableQuery<'a> {
    pub instance: &'a Instance,
    pub start: &'a [u32],
    pub compiled: &'a CompiledRules,
    /// Whether the result must contain every optimal path, and not only the first.
    pub needs_all_paths: bool,
    pub monitor: &'a ResourceMonitor<'a>,
}

pub enum TableLookup {
    Solved(OptimalPaths),
    Unsolvable,
    /// No table covers the query.
    Miss,
}

impl<K: Default + PartialEq> TableSlot<K> {
    /// Records the search of `problem` that has just ended. Builds the table if the searches so far and
    /// `queued_count` more like them amortize it.
    fn record_search(
        &mut self,
        cache_key: K,
        problem: &SearchProblem,
        root: TreeRoot,
        queued_count: usize,
    ) -> Result<(), SearchError> {
        if self.cache_key != cache_key {
            *self = Self { cache_key, ..Self::default() };
        }
        self.search_count += 1;
        self.expansion_count += problem.monitor.expansion_count();
        if self.search_count >= MIN_SEARCH_COUNT && matches!(self.state, TableState::Unexamined) {
            self.state = match problem.compute_max_state_count(&problem.packed_start) {
                Some(max_state_count) if max_state_count <= MAX_STATE_COUNT && problem.has_inverses() => {
                    TableState::Planned { max_state_count }
                }
                _ => TableState::Rejected,
            };
        }
        let saved_expansions = self.expansion_count + self.expansion_count / self.search_count * queued_count as u64;
        let states_per_expansion = problem.monitor.tuning().storage.max_table_states_per_expansion;
        if let TableState::Planned { max_state_count } = self.state
            && max_state_count <= saved_expansions.saturating_mul(states_per_expansion)
        {
            // A build that fails is not repeated.
            self.state = TableState::Rejected;
            if let Some(table) = DistanceTable::build(problem, root)? {
                self.state = TableState::Built(table);
            }
        }
        Ok(())
    }
}

impl DistanceTable {
    /// Returns `None` if the root is the goal and the goal states cannot be listed.
    fn build(problem: &SearchProblem, root: TreeRoot) -> Result<Option<Self>, SearchError> {
        let (relation, sources) = match root {
            TreeRoot::Start => (Relation::Successor, StateSlice::from_state(&problem.packed_start).to_vec()),
            TreeRoot::Goal => match list_goal_states(problem, MAX_STATE_COUNT as usize) {
                Ok(goal_states) => (Relation::Predecessor, goal_states),
                Err(_) => return Ok(None),
            },
        };
        let monitor = &problem.monitor.create_child();
        let enumeration = LayerEnumeration {
            space: problem,
            relation,
            sources: sources.as_slice(),
            uniform_cost: problem.compiled.uniform_cost(),
            max_cost: Cost::MAX,
            monitor,
        };
        let distances = index_layers(&enumeration.compute_layers()?, problem.words_per_state(), monitor)?;
        log::debug!("built a distance table of {} states for the {root:?}", distances.len());
        let tree = ShortestPathTree::build(root, &distances, problem.compiled, monitor)?;
        Ok(Some(Self { distances: Arc::new(distances), tree }))
    }

    /// Returns the paths from the state `start_id`, in a table whose root is the goal.
    fn find_paths_from(&mut self, start_id: StateId, query: &TableQuery) -> Result<OptimalPaths, SearchError> {
        let mut paths = OptimalPaths::from_distance_table(self.distances[start_id], self.distances.clone());
        if let Some(tree) = &mut self.tree {
            let path = tree.extract_path(start_id, &self.distances, query.instance, query.compiled, query.monitor)?;
            paths.move_names = Some(path.move_names);
        }
        Ok(paths)
    }

    /// Returns the paths to the state `goal_id`, in a table whose root is the start.
    fn find_paths_to(&mut self, goal_id: StateId, query: &TableQuery) -> Result<OptimalPaths, SearchError> {
        let TableQuery { instance, start, compiled, needs_all_paths, monitor } = *query;
        let distances = &self.distances;
        let mut subgraph = OptimalSubgraph::new(distances[goal_id], compiled.codec.layout.words_per_state);
        let Some(tree) = self.tree.as_mut().filter(|_| !needs_all_paths) else {
            subgraph.goal_distances.insert(distances.get_state(goal_id), PathCost::default(), monitor)?;
            subgraph.trace_by_predecessors(
                distances,
                &SearchProblem::new(instance, start, &[], compiled, monitor),
                monitor,
            )?;
            return Ok(subgraph.into());
        };
        let NamedPath { move_names, state_ids } = tree.extract_path(goal_id, distances, instance, compiled, monitor)?;
        for id in state_ids {
            subgraph.goal_distances.insert(distances.get_state(id), subgraph.optimal_cost - distances[id], monitor)?;
        }
        let mut paths = OptimalPaths::from(subgraph);
        paths.move_names = Some(move_names);
        Ok(paths)
    }
}

/// Iterates over the goals, if all are partial states and no rule can fail. Tables are only used then.
fn iter_goal_states<'a>(
    instance: &'a Instance,
    compiled: &CompiledRules,
) -> Option<impl Iterator<Item = &'a PartialState> + use<'a>> {
    let is_supported = compiled.is_error_free() && instance.goals.iter().all(|goal| goal.condition.is_none());
    is_supported.then(|| instance.goals.iter().flat_map(|goal| &goal.partial_state))
}

impl DistanceTables {
    /// Records the search of `problem` that has just ended, and builds a table if that is due and within the limits.
    pub fn record_search(&mut self, problem: &SearchProblem, queued_count: usize) -> Result<(), SearchError> {
        debug_assert!(problem.symmetries.is_none());
        let Some(goals) = iter_goal_states(problem.instance, problem.compiled) else { return Ok(()) };
        let goal_key = (goals.cloned().collect(), problem.compiled.compute_invariant_values(&problem.packed_start));
        let result = self.to_goal.record_search(goal_key, problem, TreeRoot::Goal, queued_count).and_then(|()| {
            self.from_start.record_search(problem.packed_start.clone(), problem, TreeRoot::Start, queued_count)
        });
        match result {
            Err(SearchError::Limit(Limit::Time | Limit::Memory)) => Ok(()),
            result => result,
        }
    }

    pub fn look_up(&mut self, query: &TableQuery) -> Result<TableLookup, SearchError> {
        let TableQuery { instance, compiled, .. } = *query;
        let Self { to_goal, from_start } = self;
        if !matches!(to_goal.state, TableState::Built(_)) && !matches!(from_start.state, TableState::Built(_)) {
            return Ok(TableLookup::Miss);
        }
        let (Some(goals), Some(packed_start)) =
            (iter_goal_states(instance, compiled), compiled.pack_state(query.start))
        else {
            return Ok(TableLookup::Miss);
        };
        if let TableState::Built(table) = &mut to_goal.state
            && goals.eq(&to_goal.cache_key.0)
        {
            return Ok(match table.distances.get_id(&packed_start) {
                Some(start_id) => TableLookup::Solved(table.find_paths_from(start_id, query)?),
                // The table omits the goal states that have other invariant values.
                None if compiled.compute_invariant_values(&packed_start) == to_goal.cache_key.1 => {
                    TableLookup::Unsolvable
                }
                None => TableLookup::Miss,
            });
        }
        if let TableState::Built(table) = &mut from_start.state
            && from_start.cache_key == packed_start
            && let [Goal { partial_state: Some(partial_state), .. }] = &instance.goals[..]
            && let Some(goal) = partial_state.iter().copied().collect::<Option<Vec<_>>>()
            && let Some(packed_goal) = compiled.pack_state(&goal)
        {
            return Ok(match table.distances.get_id(&packed_goal) {
                Some(goal_id) => TableLookup::Solved(table.find_paths_to(goal_id, query)?),
                None => TableLookup::Unsolvable,
            });
        }
        Ok(TableLookup::Miss)
    }
}
