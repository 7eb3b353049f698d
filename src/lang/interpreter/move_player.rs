//! Plays single moves by name, and explains why a name cannot be played.

use std::ops::ControlFlow;

use ecow::EcoString;

use super::context::Interpreter;
use super::move_list::{MoveListParser, matches_template};
use super::moves::Move;
use super::outcome::RuleOutcome;
use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::monitor::ResourceMonitor;
use crate::base::permutation::Permutation;
use crate::base::text::truncate;
use crate::lang::instance::{Instance, RuleSet};
use crate::lang::schema::State;

pub enum ReplayError {
    /// A move of the puzzle that is inapplicable in the state reached.
    IllegalMove(Diagnostic),
    /// Text that names no move, an error in a rule, or an exceeded resource limit.
    Invalid(Diagnostic),
}

impl From<Diagnostic> for ReplayError {
    fn from(error: Diagnostic) -> Self {
        Self::Invalid(error)
    }
}

impl ReplayError {
    pub fn into_diagnostic(self) -> Diagnostic {
        let (Self::IllegalMove(diagnostic) | Self::Invalid(diagnostic)) = self;
        diagnostic
    }
}

pub(super) struct MovePlayer<'a> {
    rules: &'a RuleSet,
    pub(super) parser: MoveListParser<'a>,
    interpreter: Interpreter<'a>,
    state: State,
    /// The number of moves played so far.
    pub(super) move_count: usize,
    visit: &'a mut dyn FnMut(&Move),
}

impl<'a> MovePlayer<'a> {
    /// Starts in `state`. Calls `visit` after each move.
    pub(super) fn new(
        instance: &'a Instance,
        state: State,
        monitor: &'a ResourceMonitor,
        visit: &'a mut dyn FnMut(&Move),
    ) -> Self {
        let rules = &*instance.rules;
        let interpreter = Interpreter::new(instance, monitor);
        Self { rules, parser: MoveListParser::new(rules), interpreter, state, move_count: 0, visit }
    }

    /// Plays the applicable move whose name, followed by a delimiter, is the longest prefix of `text`.
    ///
    /// Returns the length of that prefix in bytes, or `None` if there is no such move.
    pub(super) fn play_delimited_name(&mut self, text: &str) -> Result<Option<usize>> {
        let mut longest_match: Option<(Move, usize)> = None;
        let keep_if_longer = |name: EcoString, successor: &[u32], cost| {
            if let Some(remainder) = self.parser.strip_name(text, &name)
                && let length = text.len() - remainder.len()
                && longest_match.as_ref().is_none_or(|(_, max_length)| length > *max_length)
            {
                longest_match = Some((Move { name, state: successor.to_vec(), cost }, length));
            }
            ControlFlow::Continue(())
        };
        let rule_indices = self.parser.find_candidate_rules(text).into_iter();
        self.interpreter.visit_moves(self.rules, rule_indices, &self.state, |_, _| true, keep_if_longer)?;
        let Some((matched_move, length)) = longest_match else { return Ok(None) };
        self.commit_move(matched_move);
        Ok(Some(length))
    }

    /// Returns the lengths of the prefixes of `word` that name an applicable move and that may end a name.
    pub(super) fn find_name_lengths(&mut self, word: &str) -> Result<Vec<usize>> {
        let mut lengths = Vec::new();
        let add_length = |name: EcoString, _: &[u32], _| {
            lengths.extend(self.parser.match_name_in_word(word, &name));
            ControlFlow::Continue(())
        };
        let rule_indices = self.parser.find_candidate_rules(word).into_iter();
        self.interpreter.visit_moves(self.rules, rule_indices, &self.state, |_, _| true, add_length)?;
        Ok(lengths)
    }

    /// Plays `permutation` as a move called `name`. Fails at `span` if the result is not `legal`.
    pub(super) fn play_permutation(
        &mut self,
        name: EcoString,
        permutation: &Permutation,
        cost: Cost,
        span: &Span,
    ) -> Result<(), ReplayError> {
        let mut state = self.state.clone();
        for (source, &target) in permutation.iter().enumerate() {
            state[target] = self.state[source];
        }
        if let Some(legal) = &self.rules.legal
            && !self.interpreter.evaluate_condition_in_state(legal, &state)?
        {
            let message = format!("{}: the result is not `legal`", self.describe_illegal_move(&name));
            return Err(ReplayError::IllegalMove(span.create_error(message).with_note(self.format_state_note())));
        }
        self.commit_move(Move { name, state, cost });
        Ok(())
    }

    /// Returns true if `name` could be the name of a move in some state.
    pub(super) fn is_possible_name(&self, name: &str) -> bool {
        let base_name = name.rsplit_once('#').map_or(name, |(base_name, _)| base_name);
        self.parser.find_candidate_rules(name).into_iter().any(|rule_index| {
            let template = &self.rules.moves[rule_index].name;
            matches_template(template, name) || matches_template(template, base_name)
        })
    }

    /// Explains why `name`, which is written at `span`, matches no applicable move.
    pub(super) fn diagnose_mismatch(&mut self, name: &str, span: &Span) -> Result<ReplayError> {
        if let Some((_, error)) = self.find_failed_precondition(name)? {
            return Ok(error);
        }
        let applicable_moves = self.interpreter.collect_moves(self.rules, &self.state, |_, _| true)?;
        let help = if applicable_moves.is_empty() {
            "no move is applicable in that state".into()
        } else {
            let names: Vec<_> = applicable_moves.into_iter().map(|applicable| applicable.name).collect();
            format!("the applicable moves are {}", truncate(&names.join(", ")))
        };
        let create_error = |message| span.create_error(message).with_note(self.format_state_note()).with_help(help);
        if self.is_possible_name(name) {
            Ok(ReplayError::IllegalMove(create_error(self.describe_illegal_move(name))))
        } else {
            Ok(ReplayError::Invalid(create_error(format!("this puzzle has no move `{name}`"))))
        }
    }

    /// Returns the name and the error of the first inapplicable move whose name, with a delimiter, starts `text`.
    pub(super) fn find_failed_precondition(&mut self, text: &str) -> Result<Option<(String, ReplayError)>> {
        let rules = self.rules;
        let rule_indices = self.parser.find_candidate_rules(text).into_iter();
        let mut first_match = None;
        self.interpreter.visit_rule_outcomes(
            rules,
            rule_indices,
            &self.state,
            &mut |interpreter, index, outcome| {
                let mut name = String::new();
                if let RuleOutcome::Inapplicable(failure) = outcome
                    && interpreter.append_move_name(&rules.moves[index], &mut name).is_ok()
                    && self.parser.strip_name(text, &name).is_some()
                {
                    first_match = Some((name, failure));
                    return Ok(ControlFlow::Break(()));
                }
                Ok(ControlFlow::Continue(()))
            },
        )?;
        let Some((name, failure)) = first_match else { return Ok(None) };
        let message = format!("{}: {}", self.describe_illegal_move(&name), failure.reason.describe(&rules.schema));
        let error = failure.span.create_error(message).with_note(self.format_state_note());
        Ok(Some((name, ReplayError::IllegalMove(error))))
    }

    fn commit_move(&mut self, played_move: Move) {
        (self.visit)(&played_move);
        self.state = played_move.state;
        self.move_count += 1;
    }

    fn describe_illegal_move(&self, name: &str) -> String {
        format!("move {}, `{name}`, cannot be played", self.move_count + 1)
    }

    fn format_state_note(&self) -> String {
        format!("in the state {}", truncate(&self.rules.schema.format_state(&self.state)))
    }
}
