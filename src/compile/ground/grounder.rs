//! Grounds the rules of an instance to actions, which have preconditions and effects on single slots.
//!
//! Symbolic execution enumerates the paths of each rule, assuming candidate position invariants. The candidates are
//! then proved by induction over the resulting actions. If one is refuted, grounding is repeated without it, so the
//! result is exact in every reachable state.

use super::position_invariants::{
    compute_symbol_classes, find_refuted_invariants, guess_restricted_invariants, infer_additional_invariants,
};
use super::reachability::compute_reachable_domains;
use crate::base::monitor::ResourceMonitor;
use crate::base::value_set::ValueSet;
use crate::compile::circuit::{Circuit, Gate, Wire};
use crate::compile::symbolic::{CompileFailure, PathExplorer, PathSummary, PositionInvariant, SymbolicExecutor};
use crate::lang::hir::may_write_board;
use crate::lang::instance::{Goal, Instance};
use crate::lang::interpreter::Interpreter;
use crate::task::action::{Action, EffectValue};

pub struct GroundedRules {
    /// For each slot, a superset of its value indices in the reachable states.
    pub domains: Vec<ValueSet>,
    pub actions: Vec<Action>,
    /// Invariants that hold in every reachable state.
    pub position_invariants: Vec<PositionInvariant>,
    /// The classes of interchangeable symbols: the `alike` groups, partitioned by shape.
    pub symbol_classes: Vec<Vec<u32>>,
}

/// The states in which the actions must be exact.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Reachable,
    /// Every state that satisfies the position invariants.
    AllStates,
}

impl GroundedRules {
    /// Grounds the rules for the states that are reachable from `start`. `fuel` limits the steps of symbolic execution.
    pub fn new(
        instance: &Instance,
        start: &[u32],
        fuel: i64,
        monitor: &ResourceMonitor,
    ) -> Result<Self, CompileFailure> {
        Self::with_coverage(instance, start, Coverage::Reachable, fuel, monitor)
    }

    pub(super) fn with_coverage(
        instance: &Instance,
        start: &[u32],
        coverage: Coverage,
        mut fuel: i64,
        monitor: &ResourceMonitor,
    ) -> Result<Self, CompileFailure> {
        let schema = instance.schema();
        let full_domains = compute_full_domains(instance, start);
        let mut interpreter = Interpreter::new(instance, monitor);
        let mut restricted_invariants = match coverage {
            Coverage::Reachable => guess_restricted_invariants(instance, start, &mut interpreter),
            Coverage::AllStates => Vec::new(),
        };
        let mut refuted_symbol_sets = Vec::new();
        loop {
            let is_restricted = !restricted_invariants.is_empty();
            let explorer = PathExplorer::new(
                schema,
                start,
                full_domains.clone(),
                std::mem::take(&mut restricted_invariants),
                Some(refuted_symbol_sets.clone()),
            );
            let mut executor = create_executor(instance, explorer, fuel, monitor);
            // Reuse the interpreter that guessed the invariants, with its memoized values.
            std::mem::swap(&mut executor.interpreter, &mut interpreter);
            let actions = ground_moves(instance, &mut executor)?;
            fuel = executor.remaining_fuel;

            let mut position_invariants =
                executor.path_explorer.map(|explorer| explorer.position_invariants).unwrap_or_default();
            let symbol_classes = compute_symbol_classes(&position_invariants, schema);
            let domains = match coverage {
                Coverage::Reachable => {
                    compute_reachable_domains(start, &full_domains, &actions, &symbol_classes, schema.cell_count())
                }
                Coverage::AllStates => full_domains.clone(),
            };
            let mut actions = simplify_actions(actions, &domains);

            let newly_refuted = find_refuted_invariants(&position_invariants, &actions, &domains, schema);
            if newly_refuted.is_empty() {
                if coverage == Coverage::Reachable {
                    infer_additional_invariants(&mut position_invariants, &mut actions, &domains, start, schema);
                }
                return Ok(Self { domains, actions, position_invariants, symbol_classes });
            }
            // If an invariant with restricted placements is not inductive, retry it with all placements before
            // marking it as refuted.
            if !is_restricted {
                refuted_symbol_sets.extend(newly_refuted);
            }
        }
    }

