//! The circuit back end: compiles rules and goals to programs that map a packed state to its successors.

use super::interface::{Backend, BackendInput, BackendOutput, BackendSpec, CompiledGoals, RejectedRule};
use crate::base::error::SearchError;
use crate::base::simd::specialize_word_count;
use crate::base::value_set::{ValueSet, iter_set_bits};
use crate::compile::circuit::{Circuit, CircuitVm, Gate, GuardedOutput, Op, OutputSink, Program, Wire};
use crate::compile::encoding::codec::{StateCodec, VariableEncoding};
use crate::compile::encoding::sampled_domains::SampledDomains;
use crate::compile::symbolic::{PathSummary, SymbolicExecutor};
use crate::compile::tier::Tier;
use crate::lang::instance::Goal;
use crate::lang::schema::Slot;
use crate::task::action::VariableId;
use crate::task::layout::{BitField, PackedVariable};
use crate::task::space::state_space::SuccessorGenerator;
use crate::task::space::transitions::{TransitionLabel, Transitions};
use crate::task::states::batch::StateSlice;

/// The tag of the output that passes a state to the interpreter. Every other tag is a rule index.
const FALLBACK_TAG: u32 = u32::MAX;
/// The maximum width of a bit range with several variables, so that its value fits in a signed 8-bit lane.
const MAX_RANGE_WIDTH: u8 = 7;

/// The fuel for all rules and for the goals, in multiples of the fuel limit of the optimization level.
const RULE_FUEL_FACTOR: i64 = 2;
const GOAL_FUEL_FACTOR: i64 = 8;
/// The number of vector instructions that take as long per state as one step of the interpreter.
const INSTRUCTIONS_PER_STEP: usize = 2000;

pub const SPEC: BackendSpec = BackendSpec { tier: Tier::Circuit, compile_rules, compile_goals };

fn compile_rules(input: &BackendInput, sampled_domains: &SampledDomains, rules: &[RejectedRule]) -> BackendOutput {
    let fuel_limit = RULE_FUEL_FACTOR * input.optimization_level.fuel_limit();
    let rule_set = &input.instance.rules;
    let (mut compiler, mut executor) = CircuitCompiler::new(input, fuel_limit);
    executor.max_unroll_count = sampled_domains.max_loop_iterations + 1 + input.optimization_level.0.max(0) as usize;
    let mut rejected_rules = Vec::new();
    for &RejectedRule { rule_index, .. } in rules {
        let output_count = compiler.outputs.len();
        let fallback_condition = compiler.fallback_condition;
        let result =
            executor.execute_rule(&rule_set.moves[rule_index], rule_set.legal.as_ref(), &mut |executor, path| {
                compiler.add_path(&mut executor.circuit, path, rule_index)
            });
        if let Err(failure) = result {
            compiler.outputs.truncate(output_count);
            compiler.fallback_condition = fallback_condition;
            // The later rules get a fraction of the fuel, even if this rule exhausted it.
            executor.remaining_fuel = executor.remaining_fuel.max(fuel_limit / 2 / rules.len() as i64);
            rejected_rules.push(RejectedRule { rule_index, failure: Some(failure) });
        }
    }
    BackendOutput { backend: Box::new(compiler.build_program(&executor.circuit)), rejected_rules }
}

fn compile_goals(input: &BackendInput, goals: &[Goal]) -> CompiledGoals {
    let fuel_limit = GOAL_FUEL_FACTOR * input.optimization_level.fuel_limit();
    let (mut compiler, mut executor) = CircuitCompiler::new(input, fuel_limit);
    for goal in goals {
        executor.execute_goal(goal, &mut |executor, path| compiler.add_path(&mut executor.circuit, path, 0))?;
    }
    Ok(Box::new(compiler.build_program(&executor.circuit)))
}

impl Backend for Program {
    fn tier(&self) -> Tier {
        Tier::Circuit
    }

    fn estimate_steps_per_state(&self) -> u64 {
        (self.len() / INSTRUCTIONS_PER_STEP) as u64
    }

    fn create_generator(&self) -> Box<dyn SuccessorGenerator + '_> {
        Box::new(CircuitVm::new(self))
    }
}

impl SuccessorGenerator for CircuitVm<'_> {
    fn generate_successors(&mut self, states: StateSlice, transitions: &mut Transitions) -> Result<(), SearchError> {
        let packed_states = states.as_words();
        let words_per_state = states.words_per_state();
        self.run_batch(
            packed_states,
            words_per_state,
            &mut TransitionSink { packed_states, words_per_state, transitions },
        );
        Ok(())
    }
}

