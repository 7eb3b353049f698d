//! Reads the entries of a batch. Blocks only for the input that the next entry needs.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits::MAX_FILE_BYTES;
use crate::cli::console::Console;
use crate::cli::input::{STDIN_PATH, get_display_name, open_input};
use crate::cli::status::CommandResult;
use crate::lang::pack::{Level, LevelSplitter};

const BUFFER_BYTES: usize = 1 << 18;

pub struct EntryReader<'a> {
    file_name: String,
    reader: BufReader<Box<dyn Read>>,
    /// Whether a read can wait for a process that in turn waits for results.
    is_interactive: bool,
    /// `None` if each line that is not blank is an entry.
    splitter: Option<LevelSplitter<'a>>,
    line_count: usize,
    has_entries: bool,
    is_at_end: bool,
}

impl<'a> EntryReader<'a> {
    pub fn open(path: &Path, splitter: Option<LevelSplitter<'a>>) -> Result<Self> {
        Ok(Self {
            file_name: get_display_name(path),
            reader: BufReader::with_capacity(BUFFER_BYTES, open_input(path)?),
            is_interactive: path == STDIN_PATH || !path.is_file(),
            splitter,
            line_count: 0,
            has_entries: false,
            is_at_end: false,
        })
    }

    /// Returns the next entry and all the buffered ones after it, or an empty list at the end of the input.
    ///
    /// Fails if the input has comments but no entry, because its states were probably not recognized.
    pub fn read_available_entries(&mut self, console: &mut Console) -> CommandResult<Vec<Level>> {
        let mut entries = Vec::new();
        while entries.is_empty() && !self.is_at_end {
            // The process that writes the input may be waiting for the results so far.
            console.flush()?;
            self.read_buffered_lines(&mut entries)?;
            if let Some(splitter) = &mut self.splitter {
                if self.is_at_end {
                    splitter.finish();
                } else if self.is_interactive {
                    splitter.flush();
                }
                entries = splitter.take_levels();
            }
        }
        self.has_entries |= !entries.is_empty();
        if !self.has_entries && self.splitter.as_ref().is_some_and(LevelSplitter::has_notes) {
            return Err(
                Diagnostic::new(format!("`{}` has only titles and comments, and no state", self.file_name)).into()
            );
        }
        Ok(entries)
    }

    /// Reads one line and the complete lines that are buffered after it. Without a splitter, appends them to `entries`.
    fn read_buffered_lines(&mut self, entries: &mut Vec<Level>) -> Result<()> {
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            let read_result = self.reader.by_ref().take(MAX_FILE_BYTES.max).read_until(b'\n', &mut bytes);
            read_result.map_err(|error| Diagnostic::new(format!("cannot read `{}`: {error}", self.file_name)))?;
            if bytes.is_empty() {
                self.is_at_end = true;
                return Ok(());
            }
            let text = String::from_utf8_lossy(&bytes);
            let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
            for line in text.split('\r') {
                self.line_count += 1;
                if let Some(splitter) = &mut self.splitter {
                    splitter.push_line(self.line_count, line.into());
                } else if !line.trim().is_empty() {
                    entries.push(Level::from_line(self.line_count, line.into()));
                }
            }
            if !self.reader.buffer().contains(&b'\n') {
                return Ok(());
            }
        }
    }
}
