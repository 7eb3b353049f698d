//! Built-in functions on symbolic values. Cases without a specialized translation are lifted through tables.

use std::slice;

use smallvec::SmallVec;

use super::executor::SymbolicExecutor;
use super::failure::{Halt, SymbolicResult};
use super::value::{GuardedItem, SymbolicValue, are_all_unconditional};
use crate::compile::circuit::{Op, Wire};
use crate::lang::functions::{Function, call_function};
use crate::lang::syntax::BinaryOp;
use crate::lang::value::Value;

impl SymbolicExecutor<'_> {
    pub(super) fn call_built_in(
        &mut self,
        function: Function,
        arguments: &[SymbolicValue],
    ) -> SymbolicResult<SymbolicValue> {
        let schema = self.schema;
        let concrete_arguments: Option<SmallVec<Value, 2>> =
            arguments.iter().map(|argument| argument.as_concrete().cloned()).collect();
        if let Some(arguments) = concrete_arguments {
            return self.check_result(call_function(function, &arguments, schema)).map(SymbolicValue::Concrete);
        }
        match (function, arguments) {
            (Function::List, _) => Ok(SymbolicValue::from_unconditional_items(arguments)),
            (Function::Min | Function::Max, [_, _, ..]) => {
                self.call_built_in(function, &[SymbolicValue::from_unconditional_items(arguments)])
            }
            (Function::Abs, [number @ SymbolicValue::Number(_)]) => self.compute_absolute_value(number),
            (Function::Join, [SymbolicValue::List(items)]) if are_all_unconditional(items) => {
                Ok(SymbolicValue::Word(items.iter().map(|(_, item)| item.clone()).collect()))
            }
            (Function::Len, [SymbolicValue::List(items)]) => self.compute_length(items),
            (Function::Reversed, [SymbolicValue::List(items)]) => {
                Ok(SymbolicValue::List(items.iter().rev().cloned().collect()))
            }
            (Function::Sorted, [SymbolicValue::List(items)]) if are_all_unconditional(items) => {
                self.sort_items(items.to_vec())
            }
            (Function::Index, [SymbolicValue::List(items), element]) => self.find_item_index(items, element),
            (Function::Count | Function::Sum | Function::Min | Function::Max, [SymbolicValue::List(items)]) => {
                self.reduce_items(function, items)
            }
            (_, [argument]) => {
                self.lift_unary(argument, |argument| call_function(function, slice::from_ref(argument), schema))
            }
            (_, [first, second]) => self.lift_binary(first, second, |first, second| {
                call_function(function, &[first.clone(), second.clone()], schema)
            }),
            _ => unreachable!("only list literals, `min` and `max` take {} arguments", arguments.len()),
        }
    }

    fn compute_absolute_value(&mut self, number: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let zero = SymbolicValue::from_int(0);
        let negation = self.apply_binary(BinaryOp::Subtract, &zero, number)?;
        let magnitude = self.apply_min_max(Op::Max, number, &negation)?;
        // Interval analysis cannot derive that `magnitude` is nonnegative. The maximum with 0 records this.
        self.apply_min_max(Op::Max, &magnitude, &zero)
    }

    /// Returns the index of the first item that equals `element`, or `none`.
    fn find_item_index(&mut self, items: &[GuardedItem], element: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let matches = self.filter_items(items, |this, _, item| this.compare_values(BinaryOp::Equal, item, element))?;
        self.select_first(matches.into_iter().map(|item| (item.guard, item.index)).collect(), SymbolicValue::NONE)
    }

    /// Applies `count`, `sum`, `min` or `max` to `items`. The minimum and maximum of an empty list are `none`.
    fn reduce_items(&mut self, function: Function, items: &[GuardedItem]) -> SymbolicResult<SymbolicValue> {
        let mut result = SymbolicValue::from_int(0);
        let mut is_nonempty = Wire::FALSE;
        for (guard, item) in items {
            let next_result = self.with_condition(*guard, |this| match function {
                Function::Count => {
                    let is_true = this.lower_to_condition(item)?;
                    let increment = this.circuit.build_and(*guard, is_true);
                    this.apply_binary(BinaryOp::Add, &result, &this.wrap_number(increment))
                }
                Function::Sum => this.apply_binary(BinaryOp::Add, &result, item),
                _ => {
                    let op = if function == Function::Min { Op::Min } else { Op::Max };
                    let extremum = this.merge_values(is_nonempty, result.clone(), item.clone())?;
                    this.apply_min_max(op, &extremum, item)
                }
            })?;
            let Some(next_result) = next_result else { continue };
            // The increment of a count already includes the guard.
            result =
                if function == Function::Count { next_result } else { self.merge_values(*guard, next_result, result)? };
            is_nonempty = self.circuit.build_or(is_nonempty, *guard);
        }
        if matches!(function, Function::Count | Function::Sum) {
            return Ok(result);
        }
        self.merge_values(is_nonempty, result, SymbolicValue::NONE)
    }

    /// Sorts unconditional integer `items` with an insertion sorting network.
    fn sort_items(&mut self, mut items: Vec<GuardedItem>) -> SymbolicResult<SymbolicValue> {
        debug_assert!(are_all_unconditional(&items));
        self.consume_fuel(items.len() * items.len())?;
        // `min(x, x)` checks that the first item is an integer, even if no comparator follows.
        let (_, first_item) = items.first().cloned().ok_or(Halt::Infeasible)?;
        items[0].1 = self.apply_min_max(Op::Min, &first_item, &first_item)?;
        for sorted_count in 1..items.len() {
            for index in (0..sorted_count).rev() {
                let left = items[index].1.clone();
                let right = items[index + 1].1.clone();
                items[index].1 = self.apply_min_max(Op::Min, &left, &right)?;
                items[index + 1].1 = self.apply_min_max(Op::Max, &left, &right)?;
            }
        }
        Ok(SymbolicValue::from_items(items))
    }
}
