//! The finite-domain representation of grounded rules.

use super::action::Action;
use crate::base::value_set::ValueSet;

/// Variables with finite domains, and the actions on them. The start and the goals are stored elsewhere.
pub struct Task {
    /// The domain of each variable, a range that starts at 0.
    pub domains: Vec<ValueSet>,
    pub actions: Vec<Action>,
}

impl Task {
    pub fn iter_non_error_actions(&self) -> impl Iterator<Item = &Action> + Clone {
        self.actions.iter().filter(|action| !action.is_error)
    }
}
