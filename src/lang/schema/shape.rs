//! Parses `board.shape` into a [`Geometry`].

use super::geometry::Geometry;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::input_limits;
use crate::base::text::{pluralize, truncate};
use crate::lang::syntax::SourceText;
use crate::lang::value::Cell;

const HOLE_TOKEN: &str = ".";
const UNNUMBERED_CELL_TOKEN: &str = "o";

impl Geometry {
    /// Parses rows of tokens, in which `.` is a hole. Either every cell is `o`, and cells are numbered in row-major
    /// order, or every cell is written as its index.
    pub fn from_shape(shape: &SourceText, wrap: bool) -> Result<Self> {
        let lines: Vec<&str> = shape.text.split(['\n', '/']).filter(|line| !line.trim().is_empty()).collect();
        let rows: Vec<Vec<&str>> = lines.iter().map(|line| line.split_whitespace().collect()).collect();
        let column_count = rows.iter().map(Vec::len).max().unwrap_or(0);

        // A short row ends in holes. With uneven indentation, its holes may have been meant to come first.
        let get_indent = |line: &str| line.len() - line.trim_start().len();
        let has_uneven_indentation =
            shape.text.contains('\n') && lines.iter().any(|line| get_indent(line) != get_indent(lines[0]));
        if has_uneven_indentation && let Some(row_index) = rows.iter().position(|row| row.len() < column_count) {
            let row_len = pluralize(rows[row_index].len(), "mark");
            return Err(get_substring_span(shape, lines[row_index].trim())
                .create_error(format!("this row of the shape has {row_len}, but another has {column_count}"))
                .with_help("write `.` for each hole"));
        }
        Ok(Self::from_grid(build_grid(shape, &rows, column_count)?, column_count, wrap))
    }
}

/// Returns the row-major grid for `rows`, whose tokens are substrings of `shape.text`.
fn build_grid(shape: &SourceText, rows: &[Vec<&str>], column_count: usize) -> Result<Vec<Option<Cell>>> {
    let mut cell_tokens = rows.iter().flatten().filter(|token| **token != HOLE_TOKEN);
    let cell_count = cell_tokens.clone().count();
    let grid_len = rows.len() * column_count;
    input_limits::MAX_CELLS.check_value(cell_count).map_err(|error| error.with_span(&shape.span))?;
    input_limits::MAX_LIST_ITEMS.check_value(grid_len).map_err(|error| error.with_span(&shape.span))?;
    let Some(&first_token) = cell_tokens.next() else {
        return Err(shape.span.create_error("this shape has no cells"));
    };
    let is_numbered = first_token != UNNUMBERED_CELL_TOKEN;

    let mut grid = vec![None; grid_len];
    let mut is_index_used = vec![false; cell_count];
    let mut row_major_index = 0;
    for (row, tokens) in rows.iter().enumerate() {
        for (column, &token) in tokens.iter().enumerate() {
            if token == HOLE_TOKEN {
                continue;
            }
            let cell = match token.parse() {
                Ok(index) if is_numbered && index < cell_count => index,
                _ if !is_numbered && token == UNNUMBERED_CELL_TOKEN => row_major_index,
                _ => return Err(report_invalid_token(shape, token, cell_count)),
            };
            if is_index_used[cell] {
                let message = format!("two cells of the shape are numbered {cell}");
                return Err(get_substring_span(shape, token).create_error(message));
            }
            is_index_used[cell] = true;
            grid[row * column_count + column] = Some(cell as Cell);
            row_major_index += 1;
        }
    }
    Ok(grid)
}

fn report_invalid_token(shape: &SourceText, token: &str, cell_count: usize) -> Diagnostic {
    let max_index = cell_count - 1;
    let help =
        format!("marks are `.` for a hole, and either all `o` or the numbers 0 to {max_index}, with spaces between");
    let message = format!("unexpected `{}` in the shape", truncate(token));
    get_substring_span(shape, token).create_error(message).with_help(help)
}

/// Returns the span of `substring`, which must be borrowed from `source.text`.
fn get_substring_span(source: &SourceText, substring: &str) -> Span {
    let start = substring.as_ptr().addr() - source.text.as_ptr().addr();
    debug_assert!(start + substring.len() <= source.text.len());
    source.get_span(start..start + substring.len())
}
