//! The back end for grounded actions.

use super::interface::Backend;
use crate::base::error::SearchError;
use crate::compile::tier::Tier;
use crate::task::space::precondition_index::ApplicableActions;
use crate::task::space::state_space::SuccessorGenerator;
use crate::task::space::table_generator::TableGenerator;
use crate::task::space::transitions::Transitions;
use crate::task::states::batch::StateSlice;

/// The number of table lookups that take as long as one step of the interpreter.
const LOOKUPS_PER_STEP: usize = 16;

impl Backend for TableGenerator {
    fn tier(&self) -> Tier {
        Tier::Tables
    }

    fn estimate_steps_per_state(&self) -> u64 {
        (self.lookup_cost() / LOOKUPS_PER_STEP) as u64
    }

    fn create_generator(&self) -> Box<dyn SuccessorGenerator + '_> {
        Box::new(TableWorker { table: self, scratch: ApplicableActions::default() })
    }
}

struct TableWorker<'a> {
    table: &'a TableGenerator,
    scratch: ApplicableActions,
}

impl SuccessorGenerator for TableWorker<'_> {
    fn generate_successors(&mut self, states: StateSlice, transitions: &mut Transitions) -> Result<(), SearchError> {
        self.table.generate_successors(states, transitions, &mut self.scratch);
        Ok(())
    }
}
