//! Parses `[input]`: the conventions by which state text is read, and the conditions on a start.

use regex_lite::Regex;

use super::keys::{CONDITION_KEYS, INPUT_KEYS, SIZE_KEYS};
use super::pack_syntax::PackSyntax;
use super::pieces::parse_pieces;
use super::sections::{parse_identifier, parse_symbols};
use super::spec::{Alias, InputSpec, SizeParameters, StartCondition};
use super::toml_value::SpannedValue;
use crate::base::diagnostic::{Result, collect_all};
use crate::lang::syntax::sequence::CountPosition;
use crate::lang::syntax::{self, Expr, Name};

pub(super) fn parse_input(value: SpannedValue) -> Result<InputSpec> {
    let table = value.require_table()?.validate_keys(INPUT_KEYS, "in `[input]`")?;
    Ok(InputSpec {
        aliases: table.parse_optional("aliases", parse_aliases)?.unwrap_or_default(),
        lowercase_parameters: table.parse_optional("lowercase", parse_parameter_names)?.unwrap_or_default(),
        blank_fallbacks: table.parse_optional("blank_fallbacks", parse_symbols)?.unwrap_or_default(),
        extra_symbols: table.parse_optional("extra_symbols", parse_symbol_pattern)?,
        extract: table.parse_optional("extract", parse_extract)?,
        has_index_column: table.parse_optional("index_column", SpannedValue::parse_bool)?.unwrap_or(false),
        pads_rows: table.parse_optional("pad", SpannedValue::parse_bool)?.unwrap_or(false),
        size: table.parse_optional("size", parse_size)?.unwrap_or_default(),
        conditions: table.parse_optional("require", parse_conditions)?.unwrap_or_default(),
        pack_syntax: PackSyntax::parse(table)?,
        count_position: table.parse_optional("move_counts", parse_count_position)?.unwrap_or_default(),
        pieces: parse_pieces(table)?,
    })
}

/// Parses a table that maps each symbol to one alias or a list of aliases.
fn parse_aliases(value: SpannedValue) -> Result<Vec<Alias>> {
    let mut aliases = Vec::new();
    for (key, spellings) in value.require_table()?.iter_entries() {
        for spelling in parse_symbols(spellings)? {
            aliases.push(Alias { symbol: Name { text: key.text.clone(), span: key.span.clone() }, spelling });
        }
    }
    Ok(aliases)
}

fn parse_parameter_names(value: SpannedValue) -> Result<Vec<Name>> {
    let items = value.as_list().ok_or_else(|| value.create_type_error("a list of parameter names"))?;
    collect_all(items.map(|item| Ok(Name { text: item.deserialize("a parameter name")?, span: item.span() })))
}

/// Parses a regular expression, and anchors it at both ends.
fn parse_symbol_pattern(value: SpannedValue) -> Result<Regex> {
    Regex::new(&format!("^(?:{})$", value.parse_regex()?)).map_err(|error| value.span().create_error(error.to_string()))
}

fn parse_extract(value: SpannedValue) -> Result<Regex> {
    let regex = value.parse_regex()?;
    if regex.captures_len() != 2 {
        let error = value.span().create_error("`extract` needs exactly one capture group, which holds the state");
        return Err(error.with_help("write other groups as `(?:...)`"));
    }
    Ok(regex)
}

fn parse_size(value: SpannedValue) -> Result<SizeParameters> {
    let table = value.require_table()?.validate_keys(SIZE_KEYS, "in `size`")?;
    let parse_name = |name: SpannedValue| {
        parse_identifier(&name.as_text().ok_or_else(|| name.create_type_error("the name of a parameter"))?)
    };
    Ok(SizeParameters {
        rows: table.parse_optional("rows", parse_name)?,
        cols: table.parse_optional("cols", parse_name)?,
    })
}

fn parse_conditions(value: SpannedValue) -> Result<Vec<StartCondition<Expr>>> {
    let items = value.as_list().ok_or_else(|| value.create_type_error("a list of `{ when, message }` tables"))?;
    collect_all(items.map(parse_condition))
}

fn parse_condition(value: SpannedValue) -> Result<StartCondition<Expr>> {
    let table = value.require_table()?.validate_keys(CONDITION_KEYS, "in an entry of `require`")?;
    let (Some(when), Some(message)) = (table.get("when"), table.get("message")) else {
        return Err(value.span().create_error("an entry of `require` needs both `when` and `message`"));
    };
    let message = message.as_text().ok_or_else(|| message.create_type_error("a message in quotes"))?;
    if message.text.trim().is_empty() {
        return Err(message.span.create_error("`message` is empty"));
    }
    Ok(StartCondition {
        when: when.parse_expression()?,
        message: syntax::parse_template(&message)?,
        is_for_default_goal: table.parse_optional("default_goal_only", SpannedValue::parse_bool)?.unwrap_or(false),
    })
}

fn parse_count_position(value: SpannedValue) -> Result<CountPosition> {
    match value.as_text().as_ref().map(|source| source.text.as_str()) {
        Some("suffix") => Ok(CountPosition::Suffix),
        Some("prefix") => Ok(CountPosition::Prefix),
        _ => Err(value.create_type_error("`\"prefix\"` or `\"suffix\"`")),
    }
}
