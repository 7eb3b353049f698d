//! Static hash sets of integer keys that are too sparse to index an array. Collisions use linear probing.

use std::sync::Arc;

use super::vector::Vector;
use crate::base::value_set::iter_set_bits;

const EMPTY_BUCKET: i64 = -1;
/// A load factor of at most 1/4 lets most lookups end at the first probe.
const MIN_BUCKETS_PER_KEY: usize = 4;
/// 2^64 divided by the golden ratio, for Fibonacci hashing.
const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Returns the buckets of a hash set of `keys`, which must be non-negative.
pub fn build_hash_table(keys: &[i64]) -> Arc<[i64]> {
    let bucket_count = (MIN_BUCKETS_PER_KEY * keys.len()).next_power_of_two();
    let mut table: Arc<[i64]> = std::iter::repeat_n(EMPTY_BUCKET, bucket_count).collect();
    let buckets = Arc::make_mut(&mut table);
    for &key in keys {
        debug_assert!(key >= 0, "key {key} is negative");
        buckets[probe_buckets(buckets, key)] = key;
    }
    table
}

/// Returns the 1-based bucket of `key`, or 0 if it is absent.
#[inline(always)]
pub fn find_bucket(table: &[i64], key: i64) -> i64 {
    let bucket = probe_buckets(table, key);
    if table[bucket] == EMPTY_BUCKET { 0 } else { bucket as i64 + 1 }
}

/// Applies [`find_bucket`] to each lane of `keys`. Branches only for lanes whose initial bucket holds another key.
#[inline(always)]
pub(super) fn find_buckets(table: &[i64], keys: &Vector<i64>) -> Vector<i32> {
    let initial_buckets = Vector::<i32>::from_fn(|lane| compute_initial_bucket(table, keys.get_lane(lane)) as i64);
    let stored_keys = Vector::<i64>::from_fn(|lane| table[initial_buckets.get_lane(lane) as usize]);
    let mut buckets = Vector::from_fn(|lane| {
        if stored_keys.get_lane(lane) == EMPTY_BUCKET { 0 } else { initial_buckets.get_lane(lane) + 1 }
    });
    let is_collision = Vector::from_fn(|lane| {
        ((stored_keys.get_lane(lane) != EMPTY_BUCKET) & (stored_keys.get_lane(lane) != keys.get_lane(lane))).into()
    });
    for lane in iter_set_bits(is_collision.compute_bitmask()).map(|lane| lane as usize) {
        buckets.0[lane] = find_bucket(table, keys.get_lane(lane)) as i32;
    }
    buckets
}

#[inline(always)]
fn compute_initial_bucket(table: &[i64], key: i64) -> usize {
    ((key as u64).wrapping_mul(HASH_MULTIPLIER) >> 32) as usize & (table.len() - 1)
}

/// Returns the index of the bucket that holds `key`, or of the empty bucket that ends its probe sequence.
#[inline(always)]
fn probe_buckets(table: &[i64], key: i64) -> usize {
    let mut bucket = compute_initial_bucket(table, key);
    while table[bucket] != EMPTY_BUCKET && table[bucket] != key {
        bucket = (bucket + 1) & (table.len() - 1);
    }
    bucket
}
