//! Restricts actions to the local states of a block.
//!
//! A block has one local variable for each variable whose abstract value has a class of two or more values, in the
//! order of the variables. The local value is the rank of the value within its class.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::base::value_set::ValueSet;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::analysis::abstraction::Abstraction;
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;

type Interner<T> = IndexSet<T, RandomState>;

/// Interns the local action of each pair of a block and an action, so that equal ones share a transition table.
pub struct LocalActions<'a> {
    layout: &'a StateLayout,
    /// For each variable and abstract value: its equivalence class.
    value_classes: &'a [Vec<ValueSet>],
    /// At `action_index * variable_count + variable`.
    variable_effects: Vec<VariableEffect>,
    preconditions: Interner<ValueSet>,
    /// Their source variable is a placeholder, which `build_actions` replaces.
    effects: Interner<EffectValue>,
    local_actions: Interner<Vec<LocalClause>>,
    scratch_clauses: Vec<LocalClause>,
    /// The variables of the selected block.
    block_variables: Vec<BlockVariable>,
}

/// The precondition and the effect of one action on one variable, in every block.
struct VariableEffect {
    /// For each abstract value of the variable: an index in `preconditions`, or `None` if its whole class is allowed.
    precondition_ids: Vec<Option<u32>>,
    /// The variable that the effect reads, or the variable itself if none is read.
    source: VariableId,
    /// For each abstract value of `source`: an index in `effects`, or `None` if the action is inapplicable or the
    /// target is not a local variable of the successor block.
    effect_ids: Vec<Option<u32>>,
}

/// A precondition or an effect of a local action, on local variables.
#[derive(Clone, PartialEq, Eq, Hash)]
enum LocalClause {
    Precondition { variable: u32, precondition_id: u32 },
    Effect { target: u32, source: u32, effect_id: u32 },
}

struct BlockVariable {
    abstract_value: usize,
    /// The number of local variables before this variable, which is its own index if it is local.
    local_index: u32,
}

impl<'a> LocalActions<'a> {
    pub fn new(
        task: &Task,
        layout: &'a StateLayout,
        abstraction: &Abstraction,
        value_classes: &'a [Vec<ValueSet>],
    ) -> Self {
        let mut local_actions = Self {
            layout,
            value_classes,
            variable_effects: Vec::new(),
            preconditions: Interner::default(),
            effects: Interner::default(),
            local_actions: Interner::default(),
            scratch_clauses: Vec::new(),
            block_variables: Vec::new(),
        };
        let local_domain = ValueSet::from_len(compute_max_class_size(value_classes));
        for action in &task.actions {
            for (variable, classes) in value_classes.iter().enumerate() {
                let allowed_values = action.get_allowed_values(variable, &task.domains);
                let precondition_ids =
                    classes.iter().map(|class| local_actions.intern_precondition(class, allowed_values)).collect();

                let effect = action.get_effect(variable).cloned().unwrap_or(EffectValue::Copy(variable));
                let source = effect.source_slot().unwrap_or(variable);
                let allowed_source_values = action.get_allowed_values(source, &task.domains);
                let intern_effect = |source_class: &ValueSet| {
                    let source_values = source_class & allowed_source_values;
                    let abstract_result = abstraction.abstract_value(variable, effect.apply(source_values.first()?));
                    let target_class = &classes[abstract_result as usize];
                    if target_class.len() <= 1 {
                        return None;
                    }
                    let local_effect =
                        localize_effect(&effect, &source_values, source_class, target_class, &local_domain);
                    Some(local_actions.effects.insert_full(local_effect).0 as u32)
                };
                let effect_ids = value_classes[source].iter().map(intern_effect).collect();
                local_actions.variable_effects.push(VariableEffect { precondition_ids, source, effect_ids });
            }
        }
        local_actions
    }

    /// Returns the index of the local values of `class` that are in `allowed_values`, or `None` if all of them are.
    fn intern_precondition(&mut self, class: &ValueSet, allowed_values: &ValueSet) -> Option<u32> {
        let values = class & allowed_values;
        if values == *class {
            return None;
        }
        Some(self.preconditions.insert_full(localize_values(&values, class)).0 as u32)
    }

