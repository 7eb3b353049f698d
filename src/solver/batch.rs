//! Schedules the items of a batch, and delivers their results in input order.
//!
//! Slow items run serially, each on all threads and with shared tables. Fast items run in parallel, one per thread and
//! under a short timeout. An item whose parallel run fails or times out runs again serially, so the results do not
//! depend on the schedule.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::base::parallel::for_each_parallel;

/// Items run in parallel while the recent serial ones have taken less than this.
const MAX_DURATION_FOR_PARALLEL: Duration = Duration::from_millis(40);
const MIN_ITEMS_FOR_PARALLEL: usize = 3;
/// The timeout of one item in a parallel round.
const PARALLEL_TIMEOUT: Duration = Duration::from_millis(250);
/// A round claims no more items after this time, because it delays the delivery of its results.
const MAX_ROUND_DURATION: Duration = Duration::from_millis(250);
/// The recent maximum duration loses `1 / DECAY_DIVISOR` of its value with each serial item.
const DECAY_DIVISOR: u32 = 32;
const TARGET_CHUNKS_PER_THREAD: usize = 64;
const MAX_CHUNK_SIZE: usize = 64;

/// An item to solve.
pub struct Job<'a, Item> {
    pub item: &'a Item,
    /// The expected number of later items for the same worker, over which it can amortize the cost of a table.
    pub queued_count: usize,
}

/// The outcome of one item in a parallel round.
pub enum ParallelOutcome<Output> {
    Finished(Output),
    /// The item runs again serially, which reports the error in input order.
    Failed,
    /// The round ends, and the item runs again serially under the full limits.
    LimitExceeded,
}

/// The next item in input order.
pub enum Scheduled<'a, Item, Output> {
    /// A parallel round has produced its output.
    Finished(Output),
    /// The caller must solve it now. The scheduler measures how long that takes.
    Serial(Job<'a, Item>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Completion {
    Complete,
    Cancelled,
}

/// `Worker` is the per-thread state of parallel rounds, such as a solver. It is reused from round to round.
pub struct BatchScheduler<Worker> {
    thread_count: usize,
    /// The limits of one item in a parallel round.
    parallel_limits: Limits,
    is_cancelled: fn() -> bool,
    idle_workers: Mutex<Vec<Worker>>,
    /// The decaying maximum duration of serial items, or `None` before the first one.
    recent_max_duration: Option<Duration>,
}

impl<Worker: Default + Send> BatchScheduler<Worker> {
    /// `limits` apply to each item. `is_cancelled` is polled between items and during parallel rounds.
    pub fn new(limits: Limits, is_cancelled: fn() -> bool) -> Self {
        let timeout = limits.timeout.map_or(PARALLEL_TIMEOUT, |timeout| timeout.min(PARALLEL_TIMEOUT));
        Self {
            thread_count: ResourceMonitor::new(limits, None).thread_count(),
            parallel_limits: Limits { threads: NonZero::new(1), timeout: Some(timeout), ..limits },
            is_cancelled,
            idle_workers: Mutex::default(),
            recent_max_duration: None,
        }
    }

