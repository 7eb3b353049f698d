//! Tokenizes the cells of a state that is a JSON array.

use ecow::EcoString;
use serde_json::Value as Json;

use super::alphabet::Alphabet;
use super::lexer::{Row, RowLengths, Token, tokenize_chars, tokenize_separated_rows};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::unicode::normalize_text;
use crate::lang::syntax::SourceText;

/// The cells of a JSON array.
pub(super) struct JsonCells {
    pub rows: Vec<Row>,
    /// Whether the array has one item per row. Otherwise it has one item per cell.
    pub is_grid: bool,
}

/// Returns the items of `text` if it is a JSON array, whose strings may be in single quotes. Fails if it is an object.
pub(super) fn parse_json_array(text: &str, alphabet: &Alphabet) -> Result<Option<Vec<Json>>> {
    let text = text.trim_start();
    if starts_with_object_key(text) && !alphabet.has_char('{') {
        return Err(create_object_error());
    }
    if !text.starts_with('[') {
        return Ok(None);
    }
    let has_double_quotes = text.contains('"');
    if alphabet.has_char('[') && !has_double_quotes {
        return Ok(None);
    }
    if !has_double_quotes && text.contains('\'') && !alphabet.has_char('\'') {
        return Ok(serde_json::from_str(&text.replace('\'', "\"")).ok());
    }
    Ok(serde_json::from_str(text).ok())
}

/// Returns true if `text` starts with `{`, a key in any kind of quotes or in none, and `:`.
fn starts_with_object_key(text: &str) -> bool {
    let Some(members) = text.strip_prefix('{') else { return false };
    members.split_once(':').is_some_and(|(key, _)| !key.trim().is_empty() && !key.contains([',', '[', '{', '}']))
}

fn create_object_error() -> Diagnostic {
    Diagnostic::new("a JSON object is not a state").with_help("give only the list of cells or rows that it contains")
}

/// Tokenizes `items`, which are cells, or rows that are arrays or strings. JSON values have no offsets, so the range of
/// each token is the whole of `source`.
pub(super) fn tokenize_json(
    items: &[Json],
    source: &SourceText,
    alphabet: &Alphabet,
    cell_count: Option<usize>,
) -> Result<JsonCells> {
    let full_range = 0..source.text.len();
    let create_token = |item: &Json| {
        let text = match item {
            Json::Object(_) => return Err(create_object_error()),
            Json::Array(_) => return Err(Diagnostic::new("a cell cannot be a list")),
            Json::String(text) => EcoString::from(&*normalize_text(text)),
            _ => item.to_string().into(),
        };
        Ok(Token { text, range: full_range.clone(), is_quoted: true })
    };
    let is_row_string = |item: &Json| {
        item.as_str()
            .map(normalize_text)
            .is_some_and(|text| alphabet.count_chars(&text) > 1 && alphabet.parse_symbol(&text).is_none())
    };
    let is_grid =
        items.iter().any(Json::is_array) || items.iter().any(is_row_string) && cell_count != Some(items.len());

    let mut rows = Vec::new();
    if is_grid {
        for item in items {
            let mut row = match item {
                Json::Array(cells) => cells.iter().map(create_token).collect::<Result<Row>>()?,
                Json::String(text) => tokenize_row_string(text, alphabet)?,
                _ => vec![create_token(item)?],
            };
            for token in &mut row {
                token.range = full_range.clone();
            }
            rows.push(row);
        }
    } else if !items.is_empty() {
        rows.push(items.iter().map(create_token).collect::<Result<Row>>()?);
    }
    Ok(JsonCells { rows, is_grid })
}

/// Tokenizes a JSON string that holds one row. The token ranges are relative to `text`, and an error has no span.
fn tokenize_row_string(text: &str, alphabet: &Alphabet) -> Result<Row> {
    let source = SourceText::new("", text);
    if alphabet.has_char(' ') {
        return Ok(tokenize_chars(&source.text, 0, alphabet).collect());
    }
    match tokenize_separated_rows(&source, 0..source.text.len(), alphabet, RowLengths::Equal) {
        Ok(rows) => Ok(rows.concat()),
        Err(error) => Err(Diagnostic::new(error.message())),
    }
}
