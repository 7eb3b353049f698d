//! Formats a twisty puzzle as a human-readable puzzle file.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::selection::{MoveEntry, MoveSelection};
use super::twisty_puzzle::{Exclusion, Orbit, Piece, TwistyPuzzle};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::text::escape_control;

pub fn format_puzzle_file(puzzle: &TwistyPuzzle, selection: &MoveSelection) -> Result<String> {
    let orbits = &puzzle.orbits;
    let column_count = orbits.iter().map(Orbit::piece_count).max().unwrap_or(0);
    let row_count: usize = orbits.iter().map(|orbit| orbit.orientation_count).sum();
    input_limits::MAX_LIST_ITEMS.check_value(column_count * row_count)?;
    for orbit in orbits {
        check_orientation_moduli(orbit)?;
    }
    let prefixes = choose_symbol_prefixes(orbits);

    let mut file = String::new();
    if let Some(name) = &puzzle.name {
        file += &format!("name = {}\n\n", quote_string(name));
    }
    file += "# A column is a piece, with a sticker for each of its twists. The sets, from the top:\n";
    for (orbit, prefix) in orbits.iter().zip(&prefixes) {
        let name = escape_control(&orbit.name);
        let last_cell = orbit.first_cell + orbit.cell_count() - 1;
        file += &format!("#   {name}: cells {} to {last_cell}, symbols that begin with {prefix}\n", orbit.first_cell);
    }
    let solved_symbols = list_solved_symbols(orbits, &prefixes);
    file += &format!("goal = \"\"\"\n{}\"\"\"\n", format_state(&solved_symbols, orbits));
    file += &format_scrambles(puzzle, &solved_symbols);
    if !puzzle.exclusions.is_empty() {
        let conditions: Vec<_> =
            puzzle.exclusions.iter().map(|exclusion| format_exclusion(exclusion, orbits, &prefixes)).collect();
        file += &format!("legal = \"\"\"\n{}\n\"\"\"\n", conditions.join(" and\n"));
    }
    file += &format!("\n[board]\nshape = \"\"\"\n{}\"\"\"\n", format_shape(orbits, column_count));
    file += "\n[moves]\n# Every power of a move counts as one move.\n";
    file.extend(selection.searched.iter().map(format_move_entry));
    if !selection.input_only.is_empty() {
        file += "\n[notation]\n# These moves are accepted in scrambles, but not searched.\n";
        file.extend(selection.input_only.iter().map(format_move_entry));
    }
    Ok(file)
}

/// Pieces with equal labels share their symbols, so they must have equal orientation moduli.
fn check_orientation_moduli(orbit: &Orbit) -> Result<()> {
    let mut modulus_by_label = HashMap::default();
    for piece in &orbit.solved_pieces {
        let expected = *modulus_by_label.entry(piece.label).or_insert(piece.orientation_modulus);
        if piece.orientation_modulus != expected {
            return Err(Diagnostic::new(format!(
                "identical pieces of `{}` differ in their number of distinguishable twists: {expected} and {}",
                orbit.name, piece.orientation_modulus
            )));
        }
    }
    Ok(())
}

/// Returns the initial of each orbit's name if those are distinct ASCII letters, and otherwise `A`, `B`, and so on.
fn choose_symbol_prefixes(orbits: &[Orbit]) -> Vec<String> {
    let initials: Vec<char> =
        orbits.iter().filter_map(|orbit| orbit.name.chars().next().filter(char::is_ascii_alphabetic)).collect();
    if initials.iter().collect::<HashSet<_>>().len() == orbits.len() {
        return initials.iter().map(char::to_string).collect();
    }
    (0..orbits.len()).map(|index| format_letters(index).to_uppercase()).collect()
}

/// Returns a symbol such as `C3b`: the prefix, the label counted from 1, and the sticker unless orientation is ignored.
fn format_symbol(prefix: &str, piece: &Piece, sticker: usize) -> String {
    // A KPuzzle label may be `usize::MAX`.
    let mut symbol = format!("{prefix}{}", piece.label as u128 + 1);
    if piece.orientation_modulus > 1 {
        symbol += &format_letters((piece.orientation + sticker) % piece.orientation_modulus);
    }
    symbol
}

