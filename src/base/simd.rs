//! SIMD dispatch and loop specialization. Neither changes a result.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Compiles a function for AVX-512, AVX2 and the baseline target, and selects one version at run time. Its callees use
/// the same instruction set only if they are inlined.
macro_rules! vectorized {
    (
        $(#[$doc:meta])*
        fn $name:ident $(<$type:ident: $bound:path>)? ($($parameter:ident: $parameter_type:ty),*) $(-> $result:ty)?
        $body:block
    ) => {
        $(#[$doc])*
        #[inline]
        fn $name $(<$type: $bound>)? ($($parameter: $parameter_type),*) $(-> $result)? {
            #[multiversion::multiversion(targets(
                "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx2+bmi1+bmi2+lzcnt+popcnt",
                "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
            ))]
            fn $name $(<$type: $bound>)? ($($parameter: $parameter_type),*) $(-> $result)? $body
            if $crate::base::simd::is_simd_enabled() { $name($($parameter),*) } else { $body }
        }
    };
}
pub(crate) use vectorized;

/// Selects the SIMD kernels. Clearing it runs the portable kernels, as on a processor without vector instructions.
pub static IS_SIMD_ENABLED: AtomicBool = AtomicBool::new(true);

#[inline(always)]
pub fn is_simd_enabled() -> bool {
    IS_SIMD_ENABLED.load(Relaxed)
}

/// Evaluates `$body` with `$word_count` rebound to a constant if it is 1 or 2, so that loops over the words of a packed
/// state are unrolled.
macro_rules! specialize_word_count {
    ($word_count:ident, $body:expr) => {
        match $word_count {
            1 => {
                let $word_count = 1;
                $body
            }
            2 => {
                let $word_count = 2;
                $body
            }
            _ => $body,
        }
    };
}
pub(crate) use specialize_word_count;

/// Returns a mask in which bit `i` is set if `line[i]` equals `pair[i % 2]`.
#[inline(always)]
pub fn compute_match_mask(line: &[u64; 8], pair: [u64; 2]) -> u32 {
    (0..8).fold(0, |mask, index| mask | u32::from(line[index] == pair[index % 2]) << index)
}
