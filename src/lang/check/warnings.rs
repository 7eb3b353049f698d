//! The warnings of a valid instance.

use crate::base::diagnostic::Diagnostic;
use crate::lang::hir::StatementKind;
use crate::lang::instance::{Goal, Instance};

impl Instance {
    pub fn iter_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let goal_warnings = self.goals.iter().flat_map(|goal| &goal.warnings);
        self.rules.warnings.iter().chain(goal_warnings).cloned().chain(self.lint_one_based_permutations())
    }

    /// Warns if all rules are constant permutations that fix cell 0, although they move every other cell or the goals
    /// require cell 0 to change.
    fn lint_one_based_permutations(&self) -> Option<Diagnostic> {
        let first_rule = self.rules.moves.first()?;
        let mut is_moved = vec![false; self.schema().cell_count()];
        for rule in &self.rules.moves {
            let StatementKind::PermuteStatic(pairs) = &rule.body.last()?.kind else { return None };
            for &(cell, _) in pairs.iter() {
                is_moved[cell as usize] = true;
            }
        }
        let [false, is_other_cell_moved @ ..] = &is_moved[..] else { return None };
        if is_other_cell_moved.contains(&false) && !self.must_first_cell_change() {
            return None;
        }
        let warning = first_rule.span.create_warning("no move touches cell 0, so these look numbered from 1");
        Some(warning.with_help("cells are numbered from 0; if that was not meant, take 1 off each number"))
    }

    /// Returns whether there are goals, and each requires a symbol in cell 0 that differs from that of the start.
    fn must_first_cell_change(&self) -> bool {
        let Some(start) = &self.start else { return false };
        let differs_from_start = |goal: &Goal| {
            let expected = goal.partial_state.as_ref().and_then(|partial_state| partial_state[0]);
            expected.is_some_and(|expected| expected != start[0])
        };
        !self.goals.is_empty() && self.goals.iter().all(differs_from_start)
    }
}
