//! Linear invariants modulo a small prime: the parity of a sliding puzzle, the total twist of a cube, the position
//! classes of peg solitaire.
//!
//! A state is a vector over GF(p), with a 1 for the value of each variable, followed by the parity of the permutation
//! of each orbit. If the difference between the start and the goal is outside the span of the differences that the
//! moves make, a linear form is 0 on that span and not on the difference. That form is the certificate (Christen,
//! Eriksson, Pommerening and Helmert, "Detecting Unsolvability Based on Separating Functions", 2022).

use std::sync::Arc;

use super::certificate::{Certificate, ParityTerm, WeightedSum};
use super::checker::Claim;
use super::echelon::EchelonBasis;
use crate::task::action::Action;
use crate::task::analysis::invariants::Invariants;
use crate::task::finite_domain::Task;

/// The maximum total size of the domains.
const MAX_DIMENSION: usize = 2500;
/// The maximum number of vector entries that the elimination may process.
const MAX_ELIMINATION_WORK: usize = 1 << 27;

/// Pairs of a coordinate and the amount that is added to it.
type SparseVector = Vec<(usize, i8)>;

pub struct ModularInvariants {
    /// The first coordinate of each variable, then the first coordinate of the parities.
    offsets: Vec<usize>,
    parities: Vec<Arc<ParityTerm>>,
    /// For each prime: the span of the differences that the moves make.
    spans: Vec<EchelonBasis>,
}

impl ModularInvariants {
    /// Returns `None` if `task` exceeds `MAX_DIMENSION` or `MAX_ELIMINATION_WORK`.
    pub fn new(task: &Task, invariants: &Invariants) -> Option<Self> {
        let mut offsets = vec![0];
        for domain in &task.domains {
            offsets.push(offsets[offsets.len() - 1] + domain.len() as usize);
        }
        let value_count = offsets[task.domains.len()];
        let effects = task.iter_non_error_actions().flat_map(|action| &action.effects);
        let vector_count: usize = effects.map(|(target, _)| task.domains[*target].len() as usize).sum();
        if value_count > MAX_DIMENSION || vector_count * value_count > MAX_ELIMINATION_WORK {
            return None;
        }

        let parities = find_parity_terms(task, invariants);
        let dimension = value_count + parities.len();
        let is_candidate =
            |&prime: &u8| prime <= 3 || task.domains.iter().any(|domain| domain.len() % u64::from(prime) == 0);
        let mut spans: Vec<_> =
            [2, 3, 5, 7].into_iter().filter(is_candidate).map(|prime| EchelonBasis::new(prime, dimension)).collect();
        let mut seen_vectors = foldhash::HashSet::default();
        for (move_index, action) in task.iter_non_error_actions().enumerate() {
            let (mut base, variations) = list_differences(action, task, &offsets)?;
            for (coordinate, term) in (value_count..).zip(&parities) {
                if is_odd(&term.sources[move_index]) {
                    base.push((coordinate, 1));
                }
            }
            for vector in variations.into_iter().chain([base]) {
                if seen_vectors.insert(vector.clone()) {
                    for span in &mut spans {
                        span.insert_reduced_vector(span.reduce_sparse_vector(&vector));
                    }
                }
            }
        }
        // A parity is an invariant only modulo 2, so its coordinate is free for the other primes.
        for span in &mut spans[1..] {
            for coordinate in value_count..dimension {
                span.insert_reduced_vector(span.reduce_sparse_vector(&[(coordinate, 1)]));
            }
        }
        Some(Self { offsets, parities, spans })
    }

