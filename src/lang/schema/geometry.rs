//! The coordinates of the cells: a rectangular grid that may have holes and may wrap around as a torus.

use unicode_width::UnicodeWidthStr;

use crate::base::diagnostic::Result;
use crate::base::input_limits;
use crate::lang::value::Cell;

// The bits that select an element of the dihedral group. The reflections apply before the transposition.
const REVERSE_ROWS: u8 = 1;
const REVERSE_COLUMNS: u8 = 2;
const TRANSPOSE: u8 = 4;

#[derive(Clone, Default, PartialEq)]
pub struct Geometry {
    pub row_count: usize,
    pub column_count: usize,
    /// Whether opposite edges are adjacent.
    pub wrap: bool,
    /// The `(row, column)` of each cell.
    coordinates: Vec<(i64, i64)>,
    /// The cell at each grid position in row-major order, or `None` for a hole.
    grid: Vec<Option<Cell>>,
    cells_by_row: Vec<Vec<Cell>>,
}

impl Geometry {
    /// Creates a grid without holes, whose cells are numbered in row-major order.
    pub fn from_dimensions(row_count: usize, column_count: usize, wrap: bool) -> Result<Self> {
        let cell_count = row_count.saturating_mul(column_count);
        input_limits::MAX_CELLS.check_value(cell_count)?;
        Ok(Self::from_grid((0..cell_count as Cell).map(Some).collect(), column_count, wrap))
    }

    /// Creates a geometry from a row-major `grid`, whose cells must be a permutation of `0..cell_count`.
    pub(super) fn from_grid(grid: Vec<Option<Cell>>, column_count: usize, wrap: bool) -> Self {
        let mut coordinates = vec![(0, 0); grid.iter().flatten().count()];
        let mut cells_by_row = Vec::new();
        let row_len = column_count.max(1);
        for (row, grid_row) in grid.chunks(row_len).enumerate() {
            let mut row_cells = Vec::new();
            for (column, &cell) in grid_row.iter().enumerate() {
                if let Some(cell) = cell {
                    coordinates[cell as usize] = (row as i64, column as i64);
                    row_cells.push(cell);
                }
            }
            if !row_cells.is_empty() {
                cells_by_row.push(row_cells);
            }
        }
        Self { row_count: grid.len() / row_len, column_count, wrap, coordinates, grid, cells_by_row }
    }

    #[inline]
    pub fn cell_count(&self) -> usize {
        self.coordinates.len()
    }

    /// Returns the cell with `index`, or `None` if `index` is out of range.
    #[inline]
    pub fn get_cell(&self, index: i64) -> Option<Cell> {
        Cell::try_from(index).ok().filter(|&cell| (cell as usize) < self.cell_count())
    }

    /// Returns the `(row, column)` of `cell`.
    #[inline]
    pub fn get_coordinates(&self, cell: Cell) -> (i64, i64) {
        self.coordinates[cell as usize]
    }

    /// Returns the cell at the coordinates, after wrapping them if `wrap` is set. Returns `None` for a hole or a
    /// position outside the grid.
    #[inline]
    pub fn get_cell_at(&self, mut row: i64, mut column: i64) -> Option<Cell> {
        let row_count = self.row_count as i64;
        let column_count = self.column_count as i64;
        if self.wrap {
            row = row.checked_rem_euclid(row_count)?;
            column = column.checked_rem_euclid(column_count)?;
        }
        if (0..row_count).contains(&row) && (0..column_count).contains(&column) {
            self.grid[(row * column_count + column) as usize]
        } else {
            None
        }
    }

    /// Returns the cell `down` rows below and `right` columns to the right of `cell`, or `None` if there is none.
    #[inline]
    pub fn apply_offset(&self, cell: Cell, (mut down, mut right): (i64, i64)) -> Option<Cell> {
        let (row, column) = self.get_coordinates(cell);
        if self.wrap {
            // Reducing the offset first prevents overflow in the additions.
            down %= self.row_count as i64;
            right %= self.column_count as i64;
        }
        self.get_cell_at(row.checked_add(down)?, column.checked_add(right)?)
    }

    /// Returns the image of `cell` under the rotation or reflection `symmetry`, in `0..8`, where 0 is the identity.
    ///
    /// Returns `None` if `cell` is out of range, if the image is a hole, or if `symmetry` transposes a non-square grid.
    pub fn apply_dihedral_symmetry(&self, cell: Cell, symmetry: u8) -> Option<Cell> {
        debug_assert!(symmetry <= REVERSE_ROWS | REVERSE_COLUMNS | TRANSPOSE);
        let (mut row, mut column) = *self.coordinates.get(cell as usize)?;
        if symmetry & REVERSE_ROWS != 0 {
            row = self.row_count as i64 - 1 - row;
        }
        if symmetry & REVERSE_COLUMNS != 0 {
            column = self.column_count as i64 - 1 - column;
        }
        if symmetry & TRANSPOSE != 0 {
            if self.row_count != self.column_count {
                return None;
            }
            std::mem::swap(&mut row, &mut column);
        }
        self.get_cell_at(row, column)
    }

    /// Iterates over the grid rows from top to bottom. A hole is `None`.
    pub fn iter_grid_rows(&self) -> impl Iterator<Item = &[Option<Cell>]> {
        self.grid.chunks(self.column_count.max(1))
    }

    /// Returns the cells of each row from left to right. Omits holes, and rows that have no cells.
    pub fn cells_by_row(&self) -> &[Vec<Cell>] {
        &self.cells_by_row
    }

    /// Renders the grid with right-aligned columns. `format_cell` returns the label of a cell.
    pub fn render_grid(&self, format_cell: impl Fn(Cell) -> String) -> String {
        self.render_styled(format_cell, " ", |_, label, separator| format!("{label}{separator}"))
    }

    /// Like [`Self::render_grid`], but `apply_style(cell, padded_label, separator)` produces the output for each cell.
    ///
    /// An empty `separator` means that spaces are significant, so labels are not padded and lines are not trimmed.
    pub fn render_styled(
        &self,
        format_cell: impl Fn(Cell) -> String,
        separator: &str,
        apply_style: impl Fn(Cell, &str, &str) -> String,
    ) -> String {
        let labels: Vec<_> = self.grid.iter().map(|cell| cell.map(&format_cell).unwrap_or_default()).collect();
        let column_width = labels.iter().map(|label| label.width()).max().unwrap_or(0);
        let mut lines = Vec::new();
        for (grid_row, row_labels) in self.iter_grid_rows().zip(labels.chunks(self.column_count.max(1))) {
            let mut line = String::new();
            for (cell, label) in grid_row.iter().zip(row_labels) {
                let padding = if separator.is_empty() { 0 } else { column_width - label.width() };
                let padded_label = " ".repeat(padding) + label;
                match *cell {
                    Some(cell) => line.push_str(&apply_style(cell, &padded_label, separator)),
                    None => line.extend([&padded_label, separator]),
                }
            }
            if !separator.is_empty() {
                line.truncate(line.trim_end().len());
            }
            lines.push(line);
        }
        lines.join("\n")
    }
}
