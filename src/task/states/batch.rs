//! Batches of packed states, stored contiguously.

use std::ops::Range;

/// A borrowed batch of packed states.
#[derive(Clone, Copy)]
pub struct StateSlice<'a> {
    words: &'a [u64],
    words_per_state: usize,
}

impl<'a> StateSlice<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u64], words_per_state: usize) -> Self {
        debug_assert!(words_per_state > 0 && words.len().is_multiple_of(words_per_state));
        Self { words, words_per_state }
    }

    /// Creates a batch of one state.
    #[inline(always)]
    pub fn from_state(packed_state: &'a [u64]) -> Self {
        Self::new(packed_state, packed_state.len())
    }

    #[inline(always)]
    pub fn as_words(self) -> &'a [u64] {
        self.words
    }

    #[inline(always)]
    pub fn words_per_state(self) -> usize {
        self.words_per_state
    }

    /// Returns the number of states.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.words.len() / self.words_per_state
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.words.is_empty()
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> &'a [u64] {
        &self.words[index * self.words_per_state..][..self.words_per_state]
    }

    /// Returns the states whose indices are in `range`.
    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        Self { words: &self.words[range.start * self.words_per_state..range.end * self.words_per_state], ..self }
    }

    #[inline(always)]
    pub fn iter(self) -> std::slice::ChunksExact<'a, u64> {
        self.words.chunks_exact(self.words_per_state)
    }

    /// Iterates over batches of at most `state_count` states.
    #[inline(always)]
    pub fn chunks(self, state_count: usize) -> impl Iterator<Item = Self> + Send {
        self.words.chunks(state_count * self.words_per_state).map(move |words| Self { words, ..self })
    }

    pub fn to_vec(self) -> StateVec {
        StateVec { words: self.words.to_vec(), words_per_state: self.words_per_state }
    }
}

/// An owned batch of packed states.
#[derive(Clone)]
pub struct StateVec {
    /// Kernels write here directly, and leave a whole number of states.
    pub words: Vec<u64>,
    words_per_state: usize,
}

impl StateVec {
    pub fn new(words_per_state: usize) -> Self {
        Self::from_words(Vec::new(), words_per_state)
    }

    pub fn from_words(words: Vec<u64>, words_per_state: usize) -> Self {
        Self { words, words_per_state }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> StateSlice<'_> {
        StateSlice::new(&self.words, self.words_per_state)
    }

    /// Returns the number of states.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline(always)]
    pub fn iter(&self) -> std::slice::ChunksExact<'_, u64> {
        self.as_slice().iter()
    }

    #[inline(always)]
    pub fn push(&mut self, packed_state: &[u64]) {
        debug_assert_eq!(packed_state.len(), self.words_per_state);
        self.words.extend_from_slice(packed_state);
    }

    #[inline(always)]
    pub fn truncate(&mut self, state_count: usize) {
        self.words.truncate(state_count * self.words_per_state);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.words.clear();
    }
}
