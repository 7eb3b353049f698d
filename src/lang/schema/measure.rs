//! Finds the dimensions of a board from state text, for `input.size`.
//!
//! The symbols depend on the size, so they are unknown here. They are taken to be single characters, or numbers up to
//! the cell count.

use super::lexer::{Row, Token};
use super::prefix::{IndexMark, SizeLine, find_index_mark};
use super::state_tokens::{StateSyntax, StateTokens};
use crate::base::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::base::text::pluralize;
use crate::lang::syntax::SourceText;

/// The largest board whose cells can be numbered with single digits.
const MAX_SINGLE_DIGIT_CELLS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub struct Dimensions {
    pub row_count: usize,
    pub column_count: usize,
}

impl Dimensions {
    pub fn cell_count(self) -> usize {
        self.row_count * self.column_count
    }
}

/// What is known about the size of the board before a state is read.
#[derive(Clone, Copy)]
pub struct SizeConstraints {
    pub row_count: Option<usize>,
    pub column_count: Option<usize>,
    /// The dimensions of a state on one line that has exactly this many cells.
    pub preferred: Dimensions,
}

impl SizeConstraints {
    /// Returns the dimensions of a state that lists `cell_count` cells on one line, or `None` if they are ambiguous.
    pub fn fold_cells(self, cell_count: usize) -> Option<Dimensions> {
        if cell_count == self.preferred.cell_count() {
            return Some(self.preferred);
        }
        let row_count = match (self.row_count, self.column_count) {
            (Some(row_count), _) => row_count,
            (None, Some(column_count)) => cell_count / column_count,
            (None, None) => cell_count.isqrt(),
        };
        let column_count = match (self.row_count, self.column_count) {
            (_, Some(column_count)) => column_count,
            (Some(row_count), None) => cell_count / row_count,
            (None, None) => row_count,
        };
        Some(Dimensions { row_count, column_count }).filter(|size| cell_count > 0 && size.cell_count() == cell_count)
    }
}

/// The arrangement of the cells in a text.
#[derive(Clone, Copy)]
enum Layout {
    Grid(Dimensions),
    /// This many cells, in one row or one column.
    List(usize),
}

/// Returns the dimensions of the board that `source` describes. `syntax.alphabet` has symbols only if they are the same
/// for every size.
pub fn measure_state(source: &SourceText, syntax: StateSyntax, constraints: SizeConstraints) -> Result<Dimensions> {
    let measure_range = |range| {
        let tokens = StateTokens::tokenize_words(source, range, syntax)?;
        Measurer { tokens: &tokens, syntax, constraints }.measure_tokens()
    };
    let result = measure_range(0..source.text.len());
    match syntax.input.find_state_range(&source.text) {
        Some(range) if result.is_err() => measure_range(range),
        _ => result,
    }
}

struct Measurer<'a> {
    tokens: &'a StateTokens<'a>,
    syntax: StateSyntax<'a>,
    constraints: SizeConstraints,
}

