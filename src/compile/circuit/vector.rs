//! SIMD vectors of 64 lanes.
//!
//! Loops over lanes are auto-vectorized for the target features of the function into which they are inlined. Only the
//! byte shuffle needs intrinsics.

use crate::base::simd::is_simd_enabled;

pub const LANE_COUNT: usize = 64;
const MAX_SHUFFLE_TABLE_LEN: usize = 128;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vector<T>(pub [T; LANE_COUNT]);

/// The integer type of a lane.
pub trait Lane: Copy + Default + Into<i64> {
    /// Converts `value`, discarding the high bits that do not fit.
    fn truncate_from(value: i64) -> Self;
}

macro_rules! impl_lane {
    ($($integer:ty),*) => {$(
        impl Lane for $integer {
            #[inline(always)]
            fn truncate_from(value: i64) -> Self {
                value as Self
            }
        }
    )*};
}
impl_lane!(i8, i32, i64);

impl<T: Lane> Vector<T> {
    /// Returns the vector whose lane `i` is `compute_lane(i)`, truncated to `T`.
    #[inline(always)]
    pub fn from_fn(compute_lane: impl Fn(usize) -> i64) -> Self {
        let mut vector = Self([T::default(); LANE_COUNT]);
        for (lane, value) in vector.0.iter_mut().enumerate() {
            *value = T::truncate_from(compute_lane(lane));
        }
        vector
    }

    #[inline(always)]
    pub fn get_lane(&self, lane: usize) -> i64 {
        self.0[lane].into()
    }
}

impl Vector<i8> {
    /// Returns a mask whose bit `i` is lane `i`. Every lane must be 0 or 1.
    #[inline(always)]
    pub fn compute_bitmask(&self) -> u64 {
        /// Multiplying by this moves bit 0 of byte `i` to bit `56 + i`.
        const PACK_MULTIPLIER: u64 = 0x0102_0408_1020_4080;
        let load_word = |start: usize| u64::from_le_bytes(std::array::from_fn(|lane| self.0[start + lane] as u8));
        (0..LANE_COUNT)
            .step_by(8)
            .fold(0, |mask, start| mask | load_word(start).wrapping_mul(PACK_MULTIPLIER) >> 56 << start)
    }
}

/// A lookup table that is small enough for byte shuffle instructions.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct ShuffleTable {
    bytes: [i8; MAX_SHUFFLE_TABLE_LEN],
    len: usize,
}

impl ShuffleTable {
    /// Copies at most `MAX_SHUFFLE_TABLE_LEN` entries of `table`, each truncated to a byte.
    pub fn new(table: &[i64]) -> Self {
        Self {
            bytes: std::array::from_fn(|index| table.get(index).map_or(0, |&entry| entry as i8)),
            len: table.len().min(MAX_SHUFFLE_TABLE_LEN),
        }
    }

    /// Sets each lane of `entries` to the table entry at the same lane of `indices`, using the widest shuffle that the
    /// CPU supports.
    #[inline(always)]
    pub fn apply(&self, indices: &[Vector<i8>], entries: &mut [Vector<i8>]) {
        #[cfg(target_arch = "x86_64")]
        if is_simd_enabled() && is_x86_feature_detected!("avx512vbmi") {
            // SAFETY: the CPU supports AVX-512 VBMI.
            return unsafe { x86::apply_avx512(self, indices, entries) };
        } else if is_simd_enabled() && is_x86_feature_detected!("avx2") {
            // SAFETY: the CPU supports AVX2.
            return unsafe { x86::apply_avx2(self, indices, entries) };
        }
        self.apply_scalar(indices, entries);
    }

    fn apply_scalar(&self, indices: &[Vector<i8>], entries: &mut [Vector<i8>]) {
        for (indices, entries) in indices.iter().zip(entries) {
            entries.0 = indices.0.map(|index| self.bytes[(index as usize).min(self.len - 1)]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::must_cast as cast;

    use super::{ShuffleTable, Vector};

    #[target_feature(enable = "avx512vbmi")]
    pub fn apply_avx512(table: &ShuffleTable, indices: &[Vector<i8>], entries: &mut [Vector<i8>]) {
        let [low, high]: [__m512i; 2] = cast(table.bytes);
        for (indices, entries) in indices.iter().zip(entries) {
            entries.0 = cast(_mm512_permutex2var_epi8(low, cast(indices.0), high));
        }
    }

    #[target_feature(enable = "avx2")]
    pub fn apply_avx2(table: &ShuffleTable, indices: &[Vector<i8>], entries: &mut [Vector<i8>]) {
        let chunks: [__m128i; 8] = cast(table.bytes);
        for (indices, entries) in indices.iter().zip(entries) {
            let halves: [__m256i; 2] = cast(indices.0);
            entries.0 = cast(halves.map(|mut indices| {
                let mut result = _mm256_setzero_si256();
                for &chunk in &chunks[..table.len.div_ceil(16)] {
                    // The saturating add sets bit 7 of each index outside 0..16, for which the shuffle yields 0.
                    let chunk_indices = _mm256_adds_epu8(indices, _mm256_set1_epi8(0x70));
                    result =
                        _mm256_or_si256(result, _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(chunk), chunk_indices));
                    indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(16));
                }
                result
            }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shuffle_implementation_returns_table_entries() {
        for len in [1, 15, 16, 17, 64, 100, 128] {
            let table = ShuffleTable::new(&(0..len).map(|index| index * 37 % 200 - 100).collect::<Vec<_>>());
            let indices = [Vector::from_fn(|lane| lane as i64 * 7 % len)];
            let assert_entries = |shuffle: &dyn Fn(&mut [Vector<i8>])| {
                let mut entries = [Vector([0; LANE_COUNT])];
                shuffle(&mut entries);
                assert_eq!(entries[0].0, indices[0].0.map(|index| (i64::from(index) * 37 % 200 - 100) as i8));
            };
            assert_entries(&|entries| table.apply(&indices, entries));
            assert_entries(&|entries| table.apply_scalar(&indices, entries));
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the CPU supports AVX2.
                assert_entries(&|entries| unsafe { x86::apply_avx2(&table, &indices, entries) });
            }
        }
    }
}
