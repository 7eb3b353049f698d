//! The meaning of move sequences that is independent of a state: names, permutations and the table `[notation]`.

mod evaluator;
mod names;
mod table;

pub use evaluator::SequenceEvaluator;
pub use names::{ALL_ENTRIES, NameIndex, NumberMode};
pub use table::{Notation, NotationEntry};
