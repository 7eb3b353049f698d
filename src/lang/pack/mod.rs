//! Level packs: text that holds several states, with titles and comments between them.
//!
//! This stage runs before the state parser, and hands it the text of one state at a time.

mod layout;
mod level;
mod notes;
mod select;
mod splitter;
mod titles;

pub use level::Level;
pub use select::{SelectedLevel, is_valid_state, select_level};
pub use splitter::LevelSplitter;
