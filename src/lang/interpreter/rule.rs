//! Executes a rule on a state, once for each binding of its `choose` statements.

use std::ops::ControlFlow;

use super::context::{DEFAULT_MOVE_COST, Interpreter};
use super::outcome::{ExecResult, FailureReason, RuleOutcome, Unwind, fail_precondition};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::text::truncate;
use crate::lang::hir::{Block, Expr, Rule, Statement, StatementKind};
use crate::lang::instance::RuleSet;
use crate::lang::operators;
use crate::lang::schema::State;
use crate::lang::syntax::TemplateSegment;
use crate::lang::value::Value;

/// Receives the interpreter, the index of the rule and the outcome of one execution.
type OutcomeVisitor<'v, 'a, 'r> =
    &'v mut dyn FnMut(&mut Interpreter<'a>, usize, RuleOutcome<'r>) -> Result<ControlFlow<()>>;

impl<'a> Interpreter<'a> {
    /// Executes the rules at `rule_indices` on `state`, and calls `visit` for each outcome in move order.
    pub fn visit_rule_outcomes<'r>(
        &mut self,
        rules: &'r RuleSet,
        rule_indices: impl Iterator<Item = usize>,
        state: &[u32],
        visit: OutcomeVisitor<'_, 'a, 'r>,
    ) -> Result<()> {
        self.load_state(state);
        for rule_index in rule_indices {
            let rule = &rules.moves[rule_index];
            self.flush_step_count();
            self.cost = DEFAULT_MOVE_COST;
            let flow = self
                .execute_rule(rules, rule_index, &rule.body, visit)
                .map_err(|error| self.add_state_note(error.with_span(&rule.span), state))?;
            if flow.is_break() {
                break;
            }
            self.trail.rollback(&mut self.state, 0);
        }
        Ok(())
    }

    /// Appends the name of the move whose outcome is being visited to `name`.
    pub fn append_move_name(&mut self, rule: &Rule, name: &mut String) -> Result<()> {
        self.append_template(&rule.name, name)
    }

    /// Evaluates `template` in the current state and appends the result to `output`.
    pub fn append_template(&mut self, template: &[TemplateSegment<Expr>], output: &mut String) -> Result<()> {
        for segment in template {
            match segment {
                TemplateSegment::Literal(text) => output.push_str(text),
                TemplateSegment::Interpolation(expr) => {
                    self.schema.append_value(&self.evaluate_expression(expr)?, output)
                }
            }
        }
        Ok(())
    }

    /// Returns the result of executing `setup` on `state`. A failed precondition is an error here.
    pub fn execute_setup(&mut self, setup: &Block, state: &[u32]) -> Result<State> {
        self.load_state(state);
        match self.execute_block(setup) {
            Ok(()) => Ok(self.state.clone()),
            Err(Unwind::Inapplicable(failure)) => {
                let reason = failure.reason.describe(self.schema);
                Err(failure.span.create_error(format!("`setup` fails on this start: {reason}")))
            }
            Err(Unwind::Error(error)) => Err(self.add_state_note(error, state)),
        }
    }

    /// Executes `statements`, a suffix of the body of the rule at `rule_index`, and recurses at its first `choose`.
    fn execute_rule<'r>(
        &mut self,
        rules: &'r RuleSet,
        rule_index: usize,
        statements: &'r [Statement],
        visit: OutcomeVisitor<'_, 'a, 'r>,
    ) -> Result<ControlFlow<()>> {
        let rule = &rules.moves[rule_index];
        let (prefix, suffix) = statements.split_at(statements.iter().position(is_choose).unwrap_or(statements.len()));
        let mut result = self.execute_block(prefix);
        if result.is_ok() && suffix.is_empty() {
            result = self.require_legal_state(rules);
        }
        match result {
            Ok(()) => {}
            Err(Unwind::Inapplicable(failure)) => return visit(self, rule_index, RuleOutcome::Inapplicable(failure)),
            Err(Unwind::Error(error)) => return Err(self.add_move_note(error, rule)),
        }
        let [Statement { kind: StatementKind::Choose(local, list), span }, continuation @ ..] = suffix else {
            return visit(self, rule_index, RuleOutcome::Applied);
        };

        let list = self.evaluate_expression(list).map_err(|error| self.add_move_note(error, rule))?;
        let checkpoint = self.create_checkpoint(&rule.reassigned_locals);
        let items = operators::require_sequence(&list, self.schema)
            .map_err(|error| self.add_move_note(error.with_span(span), rule))?;
        // Consecutive `choose` statements form one choice, which the innermost of them counts.
        let completes_choice = !continuation.first().is_some_and(is_choose);
        for item in items.iter() {
            self.choice_count += u64::from(completes_choice);
            input_limits::MAX_CHOICES.check_value(self.choice_count).map_err(|error| error.with_span(span))?;
            self.consume_fuel(1).map_err(|error| error.with_span(span))?;
            self.bind_local(*local, item);
            if self.execute_rule(rules, rule_index, continuation, visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            self.restore_checkpoint(&checkpoint);
        }
        Ok(ControlFlow::Continue(()))
    }

    #[inline]
    fn require_legal_state<'r>(&mut self, rules: &'r RuleSet) -> ExecResult<'r> {
        if let Some(legal) = &rules.legal
            && !self.evaluate_condition(legal)?
        {
            return fail_precondition(&legal.span, FailureReason::IllegalState);
        }
        Ok(())
    }

    /// Adds a note that names the current move of `rule` to `error`.
    fn add_move_note(&mut self, error: Diagnostic, rule: &Rule) -> Diagnostic {
        // Evaluating the name needs fuel, and `error` may be that none is left.
        self.step_count = 0;
        let name = self.format_partial_name(rule).unwrap_or_else(|| rule.label.clone());
        error.with_note(format!("in the move `{}`", truncate(&name)))
    }

    /// Formats the name of a move that failed. Returns `None` if an expression in the name fails or has no value yet.
    fn format_partial_name(&mut self, rule: &Rule) -> Option<String> {
        let mut name = String::new();
        for segment in &rule.name {
            match segment {
                TemplateSegment::Literal(text) => name.push_str(text),
                TemplateSegment::Interpolation(expr) => {
                    let value = self.evaluate_expression(expr).ok()?;
                    if contains_none(&value) {
                        return None;
                    }
                    self.schema.append_value(&value, &mut name);
                }
            }
        }
        Some(name)
    }
}

fn is_choose(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Choose(..))
}

fn contains_none(value: &Value) -> bool {
    match value {
        Value::None => true,
        Value::List(list) => list.items.iter().any(contains_none),
        _ => false,
    }
}
