//! Detects the format of a definition and converts it.

use super::selection::select_moves;
use super::write::format_puzzle_file;
use super::{kpuzzle, tws};
use crate::base::diagnostic::Result;
use crate::lang::syntax::SourceText;

/// Returns the puzzle file for the `.tws` or KPuzzle definition in `source`.
///
/// The moves and powers in `selected_names` are searched. If it is empty, all moves are, except aliases and rotations of
/// the whole puzzle.
pub fn to_puzzle_file(source: &SourceText, selected_names: &[String]) -> Result<String> {
    let is_json = source.text.trim_start().starts_with(['{', '[']);
    let puzzle = if is_json { kpuzzle::parse_definition(source)? } else { tws::parse_definition(source)? };
    select_moves(&puzzle, selected_names)
        .and_then(|selection| format_puzzle_file(&puzzle, &selection))
        .map_err(|error| error.with_note(format!("in `{}`", source.span.file_name())))
}
