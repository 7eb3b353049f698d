//! Formats values and states. Parsing the output of [`StateSchema::format_state`] yields the same state.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::domain::Domain;
use super::lexer::SEPARATORS;
use super::state_schema::{PartialState, Slot, StateKind, StateSchema, Variable};
use crate::base::text::{escape_control, escape_control_json, is_nonprintable};
use crate::lang::syntax::SourceText;
use crate::lang::value::{Cell, DIRECTIONS, Value};

/// The maximum number of values of an enumerated domain that a message lists.
const MAX_LISTED_VALUES: usize = 30;

/// The initial capacity of a formatted state, in bytes per cell.
const ESTIMATED_BYTES_PER_CELL: usize = 4;

impl StateSchema {
    /// Formats `value` as it appears in a move name.
    pub fn format_value(&self, value: &Value) -> String {
        let mut text = String::new();
        self.append_value(value, &mut text);
        text
    }

    /// Appends the result of [`Self::format_value`] to `text`.
    pub fn append_value(&self, value: &Value, text: &mut String) {
        match value {
            Value::None => text.push_str("none"),
            Value::Bool(boolean) => text.push_str(if *boolean { "true" } else { "false" }),
            Value::Int(number) => text.push_str(number.format_into(&mut NumBuffer::new())),
            Value::Cell(cell) => text.push_str(cell.format_into(&mut NumBuffer::new())),
            Value::Text(string) => text.push_str(string),
            Value::OpaqueSymbol(symbol) => text.push_str(self.alphabet.get_name(*symbol)),
            &Value::Offset(down, right) => match DIRECTIONS.iter().find(|(_, offset)| *offset == (down, right)) {
                Some((name, _)) => text.push_str(name),
                None => write!(text, "({down},{right})").expect("writing to a String cannot fail"),
            },
            Value::Range(..) | Value::List(_) => {
                let Ok(Some(items)) = value.as_sequence() else {
                    // The range exceeds the list length limit.
                    text.push_str("...");
                    return;
                };
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        text.push('+');
                    }
                    self.append_value(&item, text);
                }
            }
        }
    }

    /// Summarizes `domain` for an error message.
    pub fn format_domain(&self, domain: &Domain) -> String {
        match domain {
            Domain::Range { first, last } => format!("{first} to {last}"),
            Domain::Enumerated(values) => {
                let listed_values = values.iter().take(MAX_LISTED_VALUES);
                let names: Vec<_> = listed_values.map(|value| format!("`{}`", self.format_value(value))).collect();
                names.join(", ") + if values.len() > MAX_LISTED_VALUES { ", ..." } else { "" }
            }
        }
    }

    /// Formats `state` on one line, with `/` between rows. If that text has nonprintable characters or would parse as
    /// a different state, the cells are formatted as JSON.
    pub fn format_state(&self, state: &[u32]) -> String {
        let partial_state: PartialState = state.iter().copied().map(Some).collect();
        let mut line = self.format_cells(state);
        self.append_assignments(&partial_state, &mut line);
        if self.cell_count() == 0 || !line.contains(is_nonprintable) && self.round_trips(&line, &partial_state) {
            return line;
        }
        let mut line = self.format_cells_as_json(state);
        self.append_assignments(&partial_state, &mut line);
        line
    }

    fn format_cells(&self, state: &[u32]) -> String {
        let rows = match self.geometry.cells_by_row() {
            // The parser reads a single row in index order, which a numbered shape may permute.
            [_] => &[(0..self.cell_count() as Cell).collect()],
            rows => rows,
        };
        let has_space_symbol = self.alphabet.has_char(' ');
        let cell_separator = if has_space_symbol { "" } else { " " };
        let row_separator = if has_space_symbol { "/" } else { " / " };
        let mut line = String::with_capacity(ESTIMATED_BYTES_PER_CELL * self.cell_count());
        let mut separator = "";
        for row in rows {
            for &cell in row {
                line.push_str(separator);
                line.push_str(&quote_symbol(self.alphabet.get_name(state[cell as usize])));
                separator = cell_separator;
            }
            separator = row_separator;
        }
        line
    }

    /// Formats the cells as a JSON array of rows.
    fn format_cells_as_json(&self, state: &[u32]) -> String {
        let mut rows: Vec<Vec<&str>> = Vec::new();
        for row in self.geometry.cells_by_row() {
            rows.push(row.iter().map(|&cell| self.alphabet.get_name(state[cell as usize])).collect());
        }
        escape_control_json(serde_json::json!(rows).to_string())
    }

    fn append_assignments(&self, state: &[Option<u32>], line: &mut String) {
        for variable in self.iter_specified_variables(state) {
            if !line.is_empty() {
                line.push(' ');
            }
            line.push_str(&self.format_assignment(variable, state));
        }
    }

    /// Renders `state` as a grid with the variables below it, or on one line if the grid would parse as a different
    /// state.
    pub fn render_state(&self, state: &[u32]) -> String {
        let partial_state: PartialState = state.iter().copied().map(Some).collect();
        let grid = self.render_partial_state(&partial_state);
        if self.round_trips(&grid, &partial_state) { grid } else { escape_control(&self.format_state(state)).into() }
    }

    /// Renders `state` as a grid with aligned columns, in which unspecified cells are `?`.
    pub fn render_partial_state(&self, state: &[Option<u32>]) -> String {
        self.render_styled(state, |_, text, separator| format!("{text}{separator}"))
    }

    /// Like [`Self::render_partial_state`], but `apply_style(slots, text, separator)` produces the output for each cell
    /// or variable and for the separator after it.
    pub fn render_styled(
        &self,
        state: &[Option<u32>],
        apply_style: impl Fn(Range<Slot>, &str, &str) -> String,
    ) -> String {
        let format_cell = |cell: Cell| match state[cell as usize] {
            Some(symbol) => escape_control(&quote_symbol(self.alphabet.get_name(symbol))).into_owned(),
            None => "?".into(),
        };
        let separator = if self.alphabet.has_char(' ') { "" } else { " " };
        let mut output = self.geometry.render_styled(format_cell, separator, |cell, text, separator| {
            apply_style(cell as Slot..cell as Slot + 1, text, separator)
        });

        let mut assignments = Vec::new();
        for variable in self.iter_specified_variables(state) {
            let assignment = self.format_assignment(variable, state);
            assignments.push(apply_style(variable.slot_range(), &escape_control(&assignment), ""));
        }
        let assignments = assignments.join(" ");
        if !output.is_empty() && !assignments.is_empty() {
            output.push('\n');
        }
        output + &assignments
    }

    /// Returns true if `text`, a formatted `state`, parses as `state`. Skips the parse if no ambiguity is possible.
    fn round_trips(&self, text: &str, state: &[Option<u32>]) -> bool {
        if self.variables.is_empty() && self.alphabet.has_only_simple_tokens() {
            return true;
        }
        self.parse_state(&SourceText::new("", text), StateKind::Start).is_ok_and(|parsed_state| parsed_state == state)
    }

    /// Iterates over the variables of which `state` specifies at least one slot.
    fn iter_specified_variables(&self, state: &[Option<u32>]) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| state[variable.slot_range()].iter().any(Option::is_some))
    }

    /// Formats `variable` as `name=value,value,...`.
    fn format_assignment(&self, variable: &Variable, state: &[Option<u32>]) -> String {
        let format_slot = |value_index: &Option<u32>| match *value_index {
            Some(index) => quote_token(&self.format_value(&variable.domain.get_value(index))).into_owned(),
            None => "?".into(),
        };
        let values: Vec<_> = state[variable.slot_range()].iter().map(format_slot).collect();
        format!("{}={}", variable.name, values.join(","))
    }
}

/// Quotes `name` if necessary. A single character needs no quotes, because the lexer never treats a symbol as a
/// separator.
fn quote_symbol(name: &str) -> Cow<'_, str> {
    if name.chars().count() == 1 { name.into() } else { quote_token(name) }
}

/// Quotes `text` if the lexer would not read it as one token.
fn quote_token(text: &str) -> Cow<'_, str> {
    let needs_quotes =
        text.is_empty() || text.contains(|c: char| c.is_whitespace() || SEPARATORS.contains(c) || c == '=');
    if needs_quotes { format!("\"{text}\"").into() } else { text.into() }
}
