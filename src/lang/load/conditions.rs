//! Resolves the entries of `input.require`, and checks a start against them.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::StartCondition;
use crate::lang::hir::Expr;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::resolve::Resolver;
use crate::lang::syntax;

pub(super) fn resolve_condition(
    spec: &StartCondition<syntax::Expr>,
    resolver: &mut Resolver,
) -> Result<StartCondition<Expr>> {
    let when = resolver.resolve_expression(&spec.when)?;
    Ok(StartCondition {
        when,
        message: resolver.resolve_template(&spec.message)?,
        is_for_default_goal: spec.is_for_default_goal,
    })
}

impl Instance {
    /// Fails with the message of the first condition that is false in `raw_start`, the start before `setup`,
    /// or if it does not have the pieces of `input.pieces`.
    pub(super) fn check_start_conditions(&self, raw_start: &[u32], monitor: &ResourceMonitor) -> Result<()> {
        if let Some(model) = &self.rules.pieces {
            model.check_pieces(raw_start, &self.schema().alphabet)?;
        }
        let Some(setup) = &self.rules.setup else { return Ok(()) };
        let mut interpreter = Interpreter::from_schema(&setup.schema, &self.raw_start_cells, monitor);
        for condition in &setup.conditions {
            let is_relevant = self.has_default_goal || !condition.is_for_default_goal;
            if is_relevant && !interpreter.evaluate_condition_in_state(&condition.when, raw_start)? {
                let mut message = String::new();
                interpreter.append_template(&condition.message, &mut message)?;
                return Err(Diagnostic::new(message));
            }
        }
        Ok(())
    }
}
