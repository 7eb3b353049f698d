//! The unary and binary operators of expressions.

use super::conversions::{
    cell_to_value, clamp_slice_range, require_bool, require_integer, require_ordered_sequence, require_sequence,
    resolve_cell, resolve_index,
};
use super::errors::{create_opaque_name_error, create_overflow_error, report_non_number};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::lang::schema::StateSchema;
use crate::lang::syntax::{BinaryOp, UnaryOp};
use crate::lang::value::{SequenceView, Value};

/// The length of the longest list that `in` always searches linearly. A longer one may build a hash index.
const MAX_LEN_FOR_LINEAR_SEARCH: usize = 16;

pub fn apply_unary(operator: UnaryOp, operand: &Value, schema: &StateSchema) -> Result<Value> {
    let negate = |integer: i64| integer.checked_neg().ok_or_else(create_overflow_error);
    Ok(match (operator, operand) {
        (UnaryOp::Not, _) => Value::Bool(!require_bool(operand, schema)?),
        (UnaryOp::Negate, &Value::Offset(down, right)) => Value::Offset(negate(down)?, negate(right)?),
        (UnaryOp::Negate, _) => Value::Int(negate(require_integer(operand, schema)?)?),
        (UnaryOp::Row, &Value::Offset(down, _)) => Value::Int(down),
        (UnaryOp::Col, &Value::Offset(_, right)) => Value::Int(right),
        (UnaryOp::Row | UnaryOp::Col | UnaryOp::Index, _) => {
            let Some(cell) = resolve_cell(operand, schema)? else { return Ok(Value::None) };
            let (row, column) = schema.geometry.get_coordinates(cell);
            match operator {
                UnaryOp::Row => Value::Int(row),
                UnaryOp::Col => Value::Int(column),
                _ => Value::Int(cell.into()),
            }
        }
    })
}

#[inline]
pub fn apply_binary(operator: BinaryOp, left: &Value, right: &Value, schema: &StateSchema) -> Result<Value> {
    match (left, right) {
        (&Value::Int(left), &Value::Int(right)) if let Some(value) = apply_integer_binary(operator, left, right) => {
            Ok(value)
        }
        _ => apply_binary_slow_path(operator, left, right, schema),
    }
}

/// Returns `None` on overflow, on division by zero, and for an operator that does not take two integers.
///
/// Division rounds toward negative infinity, so a remainder has the sign of the divisor.
#[inline]
pub fn apply_integer_binary(operator: BinaryOp, left: i64, right: i64) -> Option<Value> {
    // Rust's division truncates, which rounds up if the quotient is negative and inexact.
    let is_rounded_up = || left.checked_rem(right).map(|remainder| remainder != 0 && (remainder < 0) != (right < 0));
    Some(match operator {
        BinaryOp::Add => Value::Int(left.checked_add(right)?),
        BinaryOp::Subtract => Value::Int(left.checked_sub(right)?),
        BinaryOp::Multiply => Value::Int(left.checked_mul(right)?),
        BinaryOp::Divide => Value::Int(left.checked_div(right)? - i64::from(is_rounded_up()?)),
        // `checked_rem` reports an overflow for `i64::MIN % -1`, although the remainder is 0.
        BinaryOp::Remainder if right == -1 => Value::Int(0),
        BinaryOp::Remainder => Value::Int(left.checked_rem(right)? + if is_rounded_up()? { right } else { 0 }),
        BinaryOp::Equal => Value::Bool(left == right),
        BinaryOp::NotEqual => Value::Bool(left != right),
        BinaryOp::Less => Value::Bool(left < right),
        BinaryOp::LessEqual => Value::Bool(left <= right),
        BinaryOp::Greater => Value::Bool(left > right),
        BinaryOp::GreaterEqual => Value::Bool(left >= right),
        BinaryOp::RangeInclusive => Value::Range(left, right),
        BinaryOp::RangeExclusive => Value::Range(left, right.checked_sub(1)?),
        BinaryOp::In | BinaryOp::NotIn | BinaryOp::Index => return None,
    })
}

