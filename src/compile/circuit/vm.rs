//! Executes a program on a batch of packed states: with vector code, or with scalar code if the batch is small.

use std::ops::Range;

use super::gates::Op;
use super::int_table::{find_bucket, find_buckets};
use super::program::{GuardedOutput, LaneType, Program, Register, ScalarInstruction, VectorInstruction};
use super::vector::{LANE_COUNT, Lane, Vector};
use crate::base::simd::vectorized;
use crate::base::value_set::iter_set_bits;

/// A register spans several vectors, which amortizes the dispatch of each instruction.
const VECTORS_PER_REGISTER: usize = 4;
/// The number of states that one pass over the vector code processes.
const STATES_PER_BLOCK: usize = VECTORS_PER_REGISTER * LANE_COUNT;
/// Scalar code is faster for a batch of fewer states.
const MIN_STATES_FOR_VECTOR_CODE: usize = 4;

/// Receives the results of the guarded outputs of a program.
pub trait OutputSink {
    /// Reports that the guard of output `tag` holds in state `first_index + lane` of the batch, for each bit `lane` of
    /// `lane_mask`. `get_cost(lane)` is the cost in that state.
    ///
    /// Returns contiguous copies of those packed states, in lane order. The caller applies the effects to them.
    fn accept_output(
        &mut self,
        tag: u32,
        first_index: usize,
        lane_mask: u64,
        get_cost: impl Fn(usize) -> u64,
    ) -> &mut [u64];
}

/// A program and the registers that one thread needs to execute it.
pub struct CircuitVm<'a> {
    program: &'a Program,
    scalar_registers: Vec<i64>,
    /// Allocated on first use.
    vector_registers: Option<VectorRegisters>,
}

/// The register files. Each register is `VECTORS_PER_REGISTER` consecutive vectors.
struct VectorRegisters {
    i8_file: Vec<Vector<i8>>,
    i32_file: Vec<Vector<i32>>,
    i64_file: Vec<Vector<i64>>,
    /// The input block, transposed: register `i` holds word `i` of each packed state.
    state_words: Vec<Vector<i64>>,
}

/// Evaluates `$body` with `$file` bound to the register file of `$lane_type`.
macro_rules! with_register_file {
    ($registers:expr, $lane_type:expr, $file:ident => $body:expr) => {
        match $lane_type {
            LaneType::I8 => {
                let $file = &mut $registers.i8_file[..];
                $body
            }
            LaneType::I32 => {
                let $file = &mut $registers.i32_file[..];
                $body
            }
            LaneType::I64 => {
                let $file = &mut $registers.i64_file[..];
                $body
            }
        }
    };
}

