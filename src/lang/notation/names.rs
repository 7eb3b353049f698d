//! Splits a word of a move sequence, such as `RU2'`, into names and exponents.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use crate::base::diagnostic::Result;
use crate::base::text::truncate;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::{parse_exponent, starts_with_exponent};

/// The scope in which every entry of `[notation]` is visible.
pub const ALL_ENTRIES: usize = usize::MAX;

/// A move name in a word, with the exponent that follows it.
pub struct NamedPower {
    pub name_range: Range<usize>,
    pub exponent: i64,
    /// The byte offset after the exponent.
    pub end: usize,
}

/// How a word such as `A12` is read if `A1` is a name.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum NumberMode {
    /// A name never ends inside a number, so the word does not match `A1`.
    #[default]
    Atomic,
    /// `A1` with the exponent 2, as in twsearch.
    Splittable,
}

/// The move names that are known without a state.
///
/// A *scope* is the number of `[notation]` entries that are visible. An entry sees only those above it.
#[derive(Default)]
pub struct NameIndex {
    /// The smallest scope in which each name is visible.
    min_scopes: HashMap<String, usize>,
    name_lengths: BTreeSet<usize>,
    number_mode: NumberMode,
}

impl NameIndex {
    pub fn new(number_mode: NumberMode) -> Self {
        Self { number_mode, ..Self::default() }
    }

    /// Has no effect if `name` is empty or already present.
    pub fn add_name(&mut self, name: &str, min_scope: usize) {
        if !name.is_empty() {
            self.min_scopes.entry(name.into()).or_insert(min_scope);
            self.name_lengths.insert(name.len());
        }
    }

    /// Splits the whole of `word`, a byte range of `source`. Returns `None` if a part of it is not a name in `scope`.
    pub fn split_word(
        &self,
        source: &SourceText,
        mut word: Range<usize>,
        scope: usize,
    ) -> Result<Option<Vec<NamedPower>>> {
        let mut powers = Vec::new();
        while !word.is_empty() {
            let Some(power) = self.match_first_name(source, word.clone(), scope, Vec::new())? else { return Ok(None) };
            word.start = power.end;
            powers.push(power);
        }
        Ok(Some(powers))
    }

    /// Matches the longest name at the start of `word`, and its exponent. `lengths` holds the lengths of any matching
    /// names that are not in this index.
    ///
    /// Fails if a shorter name could be followed by another name instead.
    pub fn match_first_name(
        &self,
        source: &SourceText,
        word: Range<usize>,
        scope: usize,
        mut lengths: Vec<usize>,
    ) -> Result<Option<NamedPower>> {
        let text = &source.text[word.clone()];
        lengths.extend(self.iter_prefix_lengths(text, scope));
        if self.number_mode == NumberMode::Atomic {
            lengths.retain(|&length| !splits_number(text, length));
        }
        let Some(&length) = lengths.iter().max() else { return Ok(None) };
        let name_end = word.start + length;
        let (exponent, exponent_length) = parse_exponent(source, name_end..word.end)?;
        let end = name_end + exponent_length;

        // A name that is delimited on both sides is never ambiguous.
        let follows_name = source.text[..word.start].ends_with(|character: char| character.is_alphabetic());
        if end < word.end || follows_name {
            for &shorter_length in lengths.iter().filter(|&&other| other < length) {
                let (shorter_name, remainder) = text.split_at(shorter_length);
                if !starts_with_exponent(remainder) && self.iter_prefix_lengths(remainder, scope).next().is_some() {
                    let message = format!(
                        "`{}` is ambiguous: its first move may be `{}` or `{shorter_name}`",
                        truncate(text),
                        &text[..length]
                    );
                    return Err(source
                        .get_span(word)
                        .create_error(message)
                        .with_help("separate the moves with spaces"));
                }
            }
        }
        Ok(Some(NamedPower { name_range: word.start..name_end, exponent, end }))
    }

    /// Iterates over the lengths of the names in `scope` that are prefixes of `text`.
    fn iter_prefix_lengths(&self, text: &str, scope: usize) -> impl Iterator<Item = usize> {
        self.name_lengths.range(..=text.len()).copied().filter(move |&length| {
            text.get(..length).and_then(|name| self.min_scopes.get(name)).is_some_and(|&min_scope| min_scope <= scope)
        })
    }
}

fn splits_number(text: &str, offset: usize) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    text[..offset].ends_with(is_digit) && text[offset..].starts_with(is_digit)
}
