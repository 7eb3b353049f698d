//! Visitors for the identifiers in a syntax tree.

use super::ast::{AstExprKind, Clause, Expr, Name, Operation, Statement, StatementKind};

impl Expr {
    /// Visits every name that the expression reads or calls. Names that it binds are not visited.
    pub fn visit_names(&self, visit: &mut dyn FnMut(&Name)) {
        match &self.kind {
            AstExprKind::Literal(_) => {}
            AstExprKind::Name(name) => visit(name),
            AstExprKind::Call(name, arguments) => {
                for argument in arguments {
                    argument.visit_names(visit);
                }
                visit(name);
            }
            AstExprKind::List(items) | AstExprKind::Logical(_, items) => {
                for item in items {
                    item.visit_names(visit);
                }
            }
            AstExprKind::Offset(row_offset, column_offset) => {
                row_offset.visit_names(visit);
                column_offset.visit_names(visit);
            }
            AstExprKind::Comprehension(item, clauses) => {
                for clause in clauses {
                    clause.visit_names(visit);
                }
                item.visit_names(visit);
            }
            AstExprKind::OperatorChain(first_operand, operations) => {
                for operation in operations {
                    operation.visit_names(visit);
                }
                first_operand.visit_names(visit);
            }
            AstExprKind::Conditional(arms, else_value) => {
                for (condition, value) in arms {
                    condition.visit_names(visit);
                    value.visit_names(visit);
                }
                else_value.visit_names(visit);
            }
        }
    }
}

impl Statement {
    /// Visits the target of each assignment to a bare name, including those in nested blocks.
    pub fn visit_assigned_names(&self, visit: &mut dyn FnMut(&Name)) {
        if let StatementKind::Assign(Expr { kind: AstExprKind::Name(name), .. }, ..) = &self.kind {
            visit(name);
        }
        for statement in self.get_child_statements() {
            statement.visit_assigned_names(visit);
        }
    }

    /// Visits every name that the statement reads, calls or assigns, including those in nested blocks.
    pub fn visit_names(&self, visit: &mut dyn FnMut(&Name)) {
        match &self.kind {
            StatementKind::Choose(clauses) => {
                for clause in clauses {
                    clause.visit_names(visit);
                }
            }
            StatementKind::Require(expression)
            | StatementKind::Let(_, expression)
            | StatementKind::Cost(expression)
            | StatementKind::Call(expression)
            | StatementKind::For(_, expression, _)
            | StatementKind::While(expression, _) => expression.visit_names(visit),
            StatementKind::Assign(target, _, value) => {
                target.visit_names(visit);
                value.visit_names(visit);
            }
            StatementKind::If(arms, _) => {
                for (condition, _) in arms {
                    condition.visit_names(visit);
                }
            }
        }
        for statement in self.get_child_statements() {
            statement.visit_names(visit);
        }
    }

    /// Returns the statements of the directly nested blocks, in source order.
    fn get_child_statements(&self) -> Vec<&Self> {
        match &self.kind {
            StatementKind::If(arms, else_block) => arms.iter().flat_map(|(_, block)| block).chain(else_block).collect(),
            StatementKind::For(_, _, body) | StatementKind::While(_, body) => body.iter().collect(),
            _ => Vec::new(),
        }
    }
}

impl Clause {
    fn visit_names(&self, visit: &mut dyn FnMut(&Name)) {
        self.list.visit_names(visit);
        if let Some(filter) = &self.filter {
            filter.visit_names(visit);
        }
    }
}

impl Operation {
    fn visit_names(&self, visit: &mut dyn FnMut(&Name)) {
        match self {
            Self::Unary(_) => {}
            Self::Binary(_, right) => right.visit_names(visit),
            Self::Coordinates(row, column) => {
                row.visit_names(visit);
                column.visit_names(visit);
            }
        }
    }
}
