//! Conditional selection between symbolic values.

use std::rc::Rc;

use super::executor::SymbolicExecutor;
use super::failure::SymbolicResult;
use super::lower::ValueInterner;
use super::value::{GuardedItem, SymbolicValue};
use crate::compile::circuit::Wire;

impl SymbolicExecutor<'_> {
    /// Returns the value of `if condition { then_value } else { else_value }`.
    pub(super) fn merge_values(
        &mut self,
        condition: Wire,
        then_value: SymbolicValue,
        else_value: SymbolicValue,
    ) -> SymbolicResult<SymbolicValue> {
        if condition == Wire::TRUE {
            return Ok(then_value);
        }
        if condition == Wire::FALSE {
            return Ok(else_value);
        }
        match (&then_value, &else_value) {
            (SymbolicValue::Concrete(left), SymbolicValue::Concrete(right)) if left == right => Ok(then_value),
            (SymbolicValue::Concrete(then_value), SymbolicValue::Concrete(else_value)) => {
                Ok(SymbolicValue::TableLookup(condition, [else_value.clone(), then_value.clone()].into()))
            }
            (SymbolicValue::TableLookup(then_index, table), SymbolicValue::TableLookup(else_index, else_table))
                if Rc::ptr_eq(table, else_table) =>
            {
                let index = self.circuit.build_select(condition, *then_index, *else_index);
                Ok(SymbolicValue::TableLookup(index, table.clone()))
            }
            _ if self.is_always_integer(&then_value) && self.is_always_integer(&else_value) => {
                let then_number = self.lower_to_number(&then_value)?;
                let else_number = self.lower_to_number(&else_value)?;
                let number = self.circuit.build_select(condition, then_number, else_number);
                Ok(self.wrap_number(number))
            }
            (SymbolicValue::List(_), _) | (_, SymbolicValue::List(_))
                if self.is_always_list(&then_value) && self.is_always_list(&else_value) =>
            {
                self.merge_lists(condition, &then_value, &else_value)
            }
            _ => {
                let mut interner = ValueInterner::default();
                let else_index = self.intern_value(&else_value, &mut interner)?;
                let then_index = self.intern_value(&then_value, &mut interner)?;
                let index = self.circuit.build_select(condition, then_index, else_index);
                Ok(SymbolicValue::TableLookup(index, interner.into_iter().collect()))
            }
        }
    }

    /// Merges two lists item by item. The shorter list is padded with items whose guard is false.
    fn merge_lists(
        &mut self,
        condition: Wire,
        then_list: &SymbolicValue,
        else_list: &SymbolicValue,
    ) -> SymbolicResult<SymbolicValue> {
        let then_items = self.get_ordered_items(then_list)?;
        let else_items = self.get_ordered_items(else_list)?;
        let mut merged_items = Vec::new();
        for index in 0..then_items.len().max(else_items.len()) {
            let get_or_pad = |items: &[GuardedItem], other_items: &[GuardedItem]| match items.get(index) {
                Some(item) => item.clone(),
                None => (Wire::FALSE, other_items[index].1.clone()),
            };
            let (then_guard, then_item) = get_or_pad(&then_items, &else_items);
            let (else_guard, else_item) = get_or_pad(&else_items, &then_items);
            let guard = self.circuit.build_select(condition, then_guard, else_guard);
            let item = self.merge_values(condition, then_item, else_item)?;
            merged_items.push((guard, item));
        }
        Ok(SymbolicValue::from_items(merged_items))
    }

    /// Returns the first of `options` whose guard holds, or `default` if none does.
    pub(super) fn select_first(
        &mut self,
        options: Vec<GuardedItem>,
        default: SymbolicValue,
    ) -> SymbolicResult<SymbolicValue> {
        let iter_values = || options.iter().map(|(_, value)| value).chain([&default]);
        if options.len() > 1 && iter_values().all(|value| value.as_concrete().is_some()) {
            // Selecting an index into one table avoids building a table per option.
            let mut index = self.circuit.build_constant(options.len() as i64);
            for (option_index, (guard, _)) in options.iter().enumerate().rev() {
                let option_index = self.circuit.build_constant(option_index as i64);
                index = self.circuit.build_select(*guard, option_index, index);
            }
            let table = iter_values().filter_map(SymbolicValue::as_concrete).cloned().collect();
            // Lifting the identity yields a concrete value if all possible entries are equal.
            return self.lift_unary(&SymbolicValue::TableLookup(index, table), |value| Ok(value.clone()));
        }
        let mut result = default;
        for (guard, value) in options.into_iter().rev() {
            result = self.merge_values(guard, value, result)?;
        }
        Ok(result)
    }
}
