//! Follows the optimal subgraph with the interpreter, on unpacked states.
//!
//! Taking the first move that stays in the subgraph gives the same solution for every algorithm, and also validates it:
//! no compiled code decides which moves are played, what they are named or whether they end at a goal.

use std::ops::ControlFlow;

use ecow::EcoString;

use super::paths::OptimalPaths;
use super::replay::{apply_first_accepted_move, create_replay_error, verify_goal};
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::interpreter::moves::Move;
use crate::lang::schema::State;
use crate::search::path_cost::PathCost;
use crate::task::space::symmetry_reduction::Symmetries;
use crate::task::states::registry::StateId;

const MOVES_BETWEEN_CHECKS: u64 = 1024;
/// The maximum size of the cache of optimal moves in `for_each_solution`, and the overhead of one entry, in slots.
const MAX_CACHED_SLOT_COUNT: usize = 1 << 22;
const SLOTS_PER_CACHE_ENTRY: usize = 16;

/// A state on an optimal path.
#[derive(Clone, PartialEq)]
pub struct PathNode {
    pub state: State,
    pub goal_distance: PathCost,
}

/// The optimal solutions of an instance, of which there is at least one.
pub struct Solution<'a> {
    pub(super) instance: &'a Instance,
    pub start: &'a State,
    pub(super) compiled: &'a CompiledRules,
    pub(super) paths: OptimalPaths,
    /// The symmetries by which the states in `paths` are reduced.
    pub(super) symmetries: Option<Symmetries>,
    pub(super) monitor: &'a ResourceMonitor<'a>,
}

impl<'a> Solution<'a> {
    pub fn new(
        instance: &'a Instance,
        start: &'a State,
        compiled: &'a CompiledRules,
        paths: OptimalPaths,
        symmetries: Option<Symmetries>,
        monitor: &'a ResourceMonitor,
    ) -> Self {
        Self { instance, start, compiled, paths, symmetries, monitor }
    }

    pub fn cost(&self) -> Cost {
        self.paths.optimal_cost.cost
    }

    pub(super) fn create_start_node(&self) -> PathNode {
        PathNode { state: self.start.clone(), goal_distance: self.paths.optimal_cost }
    }

    /// Calls `visit` with the name, the resulting state and the cost of each move of the first solution.
    pub fn replay_path(&self, visit: impl FnMut(EcoString, &[u32], Cost)) -> Result<(), SearchError> {
        self.replay_segment(self.create_start_node(), 0, visit).map(drop)
    }

    /// Like `replay_path`, from `node` until `end_length` moves remain. Returns the node at which it ends.
    pub(super) fn replay_segment(
        &self,
        mut node: PathNode,
        end_length: u64,
        mut visit: impl FnMut(EcoString, &[u32], Cost),
    ) -> Result<PathNode, SearchError> {
        let mut interpreter = Interpreter::new(self.instance, self.monitor);
        let mut packed_state = vec![0; self.compiled.codec.layout.words_per_state];
        let mut successor = State::new();
        while node.goal_distance.length > end_length {
            let accept = |result: &[u32], cost| self.find_on_path(result, cost, node.goal_distance, &mut packed_state);
            let accepted =
                apply_first_accepted_move(&mut interpreter, self.instance, &node.state, &mut successor, accept)?;
            std::mem::swap(&mut node.state, &mut successor);
            node.goal_distance = node.goal_distance - PathCost::from_move(accepted.cost);
            visit(accepted.name, &node.state, accepted.cost);
            if (node.goal_distance.length + 1).is_multiple_of(MOVES_BETWEEN_CHECKS) {
                self.monitor.check_limits()?;
            }
        }
        if end_length == 0 {
            verify_goal(&mut interpreter, self.instance, &node.state)?;
        }
        Ok(node)
    }

    /// Calls `visit` with each optimal solution, in move order, until it breaks.
    pub fn for_each_solution(&self, mut visit: impl FnMut(&[Move]) -> ControlFlow<()>) -> Result<(), SearchError> {
        let mut interpreter = Interpreter::new(self.instance, self.monitor);
        let mut path = Vec::<Move>::new();
        // For the start and each state of the path: its goal distance, and its optimal moves that are still untried.
        let mut stack = Vec::new();
        let mut goal_distance = self.paths.optimal_cost;
        // Solutions after the first revisit the same states many times.
        let mut move_cache = foldhash::HashMap::<State, Vec<Move>>::default();
        let mut cached_slot_count = 0;
        let mut is_first_solution = true;
        loop {
            self.monitor.check_limits()?;
            let state = path.last().map_or(self.start, |last| &last.state);
            let moves = match move_cache.get(state) {
                Some(moves) => moves.clone(),
                None => {
                    let moves = self.find_optimal_moves(&mut interpreter, state, goal_distance)?;
                    if !is_first_solution && cached_slot_count < MAX_CACHED_SLOT_COUNT {
                        cached_slot_count += (1 + moves.len()) * (SLOTS_PER_CACHE_ENTRY + state.len());
                        move_cache.insert(state.clone(), moves.clone());
                    }
                    moves
                }
            };
            stack.push((goal_distance, moves.into_iter()));
            if goal_distance.length == 0 {
                is_first_solution = false;
                if visit(&path).is_break() {
                    return Ok(());
                }
            }
            let next_move = loop {
                let Some((parent_distance, untried_moves)) = stack.last_mut() else { return Ok(()) };
                if let Some(next_move) = untried_moves.next() {
                    goal_distance = *parent_distance - PathCost::from_move(next_move.cost);
                    break next_move;
                }
                stack.pop();
            };
            path.truncate(stack.len() - 1);
            path.push(next_move);
        }
    }

    /// Returns the moves from `state` that begin an optimal path. At `goal_distance` 0 there are none, and the goal is
    /// verified.
    pub(super) fn find_optimal_moves(
        &self,
        interpreter: &mut Interpreter,
        state: &[u32],
        goal_distance: PathCost,
    ) -> Result<Vec<Move>, SearchError> {
        if goal_distance.length == 0 {
            verify_goal(interpreter, self.instance, state)?;
            return Ok(Vec::new());
        }
        let mut packed_state = vec![0; self.compiled.codec.layout.words_per_state];
        let is_optimal =
            |result: &[u32], cost| self.find_on_path(result, cost, goal_distance, &mut packed_state).is_some();
        let moves = interpreter.collect_moves(&self.instance.rules, state, is_optimal)?;
        if moves.is_empty() {
            return Err(create_replay_error("no legal move continues the path", self.instance, state));
        }
        Ok(moves)
    }

    /// Returns the identifier of `successor` if a move of `cost` to it, from a state at `goal_distance`, is optimal.
    /// `packed_state` is a scratch buffer.
    fn find_on_path(
        &self,
        successor: &[u32],
        cost: Cost,
        goal_distance: PathCost,
        packed_state: &mut [u64],
    ) -> Option<StateId> {
        self.compiled.encode_canonical(successor, packed_state)?;
        if let Some(symmetries) = &self.symmetries {
            symmetries.canonicalize(packed_state);
        }
        let id = self.paths.goal_distances.get_id(packed_state)?;
        (self.paths.goal_distances[id] + PathCost::from_move(cost) == goal_distance).then_some(id)
    }
}
