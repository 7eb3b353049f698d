//! Verifies a [`Certificate`] against the actions of a task.
//!
//! The checker calls no analysis and no prover. It trusts only the actions, products of permutations and the
//! membership test of a stabilizer chain, so an error in an invariant, an orbit or a piece costs a proof and never
//! gives a wrong answer.

use std::collections::{BTreeMap, BTreeSet};

use super::certificate::{Certificate, CosetInvariant, ParityTerm, WeightedSum};
use crate::base::permutation::Permutation;
use crate::base::value_set::ValueSet;
use crate::task::action::{Action, EffectValue};

/// The claim that no sequence of `actions` leads from `start` to a state that meets the preconditions of `goal`.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub domains: &'a [ValueSet],
    pub actions: &'a [Action],
    pub start: &'a [u32],
    pub goal: &'a Action,
}

impl<'a> Claim<'a> {
    /// Returns true if no move leads from a state within the domains to a state outside them. Every certificate
    /// relies on this. The result does not depend on `start` or `goal`.
    pub fn has_closed_domains(&self) -> bool {
        self.iter_moves().all(|action| {
            action.effects.iter().all(|(target, effect)| {
                let domain = &self.domains[*target];
                match effect {
                    EffectValue::Constant(value) => domain.contains(*value),
                    EffectValue::Copy(source) => self.get_allowed_values(action, *source).is_subset(domain),
                    EffectValue::Lookup(source, _) => self
                        .get_allowed_values(action, *source)
                        .iter()
                        .all(|value| domain.contains(effect.apply(value))),
                }
            })
        })
    }

    /// Returns true if every move preserves the invariant of `certificate`. The result does not depend on `start` or
    /// `goal`.
    pub fn is_preserved(&self, certificate: &Certificate) -> bool {
        match certificate {
            Certificate::UnreachableValue { .. } => true,
            Certificate::Counts(mismatches) => mismatches.iter().all(|mismatch| self.preserves_sum(&mismatch.sum)),
            Certificate::ModularSum(sum) => self.preserves_sum(sum),
            Certificate::Coset(invariant) => self.preserves_coset(invariant),
        }
    }

    /// Returns true if `start` is within the domains, and the invariant of `certificate` separates it from `goal`.
    pub fn is_separated(&self, certificate: &Certificate) -> bool {
        if !self.start.iter().zip(self.domains).all(|(&value, domain)| domain.contains(value)) {
            return false;
        }
        match certificate {
            Certificate::UnreachableValue { variable, .. } => {
                !self.get_allowed_values(self.goal, *variable).intersects(&self.domains[*variable])
            }
            Certificate::Counts(mismatches) => {
                !mismatches.is_empty()
                    && mismatches.iter().all(|mismatch| self.compare_sums(&mismatch.sum) == Some(true))
            }
            Certificate::ModularSum(sum) => self.compare_sums(sum) == Some(true),
            Certificate::Coset(invariant) => self.compare_cosets(invariant) == Some(true),
        }
    }

    /// Iterates over the actions that are not rule errors.
    fn iter_moves(&self) -> impl Iterator<Item = &'a Action> + use<'a> {
        self.actions.iter().filter(|action| !action.is_error)
    }

