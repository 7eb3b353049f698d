//! Lowers the built-in names and functions to HIR primitives.

use std::sync::Arc;

use super::resolver::{Phase, Resolver, StaticType, check_arity};
use crate::base::diagnostic::{Result, Span};
use crate::lang::functions::{Function, NAMED_FUNCTIONS};
use crate::lang::hir::{Clause, Comprehension, Expr, ExprKind, Operation, Reduction};
use crate::lang::syntax;
use crate::lang::syntax::{AstExprKind, BinaryOp, Name};
use crate::lang::value::{Cell, DIRECTIONS, Value};

/// The built-in values, other than the names in [`DIRECTIONS`].
const BUILT_IN_VALUES: [&str; 14] = [
    "true",
    "false",
    "none",
    "dirs",
    "diagonals",
    "knight",
    "rows",
    "cols",
    "cells",
    "symbols",
    "pieces",
    "blank",
    "board",
    "start",
];

/// The built-in functions that short-circuit or read the state, and so are not in [`NAMED_FUNCTIONS`]. All are unary.
const INTRINSICS: [&str; 6] = ["any", "all", "first", "find", "empty", "text"];

/// The built-ins that are called as statements.
pub(super) const BUILT_IN_PROCEDURES: [&str; 4] = ["swap", "cycle", "reverse", "slide"];

const DIAGONAL_OFFSETS: [(i64, i64); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];
const KNIGHT_OFFSETS: [(i64, i64); 8] = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

pub(super) fn iter_built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_IN_VALUES
        .into_iter()
        .chain(INTRINSICS)
        .chain(NAMED_FUNCTIONS.map(|(name, ..)| name))
        .chain(DIRECTIONS.map(|(name, _)| name))
        .chain(BUILT_IN_PROCEDURES)
}

