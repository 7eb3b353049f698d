//! Executes loops, and detects those that never terminate or that depend on the order of `alike` symbols.

use std::ops::Range;

use super::context::{Checkpoint, Interpreter};
use super::outcome::{ExecResult, Unwind};
use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::lang::hir::{AssignTarget, Block, Expr, LocalId, StatementKind};
use crate::lang::operators;
use crate::lang::schema::State;
use crate::lang::value::Value;

/// The iterations of a `while` loop in which cycle detection runs. Short loops skip it, and long ones stop paying.
const CYCLE_DETECTION_ITERATIONS: Range<usize> = 1 << 10..1 << 16;

/// The length of the longest list for which the order check of a `for` loop tries all permutations.
const MAX_LEN_FOR_ALL_PERMUTATIONS: usize = 5;

/// Everything that determines the remaining iterations of a `while` loop.
struct LoopSnapshot {
    locals: Vec<Value>,
    state: State,
}

/// The effects of a `for` loop that are observable after it.
#[derive(PartialEq)]
struct LoopEffects {
    state: State,
    cost: Cost,
    outer_locals: Vec<Value>,
}

impl Interpreter<'_> {
    /// Executes a `while` loop. A loop that repeats its state and locals fails before it reaches the step limit.
    ///
    /// Repetition is detected by Brent's algorithm: each iteration is compared with a snapshot taken at the last power
    /// of two. Execution is deterministic, so a match proves that the loop never terminates.
    pub(super) fn execute_while<'r>(&mut self, condition: &Expr, body: &'r Block) -> ExecResult<'r> {
        let mut iteration_count = 0;
        let mut snapshot: Option<LoopSnapshot> = None;
        while self.evaluate_condition(condition)? {
            iteration_count += 1;
            self.max_loop_iterations = self.max_loop_iterations.max(iteration_count);
            self.consume_fuel(1)?;
            if CYCLE_DETECTION_ITERATIONS.contains(&iteration_count) {
                if let Some(snapshot) = &snapshot
                    && snapshot.locals == self.locals
                    && snapshot.state == self.state
                {
                    return Err(create_infinite_loop_error().into());
                }
                if iteration_count.is_power_of_two() {
                    snapshot = Some(LoopSnapshot { locals: self.locals.clone(), state: self.state.clone() });
                }
            }
            self.execute_block(body)?;
        }
        Ok(())
    }

    pub(super) fn execute_for<'r>(&mut self, local: LocalId, list: &Expr, body: &'r Block) -> ExecResult<'r> {
        let list = self.evaluate_expression(list)?;
        let items = operators::require_sequence(&list, self.schema)?;
        if list.has_name_dependent_order() {
            self.check_order_independence(local, &items.iter().collect::<Vec<_>>(), body)?;
        }
        self.execute_iterations(local, items.iter(), body)
    }

    fn execute_iterations<'r>(
        &mut self,
        local: LocalId,
        items: impl Iterator<Item = Value>,
        body: &'r Block,
    ) -> ExecResult<'r> {
        for item in items {
            self.consume_fuel(1)?;
            self.bind_local(local, item);
            self.execute_block(body)?;
        }
        Ok(())
    }

    /// Fails if the effects of the loop differ between the order of `items` and one from [`generate_test_orders`].
    ///
    /// The check is exhaustive only for short lists.
    fn check_order_independence(&mut self, local: LocalId, items: &[Value], body: &Block) -> Result<()> {
        // Locals are numbered in declaration order, so those below the loop variable outlive the loop.
        let outer_locals: Vec<_> = (0..local.min(self.locals.len())).collect();
        let checkpoint = self.create_checkpoint(&outer_locals);
        let expected = self.compute_loop_effects(local, items, body, &checkpoint)?;
        for order in generate_test_orders(items) {
            if self.compute_loop_effects(local, &order, body, &checkpoint)? != expected {
                return Err(operators::symmetry_violation("the order of this `for`"));
            }
        }
        Ok(())
    }

    /// Executes the loop over `items`, then restores `checkpoint`. Returns `None` if a precondition fails.
    fn compute_loop_effects(
        &mut self,
        local: LocalId,
        items: &[Value],
        body: &Block,
        checkpoint: &Checkpoint,
    ) -> Result<Option<LoopEffects>> {
        let effects = match self.execute_iterations(local, items.iter().cloned(), body) {
            Ok(()) => {
                let mut assigned_locals = Vec::new();
                collect_assigned_outer_locals(body, local, &mut assigned_locals);
                let outer_locals = assigned_locals.iter().map(|&local| self.locals[local].clone()).collect();
                Some(LoopEffects { state: self.state.clone(), cost: self.cost, outer_locals })
            }
            Err(Unwind::Inapplicable(_)) => None,
            Err(Unwind::Error(error)) => return Err(error),
        };
        self.restore_checkpoint(checkpoint);
        Ok(effects)
    }
}

#[cold]
fn create_infinite_loop_error() -> Diagnostic {
    Diagnostic::new("this loop never ends")
        .with_help("it repeats the same state and local values; make its body change what its condition reads")
}

/// Appends to `locals` each local below `first_inner_local` that `block` assigns.
fn collect_assigned_outer_locals(block: &Block, first_inner_local: LocalId, locals: &mut Vec<LocalId>) {
    for statement in block {
        match &statement.kind {
            StatementKind::Assign(AssignTarget::Local(local), ..) if *local < first_inner_local => locals.push(*local),
            StatementKind::If(arms, otherwise) => {
                for (_, block) in arms {
                    collect_assigned_outer_locals(block, first_inner_local, locals);
                }
                collect_assigned_outer_locals(otherwise, first_inner_local, locals);
            }
            StatementKind::For(_, _, body) | StatementKind::While(_, body) => {
                collect_assigned_outer_locals(body, first_inner_local, locals);
            }
            _ => {}
        }
    }
}

/// Returns all permutations of a short list. For a longer one, returns two orders per item, with it last and first.
fn generate_test_orders(items: &[Value]) -> Vec<Vec<Value>> {
    if items.len() <= MAX_LEN_FOR_ALL_PERMUTATIONS {
        return generate_permutations(items);
    }
    let mut orders = Vec::new();
    for index in 0..items.len() {
        let mut order = items.to_vec();
        order[..=index].rotate_right(1);
        orders.push(order.iter().rev().cloned().collect());
        orders.push(order);
    }
    orders
}

fn generate_permutations(items: &[Value]) -> Vec<Vec<Value>> {
    let Some((last, prefix)) = items.split_last() else { return vec![Vec::new()] };
    let mut permutations = Vec::new();
    for shorter in generate_permutations(prefix) {
        for index in 0..=shorter.len() {
            permutations.push([&shorter[..index], std::slice::from_ref(last), &shorter[index..]].concat());
        }
    }
    permutations
}
