//! The pure built-in functions, whose results depend only on their arguments and the schema.
//!
//! A new function needs a variant of [`Function`], an entry in [`NAMED_FUNCTIONS`] and an arm in [`call_function`].

use std::ops::RangeInclusive;

use super::operators::{
    cell_to_value, create_overflow_error, create_type_error, find_item_index, require_bool, require_integer,
    require_ordered_sequence, require_sequence, resolve_cell, symmetry_violation,
};
use super::schema::StateSchema;
use super::value::{DIRECTIONS, SequenceView, Value};
use crate::base::diagnostic::Result;
use crate::base::input_limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// `[a, b]`
    List,
    /// `(down, right)`
    Offset,
    /// Concatenates a list of symbols. `text(cells)` is lowered to a `Join` of `board[cells]`.
    Join,
    Abs,
    Cell,
    Chars,
    Col,
    Count,
    Index,
    Len,
    Max,
    Min,
    Neighbors,
    Reversed,
    Row,
    Sorted,
    Subsets,
    Sum,
}

/// The functions that rules can call by name, each with its range of argument counts.
pub const NAMED_FUNCTIONS: [(&str, Function, RangeInclusive<usize>); 15] = [
    ("abs", Function::Abs, 1..=1),
    ("cell", Function::Cell, 1..=2),
    ("chars", Function::Chars, 1..=1),
    ("col", Function::Col, 1..=1),
    ("count", Function::Count, 1..=1),
    ("index", Function::Index, 2..=2),
    ("len", Function::Len, 1..=1),
    ("max", Function::Max, 1..=usize::MAX),
    ("min", Function::Min, 1..=usize::MAX),
    ("neighbors", Function::Neighbors, 1..=1),
    ("reversed", Function::Reversed, 1..=1),
    ("row", Function::Row, 1..=1),
    ("sorted", Function::Sorted, 1..=1),
    ("subsets", Function::Subsets, 2..=2),
    ("sum", Function::Sum, 1..=1),
];

/// Applies `function` to `arguments`, whose count the resolver has checked.
pub fn call_function(function: Function, arguments: &[Value], schema: &StateSchema) -> Result<Value> {
    let first = arguments.first().unwrap_or(&Value::None);
    match function {
        Function::List => create_list(arguments.to_vec(), false),
        Function::Offset => Ok(Value::Offset(require_integer(first, schema)?, require_integer(&arguments[1], schema)?)),
        Function::Join => join_symbols(first, schema),
        Function::Abs => {
            require_integer(first, schema)?.checked_abs().map(Value::Int).ok_or_else(create_overflow_error)
        }
        Function::Cell => match arguments.get(1) {
            Some(column) => get_cell_at(first, column, schema),
            None => Ok(cell_to_value(resolve_cell(first, schema)?)),
        },
        Function::Chars => split_characters(first, schema),
        Function::Col => list_column_cells(first, schema),
        Function::Count => count_true_items(first, schema),
        Function::Index => {
            let index = find_item_index(require_ordered_sequence(first, schema)?, &arguments[1], schema)?;
            Ok(index.map_or(Value::None, |index| Value::Int(index as i64)))
        }
        Function::Len => Ok(Value::Int(require_sequence(first, schema)?.len() as i64)),
        Function::Max => find_extremum(arguments, i64::max, schema),
        Function::Min => find_extremum(arguments, i64::min, schema),
        Function::Neighbors => list_neighbors(first, schema),
        Function::Reversed => {
            let items = require_sequence(first, schema)?.iter().rev().collect();
            Ok(Value::from_items_with_order(items, first.has_name_dependent_order()))
        }
        Function::Row => list_row_cells(first, schema),
        Function::Sorted => {
            let integers = sort_integers(require_sequence(first, schema)?, schema)?;
            Ok(Value::from_items(integers.into_iter().map(Value::Int)))
        }
        Function::Subsets => list_subsets(first, &arguments[1], schema),
        Function::Sum => sum_items(first, schema),
    }
}

/// Creates a list of `items`, which may be lists themselves. Fails if it exceeds the maximum nesting depth.
pub fn create_list(items: Vec<Value>, has_name_dependent_order: bool) -> Result<Value> {
    let list = Value::from_items_with_order(items, has_name_dependent_order);
    input_limits::MAX_NESTING_DEPTH.check_value(list.depth())?;
    Ok(list)
}

/// Concatenates the list `symbols` into text. Returns `none` if one of them is `none`.
fn join_symbols(symbols: &Value, schema: &StateSchema) -> Result<Value> {
    let mut text = String::new();
    for symbol in require_ordered_sequence(symbols, schema)?.iter() {
        match symbol {
            Value::None => return Ok(Value::None),
            Value::OpaqueSymbol(_) => return Err(symmetry_violation("joining these symbols into text")),
            _ => schema.append_value(&symbol, &mut text),
        }
    }
    Ok(Value::from_text(&text))
}

fn split_characters(text: &Value, schema: &StateSchema) -> Result<Value> {
    if !matches!(text, Value::Text(_) | Value::Int(_)) {
        return Err(create_type_error("a word", text, schema));
    }
    let text = schema.format_value(text);
    Ok(Value::from_items(text.chars().map(|character| Value::from_text(character.encode_utf8(&mut [0; 4])))))
}

/// Converts a row or column index to an integer. Returns `None` for `none`.
fn resolve_coordinate(value: &Value, schema: &StateSchema) -> Result<Option<i64>> {
    if *value == Value::None {
        return Ok(None);
    }
    require_integer(value, schema).map(Some)
}

