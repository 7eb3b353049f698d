//! The pass that precedes parsing. It replaces comments and insignificant newlines with spaces, and checks quotes,
//! brackets and the nesting depth.

use super::source_text::SourceText;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::input_limits;

#[derive(Clone, Copy, PartialEq)]
pub enum NewlineMode {
    /// A newline terminates a statement, unless the innermost open bracket is `(` or `[`.
    Terminator,
    /// Every newline is whitespace.
    Whitespace,
}

/// Returns the input for the grammar. Its byte offsets equal those of `source.text`.
pub fn preprocess_source(source: &SourceText, newline_mode: NewlineMode) -> Result<String> {
    let text = &source.text;
    let get_char_span = |offset: usize| source.get_span(offset..offset + 1);
    let mut output = String::with_capacity(text.len());
    // Each unclosed bracket with its offset, innermost last.
    let mut open_brackets: Vec<(char, usize)> = Vec::new();
    while let Some(c) = text[output.len()..].chars().next() {
        let offset = output.len();
        let suffix = &text[offset..];
        match c {
            '#' => {
                let comment_len = suffix.find('\n').unwrap_or(suffix.len());
                output.extend(std::iter::repeat_n(' ', comment_len));
            }
            '\'' | '"' => {
                let Some(literal) = scan_string_literal(suffix, c) else {
                    return Err(get_char_span(offset).create_error(format!("this quote `{c}` is never closed")));
                };
                output.push_str(literal);
            }
            '\n' if newline_mode == NewlineMode::Whitespace || matches!(open_brackets.last(), Some(('(' | '[', _))) => {
                output.push(' ');
            }
            '(' | '[' | '{' => {
                open_brackets.push((c, offset));
                input_limits::MAX_NESTING_DEPTH
                    .check_value(open_brackets.len())
                    .map_err(|error| error.with_span(&get_char_span(offset)))?;
                output.push(c);
            }
            ')' | ']' | '}' => {
                let Some((bracket, bracket_offset)) = open_brackets.pop() else {
                    return Err(get_char_span(offset).create_error(format!("this `{c}` has no opening bracket")));
                };
                if get_closing_bracket(bracket) != c {
                    return Err(report_unclosed_bracket(bracket, &get_char_span(bracket_offset)));
                }
                output.push(c);
            }
            _ => output.push(c),
        }
    }
    if let Some((bracket, bracket_offset)) = open_brackets.pop() {
        return Err(report_unclosed_bracket(bracket, &get_char_span(bracket_offset)));
    }
    Ok(output)
}

/// Returns the string literal at the start of `text`, with its quotes, or `None` if it does not end on the same line.
fn scan_string_literal(text: &str, quote: char) -> Option<&str> {
    debug_assert!(text.starts_with(quote));
    let end = 1 + text[1..].find([quote, '\n'])?;
    if text[end..].starts_with(quote) { Some(&text[..=end]) } else { None }
}

fn get_closing_bracket(opening_bracket: char) -> char {
    match opening_bracket {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

pub fn report_unclosed_bracket(opening_bracket: char, span: &Span) -> Diagnostic {
    span.create_error(format!("this `{opening_bracket}` is never closed"))
        .with_help(format!("add a `{}` where it ends", get_closing_bracket(opening_bracket)))
}
