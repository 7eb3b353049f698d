//! Parses the TOML syntax of a puzzle file and converts its errors to diagnostics.

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::keys::{MOVE_KEYS, TOP_LEVEL_KEYS};
use crate::base::diagnostic::{Diagnostic, Diagnostics, Result, Span};
use crate::base::input_limits;

/// The maximum number of TOML errors that are converted to diagnostics.
const MAX_TOML_ERRORS: usize = 1000;

/// The minimum size of a list item: one character and a comma.
const MIN_BYTES_PER_ITEM: u64 = 2;

/// The typographic and full-width forms of TOML punctuation.
const NON_ASCII_PUNCTUATION: [char; 6] = ['“', '”', '‘', '’', '＝', '，'];

/// Returns the root table of `file`, or its syntax errors, at most one for each line.
pub fn parse_document(file: &Span) -> Result<Spanned<DeValue<'_>>, Diagnostics> {
    check_list_lengths(file)?;
    let (root, errors) = DeTable::parse_recoverable(file.text());
    let mut diagnostics = Diagnostics::default();
    for error in errors.iter().take(MAX_TOML_ERRORS) {
        diagnostics.add_diagnostic(report_toml_error(error, file));
    }
    diagnostics.0.dedup_by_key(|diagnostic| diagnostic.span().map(Span::line_number));
    diagnostics.take_result()?;
    Ok(Spanned::new(0..0, DeValue::Table(root.into_inner())))
}

/// Enforces the list length limit on the token stream, because a parsed list needs about 100 times the memory of its
/// text.
fn check_list_lengths(file: &Span) -> Result<()> {
    if file.text().len() as u64 <= MIN_BYTES_PER_ITEM * input_limits::MAX_LIST_ITEMS.max {
        return Ok(());
    }
    // The number of commas seen in the innermost open list or table, and in each enclosing one.
    let mut comma_count = 0u32;
    let mut outer_comma_counts = Vec::new();
    for token in toml_parser::Source::new(file.text()).lex() {
        match token.kind() {
            TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment => {}
            TokenKind::Comma => comma_count += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                comma_count = outer_comma_counts.pop().unwrap_or(0);
            }
            kind => {
                let range = token.span().start()..token.span().end();
                input_limits::MAX_LIST_ITEMS
                    .check_value(comma_count + 1)
                    .map_err(|error| error.with_span(&file.with_range(range)))?;
                if matches!(kind, TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket) {
                    outer_comma_counts.push(std::mem::take(&mut comma_count));
                }
            }
        }
    }
    Ok(())
}

fn report_toml_error(error: &toml::de::Error, file: &Span) -> Diagnostic {
    let span = file.with_range(error.span().unwrap_or_default());
    // The `toml` crate exposes no error kinds, so only the message identifies these two errors.
    if error.message().starts_with("duplicate key") {
        return span.create_error(format!("`{}` is defined twice", span.text()));
    }
    if error.message().contains("recursion") {
        return input_limits::MAX_TOML_NESTING_DEPTH.create_error().with_span(&span);
    }

    let diagnostic = span.create_error(error.message());
    let line_start = file.text()[..span.start()].rfind('\n').map_or(0, |newline_offset| newline_offset + 1);
    let line = file.text()[line_start..].lines().next().unwrap_or_default();
    if line.contains(NON_ASCII_PUNCTUATION) && !span.text().is_ascii() {
        return diagnostic.with_help("TOML needs plain quotes, commas and `=`, not curly or full-width ones");
    }
    if let Some((key, _)) = line.split_once('=')
        && let Some(quoted_key) = suggest_quoted_key(key.trim())
    {
        return diagnostic.with_help(format!("a name with spaces or punctuation goes in quotes: {quoted_key}"));
    }
    diagnostic
}

/// Returns `key` with its name in quotes, or `None` if the name is already quoted or needs no quotes.
///
/// In a dotted key, a leading table name and a trailing move key stay outside the quotes: `moves."add one".cost`. Any
/// other dot belongs to the name, as in `"push {cell.row}"`.
fn suggest_quoted_key(key: &str) -> Option<String> {
    let name_start = match key.split_once('.') {
        Some((table, _)) if TOP_LEVEL_KEYS.contains(&table.trim()) => table.len() + 1,
        _ => 0,
    };
    let (prefix, remainder) = key.split_at(name_start);
    let name_len = match remainder.rsplit_once('.') {
        Some((name, move_key)) if MOVE_KEYS.contains(&move_key.trim()) => name.len(),
        _ => remainder.len(),
    };
    let (name, suffix) = remainder.split_at(name_len);
    let name = name.trim();
    if name.starts_with(['"', '\'']) || !name.contains([' ', '{', '(', '\'']) {
        return None;
    }
    Some(format!("{prefix}\"{name}\"{suffix}"))
}
