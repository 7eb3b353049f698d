//! The abstract domain of the range analysis of wires.

use crate::base::value_set::ValueSet;

/// The exclusive upper limit of the values that [`ValueRange::mask`] tracks individually.
const MASK_END: i64 = u64::BITS as i64;

/// An over-approximation of the values of a wire: the interval `min..=max`, refined by a bit mask in `0..64`.
#[derive(Clone, Copy)]
pub(super) struct ValueRange {
    pub min: i64,
    pub max: i64,
    /// Bit `i` is set if the value `i` is possible.
    mask: u64,
}

impl ValueRange {
    pub const BOOLEAN: Self = Self { min: 0, max: 1, mask: 0b11 };

    /// Returns the range of all values in `min..=max`.
    pub fn new(min: i64, max: i64) -> Self {
        let masked_values = min.max(0) as u64..(max.clamp(-1, MASK_END - 1) + 1) as u64;
        let ValueSet::Mask(mask) = ValueSet::from_range(masked_values) else {
            unreachable!("a set of values below 64 is stored as a mask")
        };
        Self { min, max, mask }
    }

    pub fn singleton(value: i64) -> Self {
        Self::new(value, value)
    }

    /// Returns the smallest range that contains `values`, or the range of 0 if there are none.
    pub fn from_values(values: impl IntoIterator<Item = i64>) -> Self {
        values.into_iter().map(Self::singleton).reduce(Self::union).unwrap_or(Self::singleton(0))
    }

    /// Returns a range that contains `values`, or the range of 0 if there are none.
    pub fn from_value_set(values: &ValueSet) -> Self {
        let interval = Self::new(values.first().unwrap_or(0).into(), values.end().max(1) as i64 - 1);
        match *values {
            ValueSet::Mask(mask @ 1..) => Self { mask, ..interval },
            _ => interval,
        }
    }

    /// Returns the non-negative values of the range.
    pub fn to_value_set(self) -> ValueSet {
        let masked_values = ValueSet::Mask(self.mask);
        if self.max < MASK_END {
            return masked_values;
        }
        &masked_values | &ValueSet::from_range(self.min.max(MASK_END) as u64..self.max as u64 + 1)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), mask: self.mask | other.mask }
    }

    pub fn is_singleton(self) -> bool {
        self.min == self.max
    }

    /// Returns true only if no value is in both ranges.
    pub fn is_disjoint(self, other: Self) -> bool {
        if self.max < other.min || other.max < self.min {
            return true;
        }
        (self.fits_in_mask() || other.fits_in_mask()) && self.mask & other.mask == 0
    }

    fn fits_in_mask(self) -> bool {
        self.min >= 0 && self.max < MASK_END
    }
}
