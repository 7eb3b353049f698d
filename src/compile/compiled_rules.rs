//! The moves of an instance, compiled to the fastest tier that they reach. Nothing here depends on the goal.

use std::sync::Arc;

use super::backends::catalog::compile_rules;
use super::backends::interface::{Backend, BackendInput, RejectedRule};
use super::encoding::codec::StateCodec;
use super::encoding::sampled_domains::SampledDomains;
use super::encoding::symbol_canonicalizer::SymbolCanonicalizer;
use super::ground::grounder::GroundedRules;
use super::symbolic::CompileFailure;
use super::task_analysis::TaskAnalysis;
use super::tier::{OptimizationLevel, Tier};
use crate::base::cost::Cost;
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::{Instance, RuleSet};
use crate::lang::schema::State;
use crate::task::action::Action;
use crate::task::analysis::invariants::Invariants;
use crate::task::finite_domain::Task;
use crate::task::space::table_generator::TableGenerator;

/// Domains are sampled with this fraction of the fuel, and with no more than at this level.
const SAMPLING_FUEL_DIVISOR: i64 = 8;
const MAX_SAMPLING_LEVEL: i32 = 1;
/// The time to store one state, and the number of successors that are stored per step, in steps of the interpreter.
const BASE_STEPS_PER_STATE: u64 = 2;
const SUCCESSORS_PER_STEP: u64 = 4;
/// A higher tier is accepted although it is up to this many times slower, because it enables analyses.
const MAX_SLOWDOWN_FOR_HIGHER_TIER: u64 = 2;

/// What to compile, and how far.
#[derive(Clone, Copy)]
pub struct CompileRequest<'a> {
    pub instance: &'a Instance,
    pub start: &'a [u32],
    pub optimization_level: OptimizationLevel,
    pub max_tier: Tier,
    pub monitor: &'a ResourceMonitor<'a>,
}

pub struct CompiledRules {
    rules: Arc<RuleSet>,
    raw_start_cells: State,
    pub optimization_level: OptimizationLevel,
    pub max_tier: Tier,
    pub codec: StateCodec,
    pub symbol_canonicalizer: SymbolCanonicalizer,
    pub backends: Vec<Box<dyn Backend>>,
    pub interpreted_rules: Vec<RejectedRule>,
    pub grounding: Grounding,
}

pub enum Grounding {
    Succeeded(Box<TaskAnalysis>),
    /// `failure` is `None` if `max_tier` did not allow grounding.
    Failed {
        failure: Option<CompileFailure>,
        sampled_domains: SampledDomains,
    },
}

impl CompiledRules {
    pub fn new(request: CompileRequest) -> Self {
        let CompileRequest { instance, start, optimization_level, max_tier, monitor } = request;
        let mut failure = None;
        if max_tier == Tier::Tables {
            match GroundedRules::new(instance, start, optimization_level.fuel_limit(), monitor) {
                Ok(grounded_rules) => {
                    let codec = StateCodec::from_grounded_rules(&grounded_rules, start, instance.schema());
                    return Self::from_grounded_rules(request, grounded_rules, codec);
                }
                Err(error) => failure = Some(error),
            }
        }
        let sampling_level = OptimizationLevel(optimization_level.0.min(MAX_SAMPLING_LEVEL));
        let sampled_domains =
            SampledDomains::new(instance, start, sampling_level.fuel_limit() / SAMPLING_FUEL_DIVISOR, monitor);
        Self::from_sampled_domains(request, sampled_domains, failure)
    }

    /// Compiles actions for every state that has the pieces of the start, reachable or not, if the rules ground there.
    /// The instance must have no `alike` groups.
    pub fn for_same_pieces(request: CompileRequest) -> Option<Self> {
        let CompileRequest { instance, start, optimization_level, monitor, .. } = request;
        debug_assert!(instance.schema().alphabet.alike_groups.is_empty());
        let mut grounded_rules =
            GroundedRules::for_same_pieces(instance, start, optimization_level.fuel_limit(), monitor)?;
        // The codec gets no position variables, so that counting invariants are counts of symbols on the board.
        let position_invariants = std::mem::take(&mut grounded_rules.position_invariants);
        let codec = StateCodec::from_grounded_rules(&grounded_rules, start, instance.schema());
        grounded_rules.position_invariants = position_invariants;
        Some(Self::from_grounded_rules(request, grounded_rules, codec))
    }

