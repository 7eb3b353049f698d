//! Checks a candidate as a user would: prints it, parses the text as a start, and solves that start.

use super::candidate::{Candidate, Mismatch};
use super::generator::InstanceGenerator;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::compile::problem::SearchProblem;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::solver::solve::{Outcome, SolveOptions};

pub struct OptimalSolution {
    pub cost: Cost,
    /// Whether the solutions were counted and there are several.
    has_alternatives: bool,
}

impl InstanceGenerator<'_> {
    /// Checks that `packed_state`, given as a start, is the same state and has an optimal solution of `expected_cost`.
    pub(super) fn verify_candidate(
        &mut self,
        packed_state: &[u64],
        expected_cost: Cost,
        problem: &SearchProblem,
    ) -> Result<Candidate, SearchError> {
        self.monitor.check_limits()?;
        let state = problem.compiled.codec.unpack_state(packed_state);
        let is_canonical = problem.compiled.pack_state(&state).is_some_and(|repacked| repacked == packed_state);
        if !is_canonical || !self.is_legal(&state)? {
            return Ok(Candidate::Excluded);
        }

        let text = self.instance.schema().format_state(&state);
        let reloaded = (self.reload)(&text);
        self.monitor.check_interruption()?;
        let create_mismatch = |description| Ok(Candidate::Mismatched(Mismatch { description }));
        let Some(reloaded) = reloaded else {
            return create_mismatch(format!("the state `{text}` is rejected as a start"));
        };
        let reloaded_text = reloaded.schema().format_state(reloaded.get_start_or_goal()?);
        if reloaded_text != text {
            return create_mismatch(format!("`setup` changes the state `{text}` to `{reloaded_text}`"));
        }

        let actual = match self.solve_within(&reloaded, expected_cost, self.is_unique)? {
            Some(solution) if solution.cost != expected_cost => format!("cost {}", solution.cost),
            Some(solution) if solution.has_alternatives => return Ok(Candidate::Excluded),
            Some(_) => return Ok(Candidate::Verified(text)),
            None => "no solution within that cost".to_string(),
        };
        create_mismatch(format!("the state `{text}` has cost {expected_cost}, but as a start it has {actual}"))
    }

    /// Returns whether `legal` evaluates to true. A state in which its evaluation fails is not a valid start.
    pub(super) fn is_legal(&self, state: &[u32]) -> Result<bool, SearchError> {
        let Some(legal) = &self.instance.rules.legal else { return Ok(true) };
        let result = Interpreter::new(self.instance, self.monitor).evaluate_condition_in_state(legal, state);
        self.monitor.check_interruption()?;
        Ok(matches!(result, Ok(true)))
    }

    /// Solves `instance`, and returns `None` if it has no solution of cost at most `max_cost`. `has_alternatives` is
    /// computed only if `counts_solutions` is set.
    pub(super) fn solve_within(
        &mut self,
        instance: &Instance,
        max_cost: Cost,
        counts_solutions: bool,
    ) -> Result<Option<OptimalSolution>, SearchError> {
        let options =
            SolveOptions { max_cost: Some(max_cost), needs_all_solutions: counts_solutions, ..SolveOptions::default() };
        let monitor = self.monitor.create_child();
        let start = instance.get_start_or_goal()?;
        let report = self.solver.solve(instance, options, &monitor).map_err(|error| {
            error.with_note(format!("while solving the candidate start `{}`", instance.schema().format_state(start)))
        })?;
        match report.outcome {
            Outcome::Solved(solution) => {
                let has_alternatives = counts_solutions && solution.count_solutions()? != 1u8.into();
                Ok(Some(OptimalSolution { cost: solution.cost(), has_alternatives }))
            }
            Outcome::Unsolvable { .. } => Ok(None),
            Outcome::Limit { limit, .. } => Err(SearchError::Limit(limit)),
        }
    }
}
