//! Converts a pest parse tree to the abstract syntax tree.

use super::ast::{
    AstExprKind, BinaryOp, Block, Clause, Expr, LogicalOp, Name, Operation, Statement, StatementKind, UnaryOp,
};
use super::grammar::{Pair, Rule};
use super::source_text::SourceText;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::input_limits;
use crate::lang::value::Value;

/// Iterates over the children of `pair`, skipping keywords and the end-of-input marker.
pub fn iter_children(pair: Pair) -> impl Iterator<Item = Pair> {
    use Rule::{AND, CHOOSE, COST, ELSE, EOI, FOR, IF, IN, LET, OR, REQUIRE, WHILE};
    const SKIPPED_RULES: [Rule; 12] = [EOI, AND, CHOOSE, COST, ELSE, FOR, IF, IN, LET, OR, REQUIRE, WHILE];
    pair.into_inner().filter(|child| !SKIPPED_RULES.contains(&child.as_rule()))
}

/// Returns the next child, which the grammar must guarantee to exist.
pub fn expect_next<T>(children: &mut impl Iterator<Item = T>) -> T {
    children.next().expect("the grammar guarantees this child")
}

#[derive(Clone, Copy)]
pub struct AstBuilder<'a> {
    source: &'a SourceText,
}

impl<'a> AstBuilder<'a> {
    pub fn new(source: &'a SourceText) -> Self {
        Self { source }
    }

    /// Returns the span of `pair` without trailing whitespace.
    fn get_span(self, pair: &Pair) -> Span {
        let start = pair.as_span().start();
        self.source.get_span(start..start + pair.as_str().trim_end().len())
    }

    pub fn build_name(self, pair: &Pair) -> Name {
        Name { text: pair.as_str().into(), span: self.get_span(pair) }
    }

    pub fn build_block(self, pair: Pair) -> Result<Block> {
        iter_children(pair).map(|statement| self.build_statement(statement)).collect()
    }

    fn build_statement(self, pair: Pair) -> Result<Statement> {
        let rule = pair.as_rule();
        let span = self.get_span(&pair);
        let children = &mut iter_children(pair);
        let kind = match rule {
            Rule::choose => StatementKind::Choose(self.build_clauses(children)?),
            Rule::require => StatementKind::Require(self.build_expression(expect_next(children))?),
            Rule::binding => {
                let name = self.build_name(&expect_next(children));
                StatementKind::Let(name, self.build_expression(expect_next(children))?)
            }
            Rule::for_loop => {
                let name = self.build_name(&expect_next(children));
                let list = self.build_expression(expect_next(children))?;
                StatementKind::For(name, list, self.build_block(expect_next(children))?)
            }
            Rule::while_loop => {
                let condition = self.build_expression(expect_next(children))?;
                StatementKind::While(condition, self.build_block(expect_next(children))?)
            }
            Rule::cost => StatementKind::Cost(self.build_expression(expect_next(children))?),
            Rule::branch => self.build_if(children)?,
            _ => self.build_assignment_or_call(children)?,
        };
        Ok(Statement { kind, span })
    }

