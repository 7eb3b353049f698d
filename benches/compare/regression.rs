//! Regression mode: compares the binary under test with the one that `MINSTEPS_PREVIOUS` names.
//!
//! No baseline or peer runs. A failed process or a differing answer does not stop the run; it is listed in the summary
//! and makes the exit status nonzero.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use serde_json::{Map, Value};

use crate::inputs::{create_empty_directory, get_scratch_path};
use crate::measurement::{Measurement, select_median, try_measure, try_run_interleaved};
use crate::subject::{create_command, get_minsteps_binary, get_path_variable};
use crate::table::{Table, compute_geometric_mean, format_number, format_optional, format_usage};

/// Fields of the JSON output that depend on the algorithm that ran, and so are not part of the answer.
const ALGORITHM_DEPENDENT_FIELDS: [&str; 4] = ["search", "expanded", "reason", "rests_on"];

/// Whether the outputs of the two binaries must agree.
#[derive(Clone, Copy, PartialEq)]
pub enum OutputCheck {
    Compare,
    /// The output is prose, which may differ between versions.
    Ignore,
}

/// The state of a binary's cache directory when a run begins.
#[derive(Clone, Copy, PartialEq)]
enum CacheState {
    Empty,
    /// As the binary's previous run left it.
    Retained,
}

struct Subject {
    binary: PathBuf,
    cache_directory: PathBuf,
    /// Output goes to a file because buffering it would raise the peak memory that later child processes inherit.
    output_path: PathBuf,
}

impl Subject {
    fn new(binary: PathBuf, directory: &Path, name: &str) -> Self {
        let cache_directory = directory.join(format!("{name}-cache"));
        Self { binary, cache_directory, output_path: directory.join(format!("{name}-output")) }
    }

    fn measure(&self, mut command: Command, cache_state: CacheState) -> Result<Measurement, String> {
        if cache_state == CacheState::Empty {
            create_empty_directory(&self.cache_directory);
        }
        let output_file = File::create(&self.output_path).expect("the scratch directory is writable");
        try_measure(command.env("XDG_CACHE_HOME", &self.cache_directory), output_file.into())
    }

    /// Returns the lines of the last output, without `ALGORITHM_DEPENDENT_FIELDS`.
    fn read_answer_lines(&self) -> impl Iterator<Item = String> {
        let reader = BufReader::new(File::open(&self.output_path).expect("the output file exists"));
        reader.lines().map(|line| normalize_line(line.expect("the output is UTF-8")))
    }
}

pub struct Regression {
    /// The previous binary, then the binary under test.
    subjects: [Subject; 2],
    /// Holds the cache directories and output files, and removes them when dropped.
    _directory: tempfile::TempDir,
    table: Table,
    group_name: &'static str,
    /// For each row that succeeded: the value of the binary under test divided by that of the previous binary.
    time_ratios: Vec<f64>,
    memory_ratios: Vec<Option<f64>>,
    failures: Vec<String>,
}

impl Regression {
    /// Returns `None` if `MINSTEPS_PREVIOUS` is not set.
    pub fn from_environment() -> Option<Self> {
        let previous_binary = get_path_variable("MINSTEPS_PREVIOUS")?;
        let directory = tempfile::tempdir_in(get_scratch_path("")).expect("the scratch directory is writable");
        Some(Self {
            subjects: [
                Subject::new(previous_binary, directory.path(), "previous"),
                Subject::new(get_minsteps_binary(), directory.path(), "current"),
            ],
            _directory: directory,
            table: Table::new("Against the previous binary", "row | previous | current | time ratio | memory ratio"),
            group_name: "",
            time_ratios: Vec::new(),
            memory_ratios: Vec::new(),
            failures: Vec::new(),
        })
    }

    /// Sets the prefix of the names of the following rows.
    pub fn begin_group(&mut self, group_name: &'static str) {
        self.group_name = group_name;
    }

    /// Adds a row that runs each binary with `arguments` and compares the answers.
    pub fn compare(&mut self, row_name: &str, arguments: &str) {
        self.compare_commands(row_name, OutputCheck::Compare, |binary| create_command(binary, arguments));
    }

    /// Adds a row that runs the command which `create` returns for the path of each binary.
    pub fn compare_commands(&mut self, row_name: &str, check: OutputCheck, create: impl Fn(&Path) -> Command) {
        let result = self.measure_subjects(check, CacheState::Empty, create);
        self.record_row(row_name, result);
    }

