//! Converts the text of a file to a parameter value: a word list, or JSON.

use std::path::Path;

use serde_json::Value as Json;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::lang::value::Value;

/// Parses `text` as JSON if `path` ends in `.json` or `text` is a JSON list, and otherwise as a word list.
pub fn parse_parameter_file(path: &Path, text: &str) -> Result<Value> {
    let has_json_extension = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if !has_json_extension && !text.trim_start().starts_with(['[', '{']) {
        return parse_word_list(text);
    }
    // Checked before parsing, because parsed JSON needs many times the memory of its text.
    input_limits::MAX_LIST_ITEMS.check_value(text.matches(',').count() + 1)?;
    match serde_json::from_str(text) {
        Ok(json) => convert_json_document(&json).ok_or_else(|| {
            let message = format!("`{}` must hold text, a whole number, true, false or a list", path.display());
            Diagnostic::new(message).with_help("an object must have one list, or map each word to a number or `true`")
        }),
        Err(error) if has_json_extension || text.contains('"') => {
            Err(Diagnostic::new(format!("`{}` is not valid JSON: {error}", path.display())))
        }
        Err(_) => parse_word_list(text),
    }
}

/// Like [`convert_json_value`], but also accepts the objects in which word lists are published: `{"cat": 1, "dog": 1}`
/// yields its keys, and `{"title": "Pets", "words": ["cat", "dog"]}` yields its only list.
fn convert_json_document(json: &Json) -> Option<Value> {
    let Json::Object(members) = json else { return convert_json_value(json) };
    if members.values().all(|value| value.is_number() || *value == true) {
        return Some(Value::from_items(members.keys().map(|word| Value::from_text(word))));
    }
    match members.values().filter(|value| value.is_array()).collect::<Vec<_>>()[..] {
        [list] => convert_json_value(list),
        _ => None,
    }
}

/// Returns `None` if `json` contains a null, an object, or a number that is not an `i64`.
pub(super) fn convert_json_value(json: &Json) -> Option<Value> {
    match json {
        Json::Bool(boolean) => Some(Value::Bool(*boolean)),
        Json::Number(number) => number.as_i64().map(Value::Int),
        Json::String(text) => Some(Value::from_text(text)),
        Json::Array(items) => items.iter().map(convert_json_value).collect::<Option<Vec<_>>>().map(Value::from_items),
        Json::Null | Json::Object(_) => None,
    }
}

/// Returns the list of the words in `text` that are not in a comment.
fn parse_word_list(text: &str) -> Result<Value> {
    if !text.contains('#') {
        return collect_words(split_words(text));
    }
    collect_words(text.split(['\n', '\r']).flat_map(|line| split_words(strip_comment(line))))
}

fn collect_words<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Result<Value> {
    input_limits::MAX_LIST_ITEMS.check_value(words.clone().count())?;
    Ok(Value::from_items(words.map(Value::from_text)))
}

fn split_words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_word_separator).filter(|word| !word.is_empty())
}

fn is_word_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | '，' | '\u{200b}' | '\u{feff}')
}

/// Removes the part of `line` from the first word that starts with `#`, if that word is `#` or a letter follows it on
/// the line. `c#` and the board pattern `#..#` are therefore words.
fn strip_comment(line: &str) -> &str {
    let last_letter_offset = line.rfind(char::is_alphabetic);
    for word in split_words(line) {
        let offset = word.as_ptr().addr() - line.as_ptr().addr();
        if word == "#" || (word.starts_with('#') && Some(offset) < last_letter_offset) {
            return &line[..offset];
        }
    }
    line
}
