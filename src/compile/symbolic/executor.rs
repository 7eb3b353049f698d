//! The state of symbolic execution: slots, locals, path and fallback conditions, fuel and the undo trail.

use std::mem;
use std::rc::Rc;

use super::dictionary::Dictionary;
use super::failure::{FailureReason, Halt, SymbolicResult, fail_compilation};
use super::paths::PathExplorer;
use super::value::SymbolicValue;
use crate::base::diagnostic;
use crate::base::monitor::ResourceMonitor;
use crate::compile::circuit::{Circuit, Wire};
use crate::lang::hir::LocalId;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::{Slot, StateSchema};
use crate::lang::value::Value;

/// A write to a slot or local, with the previous value.
pub(super) enum TrailEntry {
    Slot(Slot, Wire),
    LocalAssignment(LocalId, SymbolicValue),
    LocalDeclaration(LocalId, SymbolicValue),
}

/// An execution state that [`SymbolicExecutor::rollback`] can restore.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    pub(super) trail_len: usize,
    constraint_count: usize,
    cost: Wire,
    path_condition: Wire,
    fallback_condition: Wire,
}

/// A computation that the executor runs on each path, or on one side of a branch.
pub(super) type Body<'b, 'a> = &'b mut dyn FnMut(&mut SymbolicExecutor<'a>) -> SymbolicResult;

pub struct SymbolicExecutor<'a> {
    pub(super) schema: &'a StateSchema,
    pub(super) raw_start_cells: &'a [u32],
    /// Evaluates comprehensions that do not depend on the state.
    pub interpreter: Interpreter<'a>,
    pub circuit: Circuit,
    /// `Some` in forking mode, and `None` in merging mode.
    pub path_explorer: Option<PathExplorer<'a>>,
    /// The current value index of each slot.
    pub(super) state: Vec<Wire>,
    pub(super) locals: Vec<SymbolicValue>,
    pub(super) trail: Vec<TrailEntry>,
    /// The cost of the move. The default is 1, the value of `Wire::TRUE`.
    pub(super) cost: Wire,
    /// Holds in the states that reach the current statement with all preconditions satisfied.
    pub(super) path_condition: Wire,
    /// Holds in the states that must be passed to the interpreter.
    pub(super) fallback_condition: Wire,
    /// Lazily built tables of the values of a domain, followed by `none`. Entry 0 is for the cells, and entry `i + 1`
    /// is for variable `i`.
    pub(super) domain_tables: Vec<Option<Rc<[Value]>>>,
    /// `[false, true]`. A lookup in this table is recognized by pointer equality, and its index used as a condition.
    pub(super) boolean_table: Rc<[Value]>,
    pub(super) dictionaries: Vec<Dictionary>,
    /// Compilation fails when this becomes negative.
    pub remaining_fuel: i64,
    /// The number of state-dependent `while` iterations to unroll. States that need more fall back to the interpreter.
    pub max_unroll_count: usize,
}

impl<'a> SymbolicExecutor<'a> {
    /// `state[slot]` is the wire of `circuit` that carries the value index of `slot` before the move. The executor is
    /// in forking mode if `path_explorer` is `Some`.
    pub fn new(
        instance: &'a Instance,
        circuit: Circuit,
        state: Vec<Wire>,
        path_explorer: Option<PathExplorer<'a>>,
        fuel: i64,
        monitor: &'a ResourceMonitor<'a>,
    ) -> Self {
        let schema = instance.schema();
        debug_assert_eq!(state.len(), schema.slot_count());
        Self {
            schema,
            raw_start_cells: &instance.raw_start_cells,
            interpreter: Interpreter::new(instance, monitor),
            circuit,
            path_explorer,
            state,
            locals: Vec::new(),
            trail: Vec::new(),
            cost: Wire::TRUE,
            path_condition: Wire::TRUE,
            fallback_condition: Wire::FALSE,
            domain_tables: vec![None; schema.variables.len() + 1],
            boolean_table: [false, true].map(Value::Bool).into(),
            dictionaries: Vec::new(),
            remaining_fuel: fuel,
            max_unroll_count: 0,
        }
    }

    #[inline]
    pub(super) fn is_forking(&self) -> bool {
        self.path_explorer.is_some()
    }

    #[inline]
    pub(super) fn consume_fuel(&mut self, amount: usize) -> SymbolicResult {
        self.remaining_fuel -= amount as i64;
        self.check_fuel()
    }

    #[inline]
    pub(super) fn check_fuel(&self) -> SymbolicResult {
        if self.remaining_fuel < 0 {
            return fail_compilation(FailureReason::BudgetExhausted);
        }
        Ok(())
    }

