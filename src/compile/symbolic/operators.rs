//! Unary and binary operators on symbolic values. Cases without a specialized translation are lifted through tables.

use std::rc::Rc;

use super::executor::SymbolicExecutor;
use super::failure::SymbolicResult;
use super::lower::ValueInterner;
use super::value::{SymbolicValue, get_value_fuel_cost};
use crate::base::value_set::ValueSet;
use crate::compile::circuit::{Op, Wire};
use crate::lang::operators;
use crate::lang::syntax::{BinaryOp, UnaryOp};
use crate::lang::value::Value;

impl SymbolicExecutor<'_> {
    pub(super) fn apply_unary(&mut self, operator: UnaryOp, operand: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let schema = self.schema;
        match (operator, operand) {
            (UnaryOp::Negate, SymbolicValue::Number(_)) => {
                self.apply_binary(BinaryOp::Subtract, &SymbolicValue::from_int(0), operand)
            }
            (UnaryOp::Not, SymbolicValue::TableLookup(..)) if !self.is_forking() => {
                let condition = self.lower_to_condition(operand)?;
                let negation = self.circuit.build_not(condition);
                Ok(self.wrap_condition(negation))
            }
            _ => self.lift_unary(operand, |value| operators::apply_unary(operator, value, schema)),
        }
    }

    pub(super) fn apply_binary(
        &mut self,
        operator: BinaryOp,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<SymbolicValue> {
        let schema = self.schema;
        if let (SymbolicValue::Concrete(left), SymbolicValue::Concrete(right)) = (left, right) {
            let result = self.check_result(operators::apply_binary(operator, left, right, schema))?;
            self.consume_fuel(get_value_fuel_cost(&result))?;
            return Ok(SymbolicValue::Concrete(result));
        }
        if let BinaryOp::NotEqual | BinaryOp::NotIn = operator {
            let complement = if operator == BinaryOp::NotIn { BinaryOp::In } else { BinaryOp::Equal };
            let negation = self.apply_binary(complement, left, right)?;
            return self.apply_unary(UnaryOp::Not, &negation);
        }
        if let Some((left, right)) = self.concretize_one_operand(left, right)? {
            return self.apply_binary(operator, &left, &right);
        }
        if operator == BinaryOp::Equal
            && let (SymbolicValue::TableLookup(index, table), SymbolicValue::Concrete(constant))
            | (SymbolicValue::Concrete(constant), SymbolicValue::TableLookup(index, table)) = (left, right)
            && let Some(value_index) = self.find_in_domain_table(constant, table)
        {
            let is_equal = self.test_membership(*index, &ValueSet::singleton(value_index))?;
            return Ok(self.wrap_condition(is_equal));
        }
        if let Some(result) = self.apply_list_operator(operator, left, right)? {
            self.consume_fuel(result.get_fuel_cost())?;
            return Ok(result);
        }
        if !self.is_forking()
            && let Some(result) = self.apply_with_gates(operator, left, right)?
        {
            return Ok(result);
        }
        self.lift_binary(left, right, |left, right| operators::apply_binary(operator, left, right, schema))
    }

    /// Applies the comparison `operator`, and returns the result as a condition.
    pub(super) fn compare_values(
        &mut self,
        operator: BinaryOp,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<Wire> {
        let result = self.apply_binary(operator, left, right)?;
        self.lower_to_condition(&result)
    }

    /// Returns the minimum or maximum of two integers. `op` must be `Op::Min` or `Op::Max`.
    pub(super) fn apply_min_max(
        &mut self,
        op: Op,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<SymbolicValue> {
        debug_assert!(matches!(op, Op::Min | Op::Max));
        let schema = self.schema;
        if self.is_forking() {
            return self.lift_binary(left, right, |left, right| {
                let left = operators::require_integer(left, schema)?;
                let right = operators::require_integer(right, schema)?;
                Ok(Value::Int(if op == Op::Min { left.min(right) } else { left.max(right) }))
            });
        }
        let left = self.lower_to_number(left)?;
        let right = self.lower_to_number(right)?;
        let result = self.build_arithmetic(op, left, right)?;
        Ok(self.wrap_number(result))
    }

    /// Returns the index of the only entry of `table` that equals `constant`. Returns `None` if there is none, if
    /// `table` is not a domain table, or if comparing `constant` with another entry could be an error.
    fn find_in_domain_table(&self, constant: &Value, table: &Rc<[Value]>) -> Option<u32> {
        if matches!(constant, Value::OpaqueSymbol(_)) || self.schema.alphabet.is_opaque_symbol_name(constant) {
            return None;
        }
        self.find_table_domain(table)?.find_value_index(constant)
    }

    /// Translates arithmetic, and comparisons of two state-dependent values, to gates. Returns `None` if a table
    /// lookup is cheaper or is the only translation.
    fn apply_with_gates(
        &mut self,
        operator: BinaryOp,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<Option<SymbolicValue>> {
        let is_integer_or_none = |value: &Value| matches!(value, Value::Int(_) | Value::None);
        match (operator, left, right) {
            // A function of one table index needs only a new table.
            (_, SymbolicValue::TableLookup(..), SymbolicValue::Concrete(_))
            | (_, SymbolicValue::Concrete(_), SymbolicValue::TableLookup(..)) => Ok(None),
            (_, SymbolicValue::TableLookup(left_index, _), SymbolicValue::TableLookup(right_index, _))
                if left_index == right_index =>
            {
                Ok(None)
            }
            (BinaryOp::Divide | BinaryOp::Remainder, SymbolicValue::Number(dividend), SymbolicValue::Concrete(_))
                if self.is_byte_index(*dividend) =>
            {
                Ok(None)
            }
            (BinaryOp::In, SymbolicValue::Number(_), &SymbolicValue::Concrete(Value::Range(first, last))) => {
                let is_below = self.compare_values(BinaryOp::Less, left, &SymbolicValue::from_int(first))?;
                let is_above = self.compare_values(BinaryOp::Greater, left, &SymbolicValue::from_int(last))?;
                let is_outside = self.circuit.build_or(is_below, is_above);
                let is_inside = self.circuit.build_not(is_outside);
                Ok(Some(self.wrap_condition(is_inside)))
            }
            (BinaryOp::RangeInclusive | BinaryOp::RangeExclusive | BinaryOp::In | BinaryOp::Index, ..) => Ok(None),
            _ if self.is_always_integer(left) && self.is_always_integer(right) => {
                self.apply_integer_operator(operator, left, right).map(Some)
            }
            (BinaryOp::Equal, ..) => {
                let is_equal = self.build_equality_test(left, right)?;
                Ok(is_equal.map(|condition| self.wrap_condition(condition)))
            }
            // `first` and `min` return an integer or `none`. States in which an operand is `none` fall back.
            _ if self.holds_for_all_values(left, is_integer_or_none)
                && self.holds_for_all_values(right, is_integer_or_none) =>
            {
                self.apply_integer_operator(operator, left, right).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Returns the condition `left == right`, or `None` if it cannot be reduced to a comparison of two wires.
    fn build_equality_test(&mut self, left: &SymbolicValue, right: &SymbolicValue) -> SymbolicResult<Option<Wire>> {
        let alphabet = &self.schema.alphabet;
        let is_comparable_scalar = |value: &Value| !value.is_list() && !alphabet.is_opaque_symbol_name(value);
        match (left, right) {
            // The entries of a domain table are distinct, so values are equal exactly if their indices are.
            (SymbolicValue::TableLookup(left_index, table), SymbolicValue::TableLookup(right_index, right_table))
                if self.find_table_domain(table).is_some() && Rc::ptr_eq(table, right_table) =>
            {
                Ok(Some(self.circuit.build_equal(*left_index, *right_index)))
            }
            (&SymbolicValue::Number(number), lookup @ SymbolicValue::TableLookup(index, table))
            | (lookup @ SymbolicValue::TableLookup(index, table), &SymbolicValue::Number(number))
                if self.holds_for_all_values(lookup, |value| !matches!(value, Value::OpaqueSymbol(_))) =>
            {
                let is_integer = self.test_table_entry(*index, table, |value| value.as_integer().is_some())?;
                let integer = self.build_lookup(*index, |entry| table[entry as usize].as_integer().unwrap_or(0))?;
                let is_equal = self.circuit.build_equal(number, integer);
                Ok(Some(self.circuit.build_and(is_integer, is_equal)))
            }
            (SymbolicValue::TableLookup(..), SymbolicValue::TableLookup(..))
                if self.holds_for_all_values(left, is_comparable_scalar)
                    && self.holds_for_all_values(right, is_comparable_scalar) =>
            {
                let left = self.lift_unary(left, |value| Ok(value.normalize()))?;
                let right = self.lift_unary(right, |value| Ok(value.normalize()))?;
                let mut interner = ValueInterner::default();
                let left_index = self.intern_value(&left, &mut interner)?;
                let right_index = self.intern_value(&right, &mut interner)?;
                Ok(Some(self.circuit.build_equal(left_index, right_index)))
            }
            _ => Ok(None),
        }
    }

    /// Applies an arithmetic operator, an ordering operator or `==` to two integers.
    fn apply_integer_operator(
        &mut self,
        operator: BinaryOp,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<SymbolicValue> {
        let left = self.lower_to_number(left)?;
        let right = self.lower_to_number(right)?;
        let result = match operator {
            BinaryOp::Add => self.build_arithmetic(Op::Add, left, right)?,
            BinaryOp::Subtract => self.build_arithmetic(Op::Subtract, left, right)?,
            BinaryOp::Multiply => self.build_arithmetic(Op::Multiply, left, right)?,
            BinaryOp::Divide => self.build_quotient(left, right)?,
            BinaryOp::Remainder => self.build_remainder(left, right)?,
            _ => {
                let condition = self.build_integer_comparison(operator, left, right);
                return Ok(self.wrap_condition(condition));
            }
        };
        Ok(self.wrap_number(result))
    }

    fn build_integer_comparison(&mut self, operator: BinaryOp, left: Wire, right: Wire) -> Wire {
        match operator {
            BinaryOp::Equal => self.circuit.build_equal(left, right),
            BinaryOp::Less => self.circuit.build_less(left, right),
            BinaryOp::Greater => self.circuit.build_less(right, left),
            BinaryOp::LessEqual => {
                let is_greater = self.circuit.build_less(right, left);
                self.circuit.build_not(is_greater)
            }
            BinaryOp::GreaterEqual => {
                let is_less = self.circuit.build_less(left, right);
                self.circuit.build_not(is_less)
            }
            _ => unreachable!("`{}` is not an integer comparison", operator.as_str()),
        }
    }

    /// States in which `divisor` is 0 fall back.
    fn build_quotient(&mut self, dividend: Wire, divisor: Wire) -> SymbolicResult<Wire> {
        let is_zero = self.circuit.build_equal(divisor, Wire::FALSE);
        self.add_fallback_condition(is_zero)?;
        self.build_arithmetic(Op::Divide, dividend, divisor)
    }

    fn build_remainder(&mut self, dividend: Wire, divisor: Wire) -> SymbolicResult<Wire> {
        let quotient = self.build_quotient(dividend, divisor)?;
        let product = self.build_arithmetic(Op::Multiply, quotient, divisor)?;
        let remainder = self.build_arithmetic(Op::Subtract, dividend, product)?;
        // Interval analysis cannot derive that the remainder is between 0 and the divisor. The clamp records this.
        let (min_divisor, max_divisor) = self.circuit.get_range(divisor);
        Ok(self.circuit.build_clamp(remainder, (min_divisor + 1).min(0), (max_divisor - 1).max(0)))
    }
}
