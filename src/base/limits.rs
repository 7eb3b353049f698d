//! The resource limits of a run, and the progress that it reports.

use std::num::NonZero;
use std::time::Duration;

/// The resource limits of a run. The default is all cores, most of the available memory, and no timeout.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// The maximum number of search threads.
    pub threads: Option<NonZero<usize>>,
    /// The memory limit of the whole process, in bytes.
    pub memory: Option<u64>,
    /// The maximum wall-clock time of one run.
    pub timeout: Option<Duration>,
}

/// The reason why a run stopped without an answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// The timeout expired.
    Time,
    /// The run needed more memory than the limit or the system allows.
    Memory,
    /// The progress callback requested cancellation.
    Cancelled,
}

/// A snapshot of the progress of a search.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The proved lower bound on the cost of a solution. For `explore`, the current depth.
    pub depth: u64,
    /// The number of expanded states.
    pub expanded: u64,
    /// The wall-clock time since the start of the run.
    pub elapsed: Duration,
    /// The memory usage of the whole process, in bytes.
    pub memory: u64,
}
