//! `minsteps list`: prints the name and the description of each built-in puzzle.

use serde_json::json;

use super::console::Console;
use super::status::{CommandResult, ExitStatus};
use crate::lang::definition::{Definition, list_built_in_puzzles};

pub fn run(console: &mut Console) -> CommandResult {
    let puzzles = list_built_in_puzzles();
    let name_width = puzzles.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    for (name, text) in puzzles {
        let definition = Definition::parse(name, text, None)?;
        if console.is_json() {
            console.write_json(&json!({"puzzle": name, "name": definition.name, "about": definition.about}))?;
        } else {
            let description = definition.about.or(definition.name).unwrap_or_default();
            console.write_line(format!("{name:name_width$}  {description}"))?;
        }
    }
    Ok(ExitStatus::Success)
}
