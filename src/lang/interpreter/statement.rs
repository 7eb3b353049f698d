//! Executes statements other than `choose` and loops.

use smallvec::SmallVec;

use super::context::{CELLS_SCANNED_PER_STEP, Interpreter};
use super::outcome::{ExecResult, FailureReason, Unwind, fail_precondition};
use crate::base::diagnostic::{Result, Span};
use crate::lang::hir::{AssignTarget, Expr, Statement, StatementKind};
use crate::lang::operators;
use crate::lang::schema::{Slot, Variable};
use crate::lang::syntax::BinaryOp;
use crate::lang::value::{Cell, Value};

impl Interpreter<'_> {
    #[inline]
    pub(super) fn execute_block<'r>(&mut self, block: &'r [Statement]) -> ExecResult<'r> {
        for statement in block {
            self.execute_statement(statement).map_err(|unwind| match unwind {
                Unwind::Error(error) => Unwind::Error(error.with_span(&statement.span)),
                inapplicable => inapplicable,
            })?;
        }
        Ok(())
    }

    fn execute_statement<'r>(&mut self, Statement { kind, span }: &'r Statement) -> ExecResult<'r> {
        self.consume_fuel(1)?;
        match kind {
            StatementKind::Choose(..) => unreachable!("`choose` occurs only at the top level of a rule"),
            StatementKind::Require(condition) => {
                if !self.evaluate_condition(condition)? {
                    return fail_precondition(&condition.span, FailureReason::FalseCondition);
                }
            }
            StatementKind::Let(local, value) => {
                let value = self.evaluate_expression(value)?;
                self.bind_local(*local, value);
            }
            StatementKind::Assign(target, operator, value) => {
                return self.execute_assignment(target, *operator, value, span);
            }
            StatementKind::PermuteDynamic(permutation_kind, cells) => {
                let cells = self.evaluate_expression(cells)?;
                let Some(pairs) = operators::compute_permutation(*permutation_kind, &cells, self.schema)? else {
                    return fail_precondition(span, FailureReason::CellOffBoard);
                };
                self.permute_cells(&pairs)?;
            }
            StatementKind::PermuteStatic(pairs) => self.permute_cells(pairs)?,
            StatementKind::Slide(symbol, offset) => return self.execute_slide(symbol, offset, span),
            StatementKind::If(arms, otherwise) => {
                for (condition, block) in arms {
                    if self.evaluate_condition(condition)? {
                        return self.execute_block(block);
                    }
                }
                return self.execute_block(otherwise);
            }
            StatementKind::For(local, list, body) => return self.execute_for(*local, list, body),
            StatementKind::While(condition, body) => return self.execute_while(condition, body),
            StatementKind::Cost(cost) => {
                self.cost = operators::require_cost(&self.evaluate_expression(cost)?, self.schema)?;
            }
            StatementKind::Call(procedure, arguments) => {
                self.bind_arguments(&procedure.parameters, arguments)?;
                return self.execute_block(&procedure.body);
            }
        }
        Ok(())
    }

    /// Executes `target = source`, or the compound assignment with `operator`. The target is evaluated first.
    fn execute_assignment<'r>(
        &mut self,
        target: &AssignTarget,
        operator: Option<BinaryOp>,
        source: &Expr,
        span: &'r Span,
    ) -> ExecResult<'r> {
        let schema = self.schema;
        let slot = match target {
            AssignTarget::Local(local) => {
                let value = self.evaluate_assigned_value(operator, source, |this| this.locals[*local].clone())?;
                self.bind_local(*local, value);
                return Ok(());
            }
            AssignTarget::Variable(variable) => {
                let variable = &schema.variables[*variable];
                if variable.len.is_some() {
                    debug_assert!(operator.is_none(), "the resolver rejects a compound assignment to an array");
                    return self.assign_array(variable, source, span);
                }
                Some(variable.first_slot)
            }
            AssignTarget::Element(variable, index) => {
                let slots = schema.variables[*variable].slot_range();
                let index = operators::resolve_index(&self.evaluate_expression(index)?, slots.len(), schema)?;
                index.map(|index| slots.start + index)
            }
            AssignTarget::Board(cell) => {
                operators::resolve_cell(&self.evaluate_expression(cell)?, schema)?.map(|cell| cell as Slot)
            }
        };
        let Some(slot) = slot else { return fail_precondition(span, FailureReason::MissingAssignTarget) };
        let value = self.evaluate_assigned_value(operator, source, |this| this.read_slot(slot))?;
        self.assign_slot(slot, &value, span)
    }

    /// Evaluates `source`. With an `operator`, combines the result of `read_target` with it.
    #[inline]
    fn evaluate_assigned_value(
        &mut self,
        operator: Option<BinaryOp>,
        source: &Expr,
        read_target: impl FnOnce(&Self) -> Value,
    ) -> Result<Value> {
        let value = self.evaluate_expression(source)?;
        let Some(operator) = operator else { return Ok(value) };
        self.charge_allocation(operators::apply_binary(operator, &read_target(self), &value, self.schema)?)
    }

    fn assign_array<'r>(&mut self, array: &Variable, source: &Expr, span: &'r Span) -> ExecResult<'r> {
        let slots = array.slot_range();
        let value = self.evaluate_expression(source)?;
        self.consume_fuel(slots.len())?;
        let elements = operators::broadcast_value(&value, slots.len(), self.schema)?;
        for (slot, element) in slots.zip(elements) {
            self.assign_slot(slot, &element, span)?;
        }
        Ok(())
    }

    #[inline]
    fn assign_slot<'r>(&mut self, slot: Slot, value: &Value, span: &'r Span) -> ExecResult<'r> {
        let Some(value_index) = operators::encode_slot_value(slot, value, self.schema)? else {
            let reason = FailureReason::OutsideDomain { slot: slot as u32, value: value.as_integer() };
            return fail_precondition(span, reason);
        };
        self.write_slot(slot, value_index);
        Ok(())
    }

    /// Copies the symbol of each source cell to its target cell, simultaneously for all `(target, source)` pairs.
    fn permute_cells(&mut self, pairs: &[(Cell, Cell)]) -> Result<()> {
        let symbols: SmallVec<u32, 32> = pairs.iter().map(|&(_, source)| self.state[source as usize]).collect();
        for (&(target, _), symbol) in pairs.iter().zip(symbols) {
            self.write_slot(target as Slot, symbol);
        }
        self.consume_fuel(pairs.len())
    }

    /// Moves all cells that hold `symbol` by `offset`. Each target cell must be blank or belong to the same piece.
    fn execute_slide<'r>(&mut self, symbol: &Expr, offset: &Expr, span: &'r Span) -> ExecResult<'r> {
        let schema = self.schema;
        let symbol = operators::resolve_single_symbol(&self.evaluate_expression(symbol)?, schema)?;
        let offset = operators::require_offset(&self.evaluate_expression(offset)?, schema)?;
        let blank = schema.alphabet.blank.expect("the resolver rejects `slide` without a blank symbol");
        self.consume_fuel(schema.cell_count() / CELLS_SCANNED_PER_STEP)?;
        let Some(symbol) = symbol else { return fail_precondition(span, FailureReason::MissingSlideSymbol) };
        let cells: SmallVec<Cell, 8> = self.find_cells_with_symbols(&[symbol]).collect();
        if cells.is_empty() {
            return fail_precondition(span, FailureReason::MissingSlideSymbol);
        }
        if let Some(slide_log) = &mut self.slide_log {
            slide_log.push((symbol, offset));
        }
        for &cell in &cells {
            self.write_slot(cell as Slot, blank);
        }
        for cell in cells {
            let Some(target) = schema.geometry.apply_offset(cell, offset) else {
                return fail_precondition(span, FailureReason::CellOffBoard);
            };
            if self.state[target as usize] != blank {
                return fail_precondition(span, FailureReason::SlideBlocked(target));
            }
            self.write_slot(target as Slot, symbol);
        }
        Ok(())
    }
}
