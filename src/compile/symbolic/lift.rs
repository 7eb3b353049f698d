//! Lifts any operation on concrete values to symbolic values, by applying it to every possible table entry.

use std::slice;

use super::executor::SymbolicExecutor;
use super::failure::{FailureReason, Halt, SymbolicResult, fail_compilation};
use super::lower::ValueInterner;
use super::value::{GuardedItem, ITEMS_PER_FUEL_UNIT, MAX_TABLE_SIZE, SymbolicValue, get_value_fuel_cost};
use crate::base::diagnostic::Result;
use crate::base::value_set::ValueSet;
use crate::compile::circuit::{Op, Wire};
use crate::lang::functions::{Function, call_function};
use crate::lang::operators;
use crate::lang::syntax::BinaryOp;
use crate::lang::value::Value;

impl SymbolicExecutor<'_> {
    /// Applies `operation` to `operand`. States in which it returns an error fall back.
    pub(super) fn lift_unary(
        &mut self,
        operand: &SymbolicValue,
        operation: impl Fn(&Value) -> Result<Value>,
    ) -> SymbolicResult<SymbolicValue> {
        if let SymbolicValue::Concrete(value) = operand {
            return self.check_result(operation(value)).map(SymbolicValue::Concrete);
        }
        let (index, table) = self.lower_to_table(operand)?;
        self.tabulate_function(index, table.len(), |entry| operation(&table[entry]))
    }

    /// Applies `operation` to `left` and `right`. States in which it returns an error fall back.
    pub(super) fn lift_binary(
        &mut self,
        left: &SymbolicValue,
        right: &SymbolicValue,
        operation: impl Fn(&Value, &Value) -> Result<Value>,
    ) -> SymbolicResult<SymbolicValue> {
        let left = self.flatten_value(left)?;
        let right = self.flatten_value(right)?;
        match (&left, &right) {
            (SymbolicValue::Concrete(left), right) => self.lift_unary(right, |right| operation(left, right)),
            (left, SymbolicValue::Concrete(right)) => self.lift_unary(left, |left| operation(left, right)),
            (SymbolicValue::TableLookup(index, left_table), SymbolicValue::TableLookup(right_index, right_table))
                if index == right_index =>
            {
                let table_len = left_table.len().min(right_table.len());
                self.tabulate_function(*index, table_len, |entry| operation(&left_table[entry], &right_table[entry]))
            }
            (left, right) if let Some((left, right)) = self.concretize_one_operand(left, right)? => {
                self.lift_binary(&left, &right, operation)
            }
            (left, right) => self.tabulate_product(left, right, operation),
        }
    }

    /// Applies `operation` through a row-major table over all pairs of possible values of `left` and `right`.
    fn tabulate_product(
        &mut self,
        left: &SymbolicValue,
        right: &SymbolicValue,
        operation: impl Fn(&Value, &Value) -> Result<Value>,
    ) -> SymbolicResult<SymbolicValue> {
        let mut left_values = ValueInterner::default();
        let mut right_values = ValueInterner::default();
        let left_index = self.intern_value(left, &mut left_values)?;
        let right_index = self.intern_value(right, &mut right_values)?;
        let stride = right_values.len();
        let pair_count = left_values.len() * stride;
        if pair_count > MAX_TABLE_SIZE {
            return fail_compilation(FailureReason::TooManyOperandPairs { pair_count, limit: MAX_TABLE_SIZE as u32 });
        }
        let row_offset = self.build_lookup(left_index, |row| i64::from(row) * stride as i64)?;
        let pair_index = self.build_arithmetic(Op::Add, row_offset, right_index)?;
        self.tabulate_function(pair_index, pair_count, |entry| {
            operation(&left_values[entry / stride], &right_values[entry % stride])
        })
    }

    /// Returns `function(index)`, for an `index` below `table_len`. States in which `function` returns an error fall
    /// back. The result is concrete if it is the same for all other states.
    fn tabulate_function(
        &mut self,
        index: Wire,
        table_len: usize,
        function: impl Fn(usize) -> Result<Value>,
    ) -> SymbolicResult<SymbolicValue> {
        let possible_indices = self.get_possible_values(index);
        self.consume_fuel(possible_indices.len() as usize + table_len / ITEMS_PER_FUEL_UNIT)?;
        let mut table = vec![Value::None; table_len];
        let error_indices = possible_indices.filter(|entry| {
            // `filter` cannot exit early, so the remaining entries are skipped once the fuel is exhausted.
            if self.remaining_fuel < 0 {
                return false;
            }
            let Ok(value) = function(entry as usize) else { return true };
            self.remaining_fuel -= get_value_fuel_cost(&value) as i64;
            table[entry as usize] = value;
            false
        });
        self.check_fuel()?;
        if !error_indices.is_empty() {
            let error_condition = self.test_membership(index, &error_indices)?;
            self.add_fallback_condition(error_condition)?;
        }
        let valid_indices = &possible_indices - &error_indices;
        let first_index = valid_indices.first().ok_or(Halt::Infeasible)?;
        let first_value = table[first_index as usize].clone();
        if valid_indices.iter().all(|entry| table[entry as usize] == first_value) {
            return Ok(SymbolicValue::Concrete(first_value));
        }
        // Unused entries repeat a valid one, so they add no possible value.
        let unused_indices = &ValueSet::from_len(table_len as u64) - &valid_indices;
        for entry in unused_indices.iter() {
            table[entry as usize] = first_value.clone();
        }
        Ok(SymbolicValue::TableLookup(index, table.into()))
    }

    /// In forking mode, a value may depend on at most one slot. If `left` and `right` depend on different slots, forks
    /// on the one with fewer possible values and returns both operands. Otherwise returns `None`.
    pub(super) fn concretize_one_operand(
        &mut self,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<Option<(SymbolicValue, SymbolicValue)>> {
        let (&SymbolicValue::TableLookup(left_index, _), &SymbolicValue::TableLookup(right_index, _)) = (left, right)
        else {
            return Ok(None);
        };
        if !self.is_forking() || left_index == right_index {
            return Ok(None);
        }
        if self.get_possible_values(left_index).len() <= self.get_possible_values(right_index).len() {
            Ok(Some((self.concretize_value(left)?, right.clone())))
        } else {
            Ok(Some((left.clone(), self.concretize_value(right)?)))
        }
    }

    /// Converts a symbolic list or word to a lookup in a table of all its possible values, whose size can be
    /// exponential in its length. Returns any other value unchanged.
    pub(super) fn flatten_value(&mut self, value: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let schema = self.schema;
        match value {
            SymbolicValue::List(items) => self.flatten_list(items),
            SymbolicValue::Word(symbols) => {
                let list = SymbolicValue::from_unconditional_items(symbols);
                self.lift_unary(&list, |list| call_function(Function::Join, slice::from_ref(list), schema))
            }
            _ => Ok(value.clone()),
        }
    }

    fn flatten_list(&mut self, items: &[GuardedItem]) -> SymbolicResult<SymbolicValue> {
        let schema = self.schema;
        let mut prefix = SymbolicValue::Concrete(Value::from_items([]));
        for (guard, item) in items {
            let extended_prefix = self.lift_binary(&prefix, item, |prefix, item| {
                operators::apply_binary(BinaryOp::Add, prefix, &Value::from_items([item.clone()]), schema)
            })?;
            prefix = self.merge_values(*guard, extended_prefix, prefix)?;
        }
        Ok(prefix)
    }
}
