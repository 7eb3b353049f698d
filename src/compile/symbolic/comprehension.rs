//! Symbolic evaluation of comprehensions, by unrolling them over all possible items.

use std::mem;
use std::sync::Arc;

use super::executor::SymbolicExecutor;
use super::failure::{FailureReason, SymbolicResult, fail_compilation};
use super::value::{GuardedItem, SymbolicValue};
use crate::compile::circuit::Wire;
use crate::lang::hir::{Clause, Comprehension, Expr, Reduction};
use crate::lang::value::Value;

/// The partial result of a comprehension.
struct Accumulator {
    reduction: Reduction,
    /// Used only by `Reduction::List` and `Reduction::First`.
    items: Vec<GuardedItem>,
    /// Holds in the states in which the reduction has short-circuited.
    has_exited: Wire,
    /// Whether the order of a clause's list can depend on the names of `alike` symbols.
    has_name_dependent_order: bool,
}

impl SymbolicExecutor<'_> {
    /// Uses the interpreter if `comprehension` does not read the state and all its free locals are concrete.
    pub(super) fn evaluate_comprehension(
        &mut self,
        reduction: Reduction,
        comprehension: &Arc<Comprehension>,
    ) -> SymbolicResult<SymbolicValue> {
        let free_values = comprehension
            .free_locals
            .as_ref()
            .and_then(|locals| locals.iter().map(|&local| self.locals[local].as_concrete().cloned()).collect());
        let Some(free_values) = free_values else { return self.unroll_comprehension(reduction, comprehension) };
        let result = self.interpreter.evaluate_with_free_locals(reduction, comprehension, free_values);
        // An exceeded resource limit is not a property of the rule, so it must not become a fallback condition.
        if result.as_ref().is_err_and(|error| error.get_limit().is_some()) {
            self.remaining_fuel = -1;
        }
        let step_count = mem::take(&mut self.interpreter.total_step_count);
        self.consume_fuel(step_count as usize)?;
        self.check_result(result).map(SymbolicValue::Concrete)
    }

    fn unroll_comprehension(
        &mut self,
        reduction: Reduction,
        comprehension: &Comprehension,
    ) -> SymbolicResult<SymbolicValue> {
        let mut accumulator =
            Accumulator { reduction, items: Vec::new(), has_exited: Wire::FALSE, has_name_dependent_order: false };
        self.unroll_clauses(&comprehension.clauses, &comprehension.item, Wire::TRUE, &mut accumulator)?;
        let Accumulator { items, has_exited, has_name_dependent_order, .. } = accumulator;
        match reduction {
            Reduction::Any => Ok(self.wrap_condition(has_exited)),
            Reduction::All => {
                let are_all_true = self.circuit.build_not(has_exited);
                Ok(self.wrap_condition(are_all_true))
            }
            Reduction::First if !has_name_dependent_order => self.select_first(items, SymbolicValue::NONE),
            Reduction::List if !has_name_dependent_order => Ok(SymbolicValue::from_items(items)),
            // Only a concrete list can record that its order depends on names.
            Reduction::List if let SymbolicValue::Concrete(Value::List(list)) = SymbolicValue::from_items(items) => {
                Ok(SymbolicValue::Concrete(Value::from_items_with_order(list.items.clone(), true)))
            }
            _ => fail_compilation(FailureReason::NameDependentOrder),
        }
    }

    /// Accumulates `item` for each binding of the locals of `clauses`. `guard` holds if the values bound by the outer
    /// clauses are present in their lists and satisfy their filters.
    fn unroll_clauses(
        &mut self,
        clauses: &[Clause],
        item: &Expr,
        guard: Wire,
        accumulator: &mut Accumulator,
    ) -> SymbolicResult {
        let Some((clause, inner_clauses)) = clauses.split_first() else {
            return self.accumulate_item(item, guard, accumulator);
        };
        let is_reached = self.circuit.build_and_not(guard, accumulator.has_exited);
        let elements = self.with_condition(is_reached, |this| {
            let list = this.evaluate_expression(&clause.list)?;
            accumulator.has_name_dependent_order |= this.may_have_name_dependent_order(&list);
            this.get_guarded_items(&list)
        })?;
        for (element_guard, element) in elements.unwrap_or_default() {
            if accumulator.has_exited == Wire::TRUE {
                break;
            }
            self.bind_local(clause.local, element);
            let mut inner_guard = self.circuit.build_and(guard, element_guard);
            if let Some(filter) = &clause.filter {
                let is_filter_reached = self.circuit.build_and_not(inner_guard, accumulator.has_exited);
                let is_accepted = self.evaluate_guarded_condition(is_filter_reached, filter)?.unwrap_or(Wire::FALSE);
                inner_guard = self.circuit.build_and(inner_guard, is_accepted);
            }
            if inner_guard != Wire::FALSE {
                self.unroll_clauses(inner_clauses, item, inner_guard, accumulator)?;
            }
        }
        Ok(())
    }

    /// Evaluates `item` for the current bindings, which occur in the states that satisfy `guard`.
    fn accumulate_item(&mut self, item: &Expr, guard: Wire, accumulator: &mut Accumulator) -> SymbolicResult {
        let is_reached = self.circuit.build_and_not(guard, accumulator.has_exited);
        let exit_condition = match accumulator.reduction {
            Reduction::Any => self.evaluate_guarded_condition(is_reached, item)?.unwrap_or(Wire::FALSE),
            Reduction::All => match self.evaluate_guarded_condition(is_reached, item)? {
                Some(is_true) => self.circuit.build_not(is_true),
                None => Wire::FALSE,
            },
            Reduction::List | Reduction::First => {
                if let Some(value) = self.with_condition(is_reached, |this| this.evaluate_expression(item))? {
                    accumulator.items.push((guard, value));
                }
                if accumulator.reduction == Reduction::First { Wire::TRUE } else { Wire::FALSE }
            }
        };
        let exits_here = self.circuit.build_and(guard, exit_condition);
        accumulator.has_exited = self.circuit.build_or(accumulator.has_exited, exits_here);
        Ok(())
    }
}