impl Resolver<'_> {
    /// Returns `None` if `name` is not a built-in value.
    pub(super) fn resolve_built_in_name(&mut self, name: &Name) -> Result<Option<ExprKind>> {
        let create_constant = |value: Value| Expr { kind: ExprKind::Constant(value), span: name.span.clone() };
        let text = name.text.as_str();
        if matches!(text, "rows" | "cols" | "cells") {
            self.record_configurable_use(name);
            self.require_board(Phase::Geometry, name)?;
        }
        let value = match text {
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "none" => Value::None,
            "dirs" => create_offset_list(&DIRECTIONS.map(|(_, offset)| offset)),
            "diagonals" => create_offset_list(&DIAGONAL_OFFSETS),
            "knight" => create_offset_list(&KNIGHT_OFFSETS),
            "rows" => Value::Int(self.schema.geometry.row_count as i64),
            "cols" => Value::Int(self.schema.geometry.column_count as i64),
            "cells" => self.list_cells(),
            "symbols" | "pieces" => {
                self.require_board(Phase::Symbols, name)?;
                self.list_symbols_except(if text == "pieces" { self.schema.alphabet.blank } else { None })
            }
            "blank" => return Ok(Some(ExprKind::Find(create_constant(self.require_blank_symbol(name)?).into()))),
            "board" | "start" => return self.resolve_cell_read(name, create_constant(self.list_cells())).map(Some),
            _ => match DIRECTIONS.iter().find(|(direction, _)| *direction == text) {
                Some(&(_, (down, right))) => Value::Offset(down, right),
                None => return Ok(None),
            },
        };
        Ok(Some(ExprKind::Constant(value)))
    }

    fn list_cells(&self) -> Value {
        Value::from_items((0..self.schema.cell_count() as Cell).map(Value::Cell))
    }

    fn list_symbols_except(&self, excluded: Option<u32>) -> Value {
        let alphabet = &self.schema.alphabet;
        let symbols = (0..alphabet.len() as u32).filter(|&symbol| Some(symbol) != excluded);
        let values = symbols.map(|symbol| alphabet.opaque_symbols().get_value(symbol)).collect();
        Value::from_items_with_order(values, !alphabet.alike_groups.is_empty())
    }

    /// Returns `None` if `name` is not a built-in function. `span` covers the whole call.
    pub(super) fn resolve_built_in_call(
        &mut self,
        name: &Name,
        arguments: &[syntax::Expr],
        span: &Span,
    ) -> Result<Option<ExprKind>> {
        if let Some((_, function, arity)) = NAMED_FUNCTIONS.iter().find(|(candidate, ..)| *candidate == name.text) {
            check_arity(name, arguments.len(), arity.clone())?;
            if matches!(function, Function::Cell | Function::Row | Function::Col | Function::Neighbors) {
                self.require_board(Phase::Geometry, name)?;
            }
            return Ok(Some(ExprKind::BuiltInCall(*function, self.resolve_expressions(arguments)?)));
        }
        if !INTRINSICS.contains(&name.text.as_str()) {
            return Ok(None);
        }
        check_arity(name, arguments.len(), 1..=1)?;
        self.resolve_intrinsic(name, &arguments[0], span).map(Some)
    }

    fn resolve_intrinsic(&mut self, name: &Name, argument: &syntax::Expr, span: &Span) -> Result<ExprKind> {
        let create_expr = |kind| Expr { kind, span: span.clone() };
        match name.text.as_str() {
            "any" => self.resolve_reduction(Reduction::Any, argument),
            "all" => self.resolve_reduction(Reduction::All, argument),
            "first" => self.resolve_reduction(Reduction::First, argument),
            "find" => {
                self.require_board(Phase::State, name)?;
                let symbols = self.resolve_expression(argument)?;
                self.check_not_blank(argument)?;
                self.lint_symbols(&symbols);
                Ok(ExprKind::Find(symbols.into()))
            }
            "empty" => {
                let blank = create_expr(ExprKind::Constant(self.require_blank_symbol(name)?));
                // The call of `cell` makes a list a type error, instead of a value that differs from the blank.
                let cell = create_expr(ExprKind::BuiltInCall(Function::Cell, vec![self.resolve_expression(argument)?]));
                let symbol = create_expr(ExprKind::Board(cell.into()));
                Ok(ExprKind::OperatorChain(symbol.into(), vec![Operation::Binary(BinaryOp::Equal, blank)]))
            }
            "text" => {
                self.require_board(Phase::State, name)?;
                let symbols = create_expr(ExprKind::Board(self.resolve_expression(argument)?.into()));
                Ok(ExprKind::BuiltInCall(Function::Join, vec![symbols]))
            }
            other => unreachable!("`{other}` is not in `INTRINSICS`"),
        }
    }

    /// Resolves `any`, `all` or `first`. A `list` that is not a comprehension becomes `[x for x in list]`.
    fn resolve_reduction(&mut self, reduction: Reduction, list: &syntax::Expr) -> Result<ExprKind> {
        if let AstExprKind::Comprehension(item, clauses) = &list.kind {
            return self.resolve_comprehension(reduction, item, clauses);
        }
        let list = self.resolve_expression(list)?;
        let local = self.declare_local(&Name { text: String::new(), span: list.span.clone() }, StaticType::Unknown);
        let item = Expr { kind: ExprKind::Local(local), span: list.span.clone() };
        let clauses = vec![Clause { local, list, filter: None }];
        Ok(ExprKind::Comprehension(reduction, Arc::new(Comprehension { clauses, item, free_locals: None })))
    }

    /// Resolves `name[cells]`, where `name` is `board` or `start`.
    pub(super) fn resolve_cell_read(&mut self, name: &Name, cells: Expr) -> Result<ExprKind> {
        if name.text == "board" {
            self.require_board(Phase::State, name)?;
            return Ok(ExprKind::Board(cells.into()));
        }
        debug_assert_eq!(name.text, "start");
        self.require_board(Phase::Start, name)?;
        Ok(ExprKind::Start(cells.into()))
    }

    /// Returns the blank symbol for the built-in `name`, which looks for it in the state.
    pub(super) fn require_blank_symbol(&mut self, name: &Name) -> Result<Value> {
        self.require_board(Phase::State, name)?;
        let Some(blank) = self.schema.alphabet.blank else {
            let error = name.span.create_error(format!("`{}` needs a blank symbol", name.text));
            return Err(error.with_help("name one under `[board]`, such as `blank = \".\"`"));
        };
        Ok(self.schema.alphabet.opaque_symbols().get_value(blank))
    }
}

fn create_offset_list(offsets: &[(i64, i64)]) -> Value {
    Value::from_items(offsets.iter().map(|&(down, right)| Value::Offset(down, right)))
}
