//! The heuristics that were derived for one goal, and the record of their use that decides when they grow.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::scheduler::policy::HeuristicGrowth;
use crate::base::error::SearchError;
use crate::compile::problem::SearchProblem;
use crate::heuristics::cache::TableCache;
use crate::heuristics::input::{BackwardInput, HeuristicInput};
use crate::heuristics::perimeter::MAX_SYMMETRY_COUNT;
use crate::heuristics::selector::{HeuristicSelector, can_derive_heuristics};
use crate::search::heuristic::Heuristic;
use crate::search::spec::AlgorithmProperties;
use crate::task::action::Action;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::StateVec;

/// The maximum number of goal states around which a perimeter is built.
const MAX_PERIMETER_GOAL_COUNT: usize = 1 << 12;
/// Where the length of a batch is unknown, its remaining work is taken to be its past work divided by this.
const UNKNOWN_BATCH_DIVISOR: u64 = 4;
/// The mean work of a search is discounted as if there had been this many more, so one hard start does not dominate.
const PRIOR_SEARCH_COUNT: u64 = 2;

/// The analyses of a goal that heuristics are derived from, beyond the task itself.
pub struct GoalAnalysis {
    symmetries: Vec<Action>,
    /// Present if the search passes a cutoff, and can run backward from these states.
    goal_states: Option<StateVec>,
    invariant_values: Vec<i64>,
}

impl GoalAnalysis {
    /// Returns `None` if the moves or the goals of `problem` do not ground, or are too many to analyze quickly.
    pub fn new(problem: &SearchProblem, uses_h_cutoff: bool) -> Option<Self> {
        debug_assert!(problem.symmetries.is_none());
        if !can_derive_heuristics(problem.compiled.task()?, problem.goal_conditions.as_ref()?.len()) {
            return None;
        }
        let goal_words = if uses_h_cutoff { problem.enumerate_goal_states(MAX_PERIMETER_GOAL_COUNT) } else { None };
        Some(Self {
            symmetries: problem.find_goal_symmetries(MAX_SYMMETRY_COUNT),
            goal_states: goal_words.map(|words| StateVec::from_words(words, problem.words_per_state())),
            invariant_values: problem.compiled.compute_invariant_values(&problem.packed_start),
        })
    }

    /// Returns true if the analysis also holds for `problem`, which has the same goals and another start.
    fn is_valid_for(&self, problem: &SearchProblem) -> bool {
        self.invariant_values == problem.compiled.compute_invariant_values(&problem.packed_start)
            && self.symmetries.iter().skip(1).all(|symmetry| problem.preserves_invariant_values(symmetry))
    }

    pub fn create_input<'a>(&'a self, problem: &'a SearchProblem, cache: &'a TableCache) -> HeuristicInput<'a> {
        let compiled = problem.compiled;
        let backward = self.goal_states.as_ref().and_then(|goal_states| {
            Some(BackwardInput { inverse_actions: compiled.inverse_actions()?, goal_states: goal_states.as_slice() })
        });
        HeuristicInput {
            task: compiled.task().expect("the moves ground"),
            layout: &compiled.codec.layout,
            invariants: compiled.invariants().expect("the moves ground"),
            goals: problem.goal_conditions.as_deref().expect("the goals ground"),
            start: &problem.packed_start,
            invariant_values: self.invariant_values.clone(),
            symmetries: &self.symmetries,
            backward,
            cache,
            monitor: problem.monitor,
        }
    }
}

/// The work that searches did with a heuristic, and the time that it took.
#[derive(Clone, Copy, Default)]
pub struct HeuristicUsage {
    pub evaluation_count: u64,
    pub time: Duration,
}

pub struct DerivedHeuristics {
    /// `None` if no heuristic could be derived.
    analysis: Option<GoalAnalysis>,
    selector: HeuristicSelector,
    uses_h_cutoff: bool,
    /// The sum over the finished searches.
    past_usage: HeuristicUsage,
    search_count: u64,
    /// The seconds per unit of work in the latest growth; 0 before the first.
    build_seconds_per_work: f64,
}

impl DerivedHeuristics {
    /// `problem` must not be reduced by symmetry.
    pub fn new(
        problem: &SearchProblem,
        algorithm: AlgorithmProperties,
        cache: &TableCache,
    ) -> Result<Self, SearchError> {
        let analysis = GoalAnalysis::new(problem, algorithm.uses_h_cutoff);
        let selector = match &analysis {
            Some(analysis) => HeuristicSelector::new(&analysis.create_input(problem, cache))?,
            None => HeuristicSelector::default(),
        };
        let heuristics = Self {
            analysis,
            selector,
            uses_h_cutoff: algorithm.uses_h_cutoff,
            past_usage: HeuristicUsage::default(),
            search_count: 0,
            build_seconds_per_work: 0.0,
        };
        log::debug!("derived the heuristics {:?}", heuristics.list_names());
        Ok(heuristics)
    }

    /// Returns true if they suit `algorithm` on `problem`, which has the same goals and another start.
    pub fn is_valid_for(&self, problem: &SearchProblem, algorithm: AlgorithmProperties) -> bool {
        self.uses_h_cutoff == algorithm.uses_h_cutoff
            && self.analysis.as_ref().is_none_or(|analysis| analysis.is_valid_for(problem))
    }

    pub fn get_heuristic(&self) -> Arc<dyn Heuristic> {
        self.selector.get_heuristic()
    }

    /// Returns the names that the manual has for the selected heuristics.
    pub fn list_names(&self) -> Vec<&'static str> {
        let selected = self.selector.list_properties();
        let mut names: Vec<_> = selected.iter().map(|properties| properties.name).collect();
        if selected.iter().any(|properties| properties.detects_dead_ends) {
            names.push("dead cells");
        }
        if self.analysis.as_ref().is_some_and(|analysis| analysis.symmetries.len() > 1) {
            names.push("symmetric look-ups");
        }
        names
    }

    /// Describes the next larger version, if there is one. `usage` is that of the running search.
    pub fn plan_growth(&self, usage: HeuristicUsage, queued_instance_count: usize) -> Option<HeuristicGrowth> {
        let past_work = self.past_usage.evaluation_count;
        let queued_work =
            (past_work / (self.search_count + PRIOR_SEARCH_COUNT)).saturating_mul(queued_instance_count as u64);
        let search_seconds = (self.past_usage.time + usage.time).as_secs_f64();
        let search_work = (past_work + usage.evaluation_count) as f64;
        Some(HeuristicGrowth {
            min_work: self.selector.get_next_growth_work()?,
            reuse_work: queued_work.max(past_work / UNKNOWN_BATCH_DIVISOR),
            build_time_ratio: if search_seconds > 0.0 {
                self.build_seconds_per_work * search_work / search_seconds
            } else {
                0.0
            },
        })
    }

    /// Builds a larger version with at most `budget` work.
    pub fn grow(&mut self, problem: &SearchProblem, cache: &TableCache, budget: u64) -> Result<(), SearchError> {
        let analysis = self.analysis.as_ref().expect("only a derived heuristic grows");
        let start_time = Instant::now();
        let work = self.selector.grow(&analysis.create_input(problem, cache), budget)?;
        self.build_seconds_per_work = start_time.elapsed().as_secs_f64() / work.max(1) as f64;
        Ok(())
    }

    pub fn record_search(&mut self, usage: HeuristicUsage) {
        self.past_usage.evaluation_count += usage.evaluation_count;
        self.past_usage.time += usage.time;
        self.search_count += 1;
    }
}
