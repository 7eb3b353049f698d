//! The nodes and operators of a circuit.

use crate::task::layout::BitField;

/// The output of a gate, identified by the index of that gate. A gate follows its inputs, so ascending order is a
/// topological order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire(pub(super) u32);

impl Wire {
    /// The constant 0.
    pub const FALSE: Self = Self(0);
    /// The constant 1.
    pub const TRUE: Self = Self(1);

    pub(super) fn from_bool(value: bool) -> Self {
        Self(value.into())
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Constant(i64),
    /// The value index of a slot before the move. Used only by grounding, which never executes its circuit.
    Slot(usize),
    /// A bit field of the packed state.
    LoadBits(BitField),
    /// `(source, shift, width)`: the `width` bits of `source` that start at bit `shift`. `source` must be in `0..128`.
    ExtractBits(Wire, u8, u8),
    Binary(Op, Wire, Wire),
    /// `(condition, if_true, if_false)`, where `condition` is 0 or 1.
    Select(Wire, Wire, Wire),
    /// `(index, table_id)`: the entry of the table at `index`.
    Lookup(Wire, u32),
    /// `(key, table_id)`: the 1-based bucket of `key` in a hash table, or 0 if it is absent.
    HashLookup(Wire, u32),
}

impl Gate {
    pub(super) fn iter_inputs(self) -> impl Iterator<Item = Wire> {
        let inputs = match self {
            Self::Constant(_) | Self::Slot(_) | Self::LoadBits(_) => [None; 3],
            Self::ExtractBits(input, ..) | Self::Lookup(input, _) | Self::HashLookup(input, _) => {
                [Some(input), None, None]
            }
            Self::Binary(_, left, right) => [Some(left), Some(right), None],
            Self::Select(condition, if_true, if_false) => [Some(condition), Some(if_true), Some(if_false)],
        };
        inputs.into_iter().flatten()
    }
}

/// A binary operator. Comparisons yield 0 or 1. `And`, `Or` and `Xor` are bitwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    /// Floor division. Yields 0 if the divisor is 0.
    Divide,
    Min,
    Max,
    Equal,
    Less,
    And,
    Or,
    Xor,
}

impl Op {
    #[inline(always)]
    pub(super) fn apply(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left
                .checked_div(right)
                .map_or(0, |quotient| quotient - i64::from(quotient * right != left && (left < 0) != (right < 0))),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Equal => (left == right).into(),
            Self::Less => (left < right).into(),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
        }
    }
}
