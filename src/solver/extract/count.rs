//! Counts the optimal solutions.

use num_bigint::BigUint;

use super::replay::verify_goal;
use super::solution::{PathNode, Solution};
use crate::base::error::SearchError;
use crate::compile::problem::SearchProblem;
use crate::lang::interpreter::Interpreter;
use crate::lang::interpreter::moves::Move;
use crate::search::path_cost::PathCost;
use crate::search::path_count::{DistanceOrder, PathCounter, PathCounts};
use crate::task::finite_domain::Task;
use crate::task::space::state_space::Relation;
use crate::task::states::registry::StateRegistry;

impl Solution<'_> {
    pub fn count_solutions(&self) -> Result<BigUint, SearchError> {
        match self.count_with_actions()? {
            Some(count) => Ok(count),
            None => self.count_with_interpreter(),
        }
    }

    /// Counts layer by layer with the interpreter, which alone knows when two moves are the same move.
    fn count_with_interpreter(&self) -> Result<BigUint, SearchError> {
        let mut interpreter = Interpreter::new(self.instance, self.monitor);
        // One unpacked state for each packed state of the layer, with the number of paths to it.
        let mut layer = vec![(self.create_start_node(), BigUint::from(1u8))];
        for _ in 0..self.paths.optimal_cost.length {
            let mut next_layer = StateRegistry::new(self.compiled.codec.layout.words_per_state);
            for (node, path_count) in &layer {
                self.monitor.check_limits()?;
                for Move { state, cost, .. } in
                    self.find_optimal_moves(&mut interpreter, &node.state, node.goal_distance)?
                {
                    let packed_state =
                        self.compiled.pack_state(&state).expect("a state on an optimal path has been packed");
                    let successor = PathNode { state, goal_distance: node.goal_distance - PathCost::from_move(cost) };
                    let id = next_layer.insert(&packed_state, (successor, BigUint::ZERO), self.monitor)?;
                    next_layer[id].1 += path_count;
                }
            }
            layer = next_layer.into_values();
        }
        let mut solution_count = BigUint::ZERO;
        for (node, path_count) in layer {
            verify_goal(&mut interpreter, self.instance, &node.state)?;
            solution_count += path_count;
        }
        Ok(solution_count)
    }

    /// Counts on the compiled actions if the subgraph is large. Returns `None` unless each transition is known to be
    /// exactly one move: whether two transitions between the same states are one move depends on their names.
    fn count_with_actions(&self) -> Result<Option<BigUint>, SearchError> {
        let Self { instance, start, compiled, monitor, .. } = *self;
        let distances = &*self.paths.goal_distances;
        if distances.len() < monitor.tuning().storage.min_states_for_compiled_count
            || self.paths.is_from_distance_table
            || !compiled.is_ordered()
            || !compiled.pure_task().is_some_and(has_distinct_actions)
        {
            return Ok(None);
        }
        let problem = SearchProblem::new(instance, start, &[], compiled, monitor);
        let start_id = distances.get_id(&problem.packed_start).expect("the start is on every path");
        let counter = PathCounter {
            space: &problem,
            relation: Relation::Successor,
            distances,
            order: DistanceOrder::Decreasing,
            symmetries: self.symmetries.as_ref(),
            monitor,
        };
        let PathCounts { counts, has_parallel_transitions } = counter.count_paths(&[start_id], BigUint::from(1u8))?;
        let goal_counts = counts.into_iter().zip(distances.values()).filter(|(_, distance)| distance.length == 0);
        Ok((!has_parallel_transitions).then(|| goal_counts.map(|(count, _)| count).sum()))
    }
}

fn has_distinct_actions(task: &Task) -> bool {
    let distinct: foldhash::HashSet<_> =
        task.actions.iter().map(|action| (&action.preconditions, &action.effects)).collect();
    distinct.len() == task.actions.len()
}
