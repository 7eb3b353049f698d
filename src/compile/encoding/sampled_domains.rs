//! Estimates the slot domains by a random walk, for rules that could not be grounded and so have no proved domains.
//!
//! The estimate only shortens packed states, and no result depends on it: every successor is checked against the
//! domains, and a domain overflow widens them and restarts the search.

use std::ops::ControlFlow;

use crate::base::monitor::ResourceMonitor;
use crate::base::union_find::UnionFind;
use crate::base::value_set::ValueSet;
use crate::lang::instance::Instance;
use crate::lang::interpreter::{Interpreter, RuleOutcome};
use crate::lang::schema::{Slot, State, StateSchema};

/// After this many domain overflows, every slot gets its full domain.
const MAX_WIDENING_COUNT: usize = 3;
/// Cells that fit in this many bits get their full domains, because sampling would save less than an overflow costs.
const MAX_BITS_FOR_FULL_DOMAINS: usize = 32;
/// Divides the step budget as long as no `while` loop has run. Domains converge sooner than loop iteration counts.
const LOOP_FREE_BUDGET_DIVISOR: u64 = 4;
/// The cost of copying a state, in interpreter steps, is `COPY_BASE_STEPS + slot_count / SLOTS_PER_COPY_STEP`.
const COPY_BASE_STEPS: u64 = 4;
const SLOTS_PER_COPY_STEP: u64 = 4;

#[derive(Clone)]
pub struct SampledDomains {
    start: State,
    /// For each symbol, the symbols observed in the cells that hold it in `start`.
    observed_symbols: Vec<ValueSet>,
    /// For each declared variable, whether it was observed to differ from `start`.
    has_variable_changed: Vec<bool>,
    widening_count: usize,
    /// The largest iteration count observed for any `while` loop.
    pub max_loop_iterations: usize,
    /// The mean number of interpreter steps to expand a state.
    pub steps_per_state: u64,
    /// The mean number of successors of a state, rounded down.
    pub branching_factor: u64,
}

impl SampledDomains {
    /// Samples a random walk from `start` for about `step_budget` interpreter steps. The walk restarts at a dead end.
    pub fn new(instance: &Instance, start: &[u32], step_budget: i64, monitor: &ResourceMonitor) -> Self {
        let schema = instance.schema();
        let rules = &instance.rules;
        let mut sample = Self {
            start: start.to_vec(),
            observed_symbols: (0..schema.alphabet.len() as u32).map(ValueSet::singleton).collect(),
            has_variable_changed: vec![false; schema.variables.len()],
            widening_count: 0,
            max_loop_iterations: 0,
            steps_per_state: 0,
            branching_factor: 0,
        };
        let mut interpreter = Interpreter::new(instance, monitor);
        interpreter.has_reduced_fuel_limit = true;
        let mut rng = fastrand::Rng::with_seed(0);
        let mut state = start.to_vec();
        let mut next_state = start.to_vec();
        let steps_per_copy = COPY_BASE_STEPS + start.len() as u64 / SLOTS_PER_COPY_STEP;
        let mut expanded_count = 0;
        let mut generated_count = 0;
        let mut copy_step_count = 0;
        loop {
            let mut successor_count = 0;
            next_state.copy_from_slice(start);
            let result =
                interpreter.visit_rule_outcomes(rules, 0..rules.moves.len(), &state, &mut |interpreter, _, outcome| {
                    if matches!(outcome, RuleOutcome::Applied) {
                        sample.record_state(interpreter.state(), schema);
                        successor_count += 1;
                        // Reservoir sampling selects a successor uniformly.
                        if rng.usize(..successor_count) == 0 {
                            next_state.copy_from_slice(interpreter.state());
                        }
                    }
                    Ok(ControlFlow::Continue(()))
                });
            expanded_count += 1;
            generated_count += successor_count as u64;
            copy_step_count += (1 + successor_count as u64) * steps_per_copy;
            std::mem::swap(&mut state, &mut next_state);
            if result.is_err() {
                // The search will probably encounter the same error. Report a low cost, because a higher optimization
                // level would only delay it.
                interpreter.total_step_count = 0;
                break;
            }
            let budget_divisor = if interpreter.max_loop_iterations > 0 { 1 } else { LOOP_FREE_BUDGET_DIVISOR };
            if interpreter.total_step_count + copy_step_count >= step_budget as u64 / budget_divisor {
                break;
            }
        }
        Self {
            max_loop_iterations: interpreter.max_loop_iterations,
            steps_per_state: (interpreter.total_step_count + copy_step_count) / expanded_count,
            branching_factor: generated_count / expanded_count,
            ..sample
        }
    }

