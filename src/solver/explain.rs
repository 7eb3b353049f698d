//! Reports what was derived from the rules of an instance, and which searches the planner selects.

use super::explore::can_factor;
use super::goal_cache::GoalCache;
use super::request::SolveOptions;
use super::scheduler::planner::Planner;
use super::session::{RunResult, Solver};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::{format_thousands, join_with_and, pluralize, truncate};
use crate::compile::backends::interface::{Backend, RejectedRule};
use crate::compile::compiled_rules::CompiledRules;
use crate::compile::encoding::codec::VariableEncoding;
use crate::compile::problem::SearchProblem;
use crate::compile::symbolic::CompileFailure;
use crate::compile::tier::{OptimizationLevel, Tier};
use crate::lang::instance::Instance;
use crate::lang::schema::StateSchema;
use crate::search::spec::Role;
use crate::task::space::state_space::StateSpace;

/// Factoring a larger space takes too long for a report.
const MAX_FACTORED_STATE_COUNT: u64 = 1 << 30;

#[derive(Default)]
pub struct Explanation {
    pub bits_per_state: usize,
    /// Pairs of a topic and a sentence.
    pub findings: Vec<(&'static str, String)>,
    /// What kept a rule or the goal from a faster tier.
    pub compile_failures: Vec<Diagnostic>,
}

impl Solver {
    pub fn explain(
        &mut self,
        instance: &Instance,
        monitor: &ResourceMonitor,
    ) -> Result<Result<Explanation, Limit>, Diagnostic> {
        let start = instance.get_start_or_goal()?;
        let result = self.run_with_recompilation(
            instance,
            start,
            OptimizationLevel::MAX_INITIAL,
            monitor,
            |cache, table_cache| {
                let compiled = &cache.compiled;
                let problem = &SearchProblem::new(instance, start, &instance.goals, compiled, monitor);
                let mut explanation =
                    Explanation { bits_per_state: compiled.codec.layout.bit_count(), ..Explanation::default() };
                explanation.describe_encoding(compiled, instance.schema());
                explanation.describe_tiers(problem);
                explanation.describe_invariants(compiled, instance.schema());
                explanation.describe_exploration(
                    &SearchProblem::new(instance, start, &[], compiled, monitor).with_symmetry_reduction(start),
                );
                if !instance.goals.is_empty() {
                    let options = &SolveOptions::default();
                    let goal_cache = &mut GoalCache::default();
                    explanation.describe_plans(
                        Planner { reduced: problem, unreduced: problem, options, goal_cache, table_cache },
                        start,
                    )?;
                }
                monitor.check_limits()?;
                Ok(RunResult::Finished(explanation))
            },
        );
        match result {
            Ok(explanation) => Ok(Ok(explanation)),
            Err(error) => error.into_limit().map(Err),
        }
    }
}

impl Explanation {
    fn add_finding(&mut self, topic: &'static str, sentence: impl Into<String>) {
        self.findings.push((topic, sentence.into()));
    }

    /// Adds a finding that lists `items`, unless there are none.
    fn add_list(&mut self, topic: &'static str, items: impl IntoIterator<Item = String>) {
        let items: Vec<_> = items.into_iter().collect();
        if !items.is_empty() {
            self.add_finding(topic, truncate(&items.join(", ")));
        }
    }

    fn add_failure(&mut self, subject: &str, failure: Option<&CompileFailure>) {
        let Some(failure) = failure else { return };
        let diagnostic = Diagnostic::new(format!("{subject}: {}", failure.reason));
        self.compile_failures.push(match &failure.span {
            Some(span) => diagnostic.with_span(span),
            None => diagnostic,
        });
    }

    fn describe_encoding(&mut self, compiled: &CompiledRules, schema: &StateSchema) {
        let encodings = &compiled.codec.encodings;
        self.add_finding(
            "state",
            format!("{} in {}", pluralize(self.bits_per_state, "bit"), pluralize(encodings.len(), "field")),
        );
        let Some(analysis) = compiled.analysis() else { return };
        let cell_domains = &analysis.grounded_rules.domains[..schema.cell_count()];
        let fixed_count = cell_domains.iter().filter(|domain| domain.len() == 1).count();
        if fixed_count > 0 {
            self.add_finding("fixed", format!("{fixed_count} of {}", pluralize(schema.cell_count(), "cell")));
        }
        let mut rigid_pieces = Vec::new();
        let mut block_sizes = Vec::new();
        for encoding in encodings {
            match encoding {
                VariableEncoding::Position { symbols, placements } => {
                    let names: Vec<_> = symbols.iter().map(|symbol| schema.alphabet.get_name(symbol)).collect();
                    rigid_pieces.push(format!(
                        "{} in {}",
                        names.join(" or "),
                        pluralize(placements.len(), "placement")
                    ));
                }
                VariableEncoding::Block(block) => block_sizes.push(block.slots.len()),
                VariableEncoding::Slot { .. } => {}
            }
        }
        self.add_list("rigid", rigid_pieces);
        block_sizes.sort_unstable();
        self.add_list(
            "pieces",
            block_sizes.chunk_by(usize::eq).map(|sizes| format!("{} of {} cells each", sizes.len(), sizes[0])),
        );
    }

