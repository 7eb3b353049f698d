//! Inverse actions, for backward search. An action that is not injective is split into cases that are.

use foldhash::HashSet;

use crate::base::value_set::ValueSet;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::finite_domain::Task;

enum Inversion {
    Inverse(Action),
    /// The action must first be split into one case for each value of this variable.
    SplitOn(VariableId),
}

/// Returns actions whose successors of a state are exactly its predecessors in `task`, apart from self-loops. Returns
/// `None` if splitting an action would give more than `max_action_count` in total.
pub fn compute_inverse_actions(task: &Task, max_action_count: usize) -> Option<Vec<Action>> {
    let domains = &task.domains;
    let mut pending: Vec<_> = task.iter_non_error_actions().cloned().collect();
    pending.reverse();
    let mut inverses = Vec::new();
    while let Some(action) = pending.pop() {
        match invert_action(&action, domains) {
            Inversion::Inverse(inverse) => inverses.extend(inverse.simplify(domains)),
            Inversion::SplitOn(variable) => {
                let values = action.get_allowed_values(variable, domains);
                if values.len() as usize + pending.len() + inverses.len() > max_action_count {
                    return None;
                }
                for value in values.iter() {
                    let mut case = action.clone();
                    case.set_precondition(variable, ValueSet::singleton(value));
                    pending.extend(case.simplify(domains).filter(Action::has_effect));
                }
            }
        }
    }
    Some(inverses)
}

fn invert_action(action: &Action, domains: &[ValueSet]) -> Inversion {
    let preconditions =
        action.preconditions.iter().filter(|(variable, _)| action.get_effect(*variable).is_none()).cloned().collect();
    let mut inverse = Action { preconditions, cost: action.cost, rule: action.rule, ..Action::default() };
    for (target, effect) in &action.effects {
        let Some(source) = effect.source_slot() else {
            inverse.set_precondition(*target, ValueSet::singleton(effect.apply(0)));
            continue;
        };
        // The effect must be injective, and its source must be overwritten and read only once. Otherwise two variables
        // of the successor are correlated, which a precondition cannot express.
        let source_values = action.get_allowed_values(source, domains);
        let images: ValueSet = source_values.iter().map(|value| effect.apply(value)).collect();
        if action.get_effect(source).is_none()
            || images.len() != source_values.len()
            || inverse.effects.iter().any(|(restored, _)| *restored == source)
        {
            return Inversion::SplitOn(source);
        }
        let mut preimages = vec![0; images.end() as usize];
        for value in source_values.iter() {
            preimages[effect.apply(value) as usize] = value;
        }
        inverse.effects.push((source, EffectValue::from_fn(*target, &images, |image| preimages[image as usize])));
        inverse.set_precondition(*target, images);
    }

    // The previous value of a target that no effect reads is known only if a precondition fixes it.
    let restored_variables: ValueSet = inverse.effects.iter().map(|(variable, _)| *variable as u32).collect();
    for &(target, _) in action.effects.iter().filter(|(target, _)| !restored_variables.contains(*target as u32)) {
        let Some(previous_value) = action.get_allowed_values(target, domains).as_singleton() else {
            return Inversion::SplitOn(target);
        };
        inverse.effects.push((target, EffectValue::Constant(previous_value)));
    }
    inverse.effects.sort_unstable_by_key(|(target, _)| *target);
    Inversion::Inverse(inverse)
}

impl Task {
    /// Returns whether each of `inverses` has the preconditions and effects of some action. Costs are not compared.
    pub fn is_reversible(&self, inverses: &[Action]) -> bool {
        let actions: HashSet<_> = self.actions.iter().map(|action| (&action.preconditions, &action.effects)).collect();
        inverses.iter().all(|inverse| actions.contains(&(&inverse.preconditions, &inverse.effects)))
    }
}
