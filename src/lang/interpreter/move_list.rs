//! Finds the boundaries of move names in a list of moves.

use crate::base::text::{escape_control, is_nonprintable};
use crate::lang::hir::Rule;
use crate::lang::instance::RuleSet;
use crate::lang::syntax::TemplateSegment;
use crate::lang::syntax::sequence::is_separator;

/// The length in bytes up to which the end of an unrecognized name is searched.
const MAX_UNKNOWN_NAME_LEN: usize = 200;

/// What must follow a name, unless it ends the list.
#[derive(Clone, Copy, PartialEq)]
enum Delimiter {
    /// Nothing: all names are single characters.
    Optional,
    WhitespaceOrComma,
    /// Names may contain spaces.
    CommaOrNewline,
}

pub(super) struct MoveListParser<'a> {
    rules: &'a RuleSet,
    delimiter: Delimiter,
    /// Whether a move is named `,`, in which case a comma is not a separator.
    has_comma_move: bool,
    /// For each rule, a prefix of all its move names and the index of the rule. Sorted.
    name_prefixes: Vec<(&'a str, usize)>,
}

impl<'a> MoveListParser<'a> {
    pub(super) fn new(rules: &'a RuleSet) -> Self {
        let delimiter = match rules.get_move_separator::<&str>(&[]) {
            "" => Delimiter::Optional,
            ", " => Delimiter::CommaOrNewline,
            _ => Delimiter::WhitespaceOrComma,
        };
        let has_comma_move = delimiter == Delimiter::Optional && rules.moves.iter().any(|rule| rule.label == ",");
        let mut name_prefixes: Vec<_> = rules.moves.iter().map(get_name_prefix).zip(0..).collect();
        name_prefixes.sort_unstable();
        Self { rules, delimiter, has_comma_move, name_prefixes }
    }

    pub(super) fn skip_separators<'t>(&self, text: &'t str) -> &'t str {
        if self.has_comma_move { text.trim_start() } else { text.trim_start_matches(is_separator) }
    }

    /// Returns the indices of the rules that could generate the first name in `text`, in ascending order.
    pub(super) fn find_candidate_rules(&self, text: &str) -> Vec<usize> {
        let mut rule_indices = Vec::new();
        let mut entries = &self.name_prefixes[..];
        for text_prefix in (0..=text.len()).filter_map(|end| text.get(..end)) {
            entries = &entries[entries.partition_point(|(prefix, _)| *prefix < text_prefix)..];
            let matches = entries.iter().take_while(|(prefix, _)| *prefix == text_prefix);
            rule_indices.extend(matches.map(|(_, rule_index)| *rule_index));
            if entries.first().is_none_or(|(prefix, _)| !prefix.starts_with(text_prefix)) {
                break;
            }
        }
        rule_indices.sort_unstable();
        rule_indices
    }

    /// Returns the text after `name`, or `None` unless `text` starts with `name` and a delimiter.
    pub(super) fn strip_name<'t>(&self, text: &'t str, name: &str) -> Option<&'t str> {
        let remainder = strip_any_spelling(text, name)?;
        let is_delimited = match self.delimiter {
            // Any other character may continue the name as an exponent or as a longer name in `[notation]`.
            Delimiter::Optional => {
                remainder.is_empty() || remainder.starts_with(is_separator) || self.starts_with_move(remainder)
            }
            _ => self.starts_with_delimiter(remainder),
        };
        is_delimited.then_some(remainder)
    }

    /// Returns the length of `name` as it is written at the start of `word`, or `None` if `word` does not start with it.
    ///
    /// Also returns `None` in the middle of a run of letters, which may be a computed name that is inapplicable.
    pub(super) fn match_name_in_word(&self, word: &str, name: &str) -> Option<usize> {
        let remainder = strip_any_spelling(word, name)?;
        let is_inside_letters = name.ends_with(char::is_alphabetic) && remainder.starts_with(char::is_alphabetic);
        if is_inside_letters && name.chars().count() > 1 {
            return None;
        }
        Some(word.len() - remainder.len())
    }

    fn starts_with_move(&self, text: &str) -> bool {
        self.find_candidate_rules(text).into_iter().any(|rule_index| {
            self.rules.moves[rule_index]
                .get_constant_name()
                .is_some_and(|name| strip_any_spelling(text, &name).is_some())
        })
    }

    /// Returns `text` up to its first delimiter, for an error message about a name that matches no move.
    pub(super) fn get_first_name<'t>(&self, text: &'t str) -> &'t str {
        for end in 1..=text.len().min(MAX_UNKNOWN_NAME_LEN) {
            if let Some((name, remainder)) = text.split_at_checked(end)
                && self.starts_with_delimiter(remainder)
            {
                return name;
            }
        }
        &text[..text.floor_char_boundary(MAX_UNKNOWN_NAME_LEN)]
    }

    fn starts_with_delimiter(&self, text: &str) -> bool {
        match self.delimiter {
            Delimiter::Optional => true,
            Delimiter::WhitespaceOrComma => text.is_empty() || text.starts_with(is_separator),
            Delimiter::CommaOrNewline => {
                let text = text.trim_start_matches([' ', '\t', '\r']);
                text.is_empty() || text.starts_with([',', '，', '\n'])
            }
        }
    }
}

/// Returns the leading literal text of the name of `rule`, up to the first character that has several spellings.
fn get_name_prefix(rule: &Rule) -> &str {
    let Some(TemplateSegment::Literal(text)) = rule.name.first() else { return "" };
    text.split(|character| character == ' ' || is_nonprintable(character)).next().unwrap_or_default()
}

/// Strips `name` from `text`, written verbatim or as it is printed. An empty name matches nothing.
fn strip_any_spelling<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    if name.is_empty() {
        return None;
    }
    text.strip_prefix(name).or_else(|| strip_printed_name(text, name))
}

/// Strips `name` from `text`, with control characters escaped and any run of spaces and tabs for each space.
fn strip_printed_name<'t>(mut text: &'t str, name: &str) -> Option<&'t str> {
    for character in escape_control(name).chars() {
        text = match character {
            ' ' => text.strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']),
            _ => text.strip_prefix(character)?,
        };
    }
    Some(text)
}

/// Returns whether `name` matches `template`, where each interpolation matches any text.
pub(super) fn matches_template<E>(template: &[TemplateSegment<E>], name: &str) -> bool {
    let mut remainder = name;
    let mut follows_interpolation = false;
    for (index, segment) in template.iter().enumerate() {
        let TemplateSegment::Literal(literal) = segment else {
            follows_interpolation = true;
            continue;
        };
        let literal = literal.as_str();
        let after_literal = if !follows_interpolation {
            remainder.strip_prefix(literal)
        } else if index + 1 == template.len() {
            return remainder.ends_with(literal);
        } else {
            remainder.split_once(literal).map(|(_, after)| after)
        };
        let Some(after_literal) = after_literal else { return false };
        remainder = after_literal;
        follows_interpolation = false;
    }
    follows_interpolation || remainder.is_empty()
}
