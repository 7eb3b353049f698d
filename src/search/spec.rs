//! The description of an algorithm, by which the solver selects and schedules it.

use super::input::SearchInput;
use super::resumable::Search;
use crate::base::error::SearchError;

/// A value of `--search`, and of the JSON field `search`. Every one gives the same solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    #[default]
    Auto,
    Bfs,
    Bidirectional,
    Astar,
    Ida,
}

/// A group of algorithms that are alternatives to each other. A portfolio runs one algorithm of each role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Blind,
    Informed,
}

pub type CreateSearch = for<'a> fn(&SearchInput<'a>) -> Result<Box<dyn Search + 'a>, SearchError>;

pub struct AlgorithmSpec {
    pub name: &'static str,
    /// The name under which results report it.
    pub reported_as: Algorithm,
    pub role: Role,
    pub properties: AlgorithmProperties,
    /// Returns a clause that says why the algorithm suits the input, or why it does not.
    pub check_applicable: fn(&SearchInput) -> Result<&'static str, &'static str>,
    /// Requires that `check_applicable` succeeded.
    pub create: CreateSearch,
}

#[derive(Clone, Copy, Debug)]
pub struct AlgorithmProperties {
    pub proves_lower_bound: bool,
    /// Without a closed list, a search of an unsolvable space with cycles never ends.
    pub has_closed_list: bool,
    /// Whether it passes heuristics a finite `h_cutoff`, which some need in order to prune.
    pub uses_h_cutoff: bool,
}

impl AlgorithmProperties {
    /// Those of a breadth-first or best-first search.
    pub const GRAPH_SEARCH: Self = Self { proves_lower_bound: true, has_closed_list: true, uses_h_cutoff: false };
}
