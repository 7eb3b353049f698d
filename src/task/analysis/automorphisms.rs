//! Finds the permutations of points that map a set of moves onto itself by conjugation, such as a cube's rotations.
//!
//! The search backtracks over the images of moves and of points. If an automorphism takes point `p` to `q` and move `m`
//! to `n`, it takes `m[p]` to `n[q]`, which determines most images without branching.

use crate::base::permutation::Permutation;

/// The work limit of one search. A search node costs the number of points plus the number of moves.
const MAX_WORK: usize = 1 << 23;

/// The images that are known so far. Both maps are injective.
#[derive(Clone)]
struct PartialAutomorphism {
    point_images: Vec<Option<usize>>,
    move_images: Vec<Option<usize>>,
}

/// Returns the automorphisms of `moves` that fix every point which no move displaces. Each move is a function from
/// points to points, and need not be a bijection. A branch is pruned if `is_feasible` rejects its point images.
///
/// Returns `None` if there are no moves or the search exceeds `MAX_WORK`.
pub fn find_automorphisms(
    moves: &[Vec<usize>],
    is_feasible: impl Fn(&[Option<usize>]) -> bool,
) -> Option<Vec<Permutation>> {
    let point_count = moves.first()?.len();
    // An automorphism preserves the number of moves that displace a point, and the number of points that a move does.
    let mut point_degrees = vec![0; point_count];
    let mut support_sizes = vec![0; moves.len()];
    for (move_index, images) in moves.iter().enumerate() {
        for point in (0..point_count).filter(|&point| images[point] != point) {
            point_degrees[point] += 1;
            support_sizes[move_index] += 1;
        }
    }

    let point_images = (0..point_count).map(|point| (point_degrees[point] == 0).then_some(point)).collect();
    let mut pending = vec![PartialAutomorphism { point_images, move_images: vec![None; moves.len()] }];
    let mut automorphisms = Vec::new();
    let mut remaining_work = MAX_WORK;
    while let Some(mut partial) = pending.pop() {
        remaining_work = remaining_work.checked_sub(point_count + moves.len())?;
        if !partial.propagate_images(moves) || !is_feasible(&partial.point_images) {
            continue;
        }
        if let Some(move_index) = partial.select_branching_move(moves) {
            for image in iter_candidate_images(move_index, &support_sizes, &partial.move_images) {
                let mut child = partial.clone();
                child.move_images[move_index] = Some(image);
                pending.push(child);
            }
        } else if let Some(point) = partial.point_images.iter().position(Option::is_none) {
            for image in iter_candidate_images(point, &point_degrees, &partial.point_images) {
                let mut child = partial.clone();
                child.point_images[point] = Some(image);
                pending.push(child);
            }
        } else {
            automorphisms.push(Permutation::from_images(partial.point_images.into_iter().flatten().collect()));
        }
    }
    Some(automorphisms)
}

/// Iterates over the indices that have the same degree as `index` and are not among `images`.
fn iter_candidate_images(index: usize, degrees: &[usize], images: &[Option<usize>]) -> impl Iterator<Item = usize> {
    (0..degrees.len()).filter(move |&image| degrees[image] == degrees[index] && !images.contains(&Some(image)))
}

impl PartialAutomorphism {
    /// Returns a move without an image that displaces a point with an image, so that branching on it propagates.
    fn select_branching_move(&self, moves: &[Vec<usize>]) -> Option<usize> {
        (0..moves.len()).find(|&move_index| {
            let is_displaced_and_mapped =
                |point: usize| moves[move_index][point] != point && self.point_images[point].is_some();
            self.move_images[move_index].is_none() && (0..self.point_images.len()).any(is_displaced_and_mapped)
        })
    }

    /// Adds the point images that the known images imply. Returns `false` on a contradiction.
    fn propagate_images(&mut self, moves: &[Vec<usize>]) -> bool {
        let mut pending: Vec<_> =
            self.point_images.iter().enumerate().filter_map(|(point, image)| Some((point, (*image)?))).collect();
        while let Some((point, image)) = pending.pop() {
            for (move_index, move_image) in self.move_images.iter().enumerate() {
                let Some(move_image) = *move_image else { continue };
                let next_point = moves[move_index][point];
                let next_image = moves[move_image][image];
                match self.point_images[next_point] {
                    Some(known_image) if known_image == next_image => {}
                    Some(_) => return false,
                    None if self.point_images.contains(&Some(next_image)) => return false,
                    None => {
                        self.point_images[next_point] = Some(next_image);
                        pending.push((next_point, next_image));
                    }
                }
            }
        }
        true
    }
}
