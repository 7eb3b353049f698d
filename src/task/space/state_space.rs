//! The interface between searches and the graphs that they search.

use super::transitions::Transitions;
use crate::base::error::SearchError;
use crate::task::analysis::ranking::Ranker;
use crate::task::states::batch::StateSlice;

/// An implicit graph whose nodes are packed states.
pub trait StateSpace: Sync {
    fn words_per_state(&self) -> usize;

    /// Creates a generator for one thread. `Relation::Predecessor` requires `has_inverses`.
    fn create_generator(&self, relation: Relation) -> Box<dyn SuccessorGenerator + '_>;

    /// Returns the time to expand one state, in units of the time to store one transition.
    fn get_expansion_cost(&self, _relation: Relation) -> usize {
        2
    }

    fn has_inverses(&self) -> bool {
        false
    }

    /// Returns how many of the latest layers a breadth-first search needs to detect duplicates, if that is bounded.
    /// A locality of 0 holds only for a search from one state.
    fn get_locality(&self) -> Option<usize> {
        None
    }

    /// Returns an upper bound on the number of states that are connected to `packed_state`, if they can be ranked.
    fn compute_max_state_count(&self, _packed_state: &[u64]) -> Option<u64> {
        None
    }

    /// Builds a perfect hash function of those states, with values below that bound.
    fn build_ranker(&self, _packed_state: &[u64]) -> Option<Ranker> {
        None
    }
}

/// The pairs of states that a generator enumerates.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Successor,
    Predecessor,
    /// The identity on the goal states: each has one or more transitions to itself, and no other state has any.
    Goal,
}

pub trait SuccessorGenerator {
    /// Appends the transitions from each of `states`, in any order. They may include duplicates and self-loops.
    fn generate_successors(&mut self, states: StateSlice, transitions: &mut Transitions) -> Result<(), SearchError>;
}
