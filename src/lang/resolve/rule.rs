//! Lowers every form of `[moves]` entry to a [`Rule`], so that later stages handle only one form.

use foldhash::HashSet;

use super::resolver::{Phase, Resolver};
use crate::base::diagnostic::{Result, Span};
use crate::base::input_limits;
use crate::base::permutation::Permutation;
use crate::base::text::pluralize;
use crate::lang::definition::{Effect, MoveSpec};
use crate::lang::hir::{Expr, PermutationKind, Rule, Statement, StatementKind};
use crate::lang::syntax::{AstExprKind, Name, TemplateSegment};
use crate::lang::value::{Cell, SequenceView, Value};
use crate::lang::{operators, syntax};

/// The number of cell indices shown in the help for a list that looks numbered from 1.
const MAX_SUGGESTED_INDICES: usize = 100;

impl Resolver<'_> {
    /// Returns the rule for `spec`, followed by one rule for each higher power if it has `powers`.
    pub fn resolve_move(&mut self, spec: &MoveSpec) -> Result<Vec<Rule>> {
        self.scope.clear();
        self.reassigned_locals.clear();
        let mut body = Vec::new();
        if let Some(when) = &spec.when {
            let kind = StatementKind::Require(self.resolve_expression(when)?);
            body.push(Statement { kind, span: when.span.clone() });
        }
        if let Some(cost) = &spec.cost {
            body.push(Statement { kind: self.resolve_cost(cost)?, span: cost.span.clone() });
        }
        let mut permutation = None;
        match &spec.effect {
            Effect::Perm(list) => permutation = Some(self.resolve_perm(list, &spec.key)?),
            Effect::Cycles(list) => permutation = Some(self.resolve_cycles(list, &spec.key)?),
            Effect::Swap(first, second) => body.push(self.resolve_swap(first, second, &spec.key)?),
            Effect::Rule(statements) => body = self.resolve_rule_body(statements)?,
        }
        let rule = Rule {
            label: spec.key.text.clone(),
            span: spec.key.span.clone(),
            name: self.resolve_template(&spec.name)?,
            body,
            reassigned_locals: self.reassigned_locals.clone(),
        };
        let Some(permutation) = permutation else { return Ok(vec![rule]) };
        if !spec.powers {
            return Ok(vec![create_permutation_rule(&rule, &permutation, "")]);
        }

        let powers = compute_powers(permutation).map_err(|error| error.with_span(&spec.key.span))?;
        let mut rules = Vec::new();
        for (power, exponent) in powers.iter().zip(1..) {
            // As in cube notation, the last power is the inverse: R, R2, R'.
            let suffix = match exponent {
                1 => String::new(),
                _ if exponent == powers.len() => "'".into(),
                _ => exponent.to_string(),
            };
            rules.push(create_permutation_rule(&rule, power, &suffix));
        }
        Ok(rules)
    }

    pub fn resolve_template(
        &mut self,
        template: &[TemplateSegment<syntax::Expr>],
    ) -> Result<Vec<TemplateSegment<Expr>>> {
        let resolve_segment = |segment: &TemplateSegment<syntax::Expr>| match segment {
            TemplateSegment::Literal(text) => Ok(TemplateSegment::Literal(text.clone())),
            TemplateSegment::Interpolation(expr) => self.resolve_expression(expr).map(TemplateSegment::Interpolation),
        };
        template.iter().map(resolve_segment).collect()
    }

    fn resolve_swap(&mut self, first: &syntax::Expr, second: &syntax::Expr, move_name: &Name) -> Result<Statement> {
        self.require_board(Phase::State, move_name)?;
        for cell in [first, second] {
            if let AstExprKind::Literal(index) = &cell.kind {
                self.require_cell(index, &cell.span)?;
            }
        }
        let span = first.span.extend_to(&second.span);
        let list = syntax::Expr { kind: AstExprKind::List(vec![first.clone(), second.clone()]), span: span.clone() };
        let cells = self.resolve_expression(&list)?;
        Ok(Statement { kind: StatementKind::PermuteDynamic(PermutationKind::Swap, cells), span })
    }

    /// Resolves `perm = list`, which lists the source of each cell.
    fn resolve_perm(&mut self, list: &syntax::Expr, move_name: &Name) -> Result<Permutation<Cell>> {
        self.require_board(Phase::State, move_name)?;
        let value = self.evaluate_constant(list)?;
        let items = self.require_items(&value, &list.span)?;
        let cell_count = self.schema.cell_count();
        if items.len() != cell_count {
            let error = list.span.create_error(format!(
                "this `perm` has {}, but the board has {}",
                pluralize(items.len(), "number"),
                pluralize(cell_count, "cell")
            ));
            return Err(error.with_help("list every cell, or use `cycles` for those that move"));
        }
        let sources = self.require_distinct_cells(items, list)?;
        Ok(Permutation::from_images(sources).inverse())
    }

    /// Resolves `cycles = list` to the product of its cycles, applied from first to last.
    fn resolve_cycles(&mut self, list: &syntax::Expr, move_name: &Name) -> Result<Permutation<Cell>> {
        self.require_board(Phase::State, move_name)?;
        let value = self.evaluate_constant(list)?;
        let mut sources: Vec<_> = (0..self.schema.cell_count() as Cell).collect();
        for (index, cycle) in self.require_items(&value, &list.span)?.iter().enumerate() {
            if !cycle.is_list() {
                let error = list.span.create_error("`cycles` is a list of cycles");
                return Err(error.with_help("one cycle needs two pairs of brackets: `[[0, 1, 2]]`"));
            }
            let cycle_syntax = get_item_syntax(list, index);
            let cells = self.require_distinct_cells(self.require_items(&cycle, &cycle_syntax.span)?, cycle_syntax)?;
            for pair in cells.windows(2).rev() {
                sources.swap(pair[0] as usize, pair[1] as usize);
            }
        }
        Ok(Permutation::from_images(sources).inverse())
    }

    fn require_items<'v>(&self, list: &'v Value, span: &Span) -> Result<SequenceView<'v>> {
        operators::require_sequence(list, self.schema).map_err(|error| error.with_span(span))
    }

    /// Converts `items`, the value of the expression `list`, to cells. Fails if one is off the board or repeated.
    fn require_distinct_cells(&self, items: SequenceView, list: &syntax::Expr) -> Result<Vec<Cell>> {
        self.check_zero_based(items, list)?;
        let mut cells = Vec::new();
        let mut seen_cells = HashSet::default();
        for (index, item) in items.iter().enumerate() {
            let span = &get_item_syntax(list, index).span;
            let cell = self.require_cell(&item, span)?;
            if !seen_cells.insert(cell) {
                return Err(span.create_error(format!("cell {cell} is named twice")));
            }
            cells.push(cell);
        }
        Ok(cells)
    }

    /// Fails if `items` contains the cell count but not 0, which suggests that it numbers the cells from 1.
    fn check_zero_based(&self, items: SequenceView, list: &syntax::Expr) -> Result<()> {
        let cell_count = self.schema.cell_count();
        let find_integer = |integer: usize| items.iter().position(|item| item.as_integer() == Some(integer as i64));
        let Some(invalid_index) = find_integer(cell_count) else { return Ok(()) };
        if find_integer(0).is_some() {
            return Ok(());
        }
        let format_zero_based = |item: Value| match item.as_integer() {
            Some(integer) => integer.saturating_sub(1).to_string(),
            None => self.schema.format_value(&item),
        };
        let corrected = items.iter().take(MAX_SUGGESTED_INDICES).map(format_zero_based).collect::<Vec<_>>().join(", ");
        let error = get_item_syntax(list, invalid_index).span.create_error(format!("there is no cell {cell_count}"));
        Err(error.with_help(format!(
            "cells are numbered from 0, and this looks numbered from 1; it would be `[{corrected}]`"
        )))
    }

    /// Converts `index` to a cell. Fails at `span` if it is not on the board.
    fn require_cell(&self, index: &Value, span: &Span) -> Result<Cell> {
        let cell = operators::resolve_cell(index, self.schema).map_err(|error| error.with_span(span))?;
        cell.ok_or_else(|| {
            let error = span.create_error(format!("there is no cell {}", self.schema.format_value(index)));
            error.with_help(format!("cells are numbered from 0 to {}", self.schema.cell_count() - 1))
        })
    }
}

