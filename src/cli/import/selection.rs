//! Divides the moves of a puzzle into those that are searched and those that are only accepted as input.

use foldhash::{HashMap, HashSet};

use super::twisty_puzzle::{Move, TwistyPuzzle};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::permutation::Permutation;
use crate::base::text::truncate;
use crate::base::unicode::normalize_text;
use crate::lang::definition::is_valid_notation_name;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::parse_exponent;

/// An entry of `[moves]` or `[notation]`.
pub struct MoveEntry {
    pub name: String,
    pub permutation: Permutation,
    pub has_powers: bool,
}

pub struct MoveSelection {
    /// The entries of `[moves]`. None is the identity or a power of an earlier one.
    pub searched: Vec<MoveEntry>,
    /// The entries of `[notation]`.
    pub input_only: Vec<MoveEntry>,
}

/// A move of the definition raised to an exponent, as in `F2`.
#[derive(Clone, Copy)]
struct Power {
    move_index: usize,
    exponent: i64,
}

struct Selector<'a> {
    moves: &'a [Move],
    /// The index of the first move with each name.
    move_indices: HashMap<&'a str, usize>,
    searched: Vec<MoveEntry>,
    /// The identity and every power of the entries in `searched`.
    searched_permutations: HashSet<Permutation>,
}

/// Searches the moves and powers in `selected_names`. If that is empty, searches the moves with `is_default`.
pub fn select_moves(puzzle: &TwistyPuzzle, selected_names: &[String]) -> Result<MoveSelection> {
    let mut selector = Selector::new(puzzle);
    let powers = if selected_names.is_empty() {
        selector.list_default_powers()
    } else {
        selector.resolve_names(selected_names)?
    };
    for power in powers {
        selector.add_power(power).map_err(|error| {
            let name = &puzzle.moves[power.move_index].name;
            Diagnostic::new(format!("cannot import the move `{name}`: {}", error.message()))
                .with_help("`--moves` can leave it out")
        })?;
    }
    if selector.searched.is_empty() {
        return Err(Diagnostic::new("this definition has no move that changes anything"));
    }
    let input_only = selector.list_input_only_entries();
    Ok(MoveSelection { searched: selector.searched, input_only })
}

impl<'a> Selector<'a> {
    fn new(puzzle: &'a TwistyPuzzle) -> Self {
        let mut move_indices = HashMap::default();
        for (index, definition) in puzzle.moves.iter().enumerate() {
            move_indices.entry(definition.name.as_str()).or_insert(index);
        }
        let searched_permutations = HashSet::from_iter([Permutation::identity(puzzle.cell_count())]);
        Self { moves: &puzzle.moves, move_indices, searched: Vec::new(), searched_permutations }
    }

    /// Omits a move such as `R2` if the definition also has `R`, whose powers include it.
    fn list_default_powers(&self) -> Vec<Power> {
        let mut powers = Vec::new();
        for (move_index, definition) in self.moves.iter().enumerate() {
            if definition.is_default && !self.find_base(definition).is_some_and(|base| base.is_default) {
                powers.push(Power { move_index, exponent: 1 });
            }
        }
        powers
    }

    /// Returns the powers that `names` denote, in the order of the definition.
    fn resolve_names(&self, names: &[String]) -> Result<Vec<Power>> {
        let mut powers = Vec::new();
        for name in names {
            let name = normalize_text(name.trim());
            let exact_match = self.move_indices.get(&*name).map(|&move_index| Power { move_index, exponent: 1 });
            let Some(power) = exact_match.or_else(|| self.parse_power(&name)) else {
                let move_names: Vec<_> = self.moves.iter().map(|definition| definition.name.as_str()).collect();
                let help = format!("the moves are {}", truncate(&move_names.join(", ")));
                return Err(Diagnostic::new(format!("there is no move `{name}`")).with_help(help));
            };
            powers.push(power);
        }
        powers.sort_by_key(|power| (power.move_index, power.exponent.unsigned_abs(), power.exponent < 0));
        Ok(powers)
    }

