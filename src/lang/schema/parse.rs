//! Parses state text by resolving its tokens to value indices.

use super::domain::Domain;
use super::lexer::Token;
use super::state_schema::{PartialState, StateKind, StateSchema, Variable};
use super::state_tokens::{Assignment, StateSyntax, StateTokens};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{pluralize, truncate};
use crate::lang::syntax::SourceText;
use crate::lang::value::Value;

impl StateSchema {
    pub fn tokenize_state<'a>(&self, source: &'a SourceText) -> Result<StateTokens<'a>> {
        let variable_names: Vec<_> = self.variables.iter().map(|variable| variable.name.as_str()).collect();
        let cell_count = Some(self.cell_count());
        let syntax =
            StateSyntax { alphabet: &self.alphabet, cell_count, variable_names: &variable_names, input: &self.input };
        StateTokens::tokenize_state(source, syntax)
    }

    /// Parses `source`. The slots of a variable without an assignment are `None`, even in a start.
    pub fn parse_state(&self, source: &SourceText, kind: StateKind) -> Result<PartialState> {
        self.parse_tokens(&self.tokenize_state(source)?, kind)
    }

    /// Like [`Self::parse_state`], for the result of [`Self::tokenize_state`].
    pub fn parse_tokens(&self, tokens: &StateTokens, kind: StateKind) -> Result<PartialState> {
        let mut state = self.parse_cells(tokens, kind)?;
        state.resize(self.slot_count(), None);
        for (index, assignment) in tokens.assignments.iter().enumerate() {
            let Assignment { name, values } = assignment;
            let variable = self.resolve_variable(tokens, name)?;
            if tokens.assignments[..index].iter().any(|previous| previous.name.text == name.text) {
                return Err(tokens.get_token_span(name).create_error(format!("`{}` is given twice", name.text)));
            }
            let slots = variable.slot_range();
            if values.len() != 1 && values.len() != slots.len() {
                return Err(report_wrong_value_count(tokens, assignment, variable));
            }
            // A single value is assigned to every element of an array.
            for (slot, token) in slots.zip(values.iter().cycle()) {
                state[slot] = self
                    .parse_variable_value(variable, &token.text, kind)
                    .map_err(|error| error.with_span(&tokens.get_token_span(token)))?;
            }
        }
        Ok(state)
    }

    fn resolve_variable(&self, tokens: &StateTokens, name: &Token) -> Result<&Variable> {
        self.variables.iter().find(|variable| name.text == variable.name).ok_or_else(|| {
            tokens
                .get_token_span(name)
                .create_error(format!("unknown variable `{}`", truncate(&name.text)))
                .with_suggestion(&name.text, self.variables.iter().map(|variable| &variable.name))
        })
    }

    /// Resolves the cell tokens. The result has one entry per cell and none for the variables.
    pub fn parse_cells(&self, tokens: &StateTokens, kind: StateKind) -> Result<PartialState> {
        let Some(first_token) = tokens.iter_cell_tokens().next() else {
            let has_assignments = !tokens.assignments.is_empty();
            return match kind {
                StateKind::Goal if has_assignments => Ok(vec![None; self.cell_count()]),
                StateKind::Start if self.cell_count() == 0 => Ok(Vec::new()),
                StateKind::Start if has_assignments => {
                    Err(tokens.source.span.create_error("this start gives no cells"))
                }
                _ => Err(tokens.source.span.create_error("this state is empty")),
            };
        };
        if self.cell_count() == 0 {
            return Err(self.report_cell_without_board(tokens, first_token));
        }
        let parse_cell = |token: Option<&Token>| match token {
            Some(token) => {
                self.parse_symbol(&token.text, kind).map_err(|error| error.with_span(&tokens.get_token_span(token)))
            }
            None => Ok(self.alphabet.parse_symbol(" ").or(self.alphabet.blank)),
        };
        let tokens_by_cell = match self.map_tokens_in_declared_order(tokens) {
            Some(tokens_by_cell) => tokens_by_cell,
            None => tokens.map_tokens_to_cells(&self.geometry)?,
        };
        tokens_by_cell.into_iter().map(parse_cell).collect()
    }

    fn report_cell_without_board(&self, tokens: &StateTokens, token: &Token) -> Diagnostic {
        let example = match self.variables.first() {
            Some(variable) => format!("{}={}", variable.name, self.format_value(&variable.domain.get_value(0))),
            None => String::new(),
        };
        tokens
            .get_token_span(token)
            .create_error(format!("unexpected `{}`: this puzzle has no board", truncate(&token.text)))
            .with_help(format!("a variable is given as `{example}`"))
    }

    /// Returns the value index of the symbol `text`, or `None` for a wildcard. A symbol named `?` is not a wildcard.
    /// A number can have leading zeros, unless that spelling is a symbol itself.
    pub fn parse_symbol(&self, text: &str, kind: StateKind) -> Result<Option<u32>> {
        if let Some(symbol) =
            self.alphabet.parse_symbol(text).or_else(|| self.alphabet.parse_symbol(strip_zeros(text)?))
        {
            return Ok(Some(symbol));
        }
        if text == "?" {
            return parse_wildcard(kind);
        }
        Err(Diagnostic::new(format!("`{}` is not a symbol of this puzzle", truncate(text)))
            .with_help(format!("the symbols are {}", self.format_domain(self.alphabet.symbols()))))
    }

    /// Returns the index of `text` in the domain of `variable`, or `None` for a wildcard.
    fn parse_variable_value(&self, variable: &Variable, text: &str, kind: StateKind) -> Result<Option<u32>> {
        let domain = &variable.domain;
        if let Some(value_index) = domain.find_value_index(&Value::from_text(text)) {
            return Ok(Some(value_index));
        }
        // Booleans and offsets are matched by their formatted names.
        let value_names = iter_enumerated_values(domain).map(|value| self.format_value(value));
        if let Some(value_index) = value_names.clone().position(|name| name == text) {
            return Ok(Some(value_index as u32));
        }
        if text == "?" {
            return parse_wildcard(kind);
        }
        Err(Diagnostic::new(format!("`{}` cannot be `{}`", variable.name, truncate(text)))
            .with_help(format!("its values are {}", self.format_domain(domain)))
            .with_suggestion(text, value_names))
    }
}

