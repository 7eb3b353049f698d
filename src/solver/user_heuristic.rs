//! The heuristic that a user wrote. Nothing proves it admissible, so a violation is an error where one is seen.

use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostic, DiagnosticKind};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::truncate;
use crate::compile::encoding::codec::StateCodec;
use crate::compile::problem::SearchProblem;
use crate::lang::hir::Expr;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::State;
use crate::lang::value::Value;
use crate::search::heuristic::{DEAD_END, Heuristic, NO_CUTOFF};
use crate::search::optimal_subgraph::OptimalSubgraph;
use crate::task::states::batch::StateSlice;

/// Larger values are capped, so that adding a path cost cannot overflow or give `DEAD_END`.
const MAX_VALUE: Cost = DEAD_END / 4;

pub struct UserHeuristic<'a> {
    expression: &'a Expr,
    instance: &'a Instance,
    codec: &'a StateCodec,
    monitor: &'a ResourceMonitor<'a>,
}

impl<'a> UserHeuristic<'a> {
    pub fn new(expression: &'a Expr, problem: &SearchProblem<'a>) -> Self {
        Self { expression, instance: problem.instance, codec: &problem.compiled.codec, monitor: problem.monitor }
    }

    /// Evaluates the expression in `state`. A negative value counts as 0.
    fn evaluate(&self, interpreter: &mut Interpreter, state: &[u32]) -> Result<Cost, Diagnostic> {
        match interpreter.evaluate_in_state(self.expression, state)?.normalize() {
            Value::Int(value) => Ok((value.max(0) as Cost).min(MAX_VALUE)),
            value => {
                let value = self.instance.schema().format_value(&value);
                Err(self
                    .expression
                    .span
                    .create_error(format!("an estimate must be a number, but it is `{}`", truncate(&value))))
            }
        }
    }

    /// Fails if the value of a state in `subgraph` exceeds its goal distance.
    pub fn verify_admissibility(&self, subgraph: &OptimalSubgraph) -> Result<(), Diagnostic> {
        let mut interpreter = Interpreter::new(self.instance, self.monitor);
        for (packed_state, distance) in subgraph.goal_distances.states().iter().zip(subgraph.goal_distances.values()) {
            let state = self.codec.unpack_state(packed_state);
            let h = self.evaluate(&mut interpreter, &state)?;
            if h > distance.cost {
                let evidence =
                    format!("it returned {h} for a state that has a path of cost {} to a goal", distance.cost);
                return Err(self.create_inadmissible_error(&evidence, &state));
            }
        }
        Ok(())
    }

    fn create_inadmissible_error(&self, evidence: &str, state: &[u32]) -> Diagnostic {
        let error = self.expression.span.create_error(format!("the estimate is too high: {evidence}"));
        error
            .with_note(format!("in the state {}", truncate(&self.instance.schema().format_state(state))))
            .with_kind(DiagnosticKind::InadmissibleEstimate)
    }
}

impl Heuristic for UserHeuristic<'_> {
    fn evaluate_batch(&self, states: StateSlice, h_cutoff: Cost, h_values: &mut [Cost]) -> Result<(), SearchError> {
        // Each call has a new interpreter, which may finish before it polls the limits.
        self.monitor.check_limits()?;
        let mut interpreter = Interpreter::new(self.instance, self.monitor);
        let mut state = State::new();
        for (packed_state, h) in states.iter().zip(h_values) {
            self.codec.decode(packed_state, &mut state);
            *h = self.evaluate(&mut interpreter, &state)?.max(*h);
            // A goal below the threshold of an iteration means that the previous iteration wrongly pruned its path.
            let is_below_threshold = (1..NO_CUTOFF).contains(&h_cutoff);
            if (*h > 0 || is_below_threshold) && interpreter.is_goal(&self.instance.goals, &state)? {
                return Err(self
                    .create_inadmissible_error("a goal can be reached for less than it returned", &state)
                    .into());
            }
        }
        Ok(())
    }
}
