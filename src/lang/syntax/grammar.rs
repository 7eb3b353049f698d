//! The parser and the `Rule` enum that pest generates from `grammar/rules.pest`.

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/rules.pest"]
pub struct Grammar;

/// A node of the parse tree.
pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub type ParseError = pest::error::Error<Rule>;
