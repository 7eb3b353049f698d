//! Circuits: branch-free integer programs that run on many states at once, one state per SIMD lane.
//!
//! A [`Circuit`] is the intermediate representation, a [`Program`] is the code generated from it, and a [`CircuitVm`]
//! executes that code.

mod builder;
mod codegen;
mod gates;
mod int_table;
mod program;
mod value_range;
mod vector;
mod vm;

pub use builder::{Circuit, HashTableId};
pub use gates::{Gate, Op, Wire};
pub use int_table::{build_hash_table, find_bucket};
pub use program::{GuardedOutput, Program};
pub use vm::{CircuitVm, OutputSink};
