//! Parses parameter values from `[params]`, from `--set`, and from the JSON lines of a batch.

use std::path::Path;

use serde_json::Value as Json;
use toml::de::DeValue;

use super::files::{read_relative_file, read_text_file};
use super::parameter_file::{convert_json_value, parse_parameter_file};
use super::spec::ParameterOverride;
use super::toml_value::SpannedValue;
use crate::base::diagnostic::{Result, Span};
use crate::base::unicode::normalize_text;
use crate::lang::syntax::{Name, SourceText};
use crate::lang::value::Value;

impl ParameterOverride {
    /// Parses `NAME=VALUE`. The value is `@FILE` for a word list or JSON, a TOML value, or otherwise text.
    pub fn from_argument(argument: &str) -> Result<Self> {
        Self::from_argument_with_reader(argument, read_text_file)
    }

    /// Like [`Self::from_argument`], but reads `@FILE` with `read_file`.
    pub fn from_argument_with_reader(argument: &str, read_file: fn(&Path) -> Result<String>) -> Result<Self> {
        let source = SourceText::new("--set", argument);
        let Some((name, value_text)) = argument.split_once('=') else {
            return Err(source.span.create_error("expected `NAME=VALUE`"));
        };
        let name = Name { text: normalize_text(name.trim()).into(), span: source.get_span(0..name.len()) };
        Ok(Self { name, value: parse_argument_value(value_text, read_file)? })
    }
}

fn parse_argument_value(text: &str, read_file: fn(&Path) -> Result<String>) -> Result<Value> {
    if let Some(path) = text.strip_prefix('@')
        && !path.is_empty()
    {
        let path = Path::new(path);
        return parse_parameter_file(path, &read_file(path)?);
    }
    let text = &*normalize_text(text);
    // The rule language has no dates or floats, so those remain text.
    if let Ok(value) = DeValue::parse(text.trim())
        && !matches!(value.get_ref(), DeValue::Datetime(_) | DeValue::Float(_))
    {
        let span = SourceText::new("--set", text.trim()).span;
        return parse_parameter_value(SpannedValue::new(&value, &span), Some(Path::new(".")));
    }
    Ok(Value::from_text(text))
}

/// Creates an override that sets the parameter `name` to `json`. Diagnostics point at `span`.
pub fn parse_json_override(name: &str, json: &Json, span: &Span) -> Result<ParameterOverride> {
    let Some(value) = convert_json_value(json) else {
        return Err(span.create_error(format!("`{name}` must be text, a whole number, true, false or a list")));
    };
    Ok(ParameterOverride { name: Name { text: name.into(), span: span.clone() }, value })
}

/// Parses a literal, or `{ file = "words.txt" }`, which reads a word list or JSON in `directory`.
pub(super) fn parse_parameter_value(value: SpannedValue, directory: Option<&Path>) -> Result<Value> {
    let Some(table) = value.as_table() else { return value.parse_literal() };
    let Some(file) = table.validate_keys(&["file"], "in a parameter")?.get("file") else {
        return Err(value.span().create_error("expected `{ file = \"words.txt\" }`"));
    };
    let file_name: String = file.deserialize("the name of a file")?;
    read_relative_file(directory, &file_name)
        .and_then(|text| parse_parameter_file(Path::new(&file_name), &text))
        .map_err(|error| error.with_span(&file.span()))
}
