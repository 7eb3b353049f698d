//! Splits state text into tokens. The alphabet determines which characters are separators.

use std::ops::Range;

use ecow::EcoString;

use super::alphabet::Alphabet;
use crate::base::diagnostic::Result;
use crate::base::input_limits;
use crate::lang::syntax::SourceText;

pub const BYTE_ORDER_MARK: char = '\u{feff}';

const OPENING_BRACKETS: &str = "[({";
const CLOSING_BRACKETS: &str = "])}";

/// The characters other than whitespace that end a token.
pub const SEPARATORS: &str = ",，;/[](){}";

/// The initial capacity of the first row, in tokens. Each later row starts with the length of the previous one.
const INITIAL_ROW_CAPACITY: usize = 16;

#[derive(Clone, Debug)]
pub struct Token {
    pub text: EcoString,
    /// The byte range in the state text, including any quotes.
    pub range: Range<usize>,
    /// A quoted token is never split into characters.
    pub(super) is_quoted: bool,
}

pub type Row = Vec<Token>;

/// Whether the rows of a state may be shorter than those of the board, or empty.
#[derive(Clone, Copy, PartialEq)]
pub enum RowLengths {
    Equal,
    Padded,
}

impl Token {
    /// Returns the number of cells in the token if the cells of its state are written without separators.
    pub(super) fn count_split_cells(&self, alphabet: &Alphabet) -> usize {
        if self.is_atomic(alphabet) { 1 } else { alphabet.count_chars(&self.text) }
    }

    /// Returns true if the token is one cell even where cells are written without separators.
    pub(super) fn is_atomic(&self, alphabet: &Alphabet) -> bool {
        self.is_quoted || self.text.len() == 1 || alphabet.has_spelling(&self.text)
    }
}

/// Yields one token per character of `text`, which starts at byte `offset` of the state text.
pub fn tokenize_chars(text: &str, mut offset: usize, alphabet: &Alphabet) -> impl Iterator<Item = Token> {
    alphabet.split_chars(text).map(move |character| {
        let start = offset;
        offset += character.len();
        Token { text: character.into(), range: start..offset, is_quoted: false }
    })
}

fn is_whitespace_or_bom(c: char) -> bool {
    c.is_whitespace() || c == BYTE_ORDER_MARK
}

/// Returns the byte range of each identifier that precedes an `=` and satisfies `is_variable_name`.
///
/// After the first assignment, an `=` inside double quotes is ignored. Before it, `"` may be a cell symbol.
pub fn find_assignment_names(text: &str, is_variable_name: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut name_ranges = Vec::new();
    let mut is_in_quotes = false;
    for (offset, c) in text.char_indices() {
        if c == '"' && !name_ranges.is_empty() {
            is_in_quotes = !is_in_quotes;
        } else if c == '=' && !is_in_quotes {
            let prefix = text[..offset].trim_end_matches(' ');
            let start = prefix.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
            if start < prefix.len() && is_variable_name(&prefix[start..]) {
                name_ranges.push(start..prefix.len());
            }
        }
    }
    name_ranges
}

/// Splits `text[range]` into rows in which every character, including a space, is a token. Drops empty rows, and
/// leading and trailing lines of whitespace.
pub fn tokenize_char_rows(text: &str, range: Range<usize>, alphabet: &Alphabet) -> Vec<Row> {
    let mut lines = Vec::new();
    let mut line = Vec::new();
    for token in tokenize_chars(&text[range.clone()], range.start, alphabet) {
        match token.text.as_str() {
            "\n" => lines.push(std::mem::take(&mut line)),
            "\r" => {}
            // Unicode whitespace is read as a space. A tab is not, because its width is ambiguous.
            text if text.starts_with(is_whitespace_or_bom) && text != "\t" && alphabet.parse_symbol(text).is_none() => {
                line.push(Token { text: " ".into(), ..token });
            }
            _ => line.push(token),
        }
    }
    lines.push(line);

    let has_content = |line: &Row| line.iter().any(|token| !token.text.starts_with(is_whitespace_or_bom));
    let first_line = lines.iter().position(has_content).unwrap_or(0);
    let last_line = lines.iter().rposition(has_content).unwrap_or(0);
    let slash_ends_row = !alphabet.has_char('/');
    lines[first_line..=last_line]
        .iter()
        .flat_map(|line| line.split(|token| slash_ends_row && token.text == "/"))
        .filter(|row| !row.is_empty())
        .map(<[Token]>::to_vec)
        .collect()
}

/// Splits `source.text[range]` into rows of tokens, which are separated by whitespace, commas, semicolons or brackets.
///
/// A newline or a `/` ends a row, as does a closing bracket if the text starts with two opening brackets. In a text
/// without any of these, semicolons end rows unless they separate single cells. Punctuation that is a symbol of
/// `alphabet` has none of these roles. Rows are nonempty unless `row_lengths` is `Padded`.
pub fn tokenize_separated_rows(
    source: &SourceText,
    range: Range<usize>,
    alphabet: &Alphabet,
    row_lengths: RowLengths,
) -> Result<Vec<Row>> {
    let text = &source.text[..range.end];
    let mut lexer = RowLexer { source, text, alphabet, row_lengths, row_separator: '/', is_nested_list: false };
    let leading_chars = text[range.start..].chars().filter(|&c| !is_whitespace_or_bom(c)).take(2);
    lexer.is_nested_list = leading_chars.filter(|&c| lexer.is_delimiter(c, OPENING_BRACKETS)).count() == 2;
    let rows = lexer.tokenize_rows(range.start)?;
    if let [row] = &rows[..]
        && lexer.do_semicolons_end_rows(row)
    {
        return RowLexer { row_separator: ';', ..lexer }.tokenize_rows(range.start);
    }
    Ok(rows)
}

