//! Domain abstractions, which partition the values of each variable into equivalence classes.
//!
//! An abstraction is kept closed under the actions: the abstract state after an action depends only on the abstract
//! state before it. It is therefore a homomorphism, which maps every transition to an abstract transition.

use crate::base::union_find::UnionFind;
use crate::base::value_set::ValueSet;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::finite_domain::Task;

/// A variable and two of its values that are to be equivalent.
pub type ValueMerge = (VariableId, u32, u32);

#[derive(Clone, PartialEq)]
pub struct Abstraction {
    /// For each variable and value: the least equivalent value.
    abstract_values: Vec<Vec<u32>>,
}

impl Abstraction {
    /// Creates the abstraction in which every class is a singleton.
    pub fn identity(task: &Task) -> Self {
        Self { abstract_values: task.domains.iter().map(|domain| domain.iter().collect()).collect() }
    }

    /// Returns the finest closed abstraction that includes the equivalences of `self` and of `merges`.
    pub fn coarsen(&self, task: &Task, merges: impl IntoIterator<Item = ValueMerge>) -> Self {
        let mut partitions: Vec<_> = self.abstract_values.iter().map(|values| create_partition(values)).collect();
        let mut is_dirty = vec![false; partitions.len()];
        for (variable, left, right) in merges {
            is_dirty[variable] |= partitions[variable].union(left as usize, right as usize);
        }
        // Congruence closure: an effect must map equivalent source values to equivalent target values.
        while let Some(source) = is_dirty.iter().position(|&is_dirty| is_dirty) {
            is_dirty[source] = false;
            for action in &task.actions {
                for (target, effect) in action.effects.iter().filter(|(_, effect)| effect.source_slot() == Some(source))
                {
                    let mut image_by_class = vec![None; self.abstract_values[source].len()];
                    for value in action.get_allowed_values(source, &task.domains).iter() {
                        let image = effect.apply(value) as usize;
                        let class_image = *image_by_class[partitions[source].find(value as usize)].get_or_insert(image);
                        is_dirty[*target] |= partitions[*target].union(class_image, image);
                    }
                }
            }
        }
        let list_abstract_values =
            |partition: UnionFind| partition.into_representatives().into_iter().map(|value| value as u32).collect();
        Self { abstract_values: partitions.into_iter().map(list_abstract_values).collect() }
    }

    /// Returns the least value of `variable` that is equivalent to `value`.
    pub fn abstract_value(&self, variable: VariableId, value: u32) -> u32 {
        self.abstract_values[variable][value as usize]
    }

    pub fn get_equivalence_class(&self, variable: VariableId, value: u32) -> ValueSet {
        let abstract_value = self.abstract_value(variable, value);
        (0..self.abstract_values[variable].len() as u32)
            .filter(|&other| self.abstract_value(variable, other) == abstract_value)
            .collect()
    }

    /// Returns `action` on abstract values. An abstract value meets a precondition if any value of its class does.
    pub fn project_action(&self, action: &Action, task: &Task) -> Action {
        let mut projected = Action { preconditions: Vec::new(), effects: Vec::new(), ..*action };
        for (variable, values) in &action.preconditions {
            let abstract_values = self.project_values(*variable, values);
            if abstract_values != self.project_values(*variable, &task.domains[*variable]) {
                projected.preconditions.push((*variable, abstract_values));
            }
        }
        for (target, effect) in &action.effects {
            let Some(source) = effect.source_slot() else {
                projected.effects.push((*target, EffectValue::Constant(self.abstract_value(*target, effect.apply(0)))));
                continue;
            };
            let source_values = action.get_allowed_values(source, &task.domains);
            let mut images = vec![0; self.abstract_values[source].len()];
            for value in source_values.iter() {
                images[self.abstract_value(source, value) as usize] = self.abstract_value(*target, effect.apply(value));
            }
            let abstract_values = self.project_values(source, source_values);
            let abstract_effect = EffectValue::from_fn(source, &abstract_values, |value| images[value as usize]);
            projected.effects.push((*target, abstract_effect));
        }
        projected
    }

    fn project_values(&self, variable: VariableId, values: &ValueSet) -> ValueSet {
        values.iter().map(|value| self.abstract_value(variable, value)).collect()
    }
}

fn create_partition(abstract_values: &[u32]) -> UnionFind {
    let mut partition = UnionFind::new(abstract_values.len());
    for (value, &abstract_value) in abstract_values.iter().enumerate() {
        partition.union(value, abstract_value as usize);
    }
    partition
}
