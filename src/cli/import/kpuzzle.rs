//! Parses a KPuzzle definition, the JSON format of cubing.js.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::twisty_puzzle::{Move, Orbit, Piece, TwistyPuzzle};
use super::tws;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::permutation::Permutation;
use crate::base::unicode::normalize_text;
use crate::lang::syntax::SourceText;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Definition {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    #[serde(rename = "experimentalPuzzleDescription")]
    _description: Option<IgnoredAny>,
    name: Option<String>,
    orbits: Vec<OrbitDefinition>,
    default_pattern: IndexMap<String, Pattern>,
    moves: IndexMap<String, IndexMap<String, Transformation>>,
    #[serde(default)]
    derived_moves: IndexMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct OrbitDefinition {
    orbit_name: String,
    num_pieces: usize,
    num_orientations: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Pattern {
    pieces: Vec<usize>,
    orientation: Vec<usize>,
    /// For each piece, the number of distinguishable orientations; 0 means all of them.
    orientation_mod: Option<Vec<usize>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Transformation {
    permutation: Vec<usize>,
    orientation_delta: Vec<i64>,
}

/// Returns true if `name` denotes a rotation of the whole puzzle: `x`, `y2`, `z'`, or letters followed by `v`.
fn is_rotation(name: &str) -> bool {
    let axis = name.trim_end_matches(['2', '\'']).strip_suffix('v');
    tws::is_rotation(name) || axis.is_some_and(|axis| tws::is_rotation(&(axis.to_ascii_uppercase() + "v")))
}

pub fn parse_definition(source: &SourceText) -> Result<TwistyPuzzle> {
    let definition: Definition =
        serde_json::from_str(&source.text).map_err(|error| convert_json_error(source, &error))?;
    let mut puzzle = TwistyPuzzle { name: definition.name, ..TwistyPuzzle::default() };
    for OrbitDefinition { orbit_name, num_pieces, num_orientations } in &definition.orbits {
        puzzle.add_orbit(orbit_name, *num_pieces, *num_orientations, &find_name_span(source, orbit_name))?;
    }

    for (orbit_index, pattern) in resolve_orbits(source, &puzzle, &definition.default_pattern)? {
        let orbit = &mut puzzle.orbits[orbit_index];
        let Some(pieces) = convert_pattern(pattern, orbit) else {
            return Err(find_name_span(source, "defaultPattern").create_error(format!(
                "the pattern of `{}` needs {} pieces, with orientations below {2} and moduli that divide {2}",
                orbit.name,
                orbit.piece_count(),
                orbit.orientation_count
            )));
        };
        orbit.solved_pieces = pieces;
    }

    for (name, transformations) in &definition.moves {
        let span = find_name_span(source, name);
        let mut images: Vec<usize> = (0..puzzle.cell_count()).collect();
        for (orbit_index, transformation) in resolve_orbits(source, &puzzle, transformations)? {
            let Transformation { permutation, orientation_delta } = transformation;
            let orbit = &puzzle.orbits[orbit_index];
            let modulus = orbit.orientation_count as i64;
            let deltas: Vec<_> = orientation_delta.iter().map(|delta| delta.rem_euclid(modulus) as usize).collect();
            orbit
                .write_images(permutation, &deltas, &mut images)
                .map_err(|message| span.create_error(format!("in the move `{name}`, {message}")))?;
        }
        puzzle.add_move(create_move(name, Permutation::from_images(images)), &span)?;
    }

    let mut evaluator = puzzle.create_evaluator();
    for (name, text) in &definition.derived_moves {
        evaluator.add_sequence(name, SourceText::new(name, text));
    }
    // `moves` takes precedence over `derivedMoves`.
    for name in definition.derived_moves.keys().filter(|name| !definition.moves.contains_key(*name)) {
        let span = find_name_span(source, name);
        let permutation = evaluator
            .evaluate_move(name)
            .map_err(|error| span.create_error(format!("in the move `{name}`: {}", error.message())))?;
        puzzle.add_move(create_move(name, permutation), &span)?;
    }
    Ok(puzzle)
}

fn create_move(name: &str, permutation: Permutation) -> Move {
    Move { name: normalize_text(name).into(), permutation, is_default: !is_rotation(name) }
}

/// Returns `None` if a list in `pattern` has the wrong length for `orbit`, or an orientation or a modulus is invalid.
fn convert_pattern(pattern: &Pattern, orbit: &Orbit) -> Option<Vec<Piece>> {
    let piece_count = orbit.piece_count();
    let moduli = pattern.orientation_mod.clone().unwrap_or_else(|| vec![0; piece_count]);
    if [pattern.pieces.len(), pattern.orientation.len(), moduli.len()] != [piece_count; 3] {
        return None;
    }
    let mut pieces = Vec::with_capacity(piece_count);
    for ((&label, &orientation), modulus) in pattern.pieces.iter().zip(&pattern.orientation).zip(moduli) {
        let orientation_modulus = if modulus == 0 { orbit.orientation_count } else { modulus };
        if orientation >= orbit.orientation_count || !orbit.orientation_count.is_multiple_of(orientation_modulus) {
            return None;
        }
        pieces.push(Piece { label, orientation, orientation_modulus });
    }
    Some(pieces)
}

/// Returns the entries of `table` for the orbits of `puzzle`, each with the index of its orbit.
///
/// Other entries are ignored, as in cubing.js: a definition can drop an orbit by deleting only its declaration. If
/// `table` also lacks a declared orbit, such an entry is taken for a misspelling and is an error.
fn resolve_orbits<'a, T>(
    source: &SourceText,
    puzzle: &TwistyPuzzle,
    table: &'a IndexMap<String, T>,
) -> Result<Vec<(usize, &'a T)>> {
    let mut entries = Vec::new();
    let mut undeclared_name = None;
    for (name, value) in table {
        match puzzle.find_orbit(name) {
            Some(orbit_index) => entries.push((orbit_index, value)),
            None => undeclared_name = Some(name),
        }
    }
    if let Some(name) = undeclared_name
        && entries.len() < puzzle.orbits.len()
    {
        let error = find_name_span(source, name).create_error(format!("there is no orbit `{name}`"));
        return Err(error.with_suggestion(name, puzzle.orbits.iter().map(|orbit| &orbit.name)));
    }
    Ok(entries)
}

/// Returns the span of the first JSON string that equals `name`, or an empty span at offset 0 if there is none. This
/// approximates the location of an error, because deserialization discards spans.
fn find_name_span(source: &SourceText, name: &str) -> Span {
    let quoted_name = format!("\"{name}\"");
    match source.text.find(&quoted_name) {
        Some(offset) => source.get_span(offset..offset + quoted_name.len()),
        None => source.get_span(0..0),
    }
}

/// Replaces the line and column in the message of `error` with a span.
fn convert_json_error(source: &SourceText, error: &serde_json::Error) -> Diagnostic {
    let line_offset: usize = source.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = (line_offset + error.column().saturating_sub(1)).min(source.text.len());
    let full_message = error.to_string();
    let message = full_message.rsplit_once(" at line").map_or(&*full_message, |(message, _)| message);
    source.get_span(offset..offset).create_error(message)
}
