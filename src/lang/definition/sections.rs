//! Parsers for `start`, `goal`, `setup` and `[board]`, and for the entries of `[vars]`, `[define]` and `[colors]`.

use super::keys::BOARD_KEYS;
use super::spec::{BoardSize, BoardSpec, Color, DefineSpec, GoalSpec, StateSpec, VariableSpec};
use super::toml_value::{SpannedTable, SpannedValue, StringMode};
use crate::base::diagnostic::{Result, collect_all};
use crate::lang::syntax::{self, Block, Body, Name, SourceText};
use crate::lang::value::Value;

const LITERAL: StringMode = StringMode::Symbols { list_depth: 0 };
const SYMBOL_LIST: StringMode = StringMode::Symbols { list_depth: 1 };
const SYMBOL_GROUPS: StringMode = StringMode::Symbols { list_depth: 2 };

pub fn parse_identifier(key: &SourceText) -> Result<Name> {
    if let Ok((name, _)) = syntax::parse_signature(key)
        && name.text == key.text
    {
        return Ok(name);
    }
    let error = key.span.create_error(format!("`{}` cannot be a name", key.text));
    Err(error.with_help("use letters, digits and `_`, and no keyword"))
}

pub fn parse_setup(value: SpannedValue) -> Result<Block> {
    let source = value.as_text().ok_or_else(|| value.create_type_error("statements in quotes"))?;
    syntax::parse_statements(&source)
}

/// Parses state text, a list of symbols, or `{ cells = LIST }`.
pub fn parse_state(value: SpannedValue) -> Result<StateSpec> {
    if let Some(text) = value.as_text() {
        return Ok(StateSpec::Text(text));
    }
    let cells = match value.as_table() {
        Some(table) => table.validate_keys(&["cells"], "in a state")?.get("cells"),
        None if value.as_list().is_some() => Some(value),
        None => None,
    };
    let cells = cells.ok_or_else(|| value.create_type_error("a state in quotes, or `{ cells = LIST }`"))?;
    Ok(StateSpec::Cells(cells.parse_with_mode(SYMBOL_LIST)?))
}

/// Parses one goal, or a list of alternative goals.
pub fn parse_goals(value: SpannedValue) -> Result<Vec<GoalSpec>> {
    if let Some(items) = value.as_list() {
        let items: Vec<_> = items.collect();
        if items.is_empty() {
            return Err(value.span().create_error("this list of goals is empty"));
        }
        // A list with any other item, such as a number, can only be the cells of a single goal.
        if items.iter().all(|item| item.as_text().is_some() || item.as_table().is_some()) {
            return collect_all(items.into_iter().map(parse_goal));
        }
    }
    Ok(vec![parse_goal(value)?])
}

fn parse_goal(value: SpannedValue) -> Result<GoalSpec> {
    if let Some(table) = value.as_table() {
        table.validate_keys(&["cells", "when"], "in a goal")?;
        if table.iter_entries().count() != 1 {
            return Err(value.span().create_error("a goal needs exactly one of `cells` and `when`"));
        }
        if let Some(condition) = table.get("when") {
            return Ok(GoalSpec::When(condition.parse_expression()?));
        }
    }
    Ok(GoalSpec::State(parse_state(value)?))
}

pub fn parse_board(value: SpannedValue) -> Result<BoardSpec> {
    let table = value.require_table()?.validate_keys(&BOARD_KEYS, "in `[board]`")?;
    Ok(BoardSpec {
        size: parse_board_size(table)?,
        wrap: table.parse_optional("wrap", SpannedValue::parse_bool)?.unwrap_or(false),
        symbols: table.parse_optional("symbols", |symbols| symbols.parse_with_mode(SYMBOL_LIST))?,
        blank: table.parse_optional("blank", parse_symbols)?.unwrap_or_default(),
        alike: table.parse_optional("alike", |groups| groups.parse_with_mode(SYMBOL_GROUPS))?,
    })
}

fn parse_board_size(board: SpannedTable) -> Result<BoardSize> {
    match (board.get("rows"), board.get("cols"), board.get("shape")) {
        (None, None, None) => Ok(BoardSize::FromStart),
        (None, None, Some(shape)) => {
            let text = shape.as_text().ok_or_else(|| shape.create_type_error("a picture in quotes"))?;
            Ok(BoardSize::Shape(text))
        }
        (rows, Some(cols), None) => Ok(BoardSize::Grid {
            rows: rows.map(SpannedValue::parse_expression).transpose()?,
            cols: cols.parse_expression()?,
        }),
        (Some(rows), None, None) => Err(rows.span().create_error("`rows` needs `cols` beside it")),
        (.., Some(shape)) => Err(shape.span().create_error("give either `shape`, or `rows` and `cols`")),
    }
}

/// Parses one symbol or a list of symbols.
pub fn parse_symbols(value: SpannedValue) -> Result<Vec<Value>> {
    match value.as_list() {
        Some(items) => items.map(parse_symbol).collect(),
        None => Ok(vec![parse_symbol(value)?]),
    }
}

fn parse_symbol(value: SpannedValue) -> Result<Value> {
    match value.parse_literal()? {
        symbol @ (Value::Int(_) | Value::Text(_)) => Ok(symbol),
        _ => Err(value.create_type_error("a symbol")),
    }
}

/// Parses the domain of a scalar variable, or `{ len = N, of = DOMAIN }` for an array.
pub fn parse_variable(key: &SourceText, value: SpannedValue) -> Result<VariableSpec> {
    let name = parse_identifier(key)?;
    let Some(table) = value.as_table() else {
        return Ok(VariableSpec { name, len: None, values: value.parse_with_mode(SYMBOL_LIST)? });
    };
    table.validate_keys(&["len", "of"], "in a row of variables")?;
    let (Some(len), Some(domain)) = (table.get("len"), table.get("of")) else {
        return Err(value.span().create_error("a row of variables needs both `len` and `of`"));
    };
    Ok(VariableSpec { name, len: Some(len.parse_expression()?), values: domain.parse_with_mode(SYMBOL_LIST)? })
}

pub fn parse_define(key: &SourceText, value: SpannedValue) -> Result<DefineSpec> {
    let (name, parameters) = syntax::parse_signature(key)?;
    let body = match value.as_text() {
        Some(source) => syntax::parse_body(&source)?,
        None => Body::Expression(value.parse_with_mode(LITERAL)?),
    };
    Ok(DefineSpec { name, parameters, body })
}

/// Parses an entry of `[colors]`: a symbol name and a CSS color. The alpha component is ignored.
pub fn parse_color(key: &SourceText, value: SpannedValue) -> Result<(Name, Color)> {
    let text = value.deserialize::<String>("a colour in quotes")?;
    let Ok(color) = csscolorparser::parse(&text) else {
        return Err(value
            .span()
            .create_error(format!("`{text}` is not a colour"))
            .with_help("write a name such as `red`, or `#ff8800`")
            .with_suggestion(&text, csscolorparser::NAMED_COLORS.keys()));
    };
    let [red, green, blue, _] = color.to_rgba8();
    Ok((Name { text: key.text.clone(), span: key.span.clone() }, [red, green, blue]))
}
