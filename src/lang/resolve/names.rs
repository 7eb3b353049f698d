//! Looks up names, and reports those that are unknown or misused.

use super::built_in::{BUILT_IN_PROCEDURES, iter_built_in_names};
use super::resolver::{Phase, Resolver};
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::text::truncate;
use crate::lang::hir::ExprKind;
use crate::lang::syntax;
use crate::lang::syntax::{AstExprKind, Name};
use crate::lang::value::Value;

/// The syntactic position in which a name is used.
#[derive(Clone, Copy)]
pub(super) enum NameUse {
    Value,
    Function,
    Statement,
}

impl Resolver<'_> {
    /// Resolves a bare name. The lookup order is locals, parameters, variables, definitions, built-ins.
    pub(super) fn resolve_name(&mut self, name: &Name) -> Result<ExprKind> {
        let text = name.text.as_str();
        if let Some(local) = self.find_local(text) {
            self.dependencies.min_local = self.dependencies.min_local.min(local);
            self.local_reads.push(local);
            self.unused_locals.remove(&local);
            return Ok(ExprKind::Local(local));
        }
        if let Some(value) = self.params.get(text) {
            self.record_configurable_use(name);
            return Ok(ExprKind::Constant(value.clone()));
        }
        if let Some(variable) = self.definition.vars.get_index_of(text) {
            self.require_phase(Phase::State, name)?;
            return Ok(ExprKind::Variable(variable));
        }
        if self.definition.defines.contains_key(text) {
            return self.resolve_function_call(name, &[], &name.span);
        }
        self.resolve_built_in_name(name)?.ok_or_else(|| self.create_unknown_name_error(NameUse::Value, name))
    }

    /// Resolves a call in an expression. A definition shadows a built-in function.
    pub(super) fn resolve_function_call(
        &mut self,
        name: &Name,
        arguments: &[syntax::Expr],
        span: &Span,
    ) -> Result<ExprKind> {
        if let Some(define) = self.definition.defines.get(&name.text) {
            self.record_configurable_use(name);
            let function = self.resolve_function(define, &name.span)?;
            return Ok(ExprKind::UserCall(function, self.resolve_arguments(define, name, arguments)?));
        }
        self.resolve_built_in_call(name, arguments, span)?
            .ok_or_else(|| self.create_unknown_name_error(NameUse::Function, name))
    }

    /// Returns whether `name` is a local, a parameter, a variable or a definition, any of which shadows a built-in.
    pub(super) fn is_user_defined(&self, name: &str) -> bool {
        self.find_local(name).is_some()
            || self.params.contains_key(name)
            || self.definition.vars.contains_key(name)
            || self.definition.defines.contains_key(name)
    }

    /// Returns whether `expr` is a bare name that resolves to the built-in `built_in`.
    pub(super) fn refers_to_built_in(&self, expr: &syntax::Expr, built_in: &str) -> bool {
        matches!(&expr.kind, AstExprKind::Name(name) if name.text == built_in) && !self.is_user_defined(built_in)
    }

    /// Creates the error for a `name` that has no meaning in the position `name_use`.
    pub(super) fn create_unknown_name_error(&self, name_use: NameUse, name: &Name) -> Diagnostic {
        let text = name.text.as_str();
        let noun = match name_use {
            NameUse::Value => "name",
            NameUse::Function => "function",
            NameUse::Statement => "statement",
        };
        let error = name.span.create_error(format!("unknown {noun} `{}`", truncate(text)));
        let visible_names = self.list_visible_names();
        match name_use {
            NameUse::Value if self.is_in_any_domain(&Value::from_text(text)) => {
                error.with_help(format!("text goes in quotes: '{text}'"))
            }
            _ if BUILT_IN_PROCEDURES.contains(&text) => {
                name.span.create_error(format!("`{text}` is a statement, and gives no value"))
            }
            NameUse::Value if visible_names.contains(&text) => {
                name.span.create_error(format!("`{text}` is a function")).with_help(format!("call it: `{text}(...)`"))
            }
            _ if visible_names.contains(&text) => name.span.create_error(format!("`{text}` is not a function")),
            _ => error.with_suggestion(text, visible_names),
        }
    }

    fn list_visible_names(&self) -> Vec<&str> {
        let locals = self.scope.iter().map(|binding| &binding.name);
        let definition = self.definition;
        let globals = definition.params.keys().chain(definition.vars.keys()).chain(definition.defines.keys());
        locals.chain(globals).map(String::as_str).chain(iter_built_in_names()).collect()
    }

    /// Returns whether a variable or a cell can hold `value`.
    fn is_in_any_domain(&self, value: &Value) -> bool {
        let variable_domains = self.schema.variables.iter().map(|variable| &variable.domain);
        variable_domains.chain([self.schema.alphabet.symbols()]).any(|domain| domain.find_value_index(value).is_some())
    }
}
