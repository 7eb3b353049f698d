//! Expresses a power of a move, such as `R3` or `B'`, as repetitions of a move that the puzzle has.

use foldhash::HashMap;

use crate::lang::instance::RuleSet;

/// A move name, and the number of times that the move is played.
pub(super) type Repetition = (String, u64);

pub(super) struct PowerTable<'a> {
    rules: &'a RuleSet,
    /// The index of the first rule with each constant name.
    rule_indices: HashMap<String, usize>,
    /// The inverses computed so far, by rule index.
    inverses: HashMap<usize, Option<Repetition>>,
}

impl<'a> PowerTable<'a> {
    pub(super) fn new(rules: &'a RuleSet) -> Self {
        let mut rule_indices = HashMap::default();
        for (index, rule) in rules.moves.iter().enumerate() {
            if let Some(name) = rule.get_constant_name() {
                rule_indices.entry(name).or_insert(index);
            }
        }
        Self { rules, rule_indices, inverses: HashMap::default() }
    }

    pub(super) fn iter_constant_names(&self) -> impl Iterator<Item = &str> {
        self.rule_indices.keys().map(String::as_str)
    }

    /// Returns the repetition that equals the move `name` raised to `exponent`.
    ///
    /// Returns `None` if `exponent` is negative and `name` is not a permutation with a constant name.
    pub(super) fn resolve_power(&mut self, name: &str, exponent: i64) -> Option<Repetition> {
        let rule_index = self.rule_indices.get(name).copied();
        if let Some(power) = rule_index.and_then(|index| self.find_declared_power(index, exponent)) {
            return Some(power);
        }
        if exponent >= 0 {
            return Some((name.into(), exponent.unsigned_abs()));
        }
        let rule_index = rule_index?;
        let inverse = self.inverses.entry(rule_index).or_insert_with(|| compute_inverse(self.rules, rule_index));
        let (inverse_name, count) = inverse.clone()?;
        Some((inverse_name, count.saturating_mul(exponent.unsigned_abs())))
    }

    /// Returns `None` unless the rule at `rule_index` is one of several that `powers` has generated.
    fn find_declared_power(&self, rule_index: usize, exponent: i64) -> Option<Repetition> {
        let moves = &self.rules.moves;
        let is_same_entry = |index: &usize| moves[*index].span.start() == moves[rule_index].span.start();
        let first_index = (0..=rule_index).rev().take_while(is_same_entry).last()?;
        let order = (first_index..moves.len()).take_while(is_same_entry).count() + 1;
        if order == 2 {
            return None;
        }
        let base_exponent = (rule_index - first_index + 1) * exponent.rem_euclid(order as i64) as usize % order;
        match base_exponent {
            0 => Some((moves[rule_index].get_constant_name()?, 0)),
            _ => Some((moves[first_index + base_exponent - 1].get_constant_name()?, 1)),
        }
    }
}

/// Returns the first move with the inverse permutation, or else the repetitions of the rule that make its inverse.
fn compute_inverse(rules: &RuleSet, rule_index: usize) -> Option<Repetition> {
    let cell_count = rules.schema.cell_count();
    let inverse = rules.moves[rule_index].get_permutation(cell_count)?.inverse();
    for rule in &rules.moves {
        if rule.get_permutation(cell_count).as_ref() == Some(&inverse)
            && let Some(name) = rule.get_constant_name()
        {
            return Some((name, 1));
        }
    }
    Some((rules.moves[rule_index].get_constant_name()?, inverse.compute_order() - 1))
}
