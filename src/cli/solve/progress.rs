//! Describes the running search in global state, so that the watchdog can print a JSON result on a forced exit.

use std::sync::{Mutex, OnceLock};

use super::print::{SearchStatistics, build_limit_json};
use crate::base::cost::Cost;
use crate::base::text::escape_control_json;
use crate::cli::run_state;
use crate::solver::solve::SearchKind;

static SEARCH: Mutex<SearchKind> = Mutex::new(SearchKind::None);
/// The text of `--estimate`.
static ESTIMATE: OnceLock<String> = OnceLock::new();

pub fn record_estimate(estimate: &str) {
    ESTIMATE.get_or_init(|| estimate.to_owned());
}

pub fn record_search(search: SearchKind) {
    *SEARCH.lock().expect("no thread panics") = search;
}

/// Formats the JSON result of `solve` for a forced exit, without a line terminator.
pub fn format_forced_exit_json(lower_bound: Cost) -> String {
    let search = *SEARCH.lock().expect("no thread panics");
    let statistics = SearchStatistics { search, expansion_count: run_state::get_expansion_count() };
    let result = build_limit_json(lower_bound, statistics, ESTIMATE.get().map(String::as_str));
    escape_control_json(serde_json::to_string(&result).expect("the result has only string keys"))
}
