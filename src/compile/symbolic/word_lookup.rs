//! Translates `join(symbols) in words` to lookups in the hash tables of a [`Dictionary`].

use std::rc::Rc;
use std::sync::Arc;

use super::dictionary::{ChunkEncoding, Dictionary};
use super::executor::SymbolicExecutor;
use super::failure::SymbolicResult;
use super::value::SymbolicValue;
use crate::compile::circuit::{HashTableId, Op, Wire};
use crate::lang::value::{List, Value};

impl SymbolicExecutor<'_> {
    /// Returns the condition that `symbols` spell one of `words`. Returns `None` if `symbols` is empty, one of them may
    /// not be a single character, or `words` contains an `alike` symbol.
    pub(super) fn test_word_membership(
        &mut self,
        symbols: &[SymbolicValue],
        words: &Arc<List>,
    ) -> SymbolicResult<Option<Wire>> {
        if symbols.is_empty() || !symbols.iter().all(|symbol| self.holds_for_all_values(symbol, is_single_character)) {
            return Ok(None);
        }
        if !self.schema.alphabet.alike_groups.is_empty()
            && words.items.iter().any(|word| matches!(word, Value::OpaqueSymbol(_)))
        {
            return Ok(None);
        }
        let encoding = ChunkEncoding::new(self.schema);
        let tables = self.get_or_build_tables(words, symbols.len())?;
        // Buckets count from 1, and a failed lookup yields 0. All keys after the first table include a positive
        // bucket, so all later lookups fail too.
        let mut bucket = Wire::FALSE;
        for (chunk, &table) in symbols.chunks(encoding.letters_per_chunk).zip(tables.iter()) {
            let key = self.build_chunk_key(chunk, bucket, encoding.radix)?;
            bucket = self.circuit.build_hash_lookup(key, table);
        }
        Ok(Some(self.circuit.build_less(Wire::FALSE, bucket)))
    }

    /// Returns the hash key of the letters in `chunk`, given the bucket of the letters before them.
    fn build_chunk_key(&mut self, chunk: &[SymbolicValue], prefix_bucket: Wire, radix: i64) -> SymbolicResult<Wire> {
        let alphabet = self.schema.alphabet.symbols();
        let mut symbolic_sum = Wire::FALSE;
        let mut constant_sum = 0;
        let mut weight = 1;
        for symbol in chunk {
            let weigh_letter = |letter: &Value| i64::from(alphabet.find_value_index(letter).unwrap_or(0)) * weight;
            if let SymbolicValue::Concrete(letter) = symbol {
                constant_sum += weigh_letter(letter);
            } else {
                let (index, letters) = self.lower_to_table(symbol)?;
                let term = self.build_lookup(index, |entry| weigh_letter(&letters[entry as usize]))?;
                symbolic_sum = self.build_arithmetic(Op::Add, symbolic_sum, term)?;
            }
            weight *= radix;
        }
        let constant_term = self.circuit.build_constant(constant_sum);
        let prefix_weight = self.circuit.build_constant(weight);
        let prefix_term = self.build_arithmetic(Op::Multiply, prefix_bucket, prefix_weight)?;
        // The constant is added last, so words that differ only in concrete letters share all other gates.
        let partial_key = self.build_arithmetic(Op::Add, symbolic_sum, prefix_term)?;
        self.build_arithmetic(Op::Add, partial_key, constant_term)
    }

    fn get_or_build_tables(&mut self, words: &Arc<List>, word_len: usize) -> SymbolicResult<Rc<[HashTableId]>> {
        if let Some(cached) = self.dictionaries.iter().find(|dictionary| dictionary.is_valid_for(words, word_len)) {
            return Ok(cached.tables.clone());
        }
        self.consume_fuel(words.items.len())?;
        let dictionary = Dictionary::new(words, word_len, self.schema, &mut self.circuit);
        let tables = dictionary.tables.clone();
        self.dictionaries.push(dictionary);
        Ok(tables)
    }
}

fn is_single_character(symbol: &Value) -> bool {
    match symbol {
        Value::Text(text) => text.chars().count() == 1,
        _ => matches!(symbol, Value::Int(0..=9)),
    }
}
