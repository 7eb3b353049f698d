//! Splits a pack into levels, one line at a time, so that a caller can use each level as soon as it is complete.

use super::layout::{Layout, LineShape, Row, Sizing};
use super::level::Level;
use super::notes::{Note, NoteParser};
use super::titles::TitleAssigner;
use crate::lang::definition::{BoardSize, Definition, IgnoredBlock, Overrides};
use crate::lang::schema::{StateKind, StateSchema};

pub struct LevelSplitter<'a> {
    layout: Layout<'a>,
    note_parser: NoteParser<'a>,
    titles: TitleAssigner,
    /// The consecutive rows that belong to no level yet.
    rows: Vec<Row>,
    /// Whether `rows` end with variables, after which no row can follow.
    has_variables: bool,
    /// The headings since the last level, and the blank lines after each. They are notes only if a picture follows.
    headings: Vec<Level>,
    /// The ignored block that has not ended yet, and its lines after the first.
    open_block: Option<(&'a IgnoredBlock, Vec<Level>)>,
    has_notes: bool,
}

impl<'a> LevelSplitter<'a> {
    /// Creates a splitter for states of `kind`.
    ///
    /// `schema` is that of `definition` with `overrides`, or the default schema if it cannot be inferred.
    /// `is_valid_state` must return whether the puzzle accepts a text as a state. It is called only in case of doubt.
    pub fn new(
        definition: &'a Definition,
        overrides: &Overrides,
        schema: &'a StateSchema,
        kind: StateKind,
        is_valid_state: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let sizing = Sizing::infer(definition, overrides, schema, kind);
        let is_alphabet_closed = schema.alphabet.len() > 0
            && definition.input.extra_symbols.is_none()
            && definition.board.as_ref().is_some_and(|board| {
                board.symbols.is_some() || !matches!(board.size, BoardSize::FromStart) && schema.alphabet.len() > 1
            });
        let syntax = &definition.input.pack_syntax;
        Self {
            layout: Layout::new(sizing, definition, schema, is_valid_state),
            note_parser: NoteParser { syntax, alphabet: &schema.alphabet, is_alphabet_closed },
            titles: TitleAssigner::default(),
            rows: Vec::new(),
            has_variables: false,
            headings: Vec::new(),
            open_block: None,
            has_notes: false,
        }
    }

    /// Consumes the next line of the pack. `text` has no line terminator, and `line_number` counts from 1.
    pub fn push_line(&mut self, line_number: usize, text: String) {
        let line = Level::from_line(line_number, text);
        let ignored_blocks = &self.note_parser.syntax.ignored_blocks;
        if let Some((block, _)) = self.open_block
            && block.to.is_match(&line.text)
        {
            self.open_block = None;
        } else if let Some(block) = ignored_blocks.iter().find(|block| block.from.is_match(&line.text)) {
            self.cancel_open_block();
            self.push_note(Note::Ignored);
            self.open_block = Some((block, Vec::new()));
        } else if let Some((_, lines)) = &mut self.open_block {
            lines.push(line);
        } else {
            self.push_unignored_line(line);
        }
    }

    /// Finishes the levels that need no further line. Call this before blocking on input.
    pub fn flush(&mut self) {
        if self.has_variables || self.layout.is_finished(&self.rows) {
            self.finish_rows();
        }
        self.titles.flush();
    }

    /// Finishes all levels at the end of the pack.
    pub fn finish(&mut self) {
        self.cancel_open_block();
        self.finish_rows();
        self.convert_headings_to_levels();
        self.titles.finish();
    }

    /// Removes and returns the finished levels.
    pub fn take_levels(&mut self) -> Vec<Level> {
        std::mem::take(&mut self.titles.finished_levels)
    }

    /// Returns true if a line so far was neither blank nor part of a level.
    pub fn has_notes(&self) -> bool {
        self.has_notes
    }