    /// Compiles the rules again, with domains that also admit `overflow_state`.
    pub fn recompile_with_wider_domains(
        &self,
        instance: &Instance,
        start: &[u32],
        overflow_state: &[u32],
        monitor: &ResourceMonitor,
    ) -> Self {
        let Grounding::Failed { failure, sampled_domains } = &self.grounding else {
            unreachable!("the domains of grounded rules are closed")
        };
        let mut sampled_domains = sampled_domains.clone();
        sampled_domains.widen_domains(overflow_state, instance.schema());
        let Self { optimization_level, max_tier, .. } = *self;
        let request = CompileRequest { instance, start, optimization_level, max_tier, monitor };
        Self::from_sampled_domains(request, sampled_domains, failure.clone())
    }

    fn from_grounded_rules(
        request: CompileRequest,
        grounded_rules: GroundedRules,
        preferred_codec: StateCodec,
    ) -> Self {
        let (analysis, codec) = TaskAnalysis::new(grounded_rules, preferred_codec, request.instance.schema());
        let table = Box::new(TableGenerator::new(&analysis.task.actions, &codec.layout));
        Self::assemble(request, codec, vec![table], Vec::new(), Grounding::Succeeded(Box::new(analysis)))
    }

    fn from_sampled_domains(
        request: CompileRequest,
        sampled_domains: SampledDomains,
        failure: Option<CompileFailure>,
    ) -> Self {
        let CompileRequest { instance, optimization_level, max_tier, monitor, .. } = request;
        let schema = instance.schema();
        let codec = StateCodec::from_slot_domains(&sampled_domains.compute_domains(schema), schema.cell_count());
        let input = BackendInput { instance, codec: &codec, optimization_level, monitor };
        let (backends, interpreted_rules) = compile_rules(&input, &sampled_domains, max_tier);
        Self::assemble(request, codec, backends, interpreted_rules, Grounding::Failed { failure, sampled_domains })
    }

    fn assemble(
        request: CompileRequest,
        codec: StateCodec,
        backends: Vec<Box<dyn Backend>>,
        interpreted_rules: Vec<RejectedRule>,
        grounding: Grounding,
    ) -> Self {
        let schema = request.instance.schema();
        let symbol_classes = match &grounding {
            Grounding::Succeeded(analysis) => &analysis.grounded_rules.symbol_classes,
            Grounding::Failed { .. } => &schema.alphabet.alike_groups,
        };
        Self {
            rules: request.instance.rules.clone(),
            raw_start_cells: request.instance.raw_start_cells.clone(),
            optimization_level: request.optimization_level,
            max_tier: request.max_tier,
            symbol_canonicalizer: SymbolCanonicalizer::new(symbol_classes, &codec, schema.cell_count()),
            codec,
            backends,
            interpreted_rules,
            grounding,
        }
    }

    /// Returns true if the code and all invariants also hold for `instance` from `start`.
    pub fn is_valid_for(&self, instance: &Instance, start: &[u32]) -> bool {
        let cells = &start[..instance.schema().cell_count()];
        let position_invariants =
            self.analysis().map_or_default(|analysis| &analysis.grounded_rules.position_invariants[..]);
        Arc::ptr_eq(&self.rules, &instance.rules)
            && (!self.rules.reads_start || self.raw_start_cells == instance.raw_start_cells)
            && self.pack_state(start).is_some()
            && position_invariants.iter().all(|invariant| invariant.find_placement(cells).is_some())
    }

    /// Returns the tier of the slowest rule.
    pub fn tier(&self) -> Tier {
        match self.backends.last() {
            Some(backend) if self.interpreted_rules.is_empty() => backend.tier(),
            _ => Tier::Interpreter,
        }
    }

    /// Returns why the rules did not ground, if that was tried and failed.
    pub fn get_grounding_failure(&self) -> Option<&CompileFailure> {
        match &self.grounding {
            Grounding::Succeeded(_) => None,
            Grounding::Failed { failure, .. } => failure.as_ref(),
        }
    }

