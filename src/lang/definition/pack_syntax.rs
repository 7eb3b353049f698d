//! The keys of `[input]` that describe the text around and between the rows of a state.

use regex_lite::Regex;

use super::toml_value::{SpannedTable, SpannedValue};
use crate::base::diagnostic::{Result, Span, collect_all};
use crate::lang::syntax::{self, SourceText};

#[derive(Debug, Default)]
pub struct PackSyntax {
    /// Match the lines that are neither part of a state nor a title.
    pub ignored_lines: Vec<Regex>,
    pub ignored_blocks: Vec<IgnoredBlock>,
    /// Match the lines of free text, which may be titles.
    pub notes: Vec<Regex>,
    /// Matches a line that names its level. The first group is the title.
    pub title: Option<Regex>,
    /// The characters that end a row, each with the span of its declaration.
    pub row_separators: Vec<(char, Span)>,
    /// The span of `run_length = true`, or `None` if states have no run lengths.
    pub run_length: Option<Span>,
}

/// The lines from one that matches `from` through the next one that matches `to`.
#[derive(Debug)]
pub struct IgnoredBlock {
    pub from: Regex,
    pub to: Regex,
}

impl PackSyntax {
    /// Parses the keys `ignore`, `notes`, `title`, `row_separators` and `run_length` of the `[input]` table.
    pub(super) fn parse(table: SpannedTable) -> Result<Self> {
        let mut pack_syntax = Self {
            notes: collect_all(list_items(table, "notes").into_iter().map(SpannedValue::parse_regex))?,
            title: table.parse_optional("title", parse_title)?,
            row_separators: collect_all(list_items(table, "row_separators").into_iter().map(parse_row_separator))?,
            ..Self::default()
        };
        for item in list_items(table, "ignore") {
            match item.as_table() {
                Some(block) => pack_syntax.ignored_blocks.push(parse_ignored_block(block)?),
                None => pack_syntax.ignored_lines.push(item.parse_regex()?),
            }
        }
        if let Some(value) = table.get("run_length")
            && value.parse_bool()?
        {
            pack_syntax.run_length = Some(value.span());
        }
        Ok(pack_syntax)
    }

    pub fn is_row_separator(&self, c: char) -> bool {
        self.row_separators.iter().any(|&(separator, _)| separator == c)
    }

    /// Fails if one of `symbol_names` contains a character that [`Self::decode_rows`] would replace.
    pub fn check_symbols(&self, symbol_names: &[String]) -> Result<()> {
        for (separator, span) in &self.row_separators {
            if let Some(name) = symbol_names.iter().find(|name| name.contains(*separator)) {
                return Err(span.create_error(format!("row separator `{separator}` occurs in the symbol `{name}`")));
            }
        }
        if let Some(span) = &self.run_length
            && let Some(name) = symbol_names.iter().find(|name| name.contains(syntax::is_run_length_char))
        {
            let message = format!("`run_length` reserves digits and parentheses, but `{name}` is a symbol");
            return Err(span.create_error(message));
        }
        Ok(())
    }

    /// Decodes the run lengths in the cells of the state `source`, and replaces each row separator with a newline.
    ///
    /// JSON and the assignments to `variable_names` are unchanged.
    pub fn decode_rows<'a>(
        &self,
        source: SourceText,
        variable_names: impl Iterator<Item = &'a String>,
    ) -> Result<SourceText> {
        if self.run_length.is_none() && self.row_separators.is_empty() {
            return Ok(source);
        }
        let text = &source.text;
        let cells_end = variable_names.filter_map(|name| find_assignment(text, name)).min().unwrap_or(text.len());
        let cells = &text[..cells_end];
        let has_run_lengths = self.run_length.is_some() && cells.contains(syntax::is_run_length_char);
        let is_encoded = has_run_lengths || cells.contains(|c| self.is_row_separator(c));
        if !is_encoded || serde_json::from_str::<Vec<serde_json::Value>>(cells).is_ok() {
            return Ok(source);
        }
        let mut chars = if has_run_lengths {
            syntax::decode_run_lengths(&source, cells_end)?
        } else {
            cells.char_indices().collect()
        };
        for (_, c) in &mut chars {
            if self.is_row_separator(*c) {
                *c = '\n';
            }
        }
        chars.extend(text.char_indices().skip_while(|&(offset, _)| offset < cells_end));
        Ok(source.rearrange_chars(chars))
    }
}

/// Returns the byte offset of the first `name=` in `text`.
fn find_assignment(text: &str, name: &str) -> Option<usize> {
    let mut offsets = text.match_indices(name).map(|(offset, _)| offset);
    offsets.find(|offset| text[offset + name.len()..].trim_start_matches(' ').starts_with('='))
}

/// Returns the items of the list at `key`. Any other value counts as a list of one item.
fn list_items<'a>(table: SpannedTable<'a>, key: &str) -> Vec<SpannedValue<'a>> {
    let Some(value) = table.get(key) else { return Vec::new() };
    value.as_list().map_or(vec![value], Iterator::collect)
}

fn parse_title(value: SpannedValue) -> Result<Regex> {
    let regex = value.parse_regex()?;
    if regex.captures_len() < 2 {
        let error = value.span().create_error("`title` has no capture group");
        return Err(error.with_help("put parentheses around the part that matches the title, as in `^Name: (.*)`"));
    }
    Ok(regex)
}

fn parse_ignored_block(table: SpannedTable) -> Result<IgnoredBlock> {
    table.validate_keys(&["from", "to"], "in an ignored block")?;
    let (Some(from), Some(to)) = (table.get("from"), table.get("to")) else {
        return Err(table.span().create_error("an ignored block needs both `from` and `to`"));
    };
    Ok(IgnoredBlock { from: from.parse_regex()?, to: to.parse_regex()? })
}

fn parse_row_separator(value: SpannedValue) -> Result<(char, Span)> {
    Ok((value.deserialize("one character in quotes")?, value.span()))
}
