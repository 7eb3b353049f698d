//! Reduces the start and the goals of a run, which may be packs, to the text of one state each.

use std::ops::Range;

use super::layout::Sizing;
use super::level::Level;
use super::splitter::LevelSplitter;
use crate::base::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::base::monitor::ResourceMonitor;
use crate::base::text::pluralize;
use crate::lang::definition::{Definition, GoalSpec, Overrides, StateSpec};
use crate::lang::instance::Instance;
use crate::lang::schema::{StateKind, StateSchema};
use crate::lang::syntax::SourceText;

/// The number of levels that are loaded to tell a pack from one invalid state.
const MAX_SAMPLED_LEVELS: usize = 8;

pub struct SelectedLevel {
    /// The overrides, with states that the state parser can read.
    pub overrides: Overrides,
    /// The title of the start.
    pub title: Option<String>,
}

/// A text and its levels.
struct Pack<'a> {
    source: &'a SourceText,
    levels: Vec<Level>,
    /// The byte range of each line of `source`, without its `\n`.
    line_ranges: Vec<Range<usize>>,
    has_notes: bool,
    sizing: Sizing,
    /// The row count of the board if no start determines it.
    default_row_count: usize,
    has_space_symbol: bool,
    /// Whether rows may be empty, so that a blank line may be inside a state.
    pads_rows: bool,
}

/// Selects level `overrides.level` of the start, removes the notes around the start and each goal, and decodes them.
///
/// Fails if the start holds several levels and `overrides.level` is `None`.
pub fn select_level(
    definition: &Definition,
    overrides: &Overrides,
    monitor: &ResourceMonitor,
) -> Result<SelectedLevel> {
    let mut selected = Overrides { start: None, goals: Vec::new(), level: None, ..overrides.clone() };
    let mut title = None;
    // The goals are decoded first, because a start cannot be loaded with a goal that the state parser cannot read.
    for goal in &overrides.goals {
        selected.goals.push(match goal {
            GoalSpec::State(StateSpec::Text(source)) => {
                let mut text = convert_line_ends(source);
                if has_several_lines(&text) {
                    let unmodified = Overrides { goals: Vec::new(), ..selected.clone() };
                    text = Pack::split(&text, definition, &unmodified, monitor).remove_notes();
                }
                GoalSpec::State(StateSpec::Text(definition.decode_rows(text)?))
            }
            goal => goal.clone(),
        });
    }
    selected.start = match &overrides.start {
        Some(StateSpec::Text(source)) => {
            let mut text = convert_line_ends(source);
            if has_several_lines(&text) || overrides.level.is_some() {
                let pack = Pack::split(&text, definition, &selected, monitor);
                let is_valid = |text: &str| is_valid_state(definition, &selected, StateKind::Start, text, monitor);
                (text, title) = pack.select_state(overrides.level, is_valid)?;
            }
            Some(StateSpec::Text(definition.decode_rows(text)?))
        }
        _ if overrides.level.is_some() => {
            let error = Diagnostic::new("a level is selected, but no pack is given");
            return Err(error.with_kind(DiagnosticKind::MissingPack));
        }
        start => start.clone(),
    };
    monitor.check_interruption()?;
    Ok(SelectedLevel { overrides: selected, title })
}

/// Returns true if `definition` with `overrides` loads with `text` as its state of `kind`.
pub fn is_valid_state(
    definition: &Definition,
    overrides: &Overrides,
    kind: StateKind,
    text: &str,
    monitor: &ResourceMonitor,
) -> bool {
    let Ok(source) = definition.decode_rows(SourceText::new("", text)) else { return false };
    let mut overrides = overrides.clone();
    match kind {
        StateKind::Start => overrides.start = Some(StateSpec::Text(source)),
        StateKind::Goal => overrides.goals = vec![GoalSpec::State(StateSpec::Text(source))],
    }
    Instance::new(definition, &overrides, monitor).is_ok()
}

/// Returns `source` with `\n` for each `\r`, if its lines end in `\r` alone.
fn convert_line_ends(source: &SourceText) -> SourceText {
    if source.text.contains('\n') || !source.text.contains('\r') {
        return source.clone();
    }
    source.rearrange_chars(source.text.char_indices().map(|(offset, c)| (offset, if c == '\r' { '\n' } else { c })))
}

fn has_several_lines(source: &SourceText) -> bool {
    source.text.trim().contains('\n')
}

