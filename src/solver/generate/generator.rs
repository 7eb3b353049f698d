//! Runs the searches for candidate starts, in the order that the parent module documents.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::candidate::{Candidate, Mismatch};
use super::spaces::{
    build_predecessor_graph, can_list_all_goals, compile_for_same_pieces, filter_by_symbol_counts,
    retain_unique_path_states,
};
use crate::base::cost::Cost;
use crate::base::diagnostic::Result;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::compile::problem::SearchProblem;
use crate::compile::tier::OptimizationLevel;
use crate::lang::instance::Instance;
use crate::search::layers::enumerate::{Layer, LayerEnumeration};
use crate::solver::scheduler::planner::{MAX_GOAL_COUNT, list_goal_states};
use crate::solver::session::{RunResult, Solver};
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::set::hash_state;

pub struct InstanceGenerator<'a> {
    pub instance: &'a Instance,
    /// The required cost of the optimal solution; `None` requests the maximum.
    pub cost: Option<Cost>,
    /// Whether a start must have exactly one optimal solution.
    pub is_unique: bool,
    pub seed: u64,
    /// Loads the same puzzle with the given text as its start; `None` if that start is invalid.
    pub reload: &'a dyn Fn(&str) -> Option<Instance>,
    /// Receives the text and the cost of each start, and returns `Break` to end the run.
    pub emit: &'a mut dyn FnMut(&str, Cost) -> ControlFlow<()>,
    pub solver: Solver,
    pub monitor: &'a ResourceMonitor<'a>,
}

/// The set of states for which a result holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// Every legal state that has the pieces of the start.
    SamePieces,
    /// The states that the start reaches.
    Reachable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GenerationResult {
    /// At least one start of the required cost was emitted.
    Found,
    /// At least one start was emitted, and no start in the scope has a greater cost.
    FoundMaximum(Scope),
    /// No start in `scope` qualifies. `nearest_below` is the greatest cost below the required one at which one does.
    NotFound {
        scope: Scope,
        nearest_below: Option<Cost>,
    },
    Limit(Limit),
}

/// The state of one search for candidates.
#[derive(Default)]
pub struct SamplingState {
    /// The packed states that were emitted.
    pub emitted: BTreeSet<Vec<u64>>,
    /// The number of candidates that failed verification.
    mismatch_count: usize,
}

const OPTIMIZATION_LEVEL: OptimizationLevel = OptimizationLevel(1);
/// The number of expansions after which a backward search for an exact cost falls back to random walks.
const MAX_EXPANSIONS_BEFORE_WALKS: u64 = 1 << 20;
/// The number of mismatches after which a search that has emitted nothing is abandoned.
const MAX_MISMATCH_COUNT: usize = 50;

impl SamplingState {
    fn is_abandoned(&self) -> bool {
        self.emitted.is_empty() && self.mismatch_count >= MAX_MISMATCH_COUNT
    }
}

