//! Creates the commands of the programs under test.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::inputs::get_scratch_path;
use crate::measurement::{Measurement, measure};

/// Splits `arguments` as a shell would. The command runs in `benches`, so it can name the files there.
pub fn create_command(program: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(get_package_directory().join("benches"));
    command.args(shlex::split(arguments).unwrap_or_else(|| panic!("unbalanced quotes in `{arguments}`")));
    command
}

pub fn create_minsteps_command(arguments: &str) -> Command {
    create_command(get_minsteps_binary(), arguments)
}

/// Creates a command that runs this benchmark executable.
pub fn create_self_command(arguments: &str) -> Command {
    create_command(std::env::current_exe().expect("the path of this executable is known"), arguments)
}

/// Prefers the run-time value of `CARGO_MANIFEST_DIR`, so that a copy of this executable can use another checkout.
pub fn get_package_directory() -> PathBuf {
    get_path_variable("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into())
}

/// Returns the binary under test: `MINSTEPS_BINARY` if it is set, and otherwise the one that Cargo built.
pub fn get_minsteps_binary() -> PathBuf {
    get_path_variable("MINSTEPS_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_minsteps").into())
}

/// Returns the value of the environment variable `name` as an absolute path, or `None` if it is unset or empty.
pub fn get_path_variable(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os(name).filter(|path| !path.is_empty())?;
    Some(std::path::absolute(path).expect("the working directory exists"))
}

/// Compiles `benches/baselines/{name}.rs` and returns the path of the executable. Unlike minsteps, the baselines are
/// compiled for the host processor.
pub fn compile_baseline(name: &str) -> PathBuf {
    let executable = get_scratch_path(name).with_extension(std::env::consts::EXE_EXTENSION);
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let arguments = format!("-O -C target-cpu=native --edition 2024 baselines/{name}.rs -o");
    measure(create_command(rustc, &arguments).arg(&executable));
    executable
}

pub fn assert_same_layers(row_name: &str, minsteps: &Measurement, baseline: &Measurement) {
    assert_eq!(minsteps.get_field("layers"), baseline.get_field("layers"), "the layers of {row_name} differ");
}
