//! Restates a goal for a puzzle that is held in another orientation or has another color scheme.

use smallvec::SmallVec;

use super::model::PieceModel;
use crate::lang::schema::PartialState;

impl PieceModel {
    /// Returns the alternatives that replace `goal` for a search from `start`, or `None` if `goal` stands as it is.
    ///
    /// The solved state in any scheme becomes the solved state in the scheme of `start`. Any other goal that contradicts
    /// the stationary pieces of `start` becomes those of its rotations that do not.
    pub fn orient_goal(&self, goal: &PartialState, start: &[u32]) -> Option<Vec<PartialState>> {
        if self.is_solved_in_any_scheme(goal) {
            return Some(vec![self.recolor_solved_goal(goal, start)?]);
        }
        if self.matches_stationary_pieces(goal, start) {
            return None;
        }
        let mut alternatives = Vec::new();
        for rotation in &self.rotations {
            let mut rotated_goal = goal.clone();
            for (source, &target) in rotation.iter().enumerate() {
                rotated_goal[target] = goal[source];
            }
            if self.matches_stationary_pieces(&rotated_goal, start) && !alternatives.contains(&rotated_goal) {
                alternatives.push(rotated_goal);
            }
        }
        (!alternatives.is_empty()).then_some(alternatives)
    }

    /// Returns true if the cells of `goal` are the solved state under a bijection of the symbols.
    fn is_solved_in_any_scheme(&self, goal: &PartialState) -> bool {
        let mut goal_symbols: SmallVec<Option<u32>, 16> = std::iter::repeat_n(None, self.symbol_count).collect();
        for (&solved_symbol, goal_symbol) in self.solved.iter().zip(goal) {
            if goal_symbols[solved_symbol as usize].is_none() && !goal_symbols.contains(goal_symbol) {
                goal_symbols[solved_symbol as usize] = *goal_symbol;
            }
            if goal_symbol.is_none() || goal_symbols[solved_symbol as usize] != *goal_symbol {
                return false;
            }
        }
        true
    }

    /// Returns `None` if `goal` already has the scheme of `start`, or if `start` has no scheme.
    fn recolor_solved_goal(&self, goal: &PartialState, start: &[u32]) -> Option<PartialState> {
        let scheme = self.find_scheme(start)?;
        let has_scheme = |(&solved_symbol, goal_symbol): (&u32, &Option<u32>)| {
            goal_symbol.is_some_and(|symbol| scheme[symbol as usize] == solved_symbol)
        };
        if self.solved.iter().zip(goal).all(has_scheme) {
            return None;
        }
        let mut recolored_goal = goal.clone();
        for (cell, solved_symbol) in self.solved.iter().enumerate() {
            recolored_goal[cell] = Some(scheme.iter().position(|symbol| symbol == solved_symbol)? as u32);
        }
        Some(recolored_goal)
    }

    /// Returns true if each stationary piece of `start` can be twisted to agree with `goal`.
    fn matches_stationary_pieces(&self, goal: &PartialState, start: &[u32]) -> bool {
        self.stationary_pieces.iter().all(|placements| {
            let matches_cell =
                |(&cell, &source): (&usize, &usize)| goal[cell].is_none_or(|symbol| symbol == start[source]);
            placements.iter().any(|sources| placements[0].iter().zip(sources).all(matches_cell))
        })
    }
}
