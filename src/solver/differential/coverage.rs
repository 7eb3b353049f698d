//! Feature coverage of the generated cases. Without it, generators that produce only trivial puzzles would pass.

use std::collections::BTreeMap;
use std::fmt;

use super::generators::GENERATORS;
use super::reference::ReferenceSolution;

/// The number of moves from which a solution counts as long.
const MIN_LONG_SOLUTION_LENGTH: usize = 8;

/// The features that the default seeds must cover, in addition to every generator.
const REQUIRED_FEATURES: &[&str] = &[
    // Compilation.
    "tier Tables",
    "tier Circuit",
    "SIMD disabled",
    // Reference results.
    "solvable",
    "unsolvable",
    "multiple optimal solutions",
    "long solution",
    "graph Complete",
    "graph Truncated",
    "graph RuleError",
    // Searches and proofs.
    "search bfs",
    "search bidirectional",
    "search astar",
    "search ida",
    "proved impossible",
    // Heuristics.
    "user heuristic",
    "additive pattern databases",
    "pattern databases",
    "distances of pieces from home",
    "a perimeter around the goal",
    "symmetric look-ups",
];

#[derive(Default)]
pub struct CoverageStats {
    feature_counts: BTreeMap<String, usize>,
}

impl CoverageStats {
    pub fn record_feature(&mut self, feature: &str) {
        *self.feature_counts.entry(feature.into()).or_default() += 1;
    }

    /// Records the features of a reference result. `solution` is `None` for an unsolvable case.
    pub fn record_solution(&mut self, solution: Option<&ReferenceSolution>) {
        let Some(solution) = solution else {
            self.record_feature("unsolvable");
            return;
        };
        self.record_feature("solvable");
        if solution.solution_count.bits() > 1 {
            self.record_feature("multiple optimal solutions");
        }
        if solution.move_names.len() >= MIN_LONG_SOLUTION_LENGTH {
            self.record_feature("long solution");
        }
    }

    /// Panics unless every generator and all `REQUIRED_FEATURES` have been recorded.
    pub fn assert_coverage(&self) {
        for &feature in GENERATORS.iter().map(|generator| &generator.name).chain(REQUIRED_FEATURES) {
            assert!(self.feature_counts.contains_key(feature), "no case covers the feature `{feature}`");
        }
    }
}

impl fmt::Display for CoverageStats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (feature, count) in &self.feature_counts {
            writeln!(f, "{count:>8} {feature}")?;
        }
        Ok(())
    }
}
