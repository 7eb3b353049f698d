//! Converts pest errors to diagnostics that mention no grammar rules, and recovers by token substitution.

use pest::error::{ErrorVariant, InputLocation};

use super::grammar::{ParseError, Rule};
use super::source_text::SourceText;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::truncate;

/// Operators and keywords of other languages, each with its help text.
const FOREIGN_OPERATORS: [(&str, &str); 12] = [
    ("&&", "write `and`"),
    ("||", "write `or`"),
    ("//", "`/` already rounds down, and a comment begins with `#`"),
    ("**", "there is no power operator; multiply instead"),
    ("*=", "write `x = x * y`"),
    ("/=", "write `x = x / y`"),
    ("%=", "write `x = x % y`"),
    ("++", "write `+= 1`"),
    ("elif", "write `else if`"),
    ("!", "write `not`"),
    (":", "a block goes between `{` and `}`, and a slice is `list[a..<b]`"),
    ("?", "write `a if condition else b`"),
];

/// Creates the diagnostic for `error`, which was raised on `text`, the preprocessed form of `source`.
pub fn report_parse_error(source: &SourceText, text: &str, error: &ParseError) -> Diagnostic {
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => describe_expected_rules(positives),
        ErrorVariant::CustomError { message } => return source.span.create_error(message),
    };
    let (offset, token) = find_error_token(text, error);
    if token.is_empty() || token == "\n" {
        let end = text[..offset].trim_end().len();
        return source.get_span(end..end).create_error(format!("expected {} after this", expected.unwrap_or("more")));
    }

    let span = source.get_span(offset..offset + token.len());
    let help = if let Some((_, help)) = FOREIGN_OPERATORS.iter().find(|(operator, _)| *operator == token) {
        help
    } else if token == "=" {
        "`==` compares; `=` only writes, as a statement of its own"
    } else if let Some(expected) = expected {
        return span.create_error(format!("expected {expected}, found `{}`", truncate(token)));
    } else if matches!(token, "<" | "<=" | ">" | ">=" | "==" | "!=") {
        "comparisons do not chain; join two with `and`"
    } else {
        "an operator may be missing, or a `;` between two statements"
    };
    span.create_error(format!("unexpected `{}`", truncate(token))).with_help(help)
}

/// Replaces the token that caused `error` with one that the grammar accepts, so that a reparse finds the next error.
///
/// The replacement has the same length, which preserves all offsets. Returns `None` if no replacement is known.
pub fn recover_from_error(text: &str, error: &ParseError) -> Option<String> {
    let (offset, token) = find_error_token(text, error);
    let prefix = &text[..offset];
    let suffix = &text[offset + token.len()..];
    let replacement = match token {
        "&&" | "||" if prefix.ends_with(' ') && suffix.starts_with(' ') => "or",
        "//" | "**" => "* ",
        "*=" | "/=" | "%=" => "+=",
        "!" => " ",
        "=" => "<",
        _ => return None,
    };
    debug_assert_eq!(replacement.len(), token.len());
    Some([prefix, replacement, suffix].concat())
}

/// Describes the most informative of the `rules` that the parser expected. Returns `None` if none is informative.
fn describe_expected_rules(rules: &[Rule]) -> Option<&'static str> {
    const OPERAND_RULES: [Rule; 6] = [Rule::minus, Rule::signed, Rule::negation, Rule::range, Rule::product, Rule::sum];
    if rules.contains(&Rule::ELSE) {
        Some("`else`")
    } else if rules.contains(&Rule::block) {
        Some("a block in `{ }`")
    } else if rules.contains(&Rule::multiply) {
        // The error follows a complete operand, where any operator or terminator is valid.
        None
    } else if rules.contains(&Rule::IN) {
        Some("`in`")
    } else if OPERAND_RULES.iter().any(|rule| rules.contains(rule)) {
        Some("a value")
    } else if rules.contains(&Rule::name) {
        Some("a name")
    } else {
        None
    }
}

/// Returns the start offset and the text of the token at the location of `error`. The token is empty at the end of
/// `text`.
fn find_error_token<'a>(text: &'a str, error: &ParseError) -> (usize, &'a str) {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;

    // The parser may have consumed the first character of a two-character operator.
    let foreign_operators = FOREIGN_OPERATORS.iter().map(|(operator, _)| *operator);
    for operator in foreign_operators.filter(|operator| operator.len() == 2).chain(["==", "!=", "<=", ">="]) {
        for start in [offset, offset.saturating_sub(1)] {
            if text.get(start..start + 2) == Some(operator) {
                return (start, operator);
            }
        }
    }

    let suffix = &text[offset..];
    let identifier_len = suffix.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(suffix.len());
    let first_char_len = suffix.chars().next().map_or(0, char::len_utf8);
    (offset, &suffix[..identifier_len.max(first_char_len)])
}
