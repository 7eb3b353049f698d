//! The bit layout of a packed state: one bit field for each variable of a task.

use crate::base::value_set::ValueSet;

/// A range of bits within one word of a packed state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BitField {
    pub word_index: u32,
    pub shift: u8,
    pub width: u8,
}

impl BitField {
    /// Returns a mask of the `width` lowest bits.
    #[inline(always)]
    pub fn low_mask(self) -> u64 {
        (1 << self.width) - 1
    }

    #[inline(always)]
    pub fn mask(self) -> u64 {
        self.low_mask() << self.shift
    }

    #[inline(always)]
    pub fn get(self, packed_state: &[u64]) -> u32 {
        (packed_state[self.word_index as usize] >> self.shift & self.low_mask()) as u32
    }

    /// Stores `value`, which must fit in `width` bits.
    #[inline(always)]
    pub fn set(self, packed_state: &mut [u64], value: u32) {
        let word = &mut packed_state[self.word_index as usize];
        *word = *word & !self.mask() | u64::from(value) << self.shift;
    }
}

/// A variable with the values `0..domain_size`.
#[derive(Clone, Copy)]
pub struct PackedVariable {
    pub bit_field: BitField,
    pub domain_size: u64,
}

#[derive(Clone)]
pub struct StateLayout {
    pub variables: Vec<PackedVariable>,
    pub words_per_state: usize,
}

impl StateLayout {
    /// Packs variables of the given `domain_sizes` in order, so that none spans two words.
    pub fn new(domain_sizes: impl IntoIterator<Item = u64>) -> Self {
        let mut variables = Vec::new();
        let mut word_index = 0;
        let mut used_bits = 0;
        for domain_size in domain_sizes {
            let width = domain_size.next_power_of_two().ilog2() as u8;
            if used_bits + width > 64 {
                word_index += 1;
                used_bits = 0;
            }
            let bit_field = BitField { word_index, shift: used_bits.min(63), width };
            variables.push(PackedVariable { bit_field, domain_size });
            used_bits += width;
        }
        Self { variables, words_per_state: word_index as usize + 1 }
    }

    /// Returns the number of bits that the variables occupy.
    pub fn bit_count(&self) -> usize {
        self.variables.iter().map(|variable| usize::from(variable.bit_field.width)).sum()
    }

    pub fn compute_domains(&self) -> Vec<ValueSet> {
        self.variables.iter().map(|variable| ValueSet::from_len(variable.domain_size)).collect()
    }

    /// Iterates over the index of each variable and its value in `packed_state`.
    pub fn iter_facts(&self, packed_state: &[u64]) -> impl Iterator<Item = (usize, u32)> + Clone {
        self.variables.iter().map(|variable| variable.bit_field.get(packed_state)).enumerate()
    }

    /// Packs one value for each variable.
    pub fn pack_values(&self, values: &[u32]) -> Vec<u64> {
        debug_assert_eq!(values.len(), self.variables.len());
        let mut packed_state = vec![0; self.words_per_state];
        for (variable, &value) in self.variables.iter().zip(values) {
            variable.bit_field.set(&mut packed_state, value);
        }
        packed_state
    }

    /// Groups `variables`, which must be in ascending order, into bit ranges of one word and at most `max_width` bits.
    /// A wider variable forms a group of its own.
    pub fn group_adjacent_variables(
        &self,
        variables: impl IntoIterator<Item = usize>,
        max_width: u8,
    ) -> Vec<(BitField, Vec<usize>)> {
        let mut groups: Vec<(BitField, Vec<usize>)> = Vec::new();
        for variable in variables {
            let field = self.variables[variable].bit_field;
            match groups.last_mut() {
                Some((range, members))
                    if range.word_index == field.word_index && field.shift + field.width - range.shift <= max_width =>
                {
                    range.width = field.shift + field.width - range.shift;
                    members.push(variable);
                }
                _ => groups.push((field, vec![variable])),
            }
        }
        groups
    }

    /// Extracts the value of `variable` from `range_value`, the contents of the bit `range` that contains it.
    pub fn extract_value(&self, variable: usize, range: BitField, range_value: usize) -> u32 {
        let field = self.variables[variable].bit_field;
        (range_value as u64 >> (field.shift - range.shift) & field.low_mask()) as u32
    }
}
