//! Measures the wall time and peak memory of child processes.

use std::process::{Child, Command, Stdio};
use std::time::Instant;

/// Below this time noise acts in both directions, so the median of many rounds is reported.
const MAX_SECONDS_FOR_MEDIAN: f64 = 0.03;
const MEDIAN_ROUND_COUNT: usize = 41;
/// Below this time the minimum of a few rounds is reported, unless another subject exceeds `MAX_SECONDS_TO_REPEAT`.
const MAX_SECONDS_FOR_MINIMUM: f64 = 2.0;
const MAX_SECONDS_TO_REPEAT: f64 = 15.0;
const MINIMUM_ROUND_COUNT: usize = 3;

/// One run of one process.
pub struct Measurement {
    pub seconds: f64,
    /// Peak resident memory, or `None` if the operating system does not report it.
    pub peak_bytes: Option<f64>,
    /// Standard output. Empty if it was redirected.
    pub output: String,
}

impl Measurement {
    /// Returns the field `name` of the JSON object that the process printed.
    pub fn get_field(&self, name: &str) -> serde_json::Value {
        let object: serde_json::Value = serde_json::from_str(&self.output).expect("the output is a JSON object");
        object.get(name).unwrap_or_else(|| panic!("no field `{name}` in {object}")).clone()
    }

    pub fn get_number(&self, name: &str) -> f64 {
        self.get_field(name).as_f64().unwrap_or_else(|| panic!("field `{name}` is not a number"))
    }

    pub fn compute_nanoseconds_per(&self, operation_count: f64) -> f64 {
        self.seconds * 1e9 / operation_count
    }

    /// Returns the peak memory of `self` divided by that of `baseline`, or `None` if either is unknown.
    pub fn compute_memory_ratio(&self, baseline: &Self) -> Option<f64> {
        Some(self.peak_bytes? / baseline.peak_bytes?)
    }
}

/// Runs `command` once and captures its standard output. Panics if the process fails.
pub fn measure(command: &mut Command) -> Measurement {
    try_measure(command, Stdio::piped()).unwrap_or_else(|message| panic!("{message}"))
}

/// Runs `command` once with its standard output connected to `stdout`. Returns an error message if the process fails.
pub fn try_measure(command: &mut Command, stdout: Stdio) -> Result<Measurement, String> {
    command.stdin(Stdio::null()).stdout(stdout);
    let start_time = Instant::now();
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let output = child.stdout.take().map_or_default(|pipe| std::io::read_to_string(pipe).expect("the output is UTF-8"));
    let (succeeded, peak_bytes) = wait_for_exit(child);
    let seconds = start_time.elapsed().as_secs_f64();
    if !succeeded {
        return Err(format!("{command:?} failed\n{output}"));
    }
    Ok(Measurement { seconds, peak_bytes, output })
}

/// Runs `commands` interleaved and returns a representative measurement of each. Panics if a process fails.
pub fn run_interleaved<const N: usize>(mut commands: [Command; N]) -> [Measurement; N] {
    try_run_interleaved(|index| try_measure(&mut commands[index], Stdio::piped()))
        .unwrap_or_else(|message| panic!("{message}"))
}

/// Calls `measure_subject` for the indices `0..N` in rounds, so that a change in machine load affects all subjects
/// equally. The times of the first round determine the round count. Stops at the first error.
pub fn try_run_interleaved<const N: usize>(
    mut measure_subject: impl FnMut(usize) -> Result<Measurement, String>,
) -> Result<[Measurement; N], String> {
    let mut samples = [const { Vec::new() }; N];
    let mut run_round = |samples: &mut [Vec<Measurement>; N]| {
        for (index, subject_samples) in samples.iter_mut().enumerate() {
            subject_samples.push(measure_subject(index)?);
        }
        Ok::<(), String>(())
    };
    run_round(&mut samples)?;

    let first_times = samples.each_ref().map(|subject_samples| subject_samples[0].seconds);
    let min_seconds = first_times.into_iter().fold(f64::MAX, f64::min);
    let max_seconds = first_times.into_iter().fold(0.0, f64::max);
    let (round_count, rank) = if min_seconds < MAX_SECONDS_FOR_MEDIAN {
        (MEDIAN_ROUND_COUNT, MEDIAN_ROUND_COUNT / 2)
    } else if min_seconds < MAX_SECONDS_FOR_MINIMUM && max_seconds < MAX_SECONDS_TO_REPEAT {
        (MINIMUM_ROUND_COUNT, 0)
    } else {
        (1, 0)
    };
    for _ in 1..round_count {
        run_round(&mut samples)?;
    }
    Ok(samples.map(|subject_samples| select_by_rank(subject_samples, rank)))
}

/// Returns the measurement with the median time. `samples` must not be empty.
pub fn select_median(samples: Vec<Measurement>) -> Measurement {
    let rank = samples.len() / 2;
    select_by_rank(samples, rank)
}

/// Rank 0 is the shortest time.
fn select_by_rank(mut samples: Vec<Measurement>, rank: usize) -> Measurement {
    samples.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
    samples.swap_remove(rank)
}

/// Returns whether `child` succeeded, and its peak resident memory in bytes.
#[cfg(target_os = "linux")]
fn wait_for_exit(child: Child) -> (bool, Option<f64>) {
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage = unsafe { std::mem::zeroed::<libc::rusage>() };
    // SAFETY: both pointers refer to live locals, and nothing else waits for this child.
    let pid = unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) };
    (pid > 0 && status == 0, Some(usage.ru_maxrss as f64 * 1024.0))
}

#[cfg(not(target_os = "linux"))]
fn wait_for_exit(mut child: Child) -> (bool, Option<f64>) {
    (child.wait().is_ok_and(|status| status.success()), None)
}
