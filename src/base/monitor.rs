//! Enforces the resource limits of one run, and reports its progress.

use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::address_space::has_address_space;
use super::allocator::try_reserve;
use super::cost::Cost;
use super::diagnostic::Diagnostic;
use super::error::SearchError;
use super::limits::{Limit, Limits, Progress};
use super::memory::advise_huge_pages;
use super::memory_usage::{get_available_memory, get_memory_usage};
use super::tuning::Tuning;

const MAX_THREAD_COUNT: usize = 1024;
const EXPANSIONS_BETWEEN_CHECKS: u64 = 256;
/// The time between two measurements of memory, and between two calls of the progress callback.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Smaller allocations are left to the periodic measurement.
const MIN_CHECKED_ALLOCATION_BYTES: usize = 1 << 20;
/// A growing vector is checked against the memory limit each time that it crosses a multiple of this size.
const GROWTH_CHECK_BYTES: usize = 4 << 20;

/// Receives the progress once per `POLL_INTERVAL`. Returning `Break` cancels the run.
pub type ProgressCallback<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// The context of one run: its limits, counters and thresholds. Every function that can run for long takes one.
pub struct ResourceMonitor<'a> {
    limits: Limits,
    tuning: &'a Tuning,
    start_time: Instant,
    thread_count: OnceLock<usize>,
    memory_limit: OnceLock<u64>,
    /// The resident bytes at the latest poll.
    memory_usage: AtomicU64,
    expansion_count: AtomicU64,
    lower_bound: AtomicU64,
    /// The time of the latest poll, since `start_time`.
    poll_time: Mutex<Duration>,
    on_progress: Option<ProgressCallback<'a>>,
    is_cancelled: AtomicBool,
    /// The first limit that interrupted an evaluation.
    interruption: OnceLock<Limit>,
    /// Receives the depth and the state count of each layer that `explore` finishes.
    pub on_layer: Option<fn(usize, u64)>,
}

impl<'a> ResourceMonitor<'a> {
    pub fn new(limits: Limits, on_progress: Option<ProgressCallback<'a>>) -> Self {
        Self::with_tuning(limits, on_progress, &Tuning::DEFAULT)
    }

    pub fn with_tuning(limits: Limits, on_progress: Option<ProgressCallback<'a>>, tuning: &'a Tuning) -> Self {
        Self {
            limits,
            tuning,
            start_time: Instant::now(),
            thread_count: OnceLock::new(),
            memory_limit: OnceLock::new(),
            memory_usage: AtomicU64::new(0),
            expansion_count: AtomicU64::new(0),
            lower_bound: AtomicU64::new(0),
            poll_time: Mutex::default(),
            on_progress,
            is_cancelled: AtomicBool::new(false),
            interruption: OnceLock::new(),
            on_layer: None,
        }
    }

    /// Creates a monitor with the same deadline and its own counters, for a search that is part of this run.
    pub fn create_child(&self) -> Self {
        Self {
            start_time: self.start_time,
            thread_count: self.thread_count.clone(),
            memory_limit: self.memory_limit.clone(),
            poll_time: Mutex::new(self.start_time.elapsed()),
            ..Self::with_tuning(self.limits, self.on_progress, self.tuning)
        }
    }

