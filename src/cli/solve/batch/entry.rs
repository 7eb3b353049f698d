//! Converts one entry of a batch file to overrides.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::lang::definition::{GoalSpec, Overrides, StateSpec, parse_json_override};
use crate::lang::schema::StateKind;
use crate::lang::syntax::{self, SourceText};

/// What the entries of a batch file are.
#[derive(Clone, Copy, PartialEq)]
pub enum BatchKind {
    Starts,
    Goals,
    Cases,
}

/// The `set` object of a case.
pub type CaseParameters = serde_json::Map<String, Json>;

/// One line of `--cases`. The raw values borrow from the line, which gives their positions for diagnostics.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case<'a> {
    #[serde(borrow)]
    start: Option<&'a RawValue>,
    #[serde(borrow)]
    goal: Option<&'a RawValue>,
    #[serde(default)]
    set: CaseParameters,
}

impl BatchKind {
    /// Returns the kind of state in each entry, or `None` if the entries are JSON objects.
    pub fn state_kind(self) -> Option<StateKind> {
        match self {
            Self::Starts => Some(StateKind::Start),
            Self::Goals => Some(StateKind::Goal),
            Self::Cases => None,
        }
    }

    /// Returns `common_overrides` updated with the entry `text`, and the parameters that the entry sets.
    pub fn parse_entry(self, text: SourceText, common_overrides: &Overrides) -> Result<(Overrides, CaseParameters)> {
        let mut overrides = common_overrides.clone();
        let mut parameters = CaseParameters::new();
        match self {
            Self::Starts => overrides.start = Some(StateSpec::Text(text)),
            Self::Goals => overrides.goals = vec![GoalSpec::State(StateSpec::Text(text))],
            Self::Cases => parameters = apply_case(&text, &mut overrides)?,
        }
        Ok((overrides, parameters))
    }
}

/// Updates `overrides` with the JSON object in `line`, and returns its `set` field.
fn apply_case(line: &SourceText, overrides: &mut Overrides) -> Result<CaseParameters> {
    if !line.text.trim_start().starts_with('{') {
        return Err(line.span.create_error("expected a JSON object with any of `start`, `goal` and `set`"));
    }
    let case: Case = parse_json(&line.text, line)?;
    if let Some(start) = case.start {
        overrides.start = Some(StateSpec::Text(extract_text(start, line)?));
    }
    if let Some(goal) = case.goal {
        overrides.goals = vec![parse_goal(goal, line)?];
    }
    for (name, value) in &case.set {
        overrides.parameters.push(parse_json_override(name, value, &line.span)?);
    }
    Ok(case.set)
}

/// Parses a state or `{"when": CONDITION}`. `goal` must borrow from `line`.
fn parse_goal(goal: &RawValue, line: &SourceText) -> Result<GoalSpec> {
    if !goal.get().starts_with('{') {
        return Ok(GoalSpec::State(StateSpec::Text(extract_text(goal, line)?)));
    }
    let fields: BTreeMap<String, &RawValue> = parse_json(goal.get(), line)?;
    match fields.get("when") {
        Some(condition) if fields.len() == 1 => {
            syntax::parse_expression(&extract_text(condition, line)?).map(GoalSpec::When)
        }
        _ => Err(line
            .get_span(find_range(goal.get(), line))
            .create_error("expected a state, or `{\"when\": CONDITION}`")),
    }
}

/// Returns the contents of `value` if it is a string, and otherwise its JSON text. `value` must borrow from `line`.
fn extract_text(value: &RawValue, line: &SourceText) -> Result<SourceText> {
    let json = value.get();
    let range = find_range(json, line);
    if !json.contains('\\') {
        let is_string = json.starts_with('"');
        return Ok(line.slice_range(if is_string { range.start + 1..range.end - 1 } else { range }));
    }
    let unescaped = match parse_json(json, line)? {
        Json::String(text) => text,
        other => other.to_string(),
    };
    // `new` normalizes Unicode spaces. The escapes of JSON have the same lengths as those of TOML.
    let normalized = SourceText::new("", &unescaped).text;
    Ok(SourceText::from_toml(&normalized, line.get_span(range)))
}

/// Deserializes `json`, which must be a substring of `line`.
fn parse_json<'a, T: Deserialize<'a>>(json: &'a str, line: &SourceText) -> Result<T> {
    serde_json::from_str(json).map_err(|error| -> Diagnostic {
        let offset = find_range(json, line).start + error.column().saturating_sub(1);
        let description = error.to_string();
        let message = description.rsplit_once(" at line").map_or("this is not JSON", |(message, _)| message);
        line.get_span(offset..offset + 1).create_error(message)
    })
}

fn find_range(substring: &str, line: &SourceText) -> Range<usize> {
    debug_assert!(line.text.as_bytes().as_ptr_range().contains(&substring.as_ptr()));
    let start = substring.as_ptr().addr() - line.text.as_ptr().addr();
    start..start + substring.len()
}
