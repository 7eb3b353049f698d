//! The resolved table `[notation]`: moves that are accepted as input but never searched.

use indexmap::IndexMap;

use crate::base::cost::Cost;
use crate::base::permutation::Permutation;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::{CountPosition, Term};

#[derive(Default)]
pub struct Notation {
    pub count_position: CountPosition,
    /// In file order.
    pub entries: IndexMap<String, NotationEntry>,
}

pub enum NotationEntry {
    Permutation {
        permutation: Permutation,
        cost: Cost,
        /// Whether a power is one move. Otherwise it is a repetition.
        has_powers: bool,
    },
    Sequence {
        source: SourceText,
        terms: Vec<Term>,
        /// Whether the terms commute, so that a power of the sequence is the product of their powers.
        is_commutative: bool,
    },
}
