//! Evaluates comprehensions and their reductions.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::context::{Interpreter, STEPS_PER_LIST_ITEM};
use super::memo::{CacheKey, MemoKey};
use crate::base::diagnostic::Result;
use crate::base::input_limits;
use crate::lang::hir::{Clause, Comprehension, Expr, Reduction};
use crate::lang::value::Value;
use crate::lang::{functions, operators};

/// Whether the order in which bindings are enumerated depends on the names of `alike` symbols.
#[derive(Clone, Copy, PartialEq)]
enum BindingOrder {
    NameIndependent,
    NameDependent,
}

impl Interpreter<'_> {
    /// Evaluates `comprehension`, which must not read the state, with its free locals bound to `free_values`.
    ///
    /// The evaluation is outside any rule and has its own step limit. Its steps are added to `total_step_count`.
    pub fn evaluate_with_free_locals(
        &mut self,
        reduction: Reduction,
        comprehension: &Arc<Comprehension>,
        free_values: MemoKey,
    ) -> Result<Value> {
        for (&local, value) in comprehension.free_locals.iter().flatten().zip(free_values) {
            self.bind_local(local, value);
        }
        self.step_count = 0;
        let result = self.evaluate_memoized(reduction, comprehension);
        self.flush_step_count();
        result
    }

    pub(super) fn evaluate_memoized(
        &mut self,
        reduction: Reduction,
        comprehension: &Arc<Comprehension>,
    ) -> Result<Value> {
        let cache_key = CacheKey::new(comprehension, &self.locals);
        if let Some(cache_key) = &cache_key
            && let Some(value) = self.comprehension_cache.get(cache_key)
        {
            return Ok(value.clone());
        }
        let value = self.evaluate_comprehension(reduction, &comprehension.clauses, &comprehension.item)?;
        if let Some(cache_key) = cache_key {
            self.comprehension_cache.insert(cache_key, comprehension, &value);
        }
        Ok(value)
    }

    fn evaluate_comprehension(&mut self, reduction: Reduction, clauses: &[Clause], item: &Expr) -> Result<Value> {
        let mut items = Vec::new();
        let mut has_name_dependent_order = false;
        let short_circuit_value = reduction == Reduction::Any;
        let flow = self.visit_bindings(clauses, BindingOrder::NameIndependent, &mut |this, order| {
            has_name_dependent_order |= order == BindingOrder::NameDependent;
            let is_decided = match reduction {
                Reduction::Any | Reduction::All => this.evaluate_condition(item)? == short_circuit_value,
                Reduction::List | Reduction::First => {
                    items.push(this.evaluate_expression(item)?);
                    input_limits::MAX_LIST_ITEMS.check_value(items.len())?;
                    // `visit_bindings` has already charged one step for this item.
                    this.consume_fuel(STEPS_PER_LIST_ITEM - 1)?;
                    // In a name-dependent order, `first` is defined only if all items are equal, so it needs them all.
                    reduction == Reduction::First && !has_name_dependent_order
                }
            };
            Ok(if is_decided { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        match reduction {
            Reduction::Any => Ok(Value::Bool(flow.is_break())),
            Reduction::All => Ok(Value::Bool(flow.is_continue())),
            Reduction::First if items.iter().any(|other| *other != items[0]) => {
                Err(operators::symmetry_violation("taking the first item of this list"))
            }
            Reduction::First => Ok(items.pop().unwrap_or_default()),
            Reduction::List => functions::create_list(items, has_name_dependent_order),
        }
    }

    /// Calls `visit` for each binding of the locals of `clauses` that passes all filters, until it breaks.
    ///
    /// `outer_order` is the order of the enclosing clauses, whose locals are already bound.
    fn visit_bindings(
        &mut self,
        clauses: &[Clause],
        outer_order: BindingOrder,
        visit: &mut impl FnMut(&mut Self, BindingOrder) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let Some((clause, inner_clauses)) = clauses.split_first() else { return visit(self, outer_order) };
        let list = self.evaluate_expression(&clause.list)?;
        let items =
            operators::require_sequence(&list, self.schema).map_err(|error| error.with_span(&clause.list.span))?;
        let order = if list.has_name_dependent_order() { BindingOrder::NameDependent } else { outer_order };
        for item in items.iter() {
            self.consume_fuel(1)?;
            self.bind_local(clause.local, item);
            if let Some(filter) = &clause.filter
                && !self.evaluate_condition(filter)?
            {
                continue;
            }
            if self.visit_bindings(inner_clauses, order, visit)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
