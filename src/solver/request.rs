//! The options of `solve`.

use crate::base::cost::Cost;
use crate::lang::hir::Expr;
use crate::search::spec::Algorithm;

#[derive(Clone, Copy, Default)]
pub struct SolveOptions<'a> {
    pub algorithm: Algorithm,
    /// Solutions above this cost do not count.
    pub max_cost: Option<Cost>,
    /// An expression that replaces the derived heuristics.
    pub user_heuristic: Option<&'a Expr>,
    /// Whether the solution will be asked for more than its first sequence of moves.
    pub needs_all_solutions: bool,
    /// The number of similar instances that are known to follow.
    pub queued_instance_count: usize,
    /// Whether the reason in `Outcome::Unsolvable` may be empty.
    pub skips_unsolvable_reason: bool,
    /// Called whenever the value for `SolveResult::search` changes.
    pub on_search_change: Option<fn(SearchKind)>,
}

impl SolveOptions<'_> {
    /// Returns the requested algorithm. A user heuristic implies an informed one.
    pub fn resolve_algorithm(&self) -> Algorithm {
        if self.algorithm == Algorithm::Auto && self.user_heuristic.is_some() { Algorithm::Ida } else { self.algorithm }
    }
}

/// What produced a result, or was running when a limit was exceeded.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchKind {
    /// No search started.
    #[default]
    None,
    /// A lookup in the distance table of a batch.
    Table,
    #[serde(untagged)]
    Algorithm(Algorithm),
}
