//! The interface by which the selector builds, compares and grows heuristics.

use std::sync::Arc;

use super::input::HeuristicInput;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::search::heuristic::Heuristic;

/// Creates the smallest version of one kind of heuristic, or returns `None` if it does not apply to the input.
pub type CreateFactory = fn(&HeuristicInput) -> Result<Option<Box<dyn HeuristicFactory>>, SearchError>;

/// One kind of heuristic, at its current size. Work is counted in table entries or transitions of the construction.
pub trait HeuristicFactory: Send {
    fn properties(&self) -> HeuristicProperties;

    /// Returns `None` if nothing has been built yet.
    fn get_heuristic(&self) -> Option<Arc<dyn Heuristic>>;

    /// Returns the least `budget` at which `grow` builds a larger version, if there is one.
    fn get_next_growth_work(&self) -> Option<u64> {
        None
    }

    /// Builds a larger version with at most `budget` work, and returns the work that it took. `budget` must be at least
    /// `get_next_growth_work`.
    fn grow(&mut self, _input: &HeuristicInput, _budget: u64) -> Result<u64, SearchError> {
        unreachable!("this heuristic has one size")
    }
}

#[derive(Clone, Copy)]
pub struct HeuristicProperties {
    /// Its name in the manual.
    pub name: &'static str,
    pub precedence: Precedence,
    pub detects_dead_ends: bool,
    /// Present if it gives a value only under a finite `h_cutoff`: the greatest value that it can give.
    pub max_cutoff_value: Option<Cost>,
}

/// Decides between heuristics that have the same value in the start state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Fallback,
    Normal,
    /// It also replaces the heuristics that need a cutoff.
    Dominant,
}

/// The factory of a heuristic that has one size.
pub struct FixedFactory {
    pub properties: HeuristicProperties,
    pub heuristic: Arc<dyn Heuristic>,
}

impl HeuristicFactory for FixedFactory {
    fn properties(&self) -> HeuristicProperties {
        self.properties
    }

    fn get_heuristic(&self) -> Option<Arc<dyn Heuristic>> {
        Some(self.heuristic.clone())
    }
}