    fn build_if<'p>(self, children: &mut impl Iterator<Item = Pair<'p>>) -> Result<StatementKind> {
        let mut arms = Vec::new();
        let mut else_block = Vec::new();
        while let Some(child) = children.next() {
            if child.as_rule() == Rule::block {
                else_block = self.build_block(child)?;
            } else {
                let condition = self.build_expression(child)?;
                arms.push((condition, self.build_block(expect_next(children))?));
            }
        }
        Ok(StatementKind::If(arms, else_block))
    }

    fn build_assignment_or_call<'p>(self, children: &mut impl Iterator<Item = Pair<'p>>) -> Result<StatementKind> {
        let left = self.build_expression(expect_next(children))?;
        let Some(assignment_token) = children.next() else { return Ok(StatementKind::Call(left)) };
        // The first character of `+=` or `-=` is the operator. A plain `=` yields `None`.
        let operator = BinaryOp::from_token(&assignment_token.as_str()[..1]);
        Ok(StatementKind::Assign(left, operator, self.build_expression(expect_next(children))?))
    }

    fn build_clauses<'p>(self, pairs: impl Iterator<Item = Pair<'p>>) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        for pair in pairs {
            let children = &mut iter_children(pair);
            let name = self.build_name(&expect_next(children));
            let list = self.build_expression(expect_next(children))?;
            let filter = children.next().map(|filter| self.build_expression(filter)).transpose()?;
            clauses.push(Clause { name, list, filter });
        }
        Ok(clauses)
    }

    pub fn build_expression(self, mut pair: Pair) -> Result<Expr> {
        // Skip parentheses and the precedence levels that have an operand but no operator.
        while !matches!(pair.as_rule(), Rule::list | Rule::named) && pair.clone().into_inner().len() == 1 {
            pair = expect_next(&mut pair.into_inner());
        }
        let span = self.get_span(&pair);
        let kind = self.build_expression_kind(pair).map_err(|error| error.with_span(&span))?;
        Ok(Expr { kind, span })
    }

    fn build_expression_kind(self, pair: Pair) -> Result<AstExprKind> {
        let rule = pair.as_rule();
        let text = pair.as_str();
        let children = &mut iter_children(pair);
        match rule {
            Rule::integer => match text.parse() {
                Ok(number) => Ok(AstExprKind::Literal(Value::Int(number))),
                Err(_) => Err(Diagnostic::new("this number does not fit in 64 bits")),
            },
            Rule::text => Ok(AstExprKind::Literal(Value::from_text(&text[1..text.len() - 1]))),
            Rule::list => self.build_list_or_comprehension(children),
            Rule::group => {
                let row_offset = self.build_expression(expect_next(children))?;
                let column_offset = self.build_expression(expect_next(children))?;
                Ok(AstExprKind::Offset(row_offset.into(), column_offset.into()))
            }
            Rule::named => self.build_name_or_call(children),
            Rule::either => self.build_logical(LogicalOp::Or, children),
            Rule::both => self.build_logical(LogicalOp::And, children),
            Rule::expression => self.build_conditional(children),
            _ => self.build_operator_chain(children),
        }
    }

    fn build_name_or_call<'p>(self, children: &mut impl Iterator<Item = Pair<'p>>) -> Result<AstExprKind> {
        let name = self.build_name(&expect_next(children));
        let Some(argument_list) = children.next() else { return Ok(AstExprKind::Name(name)) };
        let span = self.get_span(&argument_list);
        let arguments = match self.build_list_or_comprehension(&mut iter_children(argument_list))? {
            AstExprKind::List(arguments) => arguments,
            comprehension => vec![Expr { kind: comprehension, span }],
        };
        Ok(AstExprKind::Call(name, arguments))
    }

    fn build_logical<'p>(
        self,
        operator: LogicalOp,
        children: &mut impl Iterator<Item = Pair<'p>>,
    ) -> Result<AstExprKind> {
        let operands = children.map(|operand| self.build_expression(operand)).collect::<Result<Vec<_>>>()?;
        input_limits::MAX_CHAIN_OPERATORS.check_value(operands.len() - 1)?;
        Ok(AstExprKind::Logical(operator, operands))
    }

    fn build_conditional<'p>(self, children: &mut impl Iterator<Item = Pair<'p>>) -> Result<AstExprKind> {
        let mut arms = Vec::new();
        let mut value = self.build_expression(expect_next(children))?;
        while let Some(condition) = children.next() {
            arms.push((self.build_expression(condition)?, value));
            value = self.build_expression(expect_next(children))?;
        }
        input_limits::MAX_CHAIN_OPERATORS.check_value(arms.len())?;
        Ok(AstExprKind::Conditional(arms, value.into()))
    }

    fn build_list_or_comprehension<'p>(self, children: &mut impl Iterator<Item = Pair<'p>>) -> Result<AstExprKind> {
        let mut items = Vec::new();
        for child in children {
            if child.as_rule() == Rule::clauses {
                let clauses = self.build_clauses(iter_children(child))?;
                return Ok(AstExprKind::Comprehension(Box::new(items.remove(0)), clauses));
            }
            items.push(self.build_expression(child)?);
        }
        Ok(AstExprKind::List(items))
    }

    /// Builds one precedence level. Prefix operators precede the first operand in `children`; all others follow it.
    fn build_operator_chain<'p>(self, children: &mut impl Iterator<Item = Pair<'p>>) -> Result<AstExprKind> {
        let mut first_operand = None;
        let mut operations = Vec::new();
        while let Some(child) = children.next() {
            let operation = match child.as_rule() {
                Rule::not => Operation::Unary(UnaryOp::Not),
                Rule::minus => Operation::Unary(UnaryOp::Negate),
                Rule::field => Operation::Unary(self.build_field_access(&child)?),
                Rule::index => self.build_subscript(child)?,
                Rule::compare | Rule::until | Rule::add | Rule::multiply => {
                    let operator = BinaryOp::from_token(child.as_str()).expect("the grammar has no other operators");
                    Operation::Binary(operator, self.build_expression(expect_next(children))?)
                }
                _ => {
                    first_operand = Some(self.build_expression(child)?);
                    continue;
                }
            };
            operations.push(operation);
            input_limits::MAX_CHAIN_OPERATORS.check_value(operations.len())?;
        }
        let first_operand = first_operand.expect("the grammar guarantees an operand");
        Ok(AstExprKind::OperatorChain(Box::new(first_operand), operations))
    }

    fn build_field_access(self, pair: &Pair) -> Result<UnaryOp> {
        match pair.as_str() {
            ".row" => Ok(UnaryOp::Row),
            ".col" => Ok(UnaryOp::Col),
            ".index" => Ok(UnaryOp::Index),
            field => {
                let error = self.get_span(pair).create_error(format!("unknown field `{field}`"));
                Err(error.with_help("a cell has `.row`, `.col` and `.index`"))
            }
        }
    }

    /// Builds `[index]` or `[row, column]`.
    fn build_subscript(self, pair: Pair) -> Result<Operation> {
        let children = &mut iter_children(pair);
        let first = self.build_expression(expect_next(children))?;
        match children.next() {
            Some(column) => Ok(Operation::Coordinates(first, self.build_expression(column)?)),
            None => Ok(Operation::Binary(BinaryOp::Index, first)),
        }
    }
}