    pub(super) fn sizing(&self) -> Sizing {
        self.layout.sizing
    }

    /// Reads the lines of an ignored block that has no end as ordinary lines, so that it cannot hide levels.
    fn cancel_open_block(&mut self) {
        let Some((_, lines)) = self.open_block.take() else { return };
        for line in lines {
            self.push_unignored_line(line);
        }
    }

    fn push_unignored_line(&mut self, line: Level) {
        match self.note_parser.parse_note(&line.text) {
            Some(Note::Blank) if !self.headings.is_empty() => self.headings.push(line),
            Some(Note::Blank) if self.layout.is_lone_size_line(&self.rows) => {
                self.rows[0].lines.append_line(&line.text)
            }
            Some(note) => self.push_note(note),
            None if self.is_heading(&line.text) => self.push_heading(line),
            None => match self.layout.classify_line(&line.text, &self.rows) {
                LineShape::WholeState if self.layout.is_size_line_of(&self.rows, &line.text) => {
                    let mut level = self.rows.remove(0).lines;
                    level.append_line(&line.text);
                    self.titles.push_level(level);
                }
                LineShape::WholeState => {
                    self.finish_rows();
                    self.convert_headings_to_levels();
                    self.titles.push_level(line);
                }
                LineShape::Row { cell_count, has_variables } => {
                    self.push_row(Row { lines: line, cell_count });
                    self.has_variables |= has_variables;
                }
            },
        }
    }

    fn is_heading(&self, line: &str) -> bool {
        self.layout.sizing != Sizing::SingleRow && (self.note_parser.is_heading(line) || self.layout.is_label(line))
    }

    fn push_note(&mut self, note: Note) {
        self.finish_rows();
        self.convert_headings_to_notes();
        self.has_notes |= !matches!(note, Note::Blank);
        self.titles.push_note(note);
    }

    fn push_heading(&mut self, line: Level) {
        let is_below_picture = !self.rows.is_empty();
        self.finish_rows();
        self.headings.push(line);
        if is_below_picture {
            self.convert_headings_to_notes();
        }
    }

    fn push_row(&mut self, row: Row) {
        self.convert_headings_to_notes();
        if self.has_variables && row.cell_count > 0 || self.layout.starts_next_state(&self.rows, &row.lines.text) {
            self.finish_rows();
        }
        match self.rows.last_mut() {
            Some(last_row) if row.cell_count == 0 || last_row.cell_count == 0 => {
                last_row.lines.append_line(&row.lines.text);
                last_row.cell_count += row.cell_count;
            }
            _ => self.rows.push(row),
        }
    }

    fn finish_rows(&mut self) {
        self.has_variables = false;
        let rows = std::mem::take(&mut self.rows);
        match &rows[..] {
            [] => {}
            [row] if is_horizontal_rule(&row.lines.text) => self.has_notes = true,
            _ => {
                for level in self.layout.split_rows(rows) {
                    self.titles.push_level(level);
                }
            }
        }
    }

    fn convert_headings_to_notes(&mut self) {
        for line in self.headings.drain(..) {
            self.has_notes = true;
            self.titles.push_note(match line.text.trim() {
                "" => Note::Blank,
                text => Note::Text(text.into()),
            });
        }
    }

    /// Turns each heading into a level of its own, which the state parser then rejects.
    fn convert_headings_to_levels(&mut self) {
        for line in self.headings.drain(..) {
            if line.text.trim().is_empty() {
                self.titles.push_note(Note::Blank);
            } else {
                self.titles.push_level(line);
            }
        }
    }
}

/// Returns true if `line` repeats one character that is commonly used to draw a line between sections.
fn is_horizontal_rule(line: &str) -> bool {
    const MIN_LEN: usize = 3;
    let text = line.trim();
    text.len() >= MIN_LEN && ['-', '=', '_', '*', '~'].iter().any(|&c| text.trim_start_matches(c).is_empty())
}
