//! Parses a TOML puzzle file into a [`Definition`], in which every part has a source span.

mod examples;
mod files;
mod input;
mod input_checks;
mod keys;
mod lints;
mod moves;
mod notation;
mod pack_syntax;
mod parameter;
mod parameter_file;
mod pieces;
mod read;
mod sections;
mod spec;
mod toml_document;
mod toml_value;

pub use files::{PuzzleSource, find_input, list_built_in_puzzles, open_file, read_text, start_recording_inputs};
pub use keys::JSON_SCHEMA;
pub use notation::is_valid_notation_name;
pub use pack_syntax::{IgnoredBlock, PackSyntax};
pub use parameter::parse_json_override;
#[cfg(test)]
pub use parameter_file::parse_parameter_file;
pub use spec::*;
