//! Grounded actions: each precondition tests one variable, and each effect reads at most one.
//!
//! These are SAS+ operators, extended with sets of values in preconditions and with effects that depend on a variable.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::cost::Cost;
use crate::base::value_set::ValueSet;

/// The index of a variable in a task. Before translation to packed states, the variables are the slots of a state.
pub type VariableId = usize;

/// `preconditions` and `effects` are sorted by variable, and each has at most one entry per variable. The effects are
/// simultaneous: all of them read the state before the action.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Action {
    pub preconditions: Vec<(VariableId, ValueSet)>,
    pub effects: Vec<(VariableId, EffectValue)>,
    pub cost: Cost,
    /// The index of the rule from which the action was grounded.
    pub rule: usize,
    /// Whether the rule raises an error in the states that meet `preconditions`. The interpreter then reports it.
    pub is_error: bool,
}

/// The value that an effect assigns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EffectValue {
    Constant(u32),
    /// The value of the source variable.
    Copy(VariableId),
    /// The table entry at the value of the source variable.
    Lookup(VariableId, Arc<[u32]>),
}

impl EffectValue {
    /// Returns the variable that the effect reads, or `None` for a constant.
    pub fn source_slot(&self) -> Option<VariableId> {
        match self {
            Self::Constant(_) => None,
            Self::Copy(source) | Self::Lookup(source, _) => Some(*source),
        }
    }

    /// Replaces the source variable. A constant is unchanged.
    pub fn with_source_slot(self, source: VariableId) -> Self {
        match self {
            Self::Constant(_) => self,
            Self::Copy(_) => Self::Copy(source),
            Self::Lookup(_, table) => Self::Lookup(source, table),
        }
    }

    /// Returns the assigned value if the source variable has `source_value`. A missing table entry is 0.
    #[inline]
    pub fn apply(&self, source_value: u32) -> u32 {
        match self {
            Self::Constant(value) => *value,
            Self::Copy(_) => source_value,
            Self::Lookup(_, table) => table.get(source_value as usize).copied().unwrap_or(0),
        }
    }

    /// Returns the simplest effect that assigns `function(value)` for each of the `source_values` of `source`.
    /// Functions that agree on `source_values` give equal effects.
    pub fn from_fn(source: VariableId, source_values: &ValueSet, function: impl Fn(u32) -> u32) -> Self {
        let first_result = source_values.first().map_or(0, &function);
        if source_values.iter().all(|value| function(value) == first_result) {
            return Self::Constant(first_result);
        }
        if source_values.iter().all(|value| function(value) == value) {
            return Self::Copy(source);
        }
        let get_entry = |value: u32| if source_values.contains(value) { function(value) } else { first_result };
        Self::Lookup(source, (0..source_values.end() as u32).map(get_entry).collect())
    }
}

impl Action {
    pub fn get_precondition(&self, variable: VariableId) -> Option<&ValueSet> {
        let index = self.preconditions.binary_search_by_key(&variable, |(tested, _)| *tested).ok()?;
        Some(&self.preconditions[index].1)
    }

    pub fn get_effect(&self, variable: VariableId) -> Option<&EffectValue> {
        let index = self.effects.binary_search_by_key(&variable, |(target, _)| *target).ok()?;
        Some(&self.effects[index].1)
    }

    /// Returns the precondition on `variable`, or its domain if there is none.
    pub fn get_allowed_values<'a>(&'a self, variable: VariableId, domains: &'a [ValueSet]) -> &'a ValueSet {
        self.get_precondition(variable).unwrap_or(&domains[variable])
    }

    /// Inserts or replaces the precondition on `variable`.
    pub fn set_precondition(&mut self, variable: VariableId, values: ValueSet) {
        match self.preconditions.binary_search_by_key(&variable, |(tested, _)| *tested) {
            Ok(index) => self.preconditions[index].1 = values,
            Err(index) => self.preconditions.insert(index, (variable, values)),
        }
    }

    /// Returns whether the action assigns a variable or raises an error. A search can ignore any other action.
    pub fn has_effect(&self) -> bool {
        self.is_error || !self.effects.is_empty()
    }

    /// Returns the normal form under `domains`, which has no precondition that always holds and no effect that never
    /// changes its target. Returns `None` if the action is never applicable.
    pub fn simplify(mut self, domains: &[ValueSet]) -> Option<Self> {
        for (variable, values) in &mut self.preconditions {
            *values = &*values & &domains[*variable];
            if values.is_empty() {
                return None;
            }
        }
        self.preconditions.retain(|(variable, values)| *values != domains[*variable]);

        let mut effects = std::mem::take(&mut self.effects);
        effects.retain_mut(|(target, effect)| {
            if let Some(source) = effect.source_slot() {
                let source_values = self.get_allowed_values(source, domains);
                if matches!(effect, EffectValue::Lookup(..)) || source_values.len() == 1 {
                    *effect = EffectValue::from_fn(source, source_values, |value| effect.apply(value));
                }
            }
            match *effect {
                EffectValue::Constant(value) => self.get_allowed_values(*target, domains).as_singleton() != Some(value),
                EffectValue::Copy(source) => source != *target,
                EffectValue::Lookup(..) => true,
            }
        });
        Some(Self { effects, ..self })
    }

