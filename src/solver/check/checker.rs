//! Runs the phases of a check and collects their diagnostics.

use std::collections::BTreeMap;

use super::environment::CheckEnvironment;
use super::examples::{ExampleOutcome, verify_example};
use crate::base::diagnostic::{Diagnostic, DiagnosticKind, Diagnostics, Span};
use crate::lang::definition::{Definition, Example, Overrides, PuzzleSource};
use crate::lang::instance::Instance;
use crate::lang::pack::select_level;

/// Ordered by severity: a report has the maximum status of its phases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckStatus {
    /// There are no errors. There may be warnings.
    #[default]
    Passed,
    ExampleFailed,
    LimitExceeded,
    Invalid,
}

#[derive(Default)]
pub struct CheckReport {
    pub status: CheckStatus,
    /// The errors and warnings, in source order.
    pub diagnostics: Diagnostics,
    pub passed_example_count: usize,
    /// `None` if the check ended early. Always present if `status` is [`CheckStatus::Passed`].
    pub instance: Option<Instance>,
}

impl CheckReport {
    /// Creates the report for a file that could not be read.
    pub fn from_error(error: Diagnostic) -> Self {
        let mut report = Self::default();
        report.add_diagnostics(CheckStatus::Invalid, error.into());
        report
    }

    /// Raises the status to `status`, or to [`CheckStatus::LimitExceeded`] if a limit caused one of `diagnostics`.
    fn add_diagnostics(&mut self, status: CheckStatus, diagnostics: Diagnostics) {
        let status = if diagnostics.get_limit().is_some() { CheckStatus::LimitExceeded } else { status };
        self.status = self.status.max(status);
        for diagnostic in diagnostics.0 {
            self.diagnostics.add_diagnostic(diagnostic);
        }
    }

    /// Adds `warnings`, except those on a line with an error, which would only repeat it.
    fn add_warnings(&mut self, warnings: impl Iterator<Item = Diagnostic>) {
        /// Bounds the time spent on line numbers and duplicate detection.
        const MAX_WARNINGS: usize = 100;
        let error_lines: Vec<_> =
            self.diagnostics.0.iter().filter_map(Diagnostic::span).map(Span::line_number).collect();
        let warnings =
            warnings.filter(|warning| warning.span().is_none_or(|span| !error_lines.contains(&span.line_number())));
        self.add_diagnostics(CheckStatus::Passed, Diagnostics(warnings.take(MAX_WARNINGS).collect()));
    }
}

/// Checks the puzzle in `source`. `overrides` apply to the puzzle itself, but not to its examples.
pub fn check_puzzle(source: &PuzzleSource, overrides: &Overrides, environment: &dyn CheckEnvironment) -> CheckReport {
    let mut report = CheckReport::default();
    match run_phases(source, overrides, environment, &mut report) {
        Ok(instance) => report.instance = Some(instance),
        Err(errors) => report.add_diagnostics(CheckStatus::Invalid, errors),
    }
    report.diagnostics.sort_by_position();
    report
}

/// Adds recoverable errors and warnings to `report`, and returns the errors that end the check.
fn run_phases(
    source: &PuzzleSource,
    overrides: &Overrides,
    environment: &dyn CheckEnvironment,
    report: &mut CheckReport,
) -> Result<Instance, Diagnostics> {
    let (definition, parse_errors) = Definition::parse_with_recovery(&source.name, &source.text, source.directory)?;
    let is_fully_parsed = parse_errors.0.is_empty();
    if !is_fully_parsed {
        report.add_diagnostics(CheckStatus::Invalid, parse_errors);
    }

    let monitor = environment.create_monitor();
    let overrides = select_level(&definition, overrides, &monitor)?.overrides;
    let instance = Instance::new(&definition, &overrides, &monitor).map_err(|mut errors| {
        errors.0.retain(|error| !definition.is_cascading_error(error));
        errors
    })?;
    let rule_has_moved = match instance.dry_run_rules(&monitor) {
        Ok(rule_has_moved) => Some(rule_has_moved),
        Err(errors) => {
            report.add_diagnostics(CheckStatus::Invalid, errors);
            None
        }
    };
    // A name may be used only by a part of the file that failed to parse.
    let unused_names = if is_fully_parsed { definition.lint_unused_names() } else { Vec::new() };
    report.add_warnings(instance.iter_warnings().chain(unused_names));

    if is_fully_parsed && let Some(rule_has_moved) = rule_has_moved {
        let mut dead_rules = DeadRuleCandidates::new(&instance, &rule_has_moved);
        dead_rules.retain_proved(&instance, environment)?;
        for example in &definition.examples {
            check_example(example, &definition, &mut dead_rules, environment, report);
        }
        report.add_diagnostics(CheckStatus::Passed, dead_rules.into_warnings());
    }
    Ok(instance)
}

