//! `minsteps completions`: prints a shell completion script.

use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Arguments;
use super::console::Console;
use super::status::{CommandResult, ExitStatus};

pub fn run(shell: Shell, console: &mut Console) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "minsteps", &mut script);
    console.write_line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitStatus::Success)
}