    /// Returns the next optimization level, if some compilation ran out of fuel at this one.
    pub fn next_optimization_level(&self) -> Option<OptimizationLevel> {
        let rule_failures = self.interpreted_rules.iter().filter_map(|rule| rule.failure.as_ref());
        let is_out_of_fuel = rule_failures.chain(self.get_grounding_failure()).any(CompileFailure::is_budget_exceeded);
        (is_out_of_fuel && self.optimization_level < OptimizationLevel::MAX)
            .then_some(OptimizationLevel(self.optimization_level.0 + 1))
    }

    pub fn is_better_than(&self, other: &Self) -> bool {
        let is_fast_enough =
            self.estimate_steps_per_state() <= MAX_SLOWDOWN_FOR_HIGHER_TIER * other.estimate_steps_per_state();
        self.interpreted_rules.len() < other.interpreted_rules.len() || self.tier() > other.tier() && is_fast_enough
    }

    /// Returns the time to expand one state, in steps of the interpreter.
    pub fn estimate_steps_per_state(&self) -> u64 {
        let mut step_count = BASE_STEPS_PER_STATE;
        step_count += self.backends.iter().map(|backend| backend.estimate_steps_per_state()).sum::<u64>();
        if let Grounding::Failed { sampled_domains, .. } = &self.grounding {
            step_count += sampled_domains.branching_factor / SUCCESSORS_PER_STEP;
            if !self.interpreted_rules.is_empty() {
                step_count += sampled_domains.steps_per_state;
            }
        }
        step_count
    }

    /// Returns the cost of every move, if all are known to be equal.
    pub fn uniform_cost(&self) -> Option<Cost> {
        if !self.rules.has_costs {
            return Some(1);
        }
        let mut costs = self.task()?.iter_non_error_actions().map(|action| action.cost);
        let first = costs.next().unwrap_or(1);
        costs.all(|cost| cost == first).then_some(first)
    }

    /// Writes the packed form of `state`, canonical under `alike`. Returns `None` if the codec does not admit it.
    pub fn encode_canonical(&self, state: &[u32], packed_state: &mut [u64]) -> Option<()> {
        self.codec.encode(state, packed_state)?;
        self.symbol_canonicalizer.canonicalize(packed_state, &self.codec);
        Some(())
    }

    /// Like `encode_canonical`, into a new vector.
    pub fn pack_state(&self, state: &[u32]) -> Option<Vec<u64>> {
        let mut packed_state = vec![0; self.codec.layout.words_per_state];
        self.encode_canonical(state, &mut packed_state)?;
        Some(packed_state)
    }

    pub fn analysis(&self) -> Option<&TaskAnalysis> {
        match &self.grounding {
            Grounding::Succeeded(analysis) => Some(analysis),
            Grounding::Failed { .. } => None,
        }
    }

    pub fn task(&self) -> Option<&Task> {
        Some(&self.analysis()?.task)
    }

    /// Returns true if there are actions, and those that apply to a state are in move order.
    pub fn is_ordered(&self) -> bool {
        self.analysis().is_some_and(|analysis| analysis.is_ordered)
    }

    /// Returns true if it is proved that no rule fails in any state that the codec admits.
    pub fn is_error_free(&self) -> bool {
        self.analysis().is_some_and(|analysis| !analysis.has_error_actions)
    }

    /// Returns the task if its actions alone give the transitions: none is an error, and no result is canonicalized.
    pub fn pure_task(&self) -> Option<&Task> {
        self.task().filter(|_| self.symbol_canonicalizer.is_empty() && self.is_error_free())
    }

    pub fn inverse_actions(&self) -> Option<&[Action]> {
        self.analysis()?.get_inverse_actions()
    }

    pub fn backward_backend(&self) -> Option<&dyn Backend> {
        Some(self.analysis()?.get_inverse_table(&self.codec.layout)?)
    }

    /// Returns true if the inverse of every move is a move.
    pub fn is_reversible(&self) -> bool {
        self.task().zip(self.inverse_actions()).is_some_and(|(task, inverses)| task.is_reversible(inverses))
    }

    pub fn invariants(&self) -> Option<&Invariants> {
        Some(self.analysis()?.get_invariants(&self.codec, &self.rules.schema))
    }

    /// Returns the value of each conserved count in `packed_state`; none if the rules did not ground.
    pub fn compute_invariant_values(&self, packed_state: &[u64]) -> Vec<i64> {
        let facts = self.codec.layout.iter_facts(packed_state);
        self.invariants().map_or_default(|invariants| invariants.compute_invariant_values(facts))
    }
}
