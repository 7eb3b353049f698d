//! The semantics of assignments and cell permutations.

use super::conversions::{require_ordered_sequence, resolve_cell};
use super::errors::{create_opaque_name_error, describe_value, symmetry_violation};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::lang::schema::{Slot, StateSchema};
use crate::lang::value::{Cell, Value};

/// The number of domain values that are searched for a spelling suggestion.
const MAX_SUGGESTION_CANDIDATES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum PermutationKind {
    Swap,
    Cycle,
    Reverse,
}

impl PermutationKind {
    /// Returns the index of the cell whose symbol moves to `target_index`, in a list of `len` cells.
    pub fn get_source_index(self, target_index: usize, len: usize) -> usize {
        debug_assert!(target_index < len);
        match self {
            Self::Cycle => (target_index + len - 1) % len,
            Self::Swap | Self::Reverse => len - 1 - target_index,
        }
    }
}

/// Returns a `(target, source)` pair for each cell of `list` that the permutation moves.
///
/// Returns `None` if a cell is off the board, which makes the move inapplicable.
pub fn compute_permutation(
    kind: PermutationKind,
    list: &Value,
    schema: &StateSchema,
) -> Result<Option<Vec<(Cell, Cell)>>> {
    let cells = require_ordered_sequence(list, schema)?.iter().map(|item| resolve_cell(&item, schema));
    let Some(cells) = cells.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
    if kind != PermutationKind::Swap {
        check_distinct_cells(&cells)?;
    } else if cells.len() != 2 {
        return Err(Diagnostic::new(format!("`swap` takes two cells, not {}", cells.len())));
    }
    let pairs = (0..cells.len()).map(|index| (cells[index], cells[kind.get_source_index(index, cells.len())]));
    Ok(Some(pairs.filter(|(target, source)| target != source).collect()))
}

fn check_distinct_cells(cells: &[Cell]) -> Result<()> {
    let mut sorted = cells.to_vec();
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Diagnostic::new(format!("cell {} is named twice", pair[0]))),
        None => Ok(()),
    }
}

/// Returns the index of `value` in the domain of `slot`.
///
/// Returns `None` if `value` is `none`, an integer or a cell outside the domain, which makes the move inapplicable.
/// Any other value outside the domain is an error.
#[inline]
pub fn encode_slot_value(slot: Slot, value: &Value, schema: &StateSchema) -> Result<Option<u32>> {
    let value_index = schema.get_domain(slot).find_value_index(value);
    if value_index.is_none() {
        check_value_outside_domain(slot, value, schema)?;
    }
    Ok(value_index)
}

/// Fails if assigning `value`, which is outside the domain of `slot`, is an error instead of a failed precondition.
fn check_value_outside_domain(slot: Slot, value: &Value, schema: &StateSchema) -> Result<()> {
    match value {
        Value::OpaqueSymbol(_) => Err(symmetry_violation("storing this symbol in a variable")),
        _ if slot < schema.cell_count() && schema.alphabet.is_opaque_symbol_name(value) => {
            Err(create_opaque_name_error(value, schema))
        }
        Value::None | Value::Int(_) | Value::Cell(_) => Ok(()),
        _ => Err(create_domain_error(slot, value, schema)),
    }
}

#[cold]
fn create_domain_error(slot: Slot, value: &Value, schema: &StateSchema) -> Diagnostic {
    let target = match schema.find_variable(slot) {
        Some(variable) => format!("`{}`", variable.name),
        None => "a cell".into(),
    };
    let domain = schema.get_domain(slot);
    let candidates = domain.values().take(MAX_SUGGESTION_CANDIDATES).map(|candidate| schema.format_value(&candidate));
    Diagnostic::new(format!("{target} cannot hold {}", describe_value(value, schema)))
        .with_help(format!("it can hold {}", schema.format_domain(domain)))
        .with_suggestion(&schema.format_value(value), candidates)
}

/// Returns the elements to assign to an array of `len` elements: the items of a list, or `len` copies of a scalar.
pub fn broadcast_value(value: &Value, len: usize, schema: &StateSchema) -> Result<Vec<Value>> {
    if !value.is_list() {
        return Ok(vec![value.clone(); len]);
    }
    let items = require_ordered_sequence(value, schema)?;
    if items.len() != len {
        return Err(Diagnostic::new(format!("this row takes {len} values, but the list has {}", items.len())));
    }
    Ok(items.iter().collect())
}
