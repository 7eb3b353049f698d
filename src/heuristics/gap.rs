//! The gap heuristic (Helmert, "Landmark Heuristics for the Pancake Problem", 2010), for any moves that permute a
//! sequence of distinct labels.
//!
//! A gap is a pair of adjacent labels that are not adjacent in the goal, so the goal has none. A move removes at most
//! as many gaps as it separates adjacent positions. The gap count, divided by the maximum of that number over all moves
//! and rounded up, is therefore a lower bound on the number of moves. Multiplied by the minimum move cost, it is
//! admissible.

use std::sync::Arc;

use super::factory::{FixedFactory, HeuristicFactory, HeuristicProperties, Precedence};
use super::input::HeuristicInput;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::simd::vectorized;
use crate::search::heuristic::Heuristic;
use crate::task::action::VariableId;
use crate::task::layout::BitField;
use crate::task::states::batch::StateSlice;

const MAX_SEQUENCE_LENGTH: usize = 999;

/// An index in the sequence.
type Position = i16;

pub fn create_factory(input: &HeuristicInput) -> Result<Option<Box<dyn HeuristicFactory>>, SearchError> {
    let Some(heuristic) = GapHeuristic::new(input) else { return Ok(None) };
    let properties = HeuristicProperties {
        name: "gaps between neighbours",
        precedence: Precedence::Normal,
        detects_dead_ends: false,
        max_cutoff_value: None,
    };
    Ok(Some(Box::new(FixedFactory { properties, heuristic: Arc::new(heuristic) })))
}

struct GapHeuristic {
    words_per_state: usize,
    /// For each variable of the sequence: its bit field, and the goal position of each of its values.
    sequence: Vec<(BitField, Vec<Position>)>,
    adjacency: Adjacency,
    min_move_cost: Cost,
    /// The maximum number of gaps that one move removes. Never 0.
    max_gap_reduction: u64,
}

/// Defines which positions are adjacent.
#[derive(Clone, Copy)]
struct Adjacency {
    /// Whether a pair is also adjacent in reverse order.
    is_symmetric: bool,
    /// Whether a fixed element precedes the sequence.
    has_leading_sentinel: bool,
    /// Whether a fixed element follows the sequence, like the plate under a stack of pancakes.
    has_trailing_sentinel: bool,
}

impl Adjacency {
    /// Returns the number of consecutive pairs in `positions`, and its sentinels, that are not adjacent.
    #[inline(always)]
    fn count_gaps(self, positions: impl ExactSizeIterator<Item = Position>) -> u64 {
        let len = positions.len() as Position;
        let is_gap = |left: Position, right: Position| right - left != 1 && !(self.is_symmetric && left - right == 1);
        let mut gap_count = 0;
        let mut previous = -1;
        for (index, position) in positions.enumerate() {
            gap_count += u64::from(is_gap(previous, position) & (index > 0 || self.has_leading_sentinel));
            previous = position;
        }
        gap_count + u64::from(self.has_trailing_sentinel && is_gap(previous, len))
    }
}

impl GapHeuristic {
    /// Returns `None` unless there is one goal, it assigns distinct labels to the variables of the largest orbit, and
    /// every move permutes those variables.
    fn new(input: &HeuristicInput) -> Option<Self> {
        let HeuristicInput { task, invariants, goals: [goal], layout, .. } = input else { return None };
        let variables = invariants.collect_nontrivial_orbits().into_iter().max_by_key(Vec::len)?;
        if variables.len() > MAX_SEQUENCE_LENGTH {
            return None;
        }
        let mut goal_labels = Vec::new();
        for &variable in &variables {
            let goal_value = goal.get_allowed_values(variable, &task.domains).as_singleton()?;
            let label = invariants.get_label(variable, goal_value)?;
            if goal_labels.contains(&label) {
                return None;
            }
            goal_labels.push(label);
        }
        let (adjacency, max_gap_reduction) = choose_adjacency(&compute_permutations(input, &variables)?)?;

        let mut sequence = Vec::new();
        for &variable in &variables {
            // Moves only permute labels, so a state with a label that the goal lacks is a dead end, for which any
            // value is admissible.
            let find_goal_position = |value: u32| {
                let label = invariants.get_label(variable, value);
                goal_labels.iter().position(|&goal_label| Some(goal_label) == label).unwrap_or(0) as Position
            };
            let goal_positions = task.domains[variable].iter().map(find_goal_position).collect();
            sequence.push((layout.variables[variable].bit_field, goal_positions));
        }
        let min_move_cost = task.iter_non_error_actions().map(|action| action.cost).min()?;
        Some(Self { words_per_state: layout.words_per_state, sequence, adjacency, min_move_cost, max_gap_reduction })
    }
}

/// Returns, for each move, the source position of each of `variables`, which must be sorted. Returns `None` if a move
/// does not permute them.
fn compute_permutations(input: &HeuristicInput, variables: &[VariableId]) -> Option<Vec<Vec<Position>>> {
    debug_assert!(variables.is_sorted());
    let mut permutations = Vec::new();
    for action in input.task.iter_non_error_actions() {
        let sources = input.invariants.compute_permutation(action, input.task);
        let find_source_position =
            |&variable: &VariableId| Some(variables.binary_search(&sources[variable]?).ok()? as Position);
        permutations.push(variables.iter().map(find_source_position).collect::<Option<_>>()?);
    }
    Some(permutations)
}

/// Returns the adjacency under which the maximum gap reduction of `permutations` is least but positive, and that
/// reduction. Ties prefer the definition that counts more gaps.
fn choose_adjacency(permutations: &[Vec<Position>]) -> Option<(Adjacency, u64)> {
    let mut candidates = Vec::new();
    for is_symmetric in [false, true] {
        for has_trailing_sentinel in [true, false] {
            for has_leading_sentinel in [true, false] {
                let adjacency = Adjacency { is_symmetric, has_leading_sentinel, has_trailing_sentinel };
                // A move removes a gap only by forming a new pair, and its new pairs are the gaps of its permutation.
                let reductions = permutations.iter().map(|sources| adjacency.count_gaps(sources.iter().copied()));
                let max_gap_reduction = reductions.max().unwrap_or(0);
                if max_gap_reduction > 0 {
                    candidates.push((adjacency, max_gap_reduction));
                }
            }
        }
    }
    candidates.into_iter().min_by_key(|&(_, max_gap_reduction)| max_gap_reduction)
}

impl Heuristic for GapHeuristic {
    fn evaluate_batch(&self, states: StateSlice, _: Cost, h_values: &mut [Cost]) -> Result<(), SearchError> {
        evaluate_states(self, states.as_words(), h_values);
        Ok(())
    }
}

vectorized! {
    fn evaluate_states(heuristic: &GapHeuristic, packed_states: &[u64], h_values: &mut [Cost]) {
        for (packed_state, h) in packed_states.chunks_exact(heuristic.words_per_state).zip(h_values) {
            let positions = heuristic
                .sequence
                .iter()
                .map(|(bit_field, goal_positions)| goal_positions[bit_field.get(packed_state) as usize]);
            let gap_count = heuristic.adjacency.count_gaps(positions);
            let move_count = (gap_count as u32).div_ceil(heuristic.max_gap_reduction as u32);
            *h = (*h).max(u64::from(move_count) * heuristic.min_move_cost);
        }
    }
}
