//! Warnings for code that is valid but probably unintended.

use super::resolver::Resolver;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::text::truncate;
use crate::lang::definition::BoardSize;
use crate::lang::hir::{AssignTarget, Expr, ExprKind, LocalId};
use crate::lang::operators::{apply_binary, describe_value};
use crate::lang::schema::Domain;
use crate::lang::syntax::BinaryOp;
use crate::lang::value::Value;

/// The size of the largest enumerated domain that is linted.
const MAX_DOMAIN_SIZE: usize = 4096;

/// The number of leading items of a constant list that are linted.
const MAX_LINTED_ITEMS: usize = 64;

impl Resolver<'_> {
    /// Removes and returns the warnings for everything resolved so far.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        let mut warnings = std::mem::take(&mut self.warnings);
        for (_, name) in self.unused_locals.drain() {
            let warning = name.span.create_warning(format!("nothing uses `{}`", name.text));
            warnings.push(warning.with_help("remove this `let`, or begin its name with `_`"));
        }
        warnings
    }

    /// Warns if one operand is a literal that no value of the other operand equals or, for an ordering, satisfies.
    pub(super) fn lint_comparison(&mut self, left: &Expr, operator: BinaryOp, right: &Expr, span: &Span) {
        let is_left_constant = left.as_constant().is_some();
        let constant_operand = if is_left_constant { left } else { right };
        let variable_operand = if is_left_constant { right } else { left };
        let Some(literal) = self.as_literal(constant_operand) else { return };
        let (test_operator, literals) = match operator {
            BinaryOp::In | BinaryOp::NotIn if !is_left_constant && let Value::List(list) = literal => {
                (BinaryOp::Equal, &list.items[..])
            }
            BinaryOp::Equal | BinaryOp::NotEqual => (BinaryOp::Equal, std::slice::from_ref(literal)),
            BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::Greater | BinaryOp::GreaterEqual => {
                (operator, std::slice::from_ref(literal))
            }
            _ => return,
        };
        for literal in literals.iter().take(MAX_LINTED_ITEMS) {
            if literal.is_list() || *literal == Value::None {
                continue;
            }
            let Some(samples) = self.sample_expression(variable_operand, literal) else { return };
            let is_test_false = |sample: &Value| {
                let (left, right) = if is_left_constant { (literal, sample) } else { (sample, literal) };
                matches!(apply_binary(test_operator, left, right, self.schema), Ok(Value::Bool(false)))
            };
            if !samples.iter().all(is_test_false) {
                continue;
            }
            let message = if test_operator == BinaryOp::Equal {
                let operand_text = truncate(variable_operand.span.text());
                format!("`{operand_text}` is never {}", describe_value(literal, self.schema))
            } else {
                "this comparison can never hold".into()
            };
            self.warnings.push(self.add_domain_help(span.create_warning(message), literal, &samples));
        }
    }

    /// Warns of each literal in `symbols`, the argument of `find`, that is not in the alphabet.
    pub(super) fn lint_symbols(&mut self, symbols: &Expr) {
        if !self.has_fixed_alphabet() {
            return;
        }
        let literals = match self.as_literal(symbols) {
            Some(Value::List(list)) => &list.items[..],
            Some(literal) => std::slice::from_ref(literal),
            None => return,
        };
        for literal in literals.iter().take(MAX_LINTED_ITEMS) {
            if matches!(literal, Value::Int(_) | Value::Text(_)) {
                self.lint_domain_membership(self.schema.alphabet.symbols(), literal, &symbols.span);
            }
        }
    }

    /// Warns if `source` is a literal outside the domain of `target`. A dry run might not reach the assignment.
    pub(super) fn lint_assignment(&mut self, target: &AssignTarget, source: &Expr) {
        let domain = match target {
            AssignTarget::Variable(variable) | AssignTarget::Element(variable, _) => {
                &self.schema.variables[*variable].domain
            }
            AssignTarget::Board(_) if self.has_fixed_alphabet() => self.schema.alphabet.symbols(),
            _ => return,
        };
        if let Some(literal @ (Value::Int(_) | Value::Text(_) | Value::Offset(..))) = self.as_literal(source) {
            self.lint_domain_membership(domain, literal, &source.span);
        }
    }

    fn lint_domain_membership(&mut self, domain: &Domain, literal: &Value, span: &Span) {
        if domain.find_value_index(literal).is_none()
            && let Some(samples) = sample_domain(domain, literal)
        {
            let warning = span.create_warning(format!("{} can never be there", describe_value(literal, self.schema)));
            self.warnings.push(self.add_domain_help(warning, literal, &samples));
        }
    }

    /// Returns the value of `expr` if it is a constant that is the same in every run, whatever the parameters.
    fn as_literal<'e>(&self, expr: &'e Expr) -> Option<&'e Value> {
        let value = expr.as_constant()?;
        let start = expr.span.start();
        let mut uses = self.configurable_uses.range(start..start + expr.span.text().len());
        // Offsets of different sources can coincide, so the spans are compared too.
        if uses.any(|(_, span)| expr.span.contains(span)) { None } else { Some(value) }
    }

    /// Returns whether the definition determines the alphabet, so that a literal outside it is probably a mistake.
    fn has_fixed_alphabet(&self) -> bool {
        let Some(board) = &self.definition.board else { return false };
        let is_determined =
            board.symbols.is_some() || self.definition.start.is_some() || !matches!(board.size, BoardSize::FromStart);
        is_determined && self.schema.alphabet.len() > 1
    }

    /// Returns enough values of `expr` to decide whether a comparison with `literal` can hold, or `None` if unknown.
    fn sample_expression(&self, expr: &Expr, literal: &Value) -> Option<Vec<Value>> {
        match &expr.kind {
            ExprKind::Variable(variable) if self.schema.variables[*variable].len.is_some() => None,
            ExprKind::Variable(variable) | ExprKind::Element(variable, _) => {
                sample_domain(&self.schema.variables[*variable].domain, literal)
            }
            ExprKind::Board(_) | ExprKind::Start(_) if self.has_fixed_alphabet() => {
                sample_domain(self.schema.alphabet.symbols(), literal)
            }
            // With other parameters or another board, the list of a local may contain any integer.
            ExprKind::Local(local) if literal.as_integer().is_none() => self.list_local_values(*local),
            _ => None,
        }
    }

    /// Returns the constant list over which `local` iterates, unless it is empty, too long or has `alike` symbols.
    fn list_local_values(&self, local: LocalId) -> Option<Vec<Value>> {
        let Ok(Some(items)) = self.local_domains.get(&local)?.as_sequence() else { return None };
        if !(1..=MAX_DOMAIN_SIZE).contains(&items.len())
            || items.iter().any(|item| matches!(item, Value::OpaqueSymbol(_)))
        {
            return None;
        }
        Some(items.iter().collect())
    }

    /// Adds help to `warning`: a correction of `literal`, or a description of the domain that `samples` represents.
    fn add_domain_help(&self, warning: Diagnostic, literal: &Value, samples: &[Value]) -> Diagnostic {
        let literal_text = self.schema.format_value(literal);
        let sample_texts: Vec<_> = samples.iter().map(|sample| self.schema.format_value(sample)).collect();
        let differs_only_in_type = sample_texts.contains(&literal_text);
        match (literal, samples) {
            (Value::Text(_), _) if differs_only_in_type => {
                warning.with_help(format!("write it without quotes: `{literal_text}`"))
            }
            (Value::Offset(..) | Value::Bool(_), _) if differs_only_in_type => {
                warning.with_help(format!("text goes in quotes: '{literal_text}'"))
            }
            (_, [Value::Int(first), Value::Int(last), others @ ..]) if others.iter().all(|other| other == literal) => {
                let min = first.min(last);
                let max = first.max(last);
                warning.with_help(format!("the least value is {min}, and the greatest {max}"))
            }
            _ => warning
                .with_help(format!("the values are {}", truncate(&sample_texts.join(", "))))
                .with_suggestion(&literal_text, &sample_texts),
        }
    }
}

/// Returns all values of an enumerated domain, or `None` if there are too many.
///
/// For a range, returns its bounds, which decide an ordering, and `literal` if it is inside, which decides equality.
fn sample_domain(domain: &Domain, literal: &Value) -> Option<Vec<Value>> {
    match *domain {
        Domain::Range { first, last } => {
            let mut samples = vec![Value::Int(first), Value::Int(last)];
            if domain.find_value_index(literal).is_some() {
                samples.push(literal.clone());
            }
            Some(samples)
        }
        Domain::Enumerated(_) if domain.len() > MAX_DOMAIN_SIZE as u64 => None,
        Domain::Enumerated(_) => Some(domain.values().collect()),
    }
}
