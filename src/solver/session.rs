//! The solver, and the loop that repeats a run whenever its rules are compiled again.
//!
//! Rules are first compiled at a low optimization level, and again at a higher one only after a search has run for
//! about as long as that takes. So a small puzzle pays for no optimization, and a large one mostly searches.

use super::distance_table::DistanceTables;
use super::goal_cache::GoalCache;
use super::tiering::{TierUp, spawn_compilation};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::{CompileRequest, CompiledRules};
use crate::compile::tier::{OptimizationLevel, Tier};
use crate::heuristics::cache::TableCache;
use crate::lang::instance::Instance;

/// Solves and explores instances. What it compiles and derives for one is reused for the next, where that is valid.
pub struct Solver {
    max_tier: Tier,
    table_cache: TableCache,
    cache: Option<SolverCache>,
    /// Whether an earlier instance has been solved, which makes this one part of a batch.
    pub(super) is_in_batch: bool,
}

/// Compiled rules, and all that depends on their encoding.
pub struct SolverCache {
    pub compiled: CompiledRules,
    pub tier_up: TierUp,
    pub goal_cache: GoalCache,
    pub distance_tables: DistanceTables,
}

impl SolverCache {
    fn new(compiled: CompiledRules) -> Self {
        log::debug!("compiled to the tier {:?} at {:?}", compiled.tier(), compiled.optimization_level);
        Self {
            tier_up: TierUp::new(&compiled),
            compiled,
            goal_cache: GoalCache::default(),
            distance_tables: DistanceTables::default(),
        }
    }
}

/// How a run on one compilation ends, unless it fails.
pub enum RunResult<T> {
    Finished(T),
    /// The run must be repeated with this code.
    Recompiled(Box<CompiledRules>),
}

impl Default for Solver {
    fn default() -> Self {
        Self::with_cache(TableCache::default())
    }
}

impl Solver {
    /// Creates a solver that compiles no further than `max_tier`, and stores slow tables in `table_cache`.
    pub fn new(max_tier: Tier, table_cache: TableCache) -> Self {
        Self { max_tier, table_cache, cache: None, is_in_batch: false }
    }

    pub fn with_cache(table_cache: TableCache) -> Self {
        Self::new(Tier::Tables, table_cache)
    }

    /// Calls `run` until it finishes, with new code after each recompilation and each `DomainOverflow`. The rules are
    /// first compiled at `min_level` or higher, unless a lower level already reaches their best tier.
    pub(super) fn run_with_recompilation<T>(
        &mut self,
        instance: &Instance,
        start: &[u32],
        min_level: OptimizationLevel,
        monitor: &ResourceMonitor,
        mut run: impl FnMut(&mut SolverCache, &TableCache) -> Result<RunResult<T>, SearchError>,
    ) -> Result<T, SearchError> {
        loop {
            self.prepare_rules(instance, start, min_level, monitor)?;
            let cache = self.cache.as_mut().expect("the rules are compiled");
            let compiled = match run(cache, &self.table_cache) {
                Ok(RunResult::Finished(result)) => return Ok(result),
                Ok(RunResult::Recompiled(compiled)) => *compiled,
                Err(SearchError::DomainOverflow(state)) => {
                    log::debug!("a state is outside the sampled domains");
                    cache.compiled.recompile_with_wider_domains(instance, start, &state, monitor)
                }
                Err(error) => {
                    // An interrupted compilation of the goal can make the requested algorithm appear unavailable.
                    monitor.check_interruption()?;
                    return Err(error);
                }
            };
            self.cache = Some(SolverCache::new(compiled));
        }
    }

    /// Returns the code of the latest run, which must have finished.
    pub(super) fn compiled_rules(&self) -> &CompiledRules {
        &self.cache.as_ref().expect("a finished run leaves its code").compiled
    }

    /// Makes `cache` valid for `instance` from `start`.
    fn prepare_rules(
        &mut self,
        instance: &Instance,
        start: &[u32],
        min_level: OptimizationLevel,
        monitor: &ResourceMonitor,
    ) -> Result<(), SearchError> {
        let mut request = CompileRequest {
            instance,
            start,
            optimization_level: OptimizationLevel::default(),
            max_tier: self.max_tier,
            monitor,
        };
        if let Some(SolverCache { compiled, .. }) =
            self.cache.take_if(|cache| !cache.compiled.is_valid_for(instance, start))
            && compiled.next_optimization_level().is_some()
            && compiled.optimization_level <= request.optimization_level
        {
            // The lines of a batch are similar: the previous one did not ground and was fast, so this one probably is too.
            request.optimization_level = OptimizationLevel::MIN;
        }
        if self.cache.is_none() {
            let compiled = CompiledRules::new(request);
            monitor.check_interruption()?;
            self.cache = Some(SolverCache::new(compiled));
        }
        while let Some(optimization_level) = self.compiled_rules().next_optimization_level()
            && optimization_level <= min_level
        {
            let task = spawn_compilation(CompileRequest { optimization_level, ..request }, CompiledRules::new)?;
            self.cache = Some(SolverCache::new(task.join(monitor)?));
        }
        Ok(())
    }
}