impl Measurer<'_> {
    fn measure_tokens(&self) -> Result<Dimensions> {
        let rows = &self.tokens.rows;
        if self.tokens.cell_token_count() == 0 {
            return Ok(self.constraints.preferred);
        }
        if let Some(size_line) = SizeLine::parse(rows)
            && let Some(dimensions) = self.apply_size_line(size_line)?
        {
            return Ok(dimensions);
        }
        let layout = self.find_layout(rows);
        let index_mark = find_index_mark(&rows[0], &self.tokens.source.text);
        let Some(index_mark) = index_mark.filter(|_| self.syntax.input.has_index_column) else {
            return self.resolve_layout(layout);
        };

        let mut cell_rows = rows.clone();
        cell_rows[0].remove(0);
        let has_index = match layout {
            Layout::Grid(_) => self.has_equal_lengths(&cell_rows),
            Layout::List(_) if self.constraints.row_count == Some(1) => self.is_index_of_single_row(index_mark)?,
            Layout::List(cell_count) => self.constraints.fold_cells(cell_count).is_none(),
        };
        if has_index && let Ok(dimensions) = self.resolve_layout(self.find_layout(&cell_rows)) {
            return Ok(dimensions);
        }
        self.resolve_layout(layout)
    }

    /// Returns the dimensions that `size_line` gives to the other rows, or `None` if it is a row of cells after all.
    fn apply_size_line(&self, size_line: SizeLine) -> Result<Option<Dimensions>> {
        let rows = &self.tokens.rows;
        let layout = self.find_layout(&rows[1..]);
        let cell_count = match layout {
            Layout::Grid(dimensions) => dimensions.cell_count(),
            Layout::List(cell_count) => cell_count,
        };
        let is_match = size_line.matches_cell_count(cell_count);
        if self.has_equal_lengths(rows) && !(is_match && self.is_narrow_size_line(cell_count)) {
            return Ok(None);
        }
        if !is_match {
            // A first row of run-together cells can look like a number, and a later row is then the faulty one.
            if !self.has_equal_lengths(&rows[1..]) || rows[0].len() == 1 && rows[0][0].text.parse::<u8>().is_err() {
                return Ok(None);
            }
            let message =
                format!("this is neither a full row nor the size of the {} below", pluralize(cell_count, "cell"));
            return Err(self.tokens.get_row_span(&rows[0]).create_error(message));
        }
        match (size_line, layout) {
            (SizeLine::RowsAndColumns(row_count, column_count), Layout::List(_)) => {
                Ok(Some(Dimensions { row_count, column_count }))
            }
            _ => self.resolve_layout(layout).map(Some),
        }
    }

    /// Returns true if the first row, which is as long as the others, is the size of the `cell_count` cells below it.
    fn is_narrow_size_line(&self, cell_count: usize) -> bool {
        let rows = &self.tokens.rows;
        if self.has_fixed_symbols() {
            return rows[0].iter().any(|token| !self.syntax.alphabet.has_every_char(&token.text));
        }
        let has_single_cell_tokens = !self.are_cells_run_together(&rows[1..]);
        has_single_cell_tokens && rows[1..].iter().flatten().all(|token| !exceeds_number(token, cell_count))
    }

    /// Returns true if the first number is an index. A single row can have any length, so only `mark` can tell.
    fn is_index_of_single_row(&self, mark: IndexMark) -> Result<bool> {
        let row = &self.tokens.rows[0];
        let is_rest_complete = row.len() == 2 || !row[1..].iter().any(|token| exceeds_number(token, row.len() - 1));
        if mark == IndexMark::Unmarked || !is_rest_complete {
            return Ok(false);
        }
        if mark == IndexMark::Spaces && row[0].text.parse() == Ok(row.len()) {
            let span = self.tokens.get_token_span(&row[0]);
            return Err(self.report_ambiguity(format!("`{}` can be an index or a cell", row[0].text)).with_span(&span));
        }
        Ok(true)
    }

    fn resolve_layout(&self, layout: Layout) -> Result<Dimensions> {
        match layout {
            Layout::Grid(dimensions) => Ok(dimensions),
            Layout::List(cell_count) => self.constraints.fold_cells(cell_count).ok_or_else(|| {
                let message = format!("a list of {} does not determine the board size", pluralize(cell_count, "cell"));
                self.report_ambiguity(message)
                    .with_note("`/` or a line break ends a row")
                    .with_span(&self.tokens.source.span)
            }),
        }
    }

    fn report_ambiguity(&self, message: String) -> Diagnostic {
        let names: Vec<_> = self.syntax.input.size.iter_names().map(|name| format!("`{}`", name.text)).collect();
        Diagnostic::new(message)
            .with_note(format!("the size is the value of {}", names.join(" and ")))
            .with_kind(DiagnosticKind::AmbiguousSize)
    }

    fn find_layout(&self, rows: &[Row]) -> Layout {
        let lengths = self.count_cells_by_row(rows);
        let is_list = lengths.len() == 1 && (!self.tokens.is_grid || self.tokens.rows.len() > 1);
        if is_list || lengths.iter().all(|&length| length == 1) {
            return Layout::List(lengths.iter().sum());
        }
        Layout::Grid(Dimensions { row_count: lengths.len(), column_count: lengths[0].max(1) })
    }

    fn has_equal_lengths(&self, rows: &[Row]) -> bool {
        self.count_cells_by_row(rows).array_windows().all(|[left, right]| left == right)
    }

    fn count_cells_by_row(&self, rows: &[Row]) -> Vec<usize> {
        if !self.are_cells_run_together(rows) {
            return rows.iter().map(Vec::len).collect();
        }
        rows.iter().map(|row| row.iter().map(|token| token.count_split_cells(self.syntax.alphabet)).sum()).collect()
    }

    fn has_fixed_symbols(&self) -> bool {
        self.syntax.alphabet.len() > 0
    }

    /// Returns true if each character of `rows` is a cell.
    fn are_cells_run_together(&self, rows: &[Row]) -> bool {
        if self.has_fixed_symbols() {
            return self.syntax.alphabet.has_single_char_symbols();
        }
        let tokens: Vec<_> = rows.iter().flatten().collect();
        let lengths: Vec<_> = tokens.iter().map(|token| token.count_split_cells(self.syntax.alphabet)).collect();
        let is_cell = |token: &Token| token.text.parse::<usize>().is_ok_and(|number| number <= tokens.len());
        let has_several_cells = tokens.iter().zip(&lengths).any(|(token, &length)| length > 1 && !is_cell(token));
        let has_equal_lengths = lengths.iter().all(|&length| length == lengths[0]);
        has_several_cells && (has_equal_lengths || lengths.iter().sum::<usize>() <= MAX_SINGLE_DIGIT_CELLS)
    }
}

/// Returns true if `token` is a number greater than `max`.
fn exceeds_number(token: &Token, max: usize) -> bool {
    token.text.parse::<usize>().is_ok_and(|number| number > max)
}
