//! Chained hash tables for testing whether a sequence of letters is in a word list.
//!
//! A word is split into chunks of letters, and each chunk is read as an integer whose digits are the letters' value
//! indices. There is one hash table per chunk. The bucket in which a chunk is found identifies the whole prefix up to
//! that chunk, and becomes the most significant part of the next chunk's key.

use std::rc::Rc;
use std::sync::Arc;

use ecow::eco_format;

use crate::compile::circuit::{Circuit, HashTableId, build_hash_table, find_bucket};
use crate::lang::schema::StateSchema;
use crate::lang::value::{List, Value};

/// The exclusive upper bound on the value of a chunk. The remaining bits of a key can hold a bucket of any word list.
const CHUNK_VALUE_LIMIT: u64 = 1 << 36;

/// The positional encoding of letters as integers. The first letter of a chunk is the least significant digit.
#[derive(Clone, Copy)]
pub(super) struct ChunkEncoding {
    pub(super) radix: i64,
    pub(super) letters_per_chunk: usize,
}

impl ChunkEncoding {
    pub(super) fn new(schema: &StateSchema) -> Self {
        let radix = schema.alphabet.len().max(2) as u64;
        Self { radix: radix as i64, letters_per_chunk: CHUNK_VALUE_LIMIT.ilog(radix) as usize }
    }
}

/// The hash tables for the words of one length in one list.
pub(super) struct Dictionary {
    words: Arc<List>,
    word_len: usize,
    /// One table per chunk.
    pub(super) tables: Rc<[HashTableId]>,
}

impl Dictionary {
    /// Adds to `circuit` the tables for those of `words` that have `word_len` letters. `word_len` must be positive.
    pub(super) fn new(words: &Arc<List>, word_len: usize, schema: &StateSchema, circuit: &mut Circuit) -> Self {
        debug_assert!(word_len > 0);
        let ChunkEncoding { radix, letters_per_chunk } = ChunkEncoding::new(schema);
        let letters = encode_words(words, word_len, schema);
        let mut prefix_buckets = vec![0; letters.len() / word_len];
        let mut tables = Vec::new();
        for chunk_start in (0..word_len).step_by(letters_per_chunk) {
            let chunk_end = word_len.min(chunk_start + letters_per_chunk);
            let compute_key = |(word, &prefix_bucket): (&[u16], &i64)| {
                word[chunk_start..chunk_end].iter().rfold(prefix_bucket, |key, &digit| key * radix + i64::from(digit))
            };
            let keys: Vec<i64> = letters.chunks_exact(word_len).zip(&prefix_buckets).map(compute_key).collect();
            let table = build_hash_table(&keys);
            prefix_buckets = keys.iter().map(|&key| find_bucket(&table, key)).collect();
            tables.push(circuit.add_table(table));
        }
        Self { words: words.clone(), word_len, tables: tables.into() }
    }

    pub(super) fn is_valid_for(&self, words: &Arc<List>, word_len: usize) -> bool {
        self.word_len == word_len && Arc::ptr_eq(&self.words, words)
    }
}

/// Returns the concatenated value indices of the letters of `words`. Skips words that do not consist of exactly
/// `word_len` symbols of the alphabet.
fn encode_words(words: &List, word_len: usize, schema: &StateSchema) -> Vec<u16> {
    let mut symbol_by_character: Vec<Option<u16>> = Vec::new();
    for (name, symbol) in schema.alphabet.names().iter().zip(0..=u16::MAX) {
        if let Ok(character) = name.parse::<char>() {
            symbol_by_character.resize(symbol_by_character.len().max(character as usize + 1), None);
            symbol_by_character[character as usize] = Some(symbol);
        }
    }
    let mut letters = Vec::new();
    'words: for word in &words.items {
        let text = match word {
            Value::Text(text) => text,
            _ if let Some(number) = word.as_integer() => &eco_format!("{number}"),
            _ => continue,
        };
        let word_start = letters.len();
        for character in text.chars() {
            let Some(&Some(symbol)) = symbol_by_character.get(character as usize) else {
                letters.truncate(word_start);
                continue 'words;
            };
            letters.push(symbol);
        }
        if letters.len() != word_start + word_len {
            letters.truncate(word_start);
        }
    }
    letters
}
