//! `minsteps cache`: shows or clears the on-disk table cache.

use serde_json::json;

use super::args::{CacheAction, CacheArgs};
use super::console::Console;
use super::status::{CommandResult, ExitStatus};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{escape_control, format_thousands, pluralize};
use crate::solver::TableCache;

const BYTES_PER_MIB: u64 = 1 << 20;

pub fn run(args: &CacheArgs, console: &mut Console) -> CommandResult {
    let cache = TableCache::from_user_directory();
    let Some(directory) = &cache.directory else {
        return Err(Diagnostic::new("this user has no cache directory").into());
    };
    let directory = directory.display().to_string();
    let entries = cache.list_entries();
    let total_bytes: u64 = entries.iter().map(|entry| entry.size_in_bytes).sum();
    let is_cleared = args.action == CacheAction::Clear;
    if is_cleared {
        cache.shrink_to(0).map_err(|error| Diagnostic::new(format!("cannot clear `{directory}`: {error}")))?;
    }
    if console.is_json() {
        let result = json!({"folder": directory, "tables": entries.len(), "bytes": total_bytes, "cleared": is_cleared});
        console.write_json(&result)?;
        return Ok(ExitStatus::Success);
    }
    let total_mib = format_thousands(total_bytes.div_ceil(BYTES_PER_MIB));
    let usage = format!("{}, {total_mib} MiB", pluralize(entries.len(), "table"));
    console.write_line(escape_control(&directory))?;
    if is_cleared {
        console.write_line(format!("removed {usage}"))?;
    } else {
        console.write_line(format!("{usage} of at most {}", format_thousands(cache.max_bytes / BYTES_PER_MIB)))?;
    }
    Ok(ExitStatus::Success)
}
