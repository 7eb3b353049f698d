//! Resolves goals.

use crate::base::diagnostic::{Result, Span};
use crate::lang::definition::{GoalSpec, StateSpec};
use crate::lang::hir::{Expr, ExprKind, Operation};
use crate::lang::instance::Goal;
use crate::lang::resolve::Phase;
use crate::lang::schema::{PartialState, Slot, StateKind, StateSchema};
use crate::lang::schema_builder::SchemaBuilder;
use crate::lang::syntax::{BinaryOp, LogicalOp};
use crate::lang::value::{Cell, Value};

pub(super) fn resolve_goal(
    spec: &GoalSpec,
    builder: SchemaBuilder,
    schema: &StateSchema,
    raw_start_cells: &[u32],
) -> Result<Goal> {
    match spec {
        GoalSpec::When(condition) => {
            let mut resolver = builder.create_resolver(schema, raw_start_cells, Phase::State);
            let goal = Goal::from_condition(resolver.resolve_expression(condition)?);
            Ok(Goal { warnings: resolver.take_warnings(), ..goal })
        }
        GoalSpec::State(state) => {
            let (partial_state, reads_start) = match state {
                StateSpec::Text(source) => (schema.parse_state(source, StateKind::Goal)?, false),
                StateSpec::Cells(list) => builder.evaluate_goal_cells(list, schema, raw_start_cells)?,
            };
            let span = state.span().clone();
            let condition = ConditionBuilder { schema, span: &span }.build_match_up_to_renaming(&partial_state);
            Ok(Goal { partial_state: Some(partial_state), condition, span, reads_start, warnings: Vec::new() })
        }
    }
}

/// Builds expressions that all have the source location `span`.
struct ConditionBuilder<'a> {
    schema: &'a StateSchema,
    span: &'a Span,
}

impl ConditionBuilder<'_> {
    /// Builds the condition that a state matches `partial_state` under some renaming of `alike` symbols.
    ///
    /// Cells that require the same member of a group must be equal, and cells that require different members must
    /// differ, which makes the renaming a bijection. Returns `None` if `partial_state` has no `alike` symbol.
    fn build_match_up_to_renaming(&self, partial_state: &PartialState) -> Option<Expr> {
        let mut conjuncts = Vec::new();
        // Each `alike` symbol seen so far, with the first slot that requires it.
        let mut first_occurrences: Vec<(u32, Slot)> = Vec::new();
        for (slot, &expected) in partial_state.iter().enumerate() {
            let Some(expected) = expected else { continue };
            let is_cell = slot < self.schema.cell_count();
            let group = if is_cell { self.schema.alphabet.find_alike_group(expected) } else { None };
            let Some(group) = group else {
                let value = self.schema.get_domain(slot).get_value(expected);
                conjuncts.push(self.build_comparison(slot, BinaryOp::Equal, self.build_constant(value)));
                continue;
            };
            if let Some(&(_, first_slot)) = first_occurrences.iter().find(|(symbol, _)| *symbol == expected) {
                conjuncts.push(self.build_comparison(slot, BinaryOp::Equal, self.build_slot_read(first_slot)));
                continue;
            }
            let members = Value::from_items(group.iter().copied().map(Value::OpaqueSymbol));
            conjuncts.push(self.build_comparison(slot, BinaryOp::In, self.build_constant(members)));
            for &(symbol, other_slot) in &first_occurrences {
                if group.contains(&symbol) {
                    conjuncts.push(self.build_comparison(slot, BinaryOp::NotEqual, self.build_slot_read(other_slot)));
                }
            }
            first_occurrences.push((expected, slot));
        }
        if first_occurrences.is_empty() {
            return None;
        }
        Some(self.build_expr(ExprKind::Logical(LogicalOp::And, conjuncts)))
    }

    fn build_comparison(&self, slot: Slot, operator: BinaryOp, right: Expr) -> Expr {
        let left = self.build_slot_read(slot);
        self.build_expr(ExprKind::OperatorChain(left.into(), vec![Operation::Binary(operator, right)]))
    }

    fn build_slot_read(&self, slot: Slot) -> Expr {
        let variables = &self.schema.variables;
        let kind = match variables.iter().position(|variable| variable.slot_range().contains(&slot)) {
            None => ExprKind::Board(self.build_constant(Value::Cell(slot as Cell)).into()),
            Some(array) if variables[array].len.is_some() => {
                let index = Value::Int((slot - variables[array].first_slot) as i64);
                ExprKind::Element(array, self.build_constant(index).into())
            }
            Some(scalar) => ExprKind::Variable(scalar),
        };
        self.build_expr(kind)
    }

    fn build_constant(&self, value: Value) -> Expr {
        self.build_expr(ExprKind::Constant(value))
    }

    fn build_expr(&self, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span.clone() }
    }
}
