//! Detects support for escape codes, and switches the terminal to and from raw mode and the alternate screen.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossterm::execute;
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};

static IS_RAW: AtomicBool = AtomicBool::new(false);

/// Returns false under `TERM=dumb`. On Windows, enables ANSI mode and returns false if the console lacks it.
pub fn supports_escape_codes() -> bool {
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    cfg_select! {
        windows => !is_dumb && crossterm::ansi_support::supports_ansi(),
        _ => !is_dumb,
    }
}

/// Disables color on a terminal without escape codes, even where `CI` or `CLICOLOR` would enable it.
pub fn configure_color() {
    let is_forced = std::env::var_os("CLICOLOR_FORCE").is_some_and(|value| !value.is_empty());
    if !supports_escape_codes() && !is_forced {
        anstream::ColorChoice::Never.write_global();
    }
}

/// Keeps the terminal in raw mode and on the alternate screen until it is dropped.
pub struct RawModeGuard(());

impl RawModeGuard {
    pub fn new() -> io::Result<Self> {
        // Release builds abort on a panic, without running `drop`.
        let previous_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |info| {
            restore_terminal();
            previous_hook(info);
        }));
        let guard = Self(());
        IS_RAW.store(true, Relaxed);
        enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;
        Ok(guard)
    }
}

impl Drop for RawModeGuard {
    fn drop(&mut self) {
        restore_terminal();
    }
}

/// Undoes [`RawModeGuard::new`], if it is in effect. Every exit that skips destructors must call this.
pub fn restore_terminal() {
    if IS_RAW.swap(false, Relaxed) {
        // Both fail after a hangup, when there is no terminal left to restore.
        let _ = disable_raw_mode();
        let _ = execute!(io::stdout(), LeaveAlternateScreen);
    }
}
