//! Incremental Gaussian elimination over GF(p), for a small prime p.

/// The largest prime for which the product of two entries fits in a `u8`.
const MAX_PRIME: u8 = 13;

/// A basis of a subspace. Each row has 1 in its pivot column, and every other row has 0 there.
pub struct EchelonBasis {
    pub prime: u8,
    /// For each column: the row that has its pivot there.
    rows_by_pivot: Vec<Option<Vec<u8>>>,
    /// For each column: whether any row has ever been nonzero there.
    is_column_used: Vec<bool>,
}

impl EchelonBasis {
    /// Creates the basis of the zero subspace, for vectors of length `dimension`.
    pub fn new(prime: u8, dimension: usize) -> Self {
        debug_assert!((2..=MAX_PRIME).contains(&prime));
        Self { prime, rows_by_pivot: vec![None; dimension], is_column_used: vec![false; dimension] }
    }

    /// Returns the remainder of `vector` modulo the subspace. This map is linear, and its kernel is the subspace.
    pub fn reduce_vector(&self, mut vector: Vec<u8>) -> Vec<u8> {
        for (pivot, row) in self.rows_by_pivot.iter().enumerate() {
            if let Some(row) = row {
                eliminate_column(&mut vector, pivot, row, self.prime);
            }
        }
        vector
    }

    /// Like `reduce_vector`, for the sum of `entries`. Each is a column and the amount that is added to it.
    pub fn reduce_sparse_vector(&self, entries: &[(usize, i8)]) -> Vec<u8> {
        let mut vector = vec![0; self.rows_by_pivot.len()];
        for &(column, amount) in entries {
            vector[column] = (vector[column] as i8 + amount).rem_euclid(self.prime as i8) as u8;
        }
        // Adding a row changes no other pivot column, so only the columns of `entries` need elimination.
        for &(column, _) in entries {
            if let Some(row) = &self.rows_by_pivot[column] {
                eliminate_column(&mut vector, column, row, self.prime);
            }
        }
        vector
    }

    /// Extends the subspace by `vector`, which must be a remainder modulo this basis.
    pub fn insert_reduced_vector(&mut self, mut vector: Vec<u8>) {
        // Most vectors are zero. Unlike `all`, this reduction vectorizes.
        if vector.iter().fold(0, |bits, entry| bits | entry) == 0 {
            return;
        }
        let support: Vec<_> = (0..vector.len()).filter(|&column| vector[column] != 0).collect();
        debug_assert!(support.iter().all(|&column| self.rows_by_pivot[column].is_none()), "the vector is not reduced");
        // With a pivot in an unused column, no other row changes.
        let pivot = support.iter().copied().find(|&column| !self.is_column_used[column]).unwrap_or(support[0]);
        let prime = self.prime;
        let inverse = (1..prime).find(|factor| factor * vector[pivot] % prime == 1).expect("the modulus is prime");
        for column in support {
            self.is_column_used[column] = true;
            vector[column] = vector[column] * inverse % prime;
        }
        for row in self.rows_by_pivot.iter_mut().flatten() {
            eliminate_column(row, pivot, &vector, prime);
        }
        self.rows_by_pivot[pivot] = Some(vector);
    }
}

/// Adds `row`, which has 1 at `pivot`, to `vector` until `vector[pivot]` is 0.
fn eliminate_column(vector: &mut [u8], pivot: usize, row: &[u8], prime: u8) {
    debug_assert_eq!(row[pivot], 1);
    while vector[pivot] != 0 {
        for (entry, addend) in vector.iter_mut().zip(row) {
            // A branch-free `sum % prime`: if `sum < prime`, the subtraction wraps to a greater value.
            let sum = entry.wrapping_add(*addend);
            *entry = sum.min(sum.wrapping_sub(prime));
        }
    }
}