    /// Returns the variables that the effects read or write, in ascending order.
    pub fn collect_effect_slots(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        for (target, effect) in &self.effects {
            variables.extend(effect.source_slot());
            variables.push(*target);
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Iterates over the facts that change because `variable` has `value`, as `(variable, value, sign)`: that fact with
    /// sign -1 if it is overwritten, then the result of each effect that reads it with sign 1.
    pub fn get_fact_changes(&self, variable: VariableId, value: u32) -> impl Iterator<Item = (VariableId, u32, i8)> {
        let deleted = self.get_effect(variable).map(|_| (variable, value, -1));
        let readers = self.effects.iter().filter(move |(_, effect)| effect.source_slot() == Some(variable));
        let added = readers.map(move |(target, effect)| (*target, effect.apply(value), 1));
        deleted.into_iter().chain(added)
    }

    /// Iterates over the target and the value of each constant effect.
    pub fn iter_constant_effects(&self) -> impl Iterator<Item = (VariableId, u32)> {
        self.effects.iter().filter_map(|(target, effect)| match effect {
            EffectValue::Constant(value) => Some((*target, *value)),
            EffectValue::Copy(_) | EffectValue::Lookup(..) => None,
        })
    }

    /// Returns the minimum and the maximum that the action adds to the sum of `weight(variable, value)` over a state.
    ///
    /// The change is a sum of terms that each depend on one variable, so its extremes are sums of their extremes.
    pub fn compute_delta_range(&self, domains: &[ValueSet], weight: impl Fn(VariableId, u32) -> i64) -> (i64, i64) {
        enum Term<'a> {
            /// The variable is overwritten, which subtracts its weight.
            Overwritten,
            /// An effect reads the variable, which adds the weight of the assigned value.
            ReadBy { target: VariableId, effect: &'a EffectValue },
        }

        let mut terms = SmallVec::<(VariableId, Term), 16>::new();
        for (target, effect) in &self.effects {
            terms.push((*target, Term::Overwritten));
            if let Some(source) = effect.source_slot() {
                terms.push((source, Term::ReadBy { target: *target, effect }));
            }
        }
        terms.sort_unstable_by_key(|(variable, _)| *variable);

        let constant_delta: i64 = self.iter_constant_effects().map(|(target, value)| weight(target, value)).sum();
        let mut min_delta = constant_delta;
        let mut max_delta = constant_delta;
        for variable_terms in terms.chunk_by(|left, right| left.0 == right.0) {
            let variable = variable_terms[0].0;
            let mut variable_min = i64::MAX;
            let mut variable_max = i64::MIN;
            for value in self.get_allowed_values(variable, domains).iter() {
                let mut delta = 0;
                for (_, term) in variable_terms {
                    match term {
                        Term::Overwritten => delta -= weight(variable, value),
                        Term::ReadBy { target, effect } => delta += weight(*target, effect.apply(value)),
                    }
                }
                variable_min = variable_min.min(delta);
                variable_max = variable_max.max(delta);
            }
            min_delta += variable_min;
            max_delta += variable_max;
        }
        (min_delta, max_delta)
    }

    /// Returns the simplified action that applies `self` and then `next`, or `None` if `next` is never applicable after
    /// `self`.
    pub fn compose(&self, next: &Self, domains: &[ValueSet]) -> Option<Self> {
        // The value of `variable` between the two actions, as a function of the state before `self`.
        let get_intermediate = |variable| self.get_effect(variable).cloned().unwrap_or(EffectValue::Copy(variable));
        let mut composed =
            Self { preconditions: self.preconditions.clone(), cost: self.cost + next.cost, ..Self::default() };

        // Regress the preconditions of `next` through the effects of `self`.
        for (variable, required_values) in &next.preconditions {
            let intermediate = get_intermediate(*variable);
            let is_satisfied = |value: u32| required_values.contains(intermediate.apply(value));
            if let Some(source) = intermediate.source_slot() {
                let source_values = composed.get_allowed_values(source, domains).filter(is_satisfied);
                if source_values.is_empty() {
                    return None;
                }
                composed.set_precondition(source, source_values);
            } else if !is_satisfied(0) {
                return None;
            }
        }

        let mut effects = Vec::with_capacity(self.effects.len() + next.effects.len());
        for (target, next_effect) in &next.effects {
            let intermediate = next_effect.source_slot().map_or(EffectValue::Constant(0), get_intermediate);
            let apply_both = |value: u32| next_effect.apply(intermediate.apply(value));
            let effect = match intermediate.source_slot() {
                Some(source) => EffectValue::from_fn(source, composed.get_allowed_values(source, domains), apply_both),
                None => EffectValue::Constant(apply_both(0)),
            };
            effects.push((*target, effect));
        }
        effects.extend(self.effects.iter().filter(|(target, _)| next.get_effect(*target).is_none()).cloned());
        effects.sort_unstable_by_key(|(target, _)| *target);
        composed.effects = effects;
        composed.simplify(domains)
    }
}
