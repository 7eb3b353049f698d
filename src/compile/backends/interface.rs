//! The interface of an execution back end.

use crate::base::monitor::ResourceMonitor;
use crate::compile::encoding::codec::StateCodec;
use crate::compile::encoding::sampled_domains::SampledDomains;
use crate::compile::symbolic::CompileFailure;
use crate::compile::tier::{OptimizationLevel, Tier};
use crate::lang::instance::{Goal, Instance};
use crate::task::space::state_space::SuccessorGenerator;

/// Compiled code for some rules, or for the goals. Code for goals generates a self-loop for each goal state.
pub trait Backend: Send + Sync {
    fn tier(&self) -> Tier;

    /// Returns the time to expand one state, in steps of the interpreter.
    fn estimate_steps_per_state(&self) -> u64;

    /// Creates a generator for one thread. It adds the states that it cannot expand to `Transitions::fallback_states`.
    fn create_generator(&self) -> Box<dyn SuccessorGenerator + '_>;
}

pub struct BackendInput<'a> {
    pub instance: &'a Instance,
    pub codec: &'a StateCodec,
    pub optimization_level: OptimizationLevel,
    pub monitor: &'a ResourceMonitor<'a>,
}

/// A rule that a back end did not compile.
pub struct RejectedRule {
    pub rule_index: usize,
    /// `None` if no back end was tried.
    pub failure: Option<CompileFailure>,
}

pub struct BackendOutput {
    pub backend: Box<dyn Backend>,
    pub rejected_rules: Vec<RejectedRule>,
}

/// A compiler for rules and goals that did not ground.
pub struct BackendSpec {
    pub tier: Tier,
    /// Compiles the given rules, which a faster back end rejected. The domains in the codec are the sampled ones.
    pub compile_rules: fn(&BackendInput, &SampledDomains, &[RejectedRule]) -> BackendOutput,
    pub compile_goals: fn(&BackendInput, &[Goal]) -> CompiledGoals,
}

pub type CompiledGoals = Result<Box<dyn Backend>, CompileFailure>;
