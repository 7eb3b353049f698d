//! Evaluates the declared symbols or infers them from states, and evaluates the `alike` groups.

use super::builder::{SchemaBuilder, iter_goal_states};
use super::constants::{require_list, require_symbol_list};
use crate::base::diagnostic::Result;
use crate::lang::definition::{Alias, BoardSize, BoardSpec, GoalSpec, StateSpec};
use crate::lang::resolve::{Phase, Resolver};
use crate::lang::schema::{Alphabet, StateSchema};
use crate::lang::syntax::Expr;
use crate::lang::value::Value;

/// Where the symbols of an alphabet come from.
#[derive(Clone, Copy, PartialEq)]
pub enum AlphabetSource {
    /// `board.symbols`.
    SymbolList,
    /// The start and the goals of the file.
    DeclaredStates,
    /// The states of the file and the states after overrides.
    EffectiveStates,
}

impl AlphabetSource {
    pub fn depends_on_overrides(self) -> bool {
        self == Self::EffectiveStates
    }
}

impl<'a> SchemaBuilder<'a> {
    /// Returns the alphabet without `alike` groups. `schema` must have its geometry.
    pub(super) fn infer_alphabet(self, board: &BoardSpec, schema: &StateSchema) -> Result<(Alphabet, AlphabetSource)> {
        let has_extra_symbols = self.definition.input.extra_symbols.is_some();
        if let Some(list) = &board.symbols {
            let mut symbols = self.evaluate_symbol_rows(list, schema, Phase::Geometry)?.concat();
            let listed_symbols = self.create_alphabet(symbols.clone(), board).with_case_aliases();
            if !has_extra_symbols {
                return Ok((listed_symbols, AlphabetSource::SymbolList));
            }
            let mut extra_symbols = self.collect_extra_symbols(&[], &listed_symbols, board, schema);
            sort_symbols(&mut extra_symbols, schema);
            symbols.extend(extra_symbols);
            return Ok((self.create_alphabet(symbols, board).with_case_aliases(), AlphabetSource::EffectiveStates));
        }

        let mut symbols = self.collect_declared_symbols(board, schema);
        if !symbols.is_empty() && !matches!(board.size, BoardSize::FromStart) && !has_extra_symbols {
            let alphabet = self.create_sorted_alphabet(symbols, board, schema).with_case_aliases();
            return Ok((alphabet, AlphabetSource::DeclaredStates));
        }

        // The effective start may add symbols. The effective goals may do so only if the file has none.
        let goals = if symbols.is_empty() { self.goals } else { &[] };
        let known_symbols = self.create_alphabet(symbols.clone(), board);
        let mut extra_symbols = self.collect_extra_symbols(goals, &known_symbols, board, schema);
        let blank_fallback = self.find_blank_fallback(&extra_symbols, &known_symbols, board, schema);
        extra_symbols.retain(|symbol| Some(symbol) != blank_fallback);
        symbols.extend(extra_symbols);
        let mut alphabet = self.create_sorted_alphabet(symbols, board, schema);
        if let (Some(spelling), Some(blank)) = (blank_fallback, alphabet.blank) {
            alphabet.add_alias(spelling, blank);
        }
        Ok((alphabet, AlphabetSource::EffectiveStates))
    }

    /// Returns the symbols that the effective start and `goals` add to `known_symbols`, and `input.extra_symbols` admits.
    fn collect_extra_symbols(
        self,
        goals: &'a [GoalSpec],
        known_symbols: &Alphabet,
        board: &BoardSpec,
        schema: &StateSchema,
    ) -> Vec<Value> {
        let states = self.start.into_iter().chain(iter_goal_states(goals));
        let mut symbols = self.collect_new_symbols(states, known_symbols, board, schema);
        if let Some(pattern) = &self.definition.input.extra_symbols {
            symbols.retain(|symbol| pattern.is_match(&schema.format_value(symbol)));
        }
        symbols
    }

