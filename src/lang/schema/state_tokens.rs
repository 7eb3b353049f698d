//! A tokenized state: rows of cell tokens followed by `name=values` assignments. No token is resolved to a value yet.

use std::ops::Range;

use super::alphabet::Alphabet;
use super::geometry::Geometry;
use super::json::{JsonCells, parse_json_array, tokenize_json};
use super::lexer::{
    BYTE_ORDER_MARK, Row, RowLengths, Token, find_assignment_names, tokenize_char_rows, tokenize_chars,
    tokenize_separated_rows,
};
use super::prefix::{IndexMark, SizeLine, find_index_mark, starts_with_index};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::input_limits;
use crate::base::text::pluralize;
use crate::lang::definition::InputSpec;
use crate::lang::syntax::SourceText;
use crate::lang::value::{Cell, Value};

/// The parts of a schema that determine how text is tokenized.
#[derive(Clone, Copy)]
pub struct StateSyntax<'a> {
    /// May be incomplete during schema inference.
    pub alphabet: &'a Alphabet,
    /// `None` if the size is not known yet.
    pub cell_count: Option<usize>,
    pub variable_names: &'a [&'a str],
    pub input: &'a InputSpec,
}

pub struct StateTokens<'a> {
    pub source: &'a SourceText,
    pub(super) rows: Vec<Row>,
    /// Whether the tokens are arranged in grid rows. Otherwise they form one list in cell index order.
    pub(super) is_grid: bool,
    /// Whether short rows are padded: with spaces if the space is a symbol, and otherwise with the blank.
    is_padded: bool,
    /// Whether text was skipped to match the cell count: a size line, an index, or what `input.extract` omits.
    has_skipped_text: bool,
    pub(super) assignments: Vec<Assignment>,
}

/// `name=value,value,...`
pub(super) struct Assignment {
    pub name: Token,
    pub values: Vec<Token>,
}

impl<'a> StateTokens<'a> {
    /// Tokenizes `source`. `input.extract` applies unless the whole text has exactly the cells of the board.
    pub fn tokenize_state(source: &'a SourceText, syntax: StateSyntax) -> Result<Self> {
        let result = Self::tokenize_range(source, 0..source.text.len(), syntax);
        let is_complete = result.as_ref().is_ok_and(|tokens| Some(tokens.cell_token_count()) == syntax.cell_count);
        if !is_complete && let Some(range) = syntax.input.find_state_range(&source.text) {
            return Ok(Self { has_skipped_text: true, ..Self::tokenize_range(source, range, syntax)? });
        }
        result
    }

    fn tokenize_range(source: &'a SourceText, range: Range<usize>, syntax: StateSyntax) -> Result<Self> {
        let mut tokens = Self::tokenize_words(source, range, syntax)?;
        if Some(count_cells(&tokens.rows, syntax)) != syntax.cell_count {
            tokens.skip_prefix(syntax);
        }
        if should_split_into_chars(&tokens.rows, syntax) {
            tokens.split_into_chars(syntax.alphabet);
        }
        Ok(tokens)
    }

    /// Tokenizes `source.text[range]`. Cells that are written without separators remain one token.
    pub(super) fn tokenize_words(source: &'a SourceText, range: Range<usize>, syntax: StateSyntax) -> Result<Self> {
        let StateSyntax { alphabet, cell_count, variable_names, input } = syntax;
        let text = &source.text[..range.end];
        // An unknown name also starts an assignment, so that it can be reported, unless `=` could be a cell.
        let mut name_ranges = find_assignment_names(text, |name| {
            variable_names.contains(&name) || !variable_names.is_empty() && !alphabet.has_char('=')
        });
        name_ranges.retain(|name_range| name_range.start >= range.start);
        let cells_start = text.len() - text[range.start..].trim_start_matches(BYTE_ORDER_MARK).len();
        let cells_end = name_ranges.first().map_or(text.len(), |name_range| name_range.start);

        let has_space_symbol = alphabet.has_char(' ');
        let add_span = |error: Diagnostic| error.with_span(&source.span);
        let mut is_grid = false;
        let rows;
        if let Some(items) = parse_json_array(&text[cells_start..cells_end], alphabet).map_err(add_span)? {
            JsonCells { rows, is_grid } = tokenize_json(&items, source, alphabet, cell_count).map_err(add_span)?;
        } else if has_space_symbol {
            // The spaces before the first assignment are a separator, not cells.
            let end = if name_ranges.is_empty() { text.len() } else { text[..cells_end].trim_end_matches(' ').len() };
            rows = tokenize_char_rows(text, cells_start..end.max(cells_start), alphabet);
        } else {
            let row_lengths = if input.pads_rows { RowLengths::Padded } else { RowLengths::Equal };
            rows = tokenize_separated_rows(source, cells_start..cells_end, alphabet, row_lengths)?;
        }
        Ok(Self {
            source,
            is_grid: is_grid || rows.len() > 1,
            rows,
            is_padded: has_space_symbol || input.pads_rows,
            has_skipped_text: false,
            assignments: tokenize_assignments(source, &name_ranges, range.end)?,
        })
    }

