//! Pattern databases (Culberson and Schaeffer, "Pattern Databases", 1998): the goal distance of every abstract state of
//! a projection, in a table.
//!
//! A projection preserves every path, so its goal distances are admissible. They remain so when action costs are
//! rounded down and distances saturate. The tables are added if the patterns are additive (Korf and Felner, "Disjoint
//! Pattern Database Heuristics", 2002), and maximized otherwise. The symmetries preserve goal distances, so the maximum
//! over the images of a state is admissible too.

use std::num::Wrapping;

use super::distances::{ZERO_DISTANCE_ENTRY, compute_distance_table};
use super::patterns::PatternGenerator;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::memory::prefetch;
use crate::base::simd::{specialize_word_count, vectorized};
use crate::base::value_set::ValueSet;
use crate::heuristics::cache::TableCache;
use crate::heuristics::input::HeuristicInput;
use crate::heuristics::weighted_sums::WeightedSumTable;
use crate::search::heuristic::{DEAD_END, Heuristic};
use crate::task::action::Action;
use crate::task::analysis::inverse::compute_inverse_actions;
use crate::task::analysis::symmetry::map_fact;
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;
use crate::task::states::batch::StateSlice;

/// The number of tables whose indices are computed together.
const LANES: usize = 8;
/// The number of states whose entries are prefetched together.
const CHUNK_SIZE: usize = 64;
/// The target number of table lookups per state, over all its images.
const TARGET_LOOKUP_COUNT: usize = 12;
/// The number of images that are looked up regardless of `TARGET_LOOKUP_COUNT`, if there are that many symmetries.
const MIN_IMAGE_COUNT: usize = 2;
/// The maximum cost of an action in cost units, which keeps distances within the range of an entry.
const MAX_SCALED_COST: Cost = 16;
/// A pattern is skipped if it has more inverse actions than this many per action, plus `BASE_INVERSE_COUNT`.
const MAX_INVERSES_PER_ACTION: usize = 8;
const BASE_INVERSE_COUNT: usize = 10_000;
/// The distance of an abstract dead end. It exceeds every sum of finite distances.
const INFINITE_DISTANCE: u32 = 1 << 20;

/// The contribution of each fact to the index in one table. Indexed by variable, then by value.
type IndexWeights = Vec<Vec<u32>>;

pub struct PdbHeuristic {
    words_per_state: usize,
    is_additive: bool,
    /// The cost that a distance of 1 represents.
    cost_unit: Cost,
    /// For each pattern: the result of `compute_distance_table`.
    tables: Vec<Vec<u64>>,
    /// For each symmetry and each chunk of `LANES` tables: the indices of the image of a state in those tables.
    indexers: Vec<Vec<WeightedSumTable<u32, LANES>>>,
}

impl PdbHeuristic {
    /// Builds the tables of `patterns`, or loads them from `cache`. Returns `None` if no projection can be inverted.
    pub fn new(
        input: &HeuristicInput,
        generator: &PatternGenerator,
        patterns: &[Vec<usize>],
        cache: &TableCache,
    ) -> Result<Option<Self>, SearchError> {
        let HeuristicInput { task, layout, symmetries, monitor, .. } = *input;
        let cost_unit = choose_cost_unit(task);
        let mut tables = Vec::new();
        let mut index_weights = Vec::new();
        for pattern in patterns {
            let Some(backward_task) = invert_task(generator.project_task(pattern), cost_unit) else { continue };
            let abstract_layout = StateLayout::new(backward_task.domains.iter().map(ValueSet::len));
            let abstract_goals = project_goals(generator, pattern, input.goals.len());
            let cache_key = ("patterns", &backward_task.domains, &backward_task.actions, &abstract_goals);
            let build_table = || compute_distance_table(&backward_task, &abstract_layout, &abstract_goals, monitor);
            tables.push(cache.load_or_build_table(&cache_key, monitor, build_table)?);
            index_weights.push(compute_index_weights(task, generator, pattern, &abstract_layout));
        }
        if tables.is_empty() {
            return Ok(None);
        }

        let image_count = (TARGET_LOOKUP_COUNT / tables.len()).max(MIN_IMAGE_COUNT);
        let mut indexers = Vec::new();
        for symmetry in symmetries.iter().take(image_count) {
            indexers.push(index_weights.chunks(LANES).map(|chunk| create_indexer(layout, symmetry, chunk)).collect());
        }
        let is_additive = generator.is_additive;
        Ok(Some(Self { words_per_state: layout.words_per_state, is_additive, cost_unit, tables, indexers }))
    }
}

/// Returns the minimum positive action cost, raised if an action would cost more than `MAX_SCALED_COST` units.
fn choose_cost_unit(task: &Task) -> Cost {
    let iter_costs = || task.iter_non_error_actions().map(|action| action.cost).filter(|&cost| cost > 0);
    let min_cost = iter_costs().min().unwrap_or(1);
    let max_cost = iter_costs().max().unwrap_or(1);
    min_cost.max(max_cost.div_ceil(MAX_SCALED_COST))
}