    fn describe_tiers(&mut self, problem: &SearchProblem) {
        let compiled = problem.compiled;
        self.add_failure("this rule does not compile to tables", compiled.get_grounding_failure());
        for RejectedRule { rule_index, failure } in &compiled.interpreted_rules {
            let label = &problem.instance.rules.moves[*rule_index].label;
            self.add_failure(&format!("`{label}` runs in the interpreter"), failure.as_ref());
        }
        let goal_backend = problem.get_goal_backend();
        self.add_failure("the goal runs in the interpreter", goal_backend.err().flatten());
        let action_count =
            compiled.task().map_or_default(|task| format!("{} in ", pluralize(task.actions.len(), "action")));
        self.add_finding("moves", action_count + compiled.tier().describe());
        if !problem.goals.is_empty() {
            self.add_finding("goal", goal_backend.map_or(Tier::Interpreter, Backend::tier).describe());
        }
    }

    fn describe_invariants(&mut self, compiled: &CompiledRules, schema: &StateSchema) {
        let Some(invariants) = compiled.invariants() else { return };
        let label_names = compiled.codec.compute_labels(schema).1;
        self.add_list(
            "orbits",
            invariants.collect_nontrivial_orbits().iter().map(|orbit| pluralize(orbit.len(), "field")),
        );
        let mut conserved: Vec<_> = invariants.conserved.iter().map(|count| count.format_name(&label_names)).collect();
        conserved.dedup();
        self.add_list("conserved", conserved);
        if let Some(count) = &invariants.depth_invariant {
            let name = count.format_name(&label_names);
            self.add_finding("graded", format!("every move changes the number of {name} by the same amount"));
        }
        let inverses = match compiled.inverse_actions() {
            Some(_) if compiled.is_reversible() => "every move can be undone by a move",
            Some(_) => "derived, though some are not moves",
            None => "none, as the moves overwrite too much",
        };
        self.add_finding("inverses", inverses);
    }

    fn describe_exploration(&mut self, problem: &SearchProblem) {
        if let Some(symmetries) = &problem.symmetries {
            self.add_finding("symmetry", format!("{} symmetries keep the start and the moves", symmetries.group_order));
        }
        let rank_count = problem.compute_max_state_count(&problem.packed_start);
        let factored = rank_count
            .filter(|&count| count < MAX_FACTORED_STATE_COUNT && can_factor(problem))
            .and_then(|count| problem.factor_space(count).ok()?);
        if let Some(space) = factored.as_ref().filter(|space| space.coset_count() > 1) {
            self.add_finding("parity", format!("only 1 arrangement in {} can be reached", space.coset_count()));
        }
        let bitmap_size = factored.as_ref().map(|space| (space.len() * space.max_block_size) as u64);
        if let Some(count) = bitmap_size.into_iter().chain(rank_count).min() {
            self.add_finding("states", format!("at most {}", format_thousands(count)));
        }
        let sparse_storage = match problem.get_locality() {
            Some(0) => "packed states, one layer at a time",
            Some(_) => "packed states of the latest layers",
            None => "packed states",
        };
        let dense_storage = match (factored, rank_count) {
            (Some(space), _) => format!("{} blocks at 3 bits a state", format_thousands(space.len() as u64)),
            (None, Some(MAX_FACTORED_STATE_COUNT..)) if can_factor(problem) => "blocks or a perfect rank".into(),
            (None, Some(_)) => "a perfect rank at 1 bit a state".into(),
            (None, None) => {
                return self.add_finding("explore", format!("{sparse_storage}, as the states cannot be ranked"));
            }
        };
        self.add_finding("explore", format!("{sparse_storage}; if the space proves dense, {dense_storage}"));
    }

    fn describe_plans(&mut self, mut planner: Planner, start: &[u32]) -> Result<(), SearchError> {
        let blind_plan = planner.plan_blind_search(planner.list_initial_goal_states()?);
        self.add_finding("solve", blind_plan.selection.to_string());
        if let Some(reason) = planner.goal_cache.prove_unsolvable(planner.reduced, start) {
            self.add_finding("proof", reason);
        }
        if !planner.list_roles().contains(&Role::Informed) {
            return Ok(());
        }
        let selection = planner.plan_informed_search()?.selection;
        let names = planner.get_heuristics().map_or_default(|heuristics| heuristics.list_names());
        if !names.is_empty() {
            let names = join_with_and(names.into_iter().map(String::from));
            self.add_finding("estimate", format!("if that takes long, {selection}, with {names}"));
        }
        Ok(())
    }
}
