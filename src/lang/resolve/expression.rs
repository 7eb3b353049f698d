//! Resolves expressions, and folds those that are constant.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::resolver::{Dependencies, Phase, Resolver, StaticType};
use crate::base::diagnostic::{Diagnostic, Result, Span, collect_all, zip_results};
use crate::base::input_limits;
use crate::lang::functions::Function;
use crate::lang::hir::{Clause, Comprehension, Expr, ExprKind, Operation, Reduction};
use crate::lang::syntax::{AstExprKind, BinaryOp, Name};
use crate::lang::value::Value;
use crate::lang::{operators, syntax};

impl Resolver<'_> {
    /// Resolves and evaluates `expr`. Fails if it reads the state.
    pub fn evaluate_constant(&mut self, expr: &syntax::Expr) -> Result<Value> {
        self.dependencies = Dependencies::NONE;
        let resolved = self.resolve_expression(expr)?;
        if self.dependencies.reads_state {
            return Err(expr.span.create_error("this must be a constant, but it reads the state"));
        }
        self.constant_evaluator.evaluate_in_state(&resolved, &[])
    }

    /// Resolves `expr`, folds it if it is constant, and adds its dependencies to those of the enclosing expression.
    pub fn resolve_expression(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        let outer_dependencies = std::mem::replace(&mut self.dependencies, Dependencies::NONE);
        let first_inner_local = self.local_count;
        let mut resolved = Expr { kind: self.resolve_expression_kind(expr)?, span: expr.span.clone() };
        if self.dependencies.allows_folding(first_inner_local) && resolved.as_constant().is_none() {
            match self.constant_evaluator.evaluate_in_state(&resolved, &[]) {
                Ok(value) => resolved.kind = ExprKind::Constant(value),
                Err(error) if error.get_limit().is_some() => return Err(error),
                // The expression may be unreachable, so its error is deferred to run time.
                Err(_) => self.dependencies.requires_runtime = true,
            }
        }
        self.dependencies = self.dependencies.union(outer_dependencies);
        Ok(resolved)
    }

    pub(super) fn resolve_expressions(&mut self, exprs: &[syntax::Expr]) -> Result<Vec<Expr>> {
        collect_all(exprs.iter().map(|expr| self.resolve_expression(expr)))
    }

    fn resolve_expression_kind(&mut self, syntax::Expr { kind, span }: &syntax::Expr) -> Result<ExprKind> {
        match kind {
            AstExprKind::Literal(text @ Value::Text(_)) if self.schema.alphabet.is_opaque_symbol_name(text) => {
                Err(operators::create_opaque_name_error(text, self.schema).with_span(span))
            }
            AstExprKind::Literal(value) => Ok(ExprKind::Constant(value.clone())),
            AstExprKind::Name(name) => self.resolve_name(name),
            AstExprKind::Call(name, arguments) => {
                self.with_nested_scope(span, |this| this.resolve_function_call(name, arguments, span))
            }
            AstExprKind::List(items) => {
                let items = self.with_nested_scope(span, |this| this.resolve_expressions(items))?;
                Ok(ExprKind::BuiltInCall(Function::List, items))
            }
            AstExprKind::Offset(down, right) => {
                let components = self.with_nested_scope(span, |this| {
                    collect_all([this.resolve_expression(down), this.resolve_expression(right)])
                })?;
                Ok(ExprKind::BuiltInCall(Function::Offset, components))
            }
            AstExprKind::Comprehension(item, clauses) => self.resolve_comprehension(Reduction::List, item, clauses),
            AstExprKind::OperatorChain(first, operations) => self.resolve_operator_chain(first, operations, span),
            AstExprKind::Logical(operator, operands) => {
                Ok(ExprKind::Logical(*operator, self.resolve_expressions(operands)?))
            }
            AstExprKind::Conditional(arms, otherwise) => {
                let arms = collect_all(arms.iter().map(|(condition, value)| {
                    zip_results(self.resolve_expression(condition), self.resolve_expression(value))
                }));
                let (arms, otherwise) = zip_results(arms, self.resolve_expression(otherwise))?;
                Ok(ExprKind::Conditional(arms, otherwise.into()))
            }
        }
    }

    pub(super) fn resolve_comprehension(
        &mut self,
        reduction: Reduction,
        item: &syntax::Expr,
        clauses: &[syntax::Clause],
    ) -> Result<ExprKind> {
        // Evaluation recurses once per clause.
        input_limits::MAX_NESTING_DEPTH
            .check_value(self.depth + clauses.len())
            .map_err(|error| error.with_span(&item.span))?;
        let first_read_index = self.local_reads.len();
        let first_inner_local = self.local_count;
        let (clauses, item) = self.with_nested_scope(&item.span, |this| {
            let clauses = collect_all(clauses.iter().map(|clause| this.resolve_clause(clause)));
            zip_results(clauses, this.resolve_expression(item))
        })?;
        let free_locals = if self.dependencies.reads_state {
            None
        } else {
            let reads = self.local_reads[first_read_index..].iter().copied();
            let outer_locals: BTreeSet<_> = reads.filter(|&local| local < first_inner_local).collect();
            Some(outer_locals.into_iter().collect())
        };
        Ok(ExprKind::Comprehension(reduction, Arc::new(Comprehension { clauses, item, free_locals })))
    }

    /// Resolves a clause and declares its local, even if it has an error, so that later uses add no further errors.
    pub(super) fn resolve_clause(&mut self, syntax::Clause { name, list, filter }: &syntax::Clause) -> Result<Clause> {
        let is_symbol_list = self.refers_to_built_in(list, "symbols") || self.refers_to_built_in(list, "pieces");
        let item_type = if is_symbol_list { StaticType::Symbol } else { StaticType::Unknown };
        let list = self.resolve_expression(list);
        let local = self.declare_local(name, item_type);
        if let Ok(list) = &list
            && let Some(items) = list.as_constant()
        {
            self.local_domains.insert(local, items.clone());
        }
        let filter = filter.as_ref().map(|filter| self.resolve_expression(filter)).transpose();
        let (list, filter) = zip_results(list, filter)?;
        Ok(Clause { local, list, filter })
    }

    fn resolve_operator_chain(
        &mut self,
        first_syntax: &syntax::Expr,
        operations: &[syntax::Operation],
        span: &Span,
    ) -> Result<ExprKind> {
        // An indexed access such as `board[p]` consumes the first operation.
        let (first, operations) = if let AstExprKind::Name(name) = &first_syntax.kind
            && let [operation, remaining_operations @ ..] = operations
            && let Some(access) = self.resolve_indexed_access(name, operation).transpose()
        {
            (access.map(|kind| Expr { kind, span: span.clone() }), remaining_operations)
        } else {
            (self.resolve_expression(first_syntax), operations)
        };
        if operations.is_empty() {
            return Ok(first?.kind);
        }
        let resolve_operation = |(index, operation): (usize, &syntax::Operation)| match operation {
            syntax::Operation::Unary(operator) => Ok(Operation::Unary(*operator)),
            syntax::Operation::Binary(operator, right_syntax) => {
                let right = self.resolve_expression(right_syntax)?;
                // The left operand of a later operator is an intermediate result, not `first`.
                if index == 0
                    && operator.is_equality_test()
                    && let Ok(first) = &first
                {
                    if self.infer_type(first) == StaticType::Symbol {
                        self.check_not_blank(right_syntax)?;
                    }
                    if self.infer_type(&right) == StaticType::Symbol {
                        self.check_not_blank(first_syntax)?;
                    }
                }
                Ok(Operation::Binary(*operator, right))
            }
            syntax::Operation::Coordinates(row, column) => Err(create_coordinates_error(row, column)),
        };
        let operations = collect_all(operations.iter().enumerate().map(resolve_operation));
        let (first, operations) = zip_results(first, operations)?;
        if let [Operation::Binary(operator, right)] = &operations[..] {
            self.lint_comparison(&first, *operator, right, span);
        }
        Ok(ExprKind::OperatorChain(first.into(), operations))
    }

    /// Resolves `name` followed by `operation` as `board[p]`, `start[p]` or an element of an array variable.
    ///
    /// Returns `None` if it is none of these.
    pub(super) fn resolve_indexed_access(
        &mut self,
        name: &Name,
        operation: &syntax::Operation,
    ) -> Result<Option<ExprKind>> {
        let array = self.find_array_variable(&name.text);
        let is_cell_read = matches!(name.text.as_str(), "board" | "start") && !self.is_user_defined(&name.text);
        let index = match operation {
            syntax::Operation::Binary(BinaryOp::Index, index) if is_cell_read || array.is_some() => {
                self.with_nested_scope(&index.span, |this| this.resolve_expression(index))?
            }
            syntax::Operation::Coordinates(row, column) if is_cell_read => {
                let coordinates = self.with_nested_scope(&row.span, |this| {
                    Ok(vec![this.resolve_expression(row)?, this.resolve_expression(column)?])
                })?;
                let span = row.span.extend_to(&column.span);
                Expr { kind: ExprKind::BuiltInCall(Function::Cell, coordinates), span }
            }
            _ => return Ok(None),
        };
        let Some(array) = array else { return self.resolve_cell_read(name, index).map(Some) };
        self.require_phase(Phase::State, name)?;
        Ok(Some(ExprKind::Element(array, index.into())))
    }

    /// Returns the index of the array variable called `name`, unless a local shadows it.
    fn find_array_variable(&self, name: &str) -> Option<usize> {
        let (index, _, spec) = self.definition.vars.get_full(name)?;
        (spec.len.is_some() && self.find_local(name).is_none()).then_some(index)
    }

    pub(super) fn infer_type(&self, expr: &Expr) -> StaticType {
        match &expr.kind {
            ExprKind::Board(_) | ExprKind::Start(_) | ExprKind::Constant(Value::Text(_)) => StaticType::Symbol,
            ExprKind::Local(local) => {
                let binding = self.scope.iter().find(|binding| binding.local == *local);
                binding.map_or(StaticType::Unknown, |binding| binding.static_type)
            }
            _ => StaticType::Unknown,
        }
    }

    /// Fails if `expr`, which is used as a symbol or a list of symbols, is `blank` or a list literal containing it.
    ///
    /// `blank` is the cell that holds the blank symbol, but is easily mistaken for the symbol itself.
    pub(super) fn check_not_blank(&self, expr: &syntax::Expr) -> Result<()> {
        if let AstExprKind::List(items) = &expr.kind {
            return items.iter().try_for_each(|item| self.check_not_blank(item));
        }
        if self.refers_to_built_in(expr, "blank") {
            let symbol = self.schema.alphabet.blank.map_or("", |blank| self.schema.alphabet.get_name(blank));
            let error = expr.span.create_error("`blank` is a cell, but a symbol belongs here");
            return Err(error.with_help(format!("test a cell with `empty(p)`, or write the symbol itself: '{symbol}'")));
        }
        Ok(())
    }
}

fn create_coordinates_error(row: &syntax::Expr, column: &syntax::Expr) -> Diagnostic {
    let span = row.span.extend_to(&column.span);
    span.create_error("only `board` and `start` take a row and a column")
        .with_help("for a list of lists, write `[i][j]`")
}