fn check_example(
    example: &Example,
    definition: &Definition,
    dead_rules: &mut DeadRuleCandidates,
    environment: &dyn CheckEnvironment,
    report: &mut CheckReport,
) {
    environment.start_phase();
    let mut solver = environment.create_solver();
    let monitor = environment.create_monitor();
    let selected = select_level(definition, &example.overrides, &monitor).map_err(Diagnostics::from);
    let outcome = selected.and_then(|selected| {
        let instance = Instance::new(definition, &selected.overrides, &monitor)?;
        dead_rules.retain_proved(&instance, environment)?;
        environment.start_phase();
        Ok(verify_example(example, &instance, &mut solver, &monitor)?)
    });
    match outcome {
        Ok(ExampleOutcome::Passed) => report.passed_example_count += 1,
        Ok(ExampleOutcome::Mismatch { expected, actual }) => {
            let error = example.span.create_error(format!("this example expects {expected}, but {actual}"));
            report.add_diagnostics(CheckStatus::ExampleFailed, error.into());
        }
        Ok(ExampleOutcome::LimitExceeded(limit)) => {
            let message = format!("this example was not verified: {}", environment.describe_limit(limit));
            report.add_diagnostics(CheckStatus::LimitExceeded, example.span.create_error(message).into());
        }
        Err(errors) => report.add_diagnostics(CheckStatus::Invalid, errors.map(|error| error.with_span(&example.span))),
    }
}

/// The rules that are proved dead from every start so far: that of the puzzle and those of its examples.
struct DeadRuleCandidates {
    /// Keyed by label, because rule indices differ between instances with different parameters.
    spans_by_label: BTreeMap<String, Span>,
    /// Whether any instance had a start. Without one, nothing is proved.
    has_start: bool,
}

impl DeadRuleCandidates {
    /// `rule_has_moved[i]` says whether rule `i` of `instance` changed a state in the dry run.
    fn new(instance: &Instance, rule_has_moved: &[bool]) -> Self {
        let mut spans_by_label = BTreeMap::new();
        for (rule, &has_moved) in instance.rules.moves.iter().zip(rule_has_moved) {
            if !has_moved {
                spans_by_label.insert(rule.label.clone(), rule.span.clone());
            }
        }
        Self { spans_by_label, has_start: false }
    }

    /// Keeps the candidates that are proved dead from the start of `instance` too. Does nothing if it has no start.
    fn retain_proved(&mut self, instance: &Instance, environment: &dyn CheckEnvironment) -> Result<(), Diagnostics> {
        if instance.start.is_none() || instance.starts_at_goal {
            return Ok(());
        }
        if !self.spans_by_label.is_empty() {
            environment.start_phase();
            let rule_indices = environment.create_solver().find_dead_rules(instance, &environment.create_monitor())?;
            let dead_labels: foldhash::HashSet<_> =
                rule_indices.into_iter().map(|index| &instance.rules.moves[index].label).collect();
            self.spans_by_label.retain(|label, _| dead_labels.contains(label));
        }
        self.has_start = true;
        Ok(())
    }

    fn into_warnings(self) -> Diagnostics {
        if !self.has_start {
            return Diagnostics::default();
        }
        let warnings = self.spans_by_label.into_iter().map(|(label, span)| {
            span.create_warning(format!("`{label}` never gives a move")).with_kind(DiagnosticKind::DeadRule)
        });
        Diagnostics(warnings.collect())
    }
}
