//! The list of back ends for rules and goals that do not ground. The interpreter runs whatever all of them reject.

use super::circuit;
use super::interface::{Backend, BackendInput, BackendSpec, RejectedRule};
use crate::compile::encoding::sampled_domains::SampledDomains;
use crate::compile::symbolic::CompileFailure;
use crate::compile::tier::Tier;
use crate::lang::instance::Goal;

/// Fastest first.
const BACKENDS: &[BackendSpec] = &[circuit::SPEC];

/// Offers each back end up to `max_tier` the rules that the previous one rejected. Returns the compiled code, and the
/// rules that remain.
pub fn compile_rules(
    input: &BackendInput,
    sampled_domains: &SampledDomains,
    max_tier: Tier,
) -> (Vec<Box<dyn Backend>>, Vec<RejectedRule>) {
    let rule_indices = 0..input.instance.rules.moves.len();
    let mut remaining: Vec<_> = rule_indices.map(|rule_index| RejectedRule { rule_index, failure: None }).collect();
    let mut backends = Vec::new();
    for spec in BACKENDS.iter().filter(|spec| spec.tier <= max_tier) {
        if remaining.is_empty() {
            break;
        }
        let output = (spec.compile_rules)(input, sampled_domains, &remaining);
        backends.push(output.backend);
        remaining = output.rejected_rules;
    }
    (backends, remaining)
}

/// Compiles `goals` with the first back end up to `max_tier` that accepts them. Otherwise returns the last failure, if
/// any was tried.
pub fn compile_goals(
    input: &BackendInput,
    goals: &[Goal],
    max_tier: Tier,
) -> Result<Box<dyn Backend>, Option<CompileFailure>> {
    let mut last_failure = None;
    for spec in BACKENDS.iter().filter(|spec| spec.tier <= max_tier) {
        match (spec.compile_goals)(input, goals) {
            Ok(backend) => return Ok(backend),
            Err(failure) => last_failure = Some(failure),
        }
    }
    Err(last_failure)
}
