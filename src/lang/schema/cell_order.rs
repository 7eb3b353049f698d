//! Reads cells in `input.order`, such as the facelets of a cube in the order URFDLB.

use super::lexer::Token;
use super::state_schema::{State, StateSchema};
use super::state_tokens::StateTokens;
use crate::lang::syntax::SourceText;

impl StateSchema {
    /// Returns the token of each cell if `tokens` can only be in `input.order`, and otherwise `None`.
    ///
    /// That is so for one line that uses an alias, and for a rectangle that does not have the shape of the board.
    pub(super) fn map_tokens_in_declared_order<'t>(&self, tokens: &'t StateTokens) -> Option<Vec<Option<&'t Token>>> {
        let order = self.get_declared_order()?;
        let is_in_declared_order = match tokens.grid_dimensions() {
            None => tokens.iter_cell_tokens().any(|token| self.is_alias(&token.text)),
            Some((row_count, column_count)) => {
                let board_rows = self.geometry.cells_by_row();
                row_count * column_count == self.cell_count()
                    && (row_count, column_count) != (board_rows.len(), board_rows[0].len())
            }
        };
        if !is_in_declared_order || tokens.cell_token_count() != self.cell_count() {
            return None;
        }
        let mut tokens_by_cell = vec![None; self.cell_count()];
        for (cell, token) in order.zip(tokens.iter_cell_tokens()) {
            tokens_by_cell[cell] = Some(token);
        }
        Some(tokens_by_cell)
    }

    /// Returns the state that `text` denotes in `input.order`, given the `state` that it denotes in index order.
    ///
    /// Returns `None` unless `text` can be read in both orders.
    pub fn reread_in_declared_order(&self, state: &State, text: &SourceText) -> Option<State> {
        let order = self.get_declared_order()?;
        let tokens = self.tokenize_state(text).ok()?;
        if tokens.grid_dimensions().is_some() || self.map_tokens_in_declared_order(&tokens).is_some() {
            return None;
        }
        let mut reordered = state.clone();
        for (cell, &symbol) in order.zip(state) {
            reordered[cell] = symbol;
        }
        Some(reordered)
    }

    /// Returns `None` if there is no `input.order`, or if it does not list as many cells as the board has.
    fn get_declared_order(&self) -> Option<impl Iterator<Item = usize>> {
        let faces = &self.input.pieces.as_ref()?.order.as_ref()?.faces;
        (faces.iter().map(Vec::len).sum::<usize>() == self.cell_count()).then(|| faces.iter().flatten().copied())
    }

    /// Returns true if `text` denotes a symbol and differs from its name by more than case.
    fn is_alias(&self, text: &str) -> bool {
        !self.alphabet.names().iter().any(|name| name.eq_ignore_ascii_case(text))
            && self.alphabet.parse_symbol(text).is_some()
    }
}
