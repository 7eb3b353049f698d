//! Exactly-one invariants (mutex groups) on the position of a piece.

use smallvec::SmallVec;

use crate::base::value_set::ValueSet;
use crate::lang::schema::StateSchema;
use crate::lang::value::Cell;

/// The maximum number of cells in a shape for which an invariant is guessed.
const MAX_SHAPE_SIZE: usize = 64;

/// The cells that a piece occupies, in ascending order.
pub(super) type Placement = SmallVec<Cell, 4>;

/// States that the cells holding one of `symbols` form exactly one of `placements`. A placement is a single cell, a
/// translation of a rigid shape, or empty if the symbols are never on the board.
#[derive(Clone, Debug, PartialEq)]
pub struct PositionInvariant {
    pub symbols: ValueSet,
    /// The number of cells in each placement.
    pub cell_count: usize,
    pub placements: Vec<Placement>,
}

impl PositionInvariant {
    /// Returns a candidate invariant whose placements are all translations of the shape that `symbols` form in
    /// `start`. The caller must prove that the rules preserve it.
    ///
    /// Returns `None` if the shape has more than `MAX_SHAPE_SIZE` cells, or has several cells while `symbols` has
    /// several elements.
    pub fn guess_from_start(symbols: ValueSet, start: &[u32], schema: &StateSchema) -> Option<Self> {
        let geometry = &schema.geometry;
        let all_cells = 0..schema.cell_count() as Cell;
        let shape: Vec<Cell> = all_cells.clone().filter(|&cell| symbols.contains(start[cell as usize])).collect();
        let Some(&anchor) = shape.first() else {
            return Some(Self { symbols, cell_count: 0, placements: vec![Placement::new()] });
        };
        if shape.len() > 1 && (symbols.len() > 1 || shape.len() > MAX_SHAPE_SIZE) {
            return None;
        }
        let (anchor_row, anchor_column) = geometry.get_coordinates(anchor);
        let translate_shape = |new_anchor: Cell| {
            let (row, column) = geometry.get_coordinates(new_anchor);
            let offset = (row - anchor_row, column - anchor_column);
            let mut placement: Placement =
                shape.iter().map(|&cell| geometry.apply_offset(cell, offset)).collect::<Option<_>>()?;
            placement.sort_unstable();
            Some(placement)
        };
        let mut placements: Vec<_> = all_cells.filter_map(translate_shape).collect();
        placements.sort_unstable();
        placements.dedup();
        Some(Self { symbols, cell_count: shape.len(), placements })
    }
}
