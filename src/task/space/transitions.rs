//! The output buffer of a successor generator.

use crate::base::cost::Cost;
use crate::task::action::Action;
use crate::task::states::batch::StateVec;

/// Whether a generator records a [`TransitionLabel`] for each transition.
#[derive(Clone, Copy, PartialEq)]
pub enum Labeling {
    Labeled,
    Unlabeled,
}

pub struct Transitions {
    pub targets: StateVec,
    pub labeling: Labeling,
    /// One for each target if `labeling` is `Labeled`, and otherwise empty.
    pub labels: Vec<TransitionLabel>,
    /// The indices of the states that compiled code leaves to the interpreter.
    pub fallback_states: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct TransitionLabel {
    /// The index of the source state in the expanded batch.
    pub parent_index: u32,
    /// The index of the rule; in a space created by `ActionSpace::with_action_indices`, that of the action.
    pub rule: u32,
    pub cost: Cost,
}

impl TransitionLabel {
    pub fn from_action(action: &Action) -> Self {
        Self { parent_index: 0, rule: action.rule as u32, cost: action.cost }
    }
}

impl Transitions {
    pub fn new(words_per_state: usize, labeling: Labeling) -> Self {
        Self { targets: StateVec::new(words_per_state), labeling, labels: Vec::new(), fallback_states: Vec::new() }
    }

    #[inline(always)]
    pub fn is_labeled(&self) -> bool {
        self.labeling == Labeling::Labeled
    }

    pub fn clear(&mut self) {
        self.targets.clear();
        self.labels.clear();
    }

    /// Appends a transition to `target`, and returns the stored target so that the caller can modify it.
    #[inline(always)]
    pub fn push(&mut self, target: &[u64], label: TransitionLabel) -> &mut [u64] {
        if self.is_labeled() {
            self.labels.push(label);
        }
        let offset = self.targets.words.len();
        self.targets.push(target);
        &mut self.targets.words[offset..]
    }

    /// Iterates over the target and the label of each transition.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (&[u64], &TransitionLabel)> {
        debug_assert!(self.is_labeled());
        self.targets.iter().zip(&self.labels)
    }
}
