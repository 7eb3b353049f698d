//! Parses `[[examples]]`.

use std::path::Path;

use super::keys::EXAMPLE_KEYS;
use super::parameter::parse_parameter_value;
use super::sections::{parse_goals, parse_identifier, parse_state};
use super::spec::{Example, ExpectedMoves, Overrides, ParameterOverride};
use super::toml_value::{SpannedTable, SpannedValue};
use crate::base::diagnostic::{Result, collect_all};

/// Parses the list of examples. Their parameter overrides may read word lists in `directory`.
pub fn parse_examples(value: SpannedValue, directory: Option<&Path>) -> Result<Vec<Example>> {
    let Some(items) = value.as_list() else {
        return Err(value.create_type_error("a list of examples").with_help("write `[[examples]]`, with two brackets"));
    };
    collect_all(items.map(|item| parse_example(item, directory)))
}

fn parse_example(value: SpannedValue, directory: Option<&Path>) -> Result<Example> {
    let table = value.require_table()?.validate_keys(&EXAMPLE_KEYS, "in an example")?;
    let parse_count = |count: SpannedValue| count.deserialize("a whole number from 0");
    let example = Example {
        span: value.span(),
        overrides: parse_overrides(table, directory)?,
        cost: table.parse_optional("cost", parse_count)?,
        moves: table.parse_optional("moves", parse_expected_moves)?,
        solvable: table.parse_optional("solvable", SpannedValue::parse_bool)?,
        states: table.parse_optional("states", parse_count)?,
    };
    if matches!(example, Example { cost: None, moves: None, solvable: None, states: None, .. }) {
        let error = example.span.create_error("this example has no expected result");
        return Err(error.with_help("add `cost`, `moves`, `solvable` or `states`"));
    }
    Ok(example)
}

fn parse_overrides(example: SpannedTable, directory: Option<&Path>) -> Result<Overrides> {
    let parameter_table = example.parse_optional("set", SpannedValue::require_table)?;
    let start = example.parse_optional("start", parse_state)?;
    let goals = example.parse_optional("goal", parse_goals)?.unwrap_or_default();
    let mut parameters = Vec::new();
    if let Some(parameter_table) = parameter_table {
        for (key, value) in parameter_table.iter_entries() {
            let name = parse_identifier(&key)?;
            parameters.push(ParameterOverride { name, value: parse_parameter_value(value, directory)? });
        }
    }
    Ok(Overrides { start, level: None, goals, parameters })
}

fn parse_expected_moves(value: SpannedValue) -> Result<ExpectedMoves> {
    if let Some(source) = value.as_text() {
        return Ok(ExpectedMoves::Text(source.text));
    }
    if let Some(items) = value.as_list() {
        return Ok(ExpectedMoves::Names(items.map(parse_move_name).collect::<Result<_>>()?));
    }
    Ok(ExpectedMoves::Count(value.deserialize("the moves, as text or a list")?))
}

/// Parses a move name, which may be written as an integer.
fn parse_move_name(value: SpannedValue) -> Result<String> {
    match value.as_text() {
        Some(source) => Ok(source.text),
        None => Ok(value.deserialize::<i64>("a name")?.to_string()),
    }
}
