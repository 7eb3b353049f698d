//! Loads generated puzzle files.

use crate::base::diagnostic::Diagnostics;
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{Definition, Overrides};
use crate::lang::instance::Instance;

/// Parses the puzzle file `text` and loads its instance, without overrides or resource limits.
///
/// Errors are expected for some generated files: a random start may be illegal, and a random rule may fail to resolve.
pub fn load_puzzle(text: &str) -> Result<(Definition, Instance), Diagnostics> {
    let definition = Definition::parse("random.toml", text, None)?;
    let instance = Instance::new(&definition, &Overrides::default(), ResourceMonitor::get_unlimited())?;
    Ok((definition, instance))
}
