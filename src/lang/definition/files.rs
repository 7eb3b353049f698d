//! Reads puzzle files, the word lists that they name, and the built-in puzzles.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use include_dir::{Dir, include_dir};
use same_file::Handle;

use crate::base::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::base::input_limits::MAX_FILE_BYTES;
use crate::base::unicode::{check_encoding, decode_bytes, decompose_text};

static BUILT_IN_PUZZLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/puzzles");

/// The paths passed to [`open_file`], or `None` until [`start_recording_inputs`] is called.
static INPUT_PATHS: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(None);

/// The text of a puzzle file and its origin.
pub struct PuzzleSource<'a> {
    /// The file name in diagnostics.
    pub name: String,
    pub text: String,
    /// The directory from which the puzzle may read word lists, or `None` for a built-in puzzle.
    pub directory: Option<&'a Path>,
}

impl<'a> PuzzleSource<'a> {
    /// Reads the file at `path` or, if there is none, the built-in puzzle of that name.
    pub fn read(path: &'a Path) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Ok(Self::from_file(path, read_text_file(path)?));
        }
        let name = path.display().to_string();
        let puzzles = list_built_in_puzzles();
        if let Some(&(_, text)) = puzzles.iter().find(|(puzzle_name, _)| *puzzle_name == name) {
            return Ok(Self { name, text: text.into(), directory: None });
        }
        Err(Diagnostic::new(format!("`{name}` is neither a file nor a built-in puzzle"))
            .with_kind(DiagnosticKind::UnknownPuzzle)
            .with_suggestion(name.trim_end_matches(".toml"), puzzles.iter().map(|(puzzle_name, _)| puzzle_name)))
    }

    /// Wraps `text`, which the caller has read from `path`.
    pub fn from_file(path: &'a Path, text: String) -> Self {
        Self { name: path.display().to_string(), text, directory: path.parent() }
    }
}

/// Returns the name and the text of each built-in puzzle, sorted by name.
pub fn list_built_in_puzzles() -> Vec<(&'static str, &'static str)> {
    let mut puzzles = Vec::new();
    for file in BUILT_IN_PUZZLES.files() {
        if let Some(name) = file.path().to_str().and_then(|file_name| file_name.strip_suffix(".toml"))
            && let Some(text) = file.contents_utf8()
        {
            puzzles.push((name, text));
        }
    }
    puzzles.sort();
    puzzles
}

/// Records every file that [`open_file`] opens from now on, for [`find_input`].
pub fn start_recording_inputs() {
    INPUT_PATHS.lock().expect("no thread panics").get_or_insert_default();
}

/// Returns the recorded input that is the same regular file as `path`.
///
/// Compares file identities, so symbolic links and hard links match.
pub fn find_input(path: &Path) -> Option<PathBuf> {
    // Opening a FIFO could block, and writing to a FIFO or a device overwrites nothing.
    let open_regular_file = |path: &Path| if path.is_file() { Handle::from_path(path).ok() } else { None };
    let handle = open_regular_file(path)?;
    let input_paths = INPUT_PATHS.lock().expect("no thread panics");
    input_paths.iter().flatten().find(|input_path| open_regular_file(input_path).as_ref() == Some(&handle)).cloned()
}

/// Opens `path` for reading, and records it as an input.
pub fn open_file(path: &Path) -> Result<File> {
    if let Some(input_paths) = INPUT_PATHS.lock().expect("no thread panics").as_mut() {
        input_paths.insert(path.into());
    }
    File::open(path).map_err(|error| create_read_error(path, &error))
}

/// Reads and decodes at most [`MAX_FILE_BYTES`], and removes the byte order mark. `path` names `reader` in errors.
pub fn read_text(reader: impl Read, path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES.max + 1).read_to_end(&mut bytes).map_err(|error| create_read_error(path, &error))?;
    let add_path_note = |error: Diagnostic| error.with_note(format!("in `{}`", path.display()));
    MAX_FILE_BYTES.check_value(bytes.len()).map_err(add_path_note)?;
    let text = decode_bytes(&bytes);
    check_encoding(&text, 1).map_err(add_path_note)?;
    Ok(text.into_owned())
}

pub(super) fn read_text_file(path: &Path) -> Result<String> {
    read_text(open_file(path)?, path)
}

/// Reads the file `name`, which must resolve to a regular file in `directory` or in one of its subdirectories.
pub(super) fn read_relative_file(directory: Option<&Path>, name: &str) -> Result<String> {
    let Some(directory) = directory else {
        return Err(Diagnostic::new(format!("cannot read `{name}`: this puzzle has no directory")));
    };
    let canonicalize = |path: PathBuf| path.canonicalize().map_err(|error| create_read_error(Path::new(name), &error));
    // `name` has been normalized with the puzzle file, but the file system may store the decomposed form.
    let path = directory.join(name);
    let path = canonicalize(if path.exists() { path } else { directory.join(decompose_text(name)) })?;
    // `directory` is empty for a file in the working directory, and an empty path cannot be canonicalized.
    if !path.starts_with(canonicalize(directory.join("."))?) || !path.is_file() {
        return Err(Diagnostic::new(format!("`{name}` is not a file at or below the puzzle's own directory")));
    }
    read_text_file(&path)
}

fn create_read_error(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read `{}`: {error}", path.display()))
}
