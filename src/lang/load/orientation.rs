//! Applies `input.pieces` to the start and the goals of an instance.

use crate::base::diagnostic::Result;
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::{Goal, Instance, RuleSet};
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::State;
use crate::lang::syntax::SourceText;

impl RuleSet {
    /// Rereads `state`, which was parsed from `text`, in `input.order` if `text` allows it and more pieces are then valid.
    pub(super) fn select_cell_order(&self, state: &mut State, text: &SourceText) {
        let Some(model) = &self.pieces else { return };
        if model.has_valid_pieces(state) {
            return;
        }
        let Some(reordered) = self.schema.reread_in_declared_order(state, text) else { return };
        if model.has_valid_pieces(&reordered) || model.count_wrong_pieces(&reordered) < model.count_wrong_pieces(state)
        {
            *state = reordered;
        }
    }

    /// Like [`Self::select_cell_order`]. Has no effect unless `goal` is a complete state.
    pub(super) fn select_goal_cell_order(&self, goal: &mut Goal, text: &SourceText) {
        if self.pieces.is_some()
            && let Some(mut state) = goal.get_complete_state()
        {
            self.select_cell_order(&mut state, text);
            goal.partial_state = Some(state.into_iter().map(Some).collect());
        }
    }
}

impl Instance {
    /// Returns this instance with `state` as its start, and its goals restated for the orientation of `state`.
    ///
    /// Unlike [`Self::with_start`], it accepts a state that moves of `[notation]` have rotated.
    pub fn with_oriented_start(self, state: State) -> Self {
        self.with_start(state).with_oriented_goals()
    }

    /// Returns true if `state`, which moves of `[notation]` may have rotated, satisfies a goal.
    pub fn is_goal_in_own_orientation(&self, state: &State, monitor: &ResourceMonitor) -> Result<bool> {
        let instance = self.clone().with_oriented_start(state.clone());
        Interpreter::new(&instance, monitor).is_goal(&instance.goals, state)
    }

    /// Restates the goals, as they were written, for the orientation and the color scheme of the start.
    pub(super) fn with_oriented_goals(mut self) -> Self {
        let (Some(model), Some(start)) = (&self.rules.pieces, &self.start) else { return self };
        if let Some(written_goals) = self.written_goals.take() {
            self.goals = written_goals;
        }
        let orient_goal = |goal: &Goal| model.orient_goal(goal.partial_state.as_ref()?, start);
        if self.goals.iter().all(|goal| orient_goal(goal).is_none()) {
            return self;
        }
        let mut goals = Vec::new();
        for goal in &self.goals {
            let Some(alternatives) = orient_goal(goal) else {
                goals.push(goal.clone());
                continue;
            };
            goals.extend(alternatives.into_iter().map(|state| Goal { partial_state: Some(state), ..goal.clone() }));
        }
        self.written_goals = Some(std::mem::replace(&mut self.goals, goals));
        self
    }
}
