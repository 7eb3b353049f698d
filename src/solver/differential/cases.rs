//! Generates test cases that share the rules of one random puzzle, but differ in their starts and goals.

use super::goals::{self, Goal};
use super::reference::{Completeness, ReferenceGraph, ReferenceResult, ReferenceSolution};
use super::rng::TestRng;
use super::user_heuristic::generate_admissible_heuristic;
use crate::base::cost::Cost;
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{Definition, Overrides};
use crate::lang::hir::Expr;
use crate::lang::instance::Instance;
use crate::lang::syntax::{self, SourceText};

pub struct CaseGenerator<'a> {
    pub rng: &'a TestRng,
    pub definition: &'a Definition,
    pub instance: &'a Instance,
    pub graph: &'a ReferenceGraph,
    /// Conditions that are typical goals for this kind of puzzle.
    pub goal_conditions: &'a [String],
}

/// An instance whose result the reference search has determined.
pub struct TestCase {
    pub instance: Instance,
    /// The index of the start in `ReferenceGraph::states`.
    pub start_index: usize,
    pub goals: Vec<Goal>,
    pub max_cost: Option<Cost>,
    /// `None` if there is no solution within `max_cost`.
    pub expected: Option<ReferenceSolution>,
    pub user_heuristic: Option<HeuristicExpression>,
}

/// An admissible value for `--estimate`.
pub struct HeuristicExpression {
    pub text: String,
    pub resolved: Expr,
}

impl CaseGenerator<'_> {
    /// Returns up to `max_case_count` cases that share their start or their goals, as the lines of a batch file do.
    pub fn generate_batch(&self, max_case_count: usize) -> Vec<TestCase> {
        let batch_kind = self.rng.sample_index(4);
        let shared_start_index = self.rng.choose_item(&[0, self.sample_start_index()]);
        let shared_goals = self.generate_goals();
        let generate_case = |_| match batch_kind {
            0 if self.graph.completeness == Completeness::Complete => {
                self.create_case(self.sample_start_index(), shared_goals.clone())
            }
            1 => {
                let goal = goals::generate_full_state_goal(self.rng, self.instance, self.graph);
                self.create_case(shared_start_index, vec![goal])
            }
            _ => self.create_case(shared_start_index, self.generate_goals()),
        };
        (0..max_case_count).filter_map(generate_case).collect()
    }

    /// Returns the index of a random state, or 0 if the graph is incomplete and so valid only for its own start.
    fn sample_start_index(&self) -> usize {
        if self.graph.completeness == Completeness::Complete {
            self.rng.sample_index(self.graph.states.len())
        } else {
            0
        }
    }

    fn generate_goals(&self) -> Vec<Goal> {
        goals::generate_goals(self.rng, self.instance, self.graph, self.goal_conditions)
    }

    /// Returns `None` if the reference graph does not determine the result.
    fn create_case(&self, start_index: usize, goals: Vec<Goal>) -> Option<TestCase> {
        let overrides = Overrides { goals: goals.iter().map(Goal::to_spec).collect(), ..Overrides::default() };
        let monitor = ResourceMonitor::get_unlimited();
        let reloaded = Instance::load_with_previous(self.definition, &overrides, Some(self.instance), monitor)
            .expect("the generated goals are valid");
        let start = self.graph.states[start_index].clone();
        let instance = Instance { goals: reloaded.goals, ..self.instance.clone() }.with_start(start);
        let max_cost = self.rng.sample_one_in(6).then(|| self.rng.sample_range(0..=8) as Cost);
        let expected = match self.graph.solve(&instance, start_index) {
            ReferenceResult::Solved(solution) if max_cost.is_some_and(|max_cost| solution.cost > max_cost) => None,
            ReferenceResult::Solved(solution) => Some(solution),
            ReferenceResult::Unsolvable => None,
            ReferenceResult::Unknown => return None,
        };
        let user_heuristic = if self.rng.sample_one_in(4) { self.generate_user_heuristic(&instance) } else { None };
        Some(TestCase { instance, start_index, goals, max_cost, expected, user_heuristic })
    }

    fn generate_user_heuristic(&self, instance: &Instance) -> Option<HeuristicExpression> {
        let text = generate_admissible_heuristic(self.rng, instance, self.graph)?;
        let parsed =
            syntax::parse_expression(&SourceText::new("estimate", &text)).expect("the heuristic is well formed");
        let resolved = instance
            .resolve_expression(self.definition, &Overrides::default(), &parsed, ResourceMonitor::get_unlimited())
            .expect("the heuristic uses only defined names");
        Some(HeuristicExpression { text, resolved })
    }
}
