//! Runs the binary in a new temporary directory, and asserts on its exit code, stdout and stderr.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;

/// Maximum number of states that `explore` lists in `farthest`.
const MAX_FARTHEST_STATE_COUNT: u64 = 5;

/// Builder for an invocation of the binary. `output`, `run_json` and the `assert_*` methods execute it.
#[must_use]
pub struct TestCommand {
    arguments: Vec<String>,
    directory: TempDir,
    stdin: Vec<u8>,
    environment: Vec<(&'static str, &'static str)>,
}

#[derive(Debug, PartialEq)]
pub struct Output {
    /// `None` if a signal terminated the process.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Creates a command in an empty temporary directory. `arguments` is split by POSIX shell quoting rules.
pub fn create_command(arguments: &str) -> TestCommand {
    let arguments = shlex::split(arguments).expect("`arguments` has balanced quotes");
    TestCommand { arguments, directory: TempDir::new().unwrap(), stdin: Vec::new(), environment: Vec::new() }
}

/// Resolves `path` against the repository root.
pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Returns the sorted paths in the repository's `directory` that have `extension`. Panics if there are none.
pub fn list_repository_files(directory: &str, extension: &str) -> Vec<PathBuf> {
    let entry_paths = fs::read_dir(get_repository_path(directory)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        entry_paths.filter(|path| path.extension().is_some_and(|actual| actual == extension)).collect();
    assert!(!paths.is_empty(), "no .{extension} file in {directory}");
    paths.sort();
    paths
}

impl TestCommand {
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn with_file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Writes `text` to `p.toml` in the working directory.
    pub fn with_puzzle(self, text: &str) -> Self {
        self.with_file("p.toml", text)
    }

    /// Copies the repository file at `path` to the working directory, under its base name.
    pub fn with_repository_file(self, path: impl AsRef<Path>) -> Self {
        let path = get_repository_path("").join(path);
        self.with_file(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap())
    }

    pub fn stdin(self, text: impl AsRef<[u8]>) -> Self {
        Self { stdin: text.as_ref().into(), ..self }
    }

    pub fn env(mut self, name: &'static str, value: &'static str) -> Self {
        self.environment.push((name, value));
        self
    }

    /// Resolves `name` against the working directory, which is also `HOME` and contains `XDG_CACHE_HOME`.
    pub fn resolve_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn build_command(&self) -> Command {
        fs::write(self.resolve_path(".stdin"), &self.stdin).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_minsteps"));
        command
            .args(&self.arguments)
            .current_dir(&self.directory)
            .stdin(File::open(self.resolve_path(".stdin")).unwrap());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env("HOME", self.directory.path());
        command.env("XDG_CACHE_HOME", self.resolve_path("cache")).envs(self.environment.iter().copied());
        command
    }

    pub fn output(&self) -> Output {
        let output = self.build_command().output().unwrap();
        let decode_utf8 = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Output {
            exit_code: output.status.code(),
            stdout: decode_utf8(output.stdout),
            stderr: decode_utf8(output.stderr),
        }
    }

    /// Asserts that the command exits with `exit_code` and writes exactly `stdout` and `stderr`.
    #[track_caller]
    pub fn assert_output(self, exit_code: i32, stdout: &str, stderr: &str) {
        let expected = Output { exit_code: Some(exit_code), stdout: stdout.into(), stderr: stderr.into() };
        assert_eq!(self.output(), expected, "{:?}", self.arguments);
    }

    /// Asserts that the command exits with code 0, writes exactly `stdout`, and leaves stderr empty.
    #[track_caller]
    pub fn assert_stdout(self, stdout: &str) {
        self.assert_output(0, stdout, "");
    }

    /// Asserts that `exit_code` and `stdout` match exactly, and that stderr contains `expected_substring`.
    #[track_caller]
    pub fn assert_stderr_contains(self, exit_code: i32, stdout: &str, expected_substring: &str) {
        let output = self.output();
        let is_match = output.exit_code == Some(exit_code)
            && output.stdout == stdout
            && output.stderr.contains(expected_substring);
        assert!(
            is_match,
            "{:?}: expected {exit_code}, {stdout:?} and {expected_substring:?}, got {output:?}",
            self.arguments
        );
    }

    /// Asserts that the command exits with code 2, leaves stdout empty, and has `expected_substring` in stderr.
    #[track_caller]
    pub fn assert_input_error(self, expected_substring: &str) {
        self.assert_stderr_contains(2, "", expected_substring);
    }

    /// Runs with `--json`, asserts `exit_code`, and returns each line of stdout after `normalize_json`.
    #[track_caller]
    pub fn run_json(self, exit_code: i32) -> Vec<Json> {
        let command = self.args(["--json"]);
        let output = command.output();
        assert_eq!(output.exit_code, Some(exit_code), "{:?}: {output:?}", command.arguments);
        output
            .stdout
            .lines()
            .map(|line| normalize_json(serde_json::from_str(line).expect("stdout is JSON Lines")))
            .collect()
    }

    /// Asserts that `run_json(exit_code)` returns `expected_results`.
    #[track_caller]
    pub fn assert_json(self, exit_code: i32, expected_results: &[Json]) {
        assert_eq!(self.run_json(exit_code), expected_results);
    }
}

/// Removes the nondeterministic fields of `result`: the search statistics, and `farthest` if it is only a sample of the
/// last layer. A complete `farthest` is sorted.
pub fn normalize_json(mut result: Json) -> Json {
    let object = result.as_object_mut().expect("a result is an object");
    object.retain(|key, _| key != "search" && key != "expanded");
    if let Some(Json::Array(mut farthest)) = object.remove("farthest")
        && object["layers"]
            .as_array()
            .and_then(|layers| layers.last()?.as_u64())
            .is_some_and(|last_layer_size| last_layer_size <= MAX_FARTHEST_STATE_COUNT)
    {
        farthest.sort_by_key(Json::to_string);
        object.insert("farthest".into(), farthest.into());
    }
    result
}