    fn get_allowed_values(&self, action: &'a Action, variable: usize) -> &'a ValueSet {
        action.get_precondition(variable).unwrap_or(&self.domains[variable])
    }

    fn preserves_sum(&self, sum: &WeightedSum) -> bool {
        if !sum.parities.is_empty() && sum.modulus != Some(2) {
            return false;
        }
        self.iter_moves().enumerate().all(|(move_index, action)| self.compute_delta(sum, move_index, action) == Some(0))
    }

    /// Returns what `action` adds to `sum`, or `None` if that depends on the state.
    fn compute_delta(&self, sum: &WeightedSum, move_index: usize, action: &'a Action) -> Option<i64> {
        let mut delta = 0;
        // For each variable whose value affects the delta: the effects that read it.
        let mut readers = BTreeMap::<usize, Vec<(usize, &EffectValue)>>::new();
        for (target, effect) in action.effects.iter().filter(|(target, _)| !sum.weights[*target].is_empty()) {
            readers.entry(*target).or_default();
            match effect.source_slot() {
                Some(source) => readers.entry(source).or_default().push((*target, effect)),
                None => delta += get_weight(sum, *target, effect.apply(0)),
            }
        }
        for (variable, effects) in readers {
            let is_overwritten = action.get_effect(variable).is_some();
            let deltas = self.get_allowed_values(action, variable).iter().map(|value| {
                let added: i64 =
                    effects.iter().map(|(target, effect)| get_weight(sum, *target, effect.apply(value))).sum();
                let removed = if is_overwritten { get_weight(sum, variable, value) } else { 0 };
                reduce(sum, added - removed)
            });
            delta += get_common_value(deltas)?;
        }
        for term in &sum.parities {
            let sources = term.sources.get(move_index)?;
            if !self.permutes_labels(action, &term.variables, sources, |index, value| get_label(term, index, value)) {
                return None;
            }
            delta += count_inversions(sources)?;
        }
        Some(reduce(sum, delta))
    }

    /// Returns whether no goal state has the `sum` of the start, or `None` if that cannot be decided.
    fn compare_sums(&self, sum: &WeightedSum) -> Option<bool> {
        let mut start_total = 0;
        let mut goal_min = 0;
        let mut goal_max = 0;
        for variable in (0..self.start.len()).filter(|&variable| !sum.weights[variable].is_empty()) {
            start_total += get_weight(sum, variable, self.start[variable]);
            let weights =
                self.get_allowed_values(self.goal, variable).iter().map(|value| get_weight(sum, variable, value));
            goal_min += weights.clone().min()?;
            goal_max += weights.max()?;
        }
        for term in &sum.parities {
            let mut start_labels = Vec::new();
            let mut goal_labels = Vec::new();
            for (index, &variable) in term.variables.iter().enumerate() {
                start_labels.push(get_label(term, index, self.start[variable])?);
                goal_labels.push(get_label(term, index, self.get_allowed_values(self.goal, variable).as_singleton()?)?);
            }
            start_total += count_inversions(&start_labels)? - count_inversions(&goal_labels)?;
        }
        Some(match sum.modulus {
            None => !(goal_min..=goal_max).contains(&start_total),
            Some(_) => goal_min == goal_max && reduce(sum, start_total - goal_min) != 0,
        })
    }

    /// Returns true if `sources` is a permutation, and in every state `action` gives `variables[i]` the label that
    /// `variables[sources[i]]` had. `get_label` takes an index in `variables` and a value.
    fn permutes_labels(
        &self,
        action: &'a Action,
        variables: &[usize],
        sources: &[usize],
        get_label: impl Fn(usize, u32) -> Option<u32>,
    ) -> bool {
        let mut sorted = sources.to_vec();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..variables.len())
            && sources.iter().enumerate().all(|(target, &source)| {
                let unchanged = EffectValue::Copy(variables[target]);
                let effect = action.get_effect(variables[target]).unwrap_or(&unchanged);
                effect.source_slot().is_none_or(|read| read == variables[source])
                    && self.get_allowed_values(action, variables[source]).iter().all(|value| {
                        get_label(source, value)
                            .is_some_and(|label| get_label(target, effect.apply(value)) == Some(label))
                    })
            })
    }

    fn preserves_coset(&self, invariant: &CosetInvariant) -> bool {
        let CosetInvariant { variables, permutations, blank, group, .. } = invariant;
        if permutations.len() != self.iter_moves().count() {
            return false;
        }
        let mut loops = BTreeSet::new();
        for (action, permutation) in self.iter_moves().zip(permutations) {
            let sources: Vec<_> = permutation.inverse().iter().copied().map(usize::from).collect();
            if !self.permutes_labels(action, variables, &sources, |_, value| Some(value))
                || !preserves_pieces_and_orbits(invariant, &sources)
            {
                return false;
            }
            let Some(blank) = blank else {
                loops.insert(permutation.clone());
                continue;
            };
            let requires_blank =
                |&variable: &usize| self.get_allowed_values(action, variable).as_singleton() == Some(blank.value);
            let Some(point) = variables.iter().position(requires_blank) else { return false };
            match (&blank.returns[point], &blank.returns[usize::from(permutation[point])]) {
                (Some(before), Some(after)) => {
                    loops.insert(before.inverse().then(permutation).then(after));
                }
                (None, None) => {}
                _ => return false,
            }
        }
        loops.iter().all(|permutation| group.contains(permutation))
    }

