//! Resolves `[notation]`.

use std::slice;

use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostics, Result};
use crate::base::input_limits;
use crate::base::permutation::Permutation;
use crate::base::text::truncate;
use crate::lang::definition::{MoveSpec, NotationSpec};
use crate::lang::hir::{Rule, StatementKind};
use crate::lang::instance::RuleSet;
use crate::lang::interpreter::DEFAULT_MOVE_COST;
use crate::lang::notation::{ALL_ENTRIES, NameIndex, NotationEntry, NumberMode, SequenceEvaluator};
use crate::lang::resolve::Resolver;
use crate::lang::syntax::SourceText;
use crate::lang::syntax::sequence::{SequenceParser, Term, TermKind};

/// The longest sequence whose terms are tested for commutativity, which takes quadratic time.
const MAX_COMMUTING_TERMS: usize = 8;

/// Adds the valid entries of `specs` to `rules.notation`, and the errors of the others to `diagnostics`.
///
/// Returns an evaluator that knows the moves and the entries that are permutations.
pub(super) fn resolve_notation(
    specs: &[NotationSpec],
    rules: &mut RuleSet,
    resolver: &mut Resolver,
    diagnostics: &mut Diagnostics,
) -> SequenceEvaluator {
    let cell_count = rules.schema.cell_count();
    let mut evaluator = SequenceEvaluator::new(cell_count, NumberMode::Atomic);
    if specs.is_empty() {
        return evaluator;
    }
    let mut names = NameIndex::default();
    for rule in &rules.moves {
        let Some(name) = rule.get_constant_name() else { continue };
        names.add_name(&name, 0);
        if let Some(permutation) = rule.get_permutation(cell_count) {
            evaluator.add_permutation(&name, permutation);
        }
    }
    for spec in specs {
        let name = &spec.get_name().text;
        let entry = match spec {
            NotationSpec::Permutation(spec) => resolve_permutation(spec, resolver, cell_count),
            NotationSpec::Sequence(_, source) => resolve_sequence(source, rules, &names, &mut evaluator),
        };
        names.add_name(name, 0);
        let Some(entry) = diagnostics.record_error(entry) else { continue };
        let permutation = match &entry {
            NotationEntry::Permutation { permutation, .. } => Some(permutation.clone()),
            NotationEntry::Sequence { source, terms, .. } => evaluator.evaluate_terms(source, terms).ok(),
        };
        if let Some(permutation) = permutation {
            evaluator.add_permutation(name, permutation);
        }
        rules.notation.entries.insert(name.clone(), entry);
    }
    evaluator
}

fn resolve_permutation(spec: &MoveSpec, resolver: &mut Resolver, cell_count: usize) -> Result<NotationEntry> {
    let rule = resolver.resolve_move(spec)?.swap_remove(0);
    let permutation = rule.get_permutation(cell_count).expect("`perm` and `cycles` resolve to a permutation");
    Ok(NotationEntry::Permutation { permutation, cost: get_constant_cost(&rule)?, has_powers: spec.powers })
}

fn get_constant_cost(rule: &Rule) -> Result<Cost> {
    let StatementKind::Cost(expr) = &rule.body[0].kind else { return Ok(DEFAULT_MOVE_COST) };
    let cost = expr.as_constant().and_then(|value| Cost::try_from(value.as_integer()?).ok());
    let cost =
        cost.ok_or_else(|| expr.span.create_error("a `cost` in `[notation]` must be a constant of 0 or more"))?;
    input_limits::MAX_MOVE_COST.check_value(cost).map_err(|error| error.with_span(&expr.span))?;
    Ok(cost)
}

fn resolve_sequence(
    source: &SourceText,
    rules: &RuleSet,
    names: &NameIndex,
    evaluator: &mut SequenceEvaluator,
) -> Result<NotationEntry> {
    let terms = SequenceParser::new(source, rules.get_sequence_syntax()).parse_all()?;
    // A computed name is known only in a state.
    if rules.moves.iter().all(|rule| rule.get_constant_name().is_some()) {
        check_names(source, &terms, names)?;
    }
    let is_commutative = terms.len() <= 1 || are_commuting(source, &terms, evaluator);
    Ok(NotationEntry::Sequence { source: source.clone(), terms, is_commutative })
}

/// Fails at the first word of `terms` that does not consist of `names`.
fn check_names(source: &SourceText, terms: &[Term], names: &NameIndex) -> Result<()> {
    for term in terms {
        if let TermKind::Group { operands, .. } = &term.kind {
            for operand in operands {
                check_names(source, operand, names)?;
            }
        } else if names.split_word(source, term.range.clone(), ALL_ENTRIES)?.is_none() {
            let word = truncate(&source.text[term.range.clone()]);
            let error = source.get_span(term.range.clone()).create_error(format!("this puzzle has no move `{word}`"));
            return Err(error.with_help("an entry of `[notation]` can use `[moves]` and the entries above it"));
        }
    }
    Ok(())
}

/// Returns true if `terms` are permutations that commute pairwise.
fn are_commuting(source: &SourceText, terms: &[Term], evaluator: &mut SequenceEvaluator) -> bool {
    if terms.len() > MAX_COMMUTING_TERMS {
        return false;
    }
    let mut previous_permutations: Vec<Permutation> = Vec::new();
    for term in terms {
        let Ok(permutation) = evaluator.evaluate_terms(source, slice::from_ref(term)) else { return false };
        if previous_permutations.iter().any(|previous| previous.then(&permutation) != permutation.then(previous)) {
            return false;
        }
        previous_permutations.push(permutation);
    }
    true
}
