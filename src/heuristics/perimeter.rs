//! A perimeter around the goal (Dillenburg and Nelson, "Perimeter Search", 1994), stored in Bloom filters.
//!
//! Filter `d` contains every state within `d` moves of a goal. A Bloom filter has no false negatives, so a state that
//! is not in it needs at least `d + 1` moves, which is admissible. A false positive only loses pruning. The symmetries
//! preserve goal distances, so one entry can cover a whole orbit. All moves must have the same positive cost.

use std::ops::Range;
use std::sync::Arc;

use super::factory::{HeuristicFactory, HeuristicProperties, Precedence};
use super::input::{BackwardInput, HeuristicInput};
pub use super::orbit_filter::MAX_SYMMETRY_COUNT;
use super::orbit_filter::OrbitHasher;
use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::memory::{allocate_table, as_atomic_words};
use crate::search::expander::ParallelExpander;
use crate::search::heuristic::Heuristic;
use crate::search::layers::layered_bfs::{LayeredBfs, Retention};
use crate::task::space::action_space::ActionSpace;
use crate::task::space::state_space::Relation;
use crate::task::space::symmetry_reduction::Symmetries;
use crate::task::space::transitions::Labeling;
use crate::task::states::batch::StateSlice;

/// The maximum depth of the backward search. The last filter is one move deeper.
const MAX_DEPTH: usize = 32;
/// The minimum that is assumed for the ratio between the sizes of consecutive layers.
const MIN_GROWTH_FACTOR: u64 = 2;
const STATES_PER_FILTER_WORD: usize = 6;
const MIN_FILTER_WORDS: usize = 64;
const STATES_PER_LIMIT_CHECK: usize = 1 << 14;

// The indices of the fields in the header of a table.
/// The estimated number of transitions that building one more filter generates.
const NEXT_WORK_INDEX: usize = 0;
const FILTER_COUNT_INDEX: usize = 1;
/// The offset of each filter in the table, followed by the length of the table.
const OFFSETS_INDEX: usize = 2;

pub fn create_factory(input: &HeuristicInput) -> Result<Option<Box<dyn HeuristicFactory>>, SearchError> {
    if input.backward.is_none() {
        return Ok(None);
    }
    let next_work = Some(1 << input.monitor.tuning().heuristics.initial_table_bits);
    Ok(Some(Box::new(PerimeterFactory { heuristic: None, next_work })))
}

/// Defers building the first perimeter until the selector chooses this heuristic.
struct PerimeterFactory {
    heuristic: Option<Arc<PerimeterHeuristic>>,
    /// The number of transitions that building the next version generates, or `None` if it cannot grow.
    next_work: Option<u64>,
}

impl HeuristicFactory for PerimeterFactory {
    fn properties(&self) -> HeuristicProperties {
        HeuristicProperties {
            name: "a perimeter around the goal",
            precedence: Precedence::Normal,
            detects_dead_ends: false,
            max_cutoff_value: Some(self.heuristic.as_ref().map_or(0, |heuristic| heuristic.max_value())),
        }
    }

    fn get_heuristic(&self) -> Option<Arc<dyn Heuristic>> {
        Some(self.heuristic.clone()?)
    }

    fn get_next_growth_work(&self) -> Option<u64> {
        if self.heuristic.is_none() { Some(0) } else { self.next_work }
    }

    fn grow(&mut self, input: &HeuristicInput, _: u64) -> Result<u64, SearchError> {
        let work = self.next_work.expect("the perimeter can grow");
        let heuristic = PerimeterHeuristic::new(input, work)?;
        self.next_work = Some(heuristic.next_layer_work()).filter(|&next_work| next_work > work);
        self.heuristic = Some(Arc::new(heuristic));
        Ok(work)
    }
}

struct PerimeterHeuristic {
    hasher: OrbitHasher,
    move_cost: Cost,
    /// A header and then the filters, in one array so that the cache can store it.
    table: Vec<u64>,
}

impl PerimeterHeuristic {
    /// Builds as many filters as about `max_work` transitions allow. `input.backward` must be present.
    fn new(input: &HeuristicInput, max_work: u64) -> Result<Self, SearchError> {
        let HeuristicInput { task, layout, symmetries, cache, monitor, .. } = *input;
        let backward = input.backward.expect("the factory exists only if the task can be searched backward");
        let hasher = OrbitHasher::new(layout, symmetries);
        let cache_key = (
            "perimeter",
            &task.domains,
            backward.inverse_actions,
            backward.goal_states.as_words(),
            symmetries,
            max_work,
        );
        let table =
            cache.load_or_build_table(&cache_key, monitor, || build_table(input, backward, &hasher, max_work))?;
        let move_cost = task.iter_non_error_actions().next().map_or(1, |action| action.cost);
        Ok(Self { hasher, move_cost, table })
    }

    /// Returns the estimated number of transitions that a perimeter with one more filter takes to build.
    fn next_layer_work(&self) -> u64 {
        self.table[NEXT_WORK_INDEX]
    }

