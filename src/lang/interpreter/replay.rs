//! Plays a move sequence: names as `solve` prints them, or anything else that [`SequenceParser`] reads.

use std::ops::Range;

use ecow::eco_format;

use super::move_player::MovePlayer;
pub use super::move_player::ReplayError;
use super::moves::Move;
use super::powers::PowerTable;
use crate::base::cost::Cost;
use crate::base::diagnostic::Span;
use crate::base::input_limits;
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::{Instance, RuleSet};
use crate::lang::notation::{ALL_ENTRIES, NameIndex, NotationEntry};
use crate::lang::schema::State;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::{SequenceParser, Term, TermKind};

/// The expansion that each byte of a sequence adds to the limit, so that length alone never exceeds it.
const EXPANSION_PER_BYTE: u64 = 16;

/// The number of expanded moves and groups between two checks of the resource limits.
const POLL_INTERVAL: u64 = 1 << 12;

type ReplayResult = Result<(), ReplayError>;

impl Instance {
    /// Applies `moves` to `initial_state`. Returns the final state and the total cost.
    pub(crate) fn apply_moves(
        &self,
        initial_state: State,
        moves: &SourceText,
        monitor: &ResourceMonitor,
    ) -> Result<(State, Cost), ReplayError> {
        let mut final_state = initial_state.clone();
        let mut total_cost = 0;
        self.replay_moves(initial_state, moves, monitor, |applied| {
            final_state.clone_from(&applied.state);
            total_cost += applied.cost;
        })?;
        Ok((final_state, total_cost))
    }

    /// Applies `moves` to `state`, and calls `visit` after each of them.
    pub(crate) fn replay_moves(
        &self,
        state: State,
        moves: &SourceText,
        monitor: &ResourceMonitor,
        mut visit: impl FnMut(&Move),
    ) -> ReplayResult {
        let powers = PowerTable::new(&self.rules);
        let mut names = NameIndex::default();
        for name in powers.iter_constant_names() {
            names.add_name(name, 0);
        }
        for (index, name) in self.rules.notation.entries.keys().enumerate() {
            names.add_name(name, index + 1);
        }
        let mut replayer = Replayer {
            rules: &self.rules,
            player: MovePlayer::new(self, state, monitor, &mut visit),
            powers,
            names,
            monitor,
            expanded_length: 0,
            max_expanded_length: input_limits::MAX_EXPANDED_MOVES.max + EXPANSION_PER_BYTE * moves.text.len() as u64,
        };
        let result = replayer.play_sequence(moves);
        // A diagnosis ignores errors in move names, and one of them may have been an interruption.
        monitor.check_interruption()?;
        result
    }
}

/// The text to which the ranges of terms refer, and what they may use.
#[derive(Clone, Copy)]
struct Frame<'a> {
    source: &'a SourceText,
    /// The number of visible `[notation]` entries.
    scope: usize,
    /// The number of enclosing groups and entries.
    depth: usize,
}

struct Replayer<'a> {
    rules: &'a RuleSet,
    player: MovePlayer<'a>,
    powers: PowerTable<'a>,
    names: NameIndex,
    monitor: &'a ResourceMonitor<'a>,
    /// The number of moves and groups expanded so far.
    expanded_length: u64,
    max_expanded_length: u64,
}

