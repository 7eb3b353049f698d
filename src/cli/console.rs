//! Writes results to standard output, and everything else to standard error.
//!
//! Results pass through a global buffer that holds only complete lines, and that any thread can flush.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use serde_json::json;

use super::help::attach_help;
use super::render::TerminalRenderer;
use super::run_state;
use super::status::ExitStatus;
use crate::base::diagnostic::{Diagnostic, Diagnostics};
use crate::base::text::escape_control_json;
use crate::lang::instance::Instance;

const FLUSH_THRESHOLD_BYTES: usize = 1 << 15;
const CLEAR_LINE: &str = "\r\x1b[K";

static STDOUT_BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());
/// Whether standard error ends in a progress line, which must be erased before any other output.
static HAS_PROGRESS_LINE: AtomicBool = AtomicBool::new(false);
/// Whether a search was cancelled because standard output failed. Its result is then not a real limit.
static IS_CANCELLED_BY_OUTPUT: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Text,
    Json,
}

/// The text that the watchdog prints when it ends the process.
pub struct ForcedExitOutput {
    pub stdout: String,
    pub stderr: String,
}

pub struct Console {
    format: OutputFormat,
    /// If present, receives the results in place of standard output.
    capture_buffer: Option<Vec<u8>>,
}

impl Console {
    pub fn new(format: OutputFormat) -> Self {
        Self { format, capture_buffer: None }
    }

    /// Creates a console that collects its results for [`Self::into_captured_output`] and does not print them.
    pub fn with_capture(format: OutputFormat) -> Self {
        Self { format, capture_buffer: Some(Vec::new()) }
    }

    pub fn into_captured_output(self) -> Vec<u8> {
        self.capture_buffer.unwrap_or_default()
    }

    pub fn is_capturing(&self) -> bool {
        self.capture_buffer.is_some()
    }

    pub fn format(&self) -> OutputFormat {
        self.format
    }

    pub fn is_json(&self) -> bool {
        self.format == OutputFormat::Json
    }

    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Creates a renderer that uses color if standard output is a terminal and `NO_COLOR` is not set.
    pub fn create_renderer<'a>(&self, instance: &'a Instance) -> TerminalRenderer<'a> {
        let has_color = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
        TerminalRenderer::new(&instance.rules, has_color)
    }

    pub fn write_line(&mut self, line: impl Display) -> io::Result<()> {
        match &mut self.capture_buffer {
            Some(buffer) => writeln!(buffer, "{line}"),
            None => self.write_lines(format!("{line}\n").as_bytes()),
        }
    }

    /// Appends `lines`, which must end in a newline, to the standard output buffer.
    pub fn write_lines(&mut self, lines: &[u8]) -> io::Result<()> {
        debug_assert!(!self.is_capturing() && lines.ends_with(b"\n"));
        run_state::record_output();
        let mut buffer = lock_stdout_buffer();
        // A failed allocation cannot flush the buffer while this thread holds the lock, so only an empty buffer grows.
        if buffer.capacity() - buffer.len() < lines.len() {
            flush_buffer(&mut buffer)?;
            buffer.reserve(lines.len().max(2 * FLUSH_THRESHOLD_BYTES));
        }
        buffer.extend_from_slice(lines);
        if buffer.len() >= FLUSH_THRESHOLD_BYTES {
            flush_buffer(&mut buffer)?;
        }
        Ok(())
    }

    pub fn write_json(&mut self, object: &impl serde::Serialize) -> io::Result<()> {
        self.write_line(escape_control_json(serde_json::to_string(object)?))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        flush_buffer(&mut lock_stdout_buffer())
    }

    /// Flushes the buffered results, then writes `message` and a newline to standard error.
    pub fn write_stderr(&mut self, message: impl Display) {
        if is_cancelled_by_output() {
            return;
        }
        // The next flush returns the same error.
        let _ = self.flush();
        // A failure of standard error has nowhere to be reported.
        let _ = writeln!(io::stderr(), "{message}");
    }

    /// Reports invalid input on standard error and, with `--json`, as a result too.
    pub fn report_errors(&mut self, diagnostics: Diagnostics) -> io::Result<()> {
        self.report_level_errors(diagnostics, None)
    }

    /// Like [`Self::report_errors`], but the JSON result has the `title` of the invalid level, if there is one.
    pub fn report_level_errors(&mut self, diagnostics: Diagnostics, title: Option<&str>) -> io::Result<()> {
        let diagnostics = attach_help(diagnostics);
        self.write_stderr(&diagnostics);
        if self.is_json() {
            let summaries: Vec<_> = diagnostics.0.iter().map(Diagnostic::format_summary).collect();
            let mut result = json!({"status": "error", "message": summaries.join("\n")});
            if let Some(title) = title {
                result["title"] = title.into();
            }
            self.write_json(&result)?;
        }
        Ok(())
    }
}

/// Flushes any buffered results from within a search. After an error, the caller must cancel the search.
pub fn flush_during_search() -> io::Result<()> {
    let mut buffer = lock_stdout_buffer();
    if buffer.is_empty() {
        return Ok(());
    }
    flush_buffer(&mut buffer).inspect_err(|_| IS_CANCELLED_BY_OUTPUT.store(true, Relaxed))
}

/// Returns true if [`flush_during_search`] has failed.
pub fn is_cancelled_by_output() -> bool {
    IS_CANCELLED_BY_OUTPUT.load(Relaxed)
}

/// Replaces the progress line on standard error with `line`.
pub fn write_progress_line(line: &str) {
    let _output_lock = lock_stdout_buffer();
    HAS_PROGRESS_LINE.store(write!(io::stderr(), "{CLEAR_LINE}{line}").is_ok(), Relaxed);
}

pub fn clear_progress_line() {
    if HAS_PROGRESS_LINE.swap(false, Relaxed) {
        let _ = write!(io::stderr(), "{CLEAR_LINE}");
    }
}

/// Writes the buffered results and `stdout`, unless another thread is blocked writing; then `stderr`; then exits.
pub fn flush_and_exit(stdout: &str, stderr: &str, status: ExitStatus) -> ! {
    // The lock is held until the exit, so that no other thread prints after `stdout`.
    let mut buffer = lock_with_timeout(&STDOUT_BUFFER);
    if let Some(buffer) = &mut buffer
        && flush_buffer(buffer).is_ok()
    {
        let _ = io::stdout().write_all(stdout.as_bytes());
    }
    let _ = writeln!(io::stderr(), "{stderr}");
    std::process::exit(status.exit_code().into())
}

/// Locks `mutex` for a forced exit. Returns `None` after about 200 ms, as the holder may be blocked or be this thread.
pub fn lock_with_timeout<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    const MAX_ATTEMPTS: usize = 200;
    const RETRY_INTERVAL: Duration = Duration::from_millis(1);
    for _ in 0..MAX_ATTEMPTS {
        if let Ok(guard) = mutex.try_lock() {
            return Some(guard);
        }
        std::thread::sleep(RETRY_INTERVAL);
    }
    None
}

fn lock_stdout_buffer() -> MutexGuard<'static, Vec<u8>> {
    STDOUT_BUFFER.lock().expect("no thread panics")
}

/// Leaves `buffer` unchanged after an error, so that the next flush fails too.
fn flush_buffer(buffer: &mut Vec<u8>) -> io::Result<()> {
    clear_progress_line();
    io::stdout().write_all(buffer)?;
    buffer.clear();
    Ok(())
}