    /// Returns whether the goal is in the group and the start is not, or `None` if their stickers do not match.
    fn compare_cosets(&self, invariant: &CosetInvariant) -> Option<bool> {
        let variables = invariant.variables.iter();
        let start: Vec<_> = variables.clone().map(|&variable| self.start[variable]).collect();
        let goal = variables.map(|&variable| self.get_allowed_values(self.goal, variable).as_singleton());
        let goal = goal.collect::<Option<Vec<_>>>()?;
        let goal_stickers = identify_stickers(invariant, &goal);
        let is_in_group = |values: &[u32]| {
            let points: BTreeMap<_, _> = identify_stickers(invariant, values).into_iter().zip(0u8..).collect();
            if points.len() < values.len() {
                return None;
            }
            let points = goal_stickers.iter().map(|sticker| points.get(sticker).copied());
            let mut permutation = Permutation::from_images(points.collect::<Option<_>>()?);
            if let Some(blank) = &invariant.blank {
                let blank_points = (0..values.len()).filter(|&point| values[point] == blank.value);
                permutation = permutation.then(blank.returns[get_common_value(blank_points)?].as_ref()?);
            }
            Some(invariant.group.contains(&permutation))
        };
        Some(is_in_group(&goal)? && !is_in_group(&start)?)
    }
}

fn get_weight(sum: &WeightedSum, variable: usize, value: u32) -> i64 {
    sum.weights[variable].get(value as usize).copied().unwrap_or(0)
}

fn get_label(term: &ParityTerm, index: usize, value: u32) -> Option<u32> {
    *term.labels[index].get(value as usize)?
}

fn reduce(sum: &WeightedSum, total: i64) -> i64 {
    sum.modulus.map_or(total, |modulus| total.rem_euclid(modulus))
}

/// Returns the value that all `items` equal, or `None` if they differ or there are none.
fn get_common_value<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

/// Returns the number of pairs of `items` that are out of order, or `None` if two are equal.
fn count_inversions<T: Ord>(items: &[T]) -> Option<i64> {
    let mut inversion_count = 0;
    for (index, item) in items.iter().enumerate() {
        if items[..index].contains(item) {
            return None;
        }
        inversion_count += items[..index].iter().filter(|earlier| *earlier > item).count() as i64;
    }
    Some(inversion_count)
}

/// Returns true if the permutation `sources` maps each piece onto a piece, and each point into its own orbit.
fn preserves_pieces_and_orbits(CosetInvariant { pieces, orbits, .. }: &CosetInvariant, sources: &[usize]) -> bool {
    let mut images = BTreeMap::new();
    let mut preimages = BTreeMap::new();
    sources.iter().enumerate().all(|(target, &source)| {
        orbits[target] == orbits[source]
            && *images.entry(pieces[source]).or_insert(pieces[target]) == pieces[target]
            && *preimages.entry(pieces[target]).or_insert(pieces[source]) == pieces[source]
    })
}

