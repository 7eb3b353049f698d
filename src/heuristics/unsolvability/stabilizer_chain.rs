//! Membership in a permutation group, by the method of Schreier and Sims.

pub type Permutation = Vec<u8>;

/// First one, then the other.
pub fn compose_permutations(first: &[u8], second: &[u8]) -> Permutation {
    first.iter().map(|&point| second[usize::from(point)]).collect()
}

pub fn invert_permutation(permutation: &[u8]) -> Permutation {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().zip(0..).for_each(|(&image, point)| inverse[usize::from(image)] = point);
    inverse
}

/// Level `k` is the subgroup that fixes the points below `k`.
pub struct StabilizerChain {
    generators: Vec<Vec<Permutation>>,
    /// For each level and point: a member that takes `k` there, and its inverse.
    ways: Vec<Vec<Option<(Permutation, Permutation)>>>,
}

impl StabilizerChain {
    pub fn new(points: usize, generators: impl IntoIterator<Item = Permutation>) -> Self {
        let identity: Permutation = (0..points as u8).collect();
        let mut chain = Self { generators: vec![Vec::new(); points], ways: vec![vec![None; points]; points] };
        (0..points).for_each(|level| chain.ways[level][level] = Some((identity.clone(), identity.clone())));
        generators.into_iter().for_each(|generator| chain.add(0, generator));
        chain
    }

    pub fn contains(&self, permutation: &[u8]) -> bool {
        let mut rest = permutation.to_vec();
        self.ways.iter().enumerate().all(|(level, ways)| {
            let way = ways[usize::from(rest[level])].as_ref();
            way.filter(|_| usize::from(rest[level]) != level).inspect(|(_, back)| {
                rest[level..].iter_mut().for_each(|point| *point = back[usize::from(*point)]);
            });
            way.is_some()
        })
    }

    /// `member` fixes the points below `level`.
    fn add(&mut self, level: usize, member: Permutation) {
        if self.contains(&member) {
            return;
        }
        let mut pending: Vec<_> =
            self.ways[level].iter().flatten().map(|(way, _)| compose_permutations(way, &member)).collect();
        self.generators[level].push(member);
        while let Some(member) = pending.pop() {
            match &self.ways[level][usize::from(member[level])] {
                Some((_, back)) => self.add(level + 1, compose_permutations(&member, back)),
                None => {
                    pending.extend(
                        self.generators[level].iter().map(|generator| compose_permutations(&member, generator)),
                    );
                    let (image, back) = (usize::from(member[level]), invert_permutation(&member));
                    self.ways[level][image] = Some((member, back));
                }
            }
        }
    }

    /// How many members the group has.
    pub fn group_order(&self) -> num_bigint::BigUint {
        self.ways.iter().map(|ways| num_bigint::BigUint::from(ways.iter().flatten().count())).product()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_listing_the_group() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let mut shuffled = |swaps: usize| {
                let mut points: Permutation = (0..6).collect();
                (0..swaps).for_each(|_| points.swap(random.usize(..6), random.usize(..6)));
                points
            };
            let generators = [shuffled(2), shuffled(3)];
            let (mut members, mut pending) = (BTreeSet::new(), vec![shuffled(0)]);
            while let Some(member) = pending.pop() {
                if members.insert(member.clone()) {
                    pending.extend(generators.iter().map(|generator| compose_permutations(&member, generator)));
                }
            }
            let chain = StabilizerChain::new(6, generators);
            assert_eq!(chain.group_order(), members.len().into());
            (0..20).map(|_| shuffled(5)).for_each(|tried| assert_eq!(chain.contains(&tried), members.contains(&tried)));
        }
    }
}
