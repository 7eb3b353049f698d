//! Symbolic evaluation of expressions.

use smallvec::SmallVec;

use super::executor::SymbolicExecutor;
use super::failure::{Halt, SymbolicResult};
use super::value::SymbolicValue;
use crate::compile::circuit::Wire;
use crate::lang::hir::{Expr, ExprKind, Operation};
use crate::lang::interpreter::expression::read_cell_values;
use crate::lang::syntax::LogicalOp;

impl SymbolicExecutor<'_> {
    #[inline]
    pub(super) fn evaluate_expression(&mut self, expr: &Expr) -> SymbolicResult<SymbolicValue> {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(SymbolicValue::Concrete(value.clone())),
            ExprKind::Local(local) => Ok(self.locals[*local].clone()),
            kind => self.evaluate_compound(kind).map_err(|halt| halt.attach_span(&expr.span)),
        }
    }

    pub(super) fn evaluate_condition(&mut self, condition: &Expr) -> SymbolicResult<Wire> {
        let value = self.evaluate_expression(condition)?;
        self.lower_to_condition(&value)
    }

    /// Evaluates `condition` for the states that satisfy `guard`. The result is meaningful only in those states.
    /// Returns `None` in the same cases as `with_condition`.
    pub(super) fn evaluate_guarded_condition(&mut self, guard: Wire, condition: &Expr) -> SymbolicResult<Option<Wire>> {
        self.with_condition(guard, |this| this.evaluate_condition(condition))
    }

    pub(super) fn evaluate_arguments(&mut self, arguments: &[Expr]) -> SymbolicResult<SmallVec<SymbolicValue, 3>> {
        arguments.iter().map(|argument| self.evaluate_expression(argument)).collect()
    }

    fn evaluate_compound(&mut self, kind: &ExprKind) -> SymbolicResult<SymbolicValue> {
        self.consume_fuel(1)?;
        match kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => {
                unreachable!("`evaluate_expression` handles constants and locals")
            }
            ExprKind::Variable(variable) => self.load_variable(*variable),
            ExprKind::Element(variable, index) => {
                let index = self.evaluate_expression(index)?;
                self.load_element(*variable, &index)
            }
            ExprKind::Board(cells) => {
                let cells = self.evaluate_expression(cells)?;
                self.load_cells(&cells)
            }
            ExprKind::Start(cells) => {
                let schema = self.schema;
                let start_cells = self.raw_start_cells;
                let cells = self.evaluate_expression(cells)?;
                self.lift_unary(&cells, |cells| read_cell_values(cells, start_cells, schema, schema.alphabet.symbols()))
            }
            ExprKind::Find(symbols) => {
                let symbols = self.evaluate_expression(symbols)?;
                self.find_symbol(&symbols)
            }
            ExprKind::OperatorChain(first, operations) => self.evaluate_operator_chain(first, operations),
            ExprKind::BuiltInCall(function, arguments) => {
                let arguments = self.evaluate_arguments(arguments)?;
                let result = self.call_built_in(*function, &arguments)?;
                let argument_cost: usize = arguments.iter().map(SymbolicValue::get_fuel_cost).sum();
                self.consume_fuel(argument_cost + result.get_fuel_cost())?;
                Ok(result)
            }
            ExprKind::Logical(operator, operands) => self.evaluate_logical(*operator, operands),
            ExprKind::Conditional(arms, else_expr) => self.evaluate_conditional(arms, else_expr),
            ExprKind::Comprehension(reduction, comprehension) => self.evaluate_comprehension(*reduction, comprehension),
            ExprKind::UserCall(function, arguments) => {
                let arguments = self.evaluate_arguments(arguments)?;
                for (&parameter, argument) in function.parameters.iter().zip(arguments) {
                    self.bind_local(parameter, argument);
                }
                self.evaluate_expression(&function.body)
            }
        }
    }

    fn evaluate_operator_chain(&mut self, first: &Expr, operations: &[Operation]) -> SymbolicResult<SymbolicValue> {
        let mut result = self.evaluate_expression(first)?;
        for operation in operations {
            result = match operation {
                Operation::Unary(operator) => self.apply_unary(*operator, &result)?,
                Operation::Binary(operator, right) => {
                    let right = self.evaluate_expression(right)?;
                    self.apply_binary(*operator, &result, &right)?
                }
            };
        }
        Ok(result)
    }

    /// Evaluates a short-circuiting `and` or `or`.
    fn evaluate_logical(&mut self, operator: LogicalOp, operands: &[Expr]) -> SymbolicResult<SymbolicValue> {
        // Holds while no operand has determined the result.
        let mut is_undecided = Wire::TRUE;
        for operand in operands {
            let Some(is_true) = self.evaluate_guarded_condition(is_undecided, operand)? else { break };
            is_undecided = match operator {
                LogicalOp::And => self.circuit.build_and(is_undecided, is_true),
                LogicalOp::Or => self.circuit.build_and_not(is_undecided, is_true),
            };
        }
        let result = match operator {
            LogicalOp::And => is_undecided,
            LogicalOp::Or => self.circuit.build_not(is_undecided),
        };
        Ok(self.wrap_condition(result))
    }

    fn evaluate_conditional(&mut self, arms: &[(Expr, Expr)], else_expr: &Expr) -> SymbolicResult<SymbolicValue> {
        let mut options = Vec::new();
        // Holds while no arm has been taken.
        let mut is_undecided = Wire::TRUE;
        for (condition, arm_expr) in arms {
            let is_true = self.evaluate_guarded_condition(is_undecided, condition)?.unwrap_or(Wire::FALSE);
            let is_taken = self.circuit.build_and(is_undecided, is_true);
            if let Some(value) = self.with_condition(is_taken, |this| this.evaluate_expression(arm_expr))? {
                options.push((is_true, value));
            }
            is_undecided = self.circuit.build_and_not(is_undecided, is_true);
        }
        // If the `else` arm is infeasible, the last feasible arm needs no condition.
        let default = match self.with_condition(is_undecided, |this| this.evaluate_expression(else_expr))? {
            Some(value) => value,
            None => options.pop().ok_or(Halt::Infeasible)?.1,
        };
        self.select_first(options, default)
    }
}
