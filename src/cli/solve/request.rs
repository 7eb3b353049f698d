//! One instance to solve, either alone or as an entry of a batch.

use super::print::{self, OutputLayout};
use super::progress;
use crate::base::diagnostic::Result;
use crate::base::monitor::ResourceMonitor;
use crate::cli::args::SolveArgs;
use crate::cli::console::Console;
use crate::cli::load::resolve_flag_expression;
use crate::cli::status::CommandResult;
use crate::lang::definition::{Definition, Overrides};
use crate::lang::hir::Expr;
use crate::lang::instance::Instance;
use crate::solver::session::Solver;
use crate::solver::solve::SolveOptions;

pub struct SolveRequest<'a> {
    pub instance: &'a Instance,
    /// The title of the start or the goal in its pack.
    pub title: Option<&'a str>,
    pub user_heuristic: Option<Expr>,
    pub layout: OutputLayout,
    /// The number of batch entries that are known to follow on the same solver.
    pub queued_count: usize,
}

impl SolveRequest<'_> {
    pub fn solve_and_print(
        self,
        solver: &mut Solver,
        monitor: &ResourceMonitor,
        args: &SolveArgs,
        console: &mut Console,
    ) -> CommandResult {
        let options = SolveOptions {
            algorithm: args.search.into(),
            max_cost: args.max_cost,
            user_heuristic: self.user_heuristic.as_ref(),
            needs_all_solutions: args.count || args.all,
            queued_instance_count: self.queued_count,
            skips_unsolvable_reason: self.layout == OutputLayout::Batch && !console.is_json(),
            // A batch worker, whose output is captured, must not replace the statistics of the main thread.
            on_search_change: if console.is_capturing() { None } else { Some(progress::record_search) },
        };
        let result = solver.solve(self.instance, options, monitor)?;
        print::print_result(result, self.instance, self.title, args, self.layout, console)
    }
}

/// Resolves `--estimate` in the scope of `instance`. Returns `None` if the flag is absent.
pub fn resolve_estimate(
    args: &SolveArgs,
    instance: &Instance,
    definition: &Definition,
    overrides: &Overrides,
    monitor: &ResourceMonitor,
) -> Result<Option<Expr>> {
    resolve_flag_expression("--estimate", args.estimate.as_deref(), instance, definition, overrides, monitor)
}
