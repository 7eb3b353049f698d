//! An unescaped input string, with a map from its offsets to offsets in the source file.

use std::ops::Range;

use crate::base::diagnostic::{Source, Span};
use crate::base::unicode::normalize_text;

/// No-break and full-width spaces. Web pages and input methods produce them, and they render like an ASCII space.
const SPACE_VARIANTS: [char; 4] = ['\u{a0}', '\u{2007}', '\u{202f}', '\u{3000}'];

/// The delimiters of TOML strings, longest first.
const TOML_DELIMITERS: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

#[derive(Clone, Debug)]
pub struct SourceText {
    /// In Unicode normalization form C.
    pub text: String,
    /// The span of the whole string in the source, including its quotes.
    pub span: Span,
    /// Sorted by `text_offset`, starting at 0. Between two entries, both offsets advance at the same rate.
    source_map: Vec<OffsetMapping>,
}

/// A byte offset in the unescaped text, and the corresponding byte offset in the source.
#[derive(Clone, Copy, Debug)]
struct OffsetMapping {
    text_offset: usize,
    source_offset: usize,
}

impl SourceText {
    /// Creates a text that is a whole source, such as a command-line argument. Diagnostics show `name` as its file.
    pub fn new(name: &str, text: &str) -> Self {
        Self::from_line(name, 1, text)
    }

    /// Creates a text that starts on the 1-based line `first_line` of the file `name`.
    pub fn from_line(name: &str, first_line: usize, text: &str) -> Self {
        let text = if text.is_ascii() { text.into() } else { normalize_text(text).replace(SPACE_VARIANTS, " ") };
        let span = Span::from_source(Source { name: name.into(), text: text.clone(), first_line });
        Self { text, span, source_map: vec![OffsetMapping { text_offset: 0, source_offset: 0 }] }
    }

    /// Creates a text from a TOML string or key. `text` is the unescaped value, and `span` covers its literal.
    pub fn from_toml(text: &str, span: Span) -> Self {
        let literal = span.text();
        let delimiter = TOML_DELIMITERS.into_iter().find(|delimiter| literal.starts_with(delimiter)).unwrap_or("");
        let has_escapes = delimiter.starts_with('"');
        let mut unread = &literal[delimiter.len()..];
        // TOML drops a newline that directly follows the opening delimiter.
        unread = unread.strip_prefix("\r\n").or_else(|| unread.strip_prefix('\n')).unwrap_or(unread);

        let literal_end = span.start() + literal.len();
        let mut source_map = vec![OffsetMapping { text_offset: 0, source_offset: literal_end - unread.len() }];
        let mut text_offset = 0;
        while let Some(text_char) = text[text_offset..].chars().next() {
            let Some(source_char) = unread.chars().next() else { break };
            let (source_len, text_len) = match (source_char, unread.as_bytes().get(1)) {
                ('\\', Some(escape)) if has_escapes => match escape {
                    b'x' => (r"\xHH".len(), text_char.len_utf8()),
                    b'u' => (r"\uHHHH".len(), text_char.len_utf8()),
                    b'U' => (r"\UHHHHHHHH".len(), text_char.len_utf8()),
                    // A line continuation removes the backslash and all following whitespace.
                    _ if escape.is_ascii_whitespace() => (unread.len() - unread[1..].trim_ascii_start().len(), 0),
                    _ => (r"\n".len(), text_char.len_utf8()),
                },
                // The TOML parser has normalized CRLF to LF.
                ('\r', _) if text_char != '\r' => (1, 0),
                _ => (source_char.len_utf8(), text_char.len_utf8()),
            };
            unread = unread.get(source_len..).unwrap_or_default();
            text_offset += text_len;
            if source_len != text_len {
                source_map.push(OffsetMapping { text_offset, source_offset: literal_end - unread.len() });
            }
        }
        // Escapes can spell a decomposed accent. Composing it makes the offsets after it approximate.
        Self { text: normalize_text(text).into(), span, source_map }
    }

    /// Returns the source span of the byte range `range` of `text`.
    pub fn get_span(&self, range: Range<usize>) -> Span {
        self.span.with_range(self.get_source_offset(range.start)..self.get_source_offset(range.end))
    }

    /// Returns the substring in the byte range `range`, which keeps its source offsets.
    pub fn slice_range(&self, range: Range<usize>) -> Self {
        let mut source_map = vec![OffsetMapping { text_offset: 0, source_offset: self.get_source_offset(range.start) }];
        for mapping in &self.source_map {
            if range.start < mapping.text_offset && mapping.text_offset <= range.end {
                source_map.push(OffsetMapping { text_offset: mapping.text_offset - range.start, ..*mapping });
            }
        }
        Self { text: self.text[range.clone()].into(), span: self.get_span(range), source_map }
    }

    /// Returns the text of `chars`, each of which maps to the source of the given byte offset of `text`.
    pub fn rearrange_chars(&self, chars: impl IntoIterator<Item = (usize, char)>) -> Self {
        let mut text = String::new();
        let mut source_map = vec![OffsetMapping { text_offset: 0, source_offset: self.get_source_offset(0) }];
        for (offset, c) in chars {
            let mapping = OffsetMapping { text_offset: text.len(), source_offset: self.get_source_offset(offset) };
            let last = source_map[source_map.len() - 1];
            if last.source_offset + mapping.text_offset - last.text_offset != mapping.source_offset {
                source_map.push(mapping);
            }
            text.push(c);
        }
        Self { text, span: self.span.clone(), source_map }
    }

    fn get_source_offset(&self, text_offset: usize) -> usize {
        let index = self.source_map.partition_point(|mapping| mapping.text_offset <= text_offset) - 1;
        let mapping = self.source_map[index];
        mapping.source_offset + text_offset - mapping.text_offset
    }
}
