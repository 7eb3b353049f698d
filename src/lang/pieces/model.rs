//! Computes the contents that the moves can bring to the position of each piece.

use foldhash::{HashMap, HashSet};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::permutation::Permutation;
use crate::lang::schema::State;

/// Identifies the pieces that are interchangeable: those with equal symbols in one orbit.
pub(super) type PieceKind = usize;

pub struct Piece {
    /// Describes the position in messages.
    pub name: String,
    pub cells: Vec<usize>,
}

pub(super) struct Position {
    pub piece: Piece,
    /// Each list of symbols that moves can bring to `piece.cells` from the solved state.
    pub kinds_by_symbols: HashMap<Vec<u32>, PieceKind>,
}

pub struct PieceModel {
    /// The cells of the solved state.
    pub(super) solved: State,
    pub(super) symbol_count: usize,
    /// Covers all cells. The most constrained positions come first.
    pub(super) positions: Vec<Position>,
    /// The number of pieces of each kind.
    pub(super) kind_counts: Vec<u32>,
    /// For each piece that no move displaces, its cells in each order that moves can give them. The identity is first.
    pub(super) stationary_pieces: Vec<Vec<Vec<usize>>>,
    /// All rotations of the whole puzzle.
    pub(super) rotations: Vec<Permutation>,
}

impl PieceModel {
    /// `pieces` must partition the cells of `solved`, whose symbols are below `symbol_count`. `rotations` generate the
    /// rotations of the whole puzzle. Fails, without a span, if one of `moves` splits a piece.
    pub fn new(
        pieces: Vec<Piece>,
        solved: State,
        symbol_count: usize,
        moves: &[Permutation],
        rotations: &[Permutation],
    ) -> Result<Self> {
        let mut piece_indices = vec![0; solved.len()];
        for (index, piece) in pieces.iter().enumerate() {
            for &cell in &piece.cells {
                piece_indices[cell] = index;
            }
        }
        let mut step_count = 0;
        let mut kinds: HashMap<(usize, Vec<u32>), PieceKind> = HashMap::default();
        let mut kind_counts = Vec::new();
        let mut positions = Vec::new();
        let mut stationary_pieces = Vec::new();
        for piece in pieces {
            let placements = compute_orbit(piece.cells.clone(), moves, &mut step_count)?;
            let orbit_id = placements.iter().flatten().copied().min().unwrap_or_default();
            let mut kinds_by_symbols = HashMap::default();
            for cells in &placements {
                if cells.iter().any(|&cell| piece_indices[cell] != piece_indices[cells[0]]) {
                    return Err(Diagnostic::new(format!(
                        "the moves take the cells of {} to several pieces",
                        piece.name
                    )));
                }
                let symbols: Vec<_> = cells.iter().map(|&cell| solved[cell]).collect();
                let mut sorted_symbols = symbols.clone();
                sorted_symbols.sort_unstable();
                let kind = *kinds.entry((orbit_id, sorted_symbols)).or_insert(kind_counts.len());
                kind_counts.resize(kinds.len(), 0);
                if *cells == piece.cells {
                    kind_counts[kind] += 1;
                }
                kinds_by_symbols.insert(symbols, kind);
            }
            if placements.iter().all(|cells| piece_indices[cells[0]] == piece_indices[piece.cells[0]]) {
                stationary_pieces.push(placements);
            }
            positions.push(Position { piece, kinds_by_symbols });
        }
        positions.sort_by_key(|position| position.kinds_by_symbols.len());

        let rotation_images = compute_orbit((0..solved.len()).collect(), rotations, &mut step_count)?;
        let rotations = rotation_images.into_iter().map(Permutation::from_images).collect();
        Ok(Self { solved, symbol_count, positions, kind_counts, stationary_pieces, rotations })
    }
}

/// Returns the images of the list `cells` under all products of `generators`, starting with `cells` itself.
///
/// Adds the number of mapped cells to `step_count`, and fails if that exceeds its limit.
fn compute_orbit(cells: Vec<usize>, generators: &[Permutation], step_count: &mut usize) -> Result<Vec<Vec<usize>>> {
    let mut seen_lists = HashSet::from_iter([cells.clone()]);
    let mut orbit = vec![cells];
    let mut index = 0;
    while index < orbit.len() {
        for generator in generators {
            let images: Vec<_> = orbit[index].iter().map(|&cell| generator[cell]).collect();
            *step_count += images.len();
            input_limits::MAX_PIECE_STEPS.check_value(*step_count)?;
            if !seen_lists.contains(&images) {
                seen_lists.insert(images.clone());
                orbit.push(images);
            }
        }
        index += 1;
    }
    Ok(orbit)
}
