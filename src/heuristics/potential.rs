//! Potential heuristics (Pommerening, Helmert, Röger and Seipp, "From Non-Negative to General Operator Cost
//! Partitioning", 2015), with fixed weights instead of those of a linear program.
//!
//! A potential is a sum of non-negative weights over the facts of a state. There are three: the number of misplaced
//! values, the total distance of the pieces from their goal positions, and the number of pieces that cannot reach one.
//!
//! Each is 0 in every goal state, so a solution must decrease it to 0. Its cost ratio is the minimum cost per unit of
//! decrease over all actions, which makes the product of potential and cost ratio admissible. That argument holds for
//! any such weights: they only determine the accuracy. If no action decreases a potential, every state in which it is
//! positive is a dead end.

use std::collections::VecDeque;
use std::sync::Arc;

use super::factory::{FixedFactory, HeuristicFactory, HeuristicProperties, Precedence};
use super::input::HeuristicInput;
use super::weighted_sums::WeightedSumTable;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::simd::{specialize_word_count, vectorized};
use crate::search::heuristic::{DEAD_END, Heuristic};
use crate::task::action::{Action, VariableId};
use crate::task::analysis::invariants::CountInvariant;
use crate::task::finite_domain::Task;
use crate::task::states::batch::StateSlice;

const LANES: usize = 8;
/// The number of fractional bits in a cost ratio.
const FRACTION_BITS: u32 = 16;
/// The distance of a fact from which a piece cannot reach a goal position.
const UNREACHABLE: u32 = u32::MAX;

/// A variable and one of its values.
type Fact = (VariableId, u32);
/// Indexed by variable, then by value.
type Weights = Vec<Vec<u32>>;

pub fn create_factory(input: &HeuristicInput) -> Result<Option<Box<dyn HeuristicFactory>>, SearchError> {
    let heuristic = PotentialHeuristic::new(input);
    let properties = HeuristicProperties {
        name: "distances of pieces from home",
        precedence: Precedence::Fallback,
        detects_dead_ends: heuristic.cost_ratios.contains(&DEAD_END),
        max_cutoff_value: None,
    };
    Ok(Some(Box::new(FixedFactory { properties, heuristic: Arc::new(heuristic) })))
}

struct PotentialHeuristic {
    words_per_state: usize,
    /// One potential in each lane.
    potentials: WeightedSumTable<u32, LANES>,
    /// For each potential: the result of `compute_cost_ratio`.
    cost_ratios: Vec<u64>,
}

impl PotentialHeuristic {
    fn new(input: &HeuristicInput) -> Self {
        let HeuristicInput { task, invariants, goals, layout, .. } = *input;
        let misplaced_weights = tabulate_weights(task, |variable, value| {
            let is_in_goal = goals.iter().any(|goal| goal.get_allowed_values(variable, &task.domains).contains(value));
            u32::from(!is_in_goal)
        });
        let mut piece_distances = Vec::new();
        for count in &invariants.conserved {
            if !input.is_blank(count) {
                piece_distances.push(compute_piece_distances(input, count, &misplaced_weights));
            }
        }
        let get_distance = |variable: VariableId, value: u32| {
            piece_distances.iter().map(|distances| distances[variable][value as usize]).max().unwrap_or(0)
        };
        let distance_weights = tabulate_weights(task, |variable, value| match get_distance(variable, value) {
            UNREACHABLE => 0,
            distance => distance,
        });
        let dead_end_weights =
            tabulate_weights(task, |variable, value| u32::from(get_distance(variable, value) == UNREACHABLE));

        let detects_dead_ends = compute_cost_ratio(task, &dead_end_weights, task.iter_non_error_actions()) == DEAD_END;
        // Such an action drops the whole distance of a piece, but is part of no solution, so it need not be measured.
        let enters_dead_end =
            |action: &Action| detects_dead_ends && compute_min_delta(task, &dead_end_weights, action) > 0;
        let solution_actions = task.iter_non_error_actions().filter(|action| !enters_dead_end(action));
        let mut lanes = vec![
            (compute_cost_ratio(task, &misplaced_weights, task.iter_non_error_actions()), &misplaced_weights),
            (compute_cost_ratio(task, &distance_weights, solution_actions), &distance_weights),
        ];
        if detects_dead_ends {
            lanes.push((DEAD_END, &dead_end_weights));
        }
        lanes.retain(|(cost_ratio, weights)| *cost_ratio > 0 && weights.iter().flatten().any(|&weight| weight > 0));

        let potentials = WeightedSumTable::new(layout, |lane, variable, value| {
            lanes.get(lane).map_or(0, |(_, weights)| weights[variable][value as usize])
        });
        let cost_ratios = lanes.iter().map(|&(cost_ratio, _)| cost_ratio).collect();
        Self { words_per_state: layout.words_per_state, potentials, cost_ratios }
    }
}