    /// Returns the first of `input.blank_fallbacks` that is in `extra_symbols`, unless the start has a blank cell.
    fn find_blank_fallback(
        self,
        extra_symbols: &[Value],
        known_symbols: &Alphabet,
        board: &BoardSpec,
        schema: &StateSchema,
    ) -> Option<&'a Value> {
        let fallback = self.definition.input.blank_fallbacks.iter().find(|symbol| extra_symbols.contains(symbol))?;
        let StateSpec::Text(source) = self.start? else { return None };
        let tokens = self.tokenize_state(source, known_symbols, get_declared_cell_count(board, schema)).ok()?;
        let has_blank = tokens.cell_token_count() < schema.cell_count()
            || tokens.iter_cell_tokens().any(|token| known_symbols.parse_symbol(&token.text) == known_symbols.blank);
        (!has_blank).then_some(fallback)
    }

    /// Returns the symbols other than the blank in the start and the goals of the file, with duplicates.
    pub(super) fn collect_declared_symbols(self, board: &BoardSpec, schema: &StateSchema) -> Vec<Value> {
        let known_symbols = self.create_alphabet(Vec::new(), board);
        let mut symbols = self.collect_new_symbols(self.iter_declared_states(), &known_symbols, board, schema);
        for alias in &self.definition.input.aliases {
            for symbol in symbols.iter_mut().filter(|symbol| **symbol == alias.spelling) {
                *symbol = Value::from_text(&alias.symbol.text);
            }
        }
        symbols
    }

    /// Returns the symbols in `states` that are neither wildcards nor in `known_symbols`, with duplicates.
    ///
    /// Skips invalid states. Their errors are reported later if they are used.
    fn collect_new_symbols(
        self,
        states: impl Iterator<Item = &'a StateSpec>,
        known_symbols: &Alphabet,
        board: &BoardSpec,
        schema: &StateSchema,
    ) -> Vec<Value> {
        let cell_count = get_declared_cell_count(board, schema);
        let phase = if schema.cell_count() > 0 { Phase::Geometry } else { Phase::Params };
        let mut symbols = Vec::new();
        for state in states {
            match state {
                StateSpec::Text(source) => {
                    if let Ok(tokens) = self.tokenize_state(source, known_symbols, cell_count) {
                        symbols.extend(tokens.iter_cell_tokens().map(|token| Value::from_text(&token.text)));
                    }
                }
                StateSpec::Cells(list) => {
                    if let Ok(rows) = self.evaluate_symbol_rows(list, schema, phase) {
                        symbols.extend(rows.into_iter().flatten());
                    }
                }
            }
        }
        symbols.retain(|symbol| {
            let name = schema.format_value(symbol);
            name != "?" && known_symbols.parse_symbol(&name).is_none()
        });
        symbols
    }

    /// Evaluates `board.alike` to disjoint groups of symbols.
    ///
    /// A member that is not in the alphabet is an error, unless the alphabet depends on overrides: an overriding start
    /// need not contain every member.
    pub(super) fn evaluate_alike_groups(
        self,
        alike: &Expr,
        resolver: &mut Resolver,
        schema: &StateSchema,
        alphabet_source: AlphabetSource,
    ) -> Result<Vec<Vec<u32>>> {
        let value = resolver.evaluate_constant(alike)?;
        let mut seen_symbols = foldhash::HashSet::default();
        let mut groups = Vec::new();
        for members in require_list(&value, &alike.span, schema)? {
            let mut group = Vec::new();
            for member in require_symbol_list(&members, &alike.span, schema)? {
                let create_error =
                    |reason: &str| alike.span.create_error(format!("`{}` {reason}", schema.format_value(&member)));
                let Some(symbol) = schema.alphabet.symbols().find_value_index(&member) else {
                    if alphabet_source.depends_on_overrides() {
                        continue;
                    }
                    return Err(create_error("is not a symbol of this puzzle"));
                };
                if Some(symbol) == schema.alphabet.blank {
                    return Err(create_error("is the blank, which cannot be `alike`"));
                }
                if !seen_symbols.insert(symbol) {
                    return Err(create_error("is named twice in `alike`"));
                }
                group.push(symbol);
            }
            groups.push(group);
        }
        Ok(groups)
    }

    /// Creates the alphabet of `symbols` and the blank, with the aliases of `board.blank` and `input.aliases`.
    pub(super) fn create_alphabet(self, symbols: Vec<Value>, board: &BoardSpec) -> Alphabet {
        Alphabet::new(symbols, &board.blank).with_aliases(&self.definition.input.aliases)
    }

    /// Like [`Self::create_alphabet`], in the order of [`sort_symbols`].
    fn create_sorted_alphabet(self, mut symbols: Vec<Value>, board: &BoardSpec, schema: &StateSchema) -> Alphabet {
        symbols.extend(board.blank.first().cloned());
        sort_symbols(&mut symbols, schema);
        self.create_alphabet(symbols, board)
    }

    /// Fails if `input.aliases` has a key that is not a symbol of `alphabet`, or an alias that denotes another symbol.
    pub(super) fn check_aliases(self, alphabet: &Alphabet, schema: &StateSchema) -> Result<()> {
        for Alias { symbol: name, spelling } in &self.definition.input.aliases {
            let value = Value::from_text(&name.text);
            let Some(symbol) = alphabet.symbols().find_value_index(&value) else {
                // The range of numbered symbols usually depends on a parameter.
                if value.as_integer().is_some() && !self.definition.params.is_empty() {
                    continue;
                }
                let error = name.span.create_error(format!("`{}` is not a symbol of this puzzle", name.text));
                return Err(error.with_help("each key of `aliases` is a symbol, and its value lists the aliases"));
            };
            let spelling = schema.format_value(spelling);
            if alphabet.parse_symbol(&spelling) != Some(symbol) {
                return Err(name.span.create_error(format!("the alias `{spelling}` already denotes another symbol")));
            }
        }
        Ok(())
    }
}

/// Returns the cell count of `schema`, or `None` if it was measured from the start.
fn get_declared_cell_count(board: &BoardSpec, schema: &StateSchema) -> Option<usize> {
    (!matches!(board.size, BoardSize::FromStart)).then(|| schema.cell_count())
}

/// Sorts integers in numeric order before text in lexicographic order.
fn sort_symbols(symbols: &mut [Value], schema: &StateSchema) {
    symbols
        .sort_by_cached_key(|symbol| (symbol.as_integer().is_none(), symbol.as_integer(), schema.format_value(symbol)));
}
