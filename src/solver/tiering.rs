//! Compiles the rules again at a higher optimization level, in the background, while the search continues.

use std::time::Duration;

use crate::base::background::{BackgroundTask, create_background_monitor};
use crate::base::error::SearchError;
use crate::compile::compiled_rules::{CompileRequest, CompiledRules};
use crate::compile::problem::SearchProblem;
use crate::compile::tier::{OptimizationLevel, Tier};

pub struct TierUp {
    next_level: Option<OptimizationLevel>,
    task: Option<BackgroundTask<CompiledRules>>,
    /// The time of the finished searches with the current code.
    search_time: Duration,
}

/// Runs `compile` on a thread of its own, so that the caller can keep searching or enforce its limits.
pub fn spawn_compilation<T: Send + 'static>(
    request: CompileRequest,
    compile: fn(CompileRequest) -> T,
) -> Result<BackgroundTask<T>, SearchError> {
    let instance = request.instance.clone();
    let start = request.start.to_vec();
    let CompileRequest { optimization_level, max_tier, .. } = request;
    BackgroundTask::spawn(move || {
        let monitor = &create_background_monitor();
        compile(CompileRequest { instance: &instance, start: &start, optimization_level, max_tier, monitor })
    })
}

impl TierUp {
    pub fn new(compiled: &CompiledRules) -> Self {
        Self { next_level: compiled.next_optimization_level(), task: None, search_time: Duration::ZERO }
    }

    /// Returns true if `poll` can still return faster code.
    pub fn is_active(&self) -> bool {
        self.next_level.is_some() || self.task.is_some()
    }

    pub fn add_search_time(&mut self, time: Duration) {
        self.search_time += time;
    }

    /// Returns how long a new search of `problem` runs before `start` is due, or `None` if no compilation can start.
    pub fn get_start_delay(&self, problem: &SearchProblem) -> Option<Duration> {
        let level = self.next_level?;
        let tuning = &problem.monitor.tuning().tiering;
        let mut delay = tuning.time_per_fuel * level.fuel_limit() as u32;
        if problem.compiled.tier() > Tier::Interpreter {
            delay *= tuning.compiled_tier_factor;
            if level == OptimizationLevel::MAX {
                delay *= tuning.max_level_factor;
            }
        }
        if !problem.instance.goals.is_empty() && problem.monitor.thread_count() > 1 {
            delay /= tuning.goal_divisor;
        }
        Some(delay.saturating_sub(self.search_time))
    }

    /// Starts compiling at the next level. If no thread can start, the current code stays in use.
    pub fn start(&mut self, problem: &SearchProblem, start: &[u32]) {
        let optimization_level = self.next_level.take().expect("a compilation can start");
        let SearchProblem { instance, compiled, monitor, .. } = *problem;
        let request = CompileRequest { instance, start, optimization_level, max_tier: compiled.max_tier, monitor };
        self.task = spawn_compilation(request, CompiledRules::new).ok();
    }

    /// Returns the result of the background compilation, if it is ready and better than `current`. Never blocks.
    pub fn poll(&mut self, current: &CompiledRules) -> Option<CompiledRules> {
        let compiled = self.task.as_ref()?.try_join()?;
        self.task = None;
        self.next_level = compiled.next_optimization_level();
        let is_better = compiled.is_better_than(current);
        log::debug!("{:?} reached the tier {:?}; is better: {is_better}", compiled.optimization_level, compiled.tier());
        is_better.then_some(compiled)
    }
}
