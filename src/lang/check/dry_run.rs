//! Executes the rules and goal tests on the states near the start, to find run-time errors.

use std::ops::ControlFlow;

use indexmap::IndexSet;

use crate::base::diagnostic::{Diagnostics, Result};
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::{Instance, RuleSet};
use crate::lang::interpreter::{Interpreter, RuleOutcome};
use crate::lang::schema::State;

const MAX_STATE_COUNT: usize = 2000;

/// The number of interpreter steps, including those charged for copying states, after which no state is expanded.
const MAX_STEP_COUNT: u64 = 2_000_000;

const SLOTS_COPIED_PER_STEP: u64 = 4;

impl Instance {
    /// Runs a bounded breadth-first search from the start. Returns, for each rule, whether it changed some state.
    ///
    /// Fails with the first error of each rule and each goal that has one.
    pub fn dry_run_rules(&self, monitor: &ResourceMonitor) -> Result<Vec<bool>, Diagnostics> {
        let rule_count = self.rules.moves.len();
        let mut dry_run = DryRun {
            rules: &self.rules,
            interpreter: Interpreter::new(self, monitor),
            states: self.start.iter().cloned().collect(),
            has_changed_state: vec![false; rule_count],
            copy_step_count: 0,
            name_buffer: String::new(),
        };
        let mut diagnostics = Diagnostics::default();
        // A rule or goal is removed at its first error.
        let mut active_rules: Vec<_> = (0..rule_count).collect();
        let mut active_goals: Vec<_> = self.goals.iter().map(std::slice::from_ref).collect();
        for state_index in 0..MAX_STATE_COUNT {
            if dry_run.interpreter.total_step_count + dry_run.copy_step_count >= MAX_STEP_COUNT {
                break;
            }
            let Some(state) = dry_run.states.get_index(state_index).cloned() else { break };
            active_goals.retain(|goal| diagnostics.record_error(dry_run.interpreter.is_goal(goal, &state)).is_some());
            active_rules.retain(|&rule_index| {
                // After one rule has exceeded a limit, each of the others could take as long, so they are skipped.
                if dry_run.interpreter.total_step_count > MAX_STEP_COUNT && !diagnostics.0.is_empty() {
                    return false;
                }
                diagnostics.record_error(dry_run.apply_rule(rule_index, &state)).is_some()
            });
            monitor.check_interruption()?;
        }
        diagnostics.take_result()?;

        // The limit on choices applies to the sum over all rules, which executing them separately does not check.
        if let Some(start) = &self.start {
            let interpreter = &mut dry_run.interpreter;
            interpreter
                .visit_rule_outcomes(&self.rules, 0..rule_count, start, &mut |_, _, _| Ok(ControlFlow::Continue(())))?;
        }
        Ok(dry_run.has_changed_state)
    }
}

struct DryRun<'a> {
    rules: &'a RuleSet,
    interpreter: Interpreter<'a>,
    /// The states generated so far, in breadth-first order.
    states: IndexSet<State, foldhash::fast::RandomState>,
    /// For each rule, whether it has generated a successor that differs from its parent.
    has_changed_state: Vec<bool>,
    copy_step_count: u64,
    name_buffer: String,
}

impl DryRun<'_> {
    /// Executes the rule at `rule_index` on `state`, and records its successors.
    fn apply_rule(&mut self, rule_index: usize, state: &[u32]) -> Result<()> {
        let rules = self.rules;
        let steps_per_copy = state.len() as u64 / SLOTS_COPIED_PER_STEP;
        self.copy_step_count += steps_per_copy;
        self.interpreter.visit_rule_outcomes(
            rules,
            std::iter::once(rule_index),
            state,
            &mut |interpreter, _, outcome| {
                if let RuleOutcome::Applied = outcome {
                    // The name is formatted only to find the errors in its expressions.
                    self.name_buffer.clear();
                    interpreter.append_move_name(&rules.moves[rule_index], &mut self.name_buffer)?;
                    self.copy_step_count += steps_per_copy;
                    self.has_changed_state[rule_index] |= interpreter.state() != state;
                    if self.states.len() < MAX_STATE_COUNT {
                        self.states.insert(interpreter.state().to_vec());
                    }
                }
                Ok(ControlFlow::Continue(()))
            },
        )
    }
}
