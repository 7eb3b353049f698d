//! The entry points of symbolic execution, which enumerate the choices and paths of a rule or goal.

use super::executor::{Body, SymbolicExecutor};
use super::failure::{CompileFailure, Halt, SymbolicResult};
use super::paths::PathExplorer;
use super::value::GuardedItem;
use crate::base::background;
use crate::base::diagnostic::Span;
use crate::base::value_set::ValueSet;
use crate::compile::circuit::Wire;
use crate::lang::hir::{Expr, Rule, Statement, StatementKind};
use crate::lang::instance::Goal;
use crate::lang::schema::Slot;

/// The fuel cost of reporting a path, excluding its effects.
const FUEL_PER_PATH: usize = 8;

/// The fuel cost of each effect of a reported path.
const FUEL_PER_EFFECT: usize = 2;

/// The result of one path. In forking mode, `guard`, `fallback_condition` and `cost` are constants.
pub struct PathSummary {
    /// Holds in the states in which the move is applicable, or the goal is satisfied.
    pub guard: Wire,
    /// Holds in the states that must be passed to the interpreter.
    pub fallback_condition: Wire,
    pub cost: Wire,
    /// The new value index of each slot that may have changed, sorted by slot.
    pub effects: Vec<(Slot, Wire)>,
}

/// Receives each path while the executor still holds the constraints of that path.
type PathVisitor<'v, 'a> = &'v mut dyn FnMut(&mut SymbolicExecutor<'a>, PathSummary);

impl<'a> SymbolicExecutor<'a> {
    /// Calls `visit` for each path of `rule`. `legal` is a condition that the successor state must satisfy.
    ///
    /// After an error, the paths visited so far are incomplete, but the executor can be used for another rule.
    pub fn execute_rule(
        &mut self,
        rule: &Rule,
        legal: Option<&Expr>,
        visit: PathVisitor<'_, 'a>,
    ) -> Result<(), CompileFailure> {
        self.run_top_level(&rule.span, &mut |this| this.explore_statements(&rule.body, legal, visit))
    }

    /// Calls `visit` for each path of `goal`. The disjunction of their guards is the goal condition.
    pub fn execute_goal(&mut self, goal: &Goal, visit: PathVisitor<'_, 'a>) -> Result<(), CompileFailure> {
        self.run_top_level(&goal.span, &mut |this| {
            this.for_each_path(&mut |this| {
                let result = this.require_goal(goal);
                this.finish_path(result, visit)
            })
        })
    }

    /// Runs `body` and resets the executor. A failure that has no span is attributed to `span`.
    fn run_top_level(&mut self, span: &Span, body: Body<'_, 'a>) -> Result<(), CompileFailure> {
        let checkpoint = self.create_checkpoint();
        let result = body(self);
        self.rollback(checkpoint);
        if let Some(explorer) = &mut self.path_explorer {
            explorer.clear_decisions();
        }
        match result {
            Ok(()) | Err(Halt::Infeasible) => Ok(()),
            Err(Halt::Unsupported(mut failure)) => {
                failure.span.get_or_insert_with(|| span.clone());
                Err(failure)
            }
        }
    }

    fn require_goal(&mut self, goal: &Goal) -> SymbolicResult {
        if let Some(condition) = &goal.condition {
            return self.execute_require(condition);
        }
        for (slot, expected) in goal.partial_state.iter().flatten().enumerate() {
            if let Some(expected) = *expected {
                let is_match = self.test_membership(self.state[slot], &ValueSet::singleton(expected))?;
                self.require_condition(is_match)?;
            }
        }
        Ok(())
    }

    /// Enumerates the paths through the `statements` before the first `choose`. On each path, recurses into the
    /// statements after it once per item of its list.
    fn explore_statements(
        &mut self,
        statements: &[Statement],
        legal: Option<&Expr>,
        visit: PathVisitor<'_, 'a>,
    ) -> SymbolicResult {
        let first_choice = statements.iter().enumerate().find_map(|(index, statement)| match &statement.kind {
            StatementKind::Choose(local, list) => Some((index, *local, list)),
            _ => None,
        });
        let Some((choice_index, local, list)) = first_choice else {
            return self.for_each_path(&mut |this| {
                let result = this.execute_final_block(statements, legal);
                this.finish_path(result, visit)
            });
        };
        self.for_each_path(&mut |this| {
            let items = match this.execute_until_choice(&statements[..choice_index], list) {
                Ok(items) => items,
                Err(halt) => return this.finish_path(Err(halt.attach_span(&statements[choice_index].span)), visit),
            };
            let checkpoint = this.create_checkpoint();
            for (guard, item) in items {
                this.consume_fuel(1)?;
                this.declare_local(local, item);
                match this.require_condition(guard) {
                    Ok(()) => this.explore_statements(&statements[choice_index + 1..], legal, visit)?,
                    Err(halt) => this.finish_path(Err(halt), visit)?,
                }
                this.rollback(checkpoint);
            }
            Ok(())
        })
    }

    /// Executes `block`, and returns the items of `list`. Returns `Halt::Infeasible` if there are none.
    fn execute_until_choice(&mut self, block: &[Statement], list: &Expr) -> SymbolicResult<Vec<GuardedItem>> {
        self.execute_block(block)?;
        let list = self.evaluate_expression(list)?;
        let items = self.get_guarded_items(&list)?;
        if items.is_empty() { Err(Halt::Infeasible) } else { Ok(items) }
    }

    /// Executes the `block` after the last `choose` of a rule, then requires `legal`.
    fn execute_final_block(&mut self, block: &[Statement], legal: Option<&Expr>) -> SymbolicResult {
        self.execute_block(block)?;
        let is_legal = match legal {
            Some(condition) => self.evaluate_condition(condition)?,
            None => Wire::TRUE,
        };
        self.require_condition(is_legal)
    }

    /// Runs `body` once for each combination of the decisions that it makes. In merging mode, that is once.
    fn for_each_path(&mut self, body: Body<'_, 'a>) -> SymbolicResult {
        let checkpoint = self.create_checkpoint();
        let prefix_len = self.path_explorer.as_ref().map_or(0, PathExplorer::decision_count);
        loop {
            if background::is_cancelled() {
                self.remaining_fuel = 0;
            }
            self.consume_fuel(1)?;
            body(self)?;
            self.rollback(checkpoint);
            if !self.path_explorer.as_mut().is_some_and(|explorer| explorer.advance_path(prefix_len)) {
                return Ok(());
            }
        }
    }

    /// Calls `visit` for the path that ended with `result`, unless no state completes it or falls back on it.
    fn finish_path(&mut self, result: SymbolicResult, visit: PathVisitor<'_, 'a>) -> SymbolicResult {
        let guard = match result {
            Ok(()) => self.circuit.build_and_not(self.path_condition, self.fallback_condition),
            Err(Halt::Infeasible) => Wire::FALSE,
            Err(Halt::Unsupported(_)) => return result,
        };
        if guard == Wire::FALSE && self.fallback_condition == Wire::FALSE {
            return Ok(());
        }
        let mut effects = Vec::new();
        if guard != Wire::FALSE {
            effects.extend(self.iter_written_slots().map(|slot| (slot, self.state[slot])));
            effects.sort_unstable();
            effects.dedup();
        }
        self.consume_fuel(FUEL_PER_PATH + FUEL_PER_EFFECT * effects.len())?;
        let summary = PathSummary { guard, fallback_condition: self.fallback_condition, cost: self.cost, effects };
        visit(self, summary);
        Ok(())
    }
}
