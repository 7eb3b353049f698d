//! Evaluates expressions and goal tests.

use smallvec::SmallVec;

use super::context::CELLS_SCANNED_PER_STEP;
pub use super::context::Interpreter;
use crate::base::diagnostic::Result;
use crate::lang::functions::Function;
use crate::lang::hir::{Expr, ExprKind, LocalId, Operation};
use crate::lang::instance::Goal;
use crate::lang::schema::{Domain, StateSchema, Variable};
use crate::lang::syntax::LogicalOp;
use crate::lang::value::Value;
use crate::lang::{functions, operators};

impl Interpreter<'_> {
    /// Evaluates `expr` in `state`, which may be empty if `expr` does not read it.
    pub fn evaluate_in_state(&mut self, expr: &Expr, state: &[u32]) -> Result<Value> {
        self.load_state(state);
        self.evaluate_expression(expr).map_err(|error| self.add_state_note(error, state))
    }

    pub fn evaluate_condition_in_state(&mut self, condition: &Expr, state: &[u32]) -> Result<bool> {
        self.load_state(state);
        self.evaluate_condition(condition).map_err(|error| self.add_state_note(error, state))
    }

    /// Returns whether `state` satisfies at least one of `goals`.
    pub fn is_goal(&mut self, goals: &[Goal], state: &[u32]) -> Result<bool> {
        for goal in goals {
            let is_satisfied = match &goal.condition {
                Some(condition) => self.evaluate_condition_in_state(condition, state)?,
                None => {
                    let mut slots = goal.partial_state.iter().flatten().zip(state);
                    slots.all(|(expected, actual)| expected.is_none_or(|expected| expected == *actual))
                }
            };
            if is_satisfied {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Evaluates `arguments` and binds them to `parameters`.
    ///
    /// All arguments are evaluated first, because one of them may call the same definition and rebind its parameters.
    pub(super) fn bind_arguments(&mut self, parameters: &[LocalId], arguments: &[Expr]) -> Result<()> {
        let values = self.evaluate_arguments(arguments)?;
        for (&parameter, value) in parameters.iter().zip(values) {
            self.bind_local(parameter, value);
        }
        self.consume_fuel(1)
    }

    fn evaluate_arguments(&mut self, arguments: &[Expr]) -> Result<SmallVec<Value, 3>> {
        let mut values = SmallVec::new();
        for argument in arguments {
            values.push(self.evaluate_expression(argument)?);
        }
        Ok(values)
    }

    #[inline]
    pub(super) fn evaluate_condition(&mut self, condition: &Expr) -> Result<bool> {
        operators::require_bool(&self.evaluate_expression(condition)?, self.schema)
            .map_err(|error| error.with_span(&condition.span))
    }

    #[inline]
    pub(super) fn evaluate_expression(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Local(local) => Ok(self.locals.get(*local).cloned().unwrap_or_default()),
            kind => self.evaluate_compound(kind).map_err(|error| error.with_span(&expr.span)),
        }
    }

    /// Evaluates any expression other than a constant or a local.
    fn evaluate_compound(&mut self, kind: &ExprKind) -> Result<Value> {
        let schema = self.schema;
        match kind {
            ExprKind::Constant(_) | ExprKind::Local(_) => unreachable!("`evaluate_expression` handles leaves inline"),
            ExprKind::Variable(variable) => self.read_variable(&schema.variables[*variable]),
            ExprKind::Element(variable, index) => self.read_element(&schema.variables[*variable], index),
            ExprKind::Board(cells) => {
                let cells = self.evaluate_expression(cells)?;
                let values = read_cell_values(&cells, &self.state, schema, schema.alphabet.opaque_symbols())?;
                self.charge_allocation(values)
            }
            ExprKind::Start(cells) => {
                let cells = self.evaluate_expression(cells)?;
                let values = read_cell_values(&cells, self.raw_start_cells, schema, schema.alphabet.symbols())?;
                self.charge_allocation(values)
            }
            ExprKind::Find(symbols) => {
                let symbols = operators::resolve_symbols(&self.evaluate_expression(symbols)?, schema)?;
                self.consume_fuel(schema.cell_count() / CELLS_SCANNED_PER_STEP)?;
                Ok(operators::cell_to_value(self.find_cells_with_symbols(&symbols).next()))
            }
            ExprKind::OperatorChain(first, operations) => self.evaluate_operator_chain(first, operations),
            ExprKind::BuiltInCall(function, arguments) => self.call_built_in(*function, arguments),
            ExprKind::Logical(operator, operands) => {
                let short_circuit_value = *operator == LogicalOp::Or;
                for operand in operands {
                    if self.evaluate_condition(operand)? == short_circuit_value {
                        return Ok(Value::Bool(short_circuit_value));
                    }
                }
                Ok(Value::Bool(!short_circuit_value))
            }
            ExprKind::Conditional(arms, otherwise) => {
                for (condition, value) in arms {
                    if self.evaluate_condition(condition)? {
                        return self.evaluate_expression(value);
                    }
                }
                self.evaluate_expression(otherwise)
            }
            ExprKind::Comprehension(reduction, comprehension) => self.evaluate_memoized(*reduction, comprehension),
            ExprKind::UserCall(function, arguments) => {
                self.bind_arguments(&function.parameters, arguments)?;
                self.evaluate_expression(&function.body)
            }
        }
    }

    /// Returns the value of a scalar variable, or the elements of an array as a list.
    #[inline]
    fn read_variable(&mut self, variable: &Variable) -> Result<Value> {
        if variable.len.is_none() {
            return Ok(variable.domain.get_value(self.state[variable.first_slot]));
        }
        self.charge_allocation(Value::from_items(variable.slot_range().map(|slot| self.read_slot(slot))))
    }

    /// Returns `array[index]`: a slice if `index` is a range, and `none` if it is out of bounds.
    #[inline]
    fn read_element(&mut self, array: &Variable, index: &Expr) -> Result<Value> {
        let index = self.evaluate_expression(index)?;
        let len = array.slot_range().len();
        if let Value::Range(first, last) = index {
            let indices = operators::clamp_slice_range(first, last, len);
            let slice = Value::from_items(indices.map(|index| self.read_slot(array.first_slot + index)));
            return self.charge_allocation(slice);
        }
        let index = operators::resolve_index(&index, len, self.schema)?;
        Ok(index.map_or(Value::None, |index| array.domain.get_value(self.state[array.first_slot + index])))
    }

    #[inline]
    fn evaluate_operator_chain(&mut self, first: &Expr, operations: &[Operation]) -> Result<Value> {
        let schema = self.schema;
        let mut value = self.evaluate_expression(first)?;
        for operation in operations {
            let result = match operation {
                Operation::Unary(operator) => operators::apply_unary(*operator, &value, schema),
                // A constant operand is borrowed, which saves a clone.
                Operation::Binary(operator, Expr { kind: ExprKind::Constant(right), .. }) => {
                    operators::apply_binary(*operator, &value, right, schema)
                }
                Operation::Binary(operator, right) => {
                    operators::apply_binary(*operator, &value, &self.evaluate_expression(right)?, schema)
                }
            };
            value = self.charge_allocation(result?)?;
        }
        Ok(value)
    }

    #[inline]
    fn call_built_in(&mut self, function: Function, arguments: &[Expr]) -> Result<Value> {
        let arguments = self.evaluate_arguments(arguments)?;
        // A function that takes a list takes it first, and is charged one step per item.
        let list = arguments.first().unwrap_or(&Value::None).as_sequence()?;
        self.consume_fuel(list.map_or(0, |items| items.len()))?;
        self.charge_allocation(functions::call_function(function, &arguments, self.schema)?)
    }
}

/// Returns the symbol in `state` at `cells`, which is one cell or a list of cells. A cell off the board gives `none`.
///
/// `symbols` maps the value indices in `state` to values.
pub fn read_cell_values(cells: &Value, state: &[u32], schema: &StateSchema, symbols: &Domain) -> Result<Value> {
    let read_cell = |cell: &Value| {
        let cell = operators::resolve_cell(cell, schema)?;
        Ok(cell.map_or(Value::None, |cell| symbols.get_value(state[cell as usize])))
    };
    let Some(items) = cells.as_sequence()? else { return read_cell(cells) };
    let values = items.iter().map(|cell| read_cell(&cell)).collect::<Result<_>>()?;
    Ok(Value::from_items_with_order(values, cells.has_name_dependent_order()))
}
