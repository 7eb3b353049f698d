//! Proofs that no goal is reachable.
//!
//! A prover returns a certificate: an invariant that every move preserves and that separates the start from a goal. It
//! is used only after the checker has verified both properties, so soundness does not depend on the provers. Actions
//! that trap are rule errors and not moves, so the provers and the checker ignore them.

use std::cell::{Cell, OnceCell, RefCell};

use super::reason::{
    describe_coset, describe_label_counts, describe_modular_sum, describe_symbol_counts, describe_unreachable_value,
    summarize_reasons,
};
use crate::base::value_set::ValueSet;
use crate::compile::problem::SearchProblem;
use crate::compile::task_analysis::TaskAnalysis;
use crate::heuristics::unsolvability::certificate::{Certificate, WeightedSum};
use crate::heuristics::unsolvability::checker::Claim;
use crate::heuristics::unsolvability::counting::{find_count_mismatches, find_unreachable_value};
use crate::heuristics::unsolvability::group::GroupMembershipTest;
use crate::heuristics::unsolvability::modular::ModularInvariants;
use crate::lang::instance::Goal;
use crate::task::action::Action;

/// The maximum number of goals for which a proof is attempted.
const MAX_GOAL_COUNT: usize = 64;

/// The provers for one task and one list of goals. They apply to any start.
#[derive(Default)]
pub struct UnsolvabilityProver {
    modular_invariants: OnceCell<Option<ModularInvariants>>,
    /// For each goal: its test, or `None` if group membership does not apply.
    group_tests: OnceCell<Vec<Option<CachedGroupTest>>>,
    /// Whether the checker found the domains closed, for the slots and for the variables.
    has_closed_slot_domains: OnceCell<bool>,
    has_closed_variable_domains: OnceCell<bool>,
    /// The latest modular sum that the checker accepted. The starts of a batch mostly yield the same one.
    preserved_sum: RefCell<Option<WeightedSum>>,
    /// The number of certificates that the checker rejected. Each one is an error in a prover.
    pub rejected_count: Cell<usize>,
}

struct CachedGroupTest {
    test: GroupMembershipTest,
    /// Whether the checker found that the moves preserve the cosets of `test`.
    is_preserved: OnceCell<bool>,
}

impl UnsolvabilityProver {
    /// Returns why no goal is reachable from `start`, or `None` if there is no proof. `start` must be the start of
    /// `problem`.
    pub fn prove_unsolvable(&self, problem: &SearchProblem, start: &[u32]) -> Option<String> {
        let analysis = problem.compiled.analysis()?;
        let slot_goals: Vec<_> =
            problem.instance.goals.iter().map(convert_goal).collect::<Option<_>>().unwrap_or_default();
        let variable_goals = problem.goal_conditions.as_deref().unwrap_or_default();
        let create_claim = |goal| Claim {
            domains: &analysis.grounded_rules.domains,
            actions: &analysis.grounded_rules.actions,
            start,
            goal,
        };
        let slot_claims: Vec<_> = slot_goals.iter().map(create_claim).collect();

        let reasons = prove_all(&slot_claims, |_, claim| self.prove_by_symbol_counts(claim, analysis, problem))
            .or_else(|| prove_all(variable_goals, |_, goal| self.prove_by_variables(goal, problem)))
            .or_else(|| {
                prove_all(&slot_claims, |index, _| self.prove_by_group(&slot_claims, index, analysis, problem))
            })?;
        Some(summarize_reasons(&reasons, problem.goals.len()))
    }

    /// Proves `claim` over the slots, so that the reason can name a missing or duplicated symbol.
    fn prove_by_symbol_counts(
        &self,
        claim: &Claim,
        analysis: &TaskAnalysis,
        problem: &SearchProblem,
    ) -> Option<String> {
        let schema = problem.instance.schema();
        let start_cells = &claim.start[..schema.cell_count()];
        // A count mismatch is the clearer reason for a symbol that occurs nowhere in the start.
        let is_variable_or_start_symbol = |slot, value| slot >= schema.cell_count() || start_cells.contains(&value);
        let get_invariants = || analysis.get_slot_analysis(schema).map(|(_, invariants)| invariants);
        let certificate = find_unreachable_value(claim, is_variable_or_start_symbol)
            .or_else(|| find_count_mismatches(claim, get_invariants()?))
            .or_else(|| find_unreachable_value(claim, |_, _| true))?;
        match self.verify_certificate(certificate, claim, &self.has_closed_slot_domains, &OnceCell::new())? {
            Certificate::UnreachableValue { variable, value } => {
                Some(describe_unreachable_value(variable, value, schema))
            }
            Certificate::Counts(mismatches) => Some(describe_symbol_counts(&mismatches, get_invariants()?, schema)),
            _ => unreachable!("counting returns only `UnreachableValue` and `Counts`"),
        }
    }

