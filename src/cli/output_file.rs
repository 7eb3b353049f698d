//! Writes output files atomically, and never over an input of the command.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path};
use std::sync::Mutex;

use super::input::find_input_name;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::escape_control;

/// The notice to print if the command ends before it has written the page of `--html`.
static UNWRITTEN_PAGE_NOTICE: Mutex<Option<String>> = Mutex::new(None);

/// What to do if the output file exists.
#[derive(Clone, Copy)]
pub enum OverwriteMode {
    Replace,
    Fail,
}

/// Registers `path` as the page that the next [`write_atomic`] writes.
pub fn expect_page(path: &Path) {
    let notice = format!("no page was written to `{}`", escape_control(&path.display().to_string()));
    *UNWRITTEN_PAGE_NOTICE.lock().expect("no thread panics") = Some(notice);
}

/// Returns a notice if the page registered with [`expect_page`] has not been written.
pub fn take_unwritten_page_notice() -> Option<String> {
    UNWRITTEN_PAGE_NOTICE.lock().ok()?.take()
}

/// Fails if `output_path` is a file that this process has read.
pub fn check_not_input(output_path: &Path) -> Result<()> {
    let Some(input_name) = find_input_name(output_path) else { return Ok(()) };
    let message = format!("cannot write `{}`: it would overwrite the input `{input_name}`", output_path.display());
    Err(Diagnostic::new(message).with_help("choose another output path"))
}

/// Writes `text` to `path`. After a failure, a regular file at `path` is unchanged.
pub fn write_atomic(path: &Path, text: &str, mode: OverwriteMode) -> Result<()> {
    check_not_input(path)?;
    write_through_temporary_file(path, text, mode).map_err(|error| {
        let path = path.display();
        match error.kind() {
            io::ErrorKind::AlreadyExists => {
                Diagnostic::new(format!("`{path}` exists already")).with_help("choose another name")
            }
            io::ErrorKind::NotFound => Diagnostic::new(format!("cannot write `{path}`: there is no such directory")),
            kind => Diagnostic::new(format!("cannot write `{path}`: {kind}")),
        }
    })?;
    take_unwritten_page_notice();
    Ok(())
}

fn write_through_temporary_file(path: &Path, text: &str, mode: OverwriteMode) -> io::Result<()> {
    // A device or a pipe is written directly, and a symbolic link is followed. Neither is replaced.
    let is_special_file = path.metadata().is_ok_and(|metadata| !metadata.is_file());
    let path = match mode {
        OverwriteMode::Replace if is_special_file => return fs::write(path, text),
        OverwriteMode::Replace => path.canonicalize().or_else(|_| path::absolute(path))?,
        OverwriteMode::Fail if path.symlink_metadata().is_ok() => return Err(io::ErrorKind::AlreadyExists.into()),
        OverwriteMode::Fail => path::absolute(path)?,
    };
    let directory = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut file = tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
    if let Ok(metadata) = path.metadata() {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    match mode {
        OverwriteMode::Replace => file.persist(&path)?,
        OverwriteMode::Fail => file.persist_noclobber(&path)?,
    };
    Ok(())
}
