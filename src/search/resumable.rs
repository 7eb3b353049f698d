//! The interface between a search and its scheduler.

use std::sync::Arc;

use super::heuristic::Heuristic;
use super::optimal_subgraph::OptimalSubgraph;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::task::states::batch::StateVec;

/// A search that runs in steps, and keeps its state between them.
pub trait Search {
    /// Makes progress, with at most about `max_expansions` expansions if the algorithm can divide its work that finely.
    /// Must not be called again after an error or a status other than `InProgress`.
    fn step(&mut self, max_expansions: u64) -> Result<Status, SearchError>;

    /// Returns a proved lower bound on the solution cost, which never decreases; 0 if the algorithm proves none.
    fn lower_bound(&self) -> Cost;

    /// Returns the work of all steps so far.
    fn work(&self) -> Work;

    /// Predicts the work of the next step if that is indivisible.
    fn predict_indivisible_step(&self) -> Option<Work> {
        None
    }

    /// Continues with a new admissible `heuristic`. A blind search ignores it.
    fn replace_heuristic(&mut self, _heuristic: Arc<dyn Heuristic>) -> Result<(), SearchError> {
        Ok(())
    }
}

pub enum Status {
    InProgress,
    Optimal(OptimalSubgraph),
    /// Every solution, if there is one, costs more than `max_cost`.
    BoundExceeded,
    /// No goal is reachable. `reachable_states` has all that the start reaches, if the search enumerated them.
    Unsolvable {
        reachable_states: Option<StateVec>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub expansion_count: u64,
    /// The transitions whose heuristic value was computed, weighted by their time. A heuristic table earns one entry
    /// for each.
    pub evaluation_count: u64,
}

impl Work {
    pub fn from_expansions(expansion_count: u64) -> Self {
        Self { expansion_count, evaluation_count: 0 }
    }
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        self.expansion_count += other.expansion_count;
        self.evaluation_count += other.evaluation_count;
    }
}
