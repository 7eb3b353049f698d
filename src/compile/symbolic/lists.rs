//! Operators on lists whose items or length depend on the state.
//!
//! These operate item by item. Any other operator uses `flatten_value`, which enumerates all possible lists.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::executor::SymbolicExecutor;
use super::failure::{FailureReason, SymbolicResult, fail_compilation};
use super::value::{GuardedItem, SymbolicValue, are_all_unconditional};
use crate::compile::circuit::{Op, Wire};
use crate::lang::operators;
use crate::lang::syntax::BinaryOp;
use crate::lang::value::Value;

/// The maximum length of a concrete list for which `in` is translated to one comparison per item.
const MAX_LINEAR_SEARCH_LEN: usize = 64;

/// The maximum length of a concrete list in which forking mode searches for a symbolic word.
const MAX_FORKING_WORD_COUNT: usize = 256;

/// An item that [`SymbolicExecutor::filter_items`] retained.
pub(super) struct MatchedItem {
    /// Holds if the item is present and satisfies the predicate.
    pub(super) guard: Wire,
    /// The index of the item in the unfiltered list.
    pub(super) index: SymbolicValue,
    value: SymbolicValue,
}

impl SymbolicExecutor<'_> {
    /// Returns the items of `list` with their guards. States in which it is not a list fall back.
    pub(super) fn get_guarded_items(&mut self, list: &SymbolicValue) -> SymbolicResult<Vec<GuardedItem>> {
        if let SymbolicValue::List(items) = list {
            return Ok(items.to_vec());
        }
        let schema = self.schema;
        let list = self.lift_unary(list, |list| operators::require_sequence(list, schema).map(|_| list.clone()))?;
        let cases = self.enumerate_cases(&list)?;
        let sequences: Vec<_> = cases.iter().filter_map(|(_, case)| case.as_sequence().ok().flatten()).collect();
        let max_len = sequences.iter().map(|sequence| sequence.len()).max().unwrap_or(0);
        self.consume_fuel(max_len * sequences.len())?;

        let (index, table) = match &list {
            SymbolicValue::TableLookup(index, table) if sequences.len() > 1 => (*index, table),
            _ => {
                let items = sequences.iter().flat_map(|sequence| sequence.iter());
                return Ok(items.map(|item| (Wire::TRUE, SymbolicValue::Concrete(item))).collect());
            }
        };
        let ranges: Option<Vec<_>> = cases.iter().map(|(_, case)| as_range(case)).collect();
        if let Some(ranges) = ranges {
            return self.get_range_items(index, table, ranges.into_iter().flatten().collect());
        }
        let mut items = Vec::new();
        for item_index in 0..max_len {
            let placeholder = cases.iter().find_map(|(_, case)| get_item(case, item_index)).unwrap_or_default();
            let guard = self.test_table_entry(index, table, |case| get_item(case, item_index).is_some())?;
            let item =
                self.lift_unary(&list, |case| Ok(get_item(case, item_index).unwrap_or_else(|| placeholder.clone())))?;
            items.push((guard, item));
        }
        Ok(items)
    }

    /// Returns the items of the range `table[index]`. `numbers` is the union of all possible ranges.
    ///
    /// All ranges ascend, so each number can be a concrete item with its own guard. Addresses computed from the items
    /// then remain concrete.
    fn get_range_items(
        &mut self,
        index: Wire,
        table: &[Value],
        numbers: BTreeSet<i64>,
    ) -> SymbolicResult<Vec<GuardedItem>> {
        let mut items = Vec::new();
        for number in numbers {
            let contains_number = |case: &Value| as_range(case).is_some_and(|range| range.contains(&number));
            let guard = self.test_table_entry(index, table, contains_number)?;
            items.push((guard, SymbolicValue::from_int(number)));
        }
        Ok(items)
    }

    /// Like `get_guarded_items`, but fails if the order of `list` can depend on the names of `alike` symbols.
    pub(super) fn get_ordered_items(&mut self, list: &SymbolicValue) -> SymbolicResult<Vec<GuardedItem>> {
        if self.may_have_name_dependent_order(list) {
            return fail_compilation(FailureReason::NameDependentOrder);
        }
        self.get_guarded_items(list)
    }

    pub(super) fn may_have_name_dependent_order(&self, list: &SymbolicValue) -> bool {
        !self.holds_for_all_values(list, |list| !list.has_name_dependent_order())
    }

    /// Returns the `items.len() + 1` prefix sums of the guards: the index of each item, then the length of the list.
    fn compute_item_indices(&mut self, items: &[GuardedItem]) -> SymbolicResult<Vec<SymbolicValue>> {
        let mut present_count = Wire::FALSE;
        let mut indices = vec![self.wrap_number(present_count)];
        for (guard, _) in items {
            present_count = self.build_arithmetic(Op::Add, present_count, *guard)?;
            indices.push(self.wrap_number(present_count));
        }
        Ok(indices)
    }

    pub(super) fn compute_length(&mut self, items: &[GuardedItem]) -> SymbolicResult<SymbolicValue> {
        Ok(self.compute_item_indices(items)?.swap_remove(items.len()))
    }

    /// Conjoins `predicate(self, index, item)` to the guard of each item, and drops items whose guard becomes false.
    pub(super) fn filter_items(
        &mut self,
        items: &[GuardedItem],
        mut predicate: impl FnMut(&mut Self, &SymbolicValue, &SymbolicValue) -> SymbolicResult<Wire>,
    ) -> SymbolicResult<Vec<MatchedItem>> {
        let indices = self.compute_item_indices(items)?;
        let mut matches = Vec::new();
        for ((guard, item), index) in items.iter().zip(indices) {
            self.consume_fuel(1)?;
            let is_match = self.with_condition(*guard, |this| predicate(this, &index, item))?.unwrap_or(Wire::FALSE);
            let guard = self.circuit.build_and(*guard, is_match);
            if guard != Wire::FALSE {
                matches.push(MatchedItem { guard, index, value: item.clone() });
            }
        }
        Ok(matches)
    }

    /// Applies `operator` without flattening a symbolic list or word. Returns `None` if there is no such translation
    /// for these operands.
    pub(super) fn apply_list_operator(
        &mut self,
        operator: BinaryOp,
        left: &SymbolicValue,
        right: &SymbolicValue,
    ) -> SymbolicResult<Option<SymbolicValue>> {
        let are_both_lists = self.is_always_list(left) && self.is_always_list(right);
        let result = match (operator, left, right) {
            (BinaryOp::In, ..) => return self.apply_in_operator(left, right),
            (BinaryOp::Equal, SymbolicValue::Word(_), SymbolicValue::Concrete(word)) => {
                return self.apply_in_operator(left, &SymbolicValue::Concrete(Value::from_items([word.clone()])));
            }
            (BinaryOp::Add, SymbolicValue::List(_), _) | (BinaryOp::Add, _, SymbolicValue::List(_))
                if are_both_lists =>
            {
                let mut items = self.get_ordered_items(left)?;
                items.extend(self.get_ordered_items(right)?);
                SymbolicValue::from_items(items)
            }
            (BinaryOp::Equal, SymbolicValue::List(_), _) | (BinaryOp::Equal, _, SymbolicValue::List(_))
                if are_both_lists =>
            {
                let is_equal = self.test_list_equality(left, right)?;
                self.wrap_condition(is_equal)
            }
            (BinaryOp::Index, SymbolicValue::List(items), SymbolicValue::Concrete(Value::Range(..))) => {
                let slice =
                    self.filter_items(items, |this, index, _| this.compare_values(BinaryOp::In, index, right))?;
                SymbolicValue::from_items(slice.into_iter().map(|item| (item.guard, item.value)).collect())
            }
            (BinaryOp::Index, SymbolicValue::List(items), _) if self.is_never_list(right) => {
                let schema = self.schema;
                // An index that is out of bounds becomes -1, which matches no item.
                let index = self.lift_unary(right, |index| {
                    let index = operators::resolve_index(index, items.len(), schema)?;
                    Ok(Value::Int(index.map_or(-1, |index| index as i64)))
                })?;
                self.select_item(items, &index)?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// Returns `element in list`, or `None` if that must be lifted through tables.
    fn apply_in_operator(
        &mut self,
        element: &SymbolicValue,
        list: &SymbolicValue,
    ) -> SymbolicResult<Option<SymbolicValue>> {
        let is_member = match (element, list) {
            (SymbolicValue::Word(symbols), SymbolicValue::Concrete(Value::List(words))) if !self.is_forking() => {
                self.test_word_membership(symbols, words)?
            }
            (SymbolicValue::Word(_), SymbolicValue::Concrete(Value::List(words)))
                if words.items.len() > MAX_FORKING_WORD_COUNT =>
            {
                let word_count = words.items.len();
                let limit = MAX_FORKING_WORD_COUNT as u32;
                return fail_compilation(FailureReason::WordListTooLong { word_count, limit });
            }
            (_, SymbolicValue::List(_)) => Some(self.test_list_membership(element, list)?),
            (SymbolicValue::Number(_) | SymbolicValue::List(_), SymbolicValue::Concrete(Value::List(values)))
                if values.items.len() <= MAX_LINEAR_SEARCH_LEN =>
            {
                Some(self.test_list_membership(element, list)?)
            }
            _ => None,
        };
        Ok(is_member.map(|condition| self.wrap_condition(condition)))
    }

    /// Returns the item at `index`, counting only present items, or `none` if `index` is out of bounds.
    fn select_item(&mut self, items: &[GuardedItem], index: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let matches =
            self.filter_items(items, |this, item_index, _| this.compare_values(BinaryOp::Equal, item_index, index))?;
        self.select_first(matches.into_iter().map(|item| (item.guard, item.value)).collect(), SymbolicValue::NONE)
    }

    /// Like `select_item`, for a constant `index` below `items.len()`.
    fn select_item_at(&mut self, items: &[GuardedItem], index: usize) -> SymbolicResult<SymbolicValue> {
        if are_all_unconditional(&items[..=index]) {
            return Ok(items[index].1.clone());
        }
        self.select_item(items, &SymbolicValue::from_int(index as i64))
    }

    fn test_list_membership(&mut self, element: &SymbolicValue, list: &SymbolicValue) -> SymbolicResult<Wire> {
        let items = self.get_guarded_items(list)?;
        self.test_any(items, |this, item| this.compare_values(BinaryOp::Equal, &item, element))
    }

    fn test_list_equality(&mut self, left: &SymbolicValue, right: &SymbolicValue) -> SymbolicResult<Wire> {
        let left_items = self.get_ordered_items(left)?;
        let right_items = self.get_ordered_items(right)?;
        let left_len = self.compute_length(&left_items)?;
        let right_len = self.compute_length(&right_items)?;
        let has_equal_length = self.compare_values(BinaryOp::Equal, &left_len, &right_len)?;
        let indices = (0..left_items.len().min(right_items.len())).map(|index| (has_equal_length, index));
        let has_mismatch = self.test_any(indices, |this, index| {
            let left_item = this.select_item_at(&left_items, index)?;
            let right_item = this.select_item_at(&right_items, index)?;
            this.compare_values(BinaryOp::NotEqual, &left_item, &right_item)
        })?;
        Ok(self.circuit.build_and_not(has_equal_length, has_mismatch))
    }

    /// Returns the condition that an item whose guard holds satisfies `predicate`. Evaluation short-circuits: an error
    /// after the first match causes no fallback.
    fn test_any<T>(
        &mut self,
        items: impl IntoIterator<Item = (Wire, T)>,
        mut predicate: impl FnMut(&mut Self, T) -> SymbolicResult<Wire>,
    ) -> SymbolicResult<Wire> {
        let mut is_found = Wire::FALSE;
        for (guard, item) in items {
            let is_reached = self.circuit.build_and_not(guard, is_found);
            let is_match = self.with_condition(is_reached, |this| predicate(this, item))?.unwrap_or(Wire::FALSE);
            let is_present_match = self.circuit.build_and(guard, is_match);
            is_found = self.circuit.build_or(is_found, is_present_match);
        }
        Ok(is_found)
    }
}

fn as_range(value: &Value) -> Option<RangeInclusive<i64>> {
    match *value {
        Value::Range(first, last) => Some(first..=last),
        _ => None,
    }
}

/// Returns `None` if `list` is not a sequence, or `index` is out of bounds.
fn get_item(list: &Value, index: usize) -> Option<Value> {
    let items = list.as_sequence().ok().flatten()?;
    (index < items.len()).then(|| items.get_item(index))
}
