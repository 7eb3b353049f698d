//! The reference search. It shares only the interpreter with the solver, and uses no packed states and no analyses.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use ecow::EcoString;
use num_bigint::BigUint;

use crate::base::cost::Cost;
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::interpreter::moves::Move;
use crate::lang::schema::{State, StateSchema};

/// The explicit graph of the first breadth-first layers from the start. No layer is partial.
pub struct ReferenceGraph {
    /// One reachable state per equivalence class under `alike`, in breadth-first order. The start has index 0.
    pub states: Vec<State>,
    pub completeness: Completeness,
    /// Maps a canonical state to its index in `states`.
    state_indices: HashMap<State, usize>,
    depths: Vec<usize>,
    /// For each state: the source index and the cost of each incoming edge.
    predecessors: Vec<Vec<(usize, Cost)>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Completeness {
    Complete,
    /// The last layer was not expanded.
    Truncated,
    /// A rule raises an error in a state of the last layer.
    RuleError,
}

pub enum ReferenceResult {
    Solved(ReferenceSolution),
    Unsolvable,
    /// The graph does not determine the result, or the goal test raises an error in some state.
    Unknown,
}

#[derive(Debug, PartialEq)]
pub struct ReferenceSolution {
    pub cost: Cost,
    /// The optimal solution that is first in move order.
    pub move_names: Vec<EcoString>,
    /// The number of optimal solutions.
    pub solution_count: BigUint,
}

/// The rank of a path, ordered by cost and then by move count. Separate from the solver's type, which is under test.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathRank {
    pub cost: Cost,
    move_count: usize,
}

impl PathRank {
    /// Returns the rank of a path with one more move.
    pub fn add_move(self, move_cost: Cost) -> Self {
        Self { cost: self.cost + move_cost, move_count: self.move_count + 1 }
    }
}

/// The optimal paths from one state to the goals.
#[derive(Clone, PartialEq)]
pub struct OptimalPaths {
    pub rank: PathRank,
    pub count: BigUint,
}

impl OptimalPaths {
    /// Returns the paths of a goal state, which has only the empty path.
    pub fn for_goal_state() -> Self {
        Self { rank: PathRank::default(), count: BigUint::from(1u8) }
    }
}

impl ReferenceGraph {
    /// Expands layers from the start of `instance` until the graph is complete or has at least `state_limit` states.
    pub fn new(instance: &Instance, state_limit: usize) -> Self {
        let start = instance.get_start_or_goal().expect("every generated puzzle has a start");
        let mut graph = Self {
            states: Vec::new(),
            completeness: Completeness::Complete,
            state_indices: HashMap::new(),
            depths: Vec::new(),
            predecessors: Vec::new(),
        };
        graph.insert_state(start.clone(), 0, instance.schema());
        let mut interpreter = Interpreter::new(instance, ResourceMonitor::get_unlimited());
        let mut layer = 0..1;
        while !layer.is_empty() {
            if graph.states.len() >= state_limit {
                graph.completeness = Completeness::Truncated;
                break;
            }
            let expand_state =
                |index: usize| interpreter.collect_moves(&instance.rules, &graph.states[index], |_, _| true);
            let Ok(moves_by_state) = layer.clone().map(expand_state).collect::<Result<Vec<_>, _>>() else {
                graph.completeness = Completeness::RuleError;
                break;
            };
            for (source, moves) in layer.clone().zip(moves_by_state) {
                for Move { state, cost, .. } in moves {
                    let target = graph.insert_state(state, graph.depths[source] + 1, instance.schema());
                    graph.predecessors[target].push((source, cost));
                }
            }
            layer = layer.end..graph.states.len();
        }
        graph
    }

    /// Adds `state` at `depth` unless the graph has an equivalent state. Returns its index in either case.
    fn insert_state(&mut self, state: State, depth: usize, schema: &StateSchema) -> usize {
        *self.state_indices.entry(canonicalize_state(&state, schema)).or_insert_with(|| {
            self.states.push(state);
            self.depths.push(depth);
            self.predecessors.push(Vec::new());
            self.states.len() - 1
        })
    }

    pub fn compute_layer_sizes(&self) -> Vec<u64> {
        self.depths.chunk_by(|left, right| left == right).map(|layer| layer.len() as u64).collect()
    }

    /// Returns `None` if the graph has no state that is equivalent to `state`.
    pub fn find_depth(&self, state: &[u32], schema: &StateSchema) -> Option<usize> {
        self.state_indices.get(&canonicalize_state(state, schema)).map(|&index| self.depths[index])
    }

