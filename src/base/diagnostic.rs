//! The error type of every stage: a message, the source span that caused it, notes and a suggested fix.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::limits::Limit;
use super::text::{escape_control, truncate};

/// The maximum number of diagnostics that one run reports.
const MAX_DIAGNOSTICS: usize = 50;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An input text: the contents of a file, or the value of an argument.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// The line of the file on which `text` begins, counted from 1.
    pub first_line: usize,
}

/// A byte range in a [`Source`].
#[derive(Clone, Debug)]
pub struct Span {
    source: Arc<Source>,
    range: Range<usize>,
}

impl Span {
    /// Creates the span that covers all of `source`.
    pub fn from_source(source: Source) -> Self {
        Self { range: 0..source.text.len(), source: Arc::new(source) }
    }

    /// Returns the span of `range` in the same source, clamped to its length and widened to character boundaries.
    pub fn with_range(&self, range: Range<usize>) -> Self {
        let text = &self.source.text;
        let start = text.floor_char_boundary(range.start);
        Self { source: self.source.clone(), range: start..text.ceil_char_boundary(range.end).max(start) }
    }

    /// Returns the span from the start of `self` to the end of `last`.
    pub fn extend_to(&self, last: &Self) -> Self {
        self.with_range(self.range.start..last.range.end)
    }

    pub fn file_name(&self) -> &str {
        &self.source.name
    }

    /// Returns the byte offset in the source.
    pub fn start(&self) -> usize {
        self.range.start
    }

    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn create_error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).with_span(self)
    }

    pub fn create_warning(&self, message: impl Into<String>) -> Diagnostic {
        let mut warning = self.create_error(message);
        warning.0.severity = Severity::Warning;
        warning
    }

    /// Returns true if `other` is a subrange of `self` in the same source.
    pub fn contains(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && self.range.start <= other.range.start
            && other.range.end <= self.range.end
    }

    /// Returns the column of the start in characters, counted from 1.
    fn column_number(&self) -> usize {
        self.source.text[self.find_line_start()..self.range.start].chars().count() + 1
    }

    /// Returns the line of the start, counted from 1. Takes time linear in its offset.
    pub fn line_number(&self) -> usize {
        self.source.first_line + self.source.text[..self.range.start].matches('\n').count()
    }

    fn find_line_start(&self) -> usize {
        self.source.text[..self.range.start].rfind('\n').map_or(0, |newline| newline + 1)
    }
}

impl Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.source.name, self.line_number(), self.column_number())
    }
}

/// Identifies the diagnostics whose help depends on the user interface, such as the name of a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// A name is neither a file nor a built-in puzzle.
    UnknownPuzzle,
    MissingStart,
    MissingGoal,
    /// A start is a pack of several levels, and none is selected.
    UnselectedLevel,
    /// A level is selected, but the start is not given as text.
    MissingPack,
    /// A state fits boards of several sizes, or of none.
    AmbiguousSize,
    /// A scramble needs a goal that is one complete state.
    IncompleteScrambleGoal,
    /// A rule never yields a transition.
    DeadRule,
    /// Bidirectional search was requested, but does not apply to the instance.
    BidirectionalUnavailable,
    /// A user heuristic was combined with a blind search.
    EstimateUnused,
    /// A user heuristic overestimated a goal distance.
    InadmissibleEstimate,
}

#[derive(Clone, Copy, Debug, Default)]
enum Severity {
    #[default]
    Error,
    Warning,
}

