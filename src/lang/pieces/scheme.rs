//! Finds the color scheme of a state: the renaming of its symbols under which it has exactly the puzzle's pieces.

use smallvec::SmallVec;

use super::model::{PieceKind, PieceModel, Position};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::text::join_with_and;
use crate::lang::schema::Alphabet;

/// For each symbol of a state, the symbol of the solved state that it stands for.
pub(super) type Scheme = SmallVec<u32, 16>;

const UNASSIGNED: u32 = u32::MAX;

/// The positions of a state that hold no piece of the puzzle, or one too many of its kind.
#[derive(Default)]
struct Mismatches {
    count: usize,
    first_position_index: Option<usize>,
}

impl PieceModel {
    /// Returns the least number of positions with a wrong piece in `state` under any scheme.
    pub fn count_wrong_pieces(&self, state: &[u32]) -> usize {
        self.find_closest_scheme(state).1.count
    }

    pub fn has_valid_pieces(&self, state: &[u32]) -> bool {
        self.find_scheme(state).is_some()
    }

    /// Fails, without a span, unless `state` has each piece once in some scheme. It need not be solvable.
    pub fn check_pieces(&self, state: &[u32], alphabet: &Alphabet) -> Result<()> {
        if self.has_valid_pieces(state) {
            return Ok(());
        }
        let (scheme, mismatches) = self.find_closest_scheme(state);
        let Some(position_index) = mismatches.first_position_index else { return Ok(()) };
        let position = &self.positions[position_index];
        let symbols: Vec<_> = position.piece.cells.iter().map(|&cell| alphabet.get_name(state[cell])).collect();
        let description = format!("the start has `{}` at {}", symbols.join(" "), position.piece.name);
        let mut error = Diagnostic::new(match find_kind(position, state, &scheme) {
            None => format!("{description}, but no piece that fits there has those symbols in that order"),
            Some(kind) => {
                let has_kind = |other: &&Position| find_kind(other, state, &scheme) == Some(kind);
                let twin = self.positions.iter().find(has_kind).unwrap_or(position);
                format!("{description}, but that piece is also at {}", twin.piece.name)
            }
        });
        if let Some(counts) = self.describe_wrong_counts(state, &scheme, alphabet) {
            error = error.with_note(format!("it has {counts}"));
        }
        Err(error)
    }

    /// Returns a scheme under which `state` has each piece once. Prefers the identity.
    pub(super) fn find_scheme(&self, state: &[u32]) -> Option<Scheme> {
        let identity = self.create_identity_scheme();
        if self.find_mismatches(state, &identity).count == 0 {
            return Some(identity);
        }
        SchemeSearch::find_best_scheme(self, state, 1)
    }

    fn find_closest_scheme(&self, state: &[u32]) -> (Scheme, Mismatches) {
        let identity = self.create_identity_scheme();
        let mismatch_bound = self.find_mismatches(state, &identity).count;
        let scheme = SchemeSearch::find_best_scheme(self, state, mismatch_bound).unwrap_or(identity);
        let mismatches = self.find_mismatches(state, &scheme);
        (scheme, mismatches)
    }

    fn create_identity_scheme(&self) -> Scheme {
        (0..self.symbol_count as u32).collect()
    }

    fn find_mismatches(&self, state: &[u32], scheme: &[u32]) -> Mismatches {
        let mut remaining_counts: SmallVec<u32, 64> = self.kind_counts.iter().copied().collect();
        let mut mismatches = Mismatches::default();
        for (index, position) in self.positions.iter().enumerate() {
            match find_kind(position, state, scheme) {
                Some(kind) if remaining_counts[kind] > 0 => remaining_counts[kind] -= 1,
                _ => {
                    mismatches.count += 1;
                    mismatches.first_position_index.get_or_insert(index);
                }
            }
        }
        mismatches
    }

    /// Lists the symbols that `state` has more or less often than the solved state. Returns `None` if there are none.
    fn describe_wrong_counts(&self, state: &[u32], scheme: &[u32], alphabet: &Alphabet) -> Option<String> {
        let count_symbol = |cells: &[u32], symbol: u32| cells.iter().filter(|&&other| other == symbol).count();
        let mut descriptions = Vec::new();
        for (symbol, &solved_symbol) in (0..).zip(scheme) {
            let actual = count_symbol(&state[..self.solved.len()], symbol);
            let expected = count_symbol(&self.solved, if solved_symbol == UNASSIGNED { symbol } else { solved_symbol });
            if actual != expected {
                descriptions.push(format!("{actual} `{}` instead of {expected}", alphabet.get_name(symbol)));
            }
        }
        (!descriptions.is_empty()).then(|| join_with_and(descriptions))
    }
}

/// Returns the kind of the piece at `position` in `state`, or `None` if no piece can be there with those symbols.
fn find_kind(position: &Position, state: &[u32], scheme: &[u32]) -> Option<PieceKind> {
    let symbols: SmallVec<u32, 8> = position.piece.cells.iter().map(|&cell| scheme[state[cell] as usize]).collect();
    position.kinds_by_symbols.get(&symbols[..]).copied()
}

/// A branch-and-bound search that assigns symbols in the order in which the positions show them.
struct SchemeSearch<'a> {
    model: &'a PieceModel,
    state: &'a [u32],
    scheme: Scheme,
    best_scheme: Option<Scheme>,
    /// Only a scheme with fewer mismatches is accepted.
    mismatch_bound: usize,
    remaining_steps: u64,
}

impl<'a> SchemeSearch<'a> {
    /// Returns the scheme with the fewest mismatches, or `None` if none has fewer than `mismatch_bound`.
    fn find_best_scheme(model: &'a PieceModel, state: &'a [u32], mismatch_bound: usize) -> Option<Scheme> {
        let scheme = std::iter::repeat_n(UNASSIGNED, model.symbol_count).collect();
        let remaining_steps = input_limits::MAX_PIECE_STEPS.max;
        let mut search = Self { model, state, scheme, best_scheme: None, mismatch_bound, remaining_steps };
        search.extend_scheme(0, 0);
        search.best_scheme
    }

    /// `mismatch_count` of the positions before `first_index` hold no piece under `scheme`.
    fn extend_scheme(&mut self, first_index: usize, mut mismatch_count: usize) {
        let model = self.model;
        for (index, position) in model.positions.iter().enumerate().skip(first_index) {
            if mismatch_count >= self.mismatch_bound || self.remaining_steps == 0 {
                return;
            }
            self.remaining_steps -= 1;
            let mut symbols = position.piece.cells.iter().map(|&cell| self.state[cell] as usize);
            if let Some(symbol) = symbols.find(|&symbol| self.scheme[symbol] == UNASSIGNED) {
                for solved_symbol in 0..model.symbol_count as u32 {
                    if !self.scheme.contains(&solved_symbol) {
                        self.scheme[symbol] = solved_symbol;
                        self.extend_scheme(index, mismatch_count);
                        self.scheme[symbol] = UNASSIGNED;
                    }
                }
                return;
            }
            mismatch_count += usize::from(find_kind(position, self.state, &self.scheme).is_none());
        }
        self.remaining_steps = self.remaining_steps.saturating_sub(model.positions.len() as u64);
        let total_count = model.find_mismatches(self.state, &self.scheme).count;
        if total_count < self.mismatch_bound {
            self.mismatch_bound = total_count;
            self.best_scheme = Some(self.scheme.clone());
        }
    }
}
