//! The executable form of a circuit: vector code for batches of states, and equivalent scalar code for single states.

use std::sync::Arc;

use super::gates::Op;
use super::vector::ShuffleTable;
use crate::task::layout::BitField;

/// An output of a circuit. For each input state in which `guard` is 1, it yields `cost` and a copy of the packed state
/// with `effects` applied. `W` is a wire or a register.
#[derive(Clone)]
pub struct GuardedOutput<W> {
    pub guard: W,
    /// The bit fields to overwrite, each with its new value.
    pub effects: Vec<(BitField, W)>,
    pub cost: W,
    /// Identifies the output to the `OutputSink`.
    pub tag: u32,
}

impl<W: Copy> GuardedOutput<W> {
    pub(super) fn iter_operands(&self) -> impl Iterator<Item = W> {
        [self.guard, self.cost].into_iter().chain(self.effects.iter().map(|&(_, value)| value))
    }

    pub(super) fn map_operands<V>(&self, mut convert: impl FnMut(W) -> V) -> GuardedOutput<V> {
        let effects = self.effects.iter().map(|&(bit_field, value)| (bit_field, convert(value))).collect();
        GuardedOutput { guard: convert(self.guard), effects, cost: convert(self.cost), tag: self.tag }
    }
}

/// The integer type of the lanes of a vector register, ordered by width. Each type has its own register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LaneType {
    I8,
    I32,
    I64,
}

impl LaneType {
    pub const ALL: [Self; 3] = [Self::I8, Self::I32, Self::I64];
}

/// An array that is indexed by `LaneType as usize`.
pub type PerLaneType<T> = [T; LaneType::ALL.len()];

/// A vector register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register {
    pub lane_type: LaneType,
    /// The index in the register file of `lane_type`.
    pub index: u32,
}

/// An operand of type `u32` is an index in the register file of `target`, unless the variant states otherwise. `table`
/// is an index in [`Program::tables`].
#[derive(Clone, Copy)]
pub enum VectorInstruction {
    LoadBits {
        target: Register,
        bit_field: BitField,
    },
    /// Both registers are `I8`.
    ExtractBits {
        target: Register,
        source: u32,
        shift: u8,
        width: u8,
    },
    Binary {
        target: Register,
        op: Op,
        left: u32,
        right: u32,
    },
    Select {
        target: Register,
        condition: u32,
        if_true: u32,
        if_false: u32,
    },
    /// A lookup in a table of at most 128 bytes. Both registers are `I8`.
    Shuffle {
        target: u32,
        index: u32,
        table: u32,
    },
    /// Any other lookup. `index` is an `I32` register.
    Gather {
        target: Register,
        index: u32,
        table: u32,
    },
    /// `key` is an `I64` register.
    HashLookup {
        target: Register,
        key: u32,
        table: u32,
    },
    /// Converts between two different lane types.
    Cast {
        target: Register,
        source: Register,
    },
    /// Passes the results of `vector_outputs[output]` to the sink.
    Emit {
        output: u32,
    },
}

/// An instruction in static single assignment form: each has its own scalar register for its result. `table` is an
/// index in [`Program::tables`], and every other `u32` is a scalar register.
#[derive(Clone, Copy)]
pub enum ScalarInstruction {
    LoadBits { bit_field: BitField },
    ExtractBits { source: u32, shift: u8, width: u8 },
    Binary { op: Op, left: u32, right: u32 },
    Select { condition: u32, if_true: u32, if_false: u32 },
    Lookup { index: u32, table: u32 },
    HashLookup { key: u32, table: u32 },
}

#[derive(Default)]
pub struct Program {
    pub(super) vector_instructions: Vec<VectorInstruction>,
    pub(super) vector_outputs: Vec<GuardedOutput<Register>>,
    /// The registers that are initialized once and never overwritten, with their values.
    pub(super) vector_constants: Vec<(Register, i64)>,
    pub(super) register_counts: PerLaneType<u32>,
    pub(super) tables: Vec<Arc<[i64]>>,
    /// Each of `tables`, truncated to 128 bytes.
    pub(super) shuffle_tables: Vec<ShuffleTable>,
    /// The values of the first scalar registers. One register for each of `scalar_instructions` follows them.
    pub(super) scalar_constants: Vec<i64>,
    pub(super) scalar_instructions: Vec<ScalarInstruction>,
    pub(super) scalar_outputs: Vec<GuardedOutput<u32>>,
}

impl Program {
    /// Returns the number of vector instructions.
    pub fn len(&self) -> usize {
        self.vector_instructions.len()
    }
}