impl<'a> CircuitVm<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut scalar_registers = program.scalar_constants.clone();
        scalar_registers.resize(scalar_registers.len() + program.scalar_instructions.len(), 0);
        Self { program, scalar_registers, vector_registers: None }
    }

    /// Executes the program on each of `packed_states`. `words_per_state` must be the same in every call.
    pub fn run_batch(&mut self, packed_states: &[u64], words_per_state: usize, sink: &mut impl OutputSink) {
        if packed_states.len() < MIN_STATES_FOR_VECTOR_CODE * words_per_state {
            packed_states
                .chunks_exact(words_per_state)
                .enumerate()
                .for_each(|(state_index, packed_state)| self.run_scalar(packed_state, state_index, sink));
            return;
        }
        let registers =
            self.vector_registers.get_or_insert_with(|| VectorRegisters::new(self.program, words_per_state));
        for (block_index, block) in packed_states.chunks(STATES_PER_BLOCK * words_per_state).enumerate() {
            run_block(self.program, registers, block, words_per_state, block_index * STATES_PER_BLOCK, sink);
        }
    }

    /// Executes the scalar code on `packed_state`, whose index in the batch is `state_index`.
    fn run_scalar(&mut self, packed_state: &[u64], state_index: usize, sink: &mut impl OutputSink) {
        let program = self.program;
        let registers = &mut self.scalar_registers[..];
        for (target, instruction) in (program.scalar_constants.len()..).zip(&program.scalar_instructions) {
            let read = |register: u32| registers[register as usize];
            registers[target] = match *instruction {
                ScalarInstruction::LoadBits { bit_field } => bit_field.get(packed_state).into(),
                ScalarInstruction::ExtractBits { source, shift, width } => read(source) >> shift & ((1 << width) - 1),
                ScalarInstruction::Binary { op, left, right } => op.apply(read(left), read(right)),
                ScalarInstruction::Select { condition, if_true, if_false } => {
                    std::hint::select_unpredictable(read(condition) != 0, read(if_true), read(if_false))
                }
                ScalarInstruction::HashLookup { key, table } => find_bucket(&program.tables[table as usize], read(key)),
                ScalarInstruction::Lookup { index, table } => program.tables[table as usize][read(index) as usize],
            };
        }
        for output in program.scalar_outputs.iter().filter(|output| registers[output.guard as usize] != 0) {
            let successor = sink.accept_output(output.tag, state_index, 1, |_| registers[output.cost as usize] as u64);
            output
                .effects
                .iter()
                .for_each(|&(bit_field, source)| bit_field.set(successor, registers[source as usize] as u32));
        }
    }
}

impl VectorRegisters {
    fn new(program: &Program, words_per_state: usize) -> Self {
        fn allocate_file<T: Lane>(register_count: usize) -> Vec<Vector<T>> {
            vec![Vector::from_fn(|_| 0); register_count * VECTORS_PER_REGISTER]
        }
        let [i8_count, i32_count, i64_count] = program.register_counts.map(|count| count as usize);
        let mut registers = Self {
            i8_file: allocate_file(i8_count),
            i32_file: allocate_file(i32_count),
            i64_file: allocate_file(i64_count),
            state_words: allocate_file(words_per_state),
        };
        for &(Register { lane_type, index }, value) in &program.vector_constants {
            with_register_file!(registers, lane_type, file => {
                file[get_vector_range(index, VECTORS_PER_REGISTER)].fill(Vector::from_fn(|_| value))
            });
        }
        registers
    }

    /// Returns the value of a register for the state at `state_index` in the block.
    #[inline(always)]
    fn get_value(&self, Register { lane_type, index }: Register, state_index: usize) -> i64 {
        let vector = index as usize * VECTORS_PER_REGISTER + state_index / LANE_COUNT;
        let lane = state_index % LANE_COUNT;
        match lane_type {
            LaneType::I8 => self.i8_file[vector].get_lane(lane),
            LaneType::I32 => self.i32_file[vector].get_lane(lane),
            LaneType::I64 => self.i64_file[vector].get_lane(lane),
        }
    }

    /// Passes the results of `output` to `sink`, for a block of `state_count` states that starts at index
    /// `block_start` of the batch.
    #[inline(always)]
    fn emit_output(
        &mut self,
        output: &GuardedOutput<Register>,
        state_count: usize,
        block_start: usize,
        sink: &mut impl OutputSink,
    ) {
        let words_per_state = self.state_words.len() / VECTORS_PER_REGISTER;
        for (vector, vector_start) in (0..state_count).step_by(LANE_COUNT).enumerate() {
            let occupied_lanes = u64::MAX >> (vector_start + LANE_COUNT).saturating_sub(state_count);
            let lane_mask = self.i8_file[output.guard.index as usize * VECTORS_PER_REGISTER + vector].compute_bitmask()
                & occupied_lanes;
            if lane_mask == 0 {
                continue;
            }
            let successors = sink.accept_output(output.tag, block_start + vector_start, lane_mask, |lane| {
                self.get_value(output.cost, vector_start + lane) as u64
            });
            for word_effects in output.effects.chunk_by(|left, right| left.0.word_index == right.0.word_index) {
                let word_index = word_effects[0].0.word_index as usize;
                let mut new_words = self.state_words[word_index * VECTORS_PER_REGISTER + vector];
                for &(bit_field, Register { lane_type, index }) in word_effects {
                    let preserved_bits = !bit_field.mask() as i64;
                    let shift = bit_field.shift & 63;
                    with_register_file!(self, lane_type, file => {
                        let values = &file[index as usize * VECTORS_PER_REGISTER + vector];
                        new_words = Vector::from_fn(|lane| {
                            new_words.get_lane(lane) & preserved_bits | values.get_lane(lane) << shift
                        });
                    });
                }
                for (successor_index, lane) in iter_set_bits(lane_mask).enumerate() {
                    successors[successor_index * words_per_state + word_index] =
                        new_words.get_lane(lane as usize) as u64;
                }
            }
        }
    }
}

