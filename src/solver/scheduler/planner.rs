//! Prepares the input of a search, and selects its algorithm and heuristics. `solve` and `explain` both use it.

use std::sync::Arc;
use std::time::Duration;

use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostic, DiagnosticKind};
use crate::base::error::SearchError;
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::problem::SearchProblem;
use crate::heuristics::cache::TableCache;
use crate::heuristics::selector::estimate_derivation_work;
use crate::search::catalog::{Selection, select_algorithm};
use crate::search::input::{GoalStates, SearchInput, TreeInput};
use crate::search::spec::{Algorithm, AlgorithmProperties, Role};
use crate::search::tree::pruned_generator::PrunedGenerator;
use crate::solver::derived_heuristics::DerivedHeuristics;
use crate::solver::goal_cache::GoalCache;
use crate::solver::request::SolveOptions;
use crate::solver::user_heuristic::UserHeuristic;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::StateVec;

/// The maximum number of goal states that `auto` lists at first, and that any search lists.
pub const INITIAL_GOAL_COUNT: usize = 256;
pub const MAX_GOAL_COUNT: usize = 1 << 22;
/// Derivation gives up above this work, so it never takes longer.
const MAX_SETUP_WORK: u64 = 1 << 22;

pub struct Planner<'a> {
    /// The problem for blind searches, reduced by the symmetries of the start.
    pub reduced: &'a SearchProblem<'a>,
    /// The problem for informed searches, whose heuristics use the symmetries of the goal instead.
    pub unreduced: &'a SearchProblem<'a>,
    pub options: &'a SolveOptions<'a>,
    pub goal_cache: &'a mut GoalCache,
    pub table_cache: &'a TableCache,
}

pub struct SearchPlan<'a> {
    pub selection: Selection,
    pub input: SearchInput<'a>,
}

