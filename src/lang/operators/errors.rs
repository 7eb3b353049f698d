//! The run-time errors that operators and built-in functions share.

use crate::base::diagnostic::Diagnostic;
use crate::base::text::truncate;
use crate::lang::schema::StateSchema;
use crate::lang::value::Value;

/// Formats `value` with its type, as a noun phrase for a diagnostic.
pub fn describe_value(value: &Value, schema: &StateSchema) -> String {
    let type_name = match value {
        Value::None => return "`none`".into(),
        Value::Range(..) | Value::List(_) => return "a list".into(),
        Value::Bool(_) => "the truth value",
        Value::Int(_) => "the number",
        Value::Text(_) => "the text",
        Value::Cell(_) => "the cell",
        Value::Offset(..) => "the step",
        Value::OpaqueSymbol(_) => "the `alike` symbol",
    };
    format!("{type_name} `{}`", truncate(&schema.format_value(value)))
}

/// `expected` is a noun phrase, such as "a list".
#[cold]
pub fn create_type_error(expected: &str, found: &Value, schema: &StateSchema) -> Diagnostic {
    Diagnostic::new(format!("expected {expected}, found {}", describe_value(found, schema)))
}

/// Creates the type error for an operand that must be a number. Suggests the conversion if `found` is a cell.
#[cold]
pub fn report_non_number(expected: &str, found: &Value, schema: &StateSchema) -> Diagnostic {
    let error = create_type_error(expected, found, schema);
    match found {
        Value::Cell(_) => error.with_help("a cell's number is its `.index`"),
        _ => error,
    }
}

/// Creates the error for an `operation`, given as a noun phrase, that breaks the symmetry of `alike` symbols.
#[cold]
pub fn symmetry_violation(operation: &str) -> Diagnostic {
    Diagnostic::new(format!("{operation} could tell `alike` symbols apart"))
        .with_help("rules may choose, copy and compare such symbols, and pass them to `find` and `slide`")
}

/// Creates the error for a rule that uses `name`, the name of an `alike` symbol.
#[cold]
pub fn create_opaque_name_error(name: &Value, schema: &StateSchema) -> Diagnostic {
    symmetry_violation(&format!("naming `{}`", schema.format_value(name)))
}

#[cold]
pub fn create_overflow_error() -> Diagnostic {
    Diagnostic::new("the result does not fit in 64 bits")
}
