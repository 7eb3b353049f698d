//! The state space of a list of actions.

use super::precondition_index::ApplicableActions;
use super::state_space::{Relation, StateSpace, SuccessorGenerator};
use super::symmetry_reduction::Symmetries;
use super::table_generator::TableGenerator;
use super::transitions::Transitions;
use crate::base::error::SearchError;
use crate::task::action::Action;
use crate::task::layout::StateLayout;
use crate::task::states::batch::StateSlice;

/// Applies its actions whichever relation is requested. Actions without effects therefore make a goal test.
pub struct ActionSpace<'a> {
    words_per_state: usize,
    table: TableGenerator,
    symmetries: Option<&'a Symmetries>,
}

impl<'a> ActionSpace<'a> {
    /// With `symmetries`, each successor is replaced by the representative of its orbit.
    pub fn new(actions: &[Action], layout: &StateLayout, symmetries: Option<&'a Symmetries>) -> Self {
        Self { words_per_state: layout.words_per_state, table: TableGenerator::new(actions, layout), symmetries }
    }

    /// Creates a space in which the `rule` of a transition is the index of its action.
    pub fn with_action_indices(mut actions: Vec<Action>, layout: &StateLayout) -> Self {
        for (index, action) in actions.iter_mut().enumerate() {
            action.rule = index;
        }
        Self::new(&actions, layout, None)
    }
}

impl StateSpace for ActionSpace<'_> {
    fn words_per_state(&self) -> usize {
        self.words_per_state
    }

    fn create_generator(&self, _: Relation) -> Box<dyn SuccessorGenerator + '_> {
        Box::new(ActionGenerator { space: self, scratch: ApplicableActions::default() })
    }
}

struct ActionGenerator<'a> {
    space: &'a ActionSpace<'a>,
    scratch: ApplicableActions,
}

impl SuccessorGenerator for ActionGenerator<'_> {
    fn generate_successors(&mut self, states: StateSlice, transitions: &mut Transitions) -> Result<(), SearchError> {
        let offset = transitions.targets.words.len();
        self.space.table.generate_successors(states, transitions, &mut self.scratch);
        if let Some(symmetries) = self.space.symmetries {
            symmetries.canonicalize(&mut transitions.targets.words[offset..]);
        }
        Ok(())
    }
}