/// Iterates over the values of an enumerated domain. Yields nothing for a range, which may be too large to scan.
fn iter_enumerated_values(domain: &Domain) -> impl Iterator<Item = &Value> + Clone {
    let values = match domain {
        Domain::Enumerated(values) => Some(values),
        Domain::Range { .. } => None,
    };
    values.into_iter().flatten()
}

/// Returns `text` without leading zeros, or `None` if it is not a number with leading zeros.
fn strip_zeros(text: &str) -> Option<&str> {
    if !text.starts_with('0') || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = text.trim_start_matches('0');
    Some(if digits.is_empty() { "0" } else { digits })
}

fn parse_wildcard(kind: StateKind) -> Result<Option<u32>> {
    match kind {
        StateKind::Goal => Ok(None),
        StateKind::Start => {
            Err(Diagnostic::new("a start cannot hold `?`").with_help("only a goal may leave something open"))
        }
    }
}

fn report_wrong_value_count(tokens: &StateTokens, assignment: &Assignment, variable: &Variable) -> Diagnostic {
    let Assignment { name, values } = assignment;
    let slot_count = variable.slot_range().len();
    let message = format!("`{}` takes {}, but has {}", name.text, pluralize(slot_count, "value"), values.len());
    let error = tokens.get_token_span(name).create_error(message);

    // Missing quotes explain the count only if whitespace has split a value of the domain.
    let is_split_at_whitespace = values
        .array_windows()
        .any(|[left, right]| tokens.source.text[left.range.end..right.range.start].trim().is_empty());
    let domain_has_whitespace = iter_enumerated_values(&variable.domain)
        .any(|value| matches!(value, Value::Text(text) if text.contains(char::is_whitespace)));
    if is_split_at_whitespace && domain_has_whitespace {
        error.with_help("a value with spaces goes in double quotes")
    } else if slot_count > 1 {
        error.with_help(format!("give {slot_count} values, or 1 value to assign to all {slot_count} elements"))
    } else {
        error
    }
}
