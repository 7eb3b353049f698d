//! Checked conversions of operands. Each fails with a type error if its operand has an unsuitable type.

use std::ops::Range;

use smallvec::SmallVec;

use super::errors::{create_opaque_name_error, create_type_error, report_non_number, symmetry_violation};
use crate::base::cost::Cost;
use crate::base::diagnostic::Result;
use crate::base::input_limits;
use crate::lang::schema::StateSchema;
use crate::lang::value::{Cell, SequenceView, Value};

#[inline]
pub fn require_bool(value: &Value, schema: &StateSchema) -> Result<bool> {
    match *value {
        Value::Bool(boolean) => Ok(boolean),
        _ => Err(create_type_error("true or false", value, schema)),
    }
}

#[inline]
pub fn require_integer(value: &Value, schema: &StateSchema) -> Result<i64> {
    match *value {
        Value::Int(integer) => Ok(integer),
        _ => Err(report_non_number("a number", value, schema)),
    }
}

/// Returns the row and column components of an offset.
pub fn require_offset(value: &Value, schema: &StateSchema) -> Result<(i64, i64)> {
    match *value {
        Value::Offset(down, right) => Ok((down, right)),
        _ => Err(create_type_error("a step such as `up`", value, schema)),
    }
}

pub fn require_cost(value: &Value, schema: &StateSchema) -> Result<Cost> {
    let Ok(cost) = Cost::try_from(require_integer(value, schema)?) else {
        return Err(create_type_error("a cost of 0 or more", value, schema));
    };
    input_limits::MAX_MOVE_COST.check_value(cost)?;
    Ok(cost)
}

#[inline]
pub fn require_sequence<'a>(value: &'a Value, schema: &StateSchema) -> Result<SequenceView<'a>> {
    value.as_sequence()?.ok_or_else(|| create_type_error("a list", value, schema))
}

/// Like [`require_sequence`], but also fails if the order of the items depends on the names of `alike` symbols.
pub fn require_ordered_sequence<'a>(value: &'a Value, schema: &StateSchema) -> Result<SequenceView<'a>> {
    if value.has_name_dependent_order() {
        return Err(symmetry_violation("the order of this list"));
    }
    require_sequence(value, schema)
}

/// Converts a cell or a cell index to a cell. Returns `None` for `none` and for an index off the board.
#[inline]
pub fn resolve_cell(value: &Value, schema: &StateSchema) -> Result<Option<Cell>> {
    match value {
        Value::Cell(cell) => Ok(Some(*cell)),
        Value::Int(index) => Ok(schema.geometry.get_cell(*index)),
        Value::None => Ok(None),
        _ => Err(create_type_error("a cell", value, schema)),
    }
}

pub fn cell_to_value(cell: Option<Cell>) -> Value {
    cell.map_or(Value::None, Value::Cell)
}

/// Converts `index` to an index into a list of `len` items. Returns `None` for `none` and if it is out of bounds.
#[inline]
pub fn resolve_index(index: &Value, len: usize, schema: &StateSchema) -> Result<Option<usize>> {
    match index.as_integer() {
        Some(index) => Ok(usize::try_from(index).ok().filter(|&index| index < len)),
        None if *index == Value::None => Ok(None),
        None => Err(create_type_error("a number as the index", index, schema)),
    }
}

/// Returns the intersection of `first..=last` and `0..len`.
pub fn clamp_slice_range(first: i64, last: i64, len: usize) -> Range<usize> {
    let clamp = |index: i64| index.clamp(0, len as i64) as usize;
    let start = clamp(first);
    start..clamp(last.saturating_add(1)).max(start)
}

/// Returns the alphabet indices of `value`, a symbol or a list of symbols. Omits values outside the alphabet.
///
/// Fails if a value is the name of an `alike` symbol.
pub fn resolve_symbols(value: &Value, schema: &StateSchema) -> Result<SmallVec<u32, 4>> {
    let items = value.as_sequence()?.unwrap_or(SequenceView::Slice(std::slice::from_ref(value)));
    let mut symbols = SmallVec::new();
    for item in items.iter() {
        if let Some(symbol) = schema.alphabet.opaque_symbols().find_value_index(&item) {
            symbols.push(symbol);
        } else if schema.alphabet.is_opaque_symbol_name(&item) {
            return Err(create_opaque_name_error(&item, schema));
        }
    }
    Ok(symbols)
}

/// Returns the alphabet index of `value`, which must not be a list, or `None` if it is outside the alphabet.
pub fn resolve_single_symbol(value: &Value, schema: &StateSchema) -> Result<Option<u32>> {
    if value.is_list() {
        return Err(create_type_error("one symbol", value, schema));
    }
    Ok(resolve_symbols(value, schema)?.first().copied())
}
