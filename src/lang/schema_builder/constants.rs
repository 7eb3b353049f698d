//! Type checks for the constant expressions that declare the schema. Errors point at the given span.

use crate::base::diagnostic::{Result, Span};
use crate::base::input_limits;
use crate::lang::operators;
use crate::lang::resolve::Resolver;
use crate::lang::schema::StateSchema;
use crate::lang::syntax::Expr;
use crate::lang::value::Value;

/// Returns the items of `value`, which must be a list or a range.
pub fn require_list(value: &Value, span: &Span, schema: &StateSchema) -> Result<Vec<Value>> {
    let items = operators::require_sequence(value, schema).map_err(|error| error.with_span(span))?;
    Ok(items.iter().collect())
}

/// Returns the normalized items of `value`, which must be a sequence of integers, cells or text.
pub fn require_symbol_list(value: &Value, span: &Span, schema: &StateSchema) -> Result<Vec<Value>> {
    let items = operators::require_sequence(value, schema).map_err(|error| error.with_span(span))?;
    input_limits::MAX_SYMBOLS.check_value(items.len()).map_err(|error| error.with_span(span))?;
    let mut symbols = Vec::with_capacity(items.len());
    for item in items.iter() {
        let symbol = item.normalize();
        if !matches!(symbol, Value::Int(_) | Value::Text(_)) {
            let error = operators::create_type_error("a symbol, which is a number or text", &symbol, schema);
            return Err(error.with_span(span));
        }
        symbols.push(symbol);
    }
    Ok(symbols)
}

/// Evaluates a dimension or an array length, which must be at least 1. Saturates at `usize::MAX`.
pub fn evaluate_size(expression: &Expr, resolver: &mut Resolver, schema: &StateSchema) -> Result<usize> {
    match resolver.evaluate_constant(expression)? {
        Value::Int(size @ 1..) => Ok(size.try_into().unwrap_or(usize::MAX)),
        value => Err(operators::report_non_number("a number from 1", &value, schema).with_span(&expression.span)),
    }
}