/// Converts the paths of symbolic execution, which assign slots, to outputs that assign bit ranges of a packed state.
struct CircuitCompiler<'a> {
    codec: &'a StateCodec,
    /// For each variable: the bit range that contains it.
    range_by_variable: Vec<InputRange>,
    /// The value index of each slot before the move.
    initial_slots: Vec<Wire>,
    outputs: Vec<GuardedOutput<Wire>>,
    /// Holds in the states that must be passed to the interpreter.
    fallback_condition: Wire,
}

/// Adjacent variables that are loaded and stored together, in one lane.
#[derive(Clone, Copy)]
struct InputRange {
    bit_field: BitField,
    /// The contents of `bit_field` before the move.
    value: Wire,
}

/// Assigns `range.value & keep_mask | new_bits` to `range`.
struct RangeUpdate {
    range: InputRange,
    keep_mask: u64,
    new_bits: Wire,
}

impl<'a> CircuitCompiler<'a> {
    /// Returns the compiler, and an executor whose circuit decodes the slots from a packed state.
    fn new(input: &BackendInput<'a>, fuel_limit: i64) -> (Self, SymbolicExecutor<'a>) {
        let BackendInput { instance, codec, monitor, .. } = *input;
        let layout = &codec.layout;
        let mut circuit = Circuit::default();
        let mut slots: Vec<_> =
            codec.default_state.iter().map(|&value_index| circuit.build_constant(value_index.into())).collect();
        let mut range_by_variable = Vec::new();
        for (range, variables) in layout.group_adjacent_variables(0..layout.variables.len(), MAX_RANGE_WIDTH) {
            let value_count = match variables[..] {
                [variable] => codec.encodings[variable].len(),
                _ => 1 << range.width,
            };
            let range_value = circuit.build_input(Gate::LoadBits(range), &ValueSet::from_len(value_count));
            for &variable in &variables {
                let PackedVariable { bit_field, domain_size } = layout.variables[variable];
                let value = if variables.len() == 1 {
                    range_value
                } else {
                    let gate = Gate::ExtractBits(range_value, bit_field.shift - range.shift, bit_field.width);
                    circuit.build_input(gate, &ValueSet::from_len(domain_size))
                };
                decode_variable(&mut circuit, &codec.encodings[variable], value, &mut slots);
                range_by_variable.push(InputRange { bit_field: range, value: range_value });
            }
        }
        let compiler = Self {
            codec,
            range_by_variable,
            initial_slots: slots.clone(),
            outputs: Vec::new(),
            fallback_condition: Wire::FALSE,
        };
        (compiler, SymbolicExecutor::new(instance, circuit, slots, None, fuel_limit, monitor))
    }

    /// Adds the output for `path`. A state whose successor this output cannot encode falls back to the interpreter.
    fn add_path(&mut self, circuit: &mut Circuit, path: PathSummary, rule_index: usize) {
        let (updates, is_encodable) = self.encode_effects(circuit, &path.effects);
        let encoding_fails = circuit.build_and_not(path.guard, is_encodable);
        self.fallback_condition = circuit.build_or(self.fallback_condition, path.fallback_condition);
        self.fallback_condition = circuit.build_or(self.fallback_condition, encoding_fails);
        let mut effects = Vec::with_capacity(updates.len());
        for RangeUpdate { range, keep_mask, new_bits } in updates {
            let keep_mask = circuit.build_constant(keep_mask as i64);
            let unchanged_bits = circuit.build_bitwise(Op::And, range.value, keep_mask);
            effects.push((range.bit_field, circuit.build_bitwise(Op::Or, unchanged_bits, new_bits)));
        }
        let guard = circuit.build_and(path.guard, is_encodable);
        self.outputs.push(GuardedOutput { guard, effects, cost: path.cost, tag: rule_index as u32 });
    }

    /// Returns the updates that store `effects`, which are sorted by slot, and the condition under which they are
    /// valid: each new value is in the domain of its variable, and no slot without a variable of its own changes.
    fn encode_effects(&self, circuit: &mut Circuit, effects: &[(Slot, Wire)]) -> (Vec<RangeUpdate>, Wire) {
        let mut updates: Vec<RangeUpdate> = Vec::new();
        let mut is_encodable = Wire::TRUE;
        for &(slot, value_index) in effects {
            if value_index == self.initial_slots[slot] {
                continue;
            }
            let Some((variable, domain)) = self.get_slot_variable(slot) else {
                let is_unchanged = circuit.build_equal(value_index, self.initial_slots[slot]);
                is_encodable = circuit.build_and(is_encodable, is_unchanged);
                continue;
            };
            let is_in_domain = circuit.build_membership_test(value_index, domain);
            is_encodable = circuit.build_and(is_encodable, is_in_domain);

            let bit_field = self.codec.layout.variables[variable].bit_field;
            let range = self.range_by_variable[variable];
            let shift = bit_field.shift - range.bit_field.shift;
            let new_bits = if shift == 0 && is_rank_identity(domain) && is_in_domain == Wire::TRUE {
                value_index
            } else {
                circuit.build_lookup(value_index, &mut |index| i64::from(domain.rank(index).unwrap_or(0)) << shift)
            };
            let keep_mask = range.bit_field.low_mask() & !(bit_field.low_mask() << shift);
            match updates.last_mut() {
                Some(update) if update.range.bit_field == range.bit_field => {
                    update.keep_mask &= keep_mask;
                    update.new_bits = circuit.build_bitwise(Op::Or, update.new_bits, new_bits);
                }
                _ => updates.push(RangeUpdate { range, keep_mask, new_bits }),
            }
        }
        (updates, is_encodable)
    }

