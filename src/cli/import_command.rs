//! `minsteps import`: prints a twsearch or KPuzzle definition as a puzzle file.

use serde_json::json;

use super::args::ImportArgs;
use super::console::Console;
use super::import::to_puzzle_file;
use super::input::read_source_text;
use super::status::{CommandResult, ExitStatus};

pub fn run(args: &ImportArgs, console: &mut Console) -> CommandResult {
    let text = to_puzzle_file(&read_source_text(&args.file)?, &args.moves)?;
    if console.is_json() {
        console.write_json(&json!({"toml": text}))?;
    } else {
        console.write_line(text.trim_end())?;
    }
    Ok(ExitStatus::Success)
}