    #[inline]
    pub fn tuning(&self) -> &'a Tuning {
        self.tuning
    }

    pub fn thread_count(&self) -> usize {
        *self.thread_count.get_or_init(|| {
            let count = self.limits.threads.or_else(|| std::thread::available_parallelism().ok());
            count.map_or(1, NonZero::get).min(MAX_THREAD_COUNT)
        })
    }

    pub fn expansion_count(&self) -> u64 {
        self.expansion_count.load(Relaxed)
    }

    /// Returns the greatest lower bound on the solution cost that was reported; for `explore`, the depth.
    pub fn lower_bound(&self) -> Cost {
        self.lower_bound.load(Relaxed)
    }

    pub fn raise_lower_bound(&self, lower_bound: Cost) {
        if lower_bound > self.lower_bound() {
            self.lower_bound.store(lower_bound, Relaxed);
        }
    }

    /// Returns the memory usage at the latest poll as a fraction of the limit, or 0 before the first poll.
    pub fn get_memory_fraction(&self) -> f64 {
        self.memory_limit.get().map_or(0.0, |&limit| self.memory_usage.load(Relaxed) as f64 / limit as f64)
    }

    /// Adds to the expansion count, and checks the limits every `EXPANSIONS_BETWEEN_CHECKS` expansions.
    #[inline]
    pub fn add_expansions(&self, count: usize) -> Result<(), SearchError> {
        let previous = self.expansion_count.fetch_add(count as u64, Relaxed);
        if previous / EXPANSIONS_BETWEEN_CHECKS == (previous + count as u64) / EXPANSIONS_BETWEEN_CHECKS {
            return Ok(());
        }
        self.check_limits()
    }

    /// Fails if the timeout has passed or the run is cancelled. Once per `POLL_INTERVAL`, also checks the memory.
    pub fn check_limits(&self) -> Result<(), SearchError> {
        let elapsed = self.start_time.elapsed();
        if self.limits.timeout.is_some_and(|timeout| elapsed >= timeout) {
            return Err(SearchError::Limit(Limit::Time));
        }
        if self.is_cancelled.load(Relaxed) {
            return Err(SearchError::Limit(Limit::Cancelled));
        }
        if let Ok(mut poll_time) = self.poll_time.try_lock()
            && elapsed > *poll_time + POLL_INTERVAL
        {
            *poll_time = elapsed;
            return self.poll(elapsed);
        }
        Ok(())
    }

    fn poll(&self, elapsed: Duration) -> Result<(), SearchError> {
        let memory = get_memory_usage();
        self.memory_usage.store(memory, Relaxed);
        let progress = Progress { depth: self.lower_bound(), expanded: self.expansion_count(), elapsed, memory };
        if self.on_progress.is_some_and(|on_progress| on_progress(progress).is_break()) {
            self.is_cancelled.store(true, Relaxed);
            return Err(SearchError::Limit(Limit::Cancelled));
        }
        if memory > self.get_memory_limit() || !has_address_space(0) {
            return Err(SearchError::Limit(Limit::Memory));
        }
        Ok(())
    }

    /// Checks the limits on behalf of the interpreter, and records an exceeded limit for `check_interruption`.
    pub fn poll_evaluation(&self) -> Result<(), Diagnostic> {
        let Err(error) = self.check_limits() else { return Ok(()) };
        let limit = error.into_limit()?;
        self.interruption.get_or_init(|| limit);
        Err(Diagnostic::from_limit(limit))
    }

    /// Fails if a limit has interrupted any evaluation under this monitor.
    ///
    /// Code that recovers from evaluation errors must call this before it relies on its result.
    pub fn check_interruption(&self) -> Result<(), Diagnostic> {
        match self.interruption.get() {
            Some(&limit) => Err(Diagnostic::from_limit(limit)),
            None => Ok(()),
        }
    }

    /// Returns the limit in bytes. The default leaves a fifth of the available memory to other processes.
    fn get_memory_limit(&self) -> u64 {
        let compute_default = || get_memory_usage() + get_available_memory() / 5 * 4;
        *self.memory_limit.get_or_init(|| self.limits.memory.unwrap_or_else(compute_default))
    }

    /// Fails if allocating `bytes` more would exceed the memory limit.
    pub fn check_allocation(&self, bytes: usize) -> Result<(), SearchError> {
        let fits = bytes < MIN_CHECKED_ALLOCATION_BYTES
            || (get_memory_usage().saturating_add(bytes as u64) <= self.get_memory_limit() && has_address_space(bytes));
        if fits { Ok(()) } else { Err(SearchError::Limit(Limit::Memory)) }
    }

    /// Appends `new_items` to `items`, within the memory limit. Unused capacity is not resident, so it does not count.
    #[inline]
    pub fn try_extend<T: Copy>(&self, items: &mut Vec<T>, new_items: &[T]) -> Result<(), SearchError> {
        let old_bytes = size_of_val(&items[..]);
        let added_bytes = size_of_val(new_items);
        if old_bytes / GROWTH_CHECK_BYTES != (old_bytes + added_bytes) / GROWTH_CHECK_BYTES {
            self.check_allocation(added_bytes + GROWTH_CHECK_BYTES)?;
        }
        if items.capacity() - items.len() < new_items.len() {
            if !try_reserve(items, new_items.len()) {
                return Err(SearchError::Limit(Limit::Memory));
            }
            advise_huge_pages(items);
        }
        items.extend_from_slice(new_items);
        Ok(())
    }
}

#[cfg(test)]
impl ResourceMonitor<'_> {
    /// Returns a shared monitor that never interrupts an evaluation.
    pub fn get_unlimited() -> &'static ResourceMonitor<'static> {
        static UNLIMITED: OnceLock<ResourceMonitor> = OnceLock::new();
        UNLIMITED.get_or_init(|| ResourceMonitor::new(Limits { memory: Some(u64::MAX), ..Limits::default() }, None))
    }
}
