//! `minsteps new`: writes a template, or a copy of a puzzle.

use serde_json::json;

use super::args::NewArgs;
use super::console::Console;
use super::input::read_puzzle;
use super::output_file::{OverwriteMode, write_atomic};
use super::status::{CommandResult, ExitStatus};
use crate::base::text::escape_control;

pub fn run(args: &NewArgs, console: &mut Console) -> CommandResult {
    let text = match &args.from {
        Some(path) => read_puzzle(path)?.text,
        None => include_str!("template.toml").into(),
    };
    write_atomic(&args.file, &text, OverwriteMode::Fail)?;
    let file_name = args.file.display().to_string();
    if console.is_json() {
        console.write_json(&json!({"file": file_name}))?;
    } else {
        let file_name = escape_control(&file_name);
        console.write_stderr(format!("wrote {file_name}; `minsteps check {file_name}` shows what it means"));
    }
    Ok(ExitStatus::Success)
}
