//! Decides which lines are whole states, and how a run of the other lines divides into states.

use foldhash::HashSet;

use super::level::Level;
use crate::lang::definition::{BoardSize, Definition, GoalSpec, Overrides};
use crate::lang::schema::{StateKind, StateSchema, StateSyntax, StateTokens, has_size_line_form};
use crate::lang::syntax::SourceText;

/// The built-in names that imply more than one row.
const VERTICAL_NAMES: [&str; 10] =
    ["rows", "row", "col", "up", "down", "dirs", "diagonals", "knight", "neighbors", "region"];
/// A line with this many distinct symbols is a whole permutation, as a row would imply a board too large to solve.
const MIN_DISTINCT_FOR_PERMUTATION: usize = 9;
/// A line with as many cells as the file's picture is folded if it has this many distinct symbols, unlike a wall.
const MIN_DISTINCT_FOR_FOLDING: usize = 4;
/// A line with fewer cells is more likely a row than a state, even if it is a valid state.
const MIN_CELLS_FOR_SEPARATE_LINE: usize = 5;
/// A shorter line that is a valid square board is more likely a row of a picture.
const MIN_CELLS_FOR_FOLDED_SQUARE: usize = 9;

/// What determines the number of rows of a state.
#[derive(Clone, Copy, PartialEq)]
pub enum Sizing {
    /// A state has at most one row, so each line is a state.
    SingleRow,
    /// Every state has the size of the schema.
    Fixed,
    /// The schema has a default size, but a start can set the parameters that determine it.
    Parameterized,
    /// The start is as large as it is written.
    FromStart,
}

pub enum LineShape {
    /// A state by itself, which may be invalid.
    WholeState,
    /// A part of a picture. `cell_count` is 0 for a line that has only brackets or only variables.
    Row { cell_count: usize, has_variables: bool },
}

/// One row of a picture, with any adjacent lines that have no cells.
pub struct Row {
    pub lines: Level,
    pub cell_count: usize,
}

pub struct Layout<'a> {
    pub sizing: Sizing,
    definition: &'a Definition,
    /// The schema for the start of the puzzle file.
    schema: &'a StateSchema,
    is_valid_state: &'a dyn Fn(&str) -> bool,
}

impl Sizing {
    /// Returns the sizing of the states of `kind`. `schema` is that of `definition` with `overrides`.
    pub fn infer(definition: &Definition, overrides: &Overrides, schema: &StateSchema, kind: StateKind) -> Self {
        let Some(board) = &definition.board else { return Self::SingleRow };
        if schema.geometry.row_count <= 1 {
            return Self::SingleRow;
        }
        if kind == StateKind::Goal {
            return Self::Fixed;
        }
        if !matches!(board.size, BoardSize::FromStart) {
            return if definition.input.size.has_unset(overrides) { Self::Parameterized } else { Self::Fixed };
        }
        // Without a state to measure, the geometry of `schema` is a placeholder.
        let has_state = definition.start.is_some()
            || definition.goals.iter().chain(&overrides.goals).any(|goal| matches!(goal, GoalSpec::State(_)));
        if has_state || definition.collect_used_names().iter().any(|name| VERTICAL_NAMES.contains(&name.as_str())) {
            Self::FromStart
        } else {
            Self::SingleRow
        }
    }
}

impl<'a> Layout<'a> {
    /// `is_valid_state` must return whether the puzzle accepts a text as a state. It is called only in case of doubt.
    pub fn new(
        sizing: Sizing,
        definition: &'a Definition,
        schema: &'a StateSchema,
        is_valid_state: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        Self { sizing, definition, schema, is_valid_state }
    }

    /// Classifies `line`, which follows `previous_rows` of an unfinished picture.
    pub fn classify_line(&self, line: &str, previous_rows: &[Row]) -> LineShape {
        if self.sizing == Sizing::SingleRow && self.may_be_size_line(line) && !(self.is_valid_state)(line) {
            return LineShape::Row { cell_count: 1, has_variables: false };
        }
        if self.is_obviously_whole(line) {
            return LineShape::WholeState;
        }
        // A picture may span several lines with row separators. Only `input.require` can tell those from whole states.
        if self.has_row_separator(line) && !self.has_start_conditions() && previous_rows.is_empty() {
            return LineShape::WholeState;
        }
        let source = SourceText::new("", line);
        let source = self.definition.decode_rows(source.clone()).unwrap_or(source);
        let Some(tokens) = self.tokenize_line(&source) else {
            if self.sizing == Sizing::Fixed && previous_rows.is_empty() {
                return LineShape::WholeState;
            }
            return LineShape::Row { cell_count: line.len(), has_variables: false };
        };
        let cell_count = tokens.cell_token_count();
        let has_variables = tokens.has_assignments();
        let is_whole = if cell_count == 0 {
            has_variables && previous_rows.is_empty()
        } else if self.sizing == Sizing::Fixed {
            cell_count >= self.schema.cell_count() || !self.is_plausible_row(&tokens, previous_rows)
        } else {
            tokens.grid_dimensions().is_some() && !self.has_row_separator(line)
                || self.is_folded(&tokens, previous_rows)
        };
        if is_whole { LineShape::WholeState } else { LineShape::Row { cell_count, has_variables } }
    }

