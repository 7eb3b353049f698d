//! Sets of value indices. The representation is canonical, so the derived equality and hash are those of the set.

use std::ops::{BitAnd, BitOr, Range, Sub};
use std::sync::Arc;

use smallvec::SmallVec;

/// The number of values that a [`ValueSet::Mask`] can represent.
const MASK_BITS: u64 = 64;

/// Interval bounds, in the format of [`ValueSet::Intervals`].
type IntervalBounds = SmallVec<u64, 8>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ValueSet {
    /// A bit mask. Used if and only if every value is below [`MASK_BITS`].
    Mask(u64),
    /// The strictly increasing bounds `[start, end, start, end, ...]` of half-open intervals. A value is in the set if
    /// an odd number of bounds are less than or equal to it.
    Intervals(Arc<[u64]>),
}

impl Default for ValueSet {
    fn default() -> Self {
        Self::Mask(0)
    }
}

impl ValueSet {
    pub fn singleton(value: u32) -> Self {
        let value = u64::from(value);
        if value < MASK_BITS { Self::Mask(1 << value) } else { Self::from_range(value..value + 1) }
    }

    /// Returns the set `0..len`.
    pub fn from_len(len: u64) -> Self {
        Self::from_range(0..len)
    }

    pub fn from_range(Range { start, end }: Range<u64>) -> Self {
        if start >= end {
            Self::Mask(0)
        } else if end <= MASK_BITS {
            Self::Mask(u64::MAX >> (MASK_BITS - (end - start)) << start)
        } else {
            Self::Intervals([start, end].into())
        }
    }

    #[inline]
    pub fn contains(&self, value: u32) -> bool {
        match self {
            Self::Mask(bits) => u64::from(value) < MASK_BITS && bits >> value & 1 == 1,
            Self::Intervals(bounds) => bounds.partition_point(|&bound| bound <= value.into()) % 2 == 1,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Mask(0))
    }

    #[inline]
    pub fn len(&self) -> u64 {
        match self {
            Self::Mask(bits) => bits.count_ones().into(),
            Self::Intervals(bounds) => bounds.chunks(2).map(|interval| interval[1] - interval[0]).sum(),
        }
    }

    pub fn first(&self) -> Option<u32> {
        self.iter().next()
    }

    /// Returns the largest value plus one, or 0 if the set is empty.
    pub fn end(&self) -> u64 {
        match self {
            Self::Mask(bits) => bits.bit_width().into(),
            Self::Intervals(bounds) => bounds[bounds.len() - 1],
        }
    }

    /// Returns the only value, or `None` if the set does not have exactly one.
    #[inline]
    pub fn as_singleton(&self) -> Option<u32> {
        if self.len() == 1 { self.first() } else { None }
    }

    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        !self.is_combination_nonempty(other, |left, right| left & !right)
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.is_combination_nonempty(other, |left, right| left & right)
    }

    /// Returns the number of elements less than `value`, or `None` if `value` is not in the set.
    #[inline]
    pub fn rank(&self, value: u32) -> Option<u32> {
        if !self.contains(value) {
            return None;
        }
        Some(match self {
            Self::Mask(bits) => (bits & ((1 << value) - 1)).count_ones(),
            Self::Intervals(bounds) => {
                bounds.chunks(2).map(|interval| interval[1].min(value.into()).saturating_sub(interval[0]) as u32).sum()
            }
        })
    }

    /// Returns the element with the given `rank`, which must be less than `len()`. The inverse of [`Self::rank`].
    #[inline]
    pub fn select(&self, rank: u32) -> u32 {
        match self {
            // The set is `0..len`.
            Self::Mask(bits) if bits & bits.wrapping_add(1) == 0 => rank,
            Self::Intervals(bounds) if bounds.len() == 2 => bounds[0] as u32 + rank,
            _ => self.iter().nth(rank as usize).expect("`rank` is less than the set size"),
        }
    }

    /// Iterates over the values in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone {
        let (bits, bounds) = match self {
            Self::Mask(bits) => (*bits, &[][..]),
            Self::Intervals(bounds) => (0, &bounds[..]),
        };
        iter_set_bits(bits)
            .chain(bounds.chunks(2).flat_map(|interval| (interval[0]..interval[1]).map(|value| value as u32)))
    }

    pub fn filter(&self, mut predicate: impl FnMut(u32) -> bool) -> Self {
        self.iter().filter(|&value| predicate(value)).collect()
    }

    /// Creates the canonical representation of the set with the strictly increasing interval `bounds`.
    fn from_bounds(bounds: &[u64]) -> Self {
        if bounds.last().is_some_and(|&end| end > MASK_BITS) {
            return Self::Intervals(bounds.into());
        }
        let mut set = Self::default();
        for interval in bounds.chunks(2) {
            set = &set | &Self::from_range(interval[0]..interval[1]);
        }
        set
    }

    /// Applies the bitwise `operation` to the membership bits of each value. `operation(0, 0)` must be 0.
    #[inline]
    fn combine(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        match (self, other) {
            (Self::Mask(left), Self::Mask(right)) => Self::Mask(operation(*left, *right)),
            _ => Self::from_bounds(&self.merge_bounds(other, operation)),
        }
    }

    /// Returns true if [`Self::combine`] would return a nonempty set.
    #[inline]
    fn is_combination_nonempty(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> bool {
        match (self, other) {
            (Self::Mask(left), Self::Mask(right)) => operation(*left, *right) != 0,
            _ => !self.merge_bounds(other, operation).is_empty(),
        }
    }

    /// Returns the interval bounds. Those of a mask are computed in `scratch`, which must be empty.
    fn get_bounds<'a>(&'a self, scratch: &'a mut IntervalBounds) -> &'a [u64] {
        debug_assert!(scratch.is_empty());
        match self {
            Self::Mask(bits) => {
                // A bound is a position whose bit differs from the next lower bit.
                scratch.extend(iter_set_bits(bits ^ (bits << 1)).map(u64::from));
                if bits >> (MASK_BITS - 1) == 1 {
                    scratch.push(MASK_BITS);
                }
                scratch
            }
            Self::Intervals(bounds) => bounds,
        }
    }

    /// Returns the interval bounds of [`Self::combine`], by one sweep over the bounds of both sets.
    ///
    /// The lowest bit of the number of bounds consumed from a set is the membership bit at the sweep position. A bound
    /// is emitted where the result of `operation` differs from the membership bit of the output.
    #[inline(never)]
    fn merge_bounds(&self, other: &Self, operation: impl Fn(u64, u64) -> u64) -> IntervalBounds {
        let mut left_scratch = IntervalBounds::new();
        let mut right_scratch = IntervalBounds::new();
        let left = self.get_bounds(&mut left_scratch);
        let right = other.get_bounds(&mut right_scratch);
        let mut merged = IntervalBounds::new();
        let mut left_index = 0;
        let mut right_index = 0;
        while left_index != left.len() || right_index != right.len() {
            let left_bound = *left.get(left_index).unwrap_or(&u64::MAX);
            let right_bound = *right.get(right_index).unwrap_or(&u64::MAX);
            left_index += usize::from(left_bound <= right_bound);
            right_index += usize::from(right_bound <= left_bound);
            if (operation(left_index as u64, right_index as u64) ^ merged.len() as u64) & 1 == 1 {
                merged.push(left_bound.min(right_bound));
            }
        }
        merged
    }
}

