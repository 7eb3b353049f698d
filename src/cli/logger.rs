//! Writes `log` records to standard error, if `MINSTEPS_LOG` names a level.

use std::io::{self, Write};
use std::time::Instant;

use log::{LevelFilter, Log, Metadata, Record};

use super::console::clear_progress_line;
use crate::base::text::escape_control;

const LEVEL_VARIABLE: &str = "MINSTEPS_LOG";

struct StderrLogger {
    start_time: Instant,
}

impl Log for StderrLogger {
    fn enabled(&self, metadata: &Metadata) -> bool {
        // Dependencies log too, such as the event loop of `play`.
        metadata.level() <= log::max_level() && metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let seconds = self.start_time.elapsed().as_secs_f64();
        let message = record.args().to_string();
        let line = format!("[{seconds:.3}s {} {}] {}\n", record.level(), record.target(), escape_control(&message));
        clear_progress_line();
        // A single write keeps the lines of different threads apart. A failure has nowhere to be reported.
        let _ = io::stderr().write_all(line.as_bytes());
    }

    fn flush(&self) {}
}

/// Installs the logger if `MINSTEPS_LOG` is set and not empty. Prints a warning if its value is not a level.
pub fn install_logger() {
    let Some(value) = std::env::var_os(LEVEL_VARIABLE).filter(|value| !value.is_empty()) else { return };
    let value = value.to_string_lossy();
    let Ok(level) = value.parse::<LevelFilter>() else {
        let _ = writeln!(
            io::stderr(),
            "warning: ignoring {LEVEL_VARIABLE}=`{}`: expected off, error, warn, info, debug or trace",
            escape_control(&value)
        );
        return;
    };
    if log::set_logger(Box::leak(Box::new(StderrLogger { start_time: Instant::now() }))).is_ok() {
        log::set_max_level(level);
    }
}