    /// Grounds `goals` to actions without effects. A state is a goal state if one of them is applicable.
    pub fn ground_goals(
        &self,
        instance: &Instance,
        start: &[u32],
        goals: &[Goal],
        fuel: i64,
        monitor: &ResourceMonitor,
    ) -> Result<Vec<Action>, CompileFailure> {
        let mut goal_actions = Vec::new();
        let mut lazy_executor = None;
        for goal in goals {
            if let Some(partial_state) = &goal.partial_state
                && goal.condition.is_none()
            {
                let preconditions = partial_state
                    .iter()
                    .enumerate()
                    .filter_map(|(slot, value)| Some((slot, ValueSet::singleton((*value)?))))
                    .collect();
                goal_actions.push(Action { preconditions, ..Action::default() });
                continue;
            }
            let executor = lazy_executor.get_or_insert_with(|| {
                let invariants = self.position_invariants.clone();
                let explorer = PathExplorer::new(instance.schema(), start, self.domains.clone(), invariants, None);
                create_executor(instance, explorer, fuel, monitor)
            });
            executor.execute_goal(goal, &mut |executor, path| goal_actions.push(build_action(executor, path, 0)))?;
        }
        Ok(goal_actions.into_iter().filter_map(|action| action.simplify(&self.domains)).collect())
    }
}

/// Simplifies `actions` under `domains`, and removes those that are never applicable or have no effect.
pub(super) fn simplify_actions(actions: Vec<Action>, domains: &[ValueSet]) -> Vec<Action> {
    actions.into_iter().filter_map(|action| action.simplify(domains)).filter(Action::has_effect).collect()
}

/// Returns the declared domain of each slot. If no rule writes a cell and no symbols are renamed, the cells are
/// constant and have only their values in `start`.
fn compute_full_domains(instance: &Instance, start: &[u32]) -> Vec<ValueSet> {
    let schema = instance.schema();
    let are_cells_constant =
        schema.alphabet.alike_groups.is_empty() && !instance.rules.moves.iter().any(|rule| may_write_board(&rule.body));
    let compute_domain = |slot: usize| {
        if are_cells_constant && slot < schema.cell_count() {
            ValueSet::singleton(start[slot])
        } else {
            ValueSet::from_len(schema.get_domain(slot).len())
        }
    };
    (0..schema.slot_count()).map(compute_domain).collect()
}

/// Creates an executor that enumerates paths with `explorer`, on a state whose slots are all symbolic.
fn create_executor<'a>(
    instance: &'a Instance,
    explorer: PathExplorer<'a>,
    fuel: i64,
    monitor: &'a ResourceMonitor<'a>,
) -> SymbolicExecutor<'a> {
    let mut circuit = Circuit::default();
    let state = explorer
        .domains
        .iter()
        .enumerate()
        .map(|(slot, domain)| circuit.build_input(Gate::Slot(slot), domain))
        .collect();
    SymbolicExecutor::new(instance, circuit, state, Some(explorer), fuel, monitor)
}

/// Returns one action for each path of each move rule.
fn ground_moves<'a>(
    instance: &'a Instance,
    executor: &mut SymbolicExecutor<'a>,
) -> Result<Vec<Action>, CompileFailure> {
    let rules = &instance.rules;
    let mut actions = Vec::new();
    for (rule_index, rule) in rules.moves.iter().enumerate() {
        executor.execute_rule(rule, rules.legal.as_ref(), &mut |executor, path| {
            actions.push(build_action(executor, path, rule_index))
        })?;
    }
    Ok(actions)
}

/// Converts the current path of `executor` to an action. Consumes one unit of fuel for each precondition.
fn build_action(executor: &mut SymbolicExecutor, path: PathSummary, rule_index: usize) -> Action {
    let circuit = &executor.circuit;
    let explorer = executor.path_explorer.as_ref().expect("grounding uses a path explorer");
    let effects: Vec<_> = path.effects.into_iter().map(|(slot, wire)| (slot, to_effect_value(circuit, wire))).collect();
    // The path can also restrict a cell implicitly: it cannot hold a symbol that was located in another cell.
    let effect_slots = effects.iter().flat_map(|(slot, value)| value.source_slot().into_iter().chain([*slot]));
    let mut preconditions: Vec<_> = explorer
        .iter_constrained_slots()
        .chain(effect_slots)
        .map(|slot| (slot, explorer.get_possible_values(slot)))
        .collect();
    preconditions.sort_unstable_by_key(|&(slot, _)| slot);
    preconditions.dedup_by_key(|&mut (slot, _)| slot);
    let cost = circuit.get_constant(path.cost).unwrap_or(0) as u64;
    executor.remaining_fuel -= preconditions.len() as i64;
    Action { preconditions, effects, cost, rule: rule_index, is_error: path.fallback_condition == Wire::TRUE }
}

fn to_effect_value(circuit: &Circuit, wire: Wire) -> EffectValue {
    match circuit.get_gate(wire) {
        Gate::Constant(value) => EffectValue::Constant(value as u32),
        Gate::Slot(source) => EffectValue::Copy(source),
        Gate::Lookup(index, table_id) if let Gate::Slot(source) = circuit.get_gate(index) => {
            EffectValue::Lookup(source, circuit.get_table(table_id).iter().map(|&entry| entry as u32).collect())
        }
        gate => unreachable!("a value on one path depends on at most one slot, but its gate is {gate:?}"),
    }
}