    /// Conjoins `condition` to the path condition. Returns `Halt::Infeasible` if the result is constant false.
    pub(super) fn require_condition(&mut self, condition: Wire) -> SymbolicResult {
        self.path_condition = self.circuit.build_and(self.path_condition, condition);
        if self.path_condition == Wire::FALSE { Err(Halt::Infeasible) } else { Ok(()) }
    }

    /// Conjoins the negation of `condition` to the path condition.
    pub(super) fn require_negation(&mut self, condition: Wire) -> SymbolicResult {
        let negation = self.circuit.build_not(condition);
        self.require_condition(negation)
    }

    /// Passes the states on this path that satisfy `condition` to the interpreter. Returns `Halt::Infeasible` if
    /// `condition` is constant true.
    pub(super) fn add_fallback_condition(&mut self, condition: Wire) -> SymbolicResult {
        let condition_on_path = self.circuit.build_and(self.path_condition, condition);
        self.fallback_condition = self.circuit.build_or(self.fallback_condition, condition_on_path);
        if condition == Wire::TRUE { Err(Halt::Infeasible) } else { Ok(()) }
    }

    /// Passes all states on this path to the interpreter, and returns `Halt::Infeasible`.
    pub(super) fn fall_back_unconditionally<T>(&mut self) -> SymbolicResult<T> {
        self.add_fallback_condition(Wire::TRUE)?;
        Err(Halt::Infeasible)
    }

    /// Unwraps the result of an operation on concrete values. On an error, all states on this path fall back.
    #[inline]
    pub(super) fn check_result<T>(&mut self, result: diagnostic::Result<T>) -> SymbolicResult<T> {
        result.or_else(|_| self.fall_back_unconditionally())
    }

    /// Runs `body` with `condition` temporarily conjoined to the path condition.
    ///
    /// Returns `None` if no state satisfies `condition`, or all that do fall back. If `condition` is constant true,
    /// the enclosing path is then infeasible too, and the result is `Halt::Infeasible`.
    pub(super) fn with_condition<T>(
        &mut self,
        condition: Wire,
        body: impl FnOnce(&mut Self) -> SymbolicResult<T>,
    ) -> SymbolicResult<Option<T>> {
        let outer_condition = self.path_condition;
        let result = self.require_condition(condition).and_then(|()| body(self));
        self.path_condition = outer_condition;
        match result {
            Err(Halt::Infeasible) if condition != Wire::TRUE => Ok(None),
            result => result.map(Some),
        }
    }

    pub(super) fn set_slot(&mut self, slot: Slot, value_index: Wire) {
        if self.state[slot] != value_index {
            let previous = mem::replace(&mut self.state[slot], value_index);
            self.trail.push(TrailEntry::Slot(slot, previous));
        }
    }

    /// Iterates over the slots written on this path. A slot occurs once per write.
    pub(super) fn iter_written_slots(&self) -> impl Iterator<Item = Slot> {
        self.trail.iter().filter_map(|entry| match entry {
            TrailEntry::Slot(slot, _) => Some(*slot),
            _ => None,
        })
    }

    /// Sets `local` without a trail entry, and returns its previous value. This suffices for a local that is read only
    /// by the expression that binds it.
    pub(super) fn bind_local(&mut self, local: LocalId, value: SymbolicValue) -> SymbolicValue {
        if local >= self.locals.len() {
            self.locals.resize(local + 1, SymbolicValue::NONE);
        }
        mem::replace(&mut self.locals[local], value)
    }

    pub(super) fn declare_local(&mut self, local: LocalId, value: SymbolicValue) {
        let previous = self.bind_local(local, value);
        self.trail.push(TrailEntry::LocalDeclaration(local, previous));
    }

    pub(super) fn assign_local(&mut self, local: LocalId, value: SymbolicValue) {
        let previous = mem::replace(&mut self.locals[local], value);
        self.trail.push(TrailEntry::LocalAssignment(local, previous));
    }

    pub(super) fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint {
            trail_len: self.trail.len(),
            constraint_count: self.path_explorer.as_ref().map_or(0, PathExplorer::constraint_count),
            cost: self.cost,
            path_condition: self.path_condition,
            fallback_condition: self.fallback_condition,
        }
    }

    /// Restores the execution state of `checkpoint`. Fuel, gates and path decisions are not restored.
    pub(super) fn rollback(&mut self, checkpoint: Checkpoint) {
        for entry in self.trail.drain(checkpoint.trail_len..).rev() {
            match entry {
                TrailEntry::Slot(slot, previous) => self.state[slot] = previous,
                TrailEntry::LocalAssignment(local, previous) | TrailEntry::LocalDeclaration(local, previous) => {
                    self.locals[local] = previous;
                }
            }
        }
        if let Some(explorer) = &mut self.path_explorer {
            explorer.rollback(checkpoint.constraint_count);
        }
        self.cost = checkpoint.cost;
        self.path_condition = checkpoint.path_condition;
        self.fallback_condition = checkpoint.fallback_condition;
    }
}