fn tabulate_weights(task: &Task, get_weight: impl Fn(VariableId, u32) -> u32) -> Weights {
    let mut weights = Vec::new();
    for (variable, domain) in task.domains.iter().enumerate() {
        weights.push(domain.iter().map(|value| get_weight(variable, value)).collect());
    }
    weights
}

/// Returns the minimum that `action` adds to the potential with `weights`.
fn compute_min_delta(task: &Task, weights: &Weights, action: &Action) -> i64 {
    action.compute_delta_range(&task.domains, |variable, value| weights[variable][value as usize].into()).0
}

/// Returns the minimum cost per unit by which one of `actions` decreases the potential with `weights`, rounded down to
/// `FRACTION_BITS` fractional bits. Returns `DEAD_END` if none decreases it.
fn compute_cost_ratio<'a>(task: &Task, weights: &Weights, actions: impl Iterator<Item = &'a Action>) -> u64 {
    let mut min_ratio = DEAD_END;
    for action in actions {
        let max_decrease = -compute_min_delta(task, weights, action);
        if max_decrease > 0 {
            min_ratio = min_ratio.min((action.cost << FRACTION_BITS) / max_decrease as u64);
        }
    }
    min_ratio
}

/// Returns, for each fact that `count` counts, the minimum number of moves that take a single piece from it to a fact
/// of some goal, or `UNREACHABLE`. Other facts get 0.
fn compute_piece_distances(input: &HeuristicInput, count: &CountInvariant, misplaced_weights: &Weights) -> Weights {
    let is_counted = |&(variable, value): &Fact| input.invariants.get_weight(count, variable, value) > 0;
    let transitions = collect_piece_transitions(input.task, is_counted);

    // A breadth-first search backward from the goal facts.
    let mut distances = misplaced_weights.clone();
    let mut queue = VecDeque::new();
    for (variable, value_distances) in distances.iter_mut().enumerate() {
        for (distance, value) in value_distances.iter_mut().zip(0..) {
            if !is_counted(&(variable, value)) {
                *distance = 0;
            } else if *distance == 0 {
                queue.push_back((variable, value));
            } else {
                *distance = UNREACHABLE;
            }
        }
    }
    while let Some(target) = queue.pop_front() {
        let (target_variable, target_value) = target;
        let source_distance = distances[target_variable][target_value as usize] + 1;
        let first_index = transitions.partition_point(|transition| transition.target < target);
        for transition in transitions[first_index..].iter().take_while(|transition| transition.target == target) {
            let (variable, value) = transition.source;
            if distances[variable][value as usize] == UNREACHABLE {
                distances[variable][value as usize] = source_distance;
                queue.push_back(transition.source);
            }
        }
    }
    distances
}

/// A move of one piece. Ordered by `target` first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PieceTransition {
    target: Fact,
    source: Fact,
}

/// Returns the sorted transitions between the facts that satisfy `is_counted`.
fn collect_piece_transitions(task: &Task, is_counted: impl Fn(&Fact) -> bool) -> Vec<PieceTransition> {
    let mut transitions = Vec::new();
    for action in task.iter_non_error_actions() {
        let constant_targets: Vec<Fact> = action.iter_constant_effects().filter(&is_counted).collect();
        for &(variable, _) in &action.effects {
            for value in action.get_allowed_values(variable, &task.domains).iter() {
                let source = (variable, value);
                if !is_counted(&source) {
                    continue;
                }
                let previous_len = transitions.len();
                for (target_variable, target_value, sign) in action.get_fact_changes(variable, value) {
                    let target = (target_variable, target_value);
                    if sign > 0 && is_counted(&target) {
                        transitions.push(PieceTransition { target, source });
                    }
                }
                // If no effect copies the piece, any constant effect may be the one that recreates it.
                if transitions.len() == previous_len {
                    transitions.extend(constant_targets.iter().map(|&target| PieceTransition { target, source }));
                }
            }
        }
    }
    transitions.sort_unstable();
    transitions
}

impl Heuristic for PotentialHeuristic {
    fn evaluate_batch(&self, states: StateSlice, _: Cost, h_values: &mut [Cost]) -> Result<(), SearchError> {
        evaluate_states(self, states.as_words(), h_values);
        Ok(())
    }
}

vectorized! {
    fn evaluate_states(heuristic: &PotentialHeuristic, packed_states: &[u64], h_values: &mut [Cost]) {
        let words_per_state = heuristic.words_per_state;
        specialize_word_count!(
            words_per_state,
            for (packed_state, h) in packed_states.chunks_exact(words_per_state).zip(h_values.iter_mut()) {
                let potentials = heuristic.potentials.compute_sums(packed_state);
                for (potential, &cost_ratio) in potentials.iter().zip(&heuristic.cost_ratios) {
                    // Path costs are integers, so a lower bound may be rounded up.
                    let cost = u64::from(potential.0).saturating_mul(cost_ratio).div_ceil(1 << FRACTION_BITS);
                    *h = (*h).max(if cost_ratio == DEAD_END && potential.0 > 0 { DEAD_END } else { cost });
                }
            }
        );
    }
}