    /// Returns true if `rows` need no further line: they are pictures of the declared size, one row of the wrong length,
    /// or end with a whole state that has row separators.
    pub fn is_finished(&self, rows: &[Row]) -> bool {
        if let Some(Row { lines, .. }) = rows.last()
            && self.has_row_separator(&lines.text)
        {
            return (self.is_valid_state)(&lines.text);
        }
        let is_invalid = self.sizing == Sizing::Fixed && matches!(rows, [_]) && self.count_matching_rows(rows) == 0;
        is_invalid || self.schema.variables.is_empty() && self.has_declared_size(rows)
    }

    /// Returns true if `rows` are only the size line of `line`, which is a whole state.
    pub fn is_size_line_of(&self, rows: &[Row], line: &str) -> bool {
        matches!(rows, [row] if self.may_be_size_line(&row.lines.text)
            && (self.is_valid_state)(&format!("{}\n{line}", row.lines.text)))
    }

    /// Returns true if `line` starts with a capitalized word and fits neither the fixed board nor a row of it.
    ///
    /// This recognizes a heading such as `Card 12` in a puzzle in which any letter can be a symbol.
    pub fn is_label(&self, line: &str) -> bool {
        let text = line.trim();
        let [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', ..] = text.as_bytes() else { return false };
        let char_count = text.chars().count();
        self.sizing == Sizing::Fixed
            && self.schema.alphabet.has_single_char_symbols()
            && char_count < self.schema.cell_count()
            && (text.contains(' ') && !self.schema.alphabet.has_char(' ')
                || self.schema.geometry.cells_by_row().iter().all(|cells| cells.len() < char_count))
    }

    /// Returns true if `rows` are one number, which may be the size of a picture that follows after a blank line.
    pub fn is_lone_size_line(&self, rows: &[Row]) -> bool {
        matches!(rows, [Row { lines, cell_count: 1 }] if self.sizing != Sizing::SingleRow && self.may_be_size_line(&lines.text))
    }

    /// Returns true if `line` is the size line of the next state, because `rows` are a state with a size line.
    pub fn starts_next_state(&self, rows: &[Row], line: &str) -> bool {
        if !self.may_be_size_line(line) {
            return false;
        }
        let [first, .., last] = rows else { return self.sizing == Sizing::SingleRow };
        first.cell_count != last.cell_count
            && self.may_be_size_line(&first.lines.text)
            && (self.is_valid_state)(&join_rows(rows))
    }

    fn may_be_size_line(&self, line: &str) -> bool {
        let has_declared_size =
            self.definition.board.as_ref().is_some_and(|board| !matches!(board.size, BoardSize::FromStart));
        has_declared_size && has_size_line_form(line)
    }

    /// Divides consecutive `rows` into states.
    pub fn split_rows(&self, rows: Vec<Row>) -> Vec<Level> {
        let rows_per_state = self.count_rows_per_state(&rows);
        let mut levels: Vec<Level> = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            match levels.last_mut() {
                Some(level) if index % rows_per_state > 0 => level.append_line(&row.lines.text),
                _ => levels.push(row.lines),
            }
        }
        levels
    }

    fn count_rows_per_state(&self, rows: &[Row]) -> usize {
        let declared_row_count = self.schema.geometry.cells_by_row().len();
        if self.are_separate_states(rows) || self.are_folded_squares(rows) {
            return 1;
        }
        if self.sizing == Sizing::Fixed {
            // One excess row is an error in the picture, or a header above it.
            let has_several = rows.len() > declared_row_count + 1 && self.count_matching_rows(rows) > 0;
            return if has_several { declared_row_count } else { rows.len() };
        }
        if self.has_declared_size(rows) { declared_row_count } else { rows.len() }
    }

    /// Returns true if `rows` are not a valid picture, but each is written as a state or meets `input.require`.
    fn are_separate_states(&self, rows: &[Row]) -> bool {
        if rows.len() < 2 {
            return false;
        }
        let is_state = |row: &Row| {
            let text = row.lines.text.trim();
            self.sizing != Sizing::Fixed
                && row.cell_count >= MIN_CELLS_FOR_SEPARATE_LINE
                && self.has_start_conditions()
                && text.chars().any(|c| !text.starts_with(c))
                && (self.is_valid_state)(&row.lines.text)
        };
        if !rows.iter().all(|row| self.has_row_separator(&row.lines.text) || is_state(row)) {
            return false;
        }
        !(self.is_valid_state)(&join_rows(rows))
    }