    /// Calls `deliver` on this thread for each of `items` in order, until it fails or the batch is cancelled.
    ///
    /// `solve_parallel` runs on any thread and must have no visible side effects, because its item may run again.
    /// After a cancellation, the outputs that are next in order and already finished are still delivered.
    pub fn run<'a, Item: Sync, Output: Send, Error>(
        &mut self,
        items: &'a [Item],
        solve_parallel: impl Fn(Job<'a, Item>, &mut Worker, &ResourceMonitor) -> ParallelOutcome<Output> + Sync,
        mut deliver: impl FnMut(Scheduled<'a, Item, Output>) -> Result<(), Error>,
    ) -> Result<Completion, Error> {
        let mut round_outputs = Vec::new().into_iter();
        for (index, item) in items.iter().enumerate() {
            let remaining_items = &items[index..];
            if round_outputs.as_slice().is_empty() && self.should_run_in_parallel(remaining_items.len()) {
                round_outputs = self.run_parallel_round(remaining_items, &solve_parallel).into_iter();
            }
            if let Some(output) = round_outputs.next().flatten() {
                deliver(Scheduled::Finished(output))?;
            } else {
                let start_time = Instant::now();
                deliver(Scheduled::Serial(Job { item, queued_count: remaining_items.len() - 1 }))?;
                self.record_serial_duration(start_time.elapsed());
            }
            let is_next_output_ready = round_outputs.as_slice().first().is_some_and(Option::is_some);
            if (self.is_cancelled)() && !is_next_output_ready {
                return Ok(Completion::Cancelled);
            }
        }
        Ok(Completion::Complete)
    }

    fn should_run_in_parallel(&self, item_count: usize) -> bool {
        self.thread_count > 1
            && item_count >= MIN_ITEMS_FOR_PARALLEL
            && self.recent_max_duration.is_some_and(|duration| duration < MAX_DURATION_FOR_PARALLEL)
    }

    fn record_serial_duration(&mut self, duration: Duration) {
        let previous_max = self.recent_max_duration.unwrap_or_default();
        self.recent_max_duration = Some(duration.max(previous_max - previous_max / DECAY_DIVISOR));
    }

    /// Returns the outputs for a non-empty prefix of `items`, with `None` for each item that must run serially.
    fn run_parallel_round<'a, Item: Sync, Output: Send>(
        &self,
        items: &'a [Item],
        solve: &(impl Fn(Job<'a, Item>, &mut Worker, &ResourceMonitor) -> ParallelOutcome<Output> + Sync),
    ) -> Vec<Option<Output>> {
        let start_time = Instant::now();
        let chunk_size = (items.len() / self.thread_count / TARGET_CHUNKS_PER_THREAD).clamp(1, MAX_CHUNK_SIZE);
        let is_limit_exceeded = AtomicBool::new(false);
        let finished_chunks = Mutex::new(Vec::new());
        let poll_cancellation =
            |_| if (self.is_cancelled)() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };

        let solve_chunk = |lease: &mut WorkerLease<Worker>, first_index: usize| {
            let mut outputs = Vec::new();
            outputs.resize_with(chunk_size.min(items.len() - first_index), || None);
            for (index, output) in (first_index..).zip(&mut outputs) {
                if is_limit_exceeded.load(Relaxed) {
                    break;
                }
                let job = Job { item: &items[index], queued_count: (items.len() - index) / self.thread_count };
                let monitor = ResourceMonitor::new(self.parallel_limits, Some(&poll_cancellation));
                match solve(job, &mut lease.worker, &monitor) {
                    ParallelOutcome::Finished(value) => *output = Some(value),
                    ParallelOutcome::Failed => {}
                    ParallelOutcome::LimitExceeded => is_limit_exceeded.store(true, Relaxed),
                }
            }
            finished_chunks.lock().expect("no thread panics").push((first_index, outputs));
            if is_limit_exceeded.load(Relaxed) || start_time.elapsed() > MAX_ROUND_DURATION || (self.is_cancelled)() {
                return Err(EndOfRound);
            }
            Ok(())
        };
        let lease_worker = || WorkerLease::new(&self.idle_workers);
        let thread_count = self.thread_count.min(items.len());
        let first_indices = (0..items.len()).step_by(chunk_size);
        let (Ok(()) | Err(EndOfRound)) =
            for_each_parallel(thread_count, first_indices, &mut lease_worker(), lease_worker, solve_chunk);

        // Chunks are claimed in order and every claimed chunk is recorded, so together they cover a prefix of `items`.
        let mut chunks = finished_chunks.into_inner().expect("no thread panics");
        chunks.sort_unstable_by_key(|&(first_index, _)| first_index);
        chunks.into_iter().flat_map(|(_, outputs)| outputs).collect()
    }
}

/// Stops the parallel loop from claiming more chunks.
struct EndOfRound;

/// A worker that returns to its pool when dropped.
struct WorkerLease<'a, Worker: Default> {
    worker: Worker,
    pool: &'a Mutex<Vec<Worker>>,
}

impl<'a, Worker: Default> WorkerLease<'a, Worker> {
    fn new(pool: &'a Mutex<Vec<Worker>>) -> Self {
        Self { worker: pool.lock().expect("no thread panics").pop().unwrap_or_default(), pool }
    }
}

impl<Worker: Default> Drop for WorkerLease<'_, Worker> {
    fn drop(&mut self) {
        self.pool.lock().expect("no thread panics").push(std::mem::take(&mut self.worker));
    }
}
