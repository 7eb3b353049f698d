//! Compiled rules bound to a start and goals: the state space in which an instance is searched.

use std::sync::OnceLock;

use super::backends::catalog::compile_goals;
use super::backends::interface::{Backend, BackendInput};
use super::backends::interpreted::InterpretedGenerator;
use super::compiled_rules::CompiledRules;
use super::encoding::translate::ActionTranslator;
use super::symbolic::CompileFailure;
use super::task_analysis::{TaskAnalysis, compute_max_action_count};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::lang::instance::{Goal, Instance};
use crate::task::action::Action;
use crate::task::analysis::factored::FactoredSpace;
use crate::task::analysis::ranking::{Ranker, RankingDiagram};
use crate::task::space::state_space::{Relation, StateSpace, SuccessorGenerator};
use crate::task::space::symmetry_reduction::Symmetries;
use crate::task::space::table_generator::TableGenerator;
use crate::task::space::transitions::Transitions;
use crate::task::states::batch::{StateSlice, StateVec};

/// More goal conditions than this are tested faster by another back end than by tables.
pub const MAX_TABLE_GOAL_COUNT: usize = 2048;
/// Goals are grounded with this fraction of the fuel limit.
const GOAL_FUEL_DIVISOR: i64 = 4;

pub struct SearchProblem<'a> {
    pub instance: &'a Instance,
    pub compiled: &'a CompiledRules,
    pub goals: &'a [Goal],
    pub monitor: &'a ResourceMonitor<'a>,
    pub packed_start: Vec<u64>,
    /// Actions without effects, one of which applies to each goal state; `None` if the goals do not ground.
    pub goal_conditions: Option<Vec<Action>>,
    /// The code for the goal test, or why the interpreter runs it.
    goal_backend: OnceLock<Result<Box<dyn Backend>, Option<CompileFailure>>>,
    /// If present, each packed state represents its orbit.
    pub symmetries: Option<Symmetries>,
}

impl<'a> SearchProblem<'a> {
    /// `compiled` must be valid for `instance` and `start`.
    pub fn new(
        instance: &'a Instance,
        start: &[u32],
        goals: &'a [Goal],
        compiled: &'a CompiledRules,
        monitor: &'a ResourceMonitor,
    ) -> Self {
        let goal_conditions = compiled.analysis().and_then(|TaskAnalysis { grounded_rules, .. }| {
            let fuel_limit = compiled.optimization_level.fuel_limit() / GOAL_FUEL_DIVISOR;
            let conditions = grounded_rules.ground_goals(instance, start, goals, fuel_limit, monitor).ok()?;
            let max_count = compute_max_action_count(conditions.len());
            ActionTranslator::new(&compiled.codec, &grounded_rules.domains).translate_actions(&conditions, max_count)
        });
        Self {
            instance,
            compiled,
            goals,
            monitor,
            packed_start: compiled.pack_state(start).expect("the compiled rules are valid for the start"),
            goal_conditions,
            goal_backend: OnceLock::new(),
            symmetries: None,
        }
    }

    /// Reduces the space by the symmetries that fix `start`, which must be the start given to `new`.
    pub fn with_symmetry_reduction(self, start: &[u32]) -> Self {
        let symmetries = Symmetries::from_group(&self.find_start_symmetries(start), &self.compiled.codec.layout);
        Self { symmetries, ..self }
    }

    pub fn without_symmetry_reduction(&self) -> Self {
        Self {
            packed_start: self.packed_start.clone(),
            goal_conditions: self.goal_conditions.clone(),
            goal_backend: OnceLock::new(),
            symmetries: None,
            ..*self
        }
    }