/// Returns the indices, in a register file, of the first `vector_count` vectors of `register`.
#[inline(always)]
fn get_vector_range(register: u32, vector_count: usize) -> Range<usize> {
    register as usize * VECTORS_PER_REGISTER..register as usize * VECTORS_PER_REGISTER + vector_count
}

/// Sets each lane of register `target` to `operation` of the same lane of the registers `sources`, all in `file`.
#[inline(always)]
fn map_lanes<T: Lane, const N: usize>(
    file: &mut [Vector<T>],
    target: u32,
    sources: [u32; N],
    vector_count: usize,
    operation: impl Fn([i64; N]) -> i64,
) {
    for vector in 0..vector_count {
        let inputs = sources.map(|register| &file[register as usize * VECTORS_PER_REGISTER + vector]);
        file[target as usize * VECTORS_PER_REGISTER + vector] =
            Vector::from_fn(|lane| operation(inputs.map(|input| input.get_lane(lane))));
    }
}

/// Sets each lane of `targets` to `operation` of the same lane of `sources`, whose lane type may differ.
#[inline(always)]
fn convert_lanes<T: Lane, U: Lane>(targets: &mut [Vector<T>], sources: &[Vector<U>], operation: impl Fn(i64) -> i64) {
    for (target, source) in targets.iter_mut().zip(sources) {
        *target = Vector::from_fn(|lane| operation(source.get_lane(lane)));
    }
}

/// Dispatches on `op` outside the loop over lanes, so that each operator gets its own vectorized loop.
#[inline(always)]
fn run_binary_op<T: Lane>(file: &mut [Vector<T>], op: Op, target: u32, sources: [u32; 2], vector_count: usize) {
    macro_rules! dispatch_op {
        ($($op:ident),*) => {
            match op {
                $(Op::$op => {
                    map_lanes(file, target, sources, vector_count, |[left, right]| Op::$op.apply(left, right))
                })*
            }
        };
    }
    dispatch_op!(Add, Subtract, Multiply, Divide, Min, Max, Equal, Less, And, Or, Xor);
}

vectorized! {
    /// Executes the vector code on at most `STATES_PER_BLOCK` states, which start at index `block_start` of the batch.
    fn run_block<S: OutputSink>(
        program: &Program,
        registers: &mut VectorRegisters,
        packed_states: &[u64],
        words_per_state: usize,
        block_start: usize,
        sink: &mut S
    ) {
        let state_count = packed_states.len() / words_per_state;
        let vector_count = state_count.div_ceil(LANE_COUNT);
        // Lanes after the last state keep an earlier state or zeros, so every wire stays within its value range.
        for (state_index, packed_state) in packed_states.chunks_exact(words_per_state).enumerate() {
            for (word_index, &word) in packed_state.iter().enumerate() {
                let vector = word_index * VECTORS_PER_REGISTER + state_index / LANE_COUNT;
                registers.state_words[vector].0[state_index % LANE_COUNT] = word as i64;
            }
        }
        for instruction in &program.vector_instructions {
            run_instruction(program, registers, instruction, vector_count);
            if let VectorInstruction::Emit { output } = *instruction {
                registers.emit_output(&program.vector_outputs[output as usize], state_count, block_start, sink);
            }
        }
    }
}

