//! Generates the named moves from a state, as users see them.

use std::ops::ControlFlow;

use ecow::EcoString;

use super::context::Interpreter;
use super::outcome::RuleOutcome;
use crate::base::cost::Cost;
use crate::base::diagnostic::Result;
use crate::lang::hir::Rule;
use crate::lang::instance::RuleSet;
use crate::lang::schema::State;
use crate::lang::syntax::TemplateSegment;
use crate::lang::syntax::sequence::{SequenceSyntax, WordSeparator};

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub name: EcoString,
    /// The successor state.
    pub state: State,
    pub cost: Cost,
}

impl Interpreter<'_> {
    /// Calls `visit` with the name, successor and cost of each move of the rules at `rule_indices`, in move order.
    ///
    /// Skips the moves whose successor and cost `filter` rejects. Moves with equal name, successor and cost are one
    /// move. Distinct moves with equal names are called `name`, `name#2` and so on, regardless of `filter`.
    pub fn visit_moves(
        &mut self,
        rules: &RuleSet,
        rule_indices: impl Iterator<Item = usize>,
        state: &[u32],
        mut filter: impl FnMut(&[u32], Cost) -> bool,
        mut visit: impl FnMut(EcoString, &[u32], Cost) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut name_table = std::mem::take(&mut self.move_names);
        name_table.clear();
        let result = self.visit_rule_outcomes(rules, rule_indices, state, &mut |interpreter, rule_index, outcome| {
            if let RuleOutcome::Inapplicable(_) = outcome {
                return Ok(ControlFlow::Continue(()));
            }
            interpreter.append_move_name(&rules.moves[rule_index], name_table.name_buffer())?;
            let successor = interpreter.state();
            let cost = interpreter.cost();
            name_table.push_move(successor, cost);
            if filter(successor, cost)
                && let Some(name) = name_table.disambiguate_last_name(successor.len())
            {
                return Ok(visit(name, successor, cost));
            }
            Ok(ControlFlow::Continue(()))
        });
        self.move_names = name_table;
        result
    }

    /// Returns the moves from `state` whose successor and cost `filter` accepts, in move order.
    pub fn collect_moves(
        &mut self,
        rules: &RuleSet,
        state: &[u32],
        filter: impl FnMut(&[u32], Cost) -> bool,
    ) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.visit_moves(rules, 0..rules.moves.len(), state, filter, |name, successor, cost| {
            moves.push(Move { name, state: successor.to_vec(), cost });
            ControlFlow::Continue(())
        })?;
        Ok(moves)
    }
}

impl RuleSet {
    pub fn get_sequence_syntax(&self) -> SequenceSyntax {
        let word_separator = match self.get_move_separator::<&str>(&[]) {
            ", " => WordSeparator::CommaOrNewline,
            _ => WordSeparator::WhitespaceOrComma,
        };
        SequenceSyntax { count_position: self.notation.count_position, word_separator }
    }

    /// Returns the separator to print between the move names in `names`.
    ///
    /// It is empty if all names are single characters, a comma if a name contains whitespace, and otherwise a space.
    pub fn get_move_separator<S: AsRef<str>>(&self, names: &[S]) -> &'static str {
        let is_single_character = |name: &str| name.chars().count() == 1;
        let has_single_character_name =
            |rule: &Rule| matches!(&rule.name[..], [TemplateSegment::Literal(name)] if is_single_character(name));
        if self.moves.iter().all(has_single_character_name)
            && names.iter().all(|name| is_single_character(name.as_ref()))
        {
            return "";
        }
        let has_whitespace = |name: &str| name.contains(char::is_whitespace);
        let mut segments = self.moves.iter().flat_map(|rule| &rule.name);
        if segments.any(|segment| matches!(segment, TemplateSegment::Literal(text) if has_whitespace(text)))
            || names.iter().any(|name| has_whitespace(name.as_ref()))
        {
            return ", ";
        }
        " "
    }
}
