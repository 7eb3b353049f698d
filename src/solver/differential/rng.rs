//! A seeded random number generator.

use std::cell::RefCell;
use std::ops::RangeInclusive;

/// The methods take `&self`, so that calls can nest in the arguments of other calls.
///
/// A seed identifies a test case only while callers draw the same numbers in the same order.
pub struct TestRng(RefCell<fastrand::Rng>);

impl TestRng {
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(fastrand::Rng::with_seed(seed)))
    }

    /// Returns a uniform sample of `range`. Draws a `u32`, so that the sequence does not depend on the pointer width.
    pub fn sample_range(&self, range: RangeInclusive<usize>) -> usize {
        self.0.borrow_mut().u32(*range.start() as u32..=*range.end() as u32) as usize
    }

    /// Returns a uniform sample of `0..len`.
    pub fn sample_index(&self, len: usize) -> usize {
        debug_assert!(len > 0, "cannot sample an empty range");
        self.sample_range(0..=len - 1)
    }

    /// Returns true with probability `1 / denominator`.
    pub fn sample_one_in(&self, denominator: usize) -> bool {
        self.sample_index(denominator) == 0
    }

    /// Returns a uniform sample of `items`. Callers repeat an item to give it more weight.
    pub fn choose_item<T: Clone>(&self, items: &[T]) -> T {
        items[self.sample_index(items.len())].clone()
    }

    /// Returns `items` in uniformly random order (Fisher-Yates shuffle).
    pub fn shuffle_items<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = items.into_iter().collect();
        for index in 1..items.len() {
            items.swap(index, self.sample_range(0..=index));
        }
        items
    }

    /// Returns `min(count, len)` distinct indices in `0..len`, in random order.
    pub fn sample_distinct_indices(&self, count: usize, len: usize) -> Vec<usize> {
        let mut indices = self.shuffle_items(0..len);
        indices.truncate(count);
        indices
    }
}