impl InstanceGenerator<'_> {
    pub fn run(&mut self) -> Result<GenerationResult> {
        match self.try_searches() {
            Ok(result) => Ok(result),
            Err(error) => error.into_limit().map(GenerationResult::Limit),
        }
    }

    fn try_searches(&mut self) -> Result<GenerationResult, SearchError> {
        let instance = self.instance;
        let monitor = self.monitor;
        let start = instance.get_start_or_goal()?;
        let goals = instance.require_goals()?;

        if let Some(compiled) = compile_for_same_pieces(instance, start, OPTIMIZATION_LEVEL, monitor)? {
            let problem = SearchProblem::new(instance, start, goals, &compiled, monitor);
            if can_list_all_goals(&problem)
                && let Some(result) = self.search_same_pieces(&problem)?
            {
                return Ok(result);
            }
        }

        // The rules are never recompiled at a higher level: the order of the starts depends on their encoding.
        Solver::default().run_with_recompilation(instance, start, OPTIMIZATION_LEVEL, monitor, |cache, _| {
            let problem = SearchProblem::new(instance, start, goals, &cache.compiled, monitor);
            if self.sample_from_goals(&problem)? {
                return Ok(RunResult::Finished(GenerationResult::Found));
            }
            self.search_reachable(&problem).map(RunResult::Finished)
        })
    }

    /// Searches every state that has the pieces of the start. Returns `None`, having emitted nothing, if the search
    /// cannot run backwards or a candidate fails verification.
    fn search_same_pieces(&mut self, problem: &SearchProblem) -> Result<Option<GenerationResult>, SearchError> {
        let Some(goal_states) = list_goals_with_same_pieces(problem) else { return Ok(None) };
        let mut sampling = SamplingState::default();
        let Some(layers) = self.search_or_walk(problem, goal_states.as_slice(), &mut sampling)? else {
            return Ok(if sampling.emitted.is_empty() { None } else { Some(GenerationResult::Found) });
        };
        Ok(self.select_from_layers(&layers, problem, Scope::SamePieces)?.ok())
    }

    /// Emits starts of the required cost that a backward search of `problem` finds. Returns whether there were any.
    fn sample_from_goals(&mut self, problem: &SearchProblem) -> Result<bool, SearchError> {
        let Some(cost) = self.cost else { return Ok(false) };
        let Some(goal_states) = list_goals_with_same_pieces(problem) else { return Ok(false) };
        let mut sampling = SamplingState::default();
        if let Some(layers) = self.search_or_walk(problem, goal_states.as_slice(), &mut sampling)? {
            for packed_state in self.shuffle_states(&layers, cost) {
                if self.emit_if_verified(packed_state, cost, problem, &mut sampling)?.is_break() {
                    break;
                }
            }
        }
        Ok(!sampling.emitted.is_empty())
    }

    /// Searches exactly the states that the start reaches. A candidate that fails verification is an error.
    fn search_reachable(&mut self, problem: &SearchProblem) -> Result<GenerationResult, SearchError> {
        let (graph, goal_states) = build_predecessor_graph(problem)?;
        let layers = self.compute_layers(&graph, goal_states.as_slice(), problem, u64::MAX)?.unwrap_or_default();
        let result = self.select_from_layers(&layers, problem, Scope::Reachable)?;
        result.map_err(|mismatch| SearchError::Rule(mismatch.into_diagnostic()))
    }

    /// Returns the layers up to the required cost, or `None` if random walks emitted starts or were abandoned.
    fn search_or_walk(
        &mut self,
        problem: &SearchProblem,
        goal_states: StateSlice,
        sampling: &mut SamplingState,
    ) -> Result<Option<Vec<Layer>>, SearchError> {
        if let Some(cost) = self.cost {
            let layers = self.compute_layers(problem, goal_states, problem, MAX_EXPANSIONS_BEFORE_WALKS)?;
            if layers.is_some() {
                return Ok(layers);
            }
            self.sample_by_random_walk(cost, goal_states, problem, sampling)?;
            if !sampling.emitted.is_empty() || sampling.is_abandoned() {
                return Ok(None);
            }
        }
        self.compute_layers(problem, goal_states, problem, u64::MAX)
    }

    /// Groups states by goal distance, up to the required cost. Returns `None` if that takes more than
    /// `max_expansions` expansions.
    fn compute_layers(
        &self,
        backward: &dyn StateSpace,
        goal_states: StateSlice,
        problem: &SearchProblem,
        max_expansions: u64,
    ) -> Result<Option<Vec<Layer>>, SearchError> {
        let enumeration = LayerEnumeration {
            space: backward,
            relation: Relation::Predecessor,
            sources: goal_states,
            uniform_cost: problem.compiled.uniform_cost(),
            max_cost: self.cost.unwrap_or(Cost::MAX),
            monitor: self.monitor,
        };
        let mut layers = enumeration.compute_layers_within(max_expansions)?;
        if self.is_unique
            && let Some(layers) = &mut layers
        {
            retain_unique_path_states(layers, backward, self.monitor)?;
        }
        Ok(layers)
    }

    /// Finds the greatest cost in `layers` that has a verified start, and emits its starts if that cost is the one
    /// required. Returns the mismatch if a candidate fails verification before any start is emitted.
    fn select_from_layers(
        &mut self,
        layers: &[Layer],
        problem: &SearchProblem,
        scope: Scope,
    ) -> Result<Result<GenerationResult, Mismatch>, SearchError> {
        for same_cost in layers.chunk_by(|left, right| left.distance.cost == right.distance.cost).rev() {
            let cost = same_cost[0].distance.cost;
            let mut has_emitted = false;
            for packed_state in self.shuffle_states(same_cost, cost) {
                let text = match self.verify_candidate(packed_state, cost, problem)? {
                    Candidate::Verified(text) => text,
                    Candidate::Mismatched(mismatch) if !has_emitted => return Ok(Err(mismatch)),
                    Candidate::Mismatched(_) | Candidate::Excluded => continue,
                };
                if self.cost.is_some_and(|required| required != cost) {
                    return Ok(Ok(GenerationResult::NotFound { scope, nearest_below: Some(cost) }));
                }
                has_emitted = true;
                if (self.emit)(&text, cost).is_break() {
                    break;
                }
            }
            if has_emitted && self.cost.is_some() {
                return Ok(Ok(GenerationResult::Found));
            }
            if has_emitted {
                return Ok(Ok(GenerationResult::FoundMaximum(scope)));
            }
        }
        Ok(Ok(GenerationResult::NotFound { scope, nearest_below: None }))
    }

    /// Returns the packed states of `layers` at goal distance `cost`, in an order that depends only on the seed.
    fn shuffle_states<'l>(&self, layers: &'l [Layer], cost: Cost) -> Vec<&'l [u64]> {
        let mut packed_states = Vec::new();
        for Layer { distance, states } in layers {
            if distance.cost == cost {
                packed_states.extend(states.iter());
            }
        }
        packed_states
            .sort_by_cached_key(|&packed_state| (hash_state(&[hash_state(packed_state), self.seed, 0]), packed_state));
        packed_states
    }

    /// Emits `packed_state` if it is a new start of cost `cost`, and counts it if it is a mismatch. Breaks when the
    /// caller needs no more starts or the search is abandoned.
    pub(super) fn emit_if_verified(
        &mut self,
        packed_state: &[u64],
        cost: Cost,
        problem: &SearchProblem,
        sampling: &mut SamplingState,
    ) -> Result<ControlFlow<()>, SearchError> {
        if !sampling.emitted.contains(packed_state) {
            match self.verify_candidate(packed_state, cost, problem)? {
                Candidate::Verified(text) => {
                    sampling.emitted.insert(packed_state.to_vec());
                    return Ok((self.emit)(&text, cost));
                }
                Candidate::Mismatched(_) => sampling.mismatch_count += 1,
                Candidate::Excluded => {}
            }
        }
        Ok(if sampling.is_abandoned() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

/// Returns the packed goal states that have the pieces of the start, or `None` if a backward search is unavailable.
fn list_goals_with_same_pieces(problem: &SearchProblem) -> Option<StateVec> {
    let goal_states = list_goal_states(problem, MAX_GOAL_COUNT).ok()?;
    Some(filter_by_symbol_counts(goal_states, problem))
}
