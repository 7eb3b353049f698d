//! The brute-force reference for instance generation: the graph of all states, reachable or not.

use std::collections::{BTreeSet, HashMap};

use num_bigint::BigUint;

use crate::base::cost::Cost;
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::State;
use crate::solver::differential::reference::OptimalPaths;
use crate::solver::generate::Scope;

/// A start state and the cost of its optimal solutions. Starts are ordered by cost first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Start {
    pub cost: Cost,
    pub text: String,
}

pub type Starts = BTreeSet<Start>;

/// Whether a start must have exactly one optimal solution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Uniqueness {
    Required,
    NotRequired,
}

/// Every assignment of values to slots, and the moves between them.
pub struct StateGraph {
    states: Vec<State>,
    /// For each state: the moves that change it.
    edges: Vec<Vec<Edge>>,
    /// For each state: its optimal solutions, or `None` if it is unsolvable.
    solutions: Vec<Option<OptimalPaths>>,
    cell_count: usize,
    /// Whether a rule calls `find` on the first symbol.
    uses_find: bool,
}

struct Edge {
    /// An index into `StateGraph::states`.
    target: usize,
    cost: Cost,
}

impl StateGraph {
    /// `puzzle_text` is the file from which `instance` was loaded.
    pub fn new(instance: &Instance, puzzle_text: &str) -> Self {
        let schema = instance.schema();
        let mut states = vec![State::new()];
        for slot in 0..schema.slot_count() {
            let values = 0..schema.get_domain(slot).len() as u32;
            states = values.flat_map(|value| states.iter().map(move |state| [state, &[value][..]].concat())).collect();
        }
        let indices: HashMap<&State, usize> = states.iter().zip(0..).collect();
        let mut interpreter = Interpreter::new(instance, ResourceMonitor::get_unlimited());
        let mut edges = Vec::new();
        let mut is_goal = Vec::new();
        for state in &states {
            let moves = interpreter.collect_moves(&instance.rules, state, |successor, _| successor != state).unwrap();
            edges.push(moves.iter().map(|step| Edge { target: indices[&step.state], cost: step.cost }).collect());
            is_goal.push(interpreter.is_goal(&instance.goals, state).unwrap());
        }
        let solutions = compute_optimal_paths(&edges, &is_goal);
        Self { states, edges, solutions, cell_count: schema.cell_count(), uses_find: puzzle_text.contains("find('a')") }
    }

    /// Lists the legal, solvable states in `scope` that satisfy `uniqueness`.
    pub fn list_starts(&self, instance: &Instance, scope: Scope, uniqueness: Uniqueness) -> Starts {
        let start = instance.get_start_or_goal().unwrap();
        let is_in_scope = match scope {
            Scope::SamePieces => self.mark_same_pieces(start),
            Scope::Reachable => self.mark_reachable(start),
        };
        let mut interpreter = Interpreter::new(instance, ResourceMonitor::get_unlimited());
        let mut starts = Starts::new();
        for (index, state) in self.states.iter().enumerate() {
            let Some(solutions) = &self.solutions[index] else { continue };
            if uniqueness == Uniqueness::Required && solutions.count != BigUint::from(1u8) {
                continue;
            }
            let legal = instance.rules.legal.as_ref();
            let is_legal = legal.is_none_or(|legal| interpreter.evaluate_condition_in_state(legal, state).unwrap());
            if is_in_scope[index] && is_legal {
                starts.insert(Start { cost: solutions.rank.cost, text: instance.schema().format_state(state) });
            }
        }
        starts
    }

    fn iter_successors(&self, index: usize) -> impl Iterator<Item = &State> {
        self.edges[index].iter().map(|edge| &self.states[edge.target])
    }

