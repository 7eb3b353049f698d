//! Seed selection and a mutation fuzzer, for the randomized tests of all layers.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

const DEFAULT_FUZZ_SEED_COUNT: u64 = 3000;

/// The tokens that a mutation can insert, separated by spaces.
const DICTIONARY: &str = "( ) [ ] { } , ; : . .. ..< = == += ' \" \\ # / ? @ - + * % < not in if else for while let \
    0 1 7 99999999999999999999 4294967296 none \n \r \t \0 \u{1b} \u{feff} \u{a0} ， 猫 é End Set Move";

/// Returns `MINSTEPS_CASES` seeds (default `default_count`), starting at `MINSTEPS_SEED` (default 0).
pub fn select_seeds(default_count: u64) -> Range<u64> {
    let first_seed = read_integer_variable("MINSTEPS_SEED").unwrap_or(0);
    first_seed..first_seed + read_integer_variable("MINSTEPS_CASES").unwrap_or(default_count)
}

/// Returns the value of the environment variable `name`, or `None` if it is not set.
fn read_integer_variable(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} is {text:?}, but must be a nonnegative integer")))
}

/// For each seed, mutates a random sample of `corpus` and calls `check_input` with the index of the sample and the
/// mutated text. If that panics, reports the seed and the text.
///
/// A mutation replaces a short range with a dictionary token or with a short range of any sample.
pub fn run_fuzzer(corpus: &[String], check_input: impl Fn(usize, &str)) {
    let tokens: Vec<_> = DICTIONARY.split(' ').chain([" "]).collect();
    for seed in select_seeds(DEFAULT_FUZZ_SEED_COUNT) {
        let mut rng = Rng::with_seed(seed);
        let sample_index = rng.usize(..corpus.len());
        let mut text = corpus[sample_index].clone();
        for _ in 0..rng.usize(1..5) {
            let splice_source = &corpus[rng.usize(..corpus.len())];
            let replacement = if rng.bool() {
                tokens[rng.usize(..tokens.len())]
            } else {
                &splice_source[sample_byte_range(splice_source, &mut rng)]
            };
            text.replace_range(sample_byte_range(&text, &mut rng), replacement);
        }
        let result = catch_unwind(AssertUnwindSafe(|| check_input(sample_index, &text)));
        assert!(result.is_ok(), "MINSTEPS_SEED={seed}: {text:?}");
    }
}

/// Returns a range of 0, 1, 4 or 9 bytes of `text`, adjusted to character boundaries.
fn sample_byte_range(text: &str, rng: &mut Rng) -> Range<usize> {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    start..text.ceil_char_boundary(start + rng.usize(..4).pow(2))
}

/// Asserts that `error` can be rendered, and that it has the severity of an error.
#[track_caller]
pub fn assert_renders_as_error(error: impl ToString) {
    let text = error.to_string();
    assert!(text.starts_with("error: "), "expected an error message, found {text:?}");
}
