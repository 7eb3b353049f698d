//! The process-wide state that the running command writes and the watchdog reads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::base::limits::Progress;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static HAS_OUTPUT: AtomicBool = AtomicBool::new(false);
static LOWER_BOUND: AtomicU64 = AtomicU64::new(0);
static EXPANSION_COUNT: AtomicU64 = AtomicU64::new(0);
/// When the current phase started, or `None` if the watchdog is not to enforce `--timeout`.
static TIMER_START: Mutex<Option<Instant>> = Mutex::new(None);
/// When a resource monitor last reported progress.
static LAST_HEARTBEAT: Mutex<Option<Instant>> = Mutex::new(None);

pub fn set_interrupted() {
    IS_INTERRUPTED.store(true, Relaxed);
}

/// Returns true after Ctrl-C or another termination signal.
pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Relaxed)
}

/// Starts a phase that may take all of `--timeout`. The phase ends at its first output, or at [`stop_timer`].
pub fn start_timer() {
    *lock_instant(&TIMER_START) = Some(Instant::now());
}

pub fn stop_timer() {
    *lock_instant(&TIMER_START) = None;
}

/// Returns the duration of the current phase, or `None` if the timer is stopped.
pub fn get_timer_elapsed() -> Option<Duration> {
    lock_instant(&TIMER_START).map(|start_time| start_time.elapsed())
}

/// Records that the command has written to standard output, and stops the timer.
pub fn record_output() {
    HAS_OUTPUT.store(true, Relaxed);
    stop_timer();
}

pub fn has_output() -> bool {
    HAS_OUTPUT.load(Relaxed)
}

/// Stores the statistics in `progress`, and records a heartbeat: the running search is checking its own limits.
pub fn record_progress(progress: &Progress) {
    LOWER_BOUND.store(progress.depth, Relaxed);
    EXPANSION_COUNT.store(progress.expanded, Relaxed);
    *lock_instant(&LAST_HEARTBEAT) = Some(Instant::now());
}

/// Returns the time since the last call of [`record_progress`], or `None` if there was none.
pub fn get_heartbeat_age() -> Option<Duration> {
    lock_instant(&LAST_HEARTBEAT).map(|heartbeat| heartbeat.elapsed())
}

pub fn reset_lower_bound() {
    LOWER_BOUND.store(0, Relaxed);
}

pub fn get_lower_bound() -> u64 {
    LOWER_BOUND.load(Relaxed)
}

pub fn get_expansion_count() -> u64 {
    EXPANSION_COUNT.load(Relaxed)
}

fn lock_instant(instant: &'static Mutex<Option<Instant>>) -> MutexGuard<'static, Option<Instant>> {
    instant.lock().expect("no thread panics")
}
