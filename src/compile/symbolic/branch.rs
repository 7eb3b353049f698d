//! If-conversion: executes both sides of a state-dependent branch, and merges their effects with select gates.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::executor::{Body, SymbolicExecutor, TrailEntry};
use super::failure::{Halt, SymbolicResult};
use super::value::SymbolicValue;
use crate::compile::circuit::Wire;
use crate::lang::hir::LocalId;
use crate::lang::schema::Slot;
use crate::lang::value::Value;

/// The execution state at the end of one side of a branch.
struct BranchEffects {
    /// The final value of each slot that was written.
    slots: IndexMap<Slot, Wire, RandomState>,
    /// The final value of each outer local that was assigned.
    locals: IndexMap<LocalId, SymbolicValue, RandomState>,
    path_condition: Wire,
    cost: Wire,
}

impl<'a> SymbolicExecutor<'a> {
    /// Executes `body` once for each possible value of `value`, in the states in which it has that value.
    pub(super) fn for_each_case(
        &mut self,
        value: &SymbolicValue,
        body: &mut dyn FnMut(&mut Self, &Value) -> SymbolicResult,
    ) -> SymbolicResult {
        for (guard, case) in self.enumerate_cases(value)? {
            self.execute_guarded(guard, &mut |this| body(this, &case))?;
        }
        Ok(())
    }

    /// Executes `if condition { body }`.
    pub(super) fn execute_guarded(&mut self, condition: Wire, body: Body<'_, 'a>) -> SymbolicResult {
        self.execute_branch(condition, body, &mut |_| Ok(()))
    }

    /// Executes `if condition { then_body } else { else_body }`.
    pub(super) fn execute_branch(
        &mut self,
        condition: Wire,
        then_body: Body<'_, 'a>,
        else_body: Body<'_, 'a>,
    ) -> SymbolicResult {
        if condition == Wire::TRUE {
            return then_body(self);
        }
        if condition == Wire::FALSE {
            return else_body(self);
        }
        let negation = self.circuit.build_not(condition);
        let then_entry_condition = self.circuit.build_and(self.path_condition, condition);
        let else_entry_condition = self.circuit.build_and(self.path_condition, negation);
        let then_effects = self.record_effects(condition, then_body)?;
        let else_effects = self.record_effects(negation, else_body)?;

        // If neither side added a precondition, the disjunction equals the current path condition.
        if then_effects.path_condition != then_entry_condition || else_effects.path_condition != else_entry_condition {
            self.path_condition = self.circuit.build_or(then_effects.path_condition, else_effects.path_condition);
        }
        if self.path_condition == Wire::FALSE {
            return Err(Halt::Infeasible);
        }
        // The effects of an infeasible side are ignored.
        let selector = if else_effects.path_condition == Wire::FALSE {
            Wire::TRUE
        } else if then_effects.path_condition == Wire::FALSE {
            Wire::FALSE
        } else {
            condition
        };
        self.merge_effects(selector, &then_effects, &else_effects)
    }

    /// Executes `body` under `condition`, undoes its effects and returns them. Additions to the fallback condition
    /// are not undone.
    fn record_effects(&mut self, condition: Wire, body: Body<'_, 'a>) -> SymbolicResult<BranchEffects> {
        let checkpoint = self.create_checkpoint();
        match self.require_condition(condition).and_then(|()| body(self)) {
            Err(Halt::Infeasible) => self.path_condition = Wire::FALSE,
            result => result?,
        }
        let mut effects = BranchEffects {
            slots: IndexMap::default(),
            locals: IndexMap::default(),
            path_condition: self.path_condition,
            cost: self.cost,
        };
        // In reverse order, so the declaration of a local inside `body` removes the assignments that followed it.
        for entry in self.trail[checkpoint.trail_len..].iter().rev() {
            match *entry {
                TrailEntry::Slot(slot, _) => {
                    effects.slots.insert(slot, self.state[slot]);
                }
                TrailEntry::LocalAssignment(local, _) => {
                    effects.locals.insert(local, self.locals[local].clone());
                }
                TrailEntry::LocalDeclaration(local, _) => {
                    effects.locals.swap_remove(&local);
                }
            }
        }
        let fallback_condition = self.fallback_condition;
        self.rollback(checkpoint);
        self.fallback_condition = fallback_condition;
        Ok(effects)
    }

    /// Applies `then_effects` in the states that satisfy `selector`, and `else_effects` in the others.
    fn merge_effects(
        &mut self,
        selector: Wire,
        then_effects: &BranchEffects,
        else_effects: &BranchEffects,
    ) -> SymbolicResult {
        self.cost = self.circuit.build_select(selector, then_effects.cost, else_effects.cost);
        self.consume_fuel(then_effects.slots.len() + else_effects.slots.len())?;
        for slot in iter_key_union(&then_effects.slots, &else_effects.slots) {
            let then_value = *then_effects.slots.get(&slot).unwrap_or(&self.state[slot]);
            let else_value = *else_effects.slots.get(&slot).unwrap_or(&self.state[slot]);
            let merged = self.circuit.build_select(selector, then_value, else_value);
            self.set_slot(slot, merged);
        }
        for local in iter_key_union(&then_effects.locals, &else_effects.locals) {
            let then_value = then_effects.locals.get(&local).unwrap_or(&self.locals[local]).clone();
            let else_value = else_effects.locals.get(&local).unwrap_or(&self.locals[local]).clone();
            let merged = self.merge_values(selector, then_value, else_value)?;
            self.assign_local(local, merged);
        }
        Ok(())
    }
}

/// Iterates over the keys of `left`, then over those keys of `right` that are not in `left`.
fn iter_key_union<'m, V>(
    left: &'m IndexMap<usize, V, RandomState>,
    right: &'m IndexMap<usize, V, RandomState>,
) -> impl Iterator<Item = usize> {
    left.keys().chain(right.keys().filter(|key| !left.contains_key(*key))).copied()
}