    /// Returns for each state whether it is reachable from `start`.
    fn mark_reachable(&self, start: &State) -> Vec<bool> {
        let mut is_reachable = vec![false; self.states.len()];
        let mut stack = vec![self.states.iter().position(|state| state == start).unwrap()];
        while let Some(index) = stack.pop() {
            if !is_reachable[index] {
                is_reachable[index] = true;
                stack.extend(self.edges[index].iter().map(|edge| edge.target));
            }
        }
        is_reachable
    }

    /// Returns for each state whether it has the same pieces as `start`, as the documentation of `generate` defines it.
    fn mark_same_pieces(&self, start: &State) -> Vec<bool> {
        let sort_cells = |state: &State| {
            let mut cells = state[..self.cell_count].to_vec();
            cells.sort_unstable();
            cells
        };
        let mut is_member = self.mark_same_static_cells(start);
        let conserves_symbol_counts = (0..self.states.len()).filter(|&index| is_member[index]).all(|index| {
            self.iter_successors(index).all(|successor| sort_cells(successor) == sort_cells(&self.states[index]))
        });
        if conserves_symbol_counts {
            for (index, state) in self.states.iter().enumerate() {
                is_member[index] &= sort_cells(state) == sort_cells(start);
            }
        }
        is_member
    }

    /// Returns for each state whether it differs from `start` only in cells and symbols that some move changes.
    fn mark_same_static_cells(&self, start: &State) -> Vec<bool> {
        // If the symbol passed to `find` occurs at most once and no move changes its count, then only the moves of
        // states with that count are considered.
        let count_first_symbol = |state: &State| state[..self.cell_count].iter().filter(|&&symbol| symbol == 0).count();
        let start_count = count_first_symbol(start);
        let mut is_count_invariant = self.uses_find && start_count <= 1;
        for (index, state) in self.states.iter().enumerate() {
            let count = count_first_symbol(state);
            is_count_invariant &= self.iter_successors(index).all(|successor| count_first_symbol(successor) == count);
        }

        let mut changed_cells = BTreeSet::new();
        let mut moved_symbols = BTreeSet::new();
        for (index, state) in self.states.iter().enumerate() {
            if is_count_invariant && count_first_symbol(state) != start_count {
                continue;
            }
            for successor in self.iter_successors(index) {
                for cell in (0..self.cell_count).filter(|&cell| state[cell] != successor[cell]) {
                    changed_cells.insert(cell);
                    moved_symbols.extend([state[cell], successor[cell]]);
                }
            }
        }
        let mut is_member = vec![true; self.states.len()];
        for (index, state) in self.states.iter().enumerate() {
            for cell in (0..self.cell_count).filter(|&cell| state[cell] != start[cell]) {
                is_member[index] &= changed_cells.contains(&cell)
                    && moved_symbols.contains(&state[cell])
                    && moved_symbols.contains(&start[cell]);
            }
        }
        is_member
    }
}

/// Runs the Bellman-Ford algorithm on path ranks, and counts the optimal paths from each state to a goal.
fn compute_optimal_paths(edges: &[Vec<Edge>], is_goal: &[bool]) -> Vec<Option<OptimalPaths>> {
    let mut paths: Vec<_> = is_goal.iter().map(|is_goal| is_goal.then(OptimalPaths::for_goal_state)).collect();
    loop {
        let previous = paths.clone();
        for index in (0..paths.len()).filter(|&index| !is_goal[index]) {
            let mut candidates = Vec::new();
            for edge in &edges[index] {
                if let Some(suffixes) = &previous[edge.target] {
                    candidates
                        .push(OptimalPaths { rank: suffixes.rank.add_move(edge.cost), count: suffixes.count.clone() });
                }
            }
            let Some(rank) = candidates.iter().map(|candidate| candidate.rank).min() else { continue };
            candidates.retain(|candidate| candidate.rank == rank);
            paths[index] =
                Some(OptimalPaths { rank, count: candidates.iter().map(|candidate| &candidate.count).sum() });
        }
        if paths == previous {
            return paths;
        }
    }
}
