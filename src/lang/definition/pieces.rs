//! Parses the keys of `[input]` that describe a twisty puzzle: `pieces`, `rotations` and `order`.

use super::spec::{CellOrder, PiecesSpec};
use super::toml_value::{SpannedTable, SpannedValue};
use crate::base::diagnostic::Result;
use crate::base::permutation::is_bijection;
use crate::lang::syntax::Name;

/// Returns `None` if `input` has no `pieces`.
pub(super) fn parse_pieces(input: SpannedTable) -> Result<Option<PiecesSpec>> {
    let Some(pieces) = input.get("pieces") else {
        for key in ["rotations", "order"] {
            if let Some(value) = input.get(key) {
                return Err(value.span().create_error(format!("`{key}` needs `pieces`")));
            }
        }
        return Ok(None);
    };
    let mut cells_by_name = Vec::new();
    for (key, value) in pieces.require_table()?.iter_entries() {
        let cells: Vec<usize> = value.deserialize("a list of cell indexes")?;
        if cells.is_empty() {
            return Err(value.span().create_error("a piece needs at least one cell"));
        }
        cells_by_name.push((Name { text: key.text, span: key.span }, cells));
    }
    Ok(Some(PiecesSpec {
        span: pieces.span(),
        cells_by_name,
        rotations: input.parse_optional("rotations", parse_rotations)?.unwrap_or_default(),
        order: input.parse_optional("order", parse_order)?,
    }))
}

fn parse_rotations(value: SpannedValue) -> Result<Vec<Name>> {
    let items = value.as_list().ok_or_else(|| value.create_type_error("a list of names from `[notation]`"))?;
    items.map(|item| Ok(Name { text: item.deserialize("a name from `[notation]`")?, span: item.span() })).collect()
}

fn parse_order(value: SpannedValue) -> Result<CellOrder> {
    let faces: Vec<Vec<usize>> = value.deserialize("a list of cell indexes for each face")?;
    if !is_bijection(&faces.concat()) {
        return Err(value.span().create_error("`order` must list each cell once"));
    }
    Ok(CellOrder { span: value.span(), faces })
}
