//! Evaluates several weighted sums of the facts of a packed state at once, one in each SIMD lane.
//!
//! Pattern database indices, potentials and hashes are all such sums. The arithmetic wraps.

use std::num::Wrapping;
use std::ops::AddAssign;

use crate::task::action::VariableId;
use crate::task::layout::StateLayout;

/// The maximum width of a bit range that combines several variables.
const MAX_RANGE_BITS: u8 = 8;

pub struct WeightedSumTable<T, const LANES: usize> {
    ranges: Vec<BitRange>,
    /// For each range and each of its bit patterns: the total weight of the variables in it.
    rows: Vec<WeightRow<T, LANES>>,
}

/// The bits of some adjacent variables, and the index of their first row.
struct BitRange {
    word_index: u32,
    shift: u32,
    low_mask: u64,
    first_row: usize,
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct WeightRow<T, const LANES: usize>([Wrapping<T>; LANES]);

impl<T: Copy + Default, const LANES: usize> WeightedSumTable<T, LANES>
where
    Wrapping<T>: AddAssign,
{
    /// Tabulates `weight(lane, variable, value)`.
    pub fn new(layout: &StateLayout, weight: impl Fn(usize, VariableId, u32) -> T) -> Self {
        let mut ranges = Vec::new();
        let mut rows = Vec::new();
        for (bit_field, variables) in layout.group_adjacent_variables(0..layout.variables.len(), MAX_RANGE_BITS) {
            let first_row = rows.len();
            ranges.push(BitRange {
                word_index: bit_field.word_index,
                shift: bit_field.shift.into(),
                low_mask: bit_field.low_mask(),
                first_row,
            });
            rows.resize(first_row + (1 << bit_field.width), WeightRow([Wrapping(T::default()); LANES]));
            for variable in variables {
                let build_row =
                    |value: u32| WeightRow(std::array::from_fn(|lane| Wrapping(weight(lane, variable, value))));
                let rows_by_value: Vec<_> = (0..layout.variables[variable].domain_size as u32).map(build_row).collect();
                for (range_value, row) in rows[first_row..].iter_mut().enumerate() {
                    let value = layout.extract_value(variable, bit_field, range_value);
                    if let Some(value_row) = rows_by_value.get(value as usize) {
                        row.add_row(value_row);
                    }
                }
            }
        }
        Self { ranges, rows }
    }

    #[inline(always)]
    pub fn compute_sums(&self, packed_state: &[u64]) -> [Wrapping<T>; LANES] {
        let mut sums = WeightRow([Wrapping(T::default()); LANES]);
        for range in &self.ranges {
            let word = if let [word] = packed_state { *word } else { packed_state[range.word_index as usize] };
            sums.add_row(&self.rows[range.first_row + (word >> range.shift & range.low_mask) as usize]);
        }
        sums.0
    }
}

impl<T: Copy, const LANES: usize> WeightRow<T, LANES>
where
    Wrapping<T>: AddAssign,
{
    #[inline(always)]
    fn add_row(&mut self, other: &Self) {
        for lane in 0..LANES {
            self.0[lane] += other.0[lane];
        }
    }
}
