//! Builds a [`Definition`] from the top-level keys of a puzzle file. Errors are recovered from per key, so that one run
//! reports all of them.

use std::path::Path;

use indexmap::IndexMap;

use super::examples::parse_examples;
use super::input::parse_input;
use super::keys::{TOP_LEVEL_KEYS, get_expected_key_location};
use super::moves::parse_move;
use super::notation::parse_notation_entry;
use super::parameter::parse_parameter_value;
use super::sections::{
    parse_board, parse_color, parse_define, parse_goals, parse_identifier, parse_setup, parse_state, parse_variable,
};
use super::spec::{BoardSpec, DefineSpec, Definition, GoalSpec, MisplacedKey, StateSpec};
use super::toml_document::parse_document;
use super::toml_value::{SpannedTable, SpannedValue};
use crate::base::diagnostic::{Diagnostic, Diagnostics, Result, Span};
use crate::lang::syntax::{Name, SourceText};

/// The errors in a file, by their effect on later checks.
#[derive(Default)]
struct ParseErrors {
    /// Errors in the keys that determine the state schema or the start. They make the definition unusable.
    fatal: Diagnostics,
    /// Errors after which the rest of the definition can still be checked.
    recoverable: Diagnostics,
}

impl Definition {
    /// Parses the puzzle file `text`. Diagnostics show `name` as the file name. Parameters may read word lists in
    /// `directory`; if it is `None`, they may read no files.
    pub fn parse(name: &str, text: &str, directory: Option<&Path>) -> Result<Self, Diagnostics> {
        let (definition, mut diagnostics) = Self::parse_with_recovery(name, text, directory)?;
        diagnostics.take_result()?;
        Ok(definition)
    }

    /// Like [`Self::parse`], but omits invalid entries and returns their errors with the definition. Fails only if an
    /// error prevents further checks.
    pub fn parse_with_recovery(
        name: &str,
        text: &str,
        directory: Option<&Path>,
    ) -> Result<(Self, Diagnostics), Diagnostics> {
        let file = SourceText::new(name, text.trim_start_matches('\u{feff}')).span;
        let document = parse_document(&file)?;
        let root = SpannedValue::new(&document, &file).require_table()?;

        let mut errors = ParseErrors::default();
        let mut has_unknown_keys = false;
        for error in root.find_unknown_keys(&TOP_LEVEL_KEYS, "at the top of the file") {
            errors.recoverable.add_diagnostic(error);
            has_unknown_keys = true;
        }
        let mut definition = build_definition(root, directory, &mut errors);
        decode_declared_states(&mut definition, &mut errors.fatal);
        if errors.fatal.0.is_empty()
            && let Some(input) = root.get("input").and_then(SpannedValue::as_table)
        {
            errors.fatal.record_error(definition.check_input_references(input));
        }
        let ParseErrors { fatal: mut diagnostics, recoverable } = errors;
        if diagnostics.0.is_empty() && recoverable.0.is_empty() {
            for error in definition.check_misplaced_keys() {
                diagnostics.add_diagnostic(error);
            }
            if definition.moves.is_empty() && diagnostics.0.is_empty() {
                diagnostics.add_diagnostic(report_missing_moves(root, &file));
            }
        }

        // An unknown key is usually a misspelled or misplaced one, whose absence would cause cascading errors.
        let is_usable = diagnostics.0.is_empty() && !has_unknown_keys;
        for error in recoverable.0 {
            diagnostics.add_diagnostic(error);
        }
        let sorted_diagnostics = diagnostics.take_result().err().unwrap_or_default();
        let diagnostics = sorted_diagnostics.map(|diagnostic| definition.add_misplaced_key_note(diagnostic));
        if is_usable { Ok((definition, diagnostics)) } else { Err(diagnostics) }
    }
}

