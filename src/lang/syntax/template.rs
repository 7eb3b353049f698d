//! Parses a move name or message template: literal text with `{expression}` interpolations.

use super::ast::Expr;
use super::parse::parse_expression;
use super::preprocess::report_unclosed_bracket;
use super::source_text::SourceText;
use crate::base::diagnostic::Result;

/// A segment of a template. `E` is the expression type, before or after name resolution.
#[derive(Clone, Debug)]
pub enum TemplateSegment<E> {
    Literal(String),
    Interpolation(E),
}

impl<E> TemplateSegment<E> {
    pub fn as_interpolation(&self) -> Option<&E> {
        match self {
            Self::Literal(_) => None,
            Self::Interpolation(expression) => Some(expression),
        }
    }
}

pub fn parse_template(source: &SourceText) -> Result<Vec<TemplateSegment<Expr>>> {
    let text = &source.text;
    if text.trim().is_empty() {
        return Err(source.span.create_error("a move needs a name"));
    }
    let mut segments = Vec::new();
    let mut offset = 0;
    while let Some(literal_len) = text[offset..].find('{') {
        let open_offset = offset + literal_len;
        let Some(close_offset) = find_closing_brace(text, open_offset) else {
            return Err(report_unclosed_bracket('{', &source.get_span(open_offset..open_offset + 1)));
        };
        if literal_len > 0 {
            segments.push(TemplateSegment::Literal(text[offset..open_offset].into()));
        }
        let expression = parse_expression(&source.slice_range(open_offset + 1..close_offset))?;
        segments.push(TemplateSegment::Interpolation(expression));
        offset = close_offset + 1;
    }
    if offset < text.len() {
        segments.push(TemplateSegment::Literal(text[offset..].into()));
    }
    Ok(segments)
}

/// Returns the offset of the first `}` after `start` that is outside a string literal, or `None` if there is none.
fn find_closing_brace(text: &str, start: usize) -> Option<usize> {
    let mut open_quote = None;
    for (offset, c) in text[start..].char_indices() {
        match (open_quote, c) {
            (None, '}') => return Some(start + offset),
            (None, '\'' | '"') => open_quote = Some(c),
            (Some(quote), _) if c == quote => open_quote = None,
            _ => {}
        }
    }
    None
}
