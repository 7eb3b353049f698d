//! The grammar of move sequences, such as `R U2' (F R')3 [R, U] [x: U] // comment` or `3r2(lU)`.
//!
//! The parser knows no move names. It yields words, each of which may hold several names with their exponents.

use std::ops::Range;

use super::source_text::SourceText;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::text::truncate;

/// The ASCII apostrophe and the characters that editors and web pages substitute for it.
const PRIMES: [char; 7] = ['\'', '’', '‘', '′', 'ʼ', '´', '`'];

const COMMENT_START: &str = "//";

/// A word that stands for no move in cube notation.
const PAUSE: &str = ".";

/// The index of an operand of a group, and the exponent, 1 or -1, with which it is played.
pub type Factor = (usize, i64);

/// `(A)`
const PARENTHESES: &[Factor] = &[(0, 1)];
/// `[A: B] = A B A'`
const CONJUGATE: &[Factor] = &[(0, 1), (1, 1), (0, -1)];
/// `[A, B] = A B A' B'`
const COMMUTATOR: &[Factor] = &[(0, 1), (1, 1), (0, -1), (1, -1)];

/// The side of a move on which its repeat count is written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CountPosition {
    /// `R3`
    #[default]
    Suffix,
    /// `3r`
    Prefix,
}

/// The characters that end a word, besides brackets and comments.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum WordSeparator {
    #[default]
    WhitespaceOrComma,
    /// For move names that contain spaces.
    CommaOrNewline,
}

#[derive(Clone, Copy, Default)]
pub struct SequenceSyntax {
    pub count_position: CountPosition,
    pub word_separator: WordSeparator,
}

pub struct Term {
    pub kind: TermKind,
    /// The repeat count, which is negative for the inverse. That of a word applies only to its first name.
    pub exponent: i64,
    /// The byte range of the word, or of the group with its brackets.
    pub range: Range<usize>,
}

pub enum TermKind {
    Word,
    Group { operands: Vec<Vec<Term>>, factors: &'static [Factor] },
}

impl Term {
    /// Returns the number of words and groups after all repeats are expanded. Saturates at `u64::MAX`.
    pub fn compute_expanded_length(&self) -> u64 {
        let mut length: u64 = 1;
        if let TermKind::Group { operands, factors } = &self.kind {
            let sum_lengths =
                |terms: &Vec<Term>| terms.iter().map(Self::compute_expanded_length).fold(0, u64::saturating_add);
            let operand_lengths: Vec<_> = operands.iter().map(sum_lengths).collect();
            for &(operand_index, _) in *factors {
                length = length.saturating_add(operand_lengths[operand_index]);
            }
        }
        length.saturating_mul(self.exponent.unsigned_abs().max(1))
    }
}

/// What encloses the terms that are being parsed.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Sequence,
    /// The first operand in square brackets, which `,` or `:` ends.
    LeftOperand,
}

/// A recursive descent parser.
pub struct SequenceParser<'a> {
    source: &'a SourceText,
    syntax: SequenceSyntax,
    /// The byte offset of the text that is not yet parsed.
    pub offset: usize,
}

impl<'a> SequenceParser<'a> {
    pub fn new(source: &'a SourceText, syntax: SequenceSyntax) -> Self {
        Self { source, syntax, offset: 0 }
    }

