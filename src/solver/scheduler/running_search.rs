//! A search together with measurements of its speed, by which time slices are converted to expansions.

use std::time::{Duration, Instant};

use super::bound_history::BoundHistory;
use super::policy::SearchProgress;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::search::resumable::{Search, Status};
use crate::search::spec::AlgorithmSpec;

pub struct RunningSearch<'a> {
    pub spec: &'static AlgorithmSpec,
    pub search: Box<dyn Search + 'a>,
    /// The time of all its steps.
    pub step_time: Duration,
    /// The part of the time of growing its heuristic that no later search amortizes.
    pub growth_time: Duration,
    bound_history: BoundHistory,
}

impl<'a> RunningSearch<'a> {
    pub fn new(spec: &'static AlgorithmSpec, search: Box<dyn Search + 'a>) -> Self {
        let bound_history = BoundHistory::new(search.lower_bound());
        Self { spec, search, step_time: Duration::ZERO, growth_time: Duration::ZERO, bound_history }
    }

    /// Steps the search for about `slice`, or once if its next step is indivisible.
    pub fn run_slice(&mut self, slice: Duration, monitor: &ResourceMonitor) -> Result<Status, SearchError> {
        let first_count = self.search.work().expansion_count;
        // Before the first measurement the product is not a number, which converts to 0.
        let slice_expansions = (first_count as f64 * slice.div_duration_f64(self.step_time)) as u64;
        let end_count =
            first_count.saturating_add(slice_expansions.max(monitor.tuning().scheduling.min_slice_expansions));
        let start_time = Instant::now();
        let mut expansion_count = first_count;
        // The clock is read only once per slice, because a step of a search with thin layers takes nanoseconds.
        let status = loop {
            let status = self.search.step(end_count - expansion_count)?;
            monitor.raise_lower_bound(self.search.lower_bound());
            expansion_count = self.search.work().expansion_count;
            let is_paused = expansion_count >= end_count || self.search.predict_indivisible_step().is_some();
            if is_paused || !matches!(status, Status::InProgress) {
                break status;
            }
        };
        self.step_time += start_time.elapsed();
        self.bound_history.record(self.step_time + self.growth_time, self.search.lower_bound());
        Ok(status)
    }

    /// Returns what the policy needs to know, apart from the growth of the heuristic.
    pub fn summarize_progress(&self) -> SearchProgress {
        let time = self.step_time + self.growth_time;
        let work = self.search.work();
        let lower_bound = self.search.lower_bound();
        let next_step_work = self.search.predict_indivisible_step().unwrap_or_default();
        SearchProgress {
            properties: self.spec.properties,
            time,
            work,
            next_step_time: self
                .step_time
                .mul_f64(next_step_work.expansion_count as f64 / work.expansion_count.max(1) as f64),
            next_step_work,
            lower_bound,
            gain_per_doubling: self.bound_history.compute_gain_per_doubling(time, lower_bound),
            growth: None,
        }
    }
}
