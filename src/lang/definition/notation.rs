//! Parses an entry of `[notation]`: a move sequence, or a table with `perm` or `cycles`.

use super::keys::NOTATION_KEYS;
use super::moves::parse_move;
use super::spec::NotationSpec;
use super::toml_value::SpannedValue;
use crate::base::diagnostic::Result;
use crate::lang::syntax::sequence::is_separator;
use crate::lang::syntax::{Name, SourceText};

const BRACKETS: [char; 6] = ['(', ')', '[', ']', '{', '}'];

/// Returns true if the sequence parser reads `name` as one word.
pub fn is_valid_notation_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(is_separator) && !name.contains(BRACKETS)
}

pub fn parse_notation_entry(key: &SourceText, value: SpannedValue) -> Result<NotationSpec> {
    if !is_valid_notation_name(&key.text) {
        return Err(key.span.create_error("a name in `[notation]` must be one word, without commas or brackets"));
    }
    if let Some(sequence) = value.as_text() {
        return Ok(NotationSpec::Sequence(Name { text: key.text.clone(), span: key.span.clone() }, sequence));
    }
    let Some(table) = value.as_table() else {
        return Err(value.create_type_error("a move sequence in quotes, or a table such as `{ perm = [1, 0] }`"));
    };
    table.validate_keys(NOTATION_KEYS, "in an entry of `[notation]`")?;
    if table.get("perm").is_some() == table.get("cycles").is_some() {
        return Err(table.span().create_error("an entry of `[notation]` needs exactly one of `perm` and `cycles`"));
    }
    Ok(NotationSpec::Permutation(Box::new(parse_move(key, value)?)))
}