struct RowLexer<'a> {
    source: &'a SourceText,
    /// The prefix of `source.text` that ends with the cells.
    text: &'a str,
    alphabet: &'a Alphabet,
    row_lengths: RowLengths,
    /// The character between two rows on one line.
    row_separator: char,
    is_nested_list: bool,
}

impl RowLexer<'_> {
    fn tokenize_rows(&self, mut offset: usize) -> Result<Vec<Row>> {
        let is_padded = self.row_lengths == RowLengths::Padded;
        let mut rows = Vec::new();
        let mut row = Vec::with_capacity(INITIAL_ROW_CAPACITY);
        // Whether nothing but whitespace and punctuation follows the last row separator or the start of the text.
        let mut is_segment_empty = true;
        while let Some(c) = self.text[offset..].chars().next() {
            if self.is_separator(c) {
                let is_row_separator = self.is_row_separator(c);
                let is_empty_row = is_padded && (is_row_separator && is_segment_empty || self.ends_empty_row(offset));
                if self.ends_row(c) && !row.is_empty() {
                    let next_row = Vec::with_capacity(row.len());
                    rows.push(std::mem::replace(&mut row, next_row));
                } else if is_empty_row {
                    rows.push(Row::new());
                }
                is_segment_empty = is_row_separator || is_segment_empty && !is_empty_row;
                offset += c.len_utf8();
            } else {
                let token = self.read_token(offset, c)?;
                offset = token.range.end;
                row.push(token);
                is_segment_empty = false;
            }
            input_limits::MAX_LIST_ITEMS
                .check_value(row.len() + rows.len())
                .map_err(|error| error.with_span(&self.source.span))?;
        }
        if !row.is_empty() || is_padded && is_segment_empty && !rows.is_empty() {
            rows.push(row);
        }
        Ok(rows)
    }

    /// Reads the token that starts with `first_char` at byte `start`.
    fn read_token(&self, start: usize, first_char: char) -> Result<Token> {
        let rest = &self.text[start..];
        if self.is_delimiter(first_char, "\"'") && (first_char == '"' || self.is_opening_apostrophe(start)) {
            let Some(content_len) = rest[1..].find(first_char) else {
                return Err(self.source.get_span(start..start + 1).create_error("this quote is never closed"));
            };
            let range = start..start + content_len + 2;
            return Ok(Token { text: rest[1..content_len + 1].into(), range, is_quoted: true });
        }
        let word_len = rest.find(|c| self.is_separator(c)).unwrap_or(rest.len());
        Ok(Token { text: rest[..word_len].into(), range: start..start + word_len, is_quoted: false })
    }

    /// Returns true if the apostrophe at `offset` opens a quoted token. It can also be a symbol that is not known yet.
    fn is_opening_apostrophe(&self, offset: usize) -> bool {
        let Some((content, after)) = self.text[offset + 1..].split_once('\'') else { return false };
        !content.starts_with(|c| self.is_separator(c))
            && !content.contains('\n')
            && after.chars().next().is_none_or(|c| self.is_separator(c))
    }

    /// Returns true if `c` is one of `delimiters` and is not a symbol. The first test is a fast path.
    #[inline]
    fn is_delimiter(&self, c: char, delimiters: &str) -> bool {
        !c.is_ascii_alphanumeric() && delimiters.contains(c) && !self.alphabet.has_char(c)
    }

    #[inline]
    fn is_separator(&self, c: char) -> bool {
        !c.is_ascii_alphanumeric() && (is_whitespace_or_bom(c) || self.is_delimiter(c, SEPARATORS))
    }

    fn is_row_separator(&self, c: char) -> bool {
        c == self.row_separator && !self.alphabet.has_char(c)
    }

    fn ends_row(&self, c: char) -> bool {
        let do_brackets_end_rows = self.is_nested_list || self.row_lengths == RowLengths::Padded;
        matches!(c, '\n' | '\r')
            || self.is_row_separator(c)
            || do_brackets_end_rows && self.is_delimiter(c, CLOSING_BRACKETS)
    }

    /// Returns true if the separator at `offset` closes an empty pair of brackets, or ends a line of empty CSV fields.
    fn ends_empty_row(&self, offset: usize) -> bool {
        let (before, rest) = self.text.split_at(offset);
        if rest.starts_with(|c| self.is_delimiter(c, CLOSING_BRACKETS)) {
            return before.trim_end().ends_with(|c| self.is_delimiter(c, OPENING_BRACKETS));
        }
        let is_field_separator = |c: char| self.is_delimiter(c, ",;");
        let Some(after) = rest.strip_prefix(is_field_separator) else { return false };
        let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
        ends_line && !self.is_nested_list && before.trim_end_matches(is_field_separator).ends_with('\n')
    }

    /// Returns true if the semicolons in `row`, the only row of the text, separate groups of cells.
    fn do_semicolons_end_rows(&self, row: &[Token]) -> bool {
        let Some(first) = row.first() else { return false };
        if !self.text[first.range.end..].contains(';') || self.alphabet.has_char(';') {
            return false;
        }
        let mut are_in_one_group =
            row.array_windows().map(|[left, right]| !self.text[left.range.end..right.range.start].contains(';'));
        match self.row_lengths {
            RowLengths::Equal => are_in_one_group.next() == Some(true),
            RowLengths::Padded => {
                are_in_one_group.any(|is_in_one_group| is_in_one_group)
                    || row.iter().any(|token| token.count_split_cells(self.alphabet) > 1)
            }
        }
    }
}