/// Returns the symbol of each cell in the solved state.
fn list_solved_symbols(orbits: &[Orbit], prefixes: &[String]) -> Vec<String> {
    let mut symbols = Vec::new();
    for (orbit, prefix) in orbits.iter().zip(prefixes) {
        for sticker in 0..orbit.orientation_count {
            symbols.extend(orbit.solved_pieces.iter().map(|piece| format_symbol(prefix, piece, sticker)));
        }
    }
    symbols
}

/// Formats `symbols`, one for each cell, as rows with aligned columns.
fn format_state(symbols: &[String], orbits: &[Orbit]) -> String {
    let width = symbols.iter().map(String::len).max().unwrap_or(0);
    let mut state = String::new();
    for orbit in orbits {
        for row in symbols[orbit.first_cell..][..orbit.cell_count()].chunks(orbit.piece_count()) {
            let padded_symbols: Vec<_> = row.iter().map(|symbol| format!("{symbol:width$}")).collect();
            state += padded_symbols.join(" ").trim_end();
            state.push('\n');
        }
    }
    state
}

/// Formats the first scramble as `start`, and each other one as a `start` that is commented out.
fn format_scrambles(puzzle: &TwistyPuzzle, solved_symbols: &[String]) -> String {
    let mut text = String::new();
    for (index, scramble) in puzzle.scrambles.iter().enumerate() {
        let symbols: Vec<_> = scramble.sources.iter().map(|&cell| solved_symbols[cell].clone()).collect();
        text += format!("# Scramble {}", escape_control(&scramble.name)).trim_end();
        if index == 0 {
            text += &format!("\nstart = \"\"\"\n{}\"\"\"\n", format_state(&symbols, &puzzle.orbits));
        } else {
            text += &format!("\n# start = \"{}\"\n", symbols.join(" "));
        }
    }
    text
}

/// Formats `board.shape`. The rows of an orbit with fewer than `column_count` pieces are padded with holes.
fn format_shape(orbits: &[Orbit], column_count: usize) -> String {
    let mut shape = String::new();
    for orbit in orbits {
        let cells = vec!["o"; orbit.piece_count()].join(" ");
        let holes = " .".repeat(column_count - orbit.piece_count());
        shape += &format!("{cells}{holes}\n").repeat(orbit.orientation_count);
    }
    shape
}

/// Formats a condition of `legal`. One cell suffices, because any sticker identifies the label of its piece.
fn format_exclusion(exclusion: &Exclusion, orbits: &[Orbit], prefixes: &[String]) -> String {
    let orbit = &orbits[exclusion.orbit_index];
    let prefix = &prefixes[exclusion.orbit_index];
    let mut symbols = BTreeSet::new();
    for piece in orbit.solved_pieces.iter().filter(|piece| exclusion.labels.contains(&piece.label)) {
        for sticker in 0..piece.orientation_modulus {
            symbols.insert(format!("'{}'", format_symbol(prefix, piece, sticker)));
        }
    }
    format!("board[{}] not in [{}]", orbit.get_cell(exclusion.position, 0), Vec::from_iter(symbols).join(", "))
}

fn format_move_entry(MoveEntry { name, permutation, has_powers }: &MoveEntry) -> String {
    let powers = if *has_powers { ", powers = true" } else { "" };
    format!("{} = {{ cycles = {:?}{powers} }}\n", format_key(name), permutation.compute_cycles())
}

fn format_key(name: &str) -> String {
    if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') { name.into() } else { quote_string(name) }
}

/// Formats `text` as a single-line TOML string without control characters. `toml_writer` is no substitute: it leaves
/// the C1 controls, U+0080 to U+009F, unescaped, and terminals interpret those.
fn quote_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        if c.is_control() || matches!(c, '"' | '\\') {
            quoted += &format!("\\u{:04x}", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted + "\""
}

/// Formats `index` in bijective base 26: `a` to `z`, then `aa`, and so on.
fn format_letters(index: usize) -> String {
    let mut letters = if index < 26 { String::new() } else { format_letters(index / 26 - 1) };
    letters.push(char::from(b'a' + (index % 26) as u8));
    letters
}
