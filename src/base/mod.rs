//! Infrastructure without puzzle concepts: diagnostics, resource limits, threads, memory and SIMD.

pub mod address_space;
pub mod allocator;
pub mod background;
pub mod cgroup;
pub mod cost;
pub mod diagnostic;
pub mod error;
#[cfg(test)]
pub mod fuzzing;
pub mod input_limits;
pub mod iter;
pub mod limits;
pub mod memory;
pub mod memory_usage;
pub mod monitor;
pub mod parallel;
pub mod permutation;
pub mod simd;
pub mod text;
pub mod tuning;
pub mod unicode;
pub mod union_find;
pub mod value_set;
