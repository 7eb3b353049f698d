//! Runs a closure on a background thread. The caller can block on the result, poll it, or cancel the task.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::address_space::has_address_space;
use super::error::SearchError;
use super::limits::{Limit, Limits};
use super::monitor::ResourceMonitor;
use super::parallel::STACK_BYTES;

/// The interval at which `join` checks the limits of the waiting thread.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The handle of a task. Dropping it requests cancellation, and does not wait for the thread.
pub struct BackgroundTask<T> {
    result_receiver: Receiver<T>,
    /// The only strong reference to the target of the task's `CANCELLATION_TOKEN`.
    _cancellation_guard: Arc<()>,
}

thread_local! {
    /// Set on the thread of a background task. The task is cancelled once no strong reference remains.
    static CANCELLATION_TOKEN: OnceCell<Weak<()>> = const { OnceCell::new() };
}

/// Returns true if this thread runs a background task whose handle was dropped. The result of such a task is never
/// read, so it may return any value.
pub fn is_cancelled() -> bool {
    CANCELLATION_TOKEN.with(|token| token.get().is_some_and(|token| token.strong_count() == 0))
}

/// Creates the monitor for a background task. It observes only cancellation: the thread that waits for the result
/// enforces the timeout and the memory limit, and the task may outlive the run that started it.
pub fn create_background_monitor() -> ResourceMonitor<'static> {
    let limits = Limits { memory: Some(u64::MAX), ..Limits::default() };
    ResourceMonitor::new(
        limits,
        Some(&|_| if is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }),
    )
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Runs `task` on a new thread. Fails with `Limit::Memory` if the thread cannot be created.
    pub fn spawn(task: impl FnOnce() -> T + Send + 'static) -> Result<Self, SearchError> {
        if !has_address_space(STACK_BYTES) {
            return Err(SearchError::Limit(Limit::Memory));
        }
        let (result_sender, result_receiver) = channel();
        let cancellation_guard = Arc::new(());
        let cancellation_token = Arc::downgrade(&cancellation_guard);
        let run_task = move || {
            CANCELLATION_TOKEN.with(|token| _ = token.set(cancellation_token));
            // Sending fails only if the task was cancelled.
            let _ = result_sender.send(task());
        };
        match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run_task) {
            Ok(_) => Ok(Self { result_receiver, _cancellation_guard: cancellation_guard }),
            Err(_) => Err(SearchError::Limit(Limit::Memory)),
        }
    }

    /// Returns the result, or `None` if the task is still running or its result was already returned.
    pub fn try_join(&self) -> Option<T> {
        self.result_receiver.try_recv().ok()
    }

    /// Blocks until the task returns, or until `monitor` reports a limit. The result must not have been returned yet.
    pub fn join(&self, monitor: &ResourceMonitor) -> Result<T, SearchError> {
        loop {
            match self.result_receiver.recv_timeout(POLL_INTERVAL) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => monitor.check_limits()?,
                Err(RecvTimeoutError::Disconnected) => panic!("the background task panicked or was already joined"),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn background_monitor_reports_cancellation() {
        let (sender, receiver) = channel();
        let task = BackgroundTask::spawn(move || {
            let monitor = create_background_monitor();
            while monitor.poll_evaluation().is_ok() {
                std::thread::yield_now();
            }
            sender.send(monitor.check_interruption().unwrap_err().get_limit()).unwrap();
        });
        drop(task.unwrap());
        assert_eq!(receiver.recv(), Ok(Some(Limit::Cancelled)));
    }

    #[test]
    fn dropping_the_handle_cancels_the_task() {
        let (sender, receiver) = channel();
        let task = BackgroundTask::spawn(move || {
            while !is_cancelled() {
                std::thread::yield_now();
            }
            sender.send("cancelled").unwrap();
        });
        assert!(task.unwrap().try_join().is_none());
        assert_eq!(receiver.recv(), Ok("cancelled"));
        assert!(!is_cancelled());
    }
}
