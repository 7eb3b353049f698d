//! The format-independent representation of an imported puzzle.

use crate::base::diagnostic::{Result, Span};
use crate::base::input_limits;
use crate::base::permutation::{Permutation, is_bijection};
use crate::lang::notation::{NumberMode, SequenceEvaluator};

/// A move or a scramble counts as at least this many cells toward the size limit, which therefore bounds their number.
const MIN_CHARGED_CELLS: usize = 1000;

#[derive(Default)]
pub struct TwistyPuzzle {
    pub name: Option<String>,
    pub orbits: Vec<Orbit>,
    pub moves: Vec<Move>,
    pub exclusions: Vec<Exclusion>,
    pub scrambles: Vec<Scramble>,
}

pub struct Move {
    pub name: String,
    pub permutation: Permutation,
    /// Whether the move is searched if `--moves` is absent. False for aliases and for rotations of the whole puzzle.
    pub is_default: bool,
}

/// A named start.
pub struct Scramble {
    pub name: String,
    /// The cell of the solved state whose symbol each cell holds.
    pub sources: Permutation,
}

/// Pieces that can take each other's positions; a `Set` in twsearch.
///
/// Its cells form a grid with one row per orientation and one column per position.
pub struct Orbit {
    pub name: String,
    pub orientation_count: usize,
    pub first_cell: usize,
    /// The piece at each position in the solved state.
    pub solved_pieces: Vec<Piece>,
}

#[derive(Clone, Copy)]
pub struct Piece {
    /// Pieces with equal labels are identical.
    pub label: usize,
    pub orientation: usize,
    /// The number of distinguishable orientations. It divides the orbit's `orientation_count`.
    pub orientation_modulus: usize,
}

/// Forbids the pieces with any of `labels` at one position of an orbit.
pub struct Exclusion {
    pub orbit_index: usize,
    pub position: usize,
    pub labels: Vec<usize>,
}

impl Orbit {
    pub fn piece_count(&self) -> usize {
        self.solved_pieces.len()
    }

    pub fn cell_count(&self) -> usize {
        self.orientation_count * self.piece_count()
    }

    /// Returns the cell of a sticker of the piece at `position`. `sticker` is taken modulo the orientation count.
    pub fn get_cell(&self, position: usize, sticker: usize) -> usize {
        self.first_cell + sticker % self.orientation_count * self.piece_count() + position
    }

    /// Writes this orbit's part of a move to `images`, which maps each cell of the puzzle to its destination.
    ///
    /// Position `i` receives the piece at `sources[i]` and adds `orientation_deltas[i]` to its orientation. Returns an
    /// error message unless `sources` is a permutation of the positions and each position has a delta in range.
    pub fn write_images(
        &self,
        sources: &[usize],
        orientation_deltas: &[usize],
        images: &mut [usize],
    ) -> Result<(), String> {
        let Self { name, orientation_count, .. } = self;
        let piece_count = self.piece_count();
        if sources.len() != piece_count || !is_bijection(sources) {
            return Err(format!("the permutation must name each of the {piece_count} pieces of `{name}` once"));
        }
        if orientation_deltas.len() != piece_count || orientation_deltas.iter().any(|delta| delta >= orientation_count)
        {
            return Err(format!("`{name}` needs {piece_count} twists, each below {orientation_count}"));
        }
        for (position, (&source, &delta)) in sources.iter().zip(orientation_deltas).enumerate() {
            for sticker in 0..self.orientation_count {
                images[self.get_cell(source, sticker + delta)] = self.get_cell(position, sticker);
            }
        }
        Ok(())
    }
}

impl TwistyPuzzle {
    pub fn cell_count(&self) -> usize {
        self.orbits.last().map_or(0, |orbit| orbit.first_cell + orbit.cell_count())
    }

    /// Returns the index of the orbit called `name`.
    pub fn find_orbit(&self, name: &str) -> Option<usize> {
        self.orbits.iter().position(|orbit| orbit.name == name)
    }

    /// Adds an orbit whose pieces are distinct and in order. Errors are reported at `span`.
    pub fn add_orbit(&mut self, name: &str, piece_count: usize, orientation_count: usize, span: &Span) -> Result<()> {
        if self.find_orbit(name).is_some() {
            return Err(span.create_error(format!("the set `{name}` is defined twice")));
        }
        if piece_count == 0 || orientation_count == 0 {
            return Err(span.create_error(format!(
                "the set `{name}` has piece count {piece_count} and twist count {orientation_count}, but both must be \
                 at least 1"
            )));
        }
        let first_cell = self.cell_count();
        let total_cell_count = piece_count.saturating_mul(orientation_count).saturating_add(first_cell);
        input_limits::MAX_CELLS.check_value(total_cell_count).map_err(|error| error.with_span(span))?;
        let solved_pieces = (0..piece_count)
            .map(|label| Piece { label, orientation: 0, orientation_modulus: orientation_count })
            .collect();
        self.orbits.push(Orbit { name: name.into(), orientation_count, first_cell, solved_pieces });
        Ok(())
    }

    /// Errors are reported at `span`.
    pub fn add_move(&mut self, definition: Move, span: &Span) -> Result<()> {
        self.moves.push(definition);
        self.check_total_size(span)
    }

    /// Adds the state that `permutation` makes of the solved state. Fails at `span` if an exclusion forbids that state.
    pub fn add_scramble(&mut self, name: &str, permutation: &Permutation, span: &Span) -> Result<()> {
        let sources = permutation.inverse();
        for Exclusion { orbit_index, position, labels } in &self.exclusions {
            let orbit = &self.orbits[*orbit_index];
            let solved_position = (sources[orbit.get_cell(*position, 0)] - orbit.first_cell) % orbit.piece_count();
            if labels.contains(&orbit.solved_pieces[solved_position].label) {
                let message = format!("this scramble is `Illegal` at position {} of `{}`", position + 1, orbit.name);
                return Err(span.create_error(message));
            }
        }
        self.scrambles.push(Scramble { name: name.into(), sources });
        self.check_total_size(span)
    }

    /// Returns an evaluator of sequences of the moves that have been added so far.
    pub fn create_evaluator(&self) -> SequenceEvaluator {
        let mut evaluator = SequenceEvaluator::new(self.cell_count(), NumberMode::Splittable);
        for Move { name, permutation, .. } in &self.moves {
            evaluator.add_permutation(name, permutation.clone());
        }
        evaluator
    }

    fn check_total_size(&self, span: &Span) -> Result<()> {
        let size_per_entry = self.cell_count().max(self.exclusions.len()).max(MIN_CHARGED_CELLS);
        let total_size = (self.moves.len() + self.scrambles.len()) * size_per_entry;
        input_limits::MAX_LIST_ITEMS.check_value(total_size).map_err(|error| error.with_span(span))
    }
}
