//! Recognizes the numbers that may precede the cells of a state: a size line, or the index of a line in a list.

use super::alphabet::Alphabet;
use super::lexer::{Row, Token};

/// A longer line is not scanned for a size.
const MAX_SIZE_LINE_LEN: usize = 12;

/// The content of a line that states the size of the board.
#[derive(Clone, Copy)]
pub(super) enum SizeLine {
    /// `3`: the side of a square, or the length of a single row.
    Length(usize),
    /// `2 3`: the row count and the column count.
    RowsAndColumns(usize, usize),
    /// `2x3`, which communities write in either order.
    Product(usize, usize),
}

impl SizeLine {
    /// Parses the first of `rows`. Returns `None` if it is not a size, or if no other row follows.
    pub fn parse(rows: &[Row]) -> Option<Self> {
        let [first_row, _, ..] = rows else { return None };
        Self::from_words(first_row.iter().map(|token| token.text.as_str()))
    }

    fn from_words<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<Self> {
        let parse_length = |text: &str| text.parse::<u16>().ok().filter(|_| !text.starts_with('0')).map(usize::from);
        let is_times_sign = |c: char| matches!(c, 'x' | 'X' | '×');
        match (words.next()?, words.next(), words.next(), words.next()) {
            (word, None, ..) => match word.split_once(is_times_sign) {
                Some((left, right)) => Some(Self::Product(parse_length(left)?, parse_length(right)?)),
                None => parse_length(word).map(Self::Length),
            },
            (left, Some(right), None, _) => Some(Self::RowsAndColumns(parse_length(left)?, parse_length(right)?)),
            (left, Some(sign), Some(right), None) if sign.chars().all(is_times_sign) => {
                Some(Self::Product(parse_length(left)?, parse_length(right)?))
            }
            _ => None,
        }
    }

    /// Returns true if a board of this size can have `cell_count` cells.
    pub fn matches_cell_count(self, cell_count: usize) -> bool {
        match self {
            Self::Length(length) => length == cell_count || length * length == cell_count,
            Self::RowsAndColumns(left, right) | Self::Product(left, right) => left * right == cell_count,
        }
    }
}

/// Returns true if `line` has the form of a size line. It may be a row of cells nevertheless.
pub fn has_size_line_form(line: &str) -> bool {
    line.len() <= MAX_SIZE_LINE_LEN && SizeLine::from_words(line.split_ascii_whitespace()).is_some()
}

/// What sets the first token of a state apart from the others.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IndexMark {
    /// Nothing: the number is written like a cell.
    Unmarked,
    /// Several spaces follow it, and no other token of the row.
    Spaces,
    /// Punctuation, as in `#7`, `7.`, `7:` and `7)`, or a tab that follows no other token of the row.
    Delimiter,
}

/// Returns `None` if `row`, the first row of the state `text`, does not start with a number and another token.
pub(super) fn find_index_mark(row: &[Token], text: &str) -> Option<IndexMark> {
    let [index, next, ..] = row else { return None };
    let digits = index.text.trim_start_matches('#').trim_end_matches(['.', ':']);
    if index.is_quoted || digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // The tokens of a JSON array have no offsets, and so no gaps.
    let get_gap = |left: &Token, right: &Token| text.get(left.range.end..right.range.start).unwrap_or_default();
    let first_gap = get_gap(index, next);
    let is_only_in_first_gap = |pattern: &str| {
        first_gap.contains(pattern)
            && !row[1..].array_windows().any(|[left, right]| get_gap(left, right).contains(pattern))
    };
    Some(if digits.len() < index.text.len() {
        IndexMark::Delimiter
    } else if first_gap == " " {
        IndexMark::Unmarked
    } else if is_only_in_first_gap("\t") || is_only_in_first_gap(")") {
        IndexMark::Delimiter
    } else if is_only_in_first_gap("  ") {
        IndexMark::Spaces
    } else {
        IndexMark::Unmarked
    })
}

/// Returns true if the first token of `rows`, which is one too many for the board, is an index and not a surplus cell.
pub(super) fn starts_with_index(rows: &[Row], text: &str, alphabet: &Alphabet) -> bool {
    let Some(mark) = rows.first().and_then(|row| find_index_mark(row, text)) else { return false };
    let index = &rows[0][0].text;
    let next = &rows[0][1].text;
    if mark != IndexMark::Unmarked {
        return true;
    }
    // If the cells are run together, a token as long as the next one is a surplus row.
    if alphabet.has_single_char_symbols() && next.len() > 2 {
        return index.len() != next.len();
    }
    let mut seen_texts = foldhash::HashSet::default();
    alphabet.parse_symbol(index).is_none() || rows.iter().flatten().skip(1).all(|token| seen_texts.insert(&token.text))
}
