//! TOML values and tables with their source spans, and their conversions to the types that the file format uses.

use regex_lite::Regex;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::{EFFECT_KEYS, get_expected_key_location};
use crate::base::diagnostic::{Diagnostic, Result, Span, collect_all};
use crate::base::input_limits;
use crate::base::text::truncate;
use crate::lang::syntax::{self, AstExprKind, Expr, SourceText};
use crate::lang::value::Value;

#[derive(Clone, Copy)]
pub struct SpannedValue<'a> {
    value: &'a Spanned<DeValue<'a>>,
    /// The source to which the offsets in `value` refer.
    file: &'a Span,
}

/// Determines which TOML strings in a value are parsed as expressions, and which are text literals.
#[derive(Clone, Copy)]
pub enum StringMode {
    /// Every string is an expression, at any list depth.
    Expression,
    /// Symbols nested in `list_depth` lists. A string at that depth is a literal. A string at a smaller depth is an
    /// expression that evaluates to a list.
    Symbols { list_depth: u8 },
}

impl<'a> SpannedValue<'a> {
    pub fn new(value: &'a Spanned<DeValue<'a>>, file: &'a Span) -> Self {
        Self { value, file }
    }

    pub fn span(self) -> Span {
        self.file.with_range(self.value.span())
    }

    /// Creates the error "expected `expected`, found ...". It describes the value as the interpreter's type errors do.
    pub fn create_type_error(self, expected: &str) -> Diagnostic {
        let span = self.span();
        let literal = truncate(span.text());
        let actual = match self.value.get_ref() {
            DeValue::String(text) => format!("the text `{}`", truncate(text)),
            DeValue::Integer(_) => format!("the number `{literal}`"),
            DeValue::Float(_) => format!("the floating-point number `{literal}`"),
            DeValue::Boolean(_) => format!("the truth value `{literal}`"),
            DeValue::Datetime(_) => format!("the date `{literal}`"),
            DeValue::Array(_) => "a list".into(),
            DeValue::Table(_) => "a table".into(),
        };
        span.create_error(format!("expected {expected}, found {actual}"))
    }

    /// Converts the value to `T`. `expected` describes `T` in the error message.
    pub fn deserialize<T: DeserializeOwned>(self, expected: &str) -> Result<T> {
        T::deserialize(self.value.clone().into_deserializer()).map_err(|_| self.create_type_error(expected))
    }

    pub fn as_text(self) -> Option<SourceText> {
        self.value.get_ref().as_str().map(|text| SourceText::from_toml(text, self.span()))
    }

    pub fn as_list(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        Some(self.value.get_ref().as_array()?.iter().map(move |value| Self { value, ..self }))
    }

