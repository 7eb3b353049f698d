//! Generates transitions with the interpreter, for the rules and states that no back end handles.

use std::ops::ControlFlow;

use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::compile::encoding::codec::StateCodec;
use crate::lang::instance::{Goal, Instance};
use crate::lang::interpreter::{Interpreter, RuleOutcome};
use crate::lang::schema::State;
use crate::task::space::transitions::{TransitionLabel, Transitions};
use crate::task::states::batch::StateSlice;

pub struct InterpretedGenerator<'a> {
    instance: &'a Instance,
    codec: &'a StateCodec,
    monitor: &'a ResourceMonitor<'a>,
    interpreter: Interpreter<'a>,
    state: State,
}

impl<'a> InterpretedGenerator<'a> {
    pub fn new(instance: &'a Instance, codec: &'a StateCodec, monitor: &'a ResourceMonitor) -> Self {
        Self { instance, codec, monitor, interpreter: Interpreter::new(instance, monitor), state: State::new() }
    }

    /// Appends a self-loop if `states[parent_index]` meets one of `goals`.
    pub fn test_goals(
        &mut self,
        goals: &[Goal],
        states: StateSlice,
        parent_index: u32,
        transitions: &mut Transitions,
    ) -> Result<(), SearchError> {
        let packed_state = states.get(parent_index as usize);
        self.monitor.check_limits()?;
        self.codec.decode(packed_state, &mut self.state);
        if self.interpreter.is_goal(goals, &self.state)? {
            transitions.push(packed_state, TransitionLabel { parent_index, rule: 0, cost: 0 });
        }
        Ok(())
    }

    /// Appends the transitions that the rules at `rule_indices` make from `states[parent_index]`.
    pub fn apply_rules(
        &mut self,
        rule_indices: impl Iterator<Item = usize>,
        states: StateSlice,
        parent_index: u32,
        transitions: &mut Transitions,
    ) -> Result<(), SearchError> {
        let packed_state = states.get(parent_index as usize);
        self.monitor.check_limits()?;
        self.codec.decode(packed_state, &mut self.state);
        let mut overflow = None;
        let rules = &self.instance.rules;
        self.interpreter.visit_rule_outcomes(
            rules,
            rule_indices,
            &self.state,
            &mut |interpreter, rule_index, outcome| {
                if matches!(outcome, RuleOutcome::Applied) && interpreter.state() != self.state {
                    let label = TransitionLabel { parent_index, rule: rule_index as u32, cost: interpreter.cost() };
                    if self.codec.encode(interpreter.state(), transitions.push(packed_state, label)).is_none() {
                        overflow = Some(SearchError::DomainOverflow(interpreter.state().to_vec()));
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            },
        )?;
        overflow.map_or(Ok(()), Err)
    }
}