    /// Factors the space, which has at most `max_state_count` states, into blocks. Returns `None` if it has no factoring
    /// that makes a bitmap search faster.
    pub fn factor_space(&self, max_state_count: u64) -> Result<Option<FactoredSpace<'a>>, SearchError> {
        let (Some(task), Some(invariants)) = (self.compiled.pure_task(), self.compiled.invariants()) else {
            return Ok(None);
        };
        FactoredSpace::new(
            task,
            &self.compiled.codec.layout,
            invariants,
            &self.packed_start,
            max_state_count,
            self.monitor,
        )
    }

    /// Returns the number of states that the representatives in `states` stand for.
    pub fn count_concrete_states(&self, states: StateSlice) -> u64 {
        match &self.symmetries {
            Some(symmetries) => symmetries.count_concrete_states(states),
            None => states.len() as u64,
        }
    }

    /// Returns the states that the representatives in `states` stand for, possibly with duplicates.
    pub fn expand_orbits(&self, states: StateVec) -> StateVec {
        match &self.symmetries {
            Some(symmetries) => symmetries.expand_orbits(states.as_slice()),
            None => states,
        }
    }

    /// Replaces each of the concatenated `packed_states` by its representative.
    pub fn canonicalize(&self, packed_states: &mut [u64]) {
        self.compiled.symbol_canonicalizer.canonicalize(packed_states, &self.compiled.codec);
        if let Some(symmetries) = &self.symmetries {
            symmetries.canonicalize(packed_states);
        }
    }

    /// Returns the code for the goal test. If the interpreter runs it, returns the compile failure, if there was one.
    pub fn get_goal_backend(&self) -> Result<&dyn Backend, Option<&CompileFailure>> {
        let CompiledRules { codec, optimization_level, max_tier, .. } = self.compiled;
        let result = self.goal_backend.get_or_init(|| match &self.goal_conditions {
            Some(conditions) if conditions.len() <= MAX_TABLE_GOAL_COUNT => {
                Ok(Box::new(TableGenerator::new(conditions, &codec.layout)))
            }
            _ => {
                let Self { instance, monitor, .. } = *self;
                let input = BackendInput { instance, codec, optimization_level: *optimization_level, monitor };
                compile_goals(&input, self.goals, *max_tier)
            }
        });
        result.as_deref().map_err(Option::as_ref)
    }

    fn build_ranking_diagram(&self, packed_state: &[u64]) -> Option<RankingDiagram<'a>> {
        RankingDiagram::new(&self.compiled.codec.layout, self.compiled.invariants(), packed_state)
    }
}

impl StateSpace for SearchProblem<'_> {
    fn words_per_state(&self) -> usize {
        self.compiled.codec.layout.words_per_state
    }

    fn create_generator(&self, relation: Relation) -> Box<dyn SuccessorGenerator + '_> {
        let compiled = match relation {
            Relation::Successor => self.compiled.backends.iter().map(|backend| backend.create_generator()).collect(),
            Relation::Predecessor => {
                vec![self.compiled.backward_backend().expect("the moves have inverses").create_generator()]
            }
            Relation::Goal => self.get_goal_backend().into_iter().map(Backend::create_generator).collect(),
        };
        let interpreted = InterpretedGenerator::new(self.instance, &self.compiled.codec, self.monitor);
        Box::new(ProblemGenerator { problem: self, relation, compiled, interpreted })
    }

    fn get_expansion_cost(&self, relation: Relation) -> usize {
        match relation {
            Relation::Goal if self.get_goal_backend().is_ok() => 0,
            Relation::Goal => self.instance.schema().slot_count(),
            Relation::Successor | Relation::Predecessor => self.compiled.estimate_steps_per_state() as usize,
        }
    }

    fn has_inverses(&self) -> bool {
        self.compiled.backward_backend().is_some()
    }

    fn get_locality(&self) -> Option<usize> {
        if self.compiled.invariants()?.depth_invariant.is_some() {
            return Some(0);
        }
        // In an undirected graph, a successor is in the previous, the same or the next layer.
        self.compiled.is_reversible().then_some(2)
    }

    fn compute_max_state_count(&self, packed_state: &[u64]) -> Option<u64> {
        Some(self.build_ranking_diagram(packed_state)?.state_count())
    }

    fn build_ranker(&self, packed_state: &[u64]) -> Option<Ranker> {
        Some(self.build_ranking_diagram(packed_state)?.build_ranker())
    }
}

/// Runs the compiled code, then the interpreter on what that left, and canonicalizes the targets.
struct ProblemGenerator<'a> {
    problem: &'a SearchProblem<'a>,
    relation: Relation,
    compiled: Vec<Box<dyn SuccessorGenerator + 'a>>,
    interpreted: InterpretedGenerator<'a>,
}

impl SuccessorGenerator for ProblemGenerator<'_> {
    fn generate_successors(&mut self, states: StateSlice, transitions: &mut Transitions) -> Result<(), SearchError> {
        let offset = transitions.targets.words.len();
        for generator in &mut self.compiled {
            generator.generate_successors(states, transitions)?;
        }
        let mut fallback_states = std::mem::take(&mut transitions.fallback_states);
        if self.relation == Relation::Goal {
            if self.compiled.is_empty() {
                fallback_states.extend(0..states.len() as u32);
            }
            for index in fallback_states {
                self.interpreted.test_goals(self.problem.goals, states, index, transitions)?;
            }
            return Ok(());
        }
        for index in fallback_states {
            self.interpreted.apply_rules(0..self.problem.instance.rules.moves.len(), states, index, transitions)?;
        }
        let interpreted_rules = &self.problem.compiled.interpreted_rules;
        if !interpreted_rules.is_empty() {
            for index in 0..states.len() as u32 {
                let rule_indices = interpreted_rules.iter().map(|rule| rule.rule_index);
                self.interpreted.apply_rules(rule_indices, states, index, transitions)?;
            }
        }
        self.problem.canonicalize(&mut transitions.targets.words[offset..]);
        Ok(())
    }
}