    /// Returns true if each of `rows` lists all cells of a square board, and is not a row of one picture.
    fn are_folded_squares(&self, rows: &[Row]) -> bool {
        let Some(Row { lines, cell_count }) = rows.first() else { return false };
        let digit_count = lines.text.bytes().filter(u8::is_ascii_digit).count();
        if self.sizing != Sizing::Parameterized || rows.len() < 2 {
            return false;
        }
        if digit_count.max(*cell_count) >= MIN_CELLS_FOR_FOLDED_SQUARE {
            return rows.len() != *cell_count && (self.is_valid_state)(&lines.text);
        }
        rows.iter().all(|row| (self.is_valid_state)(&row.lines.text)) && !(self.is_valid_state)(&join_rows(rows))
    }

    /// Returns true if `rows` are one or more pictures of the size that the puzzle file declares.
    fn has_declared_size(&self, rows: &[Row]) -> bool {
        self.sizing != Sizing::FromStart
            && rows.len().is_multiple_of(self.schema.geometry.cells_by_row().len())
            && self.count_matching_rows(rows) == rows.len()
    }

    /// Returns the number of `rows` that have the length of the corresponding row of the board.
    fn count_matching_rows(&self, rows: &[Row]) -> usize {
        let is_padded = self.schema.alphabet.has_char(' ');
        let pairs = rows.iter().zip(self.schema.geometry.cells_by_row().iter().cycle());
        pairs.filter(|(row, cells)| is_padded || row.cell_count == cells.len()).count()
    }

    /// Returns true only if `line` is a whole state. A conservative test that does not allocate.
    fn is_obviously_whole(&self, line: &str) -> bool {
        let alphabet = &self.schema.alphabet;
        let cell_count = self.schema.cell_count();
        if self.sizing == Sizing::SingleRow {
            return true;
        }
        if line.contains(['=', '[', '"']) {
            return false;
        }
        let count_words = || if alphabet.has_char(' ') { 0 } else { line.split_ascii_whitespace().count() };
        let count_chars = || line.bytes().filter(u8::is_ascii_alphanumeric).count();
        match self.sizing {
            Sizing::Fixed => {
                count_words() >= cell_count || count_chars() >= cell_count && alphabet.has_single_char_symbols()
            }
            Sizing::Parameterized if count_words() == cell_count => true,
            Sizing::Parameterized if count_chars() == cell_count && alphabet.has_single_char_symbols() => true,
            _ => line.trim().trim_matches('/').contains('/') && !alphabet.has_char('/'),
        }
    }

    fn tokenize_line<'t>(&self, source: &'t SourceText) -> Option<StateTokens<'t>> {
        let cell_count = (self.sizing == Sizing::Fixed).then(|| self.schema.cell_count());
        let variable_names: Vec<_> = self.definition.vars.keys().map(String::as_str).collect();
        let StateSchema { alphabet, input, .. } = self.schema;
        let syntax = StateSyntax { alphabet, cell_count, variable_names: &variable_names, input };
        StateTokens::tokenize_state(source, syntax).ok()
    }

    /// Returns true if `tokens`, which are too few for the fixed board, are a row rather than an invalid state.
    fn is_plausible_row(&self, tokens: &StateTokens, previous_rows: &[Row]) -> bool {
        let board_rows = self.schema.geometry.cells_by_row();
        let cell_count = tokens.cell_token_count();
        if !previous_rows.len().is_multiple_of(board_rows.len()) || cell_count == board_rows[0].len() {
            return true;
        }
        let is_symbol = |text: &str| self.schema.parse_symbol(text, StateKind::Goal).is_ok();
        let symbol_count = tokens.iter_cell_tokens().filter(|token| is_symbol(&token.text)).count();
        let is_short = cell_count <= self.schema.cell_count().div_ceil(2) || self.schema.alphabet.has_char(' ');
        is_short && 2 * symbol_count > cell_count
    }

    /// Returns true if the single row of `tokens` lists all cells of a board of several rows.
    fn is_folded(&self, tokens: &StateTokens, previous_rows: &[Row]) -> bool {
        let has_default_size = tokens.cell_token_count() == self.schema.cell_count();
        let count_distinct = || tokens.iter_cell_tokens().map(|token| &token.text).collect::<HashSet<_>>().len();
        if self.sizing == Sizing::Parameterized {
            return has_default_size || count_distinct() >= MIN_DISTINCT_FOR_PERMUTATION;
        }
        has_default_size
            && previous_rows.is_empty()
            && count_distinct() >= MIN_DISTINCT_FOR_FOLDING.min(self.schema.alphabet.len()).max(2)
    }

    fn has_start_conditions(&self) -> bool {
        !self.definition.input.conditions.is_empty()
    }

    fn has_row_separator(&self, line: &str) -> bool {
        line.contains(|c| self.definition.input.pack_syntax.is_row_separator(c))
    }
}

fn join_rows(rows: &[Row]) -> String {
    rows.iter().map(|row| row.lines.text.as_str()).collect::<Vec<_>>().join("\n")
}