    /// Searches from `states[start_index]` to the goals of `instance`. `start_index` must be 0 in an incomplete graph.
    pub fn solve(&self, instance: &Instance, start_index: usize) -> ReferenceResult {
        let is_complete = self.completeness == Completeness::Complete;
        debug_assert!(is_complete || start_index == 0);
        let mut interpreter = Interpreter::new(instance, ResourceMonitor::get_unlimited());
        let goal_tests = self.states.iter().map(|state| interpreter.is_goal(&instance.goals, state));
        let Ok(is_goal) = goal_tests.collect::<Result<Vec<_>, _>>() else { return ReferenceResult::Unknown };
        // With unit costs, a path through a missing layer is longer than a solution inside the graph. With other costs,
        // it may be cheaper.
        if !is_complete && instance.rules.has_costs {
            return ReferenceResult::Unknown;
        }
        let paths = self.compute_optimal_paths(&is_goal);
        let Some(start_paths) = &paths[start_index] else {
            return if is_complete { ReferenceResult::Unsolvable } else { ReferenceResult::Unknown };
        };

        let mut state = self.states[start_index].clone();
        let mut remaining = start_paths.rank;
        let mut move_names = Vec::new();
        while remaining.move_count > 0 {
            let is_optimal = |successor: &[u32], move_cost| {
                let index = self.state_indices[&canonicalize_state(successor, instance.schema())];
                paths[index].as_ref().is_some_and(|suffixes| suffixes.rank.add_move(move_cost) == remaining)
            };
            let first_move = interpreter
                .collect_moves(&instance.rules, &state, is_optimal)
                .expect("an equivalent state was expanded without an error")
                .swap_remove(0);
            move_names.push(first_move.name);
            state = first_move.state;
            remaining.cost -= first_move.cost;
            remaining.move_count -= 1;
        }
        let solution_count = start_paths.count.clone();
        ReferenceResult::Solved(ReferenceSolution { cost: start_paths.rank.cost, move_names, solution_count })
    }

    /// Returns for each state the cost of the cheapest path to a goal inside the graph, or `None` if there is none.
    ///
    /// In an incomplete graph, the costs are upper bounds on the goal distances.
    pub fn compute_goal_distances(&self, instance: &Instance) -> Vec<Option<Cost>> {
        let mut interpreter = Interpreter::new(instance, ResourceMonitor::get_unlimited());
        let is_goal: Vec<_> =
            self.states.iter().map(|state| interpreter.is_goal(&instance.goals, state).unwrap_or(false)).collect();
        self.compute_optimal_paths(&is_goal).into_iter().map(|paths| Some(paths?.rank.cost)).collect()
    }

    /// Runs Dijkstra's algorithm backward from the goal states. Returns `None` for a state without a path to a goal.
    ///
    /// Every move increases the rank, even at cost 0, so the path count of a state is final when it is expanded.
    fn compute_optimal_paths(&self, is_goal: &[bool]) -> Vec<Option<OptimalPaths>> {
        let mut paths = vec![None; is_goal.len()];
        let mut open_list = BinaryHeap::new();
        for index in (0..is_goal.len()).filter(|&index| is_goal[index]) {
            paths[index] = Some(OptimalPaths::for_goal_state());
            open_list.push(Reverse((PathRank::default(), index)));
        }
        while let Some(Reverse((target_rank, target))) = open_list.pop() {
            let target_paths = paths[target].clone().expect("a state in the open list has a path");
            let is_stale = target_paths.rank != target_rank;
            if is_stale {
                continue;
            }
            for &(source, move_cost) in &self.predecessors[target] {
                let rank = target_rank.add_move(move_cost);
                match &mut paths[source] {
                    Some(best) if best.rank < rank => {}
                    Some(best) if best.rank == rank => best.count += &target_paths.count,
                    entry => {
                        *entry = Some(OptimalPaths { rank, count: target_paths.count.clone() });
                        open_list.push(Reverse((rank, source)));
                    }
                }
            }
        }
        paths
    }
}

/// Returns `state` with the members of each `alike` group renamed in the order of their first occurrence.
fn canonicalize_state(state: &[u32], schema: &StateSchema) -> State {
    let mut canonical_state = state.to_vec();
    for group in &schema.alphabet.alike_groups {
        let mut seen_symbols = Vec::new();
        for cell in (0..schema.cell_count()).filter(|&cell| group.contains(&state[cell])) {
            let index = seen_symbols.iter().position(|&symbol| symbol == state[cell]).unwrap_or(seen_symbols.len());
            if index == seen_symbols.len() {
                seen_symbols.push(state[cell]);
            }
            canonical_state[cell] = group[index];
        }
    }
    canonical_state
}