    /// Returns the variable that stores only `slot`, and the value indices that it can represent. Returns `None` if
    /// `slot` has no owning variable or is part of a block.
    fn get_slot_variable(&self, slot: Slot) -> Option<(VariableId, &'a ValueSet)> {
        let variable = self.codec.owning_variables[slot]?;
        match &self.codec.encodings[variable] {
            VariableEncoding::Slot { value_indices, .. } => Some((variable, value_indices)),
            VariableEncoding::Block(_) | VariableEncoding::Position { .. } => None,
        }
    }

    fn build_program(mut self, circuit: &Circuit) -> Program {
        self.outputs.push(GuardedOutput {
            guard: self.fallback_condition,
            effects: Vec::new(),
            cost: Wire::FALSE,
            tag: FALLBACK_TAG,
        });
        Program::new(circuit, &self.outputs)
    }
}

/// Returns true if `domain` is `0..n`, so that each element equals its rank.
fn is_rank_identity(domain: &ValueSet) -> bool {
    domain.end() == domain.len()
}

/// Updates the wires of those `slots` that a variable with the given `encoding` and `value` determines.
fn decode_variable(circuit: &mut Circuit, encoding: &VariableEncoding, value: Wire, slots: &mut [Wire]) {
    if let VariableEncoding::Slot { slot, value_indices } = encoding {
        slots[*slot] = if is_rank_identity(value_indices) {
            value
        } else {
            circuit.build_lookup(value, &mut |rank| value_indices.select(rank).into())
        };
        return;
    }
    // Pairs of a slot assignment and a value of the variable that implies it.
    let mut implications = Vec::new();
    for variable_value in 0..encoding.len() as u32 {
        for assignment in encoding.get_assignments(variable_value) {
            implications.push((assignment, variable_value));
        }
    }
    implications.sort_unstable();
    for group in implications.chunk_by(|left, right| left.0 == right.0) {
        let ((slot, value_index), _) = group[0];
        let variable_values = group.iter().map(|&(_, variable_value)| variable_value).collect();
        let is_assigned = circuit.build_membership_test(value, &variable_values);
        let assigned_value = circuit.build_constant(value_index.into());
        slots[slot] = circuit.build_select(is_assigned, assigned_value, slots[slot]);
    }
}

/// Appends the outputs of a program on `packed_states` to `transitions`.
struct TransitionSink<'a> {
    packed_states: &'a [u64],
    words_per_state: usize,
    transitions: &'a mut Transitions,
}

impl OutputSink for TransitionSink<'_> {
    #[inline(always)]
    fn accept_output(
        &mut self,
        tag: u32,
        first_index: usize,
        lane_mask: u64,
        get_cost: impl Fn(usize) -> u64,
    ) -> &mut [u64] {
        let Self { packed_states, words_per_state, ref mut transitions } = *self;
        if tag == FALLBACK_TAG {
            transitions.fallback_states.extend(iter_set_bits(lane_mask).map(|lane| first_index as u32 + lane));
            return &mut [];
        }
        if transitions.is_labeled() {
            transitions.labels.extend(iter_set_bits(lane_mask).map(|lane| TransitionLabel {
                parent_index: first_index as u32 + lane,
                rule: tag,
                cost: get_cost(lane as usize),
            }));
        }
        let offset = transitions.targets.words.len();
        transitions.targets.words.resize(offset + lane_mask.count_ones() as usize * words_per_state, 0);
        let successors = &mut transitions.targets.words[offset..];
        specialize_word_count!(
            words_per_state,
            for (successor, lane) in successors.chunks_exact_mut(words_per_state).zip(iter_set_bits(lane_mask)) {
                let parent_index = first_index + lane as usize;
                successor.copy_from_slice(&packed_states[parent_index * words_per_state..][..words_per_state]);
            }
        );
        successors
    }
}
