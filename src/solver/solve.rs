//! Solves one instance: by a distance table if a batch has built one, and otherwise by a portfolio of searches.

use super::distance_table::{TableLookup, TableQuery};
use super::extract::paths::OptimalPaths;
use super::extract::solution::Solution;
use super::scheduler::planner::Planner;
use super::scheduler::portfolio::{Portfolio, PortfolioResult};
use super::session::{RunResult, Solver, SolverCache};
use super::unsolvability::explanation::explain_unsolvable;
use super::user_heuristic::UserHeuristic;
use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostic, DiagnosticKind};
use crate::base::error::SearchError;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::compile::problem::SearchProblem;
use crate::compile::tier::OptimizationLevel;
use crate::heuristics::cache::TableCache;
use crate::lang::instance::Instance;
use crate::search::spec::Role;
use crate::task::space::symmetry_reduction::Symmetries;

pub use super::request::{SearchKind, SolveOptions};
pub use crate::search::spec::Algorithm;

pub struct SolveResult<'a> {
    pub outcome: Outcome<'a>,
    /// What produced the outcome, or ran last.
    pub search: SearchKind,
    pub expansion_count: u64,
}

pub enum Outcome<'a> {
    Solved(Box<Solution<'a>>),
    Unsolvable { reason: String },
    Limit { limit: Limit, lower_bound: Cost },
}

/// An answer that does not yet borrow the compiled rules.
enum Answer {
    /// `symmetries` are those by which the states in `paths` are reduced.
    Solved {
        paths: OptimalPaths,
        symmetries: Option<Symmetries>,
    },
    Unsolvable {
        reason: String,
    },
}

impl Solver {
    pub fn solve<'a>(
        &'a mut self,
        instance: &'a Instance,
        options: SolveOptions,
        monitor: &'a ResourceMonitor,
    ) -> Result<SolveResult<'a>, Diagnostic> {
        let start = instance.require_start()?;
        if options.user_heuristic.is_some() && matches!(options.algorithm, Algorithm::Bfs | Algorithm::Bidirectional) {
            return Err(Diagnostic::new("this search takes no estimate").with_kind(DiagnosticKind::EstimateUnused));
        }
        // A backward search needs tables, so it is worth a longer compilation.
        let min_level = match options.algorithm {
            Algorithm::Bidirectional => OptimizationLevel::MAX_INITIAL,
            _ => OptimizationLevel::MIN,
        };
        let uses_distance_tables = options.resolve_algorithm() == Algorithm::Auto && self.is_in_batch;
        self.is_in_batch = true;
        let mut run =
            SolveRun { instance, start, options: &options, monitor, uses_distance_tables, search: SearchKind::None };
        let result = self.run_with_recompilation(instance, start, min_level, monitor, |cache, table_cache| {
            run.solve(cache, table_cache)
        });
        let outcome = match result {
            Ok(Answer::Solved { paths, symmetries }) => Outcome::Solved(Box::new(Solution::new(
                instance,
                start,
                self.compiled_rules(),
                paths,
                symmetries,
                monitor,
            ))),
            Ok(Answer::Unsolvable { reason }) => Outcome::Unsolvable { reason },
            Err(error) => Outcome::Limit { limit: error.into_limit()?, lower_bound: monitor.lower_bound() },
        };
        Ok(SolveResult { outcome, search: run.search, expansion_count: monitor.expansion_count() })
    }
}

struct SolveRun<'a> {
    instance: &'a Instance,
    start: &'a [u32],
    options: &'a SolveOptions<'a>,
    monitor: &'a ResourceMonitor<'a>,
    uses_distance_tables: bool,
    search: SearchKind,
}

impl SolveRun<'_> {
    fn report_search(&mut self, search: SearchKind) {
        if std::mem::replace(&mut self.search, search) != search
            && let Some(on_search_change) = self.options.on_search_change
        {
            on_search_change(search);
        }
    }

    /// Solves the instance with one compilation.
    fn solve(&mut self, cache: &mut SolverCache, table_cache: &TableCache) -> Result<RunResult<Answer>, SearchError> {
        if self.uses_distance_tables
            && let Some(answer) = self.look_up_answer(cache)?
        {
            self.report_search(SearchKind::Table);
            return Ok(RunResult::Finished(answer));
        }
        let Self { instance, start, options, monitor, .. } = *self;
        let SolverCache { compiled, tier_up, goal_cache, distance_tables } = cache;
        let reduced =
            SearchProblem::new(instance, start, &instance.goals, compiled, monitor).with_symmetry_reduction(start);
        let unreduced = reduced.symmetries.is_some().then(|| reduced.without_symmetry_reduction());
        let unreduced = unreduced.as_ref().unwrap_or(&reduced);
        goal_cache.select_goals(&reduced);

        let planner = Planner { reduced: &reduced, unreduced, options, goal_cache, table_cache };
        let mut on_search = |algorithm| self.report_search(SearchKind::Algorithm(algorithm));
        let result = Portfolio::new(planner, start, tier_up, &mut on_search).run()?;
        if self.uses_distance_tables && !matches!(result, PortfolioResult::Recompiled(_)) {
            distance_tables.record_search(unreduced, options.queued_instance_count)?;
        }

        let answer = match result {
            PortfolioResult::Recompiled(compiled) => return Ok(RunResult::Recompiled(compiled)),
            PortfolioResult::Solved { subgraph, role } => {
                if let Some(expression) = options.user_heuristic.filter(|_| role == Role::Informed) {
                    UserHeuristic::new(expression, unreduced).verify_admissibility(&subgraph)?;
                }
                Answer::Solved {
                    paths: subgraph.into(),
                    symmetries: reduced.symmetries.filter(|_| role == Role::Blind),
                }
            }
            PortfolioResult::BoundExceeded => Answer::Unsolvable {
                reason: format!("no solution costs {} or less", options.max_cost.unwrap_or(Cost::MAX)),
            },
            // With rule errors, the search for the reason is also what raises those near the start.
            PortfolioResult::Unsolvable { .. } if options.skips_unsolvable_reason && compiled.is_error_free() => {
                Answer::Unsolvable { reason: String::new() }
            }
            PortfolioResult::Unsolvable { proof, reachable_states } => {
                let proof = proof.or_else(|| goal_cache.prove_unsolvable(&reduced, start));
                Answer::Unsolvable { reason: explain_unsolvable(&reduced, proof, reachable_states)? }
            }
        };
        Ok(RunResult::Finished(answer))
    }

    /// Returns the answer from a distance table. A table gives no reason, so it answers "unsolvable" only if none is needed.
    fn look_up_answer(&self, cache: &mut SolverCache) -> Result<Option<Answer>, SearchError> {
        let Self { instance, start, options, monitor, .. } = *self;
        let query = TableQuery {
            instance,
            start,
            compiled: &cache.compiled,
            needs_all_paths: options.needs_all_solutions,
            monitor,
        };
        Ok(match cache.distance_tables.look_up(&query)? {
            TableLookup::Solved(paths)
                if options.max_cost.is_none_or(|max_cost| paths.optimal_cost.cost <= max_cost) =>
            {
                Some(Answer::Solved { paths, symmetries: None })
            }
            TableLookup::Solved(_) | TableLookup::Unsolvable if options.skips_unsolvable_reason => {
                Some(Answer::Unsolvable { reason: String::new() })
            }
            _ => None,
        })
    }
}
