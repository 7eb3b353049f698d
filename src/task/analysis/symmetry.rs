//! Verifies structural symmetries: renamings of variables and values that map a set of actions onto itself.
//!
//! Such a renaming is an automorphism of the state space, so it preserves distances (Shleyfman, Katz, Helmert, Sievers
//! and Wehrle, "Heuristics and Symmetries in Classical Planning", 2015).

use foldhash::HashSet;

use crate::base::value_set::ValueSet;
use crate::task::action::{Action, EffectValue, VariableId};

/// Returns whether the image of each of `actions` is among them, with the same cost, and none is an error.
///
/// `renaming` must have no preconditions and one bijective effect per variable, and read each variable once.
pub fn is_symmetry(renaming: &Action, actions: &[Action], domains: &[ValueSet]) -> bool {
    debug_assert!(renaming.preconditions.is_empty());
    let fact_map = FactMap::new(renaming);
    let known_actions: HashSet<_> =
        actions.iter().map(|action| (&action.preconditions, &action.effects, action.cost)).collect();
    actions.iter().all(|action| {
        let image = fact_map.map_action(action, domains);
        !action.is_error && known_actions.contains(&(&image.preconditions, &image.effects, action.cost))
    })
}

/// Returns the image of a fact under `renaming`. A variable that `renaming` does not read is fixed.
pub fn map_fact(renaming: &Action, variable: VariableId, value: u32) -> (VariableId, u32) {
    match renaming.get_fact_changes(variable, value).find(|&(_, _, sign)| sign > 0) {
        Some((image_variable, image_value, _)) => (image_variable, image_value),
        None => (variable, value),
    }
}

/// The effects of a renaming, indexed by their source variables.
struct FactMap<'a> {
    effects: Vec<&'a (VariableId, EffectValue)>,
}

impl<'a> FactMap<'a> {
    fn new(renaming: &'a Action) -> Self {
        let mut effects: Vec<_> = renaming.effects.iter().collect();
        effects.sort_unstable_by_key(|(_, effect)| effect.source_slot());
        Self { effects }
    }

    fn map_variable(&self, variable: VariableId) -> VariableId {
        self.effects[variable].0
    }

    fn map_value(&self, variable: VariableId, value: u32) -> u32 {
        self.effects[variable].1.apply(value)
    }

    fn map_values(&self, variable: VariableId, values: &ValueSet) -> ValueSet {
        values.iter().map(|value| self.map_value(variable, value)).collect()
    }

    /// Returns an action with the images of the preconditions and effects of `action`.
    fn map_action(&self, action: &Action, domains: &[ValueSet]) -> Action {
        let mut image = Action::default();
        for (variable, values) in &action.preconditions {
            image.preconditions.push((self.map_variable(*variable), self.map_values(*variable, values)));
        }
        for (target, effect) in &action.effects {
            let image_effect = match effect.source_slot() {
                None => EffectValue::Constant(self.map_value(*target, effect.apply(0))),
                Some(source) => {
                    let source_values = action.get_allowed_values(source, domains);
                    let mut table = vec![0; domains[source].len() as usize];
                    for value in source_values.iter() {
                        table[self.map_value(source, value) as usize] = self.map_value(*target, effect.apply(value));
                    }
                    let image_values = self.map_values(source, source_values);
                    EffectValue::from_fn(self.map_variable(source), &image_values, |value| table[value as usize])
                }
            };
            image.effects.push((self.map_variable(*target), image_effect));
        }
        image.preconditions.sort_unstable_by_key(|(variable, _)| *variable);
        image.effects.sort_unstable_by_key(|(target, _)| *target);
        image
    }
}
