//! Resolves the functions and procedures of `[define]`, each at its first use.

use std::sync::Arc;

use super::built_in::BUILT_IN_PROCEDURES;
use super::resolver::{DefineCache, Dependencies, ResolvedDefine, Resolver, StaticType, check_arity};
use crate::base::diagnostic::{Result, Span};
use crate::base::input_limits;
use crate::lang::definition::DefineSpec;
use crate::lang::hir::{Block, Expr, FunctionDef, LocalId};
use crate::lang::syntax;
use crate::lang::syntax::{AstExprKind, Body, Name};

impl<'a> Resolver<'a> {
    /// Reports the errors in `define`, even if nothing uses it.
    pub fn check_define(&mut self, define: &'a DefineSpec) -> Result<()> {
        if self.is_procedure(define) {
            self.resolve_procedure(define, &define.name.span)?;
        } else {
            self.resolve_function(define, &define.name.span)?;
        }
        Ok(())
    }

    /// Returns whether the body of `define` consists of statements. A single call has the kind of its callee.
    fn is_procedure(&self, mut define: &'a DefineSpec) -> bool {
        // The bound ends the loop for a recursive definition, which resolution then reports.
        for _ in 0..=input_limits::MAX_NESTING_DEPTH.max {
            let Body::Expression(body) = &define.body else { return true };
            let (AstExprKind::Call(name, _) | AstExprKind::Name(name)) = &body.kind else { return false };
            if define.parameters.iter().any(|parameter| parameter.text == name.text) {
                return false;
            }
            let Some(callee) = self.definition.defines.get(&name.text) else {
                return matches!(body.kind, AstExprKind::Call(..)) && BUILT_IN_PROCEDURES.contains(&name.text.as_str());
            };
            define = callee;
        }
        false
    }

    pub(super) fn resolve_function(
        &mut self,
        define: &'a DefineSpec,
        use_span: &Span,
    ) -> Result<Arc<FunctionDef<Expr>>> {
        match &define.body {
            Body::Expression(body) if !self.is_procedure(define) => self.resolve_cached(
                define,
                use_span,
                |this| &mut this.function_cache,
                |this| this.resolve_expression(body),
            ),
            _ => {
                Err(use_span.create_error(format!("`{}` consists of statements, and gives no value", define.name.text)))
            }
        }
    }

    pub(super) fn resolve_procedure(
        &mut self,
        define: &'a DefineSpec,
        use_span: &Span,
    ) -> Result<Arc<FunctionDef<Block>>> {
        if !self.is_procedure(define) {
            return Err(use_span
                .create_error(format!("`{}` is an expression, and does nothing on its own", define.name.text))
                .with_help("to test it, put `require` before it"));
        }
        let resolve_body = |this: &mut Self| match &define.body {
            Body::Statements(block) => this.resolve_block(block),
            Body::Expression(call) => {
                let kind = syntax::StatementKind::Call(call.clone());
                this.resolve_block(&[syntax::Statement { kind, span: call.span.clone() }])
            }
        };
        self.resolve_cached(define, use_span, |this| &mut this.procedure_cache, resolve_body)
    }

    /// Resolves the `arguments` of a call of `define` by `name`, and checks their count.
    pub(super) fn resolve_arguments(
        &mut self,
        define: &DefineSpec,
        name: &Name,
        arguments: &[syntax::Expr],
    ) -> Result<Vec<Expr>> {
        let parameter_count = define.parameters.len();
        check_arity(name, arguments.len(), parameter_count..=parameter_count)?;
        self.resolve_expressions(arguments)
    }

    /// Returns `define` from its cache, resolving it on a miss, and adds its dependencies and depth to the caller's.
    fn resolve_cached<B>(
        &mut self,
        define: &'a DefineSpec,
        use_span: &Span,
        get_cache: impl Fn(&mut Self) -> &mut DefineCache<'a, B>,
        resolve_body: impl FnOnce(&mut Self) -> Result<B>,
    ) -> Result<Arc<FunctionDef<B>>> {
        let name = define.name.text.as_str();
        if self.definition_stack.contains(&name) {
            return Err(use_span
                .create_error(format!("`{name}` uses itself"))
                .with_help("definitions cannot recurse; use a `while` or a comprehension"));
        }
        if let Some(error) = self.definition_errors.get(name) {
            return Err(error.clone());
        }
        if !get_cache(self).contains_key(name) {
            match self.resolve_define(define, use_span, resolve_body) {
                Ok(resolved) => get_cache(self).insert(name, resolved),
                Err(error) => {
                    self.definition_errors.insert(name, error.clone());
                    return Err(error);
                }
            };
        }
        let ResolvedDefine { ref function, dependencies, depth } = get_cache(self)[name];
        let function = function.clone();
        self.dependencies = self.dependencies.union(dependencies);
        self.record_depth(self.depth + depth, use_span)?;
        Ok(function)
    }

    /// Resolves the body of `define` in a scope that contains only its parameters.
    fn resolve_define<B>(
        &mut self,
        define: &'a DefineSpec,
        use_span: &Span,
        resolve_body: impl FnOnce(&mut Self) -> Result<B>,
    ) -> Result<ResolvedDefine<B>> {
        let caller_scope = std::mem::take(&mut self.scope);
        let caller_dependencies = std::mem::replace(&mut self.dependencies, Dependencies::NONE);
        let caller_max_depth = std::mem::replace(&mut self.max_depth, self.depth);

        self.definition_stack.push(&define.name.text);
        let parameters = define.parameters.iter().map(|name| self.declare_local(name, StaticType::Unknown)).collect();
        let body = self.with_nested_scope(use_span, resolve_body);
        self.definition_stack.pop();
        // The body reads only its own locals, which are not dependencies of a caller.
        let dependencies = Dependencies { min_local: LocalId::MAX, ..self.dependencies };
        let depth = self.max_depth - self.depth;

        self.scope = caller_scope;
        self.dependencies = caller_dependencies;
        self.max_depth = caller_max_depth;
        Ok(ResolvedDefine { function: Arc::new(FunctionDef { parameters, body: body? }), dependencies, depth })
    }
}
