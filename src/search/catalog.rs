//! The list of algorithms, and the selection of one for an input.

use std::fmt;

use super::algorithms::{astar, bfs, bidirectional_bfs, bidirectional_dijkstra, dfs, dijkstra, ida_star};
use super::input::SearchInput;
use super::spec::{AlgorithmSpec, Role};

/// In order of preference. The last algorithm of each role applies to every input.
const ALGORITHMS: &[AlgorithmSpec] = &[
    bidirectional_bfs::SPEC,
    bidirectional_dijkstra::SPEC,
    bfs::SPEC,
    dijkstra::SPEC,
    dfs::SPEC,
    ida_star::SPEC,
    astar::SPEC,
];

/// An algorithm with the reason for selecting it.
#[derive(Clone, Copy)]
pub struct Selection {
    pub spec: &'static AlgorithmSpec,
    reason: &'static str,
}

/// Returns the first algorithm of `role` that applies to `input`.
pub fn select_algorithm(role: Role, input: &SearchInput) -> Selection {
    for spec in ALGORITHMS.iter().filter(|spec| spec.role == role) {
        match (spec.check_applicable)(input) {
            Ok(reason) => return Selection { spec, reason },
            Err(reason) => log::debug!("{} does not apply: {reason}", spec.name),
        }
    }
    unreachable!("the last algorithm of each role applies to every input")
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}, as {}", self.spec.name, self.reason)
    }
}