    fn record_state(&mut self, state: &[u32], schema: &StateSchema) {
        for (slot, (&start_value, &value)) in self.start.iter().zip(state).enumerate() {
            if value == start_value {
                continue;
            }
            match find_variable_index(slot, schema) {
                Some(variable_index) => self.has_variable_changed[variable_index] = true,
                None => {
                    let observed = &mut self.observed_symbols[start_value as usize];
                    *observed = &*observed | &ValueSet::singleton(value);
                }
            }
        }
    }

    /// Widens the domains to include `overflow_state`, which the codec could not represent.
    pub fn widen_domains(&mut self, overflow_state: &[u32], schema: &StateSchema) {
        self.record_state(overflow_state, schema);
        self.widening_count += 1;
    }

    /// Returns the estimated domain of each slot.
    pub fn compute_domains(&self, schema: &StateSchema) -> Vec<ValueSet> {
        let uses_sample = self.widening_count < MAX_WIDENING_COUNT;
        let bits_per_cell = schema.alphabet.len().next_power_of_two().ilog2() as usize;
        let uses_sample_for_cells = uses_sample && schema.cell_count() * bits_per_cell > MAX_BITS_FOR_FULL_DOMAINS;
        let symbol_classes = self.compute_symbol_classes(schema);
        let compute_domain = |(slot, &start_value): (Slot, &u32)| match find_variable_index(slot, schema) {
            None if uses_sample_for_cells => symbol_classes.get_class(start_value).clone(),
            Some(variable_index) if uses_sample && !self.has_variable_changed[variable_index] => {
                ValueSet::singleton(start_value)
            }
            _ => ValueSet::from_len(schema.get_domain(slot).len()),
        };
        self.start.iter().enumerate().map(compute_domain).collect()
    }

    /// Merges symbols that were observed in the same cell or are `alike`, since they probably reach the same cells.
    fn compute_symbol_classes(&self, schema: &StateSchema) -> SymbolClasses {
        let symbol_count = schema.alphabet.len();
        let mut partition = UnionFind::new(symbol_count);
        for (start_symbol, observed) in self.observed_symbols.iter().enumerate() {
            for symbol in observed.iter() {
                partition.union(start_symbol, symbol as usize);
            }
        }
        for group in &schema.alphabet.alike_groups {
            for &[left, right] in group.array_windows() {
                partition.union(left as usize, right as usize);
            }
        }
        let representatives = partition.into_representatives();
        let mut members = vec![Vec::new(); symbol_count];
        for (symbol, &representative) in (0..).zip(&representatives) {
            members[representative].push(symbol);
        }
        SymbolClasses { representatives, members: members.into_iter().map(ValueSet::from_iter).collect() }
    }
}

/// A partition of the alphabet.
struct SymbolClasses {
    /// The representative of each symbol.
    representatives: Vec<usize>,
    /// The class of each representative.
    members: Vec<ValueSet>,
}

impl SymbolClasses {
    fn get_class(&self, symbol: u32) -> &ValueSet {
        &self.members[self.representatives[symbol as usize]]
    }
}

/// Returns the index of the declared variable that contains `slot`, or `None` if `slot` is a cell.
fn find_variable_index(slot: Slot, schema: &StateSchema) -> Option<usize> {
    schema.variables.partition_point(|variable| variable.first_slot <= slot).checked_sub(1)
}