    /// Removes a size line or an index, if exactly the cells of the board remain.
    fn skip_prefix(&mut self, syntax: StateSyntax) {
        let Some(cell_count) = syntax.cell_count.filter(|_| !self.is_padded) else { return };
        if SizeLine::parse(&self.rows).is_some_and(|size_line| size_line.matches_cell_count(cell_count))
            && count_cells(&self.rows[1..], syntax) == cell_count
        {
            self.rows.remove(0);
            self.is_grid = self.rows.len() > 1;
            self.has_skipped_text = true;
        } else if syntax.input.has_index_column && starts_with_index(&self.rows, &self.source.text, syntax.alphabet) {
            let index = self.rows[0].remove(0);
            self.has_skipped_text = count_cells(&self.rows, syntax) == cell_count;
            if !self.has_skipped_text {
                self.rows[0].insert(0, index);
            }
        }
    }

    /// Replaces each cell token that is not atomic with one token per character.
    fn split_into_chars(&mut self, alphabet: &Alphabet) {
        for row in &mut self.rows {
            for token in std::mem::take(row) {
                if token.is_atomic(alphabet) {
                    row.push(token);
                } else if token.range.len() == token.text.len() {
                    row.extend(tokenize_chars(&token.text, token.range.start, alphabet));
                } else {
                    // The range is not that of the token's own text, so its characters have no offsets.
                    let char_tokens = tokenize_chars(&token.text, 0, alphabet);
                    row.extend(char_tokens.map(|char_token| Token { range: token.range.clone(), ..char_token }));
                }
            }
        }
    }

    /// Returns true if the text has nothing but cells, so that it has the same cells for a board of any size.
    pub fn has_only_cells(&self) -> bool {
        let index_mark = self.rows.first().and_then(|row| find_index_mark(row, &self.source.text));
        !self.has_skipped_text && index_mark.is_none_or(|mark| mark == IndexMark::Unmarked)
    }

    /// Returns true if the cells are arranged in several rows and several columns.
    pub fn is_picture(&self) -> bool {
        self.rows.len() > 1 && self.rows[0].len() > 1
    }

    pub fn iter_cell_tokens(&self) -> impl Iterator<Item = &Token> {
        self.rows.iter().flatten()
    }

    pub fn has_assignments(&self) -> bool {
        !self.assignments.is_empty()
    }

