//! What has been derived for one list of goals. The lines of a batch share it.

use std::sync::Arc;

use super::derived_heuristics::DerivedHeuristics;
use super::unsolvability::prover::UnsolvabilityProver;
use crate::base::error::SearchError;
use crate::base::iter::get_common_value;
use crate::compile::problem::{MAX_TABLE_GOAL_COUNT, SearchProblem};
use crate::lang::schema::PartialState;
use crate::search::spec::Role;
use crate::search::tree::pruned_generator::PrunedGenerator;
use crate::task::action::Action;

#[derive(Default)]
pub struct GoalCache {
    goal_conditions: Option<Vec<Action>>,
    partial_states: Vec<Option<PartialState>>,
    /// Present once a proof has been attempted.
    pub prover: Option<UnsolvabilityProver>,
    search_tree: CachedTree,
    pub heuristics: Option<DerivedHeuristics>,
    /// The role of the search that finished the previous start.
    pub previous_leader: Option<Role>,
}

#[derive(Default)]
enum CachedTree {
    #[default]
    Unknown,
    Unavailable,
    Available(SearchTree),
}

/// The generator for tree searches, with the properties by which one is selected.
pub struct SearchTree {
    pub generator: Arc<PrunedGenerator>,
    /// Nodes per distinct state, near the first start.
    pub transposition_ratio: f64,
    pub has_uniform_solution_length: bool,
}

impl GoalCache {
    /// Empties the cache unless it is for the goals of `problem`.
    pub fn select_goals(&mut self, problem: &SearchProblem) {
        let partial_states = problem.instance.goals.iter().map(|goal| &goal.partial_state);
        if self.goal_conditions != problem.goal_conditions || !partial_states.clone().eq(&self.partial_states) {
            let goal_conditions = problem.goal_conditions.clone();
            *self = Self { goal_conditions, partial_states: partial_states.cloned().collect(), ..Self::default() };
        }
    }

    /// Returns the reason why no goal is reachable from `start`, the start of `problem`, if that can be proved.
    pub fn prove_unsolvable(&mut self, problem: &SearchProblem, start: &[u32]) -> Option<String> {
        self.prover.get_or_insert_default().prove_unsolvable(problem, start)
    }

    /// Returns `None` unless the moves and goals are small tables without errors, and all moves have one positive cost.
    pub fn get_search_tree(&mut self, problem: &SearchProblem) -> Result<Option<&SearchTree>, SearchError> {
        if matches!(self.search_tree, CachedTree::Unknown) {
            self.search_tree = match create_pruned_generator(problem) {
                None => CachedTree::Unavailable,
                Some(generator) => CachedTree::Available(SearchTree {
                    transposition_ratio: generator
                        .measure_transposition_ratio(&problem.packed_start, problem.monitor)?,
                    generator: Arc::new(generator),
                    has_uniform_solution_length: compute_goal_depth_value(problem).is_some(),
                }),
            };
        }
        Ok(if let CachedTree::Available(tree) = &self.search_tree { Some(tree) } else { None })
    }
}

fn create_pruned_generator(problem: &SearchProblem) -> Option<PrunedGenerator> {
    let goals = problem.goal_conditions.as_ref()?;
    if goals.len() > MAX_TABLE_GOAL_COUNT || goals.iter().any(|goal| goal.is_error) {
        return None;
    }
    let move_cost = problem.compiled.uniform_cost().filter(|&cost| cost > 0)?;
    PrunedGenerator::new(problem.compiled.pure_task()?, goals, &problem.compiled.codec.layout, move_cost)
}

/// If every move changes some count by the same amount, and all goal states agree on that count, returns its value in
/// them. All solutions from one start then have the same length.
fn compute_goal_depth_value(problem: &SearchProblem) -> Option<i64> {
    let domains = &problem.compiled.task()?.domains;
    let invariants = problem.compiled.invariants()?;
    let count = invariants.depth_invariant.as_ref()?;
    let compute_total = |goal: &Action| {
        let get_weight = |variable: usize| {
            let values = goal.get_allowed_values(variable, domains).iter();
            get_common_value(values.map(|value| invariants.get_weight(count, variable, value)))
        };
        (0..domains.len()).map(get_weight).sum::<Option<i64>>()
    };
    get_common_value(problem.goal_conditions.as_ref()?.iter().map(compute_total))?
}
