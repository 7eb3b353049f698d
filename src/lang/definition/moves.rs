//! Parses an entry of `[moves]`: a rule string, or a table with `perm`, `cycles` or `swap`.

use super::keys::{EFFECT_KEYS, MOVE_KEYS};
use super::spec::{Effect, MoveSpec};
use super::toml_value::{SpannedTable, SpannedValue};
use crate::base::diagnostic::Result;
use crate::lang::syntax::{self, Name, SourceText};

pub fn parse_move(key: &SourceText, value: SpannedValue) -> Result<MoveSpec> {
    let name = syntax::parse_template(key)?;
    let key = Name { text: key.text.clone(), span: key.span.clone() };
    if let Some(rule) = value.as_text() {
        let effect = Effect::Rule(syntax::parse_statements(&rule)?);
        return Ok(MoveSpec { key, name, when: None, cost: None, effect, powers: false });
    }
    let Some(table) = value.as_table() else {
        return Err(value.create_type_error("a rule in quotes, or a table such as `{ perm = [1, 0] }`"));
    };
    table.validate_keys(&MOVE_KEYS, "in a move")?;
    let effect = parse_effect(table)?;
    let powers = table.parse_optional("powers", |powers| parse_powers(powers, &effect))?.unwrap_or(false);
    let when = table.parse_optional("when", SpannedValue::parse_expression)?;
    let cost = table.parse_optional("cost", SpannedValue::parse_expression)?;
    Ok(MoveSpec { key, name, when, cost, effect, powers })
}

fn parse_effect(table: SpannedTable) -> Result<Effect> {
    match EFFECT_KEYS.map(|key| table.get(key)) {
        [Some(permutation), None, None] => Ok(Effect::Perm(permutation.parse_expression()?)),
        [None, Some(cycles), None] => Ok(Effect::Cycles(cycles.parse_expression()?)),
        [None, None, Some(swap)] => match swap.as_list().map(Vec::from_iter).as_deref() {
            Some(&[first, second]) => Ok(Effect::Swap(first.parse_expression()?, second.parse_expression()?)),
            _ => Err(swap.span().create_error("`swap` takes a list of two cells")),
        },
        _ => Err(table.span().create_error("a move needs exactly one of `perm`, `cycles` and `swap`")),
    }
}

fn parse_powers(value: SpannedValue, effect: &Effect) -> Result<bool> {
    let has_powers = value.parse_bool()?;
    if has_powers && matches!(effect, Effect::Swap(..)) {
        return Err(value.span().create_error("`powers` goes with `perm` or `cycles`, not with `swap`"));
    }
    Ok(has_powers)
}