impl<'a> Planner<'a> {
    /// Returns the roles that the options allow and the problem supports. The first is the default leader.
    pub fn list_roles(&self) -> &'static [Role] {
        match self.options.resolve_algorithm() {
            Algorithm::Auto if self.reduced.goal_conditions.is_some() => &[Role::Blind, Role::Informed],
            Algorithm::Auto | Algorithm::Bfs | Algorithm::Bidirectional => &[Role::Blind],
            Algorithm::Astar | Algorithm::Ida => &[Role::Informed],
        }
    }

    /// Returns the time that another search runs before one of `role` starts beside it: about its setup time.
    pub fn get_start_delay(&self, role: Role) -> Duration {
        let tuning = &self.reduced.monitor.tuning().scheduling;
        let compiled = self.reduced.compiled;
        let (Role::Informed, Some(task)) = (role, compiled.task()) else { return tuning.blind_delay };
        let mut work = estimate_derivation_work(task, self.reduced.goal_conditions.as_ref().map_or(0, Vec::len));
        if compiled.uniform_cost().is_some() {
            work = work.saturating_add(PrunedGenerator::estimate_build_work(task) as u64);
        }
        tuning.heuristic_delay + tuning.heuristic_delay_per_work * work.min(MAX_SETUP_WORK) as u32
    }

    /// Lists the goal states for a blind search, as far as the options ask for that at its start.
    pub fn list_initial_goal_states(&self) -> Result<GoalStates, Diagnostic> {
        let problem = self.reduced;
        match self.options.resolve_algorithm() {
            Algorithm::Bfs => Ok(Err("a forward search was requested")),
            Algorithm::Bidirectional => match list_goal_states(problem, MAX_GOAL_COUNT) {
                Ok(goal_states) => Ok(Ok(Arc::new(goal_states))),
                Err(reason) => Err(create_bidirectional_error(reason, problem.compiled)),
            },
            _ => Ok(list_goal_states(problem, INITIAL_GOAL_COUNT).map(Arc::new)),
        }
    }

    pub fn plan_blind_search(&self, goal_states: GoalStates) -> SearchPlan<'a> {
        let input = SearchInput { goal_states, ..self.create_input(self.reduced) };
        SearchPlan { selection: select_algorithm(Role::Blind, &input), input }
    }

    pub fn plan_informed_search(&mut self) -> Result<SearchPlan<'a>, SearchError> {
        let mut input = SearchInput { tree: self.prepare_tree()?, ..self.create_input(self.unreduced) };
        let selection = select_algorithm(Role::Informed, &input);
        input.heuristic = Some(match self.options.user_heuristic {
            Some(expression) => Arc::new(UserHeuristic::new(expression, self.unreduced)),
            None => self.prepare_heuristics(selection.spec.properties)?.get_heuristic(),
        });
        Ok(SearchPlan { selection, input })
    }

    /// Returns the derived heuristics of the informed search, once it has been planned.
    pub fn get_heuristics(&mut self) -> Option<&mut DerivedHeuristics> {
        self.goal_cache.heuristics.as_mut().filter(|_| self.options.user_heuristic.is_none())
    }

    fn create_input(&self, problem: &'a SearchProblem<'a>) -> SearchInput<'a> {
        SearchInput {
            space: problem,
            monitor: problem.monitor,
            start: &problem.packed_start,
            max_cost: self.options.max_cost.unwrap_or(Cost::MAX),
            uniform_cost: problem.compiled.uniform_cost(),
            // If the actions are not in move order, the first solution can only be selected from all of them.
            needs_all_paths: self.options.needs_all_solutions || !problem.compiled.is_ordered(),
            goal_states: Err("the goal states were not listed"),
            tree: None,
            heuristic: None,
        }
    }

    fn prepare_tree(&mut self) -> Result<Option<TreeInput>, SearchError> {
        if self.options.algorithm == Algorithm::Astar {
            return Ok(None);
        }
        let Some(tree) = self.goal_cache.get_search_tree(self.unreduced)? else { return Ok(None) };
        let tuning = &self.unreduced.monitor.tuning().heuristics;
        let max_ratio = match self.options.algorithm {
            Algorithm::Ida => tuning.max_requested_transposition_ratio,
            _ => tuning.max_transposition_ratio,
        };
        Ok(Some(TreeInput {
            generator: tree.generator.clone(),
            has_few_transpositions: tree.transposition_ratio < max_ratio,
            // A user heuristic is given in order to be used, and depth-first search would ignore it.
            has_uniform_solution_length: tree.has_uniform_solution_length && self.options.user_heuristic.is_none(),
        }))
    }

    fn prepare_heuristics(&mut self, algorithm: AlgorithmProperties) -> Result<&DerivedHeuristics, SearchError> {
        let cached = self.goal_cache.heuristics.take().filter(|cached| cached.is_valid_for(self.unreduced, algorithm));
        let heuristics = match cached {
            Some(cached) => cached,
            None => DerivedHeuristics::new(self.unreduced, algorithm, self.table_cache)?,
        };
        Ok(self.goal_cache.heuristics.insert(heuristics))
    }
}

/// Returns the goal states of `problem` if there are at most `max_count`, or why no search can run backward from them.
pub fn list_goal_states(problem: &SearchProblem, max_count: usize) -> Result<StateVec, &'static str> {
    if problem.compiled.task().is_none() {
        return Err("the moves do not compile to tables, so they have no inverses");
    }
    let words = problem.enumerate_goal_states(max_count).ok_or("the goal states are too many or cannot be listed")?;
    if !problem.has_inverses() {
        return Err("the moves overwrite so much that they have too many inverses");
    }
    Ok(StateVec::from_words(words, problem.words_per_state()))
}

fn create_bidirectional_error(reason: &str, compiled: &CompiledRules) -> Diagnostic {
    let error = Diagnostic::new(format!("bidirectional search is unavailable: {reason}"))
        .with_kind(DiagnosticKind::BidirectionalUnavailable);
    match compiled.get_grounding_failure().and_then(|failure| failure.span.as_ref()) {
        Some(span) => error.with_span(span),
        None => error,
    }
}
