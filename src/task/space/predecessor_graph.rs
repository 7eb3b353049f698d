//! An explicit graph of predecessors, which lets a search run backward over moves that have no inverses.

use super::state_space::{Relation, StateSpace, SuccessorGenerator};
use super::transitions::{TransitionLabel, Transitions};
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::task::states::batch::StateSlice;
use crate::task::states::registry::{StateId, StateRegistry};

/// Generates predecessors whichever relation is requested.
pub struct PredecessorGraph {
    states: StateRegistry<()>,
    /// Sorted by target.
    edges: Vec<IncomingEdge>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct IncomingEdge {
    pub target: StateId,
    pub source: StateId,
    pub cost: Cost,
}

impl PredecessorGraph {
    pub fn new(states: StateRegistry<()>, mut edges: Vec<IncomingEdge>) -> Self {
        edges.sort_unstable();
        Self { states, edges }
    }
}

impl StateSpace for PredecessorGraph {
    fn words_per_state(&self) -> usize {
        self.states.states().words_per_state()
    }

    fn create_generator(&self, _: Relation) -> Box<dyn SuccessorGenerator + '_> {
        Box::new(self)
    }
}

impl SuccessorGenerator for &PredecessorGraph {
    fn generate_successors(&mut self, states: StateSlice, transitions: &mut Transitions) -> Result<(), SearchError> {
        for (packed_state, parent_index) in states.iter().zip(0..) {
            let id = self.states.get_id(packed_state).expect("the graph is closed under its edges");
            let first_index = self.edges.partition_point(|edge| edge.target < id);
            for edge in self.edges[first_index..].iter().take_while(|edge| edge.target == id) {
                let label = TransitionLabel { parent_index, rule: 0, cost: edge.cost };
                transitions.push(self.states.get_state(edge.source), label);
            }
        }
        Ok(())
    }
}
