//! The entry points of the parser, and its error recovery loop.

use pest::Parser;

use super::ast::{Block, Body, Expr, Name};
use super::ast_builder::{AstBuilder, expect_next, iter_children};
use super::errors::{recover_from_error, report_parse_error};
use super::grammar::{Grammar, Pair, ParseError, Rule};
use super::preprocess::{NewlineMode, preprocess_source};
use super::source_text::SourceText;
use crate::base::diagnostic::{Diagnostic, Result, Span};

/// The maximum number of syntax errors reported for one source text. Each requires another parse.
const MAX_SYNTAX_ERRORS: usize = 10;

pub fn parse_expression(source: &SourceText) -> Result<Expr> {
    parse_source(source, Rule::whole_expression, NewlineMode::Whitespace, |builder, root| {
        builder.build_expression(expect_next(&mut iter_children(root)))
    })
}

pub fn parse_statements(source: &SourceText) -> Result<Block> {
    parse_source(source, Rule::whole_rule, NewlineMode::Terminator, |builder, root| builder.build_block(root))
}

/// Parses `source` as an expression or, failing that, as statements. If both fail, returns the error at the greater
/// offset.
pub fn parse_body(source: &SourceText) -> Result<Body> {
    let expression_error = match parse_expression(source) {
        Ok(expression) => return Ok(Body::Expression(expression)),
        Err(error) => error,
    };
    let statement_error = match parse_statements(source) {
        Ok(block) => return Ok(Body::Statements(block)),
        Err(error) => error,
    };
    let get_offset = |error: &Diagnostic| error.span().map(Span::start);
    Err(if get_offset(&expression_error) > get_offset(&statement_error) { expression_error } else { statement_error })
}

/// Parses a signature such as `safe(m, c)` into its name and its parameters.
pub fn parse_signature(source: &SourceText) -> Result<(Name, Vec<Name>)> {
    parse_source(source, Rule::whole_signature, NewlineMode::Whitespace, |builder, root| {
        let mut names = iter_children(root).map(|pair| builder.build_name(&pair));
        let name = expect_next(&mut names);
        Ok((name, names.collect()))
    })
}

/// Parses `source` from `start_rule` and passes the root of the parse tree to `build_ast`.
fn parse_source<T>(
    source: &SourceText,
    start_rule: Rule,
    newline_mode: NewlineMode,
    build_ast: impl Fn(AstBuilder, Pair) -> Result<T>,
) -> Result<T> {
    let text = preprocess_source(source, newline_mode)?;
    match Grammar::parse(start_rule, &text) {
        Ok(mut pairs) => build_ast(AstBuilder::new(source), expect_next(&mut pairs)),
        Err(error) => Err(collect_syntax_errors(source, start_rule, text.clone(), error)),
    }
}

/// Reports `error`, and the later errors that are found by repairing the preprocessed `text` and parsing it again.
fn collect_syntax_errors(source: &SourceText, start_rule: Rule, mut text: String, mut error: ParseError) -> Diagnostic {
    let mut diagnostic = report_parse_error(source, &text, &error);
    for _ in 1..MAX_SYNTAX_ERRORS {
        let Some(repaired_text) = recover_from_error(&text, &error) else { break };
        text = repaired_text;
        let Err(next_error) = Grammar::parse(start_rule, &text) else { break };
        // An error at the same location concerns the substituted token, which is not in the input.
        if next_error.location == error.location {
            break;
        }
        error = next_error;
        diagnostic = diagnostic.with_related(report_parse_error(source, &text, &error));
    }
    diagnostic
}
