//! Fills the table of one pattern database by Dijkstra's algorithm, backward from the abstract goals.
//!
//! A packed abstract state is its own index, so the table is also the closed list.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::base::error::SearchError;
use crate::base::memory::{allocate_table, as_atomic_bytes, prefetch};
use crate::base::monitor::ResourceMonitor;
use crate::base::value_set::ValueSet;
use crate::search::expander::{BatchBuffers, ParallelExpander};
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;
use crate::task::space::action_space::ActionSpace;
use crate::task::space::state_space::Relation;
use crate::task::space::transitions::Labeling;
use crate::task::states::batch::StateSlice;

/// An entry stores this value minus the distance, so a zeroed table marks every abstract state as a dead end.
pub const ZERO_DISTANCE_ENTRY: u8 = u8::MAX;
/// Distances saturate at this value.
const MAX_DISTANCE: u8 = ZERO_DISTANCE_ENTRY - 1;
/// The number of entries by which prefetching runs ahead.
const PREFETCH_DISTANCE: usize = 32;

/// Returns one byte per packed state of `layout`, which encodes its goal distance. `backward_task` has the inverse
/// actions, and each of `goals` lists the allowed values of every variable.
pub fn compute_distance_table(
    backward_task: &Task,
    layout: &StateLayout,
    goals: &[Vec<&ValueSet>],
    monitor: &ResourceMonitor,
) -> Result<Vec<u64>, SearchError> {
    let byte_count = (1usize << layout.bit_count()).max(size_of::<u64>());
    monitor.check_allocation(byte_count)?;
    let mut table = allocate_table(byte_count / size_of::<u64>());
    let entries = as_atomic_bytes(&mut table);
    let mut open_list = BTreeMap::<u8, Vec<u64>>::new();
    for goal in goals {
        let mut goal_states = enumerate_goal_states(goal, layout, monitor)?;
        goal_states.retain(|&state| relax_entry(entries, state, 0));
        monitor.try_extend(open_list.entry(0).or_default(), &goal_states)?;
        monitor.check_limits()?;
    }

    // One space for each action cost, in ascending order, so that all successors in a batch have the same distance.
    let mut actions = backward_task.actions.clone();
    actions.sort_by_key(|action| action.cost);
    let mut spaces = Vec::new();
    for same_cost in actions.chunk_by(|left, right| left.cost == right.cost) {
        spaces.push((same_cost[0].cost, ActionSpace::new(same_cost, layout, None)));
    }
    let mut expanders = Vec::new();
    for (cost, space) in &spaces {
        expanders.push((*cost, ParallelExpander::new(space, Relation::Successor, monitor)));
    }
    let has_several_positive_costs = spaces.iter().filter(|(cost, _)| *cost > 0).count() > 1;

    while let Some((distance, mut layer)) = open_list.pop_first() {
        if has_several_positive_costs {
            // Removes the states that were reached more cheaply after they were queued.
            layer.retain(|&state| entries[state as usize].load(Relaxed) == ZERO_DISTANCE_ENTRY - distance);
        }
        if layer.is_empty() {
            continue;
        }
        for (cost, expander) in &mut expanders {
            let successor_distance = (u64::from(distance) + *cost).min(u64::from(MAX_DISTANCE)) as u8;
            if *cost > 0 {
                let bucket = open_list.entry(successor_distance).or_default();
                relax_successors(expander, &layer, entries, successor_distance, bucket)?;
                continue;
            }
            // Zero-cost actions come first, and extend the layer to its closure under them.
            let mut expanded_count = 0;
            let mut new_states = Vec::new();
            while expanded_count < layer.len() {
                relax_successors(expander, &layer[expanded_count..], entries, successor_distance, &mut new_states)?;
                expanded_count = layer.len();
                monitor.try_extend(&mut layer, &new_states)?;
                new_states.clear();
            }
        }
    }
    Ok(table)
}

/// Returns the packed states in the Cartesian product of the value sets in `goal`.
fn enumerate_goal_states(
    goal: &[&ValueSet],
    layout: &StateLayout,
    monitor: &ResourceMonitor,
) -> Result<Vec<u64>, SearchError> {
    let mut states = vec![0];
    for (values, variable) in goal.iter().zip(&layout.variables) {
        monitor.check_allocation(size_of::<u64>() * states.len() * values.len() as usize)?;
        let shift = variable.bit_field.shift;
        states =
            values.iter().flat_map(|value| states.iter().map(move |state| state | u64::from(value) << shift)).collect();
    }
    Ok(states)
}

/// Lowers the distance of each successor of `states` to `distance`, and appends those changed to `improved_states`.
fn relax_successors(
    expander: &mut ParallelExpander,
    states: &[u64],
    entries: &[AtomicU8],
    distance: u8,
    improved_states: &mut Vec<u64>,
) -> Result<(), SearchError> {
    expander.for_each_batch(
        StateSlice::new(states, 1),
        Labeling::Unlabeled,
        improved_states,
        |_, BatchBuffers { transitions, output, .. }| {
            let successors = &transitions.targets.words;
            let mut improved_count = 0;
            output.resize(successors.len(), 0);
            for &successor in successors.iter().take(PREFETCH_DISTANCE) {
                prefetch(entries, successor as usize);
            }
            for (index, &successor) in successors.iter().enumerate() {
                if let Some(&upcoming) = successors.get(index + PREFETCH_DISTANCE) {
                    prefetch(entries, upcoming as usize);
                }
                output[improved_count] = successor;
                improved_count += usize::from(relax_entry(entries, successor, distance));
            }
            output.truncate(improved_count);
            Ok(())
        },
    )
}

/// Lowers the distance of `state` to `distance`, and returns whether it was greater.
///
/// The update is not atomic, so two threads may both get true. Concurrent calls all pass the same `distance`, so that
/// only causes a repeated expansion.
#[inline(always)]
fn relax_entry(entries: &[AtomicU8], state: u64, distance: u8) -> bool {
    let entry = &entries[state as usize];
    let is_improved = entry.load(Relaxed) < ZERO_DISTANCE_ENTRY - distance;
    if is_improved {
        entry.store(ZERO_DISTANCE_ENTRY - distance, Relaxed);
    }
    is_improved
}
