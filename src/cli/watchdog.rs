//! The last resort for termination signals, `--timeout` and `--memory`.
//!
//! A search checks these itself. The watchdog ends the process if the running code does not, such as the loader or one
//! slow rule, or if an allocation fails.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use super::args::{Command, CommonArgs};
use super::console::{self, ForcedExitOutput, OutputFormat};
use super::solve::format_forced_exit_json;
use super::status::{ExitStatus, describe_limit, describe_limit_with_bound};
use super::{explore, output_file, run_state, signals, terminal};
use crate::base::allocator::set_allocation_failure_handler;
use crate::base::limits::{Limit, Limits};
use crate::base::memory_usage::get_memory_usage;

/// How long the running code has to stop by itself, after a signal or the timeout.
const GRACE_PERIOD: Duration = Duration::from_millis(350);

static IS_JSON: AtomicBool = AtomicBool::new(false);
static IS_SOLVE_COMMAND: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXITING_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Installs the signal and allocation failure handlers, and starts a thread that enforces the limits of `command`.
pub fn start_watchdog(command: &Command, format: OutputFormat) {
    IS_JSON.store(format == OutputFormat::Json, Relaxed);
    IS_SOLVE_COMMAND.store(matches!(command, Command::Solve(_)), Relaxed);
    set_allocation_failure_handler(|| force_exit(Limit::Memory));
    signals::set_termination_handler(|| {
        run_state::set_interrupted();
        thread::sleep(GRACE_PERIOD);
        force_exit(Limit::Cancelled);
    });
    run_state::start_timer();
    let limits = command.common_args().map(CommonArgs::limits).unwrap_or_default();
    if limits.timeout.is_some() || limits.memory.is_some() {
        // If the thread cannot start, searches still enforce the limits themselves.
        let _ = thread::Builder::new().spawn(move || force_exit(wait_for_violation(limits)));
    }
}

/// Blocks until one of `limits` is exceeded and the running code has not reacted.
fn wait_for_violation(limits: Limits) -> Limit {
    const POLL_INTERVAL: Duration = Duration::from_millis(5);
    loop {
        thread::sleep(POLL_INTERVAL);
        if let Some(timeout) = limits.timeout
            && let Some(elapsed) = run_state::get_timer_elapsed()
            && elapsed > timeout.saturating_add(GRACE_PERIOD)
        {
            return Limit::Time;
        }
        if limits.memory.is_some_and(is_memory_limit_violated) {
            return Limit::Memory;
        }
    }
}

/// Returns true if the memory usage exceeds `max_bytes` by more than the tolerance while no search is checking it.
fn is_memory_limit_violated(max_bytes: u64) -> bool {
    /// The approximate usage of the program itself. A lower limit cannot be met.
    const MIN_LIMIT_BYTES: u64 = 32 << 20;
    const TOLERANCE_PERCENT: u64 = 5;
    const HEARTBEAT_TIMEOUT: Duration = Duration::from_millis(250);
    if run_state::get_heartbeat_age().is_some_and(|age| age <= HEARTBEAT_TIMEOUT) {
        return false;
    }
    get_memory_usage() / (100 + TOLERANCE_PERCENT) * 100 > max_bytes.max(MIN_LIMIT_BYTES)
}

/// Prints the partial result and exits with [`ExitStatus::Limit`]. May be called from any thread.
fn force_exit(limit: Limit) -> ! {
    if IS_EXITING_THREAD.get() {
        // An allocation failed further down in this function, so nothing more can be formatted.
        console::flush_and_exit("", describe_limit(Limit::Memory), ExitStatus::Limit);
    }
    claim_exit();
    terminal::restore_terminal();
    let ForcedExitOutput { stdout, mut stderr } = format_forced_exit(limit);
    if let Some(notice) = output_file::take_unwritten_page_notice() {
        stderr = format!("{stderr}\n{notice}");
    }
    console::flush_and_exit(&stdout, &stderr, ExitStatus::Limit)
}

fn format_forced_exit(limit: Limit) -> ForcedExitOutput {
    let format = if IS_JSON.load(Relaxed) { OutputFormat::Json } else { OutputFormat::Text };
    let has_output = run_state::has_output();
    if !has_output && let Some(output) = explore::format_partial_result(limit, format) {
        return output;
    }
    let is_solve_command = IS_SOLVE_COMMAND.load(Relaxed);
    let lower_bound = run_state::get_lower_bound();
    let stdout = if has_output || format == OutputFormat::Text {
        String::new()
    } else if is_solve_command {
        format!("{}\n", format_forced_exit_json(lower_bound))
    } else {
        format!("{}\n", serde_json::json!({"status": "limit"}))
    };
    let stderr =
        if is_solve_command { describe_limit_with_bound(limit, lower_bound) } else { describe_limit(limit).into() };
    ForcedExitOutput { stdout, stderr }
}

/// Returns on the first thread that calls it. Blocks any other thread until the first has ended the process.
fn claim_exit() {
    const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
    if IS_EXITING.swap(true, Relaxed) {
        // The first thread may be blocked on a full pipe, or on a lock that this thread holds.
        thread::sleep(EXIT_TIMEOUT);
        std::process::exit(ExitStatus::Limit.exit_code().into());
    }
    IS_EXITING_THREAD.set(true);
}