    /// Selects the block of the packed `abstract_state` for `intern_action`. Returns its number of local variables.
    pub fn select_block(&mut self, abstract_state: &[u64]) -> usize {
        let mut local_variable_count = 0;
        self.block_variables.clear();
        for (variable, classes) in self.layout.variables.iter().zip(self.value_classes) {
            let abstract_value = variable.bit_field.get(abstract_state) as usize;
            self.block_variables.push(BlockVariable { abstract_value, local_index: local_variable_count });
            local_variable_count += u32::from(classes[abstract_value].len() > 1);
        }
        local_variable_count as usize
    }

    /// Returns the index of the local action that the action `action_index` induces in the selected block.
    pub fn intern_action(&mut self, action_index: usize) -> u32 {
        let variable_count = self.block_variables.len();
        let variable_effects = &self.variable_effects[action_index * variable_count..][..variable_count];
        let mut target = 0;
        self.scratch_clauses.clear();
        for (variable_effect, variable) in variable_effects.iter().zip(&self.block_variables) {
            if let Some(precondition_id) = variable_effect.precondition_ids[variable.abstract_value] {
                self.scratch_clauses
                    .push(LocalClause::Precondition { variable: variable.local_index, precondition_id });
            }
            let source_variable = &self.block_variables[variable_effect.source];
            if let Some(effect_id) = variable_effect.effect_ids[source_variable.abstract_value] {
                // Constant effects all get source 0, so that equal local actions have equal clauses.
                let is_constant = self.effects[effect_id as usize].source_slot().is_none();
                let source = if is_constant { 0 } else { source_variable.local_index };
                self.scratch_clauses.push(LocalClause::Effect { target, source, effect_id });
                target += 1;
            }
        }
        match self.local_actions.get_index_of(&self.scratch_clauses) {
            Some(index) => index as u32,
            None => self.local_actions.insert_full(self.scratch_clauses.clone()).0 as u32,
        }
    }

    /// Returns the number of distinct local actions.
    pub fn len(&self) -> usize {
        self.local_actions.len()
    }

    /// Returns the interned local actions on `local_variable_count` variables. Each assigns 0 to the local variables
    /// that its successor block does not have.
    pub fn build_actions(&self, local_variable_count: usize) -> Vec<Action> {
        let build_action = |clauses: &Vec<LocalClause>| {
            let effects = (0..local_variable_count).map(|target| (target, EffectValue::Constant(0))).collect();
            let mut action = Action { effects, ..Action::default() };
            for clause in clauses {
                match *clause {
                    LocalClause::Precondition { variable, precondition_id } => {
                        action
                            .set_precondition(variable as usize, self.preconditions[precondition_id as usize].clone());
                    }
                    LocalClause::Effect { target, source, effect_id } => {
                        let effect = self.effects[effect_id as usize].clone();
                        action.effects[target as usize].1 = effect.with_source_slot(source as usize);
                    }
                }
            }
            action
        };
        self.local_actions.iter().map(build_action).collect()
    }
}

/// Returns the rank of each of `values` within `class`.
fn localize_values(values: &ValueSet, class: &ValueSet) -> ValueSet {
    values.iter().filter_map(|value| class.rank(value)).collect()
}

/// Returns `effect` on local values. It maps `source_values`, a subset of `source_class`, into `target_class`. A lookup
/// table is padded to `local_domain`, the domain of every local variable.
fn localize_effect(
    effect: &EffectValue,
    source_values: &ValueSet,
    source_class: &ValueSet,
    target_class: &ValueSet,
    local_domain: &ValueSet,
) -> EffectValue {
    let local_effect = EffectValue::from_fn(0, &localize_values(source_values, source_class), |local_value| {
        target_class.rank(effect.apply(source_class.select(local_value))).unwrap_or(0)
    });
    match local_effect {
        EffectValue::Lookup(..) => EffectValue::from_fn(0, local_domain, |local_value| local_effect.apply(local_value)),
        EffectValue::Constant(_) | EffectValue::Copy(_) => local_effect,
    }
}

/// Returns the size of the largest class, which is the domain size of every local variable.
pub fn compute_max_class_size(value_classes: &[Vec<ValueSet>]) -> u64 {
    value_classes.iter().flatten().map(ValueSet::len).max().unwrap_or(1)
}