/// Handles operands that are not both integers, and the integer operations that [`apply_integer_binary`] rejects.
fn apply_binary_slow_path(operator: BinaryOp, left: &Value, right: &Value, schema: &StateSchema) -> Result<Value> {
    use BinaryOp::{Add, Divide, Equal, In, Index, Multiply, NotEqual, NotIn, Remainder, Subtract};
    use Value::{Bool, Cell, Int, List, Offset, Range};
    match (operator, left, right) {
        (Equal | NotEqual, ..) => Ok(Bool(are_equal(left, right, schema)? == (operator == Equal))),
        (In | NotIn, ..) => Ok(Bool(contains_item(right, left, schema)? == (operator == In))),
        (Index, ..) => index_list(left, right, schema),
        (Add, &Offset(rows, columns), &Offset(other_rows, other_columns)) => {
            create_checked_offset(rows.checked_add(other_rows), columns.checked_add(other_columns))
        }
        (Subtract, &Offset(rows, columns), &Offset(other_rows, other_columns)) => {
            create_checked_offset(rows.checked_sub(other_rows), columns.checked_sub(other_columns))
        }
        (Multiply, &Offset(rows, columns), &Int(factor)) | (Multiply, &Int(factor), &Offset(rows, columns)) => {
            create_checked_offset(rows.checked_mul(factor), columns.checked_mul(factor))
        }
        (Add, origin @ (Cell(_) | Int(_) | Value::None), &Offset(rows, columns))
        | (Add, &Offset(rows, columns), origin @ (Cell(_) | Int(_) | Value::None)) => {
            let Some(origin) = resolve_cell(origin, schema)? else { return Ok(Value::None) };
            Ok(cell_to_value(schema.geometry.apply_offset(origin, (rows, columns))))
        }
        (Subtract, Cell(_) | Int(_) | Value::None, Offset(..)) => {
            apply_binary_slow_path(Add, left, &apply_unary(UnaryOp::Negate, right, schema)?, schema)
        }
        (Add, List(_) | Range(..), _) => concatenate_lists(left, right, schema),
        (Divide | Remainder, Int(_), Int(0)) => Err(Diagnostic::new("division by zero")),
        (_, Int(left), Int(right)) => {
            Err(create_overflow_error().with_note(format!("the operation is `{left} {} {right}`", operator.as_str())))
        }
        (_, Int(_), non_integer) | (_, non_integer, _) => {
            Err(report_non_number(&format!("a number beside `{}`", operator.as_str()), non_integer, schema))
        }
    }
}

/// Creates an offset from the results of checked arithmetic. Fails if either one overflowed.
fn create_checked_offset(rows: Option<i64>, columns: Option<i64>) -> Result<Value> {
    match (rows, columns) {
        (Some(rows), Some(columns)) => Ok(Value::Offset(rows, columns)),
        _ => Err(create_overflow_error()),
    }
}

fn concatenate_lists(left: &Value, right: &Value, schema: &StateSchema) -> Result<Value> {
    let left_items = require_sequence(left, schema)?;
    let right_items = require_sequence(right, schema)?;
    input_limits::MAX_LIST_ITEMS.check_value(left_items.len() + right_items.len())?;
    Ok(Value::from_items_with_order(
        left_items.iter().chain(right_items.iter()).collect(),
        left.has_name_dependent_order() || right.has_name_dependent_order(),
    ))
}

/// Implements `==`. A cell equals its index, and a range equals the list of its items.
///
/// Fails if the result would depend on the name of an `alike` symbol.
#[inline]
pub fn are_equal(left: &Value, right: &Value, schema: &StateSchema) -> Result<bool> {
    match (left, right) {
        (Value::Int(index), Value::Cell(cell)) | (Value::Cell(cell), Value::Int(index)) => {
            Ok(*index == i64::from(*cell))
        }
        (Value::OpaqueSymbol(_), other) | (other, Value::OpaqueSymbol(_))
            if schema.alphabet.is_opaque_symbol_name(other) =>
        {
            Err(create_opaque_name_error(other, schema))
        }
        _ if left.is_list() && right.is_list() => are_lists_equal(left, right, schema),
        _ => Ok(left == right),
    }
}

fn are_lists_equal(left: &Value, right: &Value, schema: &StateSchema) -> Result<bool> {
    // Lists of different lengths are unequal in any order, so their order may depend on names.
    if require_sequence(left, schema)?.len() != require_sequence(right, schema)?.len() {
        return Ok(false);
    }
    let left_items = require_ordered_sequence(left, schema)?;
    let right_items = require_ordered_sequence(right, schema)?;
    for (left_item, right_item) in left_items.iter().zip(right_items.iter()) {
        if !are_equal(&left_item, &right_item, schema)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Implements `value in list`.
fn contains_item(list: &Value, value: &Value, schema: &StateSchema) -> Result<bool> {
    // No comparison with such a value can fail, so the items need not be compared one by one.
    let is_ordinary_scalar =
        !value.is_list() && !matches!(value, Value::OpaqueSymbol(_)) && !schema.alphabet.is_opaque_symbol_name(value);
    match list {
        Value::Range(first, last) if is_ordinary_scalar => {
            Ok(value.as_integer().is_some_and(|integer| (*first..=*last).contains(&integer)))
        }
        Value::List(list) if is_ordinary_scalar && list.items.len() > MAX_LEN_FOR_LINEAR_SEARCH => {
            Ok(list.contains_scalar(value))
        }
        _ => Ok(find_item_index(require_sequence(list, schema)?, value, schema)?.is_some()),
    }
}

/// Returns the index of the first of `items` that equals `value`.
pub fn find_item_index(items: SequenceView, value: &Value, schema: &StateSchema) -> Result<Option<usize>> {
    for (index, item) in items.iter().enumerate() {
        if are_equal(&item, value, schema)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Implements `list[index]`: a slice if `index` is a range, and `none` if it is out of bounds or `list` is `none`.
fn index_list(list: &Value, index: &Value, schema: &StateSchema) -> Result<Value> {
    if *list == Value::None {
        return Ok(Value::None);
    }
    let items = require_ordered_sequence(list, schema)?;
    if let Value::Range(first, last) = *index {
        return Ok(Value::from_items(clamp_slice_range(first, last, items.len()).map(|index| items.get_item(index))));
    }
    Ok(resolve_index(index, items.len(), schema)?.map_or(Value::None, |index| items.get_item(index)))
}
