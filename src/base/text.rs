//! Text formatting for messages.

use std::borrow::Cow;

/// The maximum number of input characters that a message quotes.
const MAX_QUOTED_CHARS: usize = 200;

/// Returns `text`, or its first [`MAX_QUOTED_CHARS`] characters followed by `...` if it is longer.
pub fn truncate(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]).into(),
        None => text.into(),
    }
}

/// Returns true for control characters, bidirectional formatting characters and zero-width spaces. They can inject
/// terminal commands, reorder the displayed text or be invisible.
pub fn is_nonprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Replaces each nonprintable character of `text` with its Rust escape sequence.
pub fn escape_control(text: &str) -> Cow<'_, str> {
    if !text.contains(is_nonprintable) {
        return text.into();
    }
    replace_nonprintable(text, |c| c.escape_default().to_string()).into()
}

/// Replaces each nonprintable character of the single-line `json` with a `\uXXXX` escape. JSON itself requires escapes
/// only below U+0020.
pub fn escape_control_json(json: String) -> String {
    if !json.contains(is_nonprintable) {
        return json;
    }
    replace_nonprintable(&json, |c| format!("\\u{:04x}", u32::from(c)))
}

fn replace_nonprintable(text: &str, escape_char: impl Fn(char) -> String) -> String {
    let mut output = String::with_capacity(text.len());
    for c in text.chars() {
        if is_nonprintable(c) {
            output.push_str(&escape_char(c));
        } else {
            output.push(c);
        }
    }
    output
}

/// Formats `count` with a `noun` that has a regular plural: `1 cell`, `2 cells`.
pub fn pluralize(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats `number` with thousands separators: `1,234,567`.
pub fn format_thousands(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", format_thousands(number / 1000), number % 1000) }
}

/// Joins `items` as an English list: `a`, `a and b`, `a, b and c`.
pub fn join_with_and(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}
