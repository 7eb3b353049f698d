//! The representation of values that depend on the state.

use std::rc::Rc;

use crate::compile::circuit::Wire;
use crate::lang::value::Value;

/// The maximum number of entries in the table of a [`SymbolicValue::TableLookup`].
pub(super) const MAX_TABLE_SIZE: usize = 1 << 20;

/// The number of list items or table entries that can be created or traversed for one unit of fuel.
pub(super) const ITEMS_PER_FUEL_UNIT: usize = 8;

#[derive(Clone)]
pub(super) enum SymbolicValue {
    Concrete(Value),
    /// `table[index]`, where the wire carries the index. In forking mode, the wire is always a slot.
    TableLookup(Wire, Rc<[Value]>),
    /// The integer that a wire carries. Occurs only in merging mode.
    Number(Wire),
    /// The list of those items whose guards hold.
    List(Rc<[GuardedItem]>),
    /// The result of `join` on a list of symbols.
    Word(Rc<[SymbolicValue]>),
}

/// A value with its guard. For a list item, the guard is the condition under which the item is present.
pub(super) type GuardedItem = (Wire, SymbolicValue);

impl SymbolicValue {
    pub(super) const NONE: Self = Self::Concrete(Value::None);

    pub(super) fn from_int(number: i64) -> Self {
        Self::Concrete(Value::Int(number))
    }

    /// Returns a concrete list if all of `items` are concrete and unconditional, and a symbolic list otherwise.
    pub(super) fn from_items(items: Vec<GuardedItem>) -> Self {
        let values: Option<Vec<Value>> = items
            .iter()
            .map(|(guard, item)| if *guard == Wire::TRUE { item.as_concrete().cloned() } else { None })
            .collect();
        match values {
            Some(values) => Self::Concrete(Value::from_items(values)),
            None => Self::List(items.into()),
        }
    }

    /// Returns a symbolic list in which all of `items` are unconditionally present.
    pub(super) fn from_unconditional_items(items: &[Self]) -> Self {
        Self::List(items.iter().map(|item| (Wire::TRUE, item.clone())).collect())
    }

    pub(super) fn as_concrete(&self) -> Option<&Value> {
        match self {
            Self::Concrete(value) => Some(value),
            _ => None,
        }
    }

    /// Returns the fuel cost of creating or traversing this value.
    pub(super) fn get_fuel_cost(&self) -> usize {
        match self {
            Self::Concrete(value) => get_value_fuel_cost(value),
            Self::List(items) => items.len() / ITEMS_PER_FUEL_UNIT,
            _ => 0,
        }
    }
}

/// Returns the fuel cost of creating or traversing `value`.
pub(super) fn get_value_fuel_cost(value: &Value) -> usize {
    match value.as_sequence() {
        Ok(Some(items)) => items.len() / ITEMS_PER_FUEL_UNIT,
        _ => 0,
    }
}

/// Returns true if all of `items` are present in every state, so their indices are constant.
pub(super) fn are_all_unconditional(items: &[GuardedItem]) -> bool {
    items.iter().all(|(guard, _)| *guard == Wire::TRUE)
}