    /// Returns the heuristic value of a state that is not in the last filter.
    fn max_value(&self) -> Cost {
        self.table[FILTER_COUNT_INDEX] * self.move_cost
    }
}

/// Searches backward from the goal states for about `max_work` transitions, and returns the header and the filters.
fn build_table(
    input: &HeuristicInput,
    backward: BackwardInput,
    hasher: &OrbitHasher,
    max_work: u64,
) -> Result<Vec<u64>, SearchError> {
    let HeuristicInput { layout, symmetries, monitor, .. } = *input;
    let reduction = Symmetries::from_group(symmetries, layout);
    let reduced_space = ActionSpace::new(backward.inverse_actions, layout, reduction.as_ref());
    let mut goal_states = backward.goal_states.to_vec();
    if let Some(reduction) = &reduction {
        reduction.canonicalize(&mut goal_states.words);
    }
    let mut bfs =
        LayeredBfs::new(&reduced_space, Relation::Successor, goal_states.as_slice(), Retention::AllLayers, monitor)?;
    let branching_factor = bfs.estimate_branching_factor()? as u64;
    let mut frontier_size = bfs.frontier().len() as u64;
    let mut predicted_layer_size = frontier_size * branching_factor;
    while predicted_layer_size * branching_factor <= max_work && bfs.depth() < MAX_DEPTH && frontier_size > 0 {
        let previous_size = frontier_size;
        bfs.expand_layer()?;
        frontier_size = bfs.frontier().len() as u64;
        predicted_layer_size = frontier_size * frontier_size.div_ceil(previous_size).max(MIN_GROWTH_FACTOR);
    }

    // The layer after the frontier is by far the largest, so it is inserted into the last filter without being stored.
    let last_filter_depth = bfs.depth() + 1;
    let mut state_counts = Vec::new();
    let mut state_count = 0;
    for depth in 0..last_filter_depth {
        state_count += bfs.get_layer(depth).len();
        state_counts.push(state_count);
    }
    state_counts.push(state_count + predicted_layer_size as usize);
    let header = create_header(&state_counts, predicted_layer_size * branching_factor);
    let word_count = get_filter_range(&header, last_filter_depth).end;
    monitor.check_allocation(size_of::<u64>() * word_count)?;
    let mut table = allocate_table(word_count);
    table[..header.len()].copy_from_slice(&header);

    let atomic_table = as_atomic_words(&mut table);
    for layer_depth in 0..last_filter_depth {
        for filter_depth in layer_depth..=last_filter_depth {
            let filter = &atomic_table[get_filter_range(&header, filter_depth)];
            for chunk in bfs.get_layer(layer_depth).chunks(STATES_PER_LIMIT_CHECK) {
                hasher.insert_states(chunk.as_words(), filter);
                monitor.check_limits()?;
            }
        }
    }
    let last_filter = &atomic_table[get_filter_range(&header, last_filter_depth)];
    let frontier = bfs.into_frontier();
    // The hash is invariant under symmetry, so these states need no canonicalization.
    let unreduced_space = ActionSpace::new(backward.inverse_actions, layout, None);
    ParallelExpander::new(&unreduced_space, Relation::Successor, monitor).for_each_batch(
        frontier.as_slice(),
        Labeling::Unlabeled,
        &mut Vec::new(),
        |_, buffers| {
            hasher.insert_states(&buffers.transitions.targets.words, last_filter);
            Ok(())
        },
    )?;
    Ok(table)
}

/// Returns the header of a table in which filter `d` is sized for `state_counts[d]` states.
fn create_header(state_counts: &[usize], next_work: u64) -> Vec<u64> {
    let mut header = vec![0; OFFSETS_INDEX];
    header[NEXT_WORK_INDEX] = next_work;
    header[FILTER_COUNT_INDEX] = state_counts.len() as u64;
    let mut offset = OFFSETS_INDEX + state_counts.len() + 1;
    header.push(offset as u64);
    for state_count in state_counts {
        offset += state_count / STATES_PER_FILTER_WORD + MIN_FILTER_WORDS;
        header.push(offset as u64);
    }
    header
}

/// Returns the indices of filter `depth` in the table that starts with `header`.
#[inline]
fn get_filter_range(header: &[u64], depth: usize) -> Range<usize> {
    header[OFFSETS_INDEX + depth] as usize..header[OFFSETS_INDEX + depth + 1] as usize
}

impl Heuristic for PerimeterHeuristic {
    /// Queries only the filter that decides whether a state exceeds `h_cutoff`.
    fn evaluate_batch(&self, states: StateSlice, h_cutoff: Cost, h_values: &mut [Cost]) -> Result<(), SearchError> {
        if h_cutoff < self.max_value() {
            let depth = h_cutoff / self.move_cost;
            let filter = &self.table[get_filter_range(&self.table, depth as usize)];
            self.hasher.evaluate_states(states.as_words(), filter, (depth + 1) * self.move_cost, h_values);
        }
        Ok(())
    }
}