/// Iterates over the indices of the set bits in ascending order.
#[inline(always)]
pub fn iter_set_bits(mut bits: u64) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let lowest_index = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest_index
    })
}

impl FromIterator<u32> for ValueSet {
    fn from_iter<I: IntoIterator<Item = u32>>(values: I) -> Self {
        let mut bits = 0;
        // Values usually arrive in ascending order, so consecutive values outside the mask extend the last interval.
        let mut intervals = SmallVec::<[u64; 2], 4>::new();
        values.into_iter().map(u64::from).for_each(|value| match intervals.last_mut() {
            _ if value < MASK_BITS => bits |= 1 << value,
            Some([start, end]) if (*start..=*end).contains(&value) => *end = (value + 1).max(*end),
            _ => intervals.push([value, value + 1]),
        });
        if intervals.is_empty() {
            return Self::Mask(bits);
        }
        intervals.extend(Self::Mask(bits).get_bounds(&mut IntervalBounds::new()).as_chunks().0);
        intervals.sort_unstable();
        intervals.dedup_by(|[start, end], [_, previous_end]| {
            let can_merge = *start <= *previous_end;
            if can_merge {
                *previous_end = (*previous_end).max(*end);
            }
            can_merge
        });
        Self::from_bounds(intervals.as_flattened())
    }
}

impl BitAnd for &ValueSet {
    type Output = ValueSet;
    #[inline]
    fn bitand(self, other: Self) -> ValueSet {
        self.combine(other, |left, right| left & right)
    }
}

impl BitOr for &ValueSet {
    type Output = ValueSet;
    #[inline]
    fn bitor(self, other: Self) -> ValueSet {
        self.combine(other, |left, right| left | right)
    }
}

impl Sub for &ValueSet {
    type Output = ValueSet;
    #[inline]
    fn sub(self, other: Self) -> ValueSet {
        self.combine(other, |left, right| left & !right)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Returns a random set whose universe is below, at or above the mask size.
    fn generate_values(rng: &mut fastrand::Rng) -> BTreeSet<u32> {
        let universe_size = [5, 64, 65, 200][rng.usize(..4)];
        let sample_count = rng.usize(..2 * universe_size as usize);
        (0..sample_count).map(|_| rng.u32(..universe_size)).collect()
    }

    fn to_value_set(values: &BTreeSet<u32>) -> ValueSet {
        values.iter().copied().collect()
    }

    #[test]
    fn operations_match_btree_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let left_values = generate_values(&mut rng);
            let right_values = generate_values(&mut rng);
            let left = to_value_set(&left_values);
            let right = to_value_set(&right_values);
            let expected_union = to_value_set(&(&left_values | &right_values));
            assert_eq!(&left & &right, to_value_set(&(&left_values & &right_values)));
            assert_eq!(&left | &right, expected_union);
            assert_eq!(&left - &right, to_value_set(&(&left_values - &right_values)));
            assert_eq!(right_values.iter().chain(&left_values).copied().collect::<ValueSet>(), expected_union);
            assert_eq!(left.intersects(&right), !left_values.is_disjoint(&right_values));
            assert_eq!(left.is_subset(&right), left_values.is_subset(&right_values));
            assert!(left.iter().eq(left_values.iter().copied()));
            for (&value, rank) in left_values.iter().zip(0..) {
                assert_eq!(left.rank(value), Some(rank));
                assert_eq!(left.select(rank), value);
            }
        }
    }
}
