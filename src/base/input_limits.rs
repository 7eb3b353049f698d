//! Static limits on the size of the input and of its evaluation. `docs/format.md` lists them for users.

use super::diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy)]
pub struct InputLimit {
    /// The largest accepted value.
    pub max: u64,
    /// The text that follows `max` in the error message.
    unit: &'static str,
    /// The name of the checked value in the error message. `None` omits the value, for limits that are checked against
    /// an estimate or a running count.
    quantity: Option<&'static str>,
}

pub const MAX_FILE_BYTES: InputLimit = InputLimit::new(64 << 20, "bytes in a file");
pub const MAX_CELLS: InputLimit = InputLimit::new(1 << 16, "cells").with_quantity("cell count");
pub const MAX_DECODED_CHARS: InputLimit = InputLimit::new(1 << 17, "characters after decoding run lengths");
pub const MAX_SYMBOLS: InputLimit = InputLimit::new(1 << 16, "symbols").with_quantity("symbol count");
pub const MAX_VARIABLES: InputLimit = InputLimit::new(1 << 16, "variables").with_quantity("variable count");
pub const MAX_DOMAIN_SIZE: InputLimit = InputLimit::new(1 << 32, "values of one variable").with_quantity("domain size");
pub const MAX_MOVE_COST: InputLimit = InputLimit::new(1 << 32, "as the cost of one move").with_quantity("value");
pub const MAX_LIST_ITEMS: InputLimit = InputLimit::new(10_000_000, "items in a list");
pub const MAX_NESTING_DEPTH: InputLimit = InputLimit::new(200, "levels of nesting");
/// Enforced by the `toml` crate. This constant only provides the error message.
pub const MAX_TOML_NESTING_DEPTH: InputLimit = InputLimit::new(80, "levels of nesting in TOML");
pub const MAX_CHAIN_OPERATORS: InputLimit = InputLimit::new(10_000, "operators in one chain");
pub const MAX_CHOICES: InputLimit = InputLimit::new(1_000_000, "choices from one state");
pub const MAX_RULE_STEPS: InputLimit = InputLimit::new(100_000_000, "steps of one rule");
pub const MAX_EXPANDED_MOVES: InputLimit = InputLimit::new(1_000_000, "moves and groups that repeats may add");
pub const MAX_PIECE_SYMBOLS: InputLimit = InputLimit::new(200, "symbols with `pieces`").with_quantity("symbol count");
pub const MAX_PIECE_STEPS: InputLimit = InputLimit::new(10_000_000, "steps to enumerate `pieces` and `rotations`");
pub const MAX_PERMUTATION_ORDER: InputLimit = InputLimit::new(1260, "as the order of a move with `powers`");

impl InputLimit {
    const fn new(max: u64, unit: &'static str) -> Self {
        Self { max, unit, quantity: None }
    }

    const fn with_quantity(self, quantity: &'static str) -> Self {
        Self { quantity: Some(quantity), ..self }
    }

    /// Fails if `value` exceeds `max` or does not fit in a `u64`. The error has no span.
    #[inline]
    pub fn check_value(self, value: impl TryInto<u64>) -> Result<()> {
        let value = value.try_into().unwrap_or(u64::MAX);
        if value <= self.max { Ok(()) } else { Err(self.create_error_with_value(value)) }
    }

    /// Creates the error for this limit, without the value that exceeded it.
    #[cold]
    pub fn create_error(self) -> Diagnostic {
        Diagnostic::new(format!("this exceeds the limit of {} {}", self.max, self.unit))
    }

    /// A `value` of `u64::MAX` is the result of saturation, so the message omits it.
    #[cold]
    fn create_error_with_value(self, value: u64) -> Diagnostic {
        match self.quantity {
            Some(quantity) if value < u64::MAX => {
                Diagnostic::new(format!("{quantity} {value} exceeds the limit of {} {}", self.max, self.unit))
            }
            _ => self.create_error(),
        }
    }
}