fn get_cell_at(row: &Value, column: &Value, schema: &StateSchema) -> Result<Value> {
    match (resolve_coordinate(row, schema)?, resolve_coordinate(column, schema)?) {
        (Some(row), Some(column)) => Ok(cell_to_value(schema.geometry.get_cell_at(row, column))),
        _ => Ok(Value::None),
    }
}

fn list_row_cells(row: &Value, schema: &StateSchema) -> Result<Value> {
    let geometry = &schema.geometry;
    let Some(row) = resolve_coordinate(row, schema)? else { return Ok(Value::from_items([])) };
    let cells = (0..geometry.column_count).filter_map(|column| geometry.get_cell_at(row, column as i64));
    Ok(Value::from_items(cells.map(Value::Cell)))
}

fn list_column_cells(column: &Value, schema: &StateSchema) -> Result<Value> {
    let geometry = &schema.geometry;
    let Some(column) = resolve_coordinate(column, schema)? else { return Ok(Value::from_items([])) };
    let cells = (0..geometry.row_count).filter_map(|row| geometry.get_cell_at(row as i64, column));
    Ok(Value::from_items(cells.map(Value::Cell)))
}

/// Returns the distinct cells orthogonally adjacent to `center`, in the order of [`DIRECTIONS`].
fn list_neighbors(center: &Value, schema: &StateSchema) -> Result<Value> {
    let Some(center) = resolve_cell(center, schema)? else { return Ok(Value::from_items([])) };
    let mut neighbors = Vec::with_capacity(DIRECTIONS.len());
    for (_, offset) in DIRECTIONS {
        // On a narrow board that wraps around, an offset can lead to `center` or to an earlier neighbor.
        if let Some(neighbor) = schema.geometry.apply_offset(center, offset)
            && neighbor != center
            && !neighbors.contains(&Value::Cell(neighbor))
        {
            neighbors.push(Value::Cell(neighbor));
        }
    }
    Ok(Value::from_items(neighbors))
}

fn count_true_items(list: &Value, schema: &StateSchema) -> Result<Value> {
    let mut count = 0;
    for item in require_sequence(list, schema)?.iter() {
        count += i64::from(require_bool(&item, schema)?);
    }
    Ok(Value::Int(count))
}

fn sum_items(list: &Value, schema: &StateSchema) -> Result<Value> {
    let mut sum: i64 = 0;
    for item in require_sequence(list, schema)?.iter() {
        sum = sum.checked_add(require_integer(&item, schema)?).ok_or_else(create_overflow_error)?;
    }
    Ok(Value::Int(sum))
}

/// Reduces `arguments`, which are one list or several integers, with `select`. Returns `none` for an empty list.
fn find_extremum(arguments: &[Value], select: impl Fn(i64, i64) -> i64, schema: &StateSchema) -> Result<Value> {
    let items = match arguments {
        [list] => require_sequence(list, schema)?,
        _ => SequenceView::Slice(arguments),
    };
    let mut extremum = None;
    for item in items.iter() {
        let integer = require_integer(&item, schema)?;
        extremum = Some(extremum.map_or(integer, |extremum| select(extremum, integer)));
    }
    Ok(extremum.map_or(Value::None, Value::Int))
}

fn sort_integers(items: SequenceView, schema: &StateSchema) -> Result<Vec<i64>> {
    let mut integers = items.iter().map(|item| require_integer(&item, schema)).collect::<Result<Vec<_>>>()?;
    integers.sort_unstable();
    Ok(integers)
}

/// Returns the subsets of `list` whose size is in `sizes`, an integer or a list of integers.
///
/// They are ordered by size, then lexicographically by the indices of their items.
fn list_subsets(list: &Value, sizes: &Value, schema: &StateSchema) -> Result<Value> {
    let items = require_sequence(list, schema)?;
    let has_name_dependent_order = list.has_name_dependent_order();
    let sizes = sizes.as_sequence()?.unwrap_or(SequenceView::Slice(std::slice::from_ref(sizes)));
    let mut sizes = sort_integers(sizes, schema)?;
    sizes.dedup();
    let sizes: Vec<_> =
        sizes.into_iter().filter_map(|size| usize::try_from(size).ok()).filter(|&size| size <= items.len()).collect();

    let mut total_item_count = 0.0;
    for &size in &sizes {
        total_item_count += compute_binomial(items.len(), size) * size.max(1) as f64;
        input_limits::MAX_LIST_ITEMS.check_value(total_item_count as u64)?;
    }

    let mut subsets = Vec::new();
    for size in sizes {
        let mut indices: Vec<_> = (0..size).collect();
        loop {
            let subset = indices.iter().map(|&index| items.get_item(index)).collect();
            subsets.push(Value::from_items_with_order(subset, has_name_dependent_order));
            if !advance_combination(&mut indices, items.len()) {
                break;
            }
        }
    }
    create_list(subsets, has_name_dependent_order)
}

/// Returns the binomial coefficient `n` choose `k` in floating point, where it cannot wrap around.
fn compute_binomial(n: usize, k: usize) -> f64 {
    (0..k.min(n - k)).fold(1.0, |product, index| product * (n - index) as f64 / (index + 1) as f64)
}

/// Replaces `indices`, an ascending subset of `0..len`, by its lexicographic successor. Returns `false` if it has none.
fn advance_combination(indices: &mut [usize], len: usize) -> bool {
    let size = indices.len();
    let Some(pivot) = (0..size).rfind(|&position| indices[position] < len - size + position) else { return false };
    indices[pivot] += 1;
    for position in pivot + 1..size {
        indices[position] = indices[position - 1] + 1;
    }
    true
}
