//! What a search is given.

use std::sync::Arc;

use super::heuristic::Heuristic;
use super::tree::pruned_generator::PrunedGenerator;
use crate::base::cost::Cost;
use crate::base::monitor::ResourceMonitor;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::{StateSlice, StateVec};

/// All reachable goal states, or the reason why no search can run backward from them.
pub type GoalStates = Result<Arc<StateVec>, &'static str>;

pub struct SearchInput<'a> {
    pub space: &'a dyn StateSpace,
    pub monitor: &'a ResourceMonitor<'a>,
    pub start: &'a [u64],
    /// Solutions above this cost do not count.
    pub max_cost: Cost,
    /// The cost of every move, if all are equal.
    pub uniform_cost: Option<Cost>,
    /// Whether the result must contain every optimal path, and not only the first in the order of the actions.
    pub needs_all_paths: bool,
    pub goal_states: GoalStates,
    /// Present if the space can be searched as a tree.
    pub tree: Option<TreeInput>,
    /// Present if the algorithm is informed.
    pub heuristic: Option<Arc<dyn Heuristic + 'a>>,
}

#[derive(Clone)]
pub struct TreeInput {
    pub generator: Arc<PrunedGenerator>,
    /// Whether few paths lead to the same state, so that a closed list would save little.
    pub has_few_transpositions: bool,
    /// Whether all paths to a state have one length, and all solutions have one length.
    pub has_uniform_solution_length: bool,
}

impl<'a> SearchInput<'a> {
    pub fn get_start_batch(&self) -> StateSlice<'a> {
        StateSlice::from_state(self.start)
    }

    pub fn require_uniform_cost(&self) -> Result<Cost, &'static str> {
        self.uniform_cost.ok_or("the moves differ in cost")
    }

    pub fn require_goal_states(&self) -> Result<StateSlice<'_>, &'static str> {
        self.goal_states.as_ref().map(|goal_states| goal_states.as_slice()).map_err(|reason| *reason)
    }

    pub fn require_tree(&self) -> Result<&TreeInput, &'static str> {
        self.tree.as_ref().ok_or("the moves are not a small table of actions of one positive cost")
    }

    pub fn get_heuristic(&self) -> Arc<dyn Heuristic + 'a> {
        self.heuristic.clone().expect("an informed algorithm is given a heuristic")
    }
}