    /// Splits `name` into the longest name of a move and a nonempty exponent, such as `2'`.
    fn parse_power(&self, name: &str) -> Option<Power> {
        /// A prime and the digits of an `i64`.
        const MAX_EXPONENT_CHARS: usize = 20;
        let source = SourceText::new("", name);
        for (offset, _) in source.text.char_indices().rev().take(MAX_EXPONENT_CHARS) {
            if let Some(&move_index) = self.move_indices.get(&source.text[..offset])
                && let Ok((exponent, length)) = parse_exponent(&source, offset..source.text.len())
                && offset + length == source.text.len()
            {
                return Some(Power { move_index, exponent });
            }
        }
        None
    }

    /// Returns the move of which `definition` is a power both by name and by effect, as `R2` is of `R`.
    fn find_base(&self, definition: &Move) -> Option<&'a Move> {
        let Power { move_index, exponent } = self.parse_power(&definition.name)?;
        let base = &self.moves[move_index];
        (base.permutation.pow(exponent) == definition.permutation).then_some(base)
    }

    /// Adds `power` and its own powers to the searched moves, unless they are present.
    fn add_power(&mut self, Power { move_index, exponent }: Power) -> Result<()> {
        let Move { name, permutation: base, .. } = &self.moves[move_index];
        if name.trim().is_empty() {
            return Err(Diagnostic::new("its name is blank"));
        }
        if name.contains(['{', '}']) {
            return Err(Diagnostic::new("its name contains a brace"));
        }
        if self.move_indices[name.as_str()] != move_index {
            return Err(Diagnostic::new("its name is used twice"));
        }
        if self.searched_permutations.contains(&base.pow(exponent)) {
            return Ok(());
        }
        let order = base.compute_order();
        input_limits::MAX_PERMUTATION_ORDER.check_value(order)?;
        let order = order as i64;
        let step = exponent.rem_euclid(order);
        if step == 1 {
            self.searched.push(MoveEntry { name: name.clone(), permutation: base.clone(), has_powers: true });
        }
        let multiples = (1..order).map(|factor| factor * step % order);
        for multiple in multiples.take_while(|&multiple| multiple != 0) {
            input_limits::MAX_LIST_ITEMS.check_value(self.searched_permutations.len() * base.len())?;
            let permutation = base.pow(multiple);
            // `powers` would call the square of `F2` `F22`, so each multiple is an entry of its own.
            if self.searched_permutations.insert(permutation.clone()) && step != 1 {
                let name = format_power_name(name, multiple, order);
                self.searched.push(MoveEntry { name, permutation, has_powers: false });
            }
        }
        Ok(())
    }

    /// Returns the moves that are not searched, except those that the sequence parser derives or cannot read.
    fn list_input_only_entries(&self) -> Vec<MoveEntry> {
        let mut names: HashSet<&str> = self.searched.iter().map(|entry| entry.name.as_str()).collect();
        let mut entries = Vec::new();
        for definition in self.moves {
            let Move { name, permutation, .. } = definition;
            if is_valid_notation_name(name) && self.find_base(definition).is_none() && names.insert(name) {
                let has_powers = permutation.compute_order() <= input_limits::MAX_PERMUTATION_ORDER.max;
                entries.push(MoveEntry { name: name.clone(), permutation: permutation.clone(), has_powers });
            }
        }
        entries
    }
}

/// Names the power `exponent`, in `1..order`, of the move `name` by the shorter direction: `X`, `X2`, `X2'` or `X'`.
fn format_power_name(name: &str, exponent: i64, order: i64) -> String {
    let (count, prime) = if order - exponent < exponent { (order - exponent, "'") } else { (exponent, "") };
    if count == 1 { format!("{name}{prime}") } else { format!("{name}{count}{prime}") }
}