/// Executes `instruction` on the first `vector_count` vectors of its registers. The caller handles `Emit`.
#[inline(always)]
fn run_instruction(
    program: &Program,
    registers: &mut VectorRegisters,
    instruction: &VectorInstruction,
    vector_count: usize,
) {
    let get_range = |register: u32| get_vector_range(register, vector_count);
    match *instruction {
        VectorInstruction::LoadBits { target, bit_field } => with_register_file!(registers, target.lane_type, file => {
            convert_lanes(
                &mut file[get_range(target.index)],
                &registers.state_words[get_range(bit_field.word_index)],
                |word| (word as u64 >> (bit_field.shift & 63) & bit_field.low_mask()) as i64,
            )
        }),
        VectorInstruction::ExtractBits { target, source, shift, width } => {
            let mask = ((1 << width) - 1) as u8;
            map_lanes(&mut registers.i8_file, target.index, [source], vector_count, |[value]| {
                (value as u8 >> (shift & 7) & mask).into()
            });
        }
        VectorInstruction::Binary { target, op, left, right } => {
            with_register_file!(registers, target.lane_type, file => {
                run_binary_op(file, op, target.index, [left, right], vector_count)
            })
        }
        VectorInstruction::Select { target, condition, if_true, if_false } => {
            with_register_file!(registers, target.lane_type, file => {
                let sources = [condition, if_true, if_false];
                map_lanes(file, target.index, sources, vector_count, |[condition, if_true, if_false]| {
                    if condition != 0 { if_true } else { if_false }
                })
            })
        }
        VectorInstruction::Shuffle { target, index, table } => {
            let [entries, indices] = registers
                .i8_file
                .get_disjoint_mut([get_range(target), get_range(index)])
                .expect("the target register does not alias an input");
            program.shuffle_tables[table as usize].apply(indices, entries);
        }
        VectorInstruction::Gather { target, index, table } => {
            let table = &program.tables[table as usize][..];
            for (target_vector, index_vector) in get_range(target.index).zip(get_range(index)) {
                let indices = registers.i32_file[index_vector];
                with_register_file!(registers, target.lane_type, file => {
                    file[target_vector] = Vector::from_fn(|lane| table[indices.get_lane(lane) as usize])
                });
            }
        }
        VectorInstruction::HashLookup { target, key, table } => {
            let table = &program.tables[table as usize][..];
            for (target_vector, key_vector) in get_range(target.index).zip(get_range(key)) {
                let buckets = find_buckets(table, &registers.i64_file[key_vector]);
                with_register_file!(registers, target.lane_type, file => {
                    file[target_vector] = Vector::from_fn(|lane| buckets.get_lane(lane))
                });
            }
        }
        VectorInstruction::Cast { target, source } => {
            let VectorRegisters { i8_file, i32_file, i64_file, .. } = registers;
            let targets = get_range(target.index);
            let sources = get_range(source.index);
            match (target.lane_type, source.lane_type) {
                (LaneType::I8, LaneType::I32) => {
                    convert_lanes(&mut i8_file[targets], &i32_file[sources], |value| value)
                }
                (LaneType::I8, _) => convert_lanes(&mut i8_file[targets], &i64_file[sources], |value| value),
                (LaneType::I32, LaneType::I8) => {
                    convert_lanes(&mut i32_file[targets], &i8_file[sources], |value| value)
                }
                (LaneType::I32, _) => convert_lanes(&mut i32_file[targets], &i64_file[sources], |value| value),
                (LaneType::I64, LaneType::I8) => {
                    convert_lanes(&mut i64_file[targets], &i8_file[sources], |value| value)
                }
                (LaneType::I64, _) => convert_lanes(&mut i64_file[targets], &i32_file[sources], |value| value),
            }
        }
        VectorInstruction::Emit { .. } => {}
    }
}
