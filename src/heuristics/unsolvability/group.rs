//! Group membership: where the moves only permute distinguishable stickers, the permutation from the start to the goal
//! must be in the group that they generate.
//!
//! With one blank, the moves form a groupoid, and the group is that of the closed walks of the blank (Wilson, "Graph
//! Puzzles, Homotopy, and the Alternating Group", 1974).

use std::sync::Arc;

use super::certificate::{Blank, Certificate, CosetInvariant};
use super::stabilizer_chain::StabilizerChain;
use crate::base::permutation::Permutation;
use crate::base::union_find::UnionFind;
use crate::task::action::Action;
use crate::task::analysis::invariants::Invariants;
use crate::task::finite_domain::Task;

/// The maximum number of variables that the moves may write.
const MAX_POINT_COUNT: usize = 100;

/// The value at a point, the sorted values of its piece, and its orbit.
type StickerLabel = (u32, Vec<u32>, usize);

pub struct GroupMembershipTest {
    invariant: Arc<CosetInvariant>,
    goal_labels: Vec<StickerLabel>,
}

impl GroupMembershipTest {
    /// Returns `None` unless every move of `task` permutes the labeled variables that it writes, and `goal` gives each
    /// of them a distinct sticker. The labels in `invariants` must equal the values. Variables for which `piece_ids`
    /// has the same identifier form a piece.
    pub fn new(task: &Task, invariants: &Invariants, piece_ids: &[Option<usize>], goal: &Action) -> Option<Self> {
        let is_moved = |&variable: &usize| {
            !invariants.labels[variable].is_empty()
                && task.iter_non_error_actions().any(|action| action.get_effect(variable).is_some())
        };
        let variables: Vec<_> = (0..task.domains.len()).filter(is_moved).collect();
        if !(2..=MAX_POINT_COUNT).contains(&variables.len()) {
            return None;
        }
        let goal_values = variables
            .iter()
            .map(|&variable| goal.get_precondition(variable)?.as_singleton())
            .collect::<Option<Vec<_>>>()?;
        let get_permutation = |action: &Action| {
            let sources = invariants.compute_permutation(action, task);
            let points =
                variables.iter().map(|&variable| Some(variables.binary_search(&sources[variable]?).ok()? as u8));
            Some(Permutation::from_images(points.collect::<Option<_>>()?).inverse())
        };
        let permutations = task.iter_non_error_actions().map(get_permutation).collect::<Option<Vec<_>>>()?;

        // The orbits come from the permutations themselves: `invariants.orbits` follows copies, not constant effects.
        let mut orbits = UnionFind::new(variables.len());
        for permutation in &permutations {
            for (point, &image) in permutation.iter().enumerate() {
                orbits.union(point, image.into());
            }
        }
        let orbits = orbits.into_representatives();
        let find_piece = |point: usize| {
            let id = piece_ids[variables[point]];
            (0..point).find(|&other| id.is_some() && piece_ids[variables[other]] == id).unwrap_or(point)
        };
        let pieces: Vec<_> = (0..variables.len()).map(find_piece).collect();
        let goal_labels = label_stickers(&pieces, &orbits, &goal_values);
        if (0..goal_labels.len()).any(|point| goal_labels[..point].contains(&goal_labels[point])) {
            return None;
        }

        let (blank, generators) = match find_blank(task, &variables, &goal_values) {
            Some((goal_point, required_points)) => {
                let steps: Vec<_> = required_points.into_iter().zip(&permutations).collect();
                let returns = find_returns(&steps, goal_point, variables.len());
                let closed_walks = list_closed_walks(&steps, &returns);
                (Some(Blank { value: goal_values[goal_point], returns }), closed_walks)
            }
            None => (None, permutations.clone()),
        };
        let group = StabilizerChain::new(variables.len(), generators);
        let invariant = Arc::new(CosetInvariant { variables, pieces, orbits, permutations, blank, group });
        Some(Self { invariant, goal_labels })
    }

    /// Returns a certificate if `start` has the stickers of the goal, in a permutation outside the group.
    pub fn find_certificate(&self, start: &[u32]) -> Option<Certificate> {
        let CosetInvariant { variables, pieces, orbits, blank, group, .. } = &*self.invariant;
        let values: Vec<_> = variables.iter().map(|&variable| start[variable]).collect();
        let labels = label_stickers(pieces, orbits, &values);
        let find_point = |expected: &StickerLabel| Some(labels.iter().position(|label| label == expected)? as u8);
        let mut permutation = Permutation::from_images(self.goal_labels.iter().map(find_point).collect::<Option<_>>()?);
        if let Some(blank) = blank {
            let blank_point = values.iter().position(|&value| value == blank.value)?;
            permutation = permutation.then(blank.returns[blank_point].as_ref()?);
        }
        (!group.contains(&permutation)).then(|| Certificate::Coset(self.invariant.clone()))
    }
}

fn label_stickers(pieces: &[usize], orbits: &[usize], values: &[u32]) -> Vec<StickerLabel> {
    let label_sticker = |point: usize| {
        let same_piece = (0..values.len()).filter(|&other| pieces[other] == pieces[point]);
        let mut piece_values: Vec<_> = same_piece.map(|other| values[other]).collect();
        piece_values.sort_unstable();
        (values[point], piece_values, orbits[point])
    };
    (0..values.len()).map(label_sticker).collect()
}

/// Finds a value that occurs once in `goal_values` and that every move requires at some point. Returns its point in the
/// goal, and the point at which each move requires it.
fn find_blank(task: &Task, variables: &[usize], goal_values: &[u32]) -> Option<(usize, Vec<usize>)> {
    goal_values.iter().enumerate().find_map(|(goal_point, &value)| {
        if goal_values.iter().filter(|&&other| other == value).count() > 1 {
            return None;
        }
        let find_required_point = |action: &Action| {
            variables
                .iter()
                .position(|&variable| action.get_allowed_values(variable, &task.domains).as_singleton() == Some(value))
        };
        Some((goal_point, task.iter_non_error_actions().map(find_required_point).collect::<Option<_>>()?))
    })
}

/// A move: the point at which it requires the blank, and its permutation.
type BlankStep<'a> = (usize, &'a Permutation<u8>);

/// Returns, for each point, a product of `steps` and their inverses that takes the blank from there to `goal_point`.
fn find_returns(steps: &[BlankStep], goal_point: usize, point_count: usize) -> Vec<Option<Permutation<u8>>> {
    let mut returns: Vec<Option<Permutation<u8>>> = vec![None; point_count];
    returns[goal_point] = Some(Permutation::identity(point_count));
    let mut pending = vec![goal_point];
    while let Some(point) = pending.pop() {
        let known_return = returns[point].clone().expect("a pending point has a return");
        for &(source, step) in steps {
            let target = usize::from(step[source]);
            if target == point && returns[source].is_none() {
                returns[source] = Some(step.then(&known_return));
                pending.push(source);
            } else if source == point && returns[target].is_none() {
                returns[target] = Some(step.inverse().then(&known_return));
                pending.push(target);
            }
        }
    }
    returns
}

/// Returns the closed walk of the blank that each step forms with the `returns` from its two ends.
fn list_closed_walks(steps: &[BlankStep], returns: &[Option<Permutation<u8>>]) -> Vec<Permutation<u8>> {
    let close_walk = |&(source, step): &BlankStep| {
        let before = returns[source].as_ref()?;
        let after = returns[usize::from(step[source])].as_ref()?;
        Some(before.inverse().then(step).then(after))
    };
    steps.iter().filter_map(close_walk).collect()
}