/// Returns the item at `index` if `list` is a list literal, and otherwise `list` itself.
fn get_item_syntax(list: &syntax::Expr, index: usize) -> &syntax::Expr {
    if let AstExprKind::List(items) = &list.kind { &items[index] } else { list }
}

/// Returns `base` with `permutation` appended to its body and `suffix` appended to its name.
fn create_permutation_rule(base: &Rule, permutation: &Permutation<Cell>, suffix: &str) -> Rule {
    let mut rule = base.clone();
    if !suffix.is_empty() {
        rule.label.push_str(suffix);
        rule.name.push(TemplateSegment::Literal(suffix.into()));
    }
    let sources = permutation.inverse();
    let pairs = (0..).zip(sources.iter().copied()).filter(|(target, source)| target != source).collect();
    rule.body.push(Statement { kind: StatementKind::PermuteStatic(pairs), span: base.span.clone() });
    rule
}

/// Returns `permutation` and its higher powers, up to but excluding the identity. Fails if its order is too large.
fn compute_powers(permutation: Permutation<Cell>) -> Result<Vec<Permutation<Cell>>> {
    let mut powers = vec![permutation];
    loop {
        let next = powers[powers.len() - 1].then(&powers[0]);
        if next.is_identity() {
            return Ok(powers);
        }
        // The order counts `powers`, `next` and the identity.
        input_limits::MAX_PERMUTATION_ORDER.check_value(powers.len() + 2)?;
        powers.push(next);
    }
}
