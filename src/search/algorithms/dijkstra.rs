//! Dijkstra's algorithm (1959), or uniform-cost search: A* without a heuristic.

use super::astar::AStar;
use crate::search::spec::{Algorithm, AlgorithmProperties, AlgorithmSpec, Role};

pub const SPEC: AlgorithmSpec = AlgorithmSpec {
    name: "Dijkstra's algorithm from the start",
    reported_as: Algorithm::Bfs,
    role: Role::Blind,
    properties: AlgorithmProperties::GRAPH_SEARCH,
    check_applicable: |input| Ok(input.require_goal_states().err().unwrap_or("the moves differ in cost")),
    create: |input| Ok(Box::new(AStar::new(input, None)?)),
};