    /// Proves `goal` unreachable over the variables of the task, which covers multi-cell pieces and goal conditions.
    fn prove_by_variables(&self, goal: &Action, problem: &SearchProblem) -> Option<String> {
        let compiled = problem.compiled;
        let task = compiled.task()?;
        let invariants = compiled.invariants()?;
        let start: Vec<_> = compiled.codec.layout.iter_facts(&problem.packed_start).map(|(_, value)| value).collect();
        let claim = &Claim { domains: &task.domains, actions: &task.actions, start: &start, goal };
        let certificate = find_count_mismatches(claim, invariants).or_else(|| {
            self.modular_invariants
                .get_or_init(|| ModularInvariants::new(task, invariants))
                .as_ref()?
                .find_certificate(claim)
        })?;
        let schema = problem.instance.schema();
        let is_preserved = match &certificate {
            Certificate::ModularSum(sum) if self.preserved_sum.borrow().as_ref() == Some(sum) => OnceCell::from(true),
            _ => OnceCell::new(),
        };
        match self.verify_certificate(certificate, claim, &self.has_closed_variable_domains, &is_preserved)? {
            Certificate::Counts(mismatches) => Some(describe_label_counts(&mismatches, &compiled.codec, schema)),
            Certificate::ModularSum(sum) => {
                let reason = describe_modular_sum(&sum, &compiled.codec, schema);
                self.preserved_sum.replace(Some(sum));
                Some(reason)
            }
            _ => unreachable!("these provers return only `Counts` and `ModularSum`"),
        }
    }

    /// Proves `claims[index]` by group membership. `claims` has one entry for each goal.
    fn prove_by_group(
        &self,
        claims: &[Claim],
        index: usize,
        analysis: &TaskAnalysis,
        problem: &SearchProblem,
    ) -> Option<String> {
        let create_test = |claim: &Claim| {
            let (task, invariants) = analysis.get_slot_analysis(problem.instance.schema())?;
            let test =
                GroupMembershipTest::new(task, invariants, &problem.compiled.codec.owning_variables, claim.goal)?;
            Some(CachedGroupTest { test, is_preserved: OnceCell::new() })
        };
        let tests = self.group_tests.get_or_init(|| claims.iter().map(create_test).collect());
        let CachedGroupTest { test, is_preserved } = tests.get(index)?.as_ref()?;
        let certificate = test.find_certificate(claims[index].start)?;
        match self.verify_certificate(certificate, &claims[index], &self.has_closed_slot_domains, is_preserved)? {
            Certificate::Coset(invariant) => Some(describe_coset(&invariant)),
            _ => unreachable!("group membership returns only `Coset`"),
        }
    }

    /// Returns `certificate` if it proves `claim`. `has_closed_domains` and `is_preserved` cache the checks that do not
    /// depend on the start.
    fn verify_certificate(
        &self,
        certificate: Certificate,
        claim: &Claim,
        has_closed_domains: &OnceCell<bool>,
        is_preserved: &OnceCell<bool>,
    ) -> Option<Certificate> {
        let is_valid = *has_closed_domains.get_or_init(|| claim.has_closed_domains())
            && *is_preserved.get_or_init(|| claim.is_preserved(&certificate))
            && claim.is_separated(&certificate);
        if !is_valid {
            self.rejected_count.update(|count| count + 1);
            return None;
        }
        Some(certificate)
    }
}

/// Returns an action without effects whose preconditions are the slots that `goal` specifies, or `None` if `goal` has a
/// condition.
fn convert_goal(goal: &Goal) -> Option<Action> {
    if goal.condition.is_some() {
        return None;
    }
    let values = goal.partial_state.as_ref()?.iter().enumerate();
    let preconditions = values.filter_map(|(slot, value)| Some((slot, ValueSet::singleton((*value)?)))).collect();
    Some(Action { preconditions, ..Action::default() })
}

/// Returns the reason that `prove(index, goal)` gives for each of `goals`. Returns `None` if a proof fails, or if
/// `goals` is empty or longer than `MAX_GOAL_COUNT`.
fn prove_all<G>(goals: &[G], prove: impl Fn(usize, &G) -> Option<String>) -> Option<Vec<String>> {
    if goals.is_empty() || goals.len() > MAX_GOAL_COUNT {
        return None;
    }
    goals.iter().enumerate().map(|(index, goal)| prove(index, goal)).collect()
}