    /// Parses the rest of the source.
    pub fn parse_all(mut self) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        loop {
            self.skip_separators(Context::Sequence);
            if self.remaining_text().is_empty() {
                return Ok(terms);
            }
            terms.extend(self.parse_next_term()?);
        }
    }

    /// Parses the term at `offset`, which must not be a separator. Returns `None` for a comment or a pause.
    pub fn parse_next_term(&mut self) -> Result<Option<Term>> {
        self.parse_term(Context::Sequence, 0)
    }

    pub fn remaining_text(&self) -> &'a str {
        &self.source.text[self.offset..]
    }

    fn parse_term(&mut self, context: Context, depth: usize) -> Result<Option<Term>> {
        if self.remaining_text().starts_with(COMMENT_START) {
            self.advance_while(|character| !matches!(character, '\n' | '\r'));
            return Ok(None);
        }
        let prefix_count = self.parse_prefix_count()?;
        let start = self.offset;
        if self.remaining_text().starts_with(['(', '[']) {
            let kind = self.parse_group(depth + 1)?;
            let range = start..self.offset;
            let exponent = prefix_count.saturating_mul(self.parse_group_exponent()?);
            return Ok(Some(Term { kind, exponent, range }));
        }
        let word = self.find_word(context);
        if word.is_empty() {
            return Err(self.report_unexpected("a move"));
        }
        self.offset += word.len();
        if word == PAUSE {
            return Ok(None);
        }
        Ok(Some(Term { kind: TermKind::Word, exponent: prefix_count, range: start..self.offset }))
    }

    /// Returns 1 if there is no count. Whitespace may follow a count, because long solutions are wrapped anywhere.
    fn parse_prefix_count(&mut self) -> Result<i64> {
        if self.syntax.count_position == CountPosition::Suffix {
            return Ok(1);
        }
        let start = self.offset;
        let digits = self.advance_while(|character| character.is_ascii_digit());
        let count = parse_count(digits).map_err(|error| error.with_span(&self.source.get_span(start..self.offset)))?;
        self.advance_while(char::is_whitespace);
        Ok(count)
    }

    fn parse_group_exponent(&mut self) -> Result<i64> {
        self.skip_multiplication_sign()?;
        let text = self.remaining_text();
        let after_digits = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let ends_term = after_digits.is_empty() || after_digits.starts_with([' ', ',', ')', ']']);
        if self.syntax.count_position == CountPosition::Prefix && after_digits.len() < text.len() && !ends_term {
            // The digits are the count of the next term.
            return Ok(1);
        }
        let (exponent, length) = parse_exponent(self.source, self.offset..self.source.text.len())?;
        self.offset += length;
        Ok(exponent)
    }

    /// Advances past the sign in `(R U)*3`. Fails for `(R U)x3`, because `x` is also a rotation of a cube.
    fn skip_multiplication_sign(&mut self) -> Result<()> {
        let mut characters = self.remaining_text().chars();
        let (Some(sign), Some('0'..='9')) = (characters.next(), characters.next()) else { return Ok(()) };
        if sign == 'x' {
            let error = self.source.get_span(self.offset..self.offset + 1).create_error("this `x` is ambiguous");
            return Err(error.with_help("delete it to repeat the group, or put a space before it to play a move"));
        }
        if matches!(sign, '*' | '×') {
            self.offset += sign.len_utf8();
        }
        Ok(())
    }

    fn parse_group(&mut self, depth: usize) -> Result<TermKind> {
        let opening_span = self.source.get_span(self.offset..self.offset + 1);
        input_limits::MAX_NESTING_DEPTH.check_value(depth).map_err(|error| error.with_span(&opening_span))?;
        let (operands, factors, closing_bracket) = if self.consume_char('(') {
            (vec![self.parse_operand(Context::Sequence, depth)?], PARENTHESES, ')')
        } else {
            self.consume_char('[');
            let left = self.parse_operand(Context::LeftOperand, depth)?;
            let factors = if self.consume_char(':') {
                CONJUGATE
            } else if self.consume_char(',') {
                COMMUTATOR
            } else {
                return Err(opening_span.create_error("a `,` or a `:` is missing between `[` and `]`"));
            };
            (vec![left, self.parse_operand(Context::Sequence, depth)?], factors, ']')
        };
        if !self.consume_char(closing_bracket) {
            return Err(opening_span.create_error(format!("a `{closing_bracket}` is missing")));
        }
        Ok(TermKind::Group { operands, factors })
    }

    /// Parses terms up to the end of the text or of the operand.
    fn parse_operand(&mut self, context: Context, depth: usize) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        loop {
            self.skip_separators(context);
            let text = self.remaining_text();
            if text.is_empty() || text.starts_with([')', ']']) {
                return Ok(terms);
            }
            if context == Context::LeftOperand && text.starts_with([',', ':']) {
                return Ok(terms);
            }
            terms.extend(self.parse_term(context, depth)?);
        }
    }

    /// Returns the word at `offset`, which may be empty.
    fn find_word(&self, context: Context) -> &'a str {
        let text = self.remaining_text();
        for (index, character) in text.char_indices() {
            let ends_word = match character {
                '(' | ')' | '[' | ']' | ',' | '，' | '\n' => true,
                ':' => context == Context::LeftOperand,
                '/' => text[index..].starts_with(COMMENT_START),
                '0'..='9' => self.syntax.count_position == CountPosition::Prefix,
                _ => character.is_whitespace() && self.syntax.word_separator == WordSeparator::WhitespaceOrComma,
            };
            if ends_word {
                return text[..index].trim_end();
            }
        }
        text.trim_end()
    }

    fn skip_separators(&mut self, context: Context) {
        self.advance_while(|character| is_separator(character) && (character != ',' || context == Context::Sequence));
    }

    /// Advances past the characters that satisfy `predicate`, and returns them.
    fn advance_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let text = self.remaining_text();
        let length = text.len() - text.trim_start_matches(predicate).len();
        self.offset += length;
        &text[..length]
    }

    /// Advances past `expected`. Returns false if the remaining text does not start with it.
    fn consume_char(&mut self, expected: char) -> bool {
        let is_present = self.remaining_text().starts_with(expected);
        if is_present {
            self.offset += expected.len_utf8();
        }
        is_present
    }

    fn report_unexpected(&self, expected: &str) -> Diagnostic {
        let (actual, length) = match self.remaining_text().chars().next() {
            Some(character) => (format!("`{character}`"), character.len_utf8()),
            None => ("the end of the sequence".into(), 0),
        };
        let span = self.source.get_span(self.offset..self.offset + length);
        span.create_error(format!("expected {expected}, found {actual}"))
    }
}

pub fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ',' || character == '，'
}

pub fn starts_with_exponent(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_digit() || PRIMES.contains(&character))
}

/// Parses an optional count with an optional prime before or after it, at the start of `range` in `source`.
///
/// Returns the exponent, which a prime negates, and the length of its text in bytes.
pub fn parse_exponent(source: &SourceText, range: Range<usize>) -> Result<(i64, usize)> {
    let text = &source.text[range.clone()];
    let after_prime = text.strip_prefix(PRIMES);
    let unsigned = after_prime.unwrap_or(text);
    let (digits, mut remainder) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
    let mut is_inverse = after_prime.is_some();
    if !is_inverse && let Some(after_prime) = remainder.strip_prefix(PRIMES) {
        is_inverse = true;
        remainder = after_prime;
    }
    let length = text.len() - remainder.len();
    let count =
        parse_count(digits).map_err(|error| error.with_span(&source.get_span(range.start..range.start + length)))?;
    Ok((if is_inverse { -count } else { count }, length))
}

/// Returns 1 if `digits` is empty.
fn parse_count(digits: &str) -> Result<i64> {
    if digits.is_empty() {
        return Ok(1);
    }
    digits
        .parse()
        .map_err(|_| Diagnostic::new(format!("repeat count {} exceeds the maximum of {}", truncate(digits), i64::MAX)))
}
