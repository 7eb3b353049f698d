//! `minsteps schema`: prints the JSON Schema of puzzle files.

use super::console::Console;
use super::status::{CommandResult, ExitStatus};
use crate::lang::definition::JSON_SCHEMA;

pub fn run(console: &mut Console) -> CommandResult {
    if console.is_json() {
        // Serializing it again puts it on one line.
        let schema: serde_json::Value = serde_json::from_str(JSON_SCHEMA).expect("the schema is JSON");
        console.write_json(&schema)?;
    } else {
        console.write_line(JSON_SCHEMA.trim_end())?;
    }
    Ok(ExitStatus::Success)
}
