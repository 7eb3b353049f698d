//! Conversions between the representations of a symbolic value: condition, integer, table lookup and list of cases.

use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use smallvec::SmallVec;

use super::executor::SymbolicExecutor;
use super::failure::{FailureReason, Halt, SymbolicResult, fail_compilation};
use super::value::{ITEMS_PER_FUEL_UNIT, MAX_TABLE_SIZE, SymbolicValue};
use crate::base::value_set::ValueSet;
use crate::compile::circuit::{Gate, Op, Wire};
use crate::lang::operators;
use crate::lang::value::Value;

/// The number of table entries that a membership test covers for one unit of fuel.
const MEMBERSHIP_ENTRIES_PER_FUEL_UNIT: usize = 64;

/// The number of values that can be interned for one unit of fuel.
const INTERNED_VALUES_PER_FUEL_UNIT: usize = 2;

/// Assigns consecutive indices to distinct values.
pub(super) type ValueInterner = IndexSet<Value, RandomState>;

impl SymbolicExecutor<'_> {
    /// Returns a superset of the values that `index` can have on the current path.
    #[inline]
    pub(super) fn get_possible_values(&self, index: Wire) -> ValueSet {
        match (&self.path_explorer, self.circuit.get_gate(index)) {
            (Some(explorer), Gate::Slot(slot)) => explorer.get_possible_values(slot),
            _ => self.circuit.get_possible_values(index),
        }
    }

    /// Returns true if `number` can index a table in a byte lane without an offset.
    pub(super) fn is_byte_index(&self, number: Wire) -> bool {
        let (min, max) = self.circuit.get_range(number);
        min >= 0 && max <= i64::from(i8::MAX)
    }

    /// Returns the condition that `index` is in `members`. In forking mode, forks and returns a constant.
    pub(super) fn test_membership(&mut self, index: Wire, members: &ValueSet) -> SymbolicResult<Wire> {
        let Some(explorer) = &mut self.path_explorer else {
            return Ok(self.circuit.build_membership_test(index, members));
        };
        let (slot, matching_values) = match self.circuit.get_gate(index) {
            Gate::Slot(slot) => (slot, members.clone()),
            Gate::Lookup(source, table) if let Gate::Slot(slot) = self.circuit.get_gate(source) => {
                let table = self.circuit.get_table(table);
                let preimage =
                    explorer.get_possible_values(slot).filter(|value| members.contains(table[value as usize] as u32));
                (slot, preimage)
            }
            _ => return Ok(self.circuit.build_membership_test(index, members)),
        };
        let possible_values = explorer.get_possible_values(slot);
        let true_values = &possible_values & &matching_values;
        let false_values = &possible_values - &matching_values;
        let is_member = match (true_values.is_empty(), false_values.is_empty()) {
            (false, false) => explorer.branch_on_slot(slot, &[true_values, false_values])? == 0,
            (false, true) => true,
            (true, false) => false,
            (true, true) => return Err(Halt::Infeasible),
        };
        Ok(if is_member { Wire::TRUE } else { Wire::FALSE })
    }

    /// Returns the condition that `table[index]` satisfies `predicate`.
    pub(super) fn test_table_entry(
        &mut self,
        index: Wire,
        table: &[Value],
        predicate: impl Fn(&Value) -> bool,
    ) -> SymbolicResult<Wire> {
        let matching_indices = self.get_possible_values(index).filter(|entry| predicate(&table[entry as usize]));
        self.test_membership(index, &matching_indices)
    }

    /// Returns true if every possible value of `value` satisfies `predicate`.
    ///
    /// A symbolic number or list is represented by one sample of its type, so `predicate` must not distinguish between
    /// values of those types. The result for a word is false.
    pub(super) fn holds_for_all_values(&self, value: &SymbolicValue, predicate: impl Fn(&Value) -> bool) -> bool {
        match value {
            SymbolicValue::Concrete(value) => predicate(value),
            SymbolicValue::TableLookup(index, table) => {
                self.get_possible_values(*index).iter().all(|entry| predicate(&table[entry as usize]))
            }
            SymbolicValue::Number(_) => predicate(&Value::Int(0)),
            SymbolicValue::List(_) => predicate(&Value::Range(0, 0)),
            SymbolicValue::Word(_) => false,
        }
    }

    pub(super) fn is_always_integer(&self, value: &SymbolicValue) -> bool {
        self.holds_for_all_values(value, |value| matches!(value, Value::Int(_)))
    }

    pub(super) fn is_always_list(&self, value: &SymbolicValue) -> bool {
        self.holds_for_all_values(value, Value::is_list)
    }

    pub(super) fn is_never_list(&self, value: &SymbolicValue) -> bool {
        self.holds_for_all_values(value, |value| !value.is_list())
    }

    pub(super) fn wrap_condition(&self, condition: Wire) -> SymbolicValue {
        match self.circuit.get_constant(condition) {
            Some(constant) => SymbolicValue::Concrete(Value::Bool(constant == 1)),
            None => SymbolicValue::TableLookup(condition, self.boolean_table.clone()),
        }
    }

    pub(super) fn wrap_number(&self, number: Wire) -> SymbolicValue {
        match self.circuit.get_constant(number) {
            Some(constant) => SymbolicValue::from_int(constant),
            None => SymbolicValue::Number(number),
        }
    }

    /// Returns the condition that `value` is true. States in which it is not a Boolean fall back.
    pub(super) fn lower_to_condition(&mut self, value: &SymbolicValue) -> SymbolicResult<Wire> {
        match value {
            SymbolicValue::Concrete(value) => {
                let is_true = self.check_result(operators::require_bool(value, self.schema))?;
                Ok(if is_true { Wire::TRUE } else { Wire::FALSE })
            }
            SymbolicValue::TableLookup(index, table) if Rc::ptr_eq(table, &self.boolean_table) => Ok(*index),
            SymbolicValue::TableLookup(index, table) => {
                let type_error = self.test_table_entry(*index, table, |entry| !matches!(entry, Value::Bool(_)))?;
                self.add_fallback_condition(type_error)?;
                self.test_table_entry(*index, table, |entry| *entry == Value::Bool(true))
            }
            _ => self.fall_back_unconditionally(),
        }
    }

    /// Returns a wire that carries `value`. States in which it is not an integer fall back.
    pub(super) fn lower_to_number(&mut self, value: &SymbolicValue) -> SymbolicResult<Wire> {
        match self.flatten_value(value)? {
            SymbolicValue::Number(number) => Ok(number),
            SymbolicValue::Concrete(value) => {
                let number = self.check_result(operators::require_integer(&value, self.schema))?;
                Ok(self.circuit.build_constant(number))
            }
            lookup => {
                let (index, table) = self.lower_to_table(&lookup)?;
                let type_error = self.test_table_entry(index, &table, |entry| !matches!(entry, Value::Int(_)))?;
                self.add_fallback_condition(type_error)?;
                self.build_integer_lookup(index, &table)
            }
        }
    }

    /// Returns a wire and a table such that `value` is `table[wire]`.
    pub(super) fn lower_to_table(&mut self, value: &SymbolicValue) -> SymbolicResult<(Wire, Rc<[Value]>)> {
        match self.flatten_value(value)? {
            SymbolicValue::Concrete(value) => Ok((Wire::FALSE, [value].into())),
            SymbolicValue::TableLookup(index, table) => Ok((index, table)),
            SymbolicValue::Number(number) => self.lower_number_to_table(number),
            SymbolicValue::List(_) | SymbolicValue::Word(_) => {
                unreachable!("`flatten_value` never returns a symbolic list or word")
            }
        }
    }

    fn lower_number_to_table(&mut self, number: Wire) -> SymbolicResult<(Wire, Rc<[Value]>)> {
        let (min, max) = self.circuit.get_range(number);
        // A table that starts at 0 needs no subtraction gate.
        let first = if self.is_byte_index(number) { 0 } else { min };
        let value_count = max.abs_diff(first).saturating_add(1);
        if value_count > MAX_TABLE_SIZE as u64 {
            return fail_compilation(FailureReason::IntegerRangeTooLarge { value_count, limit: MAX_TABLE_SIZE as u32 });
        }
        let offset = self.circuit.build_constant(first);
        self.consume_fuel((max - first) as usize / ITEMS_PER_FUEL_UNIT)?;
        let index = self.build_arithmetic(Op::Subtract, number, offset)?;
        Ok((index, (first..=max).map(Value::Int).collect()))
    }

    /// Returns a wire that carries `get_entry(index)`.
    pub(super) fn build_lookup(&mut self, index: Wire, mut get_entry: impl FnMut(u32) -> i64) -> SymbolicResult<Wire> {
        let (_, max_index) = self.circuit.get_range(index);
        self.consume_fuel(1 + max_index as usize / ITEMS_PER_FUEL_UNIT)?;
        Ok(self.circuit.build_lookup(index, &mut get_entry))
    }

    /// Returns a wire that carries `table[index]`. The caller must exclude the states in which that is not an integer.
    /// Such entries are replaced by one that is, so they do not widen the range of the wire.
    pub(super) fn build_integer_lookup(&mut self, index: Wire, table: &[Value]) -> SymbolicResult<Wire> {
        let get_integer = |entry: u32| table[entry as usize].as_integer();
        let placeholder = self.get_possible_values(index).iter().find_map(get_integer).unwrap_or(0);
        self.build_lookup(index, |entry| get_integer(entry).unwrap_or(placeholder))
    }

    pub(super) fn build_arithmetic(&mut self, op: Op, left: Wire, right: Wire) -> SymbolicResult<Wire> {
        match self.circuit.build_arithmetic(op, left, right) {
            Some(result) => Ok(result),
            None => fail_compilation(FailureReason::IntegerOverflow),
        }
    }

    /// Returns the distinct possible values of `table[index]` and, in the same order, the indices that yield each.
    fn group_by_value(&mut self, index: Wire, table: &[Value]) -> SymbolicResult<(Vec<Value>, Vec<ValueSet>)> {
        let mut groups: IndexMap<&Value, SmallVec<u32, 4>, RandomState> = IndexMap::default();
        for entry in self.get_possible_values(index).iter() {
            groups.entry(&table[entry as usize]).or_default().push(entry);
        }
        self.consume_fuel(groups.len())?;
        Ok(groups.into_iter().map(|(value, indices)| (value.clone(), ValueSet::from_iter(indices))).unzip())
    }

    /// Returns each possible value of `value` with the condition under which it occurs. In forking mode, forks and
    /// returns one case.
    pub(super) fn enumerate_cases(&mut self, value: &SymbolicValue) -> SymbolicResult<SmallVec<(Wire, Value), 1>> {
        if let SymbolicValue::Concrete(value) = value {
            return Ok([(Wire::TRUE, value.clone())].into());
        }
        let (index, table) = self.lower_to_table(value)?;
        let (mut values, partition) = self.group_by_value(index, &table)?;
        if let Some(explorer) = &mut self.path_explorer
            && let Gate::Slot(slot) = self.circuit.get_gate(index)
        {
            let alternative = explorer.branch_on_slot(slot, &partition)?;
            return Ok([(Wire::TRUE, values.swap_remove(alternative))].into());
        }
        self.consume_fuel(partition.len() * (table.len() / MEMBERSHIP_ENTRIES_PER_FUEL_UNIT))?;
        let conditions = partition.iter().map(|indices| self.circuit.build_membership_test(index, indices));
        Ok(conditions.zip(values).collect())
    }

    /// Forks on `value`, and returns the concrete value that it has on the current path. Requires forking mode.
    pub(super) fn concretize_value(&mut self, value: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        debug_assert!(self.is_forking());
        let (_, concrete_value) = self.enumerate_cases(value)?.remove(0);
        Ok(SymbolicValue::Concrete(concrete_value))
    }

    /// Adds the possible values of `value` to `interner`, and returns a wire that carries its index there.
    pub(super) fn intern_value(&mut self, value: &SymbolicValue, interner: &mut ValueInterner) -> SymbolicResult<Wire> {
        let (index, table) = self.lower_to_table(value)?;
        let possible_indices = self.get_possible_values(index);
        self.consume_fuel(possible_indices.len() as usize / INTERNED_VALUES_PER_FUEL_UNIT)?;
        interner.extend(possible_indices.iter().map(|entry| table[entry as usize].clone()));
        self.build_lookup(index, |entry| interner.get_index_of(&table[entry as usize]).unwrap_or(0) as i64)
    }
}