/// Returns, for each point, its value, the sorted values of its piece and its orbit.
fn identify_stickers(invariant: &CosetInvariant, values: &[u32]) -> Vec<(u32, Vec<u32>, usize)> {
    let mut piece_values = BTreeMap::<usize, Vec<u32>>::new();
    for (&piece, &value) in invariant.pieces.iter().zip(values) {
        piece_values.entry(piece).or_default().push(value);
    }
    for values in piece_values.values_mut() {
        values.sort_unstable();
    }
    let identify =
        |point: usize| (values[point], piece_values[&invariant.pieces[point]].clone(), invariant.orbits[point]);
    (0..values.len()).map(identify).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::heuristics::unsolvability::stabilizer_chain::StabilizerChain;

    /// An action that gives variable `i` the value of variable `sources[i]`.
    fn permute(sources: &[usize]) -> Action {
        let effects = sources.iter().enumerate().filter(|(target, source)| target != *source);
        Action {
            effects: effects.map(|(target, &source)| (target, EffectValue::Copy(source))).collect(),
            ..Action::default()
        }
    }

    /// Returns the checker's result for three variables with the domain 0..3.
    fn is_accepted(certificate: &Certificate, actions: &[Action], start: [u32; 3], goal: [u32; 3]) -> bool {
        let goal = Action {
            preconditions: goal.map(ValueSet::singleton).into_iter().enumerate().collect(),
            ..Action::default()
        };
        let claim = Claim { domains: &[(); 3].map(|()| ValueSet::from_len(3)), actions, start: &start, goal: &goal };
        claim.has_closed_domains() && claim.is_preserved(certificate) && claim.is_separated(certificate)
    }

    fn create_parity(sources: [usize; 3]) -> Certificate {
        let labels = vec![vec![Some(0), Some(1), Some(2)]; 3];
        let term = ParityTerm { variables: vec![0, 1, 2], labels, sources: vec![sources.to_vec()] };
        Certificate::ModularSum(WeightedSum {
            weights: vec![Vec::new(); 3],
            modulus: Some(2),
            parities: vec![Arc::new(term)],
        })
    }

    fn create_coset(orbits: [usize; 3], permutation: [u8; 3], generator: [u8; 3]) -> Certificate {
        Certificate::Coset(Arc::new(CosetInvariant {
            variables: vec![0, 1, 2],
            pieces: vec![0, 1, 2],
            orbits: orbits.to_vec(),
            permutations: vec![Permutation::from_images(permutation.to_vec())],
            blank: None,
            group: StabilizerChain::new(3, [Permutation::from_images(generator.to_vec())]),
        }))
    }

    #[test]
    fn a_value_is_unreachable_only_if_the_domains_are_closed() {
        let certificate = Certificate::UnreachableValue { variable: 0, value: 3 };
        assert!(is_accepted(&certificate, &[permute(&[1, 0])], [0, 1, 2], [3, 1, 2]));
        assert!(!is_accepted(&certificate, &[permute(&[1, 0])], [0, 1, 2], [1, 0, 2]));
        assert!(!is_accepted(&certificate, &[permute(&[1, 0])], [0, 3, 2], [3, 0, 2]));
        let write_three = Action { effects: vec![(0, EffectValue::Constant(3))], ..Action::default() };
        assert!(!is_accepted(&certificate, &[write_three], [0, 1, 2], [3, 1, 2]));
    }

    #[test]
    fn a_sum_must_be_preserved_and_must_differ() {
        let create_sum = |modulus| {
            Certificate::ModularSum(WeightedSum { weights: vec![vec![0, 1, 2]; 3], modulus, parities: Vec::new() })
        };
        let rotation = [permute(&[1, 2, 0])];
        assert!(is_accepted(&create_sum(None), &rotation, [0, 0, 0], [1, 1, 1]));
        assert!(!is_accepted(&create_sum(Some(3)), &rotation, [0, 0, 0], [1, 1, 1]));
        assert!(!is_accepted(&create_sum(None), &[permute(&[1])], [0, 1, 1], [1, 1, 1]));
    }

    #[test]
    fn a_parity_needs_even_moves_true_witnesses_and_distinct_labels() {
        let rotation = [permute(&[1, 2, 0])];
        let swap = [permute(&[1, 0])];
        assert!(is_accepted(&create_parity([1, 2, 0]), &rotation, [1, 0, 2], [0, 1, 2]));
        assert!(!is_accepted(&create_parity([1, 2, 0]), &rotation, [1, 2, 0], [0, 1, 2]));
        assert!(!is_accepted(&create_parity([1, 2, 0]), &rotation, [0, 1, 0], [0, 0, 1]));
        assert!(!is_accepted(&create_parity([1, 0, 2]), &swap, [1, 0, 2], [0, 1, 2]));
        assert!(!is_accepted(&create_parity([1, 2, 0]), &swap, [1, 0, 2], [0, 1, 2]));
    }

    #[test]
    fn a_coset_needs_true_orbits_and_a_group_that_contains_the_moves() {
        let rotation = [permute(&[2, 0, 1])];
        let certificate = create_coset([0; 3], [1, 2, 0], [1, 2, 0]);
        assert!(is_accepted(&certificate, &rotation, [1, 0, 2], [0, 1, 2]));
        assert!(!is_accepted(&certificate, &rotation, [1, 2, 0], [0, 1, 2]));
        assert!(!is_accepted(&create_coset([0; 3], [1, 2, 0], [0, 1, 2]), &rotation, [1, 2, 0], [0, 1, 2]));
        // Wrong orbits tell the two zeros apart, and make a rotation look like a swap.
        assert!(!is_accepted(&create_coset([0, 0, 2], [1, 2, 0], [1, 2, 0]), &rotation, [1, 0, 0], [0, 1, 0]));
    }
}
