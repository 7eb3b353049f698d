//! A disjoint-set forest.

/// A partition of `0..element_count` into classes. The representative of a class is its least member, so it does not
/// depend on the order of the unions.
#[derive(Clone, Debug)]
pub struct UnionFind {
    /// Invariant: `parents[element] <= element`, with equality exactly for representatives.
    parents: Vec<usize>,
}

impl UnionFind {
    /// Creates the partition in which every class is a singleton.
    pub fn new(element_count: usize) -> Self {
        Self { parents: (0..element_count).collect() }
    }

    /// Returns the least member of the class of `element`. Compresses the path to it by path halving.
    #[inline]
    pub fn find(&mut self, mut element: usize) -> usize {
        while self.parents[element] != element {
            self.parents[element] = self.parents[self.parents[element]];
            element = self.parents[element];
        }
        element
    }

    /// Merges the classes of `left` and `right`. Returns `false` if they were already the same class.
    #[inline]
    pub fn union(&mut self, left: usize, right: usize) -> bool {
        let left = self.find(left);
        let right = self.find(right);
        self.parents[left.max(right)] = left.min(right);
        left != right
    }

    /// Returns the representative of each element.
    pub fn into_representatives(mut self) -> Vec<usize> {
        for element in 0..self.parents.len() {
            self.parents[element] = self.parents[self.parents[element]];
        }
        self.parents
    }

    /// Returns the class index of each element. Classes are numbered from 0 in the order of their representatives.
    pub fn into_class_indices(self) -> Vec<usize> {
        let mut class_indices = Vec::with_capacity(self.parents.len());
        let mut class_count = 0;
        for (element, parent) in self.parents.into_iter().enumerate() {
            if parent == element {
                class_indices.push(class_count);
                class_count += 1;
            } else {
                class_indices.push(class_indices[parent]);
            }
        }
        class_indices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn union_reports_whether_the_classes_were_distinct() {
        let mut classes = UnionFind::new(3);
        assert!(classes.union(2, 1));
        assert!(classes.union(0, 2));
        assert!(!classes.union(1, 0));
        assert!(!classes.union(2, 2));
    }

    #[test]
    fn representative_is_the_least_member() {
        let mut classes = UnionFind::new(7);
        for (left, right) in [(6, 5), (4, 5), (1, 4), (2, 0)] {
            classes.union(left, right);
        }
        assert_eq!(classes.clone().into_representatives(), [0, 1, 0, 3, 1, 1, 1]);
        assert_eq!(classes.clone().into_class_indices(), [0, 1, 0, 2, 1, 1, 1]);
        assert_eq!(classes.find(6), 1);
    }
}