    pub fn cell_token_count(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// Returns `(row_count, column_count)`, or `None` if the tokens are not arranged as a grid.
    pub fn grid_dimensions(&self) -> Option<(usize, usize)> {
        if !self.is_grid {
            return None;
        }
        let mut row_lengths = self.rows.iter().map(Vec::len);
        let column_count = if self.is_padded { row_lengths.max()? } else { row_lengths.next()? };
        Some((self.rows.len(), column_count))
    }

    pub fn get_token_span(&self, token: &Token) -> Span {
        self.source.get_span(token.range.clone())
    }

    /// Returns the span of `row`, or that of the whole state if `row` is empty.
    pub(super) fn get_row_span(&self, row: &[Token]) -> Span {
        match (row.first(), row.last()) {
            (Some(first), Some(last)) => self.source.get_span(first.range.start..last.range.end),
            _ => self.source.span.clone(),
        }
    }

    /// Returns the token of each cell in index order, or `None` for a cell that pads a short row. Fails if the rows
    /// do not match `geometry`.
    pub(super) fn map_tokens_to_cells(&self, geometry: &Geometry) -> Result<Vec<Option<&Token>>> {
        input_limits::MAX_CELLS
            .check_value(self.cell_token_count())
            .map_err(|error| error.with_span(&self.source.span))?;
        // A list with one cell on each line is in index order, unless the board is a single column.
        if self.rows.len() == geometry.cell_count()
            && geometry.column_count > 1
            && self.rows.iter().all(|row| row.len() == 1)
        {
            return Ok(self.iter_cell_tokens().map(Some).collect());
        }
        let cell_rows = if self.rows.len() > 1 || self.is_grid && geometry.cells_by_row().len() == 1 {
            geometry.cells_by_row()
        } else {
            &[(0..geometry.cell_count() as Cell).collect()]
        };
        if cell_rows.len() != self.rows.len() {
            let row_count = pluralize(self.rows.len(), "row");
            let message = format!("this picture has {row_count}, but the board has {}", cell_rows.len());
            // Point at the first excess row, if there is one.
            let row = self.rows.get(cell_rows.len()).or(self.rows.first());
            return Err(self.get_row_span(row.map_or(&[], Vec::as_slice)).create_error(message));
        }

        let allows_padding = self.is_padded && (self.is_grid || geometry.row_count == 1);
        let mut tokens_by_cell = vec![None; geometry.cell_count()];
        for (row, cells) in self.rows.iter().zip(cell_rows) {
            let has_valid_length = row.len() == cells.len()
                || allows_padding && row.iter().skip(cells.len()).all(|token| token.text == " ");
            if !has_valid_length {
                let actual = pluralize(row.len(), "cell");
                let expected = cells.len();
                let message = if cell_rows.len() > 1 {
                    format!("this row has {actual}, but the board's has {expected}")
                } else {
                    format!("this state has {actual}, but the board has {expected}")
                };
                return Err(self.get_row_span(row).create_error(message));
            }
            for (&cell, token) in cells.iter().zip(row) {
                tokens_by_cell[cell as usize] = Some(token);
            }
        }
        Ok(tokens_by_cell)
    }
}

/// Returns the number of cells in `rows`, after splitting the tokens if they appear to be run together.
fn count_cells(rows: &[Row], syntax: StateSyntax) -> usize {
    if should_split_into_chars(rows, syntax) {
        return count_split_cells(rows, syntax.alphabet);
    }
    rows.iter().map(Vec::len).sum()
}

fn count_split_cells(rows: &[Row], alphabet: &Alphabet) -> usize {
    rows.iter().flatten().map(|token| token.count_split_cells(alphabet)).sum()
}

/// Returns true if the cells in `rows` appear to be written without separators, as in `123/456`.
fn should_split_into_chars(rows: &[Row], syntax: StateSyntax) -> bool {
    let alphabet = syntax.alphabet;
    let has_one_token_per_row = rows.iter().all(|row| row.len() <= 1);
    let Some(cell_count) = syntax.cell_count else {
        return has_one_token_per_row && alphabet.has_single_char_symbols();
    };
    if rows.iter().map(Vec::len).sum::<usize>() >= cell_count {
        return false;
    }
    if !alphabet.has_single_char_symbols() {
        // The longer symbols can still be written with aliases of one character.
        let is_run = |token: &Token| !token.is_atomic(alphabet) && alphabet.has_every_char(&token.text);
        return rows.iter().flatten().all(is_run) && count_split_cells(rows, alphabet) == cell_count;
    }
    // If the alphabet is incomplete, `10 11` may be too few multi-character symbols. Separated tokens are therefore
    // split only if their characters fit on the board.
    has_one_token_per_row || count_split_cells(rows, alphabet) <= cell_count
}

/// Tokenizes the assignments whose names are at `name_ranges`. The values of each extend to the next name, and those of
/// the last to the byte offset `end`.
fn tokenize_assignments(source: &SourceText, name_ranges: &[Range<usize>], end: usize) -> Result<Vec<Assignment>> {
    let mut assignments = Vec::new();
    if name_ranges.is_empty() {
        return Ok(assignments);
    }
    let text = &source.text;
    // Declaring `/` as a symbol prevents it from separating values.
    let alphabet = Alphabet::new([Value::from_text("/")], &[]);
    for (index, name_range) in name_ranges.iter().enumerate() {
        let equals_offset = name_range.end + text[name_range.end..].find('=').expect("an `=` follows each name");
        let values_end = name_ranges.get(index + 1).map_or(end, |next_range| next_range.start);
        let values =
            tokenize_separated_rows(source, equals_offset + 1..values_end, &alphabet, RowLengths::Equal)?.concat();
        let name = Token { text: text[name_range.clone()].into(), range: name_range.clone(), is_quoted: false };
        assignments.push(Assignment { name, values });
    }
    Ok(assignments)
}
