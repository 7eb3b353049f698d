//! Certificates of unsolvability.
//!
//! Each describes a function of the state that no move changes and that differs between the start and every state of
//! one goal (Eriksson, Röger and Helmert, "Unsolvability Certificates for Classical Planning", 2017). A certificate
//! carries all that the checker needs, so the checker repeats none of the analysis that found it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::stabilizer_chain::StabilizerChain;
use crate::base::permutation::Permutation;
use crate::task::analysis::invariants::CountInvariant;

pub enum Certificate {
    /// The goal requires a `value` outside the domain of `variable`, and the domains are closed under the moves.
    UnreachableValue { variable: usize, value: u32 },
    /// The start has too many or too few of each of these conserved counts. The list is not empty.
    Counts(Vec<CountMismatch>),
    /// The start and the goal differ in a sum that is conserved modulo a prime.
    ModularSum(WeightedSum),
    /// The start and the goal lie in different cosets of the group that the moves generate.
    Coset(Arc<CosetInvariant>),
}

/// A count whose value in the start no goal state has. Only `sum` is checked; the other fields describe it.
pub struct CountMismatch {
    pub sum: WeightedSum,
    pub count: CountInvariant,
    pub start_total: i64,
    pub goal_totals: RangeInclusive<i64>,
}

/// A sum of one weight per variable, and of the parities of some permutations.
#[derive(PartialEq, Eq)]
pub struct WeightedSum {
    /// Indexed by variable, then by value. A missing entry is 0.
    pub weights: Vec<Vec<i64>>,
    /// `None` for a sum over the integers.
    pub modulus: Option<i64>,
    /// Empty unless `modulus` is 2.
    pub parities: Vec<Arc<ParityTerm>>,
}

/// The parity of the number of inversions among the labels of some variables, which must be distinct.
#[derive(PartialEq, Eq)]
pub struct ParityTerm {
    pub variables: Vec<usize>,
    /// Indexed like `variables`, then by value.
    pub labels: Vec<Vec<Option<u32>>>,
    /// For each move and each index in `variables`: the index of the variable whose label the move brings there.
    pub sources: Vec<Vec<usize>>,
}

/// The coset of the permutation that takes the goal to a state. Its points are the indices in `variables`.
///
/// A sticker is identified by its value, by the values of its piece and by its orbit. The goal must have no two equal
/// stickers, so that the permutation is unique.
pub struct CosetInvariant {
    pub variables: Vec<usize>,
    /// For each point: the least point of its piece.
    pub pieces: Vec<usize>,
    /// For each point: the least point of its orbit.
    pub orbits: Vec<usize>,
    /// For each move: the point to which it takes the sticker at each point.
    pub permutations: Vec<Permutation<u8>>,
    pub blank: Option<Blank>,
    /// Contains every move; with a blank, every sequence of moves that returns the blank to its goal point.
    pub group: StabilizerChain,
}

/// A value that occurs once, and that every move requires at one point.
pub struct Blank {
    pub value: u32,
    /// For each point that is connected to the goal point of the blank: a permutation that takes the blank there.
    pub returns: Vec<Option<Permutation<u8>>>,
}