    /// Finds a linear form that separates the start of `claim` from its goal. `claim` is about the task given to `new`.
    pub fn find_certificate(&self, claim: &Claim) -> Option<Certificate> {
        let value_count = self.offsets[claim.start.len()];
        let dimension = value_count + self.parities.len();
        // The difference to one goal state, and the differences between that one and the other goal states.
        let mut difference = SparseVector::new();
        let mut goal_variations = Vec::new();
        for (variable, (offset, &start_value)) in self.offsets.iter().zip(claim.start).enumerate() {
            let mut coordinates =
                claim.goal.get_allowed_values(variable, claim.domains).iter().map(|value| offset + value as usize);
            let first = coordinates.next()?;
            difference.extend([(first, 1), (offset + start_value as usize, -1)]);
            goal_variations.extend(coordinates.map(|coordinate| vec![(coordinate, 1), (first, -1)]));
        }
        for (coordinate, term) in (value_count..).zip(&self.parities) {
            match find_permutation(term, claim) {
                Some(sources) => difference.push((coordinate, is_odd(&sources).into())),
                None => goal_variations.push(vec![(coordinate, 1)]),
            }
        }
        self.spans.iter().find_map(|move_span| {
            let mut goal_span = EchelonBasis::new(move_span.prime, dimension);
            for vector in &goal_variations {
                goal_span.insert_reduced_vector(goal_span.reduce_vector(move_span.reduce_sparse_vector(vector)));
            }
            let reduce = |vector: &[(usize, i8)]| goal_span.reduce_vector(move_span.reduce_sparse_vector(vector));
            let nonzero_coordinate = reduce(&difference).iter().position(|&entry| entry != 0)?;
            let get_weight = |coordinate: usize| i64::from(reduce(&[(coordinate, 1)])[nonzero_coordinate]);
            let weights = self.offsets.windows(2).map(|range| (range[0]..range[1]).map(get_weight).collect()).collect();
            let parities = (value_count..).zip(&self.parities).filter(|(coordinate, _)| get_weight(*coordinate) != 0);
            let parities = parities.map(|(_, term)| term.clone()).collect();
            Some(Certificate::ModularSum(WeightedSum { weights, modulus: Some(move_span.prime.into()), parities }))
        })
    }
}

/// Returns a term for each orbit whose labels every move permutes.
fn find_parity_terms(task: &Task, invariants: &Invariants) -> Vec<Arc<ParityTerm>> {
    let label_sources: Vec<_> =
        task.iter_non_error_actions().map(|action| invariants.compute_permutation(action, task)).collect();
    let create_term = |variables: Vec<usize>| {
        let restrict = |sources: &Vec<Option<usize>>| {
            variables.iter().map(|&variable| variables.binary_search(&sources[variable]?).ok()).collect()
        };
        let sources = label_sources.iter().map(restrict).collect::<Option<_>>()?;
        let labels = variables.iter().map(|&variable| invariants.labels[variable].clone()).collect();
        Some(Arc::new(ParityTerm { variables, labels, sources }))
    };
    invariants.collect_nontrivial_orbits().into_iter().filter_map(create_term).collect()
}

/// Returns the difference that `action` makes in one state, and how its differences in other states vary from that.
fn list_differences(action: &Action, task: &Task, offsets: &[usize]) -> Option<(SparseVector, Vec<SparseVector>)> {
    let get_coordinate = |variable: usize, value: u32| offsets[variable] + value as usize;
    let mut base: SparseVector =
        action.iter_constant_effects().map(|(variable, value)| (get_coordinate(variable, value), 1)).collect();
    let mut variations = Vec::new();
    for variable in action.collect_effect_slots() {
        let mut cases = action.get_allowed_values(variable, &task.domains).iter().map(|value| {
            let changes = action.get_fact_changes(variable, value);
            changes.map(|(variable, value, sign)| (get_coordinate(variable, value), sign)).collect::<SparseVector>()
        });
        let first = cases.next()?;
        for mut case in cases {
            case.extend(first.iter().map(|&(coordinate, sign)| (coordinate, -sign)));
            variations.push(case);
        }
        base.extend(first);
    }
    Some((base, variations))
}

/// Returns the permutation that takes the labels of `term` from the start to the goal, if the goal fixes all of them
/// and they are distinct.
fn find_permutation(term: &ParityTerm, claim: &Claim) -> Option<Vec<usize>> {
    let get_label = |index: usize, value: u32| *term.labels[index].get(value as usize)?;
    let variables = term.variables.iter().enumerate();
    let start_labels: Vec<_> =
        variables.clone().map(|(index, &variable)| get_label(index, claim.start[variable])).collect();
    let mut sources = Vec::new();
    for (index, &variable) in variables {
        let expected = get_label(index, claim.goal.get_allowed_values(variable, claim.domains).as_singleton()?)?;
        let source = start_labels.iter().position(|&label| label == Some(expected))?;
        if sources.contains(&source) {
            return None;
        }
        sources.push(source);
    }
    Some(sources)
}

fn is_odd(permutation: &[usize]) -> bool {
    let count_inversions =
        |(index, image): (usize, &usize)| permutation[..index].iter().filter(|earlier| *earlier > image).count();
    permutation.iter().enumerate().map(count_inversions).sum::<usize>() % 2 == 1
}