    pub fn as_table(self) -> Option<SpannedTable<'a>> {
        Some(SpannedTable { entries: self.value.get_ref().as_table()?, value: self })
    }

    pub fn require_table(self) -> Result<SpannedTable<'a>> {
        self.as_table().ok_or_else(|| self.create_type_error("a table"))
    }

    pub fn parse_bool(self) -> Result<bool> {
        self.deserialize("true or false")
    }

    pub fn parse_regex(self) -> Result<Regex> {
        let pattern: String = self.deserialize("a regular expression in quotes")?;
        Regex::new(&pattern).map_err(|error| self.span().create_error(format!("invalid regular expression: {error}")))
    }

    /// Converts a string, an integer, a boolean or a nested list of those. No string is parsed as an expression.
    pub fn parse_literal(self) -> Result<Value> {
        if let Some(items) = self.as_list() {
            let items = items.map(Self::parse_literal).collect::<Result<Vec<_>>>()?;
            input_limits::MAX_LIST_ITEMS.check_value(items.len()).map_err(|error| error.with_span(&self.span()))?;
            return Ok(Value::from_items(items));
        }
        match self.value.get_ref() {
            DeValue::String(text) => Ok(Value::from_text(text)),
            DeValue::Boolean(boolean) => Ok(Value::Bool(*boolean)),
            DeValue::Integer(_) => self.deserialize("a number that fits in 64 bits").map(Value::Int),
            _ => Err(self.create_type_error("text, a whole number, true, false or a list")),
        }
    }

    /// Converts the value to an expression, parsing every string in it as an expression.
    pub fn parse_expression(self) -> Result<Expr> {
        self.parse_with_mode(StringMode::Expression)
    }

    /// Converts the value to an expression, treating its strings as `mode` specifies.
    pub fn parse_with_mode(self, mode: StringMode) -> Result<Expr> {
        let item_mode = match mode {
            StringMode::Symbols { list_depth: 0 } => {
                return Ok(Expr { kind: AstExprKind::Literal(self.parse_literal()?), span: self.span() });
            }
            StringMode::Symbols { list_depth } => StringMode::Symbols { list_depth: list_depth - 1 },
            StringMode::Expression => StringMode::Expression,
        };
        if let Some(source) = self.as_text() {
            return syntax::parse_expression(&source);
        }
        let kind = match self.as_list() {
            Some(items) => AstExprKind::List(collect_all(items.map(|item| item.parse_with_mode(item_mode)))?),
            None => AstExprKind::Literal(self.parse_literal()?),
        };
        Ok(Expr { kind, span: self.span() })
    }
}

#[derive(Clone, Copy)]
pub struct SpannedTable<'a> {
    entries: &'a DeTable<'a>,
    /// The table itself.
    value: SpannedValue<'a>,
}

impl<'a> SpannedTable<'a> {
    pub fn span(self) -> Span {
        self.value.span()
    }

    pub fn get(self, key: &str) -> Option<SpannedValue<'a>> {
        self.entries.get(key).map(|value| SpannedValue { value, ..self.value })
    }

    /// Applies `parse_value` to the value of `key`. Returns `Ok(None)` if the key is absent.
    pub fn parse_optional<T>(
        self,
        key: &str,
        parse_value: impl FnOnce(SpannedValue<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(parse_value).transpose()
    }

    pub fn iter_entries(self) -> impl Iterator<Item = (SourceText, SpannedValue<'a>)> {
        let file = self.value.file;
        self.entries.iter().map(move |(key, value)| {
            (SourceText::from_toml(key.get_ref(), file.with_range(key.span())), SpannedValue { value, file })
        })
    }

    /// Yields an error for each key that is not in `valid_keys`. `context` identifies the table, as in "in a move".
    pub fn find_unknown_keys(self, valid_keys: &'a [&str], context: &'a str) -> impl Iterator<Item = Diagnostic> {
        self.iter_entries()
            .filter(|(key, _)| !valid_keys.contains(&key.text.as_str()))
            .map(move |(key, value)| report_unknown_key(&key, value, valid_keys, context))
    }

    /// Returns the table, or the errors of [`Self::find_unknown_keys`] if there are any.
    pub fn validate_keys(self, valid_keys: &'a [&str], context: &'a str) -> Result<Self> {
        collect_all::<()>(self.find_unknown_keys(valid_keys, context).map(Err))?;
        Ok(self)
    }
}

fn report_unknown_key(key: &SourceText, value: SpannedValue, valid_keys: &[&str], context: &str) -> Diagnostic {
    let error = key.span.create_error(format!("unknown key `{}` {context}", truncate(&key.text)));
    if let Some(table) = value.as_table()
        && EFFECT_KEYS.iter().any(|effect_key| table.get(effect_key).is_some())
    {
        return error.with_help("a move goes below a `[moves]` line");
    }
    if let Some(location) = get_expected_key_location(&key.text) {
        return error.with_help(format!("move `{}` {location}", key.text));
    }
    error.with_help(format!("the keys are {}", valid_keys.join(", "))).with_suggestion(&key.text, valid_keys)
}
