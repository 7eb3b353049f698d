//! The measure by which paths are ranked.

use std::ops::{Add, Sub};

use crate::base::cost::Cost;

/// The cost and the number of moves of a path, ordered lexicographically. Every move increases it, even at cost 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PathCost {
    pub cost: Cost,
    pub length: u64,
}

impl PathCost {
    /// Greater than that of any path.
    pub const INFINITE: Self = Self { cost: Cost::MAX, length: 0 };

    #[inline(always)]
    pub fn from_move(cost: Cost) -> Self {
        Self { cost, length: 1 }
    }

    /// Returns that of `length` moves that each cost `move_cost`.
    pub fn from_uniform_cost(length: usize, move_cost: Cost) -> Self {
        Self { cost: length as u64 * move_cost, length: length as u64 }
    }
}

impl Add for PathCost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { cost: self.cost + other.cost, length: self.length + other.length }
    }
}

impl Sub for PathCost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { cost: self.cost - other.cost, length: self.length - other.length }
    }
}
