//! What a check needs from its caller.

use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::solver::session::Solver;

/// A check consists of phases: loading, each search for dead rules, and each example. Each has its own limits.
pub trait CheckEnvironment {
    fn create_solver(&self) -> Solver;

    /// Returns a monitor whose timeout starts now.
    fn create_monitor(&self) -> ResourceMonitor<'_>;

    /// Called before each phase after the first.
    fn start_phase(&self) {}

    /// Returns the text for an exceeded `limit`, for the diagnostic of an example that could not be verified.
    fn describe_limit(&self, limit: Limit) -> &'static str;
}
