//! The result of splitting a pack.

use std::ops::Range;

/// The text of one state: a line, or consecutive lines.
pub struct Level {
    /// The first line of `text` in the pack, counted from 1.
    pub line_number: usize,
    pub text: String,
    pub title: Option<String>,
}

impl Level {
    pub fn from_line(line_number: usize, text: String) -> Self {
        Self { line_number, text, title: None }
    }

    /// Appends `line`, which must be the next line of the pack.
    pub(super) fn append_line(&mut self, line: &str) {
        self.text.push('\n');
        self.text.push_str(line);
    }

    /// Returns the numbers of the lines of the pack that this level occupies.
    pub(super) fn get_line_numbers(&self) -> Range<usize> {
        self.line_number..self.line_number + self.text.split('\n').count()
    }
}
