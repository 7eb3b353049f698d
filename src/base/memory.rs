//! Allocation of large tables, prefetching, and atomic views.

use std::sync::atomic::{AtomicU8, AtomicU64};

/// A block of 64 bytes, aligned to a cache line.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct CacheLine(pub [u64; 8]);

// SAFETY: `CacheLine` consists of eight `u64` values, so the all-zero bit pattern is valid.
unsafe impl bytemuck::Zeroable for CacheLine {}
// SAFETY: `CacheLine` is `repr(C)` and has no padding, and every bit pattern is valid.
unsafe impl bytemuck::Pod for CacheLine {}

impl std::ops::BitOrAssign<&Self> for CacheLine {
    #[inline(always)]
    fn bitor_assign(&mut self, other: &Self) {
        for word_index in 0..8 {
            self.0[word_index] |= other.0[word_index];
        }
    }
}

/// Hints the CPU to load the cache line of `items[index]`. `index` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no observable effect, and does not fault on an invalid address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Requests transparent huge pages for the capacity of a large vector. This reduces both the page faults when it is
/// filled and the TLB misses of random access.
pub fn advise_huge_pages<T>(_items: &Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const PAGE_BYTES: usize = 4096;
        const HUGE_PAGE_BYTES: usize = 2 << 20;
        let byte_count = _items.capacity() * size_of::<T>();
        if byte_count < HUGE_PAGE_BYTES {
            return;
        }
        let address = _items.as_ptr().addr();
        let page_offset = address % PAGE_BYTES;
        // SAFETY: the pages are mapped because they contain the vector, and the advice does not change their contents.
        unsafe { libc::madvise((address - page_offset) as *mut _, byte_count + page_offset, libc::MADV_HUGEPAGE) };
    }
}

/// Allocates a vector of `len` default values, on huge pages if it is large.
pub fn allocate_table<T: Default>(len: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(len);
    advise_huge_pages(&items);
    items.resize_with(len, T::default);
    items
}

/// Returns a view of `table` that threads can share. Panics if `table` is not aligned for `AtomicU64`.
///
/// `AtomicU64::from_mut_slice` is unavailable on targets where `u64` has a smaller alignment than `AtomicU64`.
pub fn as_atomic_words(table: &mut [u64]) -> &[AtomicU64] {
    assert!(table.as_ptr().cast::<AtomicU64>().is_aligned());
    // SAFETY: `AtomicU64` has the size and bit validity of `u64`, the alignment is checked above, and the exclusive
    // borrow prevents non-atomic access.
    unsafe { std::slice::from_raw_parts(table.as_mut_ptr().cast(), table.len()) }
}

/// Returns a view of the bytes of `table` that threads can share.
pub fn as_atomic_bytes(table: &mut [u64]) -> &[AtomicU8] {
    AtomicU8::from_mut_slice(bytemuck::must_cast_slice_mut(table))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    #[test]
    fn atomic_views_write_to_the_table() {
        let mut words: Vec<u64> = allocate_table(3);
        as_atomic_words(&mut words)[0].store(7, Relaxed);
        for byte in &as_atomic_bytes(&mut words)[16..] {
            byte.store(0xff, Relaxed);
        }
        assert_eq!(words, [7, 0, u64::MAX]);
    }

    #[test]
    fn advice_and_prefetches_change_no_contents() {
        let words: Vec<u64> = (0..1 << 19).collect();
        advise_huge_pages(&words);
        for index in [0, words.len(), usize::MAX / 8] {
            prefetch(&words, index);
        }
        assert!(words.into_iter().eq(0..1 << 19));
    }

    #[test]
    fn a_cache_line_casts_to_its_words() {
        assert_eq!(bytemuck::must_cast::<_, [u64; 8]>(CacheLine([5; 8])), [5; 8]);
    }
}