    /// Adds one row for `arguments` with an empty cache, and one with the cache that those runs filled.
    pub fn compare_cold_and_cached(&mut self, row_name: &str, arguments: &str) {
        self.compare(row_name, arguments);
        let create = |binary: &Path| create_command(binary, arguments);
        let result = self.measure_subjects(OutputCheck::Compare, CacheState::Retained, create);
        self.record_row(&format!("{row_name}, cached"), result);
    }

    /// Adds a row with each binary's median over `instances`, which are argument strings. Compares every answer.
    pub fn compare_median(&mut self, row_name: &str, instances: &[String]) {
        let result = self.measure_median(instances);
        self.record_row(row_name, result);
    }

    /// Prints the geometric means and the failures. Returns a failure status if any row failed.
    pub fn print_summary(mut self) -> ExitCode {
        if !self.time_ratios.is_empty() {
            let time_mean = compute_geometric_mean(self.time_ratios.iter().copied().map(Some));
            let memory_mean = compute_geometric_mean(self.memory_ratios.iter().copied());
            let cells = [String::new(), String::new(), format_optional(time_mean), format_optional(memory_mean)];
            self.table.print_row("geometric mean", &cells);
        }
        for failure in &self.failures {
            eprintln!("\n{failure}");
        }
        if self.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn measure_subjects(
        &self,
        check: OutputCheck,
        cache_state: CacheState,
        create: impl Fn(&Path) -> Command,
    ) -> Result<[Measurement; 2], String> {
        let measurements = try_run_interleaved(|index| {
            let subject = &self.subjects[index];
            subject.measure(create(&subject.binary), cache_state)
        })?;
        if check == OutputCheck::Compare {
            self.check_answers()?;
        }
        Ok(measurements)
    }

    fn measure_median(&self, instances: &[String]) -> Result<[Measurement; 2], String> {
        let mut samples = [Vec::new(), Vec::new()];
        for arguments in instances {
            for (subject, subject_samples) in self.subjects.iter().zip(&mut samples) {
                subject_samples.push(subject.measure(create_command(&subject.binary, arguments), CacheState::Empty)?);
            }
            self.check_answers()?;
        }
        Ok(samples.map(select_median))
    }

    /// Compares the last outputs of the two binaries. The error message quotes the first line that differs.
    fn check_answers(&self) -> Result<(), String> {
        let [mut previous_lines, mut current_lines] = self.subjects.each_ref().map(Subject::read_answer_lines);
        let mut line_number = 1;
        loop {
            match (previous_lines.next(), current_lines.next()) {
                (None, None) => return Ok(()),
                (previous, current) if previous == current => line_number += 1,
                (previous, current) => {
                    let [previous, current] = [previous, current].map(|line| line.unwrap_or("(end of output)".into()));
                    return Err(format!(
                        "the answers differ at line {line_number}\nprevious: {previous:.500}\ncurrent:  {current:.500}"
                    ));
                }
            }
        }
    }

    fn record_row(&mut self, row_name: &str, result: Result<[Measurement; 2], String>) {
        let row_name = format!("{}: {row_name}", self.group_name);
        match result {
            Ok([previous, current]) => {
                let time_ratio = current.seconds / previous.seconds;
                let memory_ratio = current.compute_memory_ratio(&previous);
                let cells = [
                    format_usage(&previous),
                    format_usage(&current),
                    format_number(time_ratio),
                    format_optional(memory_ratio),
                ];
                self.table.print_row(&row_name, &cells);
                self.time_ratios.push(time_ratio);
                self.memory_ratios.push(memory_ratio);
            }
            Err(message) => {
                self.table.print_row(&row_name, &["", "", "FAILED", ""].map(String::from));
                self.failures.push(format!("{row_name}: {message}"));
            }
        }
    }
}

/// Removes `ALGORITHM_DEPENDENT_FIELDS` if `line` is a JSON object, and otherwise returns it unchanged.
fn normalize_line(line: String) -> String {
    let Ok(mut object) = serde_json::from_str::<Map<String, Value>>(&line) else { return line };
    object.retain(|name, _| !ALGORITHM_DEPENDENT_FIELDS.contains(&name.as_str()));
    object.sort_keys();
    Value::Object(object).to_string()
}
