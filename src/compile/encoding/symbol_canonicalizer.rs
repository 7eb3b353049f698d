//! Maps all states that differ only by a renaming of interchangeable symbols to one canonical packed state.

use super::codec::{StateCodec, VariableEncoding};
use crate::base::simd::vectorized;
use crate::task::action::VariableId;
use crate::task::layout::BitField;

#[derive(Default)]
pub struct SymbolCanonicalizer {
    /// The variables of each class whose symbols all have position variables. Their values are sorted in a canonical
    /// state.
    pub interchangeable_variables: Vec<Vec<VariableId>>,
    /// The bit fields of `interchangeable_variables`.
    interchangeable_bit_fields: Vec<Vec<BitField>>,
    /// The symbols of every other class. They are renamed in the order of their first occurrence in the cells.
    renamed_classes: Vec<Vec<u32>>,
    /// The index in `renamed_classes` of each symbol, up to the largest renamed symbol.
    class_indices: Vec<Option<usize>>,
    cell_count: usize,
}

impl SymbolCanonicalizer {
    pub fn new(symbol_classes: &[Vec<u32>], codec: &StateCodec, cell_count: usize) -> Self {
        let mut canonicalizer = Self { cell_count, ..Self::default() };
        for class in symbol_classes {
            match class.iter().map(|&symbol| find_position_variable(symbol, codec)).collect() {
                Some(variables) => canonicalizer.add_sorted_class(variables, codec),
                None => canonicalizer.add_renamed_class(class),
            }
        }
        canonicalizer
    }

    fn add_sorted_class(&mut self, mut variables: Vec<VariableId>, codec: &StateCodec) {
        variables.sort_unstable();
        let bit_fields = variables.iter().map(|&variable| codec.layout.variables[variable].bit_field).collect();
        self.interchangeable_bit_fields.push(bit_fields);
        self.interchangeable_variables.push(variables);
    }

    fn add_renamed_class(&mut self, class: &[u32]) {
        for &symbol in class {
            let symbol = symbol as usize;
            if symbol >= self.class_indices.len() {
                self.class_indices.resize(symbol + 1, None);
            }
            self.class_indices[symbol] = Some(self.renamed_classes.len());
        }
        self.renamed_classes.push(class.to_vec());
    }

    /// Returns whether there are no interchangeable symbols, so that every state is canonical.
    pub fn is_empty(&self) -> bool {
        self.interchangeable_variables.is_empty() && self.renamed_classes.is_empty()
    }

    /// Replaces each of `packed_states` with its canonical form.
    pub fn canonicalize(&self, packed_states: &mut [u64], codec: &StateCodec) {
        if !self.renamed_classes.is_empty() {
            self.rename_symbols(packed_states, codec);
        }
        // An insertion sorting network. Each comparator runs over all states, and no branch depends on a state.
        for bit_fields in &self.interchangeable_bit_fields {
            for sorted_count in 1..bit_fields.len() {
                for index in (0..sorted_count).rev() {
                    apply_comparator(
                        packed_states,
                        codec.layout.words_per_state,
                        bit_fields[index],
                        bit_fields[index + 1],
                    );
                }
            }
        }
    }

    fn rename_symbols(&self, packed_states: &mut [u64], codec: &StateCodec) {
        let mut state = Vec::new();
        let mut new_symbols = vec![None; self.class_indices.len()];
        let mut assigned_counts = vec![0; self.renamed_classes.len()];
        for packed_state in packed_states.chunks_exact_mut(codec.layout.words_per_state) {
            codec.decode(packed_state, &mut state);
            new_symbols.fill(None);
            assigned_counts.fill(0);
            for symbol in &mut state[..self.cell_count] {
                if let Some(&Some(class_index)) = self.class_indices.get(*symbol as usize) {
                    *symbol = *new_symbols[*symbol as usize].get_or_insert_with(|| {
                        assigned_counts[class_index] += 1;
                        self.renamed_classes[class_index][assigned_counts[class_index] - 1]
                    });
                }
            }
            codec.encode(&state, packed_state).expect("cell domains are closed under renaming within a class");
        }
    }
}

fn find_position_variable(symbol: u32, codec: &StateCodec) -> Option<VariableId> {
    codec
        .encodings
        .iter()
        .position(|encoding| matches!(encoding, VariableEncoding::Position { symbols, .. } if symbols.contains(symbol)))
}

vectorized! {
    /// In each of `packed_states`, stores the smaller of the two values in `low` and the larger in `high`.
    fn apply_comparator(packed_states: &mut [u64], words_per_state: usize, low: BitField, high: BitField) {
        let compare_and_swap = |packed_state: &mut [u64], low: BitField, high: BitField| {
            let first = low.get(packed_state);
            let second = high.get(packed_state);
            low.set(packed_state, first.min(second));
            high.set(packed_state, first.max(second));
        };
        match words_per_state {
            // A constant word index removes the bounds checks, so that the loop can be vectorized.
            1 => packed_states.iter_mut().for_each(|word| {
                let packed_state = std::slice::from_mut(word);
                compare_and_swap(packed_state, BitField { word_index: 0, ..low }, BitField { word_index: 0, ..high })
            }),
            _ => packed_states
                .chunks_exact_mut(words_per_state)
                .for_each(|packed_state| compare_and_swap(packed_state, low, high)),
        }
    }
}
