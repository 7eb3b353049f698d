//! The parser of the rule language. Every node of the syntax tree has a span in the input.

mod ast;
mod ast_builder;
mod errors;
mod grammar;
mod parse;
mod preprocess;
mod run_length;
pub mod sequence;
mod source_text;
mod template;
mod visit;

pub use ast::*;
pub use parse::{parse_body, parse_expression, parse_signature, parse_statements};
pub use run_length::{decode_run_lengths, is_run_length_char};
pub use source_text::SourceText;
pub use template::{TemplateSegment, parse_template};
