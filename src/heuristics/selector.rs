//! Selects the heuristics that are strongest in the start state, and combines them by their maximum.

use std::sync::Arc;

use super::factory::{CreateFactory, HeuristicFactory, HeuristicProperties, Precedence};
use super::input::HeuristicInput;
use super::{gap, pdb, perimeter, potential};
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::search::heuristic::Heuristic;
use crate::task::finite_domain::Task;
use crate::task::states::batch::StateSlice;

/// Every kind of heuristic, cheapest to evaluate first.
pub const HEURISTICS: &[CreateFactory] =
    &[potential::create_factory, gap::create_factory, pdb::factory::create_factory, perimeter::create_factory];

/// No heuristics are derived for a task with more facts, or with more pairs of a fact and an action.
const MAX_FACT_COUNT: u64 = (1 << 14) - 1;
const MAX_DERIVATION_WORK: u64 = 1 << 22;

/// Returns the number of pairs of a fact and an action or goal, which is the work of deriving heuristics.
pub fn estimate_derivation_work(task: &Task, goal_count: usize) -> u64 {
    count_facts(task).saturating_mul((task.actions.len() + goal_count) as u64)
}

pub fn can_derive_heuristics(task: &Task, goal_count: usize) -> bool {
    count_facts(task) <= MAX_FACT_COUNT && estimate_derivation_work(task, goal_count) <= MAX_DERIVATION_WORK
}

fn count_facts(task: &Task) -> u64 {
    task.domains.iter().map(|domain| domain.len()).sum()
}

/// The selected heuristics for one goal. Without any, it gives the value 0.
#[derive(Default)]
pub struct HeuristicSelector {
    factories: Vec<Box<dyn HeuristicFactory>>,
    /// Set once a larger table has exceeded the memory limit.
    is_memory_exhausted: bool,
}

impl HeuristicSelector {
    pub fn new(input: &HeuristicInput) -> Result<Self, SearchError> {
        let mut candidates = Vec::new();
        for create_factory in HEURISTICS {
            if let Some(factory) = create_factory(input)? {
                let rank = evaluate_start(&*factory, input)?.map(|h| (h, factory.properties().precedence));
                candidates.push((factory, rank));
            }
        }
        let best_rank = candidates.iter().filter_map(|(_, rank)| *rank).max();
        let is_best_dominant = best_rank.is_some_and(|(_, precedence)| precedence == Precedence::Dominant);
        let mut selector = Self::default();
        for (factory, rank) in candidates {
            let is_selected = match rank {
                Some(_) => rank == best_rank || factory.properties().detects_dead_ends,
                None => !is_best_dominant,
            };
            if is_selected {
                selector.factories.push(factory);
            }
        }
        if selector.get_next_growth_work() == Some(0) {
            selector.grow(input, 0)?;
        }
        Ok(selector)
    }

    pub fn get_heuristic(&self) -> Arc<dyn Heuristic> {
        Arc::new(MaxHeuristic(self.factories.iter().filter_map(|factory| factory.get_heuristic()).collect()))
    }

    pub fn list_properties(&self) -> Vec<HeuristicProperties> {
        self.factories.iter().map(|factory| factory.properties()).collect()
    }

    /// Returns the index of the one factory that grows: the last that can, since the list ends with the strongest.
    fn find_growing_index(&self) -> Option<usize> {
        if self.is_memory_exhausted {
            return None;
        }
        self.factories.iter().rposition(|factory| factory.get_next_growth_work().is_some())
    }

    /// Returns the least `budget` at which `grow` builds a larger table, if there is one.
    pub fn get_next_growth_work(&self) -> Option<u64> {
        self.factories[self.find_growing_index()?].get_next_growth_work()
    }

    /// Builds a larger table with at most `budget` work, and returns the work that it took. A table that exceeds the
    /// memory limit is no error, and ends all growth.
    pub fn grow(&mut self, input: &HeuristicInput, budget: u64) -> Result<u64, SearchError> {
        debug_assert!(self.get_next_growth_work().is_some_and(|work| work <= budget));
        let index = self.find_growing_index().expect("a heuristic can grow");
        let work = match self.factories[index].grow(input, budget) {
            Err(error) if error.is_out_of_memory() => {
                self.is_memory_exhausted = true;
                return Ok(0);
            }
            result => result?,
        };
        // A heuristic whose values stay within the range of a cutoff test only costs time.
        if let Some(max_value) = self.factories[index].properties().max_cutoff_value {
            for factory in std::mem::take(&mut self.factories) {
                if evaluate_start(&*factory, input)?.is_none_or(|h| h > max_value) {
                    self.factories.push(factory);
                }
            }
        }
        Ok(work)
    }
}

/// Returns the value of the start state, or `None` if the heuristic needs a cutoff.
fn evaluate_start(factory: &dyn HeuristicFactory, input: &HeuristicInput) -> Result<Option<Cost>, SearchError> {
    match factory.get_heuristic() {
        Some(heuristic) if factory.properties().max_cutoff_value.is_none() => {
            heuristic.evaluate_state(input.start).map(Some)
        }
        _ => Ok(None),
    }
}

/// The maximum of admissible heuristics, which is admissible.
struct MaxHeuristic(Vec<Arc<dyn Heuristic>>);

impl Heuristic for MaxHeuristic {
    fn evaluate_batch(&self, states: StateSlice, h_cutoff: Cost, h_values: &mut [Cost]) -> Result<(), SearchError> {
        self.0.iter().try_for_each(|heuristic| heuristic.evaluate_batch(states, h_cutoff, h_values))
    }
}
