//! Symbolic execution of statements.

use std::slice;

use super::executor::SymbolicExecutor;
use super::failure::{FailureReason, SymbolicResult, fail_compilation};
use super::memory::Address;
use super::value::SymbolicValue;
use crate::base::input_limits::{MAX_MOVE_COST, MAX_NESTING_DEPTH};
use crate::compile::circuit::Wire;
use crate::lang::functions::Function;
use crate::lang::hir::{AssignTarget, Block, Expr, LocalId, Statement, StatementKind};
use crate::lang::operators;
use crate::lang::syntax::BinaryOp;
use crate::lang::value::Value;

impl SymbolicExecutor<'_> {
    pub(super) fn execute_block(&mut self, block: &[Statement]) -> SymbolicResult {
        for statement in block {
            self.execute_statement(&statement.kind).map_err(|halt| halt.attach_span(&statement.span))?;
        }
        Ok(())
    }

    fn execute_statement(&mut self, kind: &StatementKind) -> SymbolicResult {
        self.consume_fuel(1)?;
        match kind {
            StatementKind::Choose(..) => unreachable!("`choose` occurs only at the top level of a rule"),
            StatementKind::Require(condition) => self.execute_require(condition),
            StatementKind::Let(local, value) => {
                let value = self.evaluate_expression(value)?;
                self.declare_local(*local, value);
                Ok(())
            }
            StatementKind::Assign(target, operator, value) => self.execute_assignment(target, *operator, value),
            StatementKind::PermuteDynamic(kind, cells) => {
                let cells = self.evaluate_expression(cells)?;
                self.execute_permutation(*kind, &cells)
            }
            StatementKind::PermuteStatic(pairs) => self.permute_cells(pairs),
            StatementKind::Slide(symbol, offset) => {
                let symbol = self.evaluate_expression(symbol)?;
                let offset = self.evaluate_expression(offset)?;
                self.for_each_case(&symbol, &mut |this, symbol| {
                    this.for_each_case(&offset, &mut |this, offset| this.execute_slide(symbol, offset))
                })
            }
            StatementKind::If(arms, else_block) => self.execute_if(arms, else_block, 0),
            StatementKind::For(local, list, body) => self.execute_for(*local, list, body),
            StatementKind::While(condition, body) => self.execute_while(condition, body, self.max_unroll_count),
            StatementKind::Cost(cost) => self.execute_cost(cost),
            StatementKind::Call(procedure, arguments) => {
                let arguments = self.evaluate_arguments(arguments)?;
                for (&parameter, argument) in procedure.parameters.iter().zip(arguments) {
                    self.declare_local(parameter, argument);
                }
                self.execute_block(&procedure.body)
            }
        }
    }

    pub(super) fn execute_require(&mut self, condition: &Expr) -> SymbolicResult {
        let is_true = self.evaluate_condition(condition)?;
        self.require_condition(is_true)
    }

    /// Executes the remaining `arms` of an `if`. `depth` counts the preceding arms, and limits the recursion.
    fn execute_if(&mut self, arms: &[(Expr, Block)], else_block: &Block, depth: u64) -> SymbolicResult {
        let Some(((condition, block), remaining_arms)) = arms.split_first() else {
            return self.execute_block(else_block);
        };
        if depth > MAX_NESTING_DEPTH.max {
            return fail_compilation(FailureReason::TooManyBranches { limit: MAX_NESTING_DEPTH.max as u32 });
        }
        let is_true = self.evaluate_condition(condition)?;
        let mut then_body = |this: &mut Self| this.execute_block(block);
        let mut else_body = |this: &mut Self| this.execute_if(remaining_arms, else_block, depth + 1);
        self.execute_branch(is_true, &mut then_body, &mut else_body)
    }

    fn execute_for(&mut self, local: LocalId, list: &Expr, body: &Block) -> SymbolicResult {
        let list = self.evaluate_expression(list)?;
        for (guard, item) in self.get_ordered_items(&list)? {
            self.declare_local(local, item);
            self.execute_guarded(guard, &mut |this| this.execute_block(body))?;
        }
        Ok(())
    }

    /// Unrolls a `while` loop. Each iteration with a state-dependent condition becomes a branch nested in the previous
    /// one. States that need more than `unroll_count` such iterations fall back.
    fn execute_while(&mut self, condition: &Expr, body: &Block, unroll_count: usize) -> SymbolicResult {
        loop {
            self.consume_fuel(1)?;
            let continues = self.evaluate_condition(condition)?;
            if continues == Wire::TRUE {
                self.execute_block(body)?;
                continue;
            }
            if unroll_count == 0 {
                let terminates = self.circuit.build_not(continues);
                self.add_fallback_condition(continues)?;
                return self.require_condition(terminates);
            }
            return self.execute_guarded(continues, &mut |this| {
                this.execute_block(body)?;
                this.execute_while(condition, body, unroll_count - 1)
            });
        }
    }

    /// Sets the cost of the move. States in which `cost` is outside `0..=MAX_MOVE_COST` fall back.
    fn execute_cost(&mut self, cost: &Expr) -> SymbolicResult {
        let mut cost = self.evaluate_expression(cost)?;
        if self.is_forking() {
            // A grounded action has a constant cost.
            cost = self.concretize_value(&cost)?;
        }
        let cost = self.lower_to_number(&cost)?;
        let max_cost = MAX_MOVE_COST.max as i64;
        let valid_range = SymbolicValue::Concrete(Value::Range(0, max_cost));
        let is_out_of_range = self.compare_values(BinaryOp::NotIn, &self.wrap_number(cost), &valid_range)?;
        self.add_fallback_condition(is_out_of_range)?;
        self.cost = self.circuit.build_clamp(cost, 0, max_cost);
        Ok(())
    }

    /// Executes `target = value`, or the compound assignment with `operator`.
    fn execute_assignment(
        &mut self,
        target: &AssignTarget,
        operator: Option<BinaryOp>,
        value: &Expr,
    ) -> SymbolicResult {
        let variables = &self.schema.variables;
        let mut address = match target {
            AssignTarget::Local(local) => return self.execute_local_assignment(*local, operator, value),
            AssignTarget::Variable(variable) if variables[*variable].len.is_some() => {
                return self.execute_array_assignment(*variable, value);
            }
            AssignTarget::Variable(variable) => Address::from_slot(variables[*variable].first_slot),
            AssignTarget::Element(variable, index) => {
                let index = self.evaluate_expression(index)?;
                self.resolve_element_address(*variable, &index)?
            }
            AssignTarget::Board(cell) => {
                let cell = self.evaluate_expression(cell)?;
                self.resolve_cell_address(&cell)?
            }
        };
        self.require_in_bounds(&mut address)?;
        let mut value = self.evaluate_expression(value)?;
        if let Some(operator) = operator {
            let current_value = self.load_value(&address)?;
            value = self.apply_binary(operator, &current_value, &value)?;
        }
        self.store_value(&address, &value)
    }

    fn execute_local_assignment(&mut self, local: LocalId, operator: Option<BinaryOp>, value: &Expr) -> SymbolicResult {
        let mut value = self.evaluate_expression(value)?;
        if let Some(operator) = operator {
            let current_value = self.locals[local].clone();
            value = self.apply_binary(operator, &current_value, &value)?;
        }
        self.assign_local(local, value);
        Ok(())
    }

    /// Assigns all elements of the array `variable`. A scalar `value` is broadcast. States in which `value` is a list
    /// of the wrong length fall back.
    fn execute_array_assignment(&mut self, variable: usize, value: &Expr) -> SymbolicResult {
        let schema = self.schema;
        let slots = schema.variables[variable].slot_range();
        let mut list = self.evaluate_expression(value)?;
        if !matches!(list, SymbolicValue::List(_)) {
            let broadcast = |value: &Value| operators::broadcast_value(value, slots.len(), schema);
            list = self.lift_unary(&list, |value| broadcast(value).map(Value::from_items))?;
        }
        let actual_len = self.call_built_in(Function::Len, slice::from_ref(&list))?;
        let expected_len = SymbolicValue::from_int(slots.len() as i64);
        let has_wrong_length = self.compare_values(BinaryOp::NotEqual, &actual_len, &expected_len)?;
        self.add_fallback_condition(has_wrong_length)?;
        for (index, slot) in slots.enumerate() {
            let item = self.apply_binary(BinaryOp::Index, &list, &SymbolicValue::from_int(index as i64))?;
            self.store_value(&Address::from_slot(slot), &item)?;
        }
        Ok(())
    }
}
