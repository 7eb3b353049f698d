//! Resolves statements.

use foldhash::HashSet;

use super::built_in::iter_built_in_names;
use super::names::NameUse;
use super::resolver::{Phase, Resolver, StaticType, check_arity};
use crate::base::diagnostic::{Diagnostic, Result, Span, collect_all, zip_results};
use crate::base::input_limits;
use crate::base::text::truncate;
use crate::lang::functions::Function;
use crate::lang::hir::{AssignTarget, Block, Clause, Expr, ExprKind, PermutationKind, Statement, StatementKind};
use crate::lang::syntax::{AstExprKind, BinaryOp, Name};
use crate::lang::{operators, syntax};

impl Resolver<'_> {
    /// Resolves `statements` in a new scope, where `choose` is not allowed.
    pub fn resolve_block(&mut self, statements: &[syntax::Statement]) -> Result<Block> {
        let Some(first) = statements.first() else { return Ok(Vec::new()) };
        let outer_names = std::mem::replace(&mut self.assigned_names, collect_assigned_names(statements));
        let block = self.with_nested_scope(&first.span, |this| {
            collect_all(statements.iter().map(|statement| this.resolve_statement(statement)))
        });
        self.assigned_names = outer_names;
        block
    }

    /// Resolves the top level of a rule, where `choose` is allowed. Its locals stay in scope for the move name.
    pub(super) fn resolve_rule_body(&mut self, statements: &[syntax::Statement]) -> Result<Block> {
        self.assigned_names = collect_assigned_names(statements);
        let mut results = Vec::new();
        let mut clause_count = 0;
        for statement in statements {
            let syntax::StatementKind::Choose(clauses) = &statement.kind else {
                results.push(self.resolve_statement(statement));
                continue;
            };
            for clause in clauses {
                // Execution recurses once per clause.
                clause_count += 1;
                input_limits::MAX_NESTING_DEPTH
                    .check_value(clause_count)
                    .map_err(|error| error.with_span(&clause.name.span))?;
                match self.resolve_clause(clause) {
                    Ok(Clause { local, list, filter }) => {
                        let span = list.span.clone();
                        results.push(Ok(Statement { kind: StatementKind::Choose(local, list), span }));
                        if let Some(filter) = filter {
                            let span = filter.span.clone();
                            results.push(Ok(Statement { kind: StatementKind::Require(filter), span }));
                        }
                    }
                    Err(error) => results.push(Err(error)),
                }
            }
        }
        self.assigned_names.clear();
        collect_all(results)
    }

    fn resolve_statement(&mut self, syntax::Statement { kind, span }: &syntax::Statement) -> Result<Statement> {
        let kind = match kind {
            syntax::StatementKind::Choose(clauses) => return Err(self.reject_nested_choose(clauses, span)),
            syntax::StatementKind::Require(condition) => StatementKind::Require(self.resolve_expression(condition)?),
            syntax::StatementKind::Let(name, initializer) => self.resolve_let(name, initializer)?,
            syntax::StatementKind::Assign(target, operator, source) => {
                self.resolve_assignment(target, *operator, source)?
            }
            syntax::StatementKind::If(arms, otherwise) => {
                input_limits::MAX_CHAIN_OPERATORS.check_value(arms.len()).map_err(|error| error.with_span(span))?;
                let arms = collect_all(arms.iter().map(|(condition, block)| {
                    zip_results(self.resolve_expression(condition), self.resolve_block(block))
                }));
                let (arms, otherwise) = zip_results(arms, self.resolve_block(otherwise))?;
                StatementKind::If(arms, otherwise)
            }
            syntax::StatementKind::For(name, list, body) => self.resolve_for(name, list, body)?,
            syntax::StatementKind::While(condition, body) => {
                let (condition, body) = zip_results(self.resolve_expression(condition), self.resolve_block(body))?;
                StatementKind::While(condition, body)
            }
            syntax::StatementKind::Cost(cost) => self.resolve_cost(cost)?,
            syntax::StatementKind::Call(call) => match &call.kind {
                AstExprKind::Call(name, arguments) => self.resolve_procedure_call(name, arguments, span)?,
                AstExprKind::Name(name) => self.resolve_procedure_call(name, &[], span)?,
                _ => return Err(create_no_effect_error(span)),
            },
        };
        Ok(Statement { kind, span: span.clone() })
    }

    /// Creates the error for a `choose` below the top level. Declares its locals, so that their uses add no errors.
    fn reject_nested_choose(&mut self, clauses: &[syntax::Clause], span: &Span) -> Diagnostic {
        for clause in clauses {
            self.declare_local(&clause.name, StaticType::Unknown);
        }
        span.create_error("`choose` is not allowed inside a block, a definition or `setup`")
            .with_help("move it to the top level of a rule, and use `require` to narrow it")
    }

    fn resolve_let(&mut self, name: &Name, initializer: &syntax::Expr) -> Result<StatementKind> {
        let initializer = self.resolve_expression(initializer);
        // The local is declared even if its initializer has an error, so that its uses add no errors.
        let initial_type = initializer.as_ref().map_or(StaticType::Unknown, |initializer| self.infer_type(initializer));
        let local = self.declare_local(name, initial_type);
        if !name.text.starts_with('_') {
            self.unused_locals.insert(local, name.clone());
        }
        Ok(StatementKind::Let(local, initializer?))
    }

    fn resolve_for(&mut self, name: &Name, list: &syntax::Expr, body: &[syntax::Statement]) -> Result<StatementKind> {
        let outer_scope_len = self.scope.len();
        let clause = self.resolve_clause(&syntax::Clause { name: name.clone(), list: list.clone(), filter: None });
        let body = self.resolve_block(body);
        self.scope.truncate(outer_scope_len);
        let (clause, body) = zip_results(clause, body)?;
        Ok(StatementKind::For(clause.local, clause.list, body))
    }

    /// Resolves a cost, and checks its range if it is constant.
    pub(super) fn resolve_cost(&mut self, cost: &syntax::Expr) -> Result<StatementKind> {
        self.has_costs = true;
        let cost = self.resolve_expression(cost)?;
        if let Some(value) = cost.as_constant() {
            operators::require_cost(value, self.schema).map_err(|error| error.with_span(&cost.span))?;
        }
        Ok(StatementKind::Cost(cost))
    }

    fn resolve_assignment(
        &mut self,
        target_syntax: &syntax::Expr,
        operator: Option<BinaryOp>,
        source_syntax: &syntax::Expr,
    ) -> Result<StatementKind> {
        let (target, source) =
            zip_results(self.resolve_assign_target(target_syntax), self.resolve_expression(source_syntax))?;
        if operator.is_none() {
            self.lint_assignment(&target, &source);
        }
        match target {
            AssignTarget::Board(_) => self.check_not_blank(source_syntax)?,
            AssignTarget::Variable(variable) if operator.is_some() && self.schema.variables[variable].len.is_some() => {
                let message = format!("`{}` is a whole row of variables", self.schema.variables[variable].name);
                return Err(target_syntax.span.create_error(message).with_help("change one of them, with `[i]`"));
            }
            _ => {}
        }
        Ok(StatementKind::Assign(target, operator, source))
    }

    fn resolve_assign_target(&mut self, target: &syntax::Expr) -> Result<AssignTarget> {
        let kind = if let AstExprKind::OperatorChain(first, operations) = &target.kind
            && let AstExprKind::Name(name) = &first.kind
            && let [operation] = &operations[..]
            && let Some(access) = self.resolve_indexed_access(name, operation)?
        {
            access
        } else {
            self.resolve_expression(target)?.kind
        };
        match kind {
            ExprKind::Local(local) => {
                self.reassigned_locals.push(local);
                self.local_domains.remove(&local);
                Ok(AssignTarget::Local(local))
            }
            ExprKind::Variable(variable) => Ok(AssignTarget::Variable(variable)),
            ExprKind::Element(variable, index) => Ok(AssignTarget::Element(variable, *index)),
            // The bare name `board` also resolves to `ExprKind::Board`, but is not assignable.
            ExprKind::Board(cell) if !matches!(target.kind, AstExprKind::Name(_)) => Ok(AssignTarget::Board(*cell)),
            _ => Err(target
                .span
                .create_error(format!("`{}` cannot be written", truncate(target.span.text())))
                .with_help("a rule can write `board[p]`, a variable, one of a row of variables, or a name from `let`")),
        }
    }

    /// Resolves a call in statement position. A definition shadows a built-in procedure.
    fn resolve_procedure_call(
        &mut self,
        name: &Name,
        arguments: &[syntax::Expr],
        span: &Span,
    ) -> Result<StatementKind> {
        if let Some(define) = self.definition.defines.get(&name.text) {
            let procedure = self.resolve_procedure(define, &name.span)?;
            return Ok(StatementKind::Call(procedure, self.resolve_arguments(define, name, arguments)?));
        }
        match name.text.as_str() {
            "swap" => self.resolve_permutation_call(PermutationKind::Swap, name, arguments, span),
            "cycle" => self.resolve_permutation_call(PermutationKind::Cycle, name, arguments, span),
            "reverse" => self.resolve_permutation_call(PermutationKind::Reverse, name, arguments, span),
            "slide" => self.resolve_slide(name, arguments),
            text if self.is_user_defined(text) || iter_built_in_names().any(|built_in| built_in == text) => {
                Err(create_no_effect_error(span))
            }
            _ => Err(self.create_unknown_name_error(NameUse::Statement, name)),
        }
    }

    /// Resolves `swap`, `cycle` or `reverse`, whose `arguments` are one list of cells or the cells themselves.
    fn resolve_permutation_call(
        &mut self,
        kind: PermutationKind,
        name: &Name,
        arguments: &[syntax::Expr],
        span: &Span,
    ) -> Result<StatementKind> {
        let max_argument_count = if kind == PermutationKind::Swap { 2 } else { usize::MAX };
        check_arity(name, arguments.len(), 1..=max_argument_count)?;
        self.require_board(Phase::State, name)?;
        let cells = if let [list] = arguments {
            self.resolve_expression(list)?
        } else {
            let items = self.resolve_expressions(arguments)?;
            Expr { kind: ExprKind::BuiltInCall(Function::List, items), span: span.clone() }
        };
        Ok(StatementKind::PermuteDynamic(kind, cells))
    }

    fn resolve_slide(&mut self, name: &Name, arguments: &[syntax::Expr]) -> Result<StatementKind> {
        check_arity(name, arguments.len(), 2..=2)?;
        self.require_blank_symbol(name)?;
        let symbol = self.resolve_expression(&arguments[0])?;
        let offset = self.resolve_expression(&arguments[1])?;
        self.check_not_blank(&arguments[0])?;
        Ok(StatementKind::Slide(symbol, offset))
    }
}

fn collect_assigned_names(statements: &[syntax::Statement]) -> HashSet<String> {
    let mut names = HashSet::default();
    for statement in statements {
        statement.visit_assigned_names(&mut |name| {
            names.insert(name.text.clone());
        });
    }
    names
}

fn create_no_effect_error(span: &Span) -> Diagnostic {
    span.create_error("this does nothing on its own")
        .with_help("to test it, put `require` before it; to write a value, use `=`")
}
