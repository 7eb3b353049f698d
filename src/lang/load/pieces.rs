//! Resolves `input.pieces`, `input.rotations` and `input.order`.

use crate::base::diagnostic::{Result, Span};
use crate::base::input_limits;
use crate::base::permutation::Permutation;
use crate::lang::definition::{GoalSpec, PiecesSpec};
use crate::lang::instance::RuleSet;
use crate::lang::notation::SequenceEvaluator;
use crate::lang::pieces::{Piece, PieceModel};
use crate::lang::schema::{State, StateKind, StateSchema};
use crate::lang::schema_builder::SchemaBuilder;

/// `evaluator` must know the moves of `rules` and its `[notation]`.
pub(super) fn resolve_pieces(
    spec: &PiecesSpec,
    builder: SchemaBuilder,
    rules: &RuleSet,
    evaluator: &mut SequenceEvaluator,
) -> Result<PieceModel> {
    let schema = &rules.schema;
    let symbol_count = schema.alphabet.len();
    input_limits::MAX_PIECE_SYMBOLS.check_value(symbol_count).map_err(|error| error.with_span(&spec.span))?;
    if !schema.alphabet.alike_groups.is_empty() {
        return Err(spec.span.create_error("`pieces` cannot be combined with `alike`"));
    }
    if let Some(order) = &spec.order
        && order.faces.iter().map(Vec::len).sum::<usize>() != schema.cell_count()
    {
        return Err(order
            .span
            .create_error(format!("`order` must list each of the {} cells once", schema.cell_count())));
    }
    let moves = collect_move_permutations(rules)?;
    let mut rotations = Vec::new();
    for name in &spec.rotations {
        rotations.push(
            evaluator
                .evaluate_move(&name.text)
                .map_err(|_| name.span.create_error(format!("`{}` is not a permutation in `[notation]`", name.text)))?,
        );
    }
    let pieces = partition_cells(spec, schema.cell_count())?;
    let solved = parse_solved_state(builder, schema, &spec.span)?;
    PieceModel::new(pieces, solved, symbol_count, &moves, &rotations).map_err(|error| error.with_span(&spec.span))
}

/// Returns the permutation of each entry of `[moves]`, without its higher powers.
fn collect_move_permutations(rules: &RuleSet) -> Result<Vec<Permutation>> {
    let mut permutations = Vec::new();
    for powers in rules.moves.chunk_by(|left, right| left.span.start() == right.span.start()) {
        let Some(permutation) = powers[0].get_permutation(rules.schema.cell_count()) else {
            return Err(powers[0].span.create_error("with `input.pieces`, every move needs `perm` or `cycles`"));
        };
        permutations.push(permutation);
    }
    Ok(permutations)
}

/// Returns the pieces of `spec`, and one piece for each cell that it omits.
fn partition_cells(spec: &PiecesSpec, cell_count: usize) -> Result<Vec<Piece>> {
    let mut is_listed = vec![false; cell_count];
    let mut pieces = Vec::new();
    for (name, cells) in &spec.cells_by_name {
        for &cell in cells {
            match is_listed.get(cell) {
                None => return Err(name.span.create_error(format!("there is no cell {cell}"))),
                Some(true) => return Err(name.span.create_error(format!("cell {cell} occurs twice in `pieces`"))),
                Some(false) => is_listed[cell] = true,
            }
        }
        pieces.push(Piece { name: format!("`{}`", name.text), cells: cells.clone() });
    }
    for cell in (0..cell_count).filter(|&cell| !is_listed[cell]) {
        pieces.push(Piece { name: format!("cell {cell}"), cells: vec![cell] });
    }
    Ok(pieces)
}

/// Returns the cells of the first goal of the file. Fails at `span` unless it specifies all of them.
fn parse_solved_state(builder: SchemaBuilder, schema: &StateSchema, span: &Span) -> Result<State> {
    if let Some(GoalSpec::State(goal)) = builder.definition.goals.first() {
        let slots = builder.parse_state(goal, schema, StateKind::Goal)?;
        if let Some(cells) = slots.into_iter().take(schema.cell_count()).collect() {
            return Ok(cells);
        }
    }
    Err(span.create_error("`pieces` needs a `goal` in the file that gives every cell"))
}
