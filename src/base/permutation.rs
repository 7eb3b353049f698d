//! Permutations of the points `0..point_count`.

use std::ops::Deref;

/// An unsigned integer type that stores a point of a [`Permutation`].
pub trait Point: Copy + Eq {
    /// `index` must fit the type.
    fn from_index(index: usize) -> Self;

    fn to_index(self) -> usize;
}

macro_rules! impl_point {
    ($($integer:ty),*) => {$(
        impl Point for $integer {
            #[inline]
            fn from_index(index: usize) -> Self {
                debug_assert!(Self::try_from(index).is_ok(), "point {index} exceeds {}", Self::MAX);
                index as Self
            }

            #[inline]
            fn to_index(self) -> usize {
                self as usize
            }
        }
    )*};
}

impl_point!(u8, u32, usize);

/// A bijection of `0..point_count`, which dereferences to the slice of its images.
///
/// `permutation[point]` is the image of `point`: the contents of cell `point` move **to** cell `permutation[point]`.
/// A list that gives the source of each cell is the [inverse](Self::inverse).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Permutation<P = usize> {
    images: Vec<P>,
}

impl<P: Point> Permutation<P> {
    pub fn identity(point_count: usize) -> Self {
        Self { images: (0..point_count).map(P::from_index).collect() }
    }

    /// `images` must contain each of `0..images.len()` once.
    pub fn from_images(images: Vec<P>) -> Self {
        debug_assert!(is_bijection(&images), "the images are not a permutation of 0..{}", images.len());
        Self { images }
    }

    pub fn is_identity(&self) -> bool {
        self.images.iter().enumerate().all(|(point, image)| image.to_index() == point)
    }

    /// Returns the product that applies `self` first and `next` second. Both must have the same point count.
    #[inline]
    pub fn then(&self, next: &Self) -> Self {
        debug_assert_eq!(self.len(), next.len());
        Self { images: self.images.iter().map(|image| next.images[image.to_index()]).collect() }
    }

    pub fn inverse(&self) -> Self {
        let mut images = vec![P::from_index(0); self.len()];
        for (point, image) in self.images.iter().enumerate() {
            images[image.to_index()] = P::from_index(point);
        }
        Self { images }
    }

    /// Returns the cycles of length 2 or more, ordered by their least points. Each starts at its least point, and
    /// every point is followed by its image.
    pub fn compute_cycles(&self) -> Vec<Vec<P>> {
        let mut cycles = Vec::new();
        let mut is_visited = vec![false; self.len()];
        for first_point in 0..self.len() {
            if is_visited[first_point] || self.images[first_point].to_index() == first_point {
                continue;
            }
            let mut cycle = Vec::new();
            let mut point = first_point;
            while !is_visited[point] {
                is_visited[point] = true;
                cycle.push(P::from_index(point));
                point = self.images[point].to_index();
            }
            cycles.push(cycle);
        }
        cycles
    }

    /// Returns the least positive exponent whose power is the identity. Saturates at `u64::MAX`.
    pub fn compute_order(&self) -> u64 {
        let mut order: u64 = 1;
        for cycle in self.compute_cycles() {
            let length = cycle.len() as u64;
            let factor = (1..length).find(|factor| (order % length * factor).is_multiple_of(length)).unwrap_or(length);
            let Some(multiple) = order.checked_mul(factor) else { return u64::MAX };
            order = multiple;
        }
        order
    }

    /// Raises `self` to `exponent`, which may be negative, in time linear in the point count.
    pub fn pow(&self, exponent: i64) -> Self {
        let mut power = Self::identity(self.len());
        for cycle in self.compute_cycles() {
            let shift = exponent.rem_euclid(cycle.len() as i64) as usize;
            for (index, point) in cycle.iter().enumerate() {
                power.images[point.to_index()] = cycle[(index + shift) % cycle.len()];
            }
        }
        power
    }
}

impl<P> Deref for Permutation<P> {
    type Target = [P];

    #[inline]
    fn deref(&self) -> &[P] {
        &self.images
    }
}

/// Returns whether `images` contains each of `0..images.len()` once.
pub fn is_bijection<P: Point>(images: &[P]) -> bool {
    let mut is_image = vec![false; images.len()];
    for image in images {
        match is_image.get_mut(image.to_index()) {
            Some(is_image @ false) => *is_image = true,
            _ => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn then_applies_the_receiver_first() {
        let first = Permutation::<u8>::from_images(vec![1, 0, 2]);
        let second = Permutation::from_images(vec![0, 2, 1]);
        assert_eq!(*first.then(&second), [2, 0, 1]);
    }

    #[test]
    fn cycles_follow_the_images() {
        let permutation = Permutation::<u32>::from_images(vec![4, 5, 2, 0, 3, 1]);
        assert_eq!(permutation.compute_cycles(), [vec![0, 4, 3], vec![1, 5]]);
    }

    #[test]
    fn pow_equals_the_repeated_product() {
        let permutation = Permutation::<usize>::from_images(vec![4, 5, 2, 0, 3, 1]);
        let mut expected = Permutation::identity(6);
        for exponent in 0..14 {
            assert_eq!(permutation.pow(exponent), expected);
            assert_eq!(permutation.pow(-exponent), expected.inverse());
            assert_eq!(expected.is_identity(), exponent % 6 == 0);
            expected = expected.then(&permutation);
        }
    }

    #[test]
    fn u8_stores_256_points() {
        assert!(Permutation::<u8>::identity(256).inverse().is_identity());
    }

    #[test]
    fn repeated_or_out_of_range_images_are_not_a_bijection() {
        assert!(is_bijection::<u8>(&[2, 0, 1]));
        assert!(!is_bijection::<u8>(&[0, 0, 1]));
        assert!(!is_bijection::<u8>(&[0, 1, 3]));
    }
}
