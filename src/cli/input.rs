//! Reads the inputs that arguments name. The path `-` stands for standard input.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use same_file::Handle;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::unicode::DecodingReader;
use crate::lang::definition::{self, PuzzleSource};
use crate::lang::syntax::SourceText;

pub const STDIN_PATH: &str = "-";

static IS_STDIN_OPEN: AtomicBool = AtomicBool::new(false);

/// Opens the file at `path`, or standard input, as a stream of UTF-8 in which U+FFFD replaces invalid bytes.
pub fn open_input(path: &Path) -> Result<Box<dyn Read>> {
    Ok(Box::new(DecodingReader::new(open_bytes(path)?)))
}

/// Fails if standard input is opened twice, because the second reader could not tell that it has been consumed.
fn open_bytes(path: &Path) -> Result<Box<dyn Read>> {
    if path != STDIN_PATH {
        return Ok(Box::new(definition::open_file(path)?));
    }
    if IS_STDIN_OPEN.swap(true, Relaxed) {
        return Err(Diagnostic::new("only one argument can be `-`, for standard input"));
    }
    Ok(Box::new(io::stdin()))
}

/// Returns the text of the file at `path` or of standard input, without a byte order mark.
pub fn read_input(path: &Path) -> Result<String> {
    definition::read_text(open_bytes(path)?, path)
}

/// Like [`read_input`], but names the text after `path` for diagnostics.
pub fn read_source_text(path: &Path) -> Result<SourceText> {
    Ok(SourceText::new(&get_display_name(path), &read_input(path)?))
}

/// Returns `value`, the text of the argument called `name`, or the text of standard input if `value` is `-`.
pub fn read_argument(name: &str, value: &str) -> Result<SourceText> {
    if value == STDIN_PATH { read_source_text(Path::new(value)) } else { Ok(SourceText::new(name, value)) }
}

/// Reads a puzzle from standard input, from the file at `path`, or else from the built-in puzzle of that name.
pub fn read_puzzle(path: &Path) -> Result<PuzzleSource<'_>> {
    if path == STDIN_PATH { Ok(PuzzleSource::from_file(path, read_input(path)?)) } else { PuzzleSource::read(path) }
}

/// Returns the display name of the opened input that is the same regular file as `path`, if there is one.
pub fn find_input_name(path: &Path) -> Option<String> {
    if IS_STDIN_OPEN.load(Relaxed)
        && path.is_file()
        && let Ok(handle) = Handle::from_path(path)
        && Handle::stdin().is_ok_and(|stdin| stdin == handle)
    {
        return Some(get_display_name(Path::new(STDIN_PATH)));
    }
    Some(definition::find_input(path)?.display().to_string())
}

pub fn get_display_name(path: &Path) -> String {
    if path == STDIN_PATH { "<stdin>".into() } else { path.display().to_string() }
}
