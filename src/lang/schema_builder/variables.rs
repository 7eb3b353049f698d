//! Evaluates the lengths and the domains of `[vars]`, and assigns their slots.

use super::constants::{evaluate_size, require_list};
use crate::base::diagnostic::{Diagnostics, Result};
use crate::base::input_limits;
use crate::lang::definition::VariableSpec;
use crate::lang::operators;
use crate::lang::resolve::Resolver;
use crate::lang::schema::{Domain, Slot, StateSchema, Variable};
use crate::lang::value::Value;

/// Returns the variables, with consecutive slots after the cells of `schema`, or the errors of all invalid `specs`.
pub fn build_variables<'a>(
    specs: impl Iterator<Item = &'a VariableSpec>,
    resolver: &mut Resolver,
    schema: &StateSchema,
) -> Result<Vec<Variable>, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let mut variables = Vec::new();
    let mut next_slot = schema.cell_count();
    for spec in specs {
        if let Some(variable) = diagnostics.record_error(build_variable(spec, next_slot, resolver, schema)) {
            next_slot = variable.slot_range().end;
            variables.push(variable);
        }
    }
    diagnostics.take_result()?;
    Ok(variables)
}

fn build_variable(
    spec: &VariableSpec,
    first_slot: Slot,
    resolver: &mut Resolver,
    schema: &StateSchema,
) -> Result<Variable> {
    let name = spec.name.text.clone();
    let len = match &spec.len {
        Some(expression) => Some(
            evaluate_size(expression, resolver, schema)
                .map_err(|error| error.with_note(format!("in the length of `{name}`")))?,
        ),
        None => None,
    };
    let variable_slot_count = (first_slot - schema.cell_count()).saturating_add(len.unwrap_or(1));
    input_limits::MAX_VARIABLES.check_value(variable_slot_count).map_err(|error| error.with_span(&spec.name.span))?;

    let values = resolver.evaluate_constant(&spec.values)?;
    let is_cell_valued =
        matches!(&values, Value::List(list) if list.items.iter().all(|item| matches!(item, Value::Cell(_))));
    let domain = build_domain(spec, &values, schema)?;
    Ok(Variable { name, first_slot, len, domain, is_cell_valued })
}

/// Converts `values`, the value of `spec.values`, to a nonempty domain of scalars.
fn build_domain(spec: &VariableSpec, values: &Value, schema: &StateSchema) -> Result<Domain> {
    let name = &spec.name.text;
    let span = &spec.values.span;
    if let Value::Range(first, last) = *values
        && first <= last
    {
        let domain_size = i128::from(last) - i128::from(first) + 1;
        input_limits::MAX_DOMAIN_SIZE.check_value(domain_size).map_err(|error| error.with_span(span))?;
        return Ok(Domain::Range { first, last });
    }

    let values = require_list(values, span, schema)?;
    if values.is_empty() {
        let error = span.create_error(format!("`{name}` has no values"));
        return Err(error.with_help("a range runs upwards, such as `0..5`"));
    }
    if values.iter().any(|value| matches!(value, Value::OpaqueSymbol(_))) {
        return Err(operators::symmetry_violation("keeping one in a variable").with_span(span));
    }
    if let Some(invalid_value) = values.iter().find(|value| value.is_list() || **value == Value::None) {
        let description = operators::describe_value(invalid_value, schema);
        return Err(span.create_error(format!("`{name}` cannot hold {description}")));
    }
    Ok(Domain::from_values(values))
}
