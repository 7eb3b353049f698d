//! The resource monitor of a command, which shows a progress line and reacts to termination signals.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::time::Duration;

use super::{console, run_state, terminal};
use crate::base::limits::{Limits, Progress};
use crate::base::monitor::ResourceMonitor;
use crate::base::text::format_thousands;

/// A shorter run shows no progress line.
const PROGRESS_LINE_DELAY: Duration = Duration::from_secs(1);

pub fn create_monitor(limits: Limits) -> ResourceMonitor<'static> {
    run_state::reset_lower_bound();
    ResourceMonitor::new(limits, Some(&handle_progress))
}

fn handle_progress(progress: Progress) -> ControlFlow<()> {
    run_state::record_progress(&progress);
    // Earlier results of a batch must not wait for a slow line, and that line must stop if the reader has gone.
    if console::flush_during_search().is_err() {
        return ControlFlow::Break(());
    }
    if progress.elapsed >= PROGRESS_LINE_DELAY && io::stderr().is_terminal() && terminal::supports_escape_codes() {
        // Formatting allocates, so it must happen before the console takes its lock.
        console::write_progress_line(&format_progress(&progress));
    }
    if run_state::is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

fn format_progress(progress: &Progress) -> String {
    let expansions_per_second = (progress.expanded as f64 / progress.elapsed.as_secs_f64()) as u64;
    format!(
        "depth {}, {} states, {} a second, {} MiB",
        progress.depth,
        format_thousands(progress.expanded),
        format_thousands(expansions_per_second),
        format_thousands(progress.memory >> 20)
    )
}
