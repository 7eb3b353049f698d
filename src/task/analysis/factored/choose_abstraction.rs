//! Chooses the abstraction whose abstract states are the blocks. It drops about half of a state's bits, and prefers
//! those that the fewest actions use.
//!
//! Every choice is correct. With a good one, most actions leave the local state unchanged, and the others share few
//! transition tables.

use crate::base::union_find::UnionFind;
use crate::task::action::{Action, VariableId};
use crate::task::analysis::abstraction::{Abstraction, ValueMerge};
use crate::task::analysis::invariants::Invariants;
use crate::task::analysis::ranking::RankingDiagram;
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;

/// The maximum number of states in a block.
pub const MAX_BLOCK_SIZE: u64 = 1 << 15;
/// The maximum ratio of the block size to its target.
const MAX_OVERSHOOT_FACTOR: u64 = 16;

/// The merges of one coarsening step.
type MergeList = Vec<ValueMerge>;

/// Coarsens the identity abstraction greedily, until the block of `packed_start` has at least half the square root of
/// `max_state_count` states. Returns the abstraction and the size of that block.
pub fn choose_abstraction(
    task: &Task,
    layout: &StateLayout,
    invariants: &Invariants,
    packed_start: &[u64],
    max_state_count: u64,
) -> (Abstraction, u64) {
    let target_size = max_state_count.isqrt() / 2;
    let max_size = MAX_BLOCK_SIZE.min(MAX_OVERSHOOT_FACTOR * target_size);
    let groups = group_variables(task, invariants);
    let orientation_steps = groups.iter().map(|group| list_orientation_merges(group[0], invariants));
    let projection_steps = groups.iter().map(|group| list_projection_merges(group, task));
    let untested_value_steps = groups.iter().flat_map(|group| iter_untested_value_merges(group[0], task));

    let mut abstraction = Abstraction::identity(task);
    let mut block_size = 1;
    for merges in orientation_steps.chain(projection_steps).chain(untested_value_steps) {
        if merges.is_empty() {
            continue;
        }
        let candidate = abstraction.coarsen(task, merges);
        let is_in_start_block = |variable: VariableId, value: u32| {
            let start_value = layout.variables[variable].bit_field.get(packed_start);
            candidate.abstract_value(variable, value) == candidate.abstract_value(variable, start_value)
        };
        if let Some(block) =
            RankingDiagram::with_value_filter(layout, Some(invariants), packed_start, is_in_start_block)
            && block.state_count() <= max_size
        {
            abstraction = candidate;
            block_size = block.state_count();
        }
        if block_size >= target_size {
            break;
        }
    }
    (abstraction, block_size)
}

/// Groups the variables that share an orbit or a conserved count. The groups are ordered greedily: each has the lowest
/// expected number of applicable actions that use it and no earlier group.
fn group_variables(task: &Task, invariants: &Invariants) -> Vec<Vec<VariableId>> {
    let variable_count = task.domains.len();
    let group_by_variable = compute_group_representatives(task, invariants);
    let uses_group = |action: &Action, group: VariableId| {
        action.preconditions.iter().any(|(variable, _)| group_by_variable[*variable] == group)
            || action.effects.iter().any(|(target, _)| group_by_variable[*target] == group)
    };

    let mut remaining_groups: Vec<_> =
        (0..variable_count).filter(|&variable| group_by_variable[variable] == variable).collect();
    let mut remaining_actions: Vec<_> = task.actions.iter().collect();
    let mut groups = Vec::new();
    loop {
        let compute_usage = |&group: &VariableId| {
            let actions = remaining_actions.iter().filter(|action| uses_group(action, group));
            actions.map(|action| estimate_applicability(action, task)).sum::<f64>()
        };
        let usages = remaining_groups.iter().map(compute_usage).enumerate();
        let Some((index, _)) = usages.min_by(|left, right| left.1.total_cmp(&right.1)) else { return groups };
        let group = remaining_groups.remove(index);
        remaining_actions.retain(|action| !uses_group(action, group));
        groups.push((0..variable_count).filter(|&variable| group_by_variable[variable] == group).collect());
    }
}

/// Returns the least variable of each variable's group.
fn compute_group_representatives(task: &Task, invariants: &Invariants) -> Vec<VariableId> {
    let mut groups = UnionFind::new(invariants.orbits.len());
    for (variable, &orbit) in invariants.orbits.iter().enumerate() {
        groups.union(variable, orbit as usize);
    }
    for count in &invariants.conserved {
        let affects_count = |&variable: &VariableId| {
            let first_weight = invariants.get_weight(count, variable, 0);
            task.domains[variable].iter().any(|value| invariants.get_weight(count, variable, value) != first_weight)
        };
        let mut variables = (0..task.domains.len()).filter(affects_count);
        let Some(first_variable) = variables.next() else { continue };
        for variable in variables {
            groups.union(first_variable, variable);
        }
    }
    groups.into_representatives()
}

/// Returns the probability that `action` is applicable if all variables are independent and uniformly distributed.
fn estimate_applicability(action: &Action, task: &Task) -> f64 {
    let preconditions = action.preconditions.iter();
    preconditions.map(|(variable, values)| values.len() as f64 / task.domains[*variable].len() as f64).product()
}

/// Merges the values of `variable` that have the same label, which are the orientations of one piece.
fn list_orientation_merges(variable: VariableId, invariants: &Invariants) -> MergeList {
    let labels = &invariants.labels[variable];
    let mut merges = Vec::new();
    for (value, label) in labels.iter().enumerate() {
        if let Some(first_value) = labels[..value].iter().position(|other| other == label) {
            merges.push((variable, first_value as u32, value as u32));
        }
    }
    merges
}

/// Merges all values of each of `variables`.
fn list_projection_merges(variables: &[VariableId], task: &Task) -> MergeList {
    let mut merges = Vec::new();
    for &variable in variables {
        merges.extend(task.domains[variable].iter().map(|value| (variable, 0, value)));
    }
    merges
}

/// Greedily finds a large set of values that no precondition on `variable` distinguishes, and merges one per step.
fn iter_untested_value_merges(variable: VariableId, task: &Task) -> impl Iterator<Item = MergeList> {
    let mut values = task.domains[variable].clone();
    for precondition in task.actions.iter().filter_map(|action| action.get_precondition(variable)) {
        values = std::cmp::max_by_key(&values & precondition, &values - precondition, |subset| subset.len());
    }
    let values: Vec<_> = values.iter().collect();
    (1..values.len()).map(move |index| vec![(variable, values[0], values[index])])
}