/// Parses every top-level key of `root`. An invalid key or entry is recorded in `errors` and treated as absent.
fn build_definition(root: SpannedTable, directory: Option<&Path>, errors: &mut ParseErrors) -> Definition {
    let ParseErrors { fatal, recoverable } = errors;
    let params = parse_section(root, "params", fatal, |key, value| {
        Ok((parse_identifier(key)?, parse_parameter_value(value, directory)?))
    });
    let variables = parse_section(root, "vars", fatal, parse_variable);
    let defines = parse_section(root, "define", recoverable, parse_define);
    let parameter_names = params.iter().map(|(name, _)| name);
    let variable_names = variables.iter().map(|variable| &variable.name);
    let define_names = defines.iter().map(|define| &define.name);
    check_duplicate_names(parameter_names.chain(variable_names).chain(define_names), fatal);
    let defines: IndexMap<_, _> = defines.into_iter().map(|define| (define.name.text.clone(), define)).collect();

    // Without a start, the schema may be inferred from the goal.
    let goal_errors = if root.get("start").is_some() { &mut *recoverable } else { &mut *fatal };
    let goals = parse_key(root, "goal", goal_errors, parse_goals).unwrap_or_default();
    let parse_text = |value: SpannedValue| value.deserialize::<String>("text");
    Definition {
        name: parse_key(root, "name", recoverable, parse_text),
        about: parse_key(root, "about", recoverable, parse_text),
        start: parse_key(root, "start", fatal, parse_state),
        goals,
        setup: parse_key(root, "setup", fatal, parse_setup).unwrap_or_default(),
        legal: parse_key(root, "legal", recoverable, SpannedValue::parse_expression),
        board: match parse_key(root, "board", fatal, parse_board) {
            None if variables.is_empty() => Some(BoardSpec::default()),
            board => board,
        },
        params: params.into_iter().map(|(name, value)| (name.text.clone(), (name, value))).collect(),
        vars: variables.into_iter().map(|variable| (variable.name.text.clone(), variable)).collect(),
        moves: parse_section(root, "moves", recoverable, parse_move),
        input: parse_key(root, "input", fatal, parse_input).unwrap_or_default().into(),
        notation: parse_section(root, "notation", recoverable, parse_notation_entry),
        colors: parse_section(root, "colors", recoverable, parse_color),
        examples: parse_key(root, "examples", recoverable, |value| parse_examples(value, directory))
            .unwrap_or_default(),
        misplaced_keys: find_misplaced_keys(root),
        unparsed_define_names: find_unparsed_define_names(root, &defines),
        defines,
    }
}

/// Decodes the run lengths and the row separators in the start and the goals of `definition`.
fn decode_declared_states(definition: &mut Definition, errors: &mut Diagnostics) {
    let Definition { start, goals, input, vars, .. } = definition;
    let goal_states = goals.iter_mut().filter_map(|goal| match goal {
        GoalSpec::State(state) => Some(state),
        GoalSpec::When(_) => None,
    });
    for state in start.iter_mut().chain(goal_states) {
        if let StateSpec::Text(source) = state
            && let Some(decoded) = errors.record_error(input.pack_syntax.decode_rows(source.clone(), vars.keys()))
        {
            *source = decoded;
        }
    }
}

/// Parses the value of `key`. Returns `None` if the key is absent, or if it is invalid, which is recorded in `errors`.
fn parse_key<'a, T>(
    root: SpannedTable<'a>,
    key: &str,
    errors: &mut Diagnostics,
    parse_value: impl FnOnce(SpannedValue<'a>) -> Result<T>,
) -> Option<T> {
    errors.record_error(parse_value(root.get(key)?))
}

/// Returns the valid entries of the table `section_key`, and records the errors of the others in `errors`.
fn parse_section<T>(
    root: SpannedTable,
    section_key: &str,
    errors: &mut Diagnostics,
    parse_entry: impl Fn(&SourceText, SpannedValue) -> Result<T>,
) -> Vec<T> {
    let Some(section) = parse_key(root, section_key, errors, SpannedValue::require_table) else { return Vec::new() };
    section.iter_entries().filter_map(|(key, value)| errors.record_error(parse_entry(&key, value))).collect()
}

/// Iterates over the entries of the table `section_key`. Yields nothing if the key is absent or is not a table.
fn iter_section_entries<'a>(
    root: SpannedTable<'a>,
    section_key: &str,
) -> impl Iterator<Item = (SourceText, SpannedValue<'a>)> {
    root.get(section_key).and_then(SpannedValue::as_table).into_iter().flat_map(SpannedTable::iter_entries)
}

fn check_duplicate_names<'a>(names: impl Iterator<Item = &'a Name>, errors: &mut Diagnostics) {
    let mut seen_names = foldhash::HashSet::default();
    for name in names {
        if !seen_names.insert(&name.text) {
            errors.add_diagnostic(name.span.create_error(format!("`{}` is defined twice", name.text)));
        }
    }
}

fn find_misplaced_keys(root: SpannedTable) -> Vec<MisplacedKey> {
    let mut misplaced_keys = Vec::new();
    for section_key in ["vars", "define", "moves"] {
        for (key, value) in iter_section_entries(root, section_key) {
            if let Some(expected_location) = get_expected_key_location(&key.text) {
                let span = key.span.extend_to(&value.span());
                misplaced_keys.push(MisplacedKey { key: key.text, span, expected_location });
            }
        }
    }
    misplaced_keys
}

fn find_unparsed_define_names(root: SpannedTable, defines: &IndexMap<String, DefineSpec>) -> Vec<String> {
    let mut names = Vec::new();
    for (signature, _) in iter_section_entries(root, "define") {
        let name = signature.text.split('(').next().unwrap_or_default().trim();
        if !defines.contains_key(name) {
            names.push(name.into());
        }
    }
    names
}

fn report_missing_moves(root: SpannedTable, file: &Span) -> Diagnostic {
    let span = root.get("moves").map_or(file.with_range(0..0), SpannedValue::span);
    span.create_error("a puzzle needs at least one move").with_help("list them below a `[moves]` line")
}