/// An error or a warning. Boxed to keep `Result` small, because every interpreter call returns one.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default)]
struct Details {
    message: String,
    span: Option<Span>,
    notes: Vec<String>,
    help: Option<String>,
    severity: Severity,
    kind: Option<DiagnosticKind>,
    /// The resource limit that interrupted evaluation. If set, the diagnostic does not describe invalid input.
    limit: Option<Limit>,
    /// Independent diagnostics from the same pass. [`Diagnostics::add_diagnostic`] flattens them.
    related: Vec<Diagnostic>,
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: elide_middle(message.into()), ..Details::default() }))
    }

    /// Creates the error that unwinds an evaluation after `limit` was exceeded.
    pub fn from_limit(limit: Limit) -> Self {
        let mut diagnostic = Self::new(match limit {
            Limit::Time => "evaluation exceeded the timeout",
            Limit::Memory => "evaluation exceeded the memory limit",
            Limit::Cancelled => "evaluation was cancelled",
        });
        diagnostic.0.limit = Some(limit);
        diagnostic
    }

    /// Returns the resource limit that caused this error, or `None` if the input is invalid.
    pub fn get_limit(&self) -> Option<Limit> {
        self.0.limit
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<&Span> {
        self.0.span.as_ref()
    }

    pub fn kind(&self) -> Option<DiagnosticKind> {
        self.0.kind
    }

    pub fn has_help(&self) -> bool {
        self.0.help.is_some()
    }

    /// Sets the span, unless there is one already: the innermost caller knows the most precise span.
    pub fn with_span(mut self, span: &Span) -> Self {
        self.0.span.get_or_insert_with(|| span.clone());
        self
    }

    pub fn with_kind(mut self, kind: DiagnosticKind) -> Self {
        self.0.kind = Some(kind);
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(elide_middle(note.into()));
        self
    }

    /// Sets or replaces the suggested fix.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(elide_middle(help.into()));
        self
    }

    /// Replaces the help with the candidate that has the smallest edit distance to `unknown_name`, ignoring case.
    ///
    /// Does nothing if that distance exceeds about a third of the length of `unknown_name`.
    pub fn with_suggestion<S: AsRef<str>>(self, unknown_name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        const CHARS_PER_EDIT: usize = 3;
        let unknown_name = truncate(unknown_name).to_lowercase();
        let char_count = unknown_name.chars().count();
        let nearest = candidates
            .into_iter()
            .map(|candidate| (strsim::osa_distance(&unknown_name, &candidate.as_ref().to_lowercase()), candidate))
            .min_by_key(|&(distance, _)| distance);
        match nearest {
            Some((distance, candidate)) if distance <= char_count.div_ceil(CHARS_PER_EDIT) && distance < char_count => {
                self.with_help(format!("did you mean `{}`?", candidate.as_ref()))
            }
            _ => self,
        }
    }

    /// Attaches `other`, an independent diagnostic, so that one `Err` can carry both.
    pub fn with_related(mut self, mut other: Self) -> Self {
        let nested = std::mem::take(&mut other.0.related);
        self.0.related.push(other);
        self.0.related.extend(nested);
        self.0.related.truncate(MAX_DIAGNOSTICS);
        self
    }

    /// Returns the JSON object for editors. Lines and columns count from 1, and the end is exclusive.
    pub fn to_json(&self) -> serde_json::Value {
        let Details { message, span, notes, help, severity, .. } = &*self.0;
        let severity = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        let mut object = serde_json::json!({"severity": severity, "message": message});
        if let Some(span) = span {
            let end = span.with_range(span.range.end..span.range.end);
            object["file"] = span.file_name().into();
            object["line"] = span.line_number().into();
            object["column"] = span.column_number().into();
            object["end_line"] = end.line_number().into();
            object["end_column"] = end.column_number().into();
        }
        object["notes"] = notes.clone().into();
        object["help"] = help.clone().into();
        object
    }

    /// Formats the position, the message, the notes and the help on one line.
    pub fn format_summary(&self) -> String {
        let mut summary = match self.span() {
            Some(span) => format!("{span}: {}", self.message()),
            None => self.message().into(),
        };
        for detail in self.0.notes.iter().chain(&self.0.help) {
            summary += "; ";
            summary += detail;
        }
        summary
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { message, span, notes, help, severity, .. } = &*self.0;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(escape_control(message)));
        if let Some(span) = span {
            let line_start = span.find_line_start();
            let line = span.source.text[line_start..].lines().next().unwrap_or_default();
            // The renderer replaces control characters, except those of the C1 block. `¤` has the same UTF-8 length as
            // these, so the byte offsets stay valid.
            let line = line.replace(|character| ('\u{80}'..'\u{a0}').contains(&character), "¤");
            let start = (span.range.start - line_start).min(line.len());
            let end = (span.range.end - line_start).min(line.len());
            group = group.element(
                Snippet::source(line)
                    .line_start(span.line_number())
                    .path(escape_control(span.file_name()))
                    .annotation(AnnotationKind::Primary.span(start..end)),
            );
        }
        group = group.elements(notes.iter().map(|note| Level::NOTE.message(escape_control(note))));
        if let Some(help) = help {
            group = group.element(Level::HELP.message(escape_control(help)));
        }
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// The diagnostics of one pass over a file.
#[derive(Debug, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Returns the value of `result`, or records its error and returns `None` so that the pass can continue.
    pub fn record_error<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.add_diagnostic(error)).ok()
    }

    /// Adds `diagnostic` and its related diagnostics. Drops duplicates, and everything beyond the maximum count.
    pub fn add_diagnostic(&mut self, mut diagnostic: Diagnostic) {
        let related = std::mem::take(&mut diagnostic.0.related);
        let is_duplicate = |existing: &Diagnostic| {
            existing.message() == diagnostic.message()
                && existing.span().map(Span::start) == diagnostic.span().map(Span::start)
        };
        if self.0.len() < MAX_DIAGNOSTICS && !self.0.iter().any(is_duplicate) {
            self.0.push(diagnostic);
        }
        for other in related {
            self.add_diagnostic(other);
        }
    }

    /// Returns the resource limit that caused one of the diagnostics, if any.
    pub fn get_limit(&self) -> Option<Limit> {
        self.0.iter().find_map(Diagnostic::get_limit)
    }

    pub fn map(self, transform: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        Self(self.0.into_iter().map(transform).collect())
    }

    /// Sorts stably by source offset. Diagnostics without a span come first.
    pub fn sort_by_position(&mut self) {
        self.0.sort_by_key(|diagnostic| diagnostic.span().map(Span::start));
    }

    /// Removes all diagnostics and, if there were any, returns them as an error in source order.
    pub fn take_result(&mut self) -> Result<(), Self> {
        self.sort_by_position();
        if self.0.is_empty() { Ok(()) } else { Err(std::mem::take(self)) }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.add_diagnostic(diagnostic);
        diagnostics
    }
}

impl Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// Returns all values of `results`, or the first error with the later ones attached as related.
pub fn collect_all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut results = results.into_iter();
    let values: Result<Vec<T>> = results.by_ref().collect();
    values.map_err(|first_error| {
        results.filter_map(Result::err).take(MAX_DIAGNOSTICS).fold(first_error, Diagnostic::with_related)
    })
}

/// Returns both values, or the first error with any second one attached as related.
pub fn zip_results<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.with_related(second)),
        (first, second) => Ok((first?, second?)),
    }
}

/// Replaces the middle of a long `text` with `...`, because a message may quote input of any length.
fn elide_middle(text: String) -> String {
    const BYTES_PER_END: usize = 400;
    if text.len() <= 2 * BYTES_PER_END {
        return text;
    }
    let prefix = &text[..text.floor_char_boundary(BYTES_PER_END)];
    let suffix = &text[text.ceil_char_boundary(text.len() - BYTES_PER_END)..];
    format!("{prefix}...{suffix}")
}
