//! The variables of a projection. Each describes a part of the state that the actions change independently of the rest:
//! the position of a piece that occurs once, or a task variable that no effect assigns from another.

use std::collections::VecDeque;

use crate::base::value_set::ValueSet;
use crate::task::action::{Action, VariableId};
use crate::task::finite_domain::Task;

/// A group of facts of which exactly one holds in every reachable state. Its values are the indices in `facts`.
pub struct PatternVariable {
    /// Sorted.
    pub facts: Vec<(VariableId, u32)>,
    /// For each non-error action and value: the successor value, or `None` if the action is not applicable.
    transitions: Vec<Vec<Option<u32>>>,
    /// For each goal: the values that it allows.
    pub goal_values: Vec<ValueSet>,
}

impl PatternVariable {
    /// Returns `None` if the successor value under some action is not a function of the value.
    pub(super) fn new(facts: Vec<(VariableId, u32)>, task: &Task, goals: &[Action]) -> Option<Self> {
        debug_assert!(facts.is_sorted());
        let mut variable = Self { facts, transitions: Vec::new(), goal_values: Vec::new() };
        for action in task.iter_non_error_actions() {
            let mut successors = vec![None; variable.facts.len()];
            for value in variable.project_preconditions(action, task).iter() {
                successors[value as usize] = Some(variable.compute_successor(action, value)?);
            }
            variable.transitions.push(successors);
        }
        variable.goal_values = goals.iter().map(|goal| variable.project_preconditions(goal, task)).collect();
        Some(variable)
    }

    fn find_value(&self, fact: (VariableId, u32)) -> Option<u32> {
        self.facts.binary_search(&fact).ok().map(|index| index as u32)
    }

    /// Returns the values that are consistent with the preconditions of `action`.
    fn project_preconditions(&self, action: &Action, task: &Task) -> ValueSet {
        // If a precondition allows only facts of this group, the fact that holds belongs to that task variable.
        let is_within_group = |(variable, values): &&(VariableId, ValueSet)| {
            values.iter().all(|value| self.find_value((*variable, value)).is_some())
        };
        let required_variable = action.preconditions.iter().find(is_within_group).map(|(variable, _)| *variable);
        self.compute_domain().filter(|index| {
            let (variable, value) = self.facts[index as usize];
            required_variable.is_none_or(|required| required == variable)
                && action.get_allowed_values(variable, &task.domains).contains(value)
        })
    }

    /// Returns the value after `action`, or `None` if it depends on facts outside the group.
    fn compute_successor(&self, action: &Action, value: u32) -> Option<u32> {
        let (task_variable, task_value) = self.facts[value as usize];
        if action.get_effect(task_variable).is_none() {
            return Some(value);
        }
        let changes = action.get_fact_changes(task_variable, task_value);
        let added_facts = changes.filter(|&(_, _, sign)| sign > 0).map(|(variable, value, _)| (variable, value));
        added_facts.chain(action.iter_constant_effects()).find_map(|fact| self.find_value(fact))
    }

    pub(super) fn compute_domain(&self) -> ValueSet {
        ValueSet::from_len(self.facts.len() as u64)
    }

    /// Returns the number of bits that store a value.
    pub(super) fn bit_count(&self) -> u32 {
        self.facts.len().next_power_of_two().ilog2()
    }

    /// Returns `None` if the non-error action at `action_index` is not applicable at `value`.
    pub(super) fn get_successor(&self, action_index: usize, value: u32) -> Option<u32> {
        self.transitions[action_index][value as usize]
    }

    pub(super) fn compute_applicable_values(&self, action_index: usize) -> ValueSet {
        self.compute_domain().filter(|value| self.get_successor(action_index, value).is_some())
    }

    /// Returns the values at which the action is applicable and leads to a different value.
    pub(super) fn compute_changed_values(&self, action_index: usize) -> ValueSet {
        self.compute_domain()
            .filter(|value| self.get_successor(action_index, value).is_some_and(|successor| successor != value))
    }

    /// Returns whether every goal excludes some value.
    pub fn is_goal_constrained(&self) -> bool {
        self.goal_values.iter().all(|values| values.len() < self.facts.len() as u64)
    }

    /// Returns the value that the first goal requires, if it allows only one.
    fn get_goal_value(&self) -> Option<u32> {
        self.goal_values.first()?.as_singleton()
    }

    /// Returns the task variable of the fact that the first goal requires, if it allows only one.
    pub(super) fn get_goal_position(&self) -> Option<VariableId> {
        Some(self.facts[self.get_goal_value()? as usize].0)
    }

    /// Returns, for each task variable, the number of actions that the piece needs to get there from its goal position,
    /// or `variable_count` if that is less. Returns `None` without a unique goal value or a second position.
    pub(super) fn compute_position_distances(&self, variable_count: usize) -> Option<Vec<u32>> {
        let goal_value = self.get_goal_value()?;
        if self.facts[0].0 == self.facts[self.facts.len() - 1].0 {
            return None;
        }
        let mut distances = vec![variable_count as u32; variable_count];
        let mut is_reached = vec![false; self.facts.len()];
        is_reached[goal_value as usize] = true;
        let mut queue = VecDeque::from([(goal_value, 0)]);
        while let Some((value, distance)) = queue.pop_front() {
            let (position, _) = self.facts[value as usize];
            distances[position] = distances[position].min(distance);
            for successor in self.transitions.iter().filter_map(|successors| successors[value as usize]) {
                if !is_reached[successor as usize] {
                    is_reached[successor as usize] = true;
                    queue.push_back((successor, distance + 1));
                }
            }
        }
        Some(distances)
    }
}