impl Replayer<'_> {
    /// A delimited move name takes precedence over the grammar, so that names may contain any character.
    fn play_sequence(&mut self, source: &SourceText) -> ReplayResult {
        let mut parser = SequenceParser::new(source, self.rules.get_sequence_syntax());
        loop {
            let text = self.player.parser.skip_separators(parser.remaining_text());
            if text.is_empty() {
                return Ok(());
            }
            parser.offset = source.text.len() - text.len();
            if let Some(length) = self.player.play_delimited_name(text)? {
                parser.offset += length;
                continue;
            }
            if let Some((name, error)) = self.player.find_failed_precondition(text)?
                && !self.rules.notation.entries.contains_key(&name)
            {
                return Err(error);
            }
            if let Some(term) = parser.parse_next_term()? {
                self.check_expansion(term.compute_expanded_length(), &source.get_span(term.range.clone()))?;
                self.play_term(Frame { source, scope: ALL_ENTRIES, depth: 0 }, &term, 1)?;
            }
        }
    }

    /// Plays each of `terms` raised to `exponent`, in reverse order if that is negative.
    fn play_terms(&mut self, frame: Frame, terms: &[Term], exponent: i64) -> ReplayResult {
        for term in iter_directed(terms, exponent) {
            self.play_term(frame, term, exponent)?;
        }
        Ok(())
    }

    /// Plays `term` raised to `outer_exponent`.
    fn play_term(&mut self, frame: Frame, term: &Term, outer_exponent: i64) -> ReplayResult {
        let span = frame.source.get_span(term.range.clone());
        input_limits::MAX_NESTING_DEPTH.check_value(frame.depth).map_err(|error| error.with_span(&span))?;
        let TermKind::Group { operands, factors } = &term.kind else {
            return self.play_word_power(frame, term, outer_exponent, &span);
        };
        let exponent = term.exponent.saturating_mul(outer_exponent);
        let inner_frame = Frame { depth: frame.depth + 1, ..frame };
        self.repeat_action(exponent.unsigned_abs(), &span, |replayer| {
            for &(operand_index, sign) in iter_directed(factors, exponent) {
                replayer.play_terms(inner_frame, &operands[operand_index], sign * exponent.signum())?;
            }
            Ok(())
        })
    }

    /// Plays the word `term` raised to `exponent`.
    fn play_word_power(&mut self, frame: Frame, term: &Term, exponent: i64, span: &Span) -> ReplayResult {
        if exponent == 1 {
            return self.play_word(frame, term.range.clone(), term.exponent);
        }
        // A word that is played backward has no state in which to split it, so only constant names are recognized.
        let Some(mut powers) = self.names.split_word(frame.source, term.range.clone(), frame.scope)? else {
            if exponent < 0 {
                let word = &frame.source.text[term.range.clone()];
                return self.play_power(frame, word, exponent.saturating_mul(term.exponent), span);
            }
            return self.repeat_action(exponent.unsigned_abs(), span, |replayer| {
                replayer.play_word(frame, term.range.clone(), term.exponent)
            });
        };
        powers[0].exponent = powers[0].exponent.saturating_mul(term.exponent);
        if let [power] = &powers[..] {
            let name = &frame.source.text[power.name_range.clone()];
            return self.play_power(frame, name, power.exponent.saturating_mul(exponent), span);
        }
        self.repeat_action(exponent.unsigned_abs(), span, |replayer| {
            for power in iter_directed(&powers, exponent) {
                let name = &frame.source.text[power.name_range.clone()];
                replayer.play_power(frame, name, power.exponent.saturating_mul(exponent.signum()), span)?;
            }
            Ok(())
        })
    }

    /// Plays the names in `word`, each matched in the state that it is played in. `prefix_count` repeats the first.
    fn play_word(&mut self, frame: Frame, mut word: Range<usize>, mut prefix_count: i64) -> ReplayResult {
        let source = frame.source;
        while !word.is_empty() {
            let lengths = self.player.find_name_lengths(&source.text[word.clone()])?;
            let Some(power) = self.names.match_first_name(source, word.clone(), frame.scope, lengths)? else {
                return Err(self.diagnose_word(source, word)?);
            };
            if source.text[power.end..word.end].starts_with(char::is_whitespace) {
                // Where names contain spaces, this is a prefix of an unknown name.
                return Err(self.diagnose_word(source, word)?);
            }
            let exponent = power.exponent.saturating_mul(prefix_count);
            let span = source.get_span(word.start..power.end);
            self.play_power(frame, &source.text[power.name_range], exponent, &span)?;
            prefix_count = 1;
            word.start = power.end;
        }
        Ok(())
    }

    /// Explains why `word` does not start with the name of a move.
    fn diagnose_word(&mut self, source: &SourceText, word: Range<usize>) -> Result<ReplayError, ReplayError> {
        // A move name may contain a bracket, which ends a word.
        let mut name = self.player.parser.get_first_name(&source.text[word.start..]);
        let word_name = self.player.parser.get_first_name(&source.text[word.clone()]);
        if self.player.is_possible_name(word_name) || !self.player.is_possible_name(name) {
            name = word_name;
        }
        Ok(self.player.diagnose_mismatch(name, &source.get_span(word.start..word.start + name.len()))?)
    }

    /// Plays the move or the entry `name`, raised to `exponent`. `span` is its source text.
    fn play_power(&mut self, frame: Frame, name: &str, exponent: i64, span: &Span) -> ReplayResult {
        if !self.player.is_possible_name(name) {
            return match self.find_entry(frame, name) {
                Some(entry_index) => self.play_entry(frame, entry_index, exponent, span),
                None => Err(self.player.diagnose_mismatch(name, span)?),
            };
        }
        if let Some((name, count)) = self.powers.resolve_power(name, exponent) {
            return self.repeat_action(count, span, |replayer| replayer.play_name(frame, &name, span));
        }
        // By convention, a prime distinguishes a move from its inverse.
        let inverse_name = name.strip_suffix('\'').map_or_else(|| format!("{name}'"), String::from);
        self.repeat_action(exponent.unsigned_abs(), span, |replayer| {
            if replayer.player.play_delimited_name(&inverse_name)?.is_some() {
                return Ok(());
            }
            if let Some(entry_index) = replayer.find_entry(frame, name) {
                return replayer.play_entry(frame, entry_index, -1, span);
            }
            let error = span.create_error(format!("`{name}` cannot be inverted"));
            Err(error.with_note(format!("it has no `perm` or `cycles`, and no move `{inverse_name}` applies")).into())
        })
    }

    /// Plays the move `name` once. If it is inapplicable, plays the entry of the same name instead.
    fn play_name(&mut self, frame: Frame, name: &str, span: &Span) -> ReplayResult {
        if self.player.play_delimited_name(name)?.is_some() {
            return Ok(());
        }
        if let Some(entry_index) = self.find_entry(frame, name) {
            let previous_move_count = self.player.move_count;
            match self.play_entry(frame, entry_index, 1, span) {
                Err(ReplayError::IllegalMove(_)) if self.player.move_count == previous_move_count => {}
                result => return result,
            }
        }
        Err(self.player.diagnose_mismatch(name, span)?)
    }

    fn find_entry(&self, frame: Frame, name: &str) -> Option<usize> {
        self.rules.notation.entries.get_index_of(name).filter(|&index| index < frame.scope)
    }

    fn play_entry(&mut self, frame: Frame, entry_index: usize, exponent: i64, span: &Span) -> ReplayResult {
        let (name, entry) =
            self.rules.notation.entries.get_index(entry_index).expect("`find_entry` returned the index");
        match entry {
            NotationEntry::Permutation { permutation, cost, has_powers } => {
                let (step, count) =
                    if *has_powers { (exponent, 1) } else { (exponent.signum(), exponent.unsigned_abs()) };
                let power = permutation.pow(step);
                let cost = if power.is_identity() { 0 } else { *cost };
                let name = match step {
                    1 => name.into(),
                    -1 => eco_format!("{name}'"),
                    ..-1 => eco_format!("{name}{}'", step.unsigned_abs()),
                    _ => eco_format!("{name}{step}"),
                };
                self.repeat_action(count, span, |replayer| {
                    replayer.player.play_permutation(name.clone(), &power, cost, span)
                })
            }
            NotationEntry::Sequence { source, terms, is_commutative } => {
                let inner_frame = Frame { source, scope: entry_index, depth: frame.depth + 1 };
                if *is_commutative {
                    self.charge_expansion(span)?;
                    return self.play_terms(inner_frame, terms, exponent);
                }
                self.repeat_action(exponent.unsigned_abs(), span, |replayer| {
                    replayer.play_terms(inner_frame, terms, exponent.signum())
                })
            }
        }
    }

    /// Runs `action` `count` times. Fails at `span` before the first time if `count` exceeds the remaining expansion.
    fn repeat_action(
        &mut self,
        count: u64,
        span: &Span,
        mut action: impl FnMut(&mut Self) -> ReplayResult,
    ) -> ReplayResult {
        if count == 0 {
            return self.charge_expansion(span);
        }
        self.check_expansion(count, span)?;
        for _ in 0..count {
            self.charge_expansion(span)?;
            action(self)?;
        }
        Ok(())
    }

    fn charge_expansion(&mut self, span: &Span) -> ReplayResult {
        self.check_expansion(1, span)?;
        self.expanded_length += 1;
        if self.expanded_length.is_multiple_of(POLL_INTERVAL) {
            self.monitor.poll_evaluation()?;
        }
        Ok(())
    }

    /// Fails at `span` if `length` more moves and groups would exceed the limit.
    fn check_expansion(&self, length: u64, span: &Span) -> ReplayResult {
        if length > self.max_expanded_length - self.expanded_length {
            return Err(input_limits::MAX_EXPANDED_MOVES.create_error().with_span(span).into());
        }
        Ok(())
    }
}

/// Iterates over `items`, in reverse order if `exponent` is negative.
fn iter_directed<T>(items: &[T], exponent: i64) -> impl Iterator<Item = &T> {
    (0..items.len()).map(move |index| &items[if exponent < 0 { items.len() - 1 - index } else { index }])
}
