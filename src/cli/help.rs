//! The help texts that name commands and flags, which the lower layers do not know.

use crate::base::diagnostic::{Diagnostic, DiagnosticKind, Diagnostics};

/// Adds the help text for its [`DiagnosticKind`] to each diagnostic that has no help yet.
pub fn attach_help(diagnostics: Diagnostics) -> Diagnostics {
    diagnostics.map(|diagnostic: Diagnostic| match diagnostic.kind() {
        Some(kind) if !diagnostic.has_help() => diagnostic.with_help(get_help(kind)),
        _ => diagnostic,
    })
}

fn get_help(kind: DiagnosticKind) -> &'static str {
    match kind {
        DiagnosticKind::UnknownPuzzle => "`minsteps list` shows the built-in puzzles",
        DiagnosticKind::MissingStart => "give one with `--start`, or as `start` in the file",
        DiagnosticKind::MissingGoal => "give one with `--goal`, or as `goal` in the file",
        DiagnosticKind::UnselectedLevel => "select one with `--level N`, or solve all with `solve --starts FILE`",
        DiagnosticKind::MissingPack => "`--level` selects a level of `--start-file` or `--start`",
        DiagnosticKind::AmbiguousSize => "give the size with `--set`",
        DiagnosticKind::IncompleteScrambleGoal => "give one with `--goal`",
        DiagnosticKind::DeadRule => {
            "from the start, it is always cancelled or changes nothing; `minsteps apply` names the guard that stops a move"
        }
        DiagnosticKind::BidirectionalUnavailable => "`--search auto` solves every puzzle",
        DiagnosticKind::EstimateUnused => "`--estimate` is for `--search astar` and `--search ida`",
        DiagnosticKind::InadmissibleEstimate => "without `--estimate`, a safe one is derived",
    }
}