impl<'a> Pack<'a> {
    /// Splits `source` into starts of `definition` with `overrides`.
    fn split(
        source: &'a SourceText,
        definition: &Definition,
        overrides: &Overrides,
        monitor: &ResourceMonitor,
    ) -> Self {
        // An error in the schema is reported when the instance is loaded.
        let schema: StateSchema = Instance::load_schema(definition, overrides, monitor).unwrap_or_default();
        let is_valid = |text: &str| is_valid_state(definition, overrides, StateKind::Start, text, monitor);
        let mut splitter = LevelSplitter::new(definition, overrides, &schema, StateKind::Start, &is_valid);
        let mut line_ranges = Vec::new();
        let mut offset = 0;
        for line in source.text.split('\n') {
            line_ranges.push(offset..offset + line.len());
            offset += line.len() + 1;
            splitter.push_line(line_ranges.len(), line.trim_start_matches('\u{feff}').trim_end_matches('\r').into());
        }
        splitter.finish();
        Self {
            source,
            levels: splitter.take_levels(),
            line_ranges,
            has_notes: splitter.has_notes(),
            sizing: splitter.sizing(),
            default_row_count: schema.geometry.row_count,
            has_space_symbol: schema.alphabet.has_char(' '),
            pads_rows: definition.input.pads_rows,
        }
    }

    /// Returns the text and the title of level `number`, counted from 1, or of the only level if `number` is `None`.
    fn select_state(
        &self,
        number: Option<usize>,
        is_valid: impl Fn(&str) -> bool,
    ) -> Result<(SourceText, Option<String>)> {
        let level_count = pluralize(self.levels.len(), "level");
        let name = self.source.span.file_name();
        if let Some(number) = number {
            let Some(level) = number.checked_sub(1).and_then(|index| self.levels.get(index)) else {
                return Err(Diagnostic::new(format!("there is no level {number}: `{name}` has {level_count}")));
            };
            return Ok((self.source.slice_range(self.get_byte_range(level)), level.title.clone()));
        }
        let text = self.remove_notes();
        if self.levels.len() > 1 && !self.is_one_state(&text.text, is_valid) {
            let error = Diagnostic::new(format!("`{name}` has {level_count}, but one start is needed"));
            return Err(error.with_kind(DiagnosticKind::UnselectedLevel));
        }
        Ok((text, self.levels.first().and_then(|level| level.title.clone())))
    }

    /// Returns true if the levels, of which there are several, are the parts of one state `text`, which may be invalid.
    fn is_one_state(&self, text: &str, is_valid: impl Fn(&str) -> bool) -> bool {
        let has_gaps = self.levels.array_windows().any(|[first, second]| self.has_gap(first, second));
        if matches!(self.sizing, Sizing::FromStart | Sizing::Parameterized) {
            // Levels of equal width would also be valid as one tall picture.
            let has_pictures = self.levels.iter().any(|level| level.text.contains('\n'));
            let has_whole_lines = self.levels.iter().all(|level| level.text.contains('/'));
            if has_gaps && has_pictures || has_whole_lines {
                let line_count = text.lines().filter(|line| !line.trim().is_empty()).count();
                let has_default_size = self.sizing == Sizing::Parameterized && line_count == self.default_row_count;
                let has_fragment = || self.levels.iter().take(MAX_SAMPLED_LEVELS).any(|level| !is_valid(&level.text));
                return is_valid(text) && (has_default_size || self.pads_rows && has_fragment());
            }
        }
        let valid_levels = self.levels.iter().take(MAX_SAMPLED_LEVELS).filter(|level| is_valid(&level.text));
        is_valid(text) || valid_levels.count() < if has_gaps { 1 } else { 2 }
    }

    /// Returns true if a line between `first` and `second` cannot be a row. A line of spaces can, if they are cells.
    fn has_gap(&self, first: &Level, second: &Level) -> bool {
        (first.get_line_numbers().end..second.line_number).any(|line_number| {
            let line = self.source.text[self.line_ranges[line_number - 1].clone()].trim_end_matches('\r');
            !self.has_space_symbol || line.is_empty() || !line.trim().is_empty()
        })
    }

    /// Returns the lines of all levels. Without a level, returns the whole text, for the state parser to reject.
    fn remove_notes(&self) -> SourceText {
        match &self.levels[..] {
            _ if !self.has_notes => self.source.clone(),
            [] => self.source.clone(),
            [level] => self.source.slice_range(self.get_byte_range(level)),
            levels => {
                let mut chars = Vec::new();
                for range in levels.iter().map(|level| self.get_byte_range(level)) {
                    chars.extend(self.source.text[range.clone()].char_indices().map(|(i, c)| (range.start + i, c)));
                    chars.push((range.end, '\n'));
                }
                self.source.rearrange_chars(chars)
            }
        }
    }

    fn get_byte_range(&self, level: &Level) -> Range<usize> {
        let line_numbers = level.get_line_numbers();
        self.line_ranges[line_numbers.start - 1].start..self.line_ranges[line_numbers.end - 2].end
    }
}