/// Inverts the actions of `task`, and rounds their costs down to whole units. Returns `None` if there are too many.
fn invert_task(task: Task, cost_unit: Cost) -> Option<Task> {
    let max_inverse_count = MAX_INVERSES_PER_ACTION * task.actions.len() + BASE_INVERSE_COUNT;
    let mut actions = compute_inverse_actions(&task, max_inverse_count)?;
    for action in &mut actions {
        action.cost /= cost_unit;
    }
    Some(Task { actions, ..task })
}

/// Returns the distinct abstract goals, each as the allowed values of every variable of `pattern`.
fn project_goals<'a>(generator: &'a PatternGenerator, pattern: &[usize], goal_count: usize) -> Vec<Vec<&'a ValueSet>> {
    let project_goal =
        |goal: usize| pattern.iter().map(|&variable| &generator.variables[variable].goal_values[goal]).collect();
    let mut abstract_goals: Vec<Vec<_>> = (0..goal_count).map(project_goal).collect();
    abstract_goals.sort_unstable();
    abstract_goals.dedup();
    abstract_goals
}

/// Returns the weights whose sum over a state of `task` is its abstract state, packed by `abstract_layout`.
fn compute_index_weights(
    task: &Task,
    generator: &PatternGenerator,
    pattern: &[usize],
    abstract_layout: &StateLayout,
) -> IndexWeights {
    let mut weights: IndexWeights = task.domains.iter().map(|domain| vec![0; domain.len() as usize]).collect();
    for (&pattern_variable, packed_variable) in pattern.iter().zip(&abstract_layout.variables) {
        for (&(variable, value), abstract_value) in generator.variables[pattern_variable].facts.iter().zip(0u32..) {
            weights[variable][value as usize] += abstract_value << packed_variable.bit_field.shift;
        }
    }
    weights
}

/// Returns the table whose lane `i` sums `index_weights[i]` over the image of a state under `symmetry`.
fn create_indexer(
    layout: &StateLayout,
    symmetry: &Action,
    index_weights: &[IndexWeights],
) -> WeightedSumTable<u32, LANES> {
    debug_assert!(index_weights.len() <= LANES);
    WeightedSumTable::new(layout, |lane, variable, value| {
        let (variable, value) = map_fact(symmetry, variable, value);
        index_weights.get(lane).map_or(0, |weights| weights[variable][value as usize])
    })
}

impl Heuristic for PdbHeuristic {
    fn evaluate_batch(&self, states: StateSlice, h_cutoff: Cost, h_values: &mut [Cost]) -> Result<(), SearchError> {
        evaluate_states(self, states.as_words(), h_cutoff, h_values);
        Ok(())
    }
}

vectorized! {
    fn evaluate_states(heuristic: &PdbHeuristic, packed_states: &[u64], h_cutoff: Cost, h_values: &mut [Cost]) {
        let words_per_state = heuristic.words_per_state;
        let mut table_indices = [[Wrapping(0); LANES]; CHUNK_SIZE];
        // The indices in the chunk of the states that are still within `h_cutoff`.
        let mut unpruned = [0; CHUNK_SIZE + 1];
        let chunks = packed_states.chunks(CHUNK_SIZE * words_per_state);
        for (chunk, h_values) in chunks.zip(h_values.chunks_mut(CHUNK_SIZE)) {
            for image_indexers in &heuristic.indexers {
                let mut unpruned_count = 0;
                let mut totals = [0u32; CHUNK_SIZE];
                // Compacts without branches, because whether a state is pruned is unpredictable.
                for (state_index, &h) in h_values.iter().enumerate() {
                    unpruned[unpruned_count] = state_index;
                    unpruned_count += usize::from(h <= h_cutoff);
                }
                for (indexer, tables) in image_indexers.iter().zip(heuristic.tables.chunks(LANES)) {
                    specialize_word_count!(
                        words_per_state,
                        for (&state_index, indices) in unpruned[..unpruned_count].iter().zip(&mut table_indices) {
                            *indices = indexer.compute_sums(&chunk[state_index * words_per_state..][..words_per_state]);
                            for (table, index) in tables.iter().zip(indices) {
                                prefetch(table, index.0 as usize / size_of::<u64>());
                            }
                        }
                    );
                    for (lane, table) in tables.iter().enumerate() {
                        let entries: &[u8] = bytemuck::must_cast_slice(table);
                        for (total, indices) in totals[..unpruned_count].iter_mut().zip(&table_indices) {
                            // The length is a power of two, so the mask keeps every index in bounds.
                            let entry = entries[indices[lane].0 as usize & (entries.len() - 1)];
                            let distance =
                                if entry == 0 { INFINITE_DISTANCE } else { u32::from(ZERO_DISTANCE_ENTRY - entry) };
                            *total = if heuristic.is_additive {
                                total.saturating_add(distance)
                            } else {
                                distance.max(*total)
                            };
                        }
                    }
                }
                for (&state_index, &total) in unpruned[..unpruned_count].iter().zip(&totals) {
                    let h = if total >= INFINITE_DISTANCE { DEAD_END } else { u64::from(total) * heuristic.cost_unit };
                    h_values[state_index] = h_values[state_index].max(h);
                }
            }
        }
    }
}
