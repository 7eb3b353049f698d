//! Computes the parameter values of an instance.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{Definition, Overrides};
use crate::lang::instance::InferredSize;
use crate::lang::resolve::Params;
use crate::lang::schema_builder::SchemaBuilder;
use crate::lang::syntax::Name;

/// Returns the value of each parameter, and the part of them that `input.size` takes from the start.
pub(super) fn infer_params<'a>(
    definition: &'a Definition,
    overrides: &Overrides,
    monitor: &ResourceMonitor,
) -> Result<(Params<'a>, Option<InferredSize>)> {
    let params = resolve_params(definition, overrides, None)?;
    match SchemaBuilder::new(definition, overrides, &params, monitor).infer_size(overrides)? {
        Some(size) => Ok((resolve_params(definition, overrides, Some(&size))?, Some(size))),
        None => Ok((params, None)),
    }
}

/// Returns the value of each parameter of `definition` after applying `overrides`, `inferred_size` and
/// `input.lowercase`.
pub(super) fn resolve_params<'a>(
    definition: &'a Definition,
    overrides: &Overrides,
    inferred_size: Option<&InferredSize>,
) -> Result<Params<'a>> {
    let mut params: Params =
        definition.params.iter().map(|(name, (_, value))| (name.as_str(), value.clone())).collect();
    for parameter in &overrides.parameters {
        let Some(value) = params.get_mut(parameter.name.text.as_str()) else {
            return Err(create_unknown_parameter_error(definition, &parameter.name));
        };
        *value = parameter.value.clone();
    }
    for (name, value) in inferred_size.iter().flat_map(|size| &size.parameters) {
        params[name.as_str()] = value.clone();
    }
    for name in &definition.input.lowercase_parameters {
        let value = params.get_mut(name.text.as_str());
        let value = value.ok_or_else(|| create_unknown_parameter_error(definition, name))?;
        *value = value.to_lowercase();
    }
    Ok(params)
}

fn create_unknown_parameter_error(definition: &Definition, name: &Name) -> Diagnostic {
    let declared_names: Vec<_> = definition.params.keys().map(String::as_str).collect();
    let help = if declared_names.is_empty() {
        "it has no `[params]`".into()
    } else {
        format!("its parameters are {}", declared_names.join(", "))
    };
    let error = name.span.create_error(format!("this puzzle has no parameter `{}`", name.text));
    error.with_help(help).with_suggestion(&name.text, declared_names)
}
