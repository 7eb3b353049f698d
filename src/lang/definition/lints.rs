//! Checks on a whole [`Definition`]: unused names, misplaced keys and cascading errors.

use foldhash::HashSet;

use super::keys::get_expected_key_location;
use super::spec::{BoardSize, Definition, Effect, GoalSpec, NotationSpec, StateSpec};
use crate::base::diagnostic::Diagnostic;
use crate::lang::syntax::{Block, Body, Expr, Name, TemplateSegment};

impl Definition {
    /// Returns an error for each unused parameter or definition that has the name of a top-level or `[board]` key.
    /// Such an entry was probably written below the wrong table header.
    pub(super) fn check_misplaced_keys(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for (name, section) in self.iter_declared_names() {
            if section != "vars"
                && let Some(location) = get_expected_key_location(&name.text)
                && !self.collect_used_names().contains(&name.text)
            {
                let message = format!("`{}` is declared in `[{section}]`, where nothing uses it", name.text);
                let help = format!("if it is meant as the key, move it {location}");
                errors.push(name.span.create_error(message).with_help(help));
            }
        }
        errors
    }

    /// Adds a note to `diagnostic` if it points into an entry that may be a misplaced key, such as `goal` in `[moves]`.
    pub(crate) fn add_misplaced_key_note(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Some(span) = diagnostic.span() else { return diagnostic };
        let Some(entry) = self.misplaced_keys.iter().find(|entry| entry.span.contains(span)) else { return diagnostic };
        diagnostic.with_note(format!("if this is the puzzle's `{}`, move it {}", entry.key, entry.expected_location))
    }

    /// Returns true if the span of `diagnostic` is a reference to an entry of `[define]` that failed to parse.
    pub(crate) fn is_cascading_error(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.span().is_some_and(|span| self.unparsed_define_names.iter().any(|name| name == span.text()))
    }

    /// Returns a warning for each parameter, variable or definition whose name occurs in no expression or statement.
    pub(crate) fn lint_unused_names(&self) -> Vec<Diagnostic> {
        let used_names = self.collect_used_names();
        let mut warnings = Vec::new();
        for (name, section) in self.iter_declared_names() {
            if !used_names.contains(&name.text) {
                let help = format!("remove it from `[{section}]`, unless a rule was meant to use it");
                warnings.push(name.span.create_warning(format!("nothing uses `{}`", name.text)).with_help(help));
            }
        }
        warnings
    }

    /// Iterates over the declared names, each with the key of the table that declares it.
    fn iter_declared_names(&self) -> impl Iterator<Item = (&Name, &'static str)> {
        let parameters = self.params.values().map(|(name, _)| (name, "params"));
        let variables = self.vars.values().map(|variable| (&variable.name, "vars"));
        let defines = self.defines.values().map(|define| (&define.name, "define"));
        parameters.chain(variables).chain(defines)
    }

    /// Returns every name that is read, called or assigned anywhere in the file. Scopes are ignored.
    pub(crate) fn collect_used_names(&self) -> HashSet<String> {
        let mut names = HashSet::default();
        let mut insert_name = |name: &Name| {
            names.insert(name.text.clone());
        };
        for expression in self.collect_root_expressions() {
            expression.visit_names(&mut insert_name);
        }
        for statement in self.collect_root_blocks().into_iter().flatten() {
            statement.visit_names(&mut insert_name);
        }
        names
    }

    /// Returns the expressions that are not nested in another expression or in a statement.
    fn collect_root_expressions(&self) -> Vec<&Expr> {
        let mut expressions: Vec<&Expr> = self.legal.iter().collect();
        let example_goals = self.examples.iter().flat_map(|example| &example.overrides.goals);
        for goal in self.goals.iter().chain(example_goals) {
            if let GoalSpec::When(expression) | GoalSpec::State(StateSpec::Cells(expression)) = goal {
                expressions.push(expression);
            }
        }
        let example_starts = self.examples.iter().flat_map(|example| &example.overrides.start);
        for start in self.start.iter().chain(example_starts) {
            if let StateSpec::Cells(list) = start {
                expressions.push(list);
            }
        }
        if let Some(board) = &self.board {
            expressions.extend(&board.symbols);
            expressions.extend(&board.alike);
            if let BoardSize::Grid { rows, cols } = &board.size {
                expressions.extend(rows);
                expressions.push(cols);
            }
        }
        for variable in self.vars.values() {
            expressions.extend(&variable.len);
            expressions.push(&variable.values);
        }
        for define in self.defines.values() {
            if let Body::Expression(expression) = &define.body {
                expressions.push(expression);
            }
        }
        for condition in &self.input.conditions {
            expressions.push(&condition.when);
            expressions.extend(condition.message.iter().filter_map(TemplateSegment::as_interpolation));
        }
        for move_spec in self.moves.iter().chain(self.notation.iter().filter_map(NotationSpec::as_permutation)) {
            expressions.extend(move_spec.name.iter().filter_map(TemplateSegment::as_interpolation));
            expressions.extend(&move_spec.when);
            expressions.extend(&move_spec.cost);
            match &move_spec.effect {
                Effect::Perm(list) | Effect::Cycles(list) => expressions.push(list),
                Effect::Swap(first, second) => expressions.extend([first, second]),
                Effect::Rule(_) => {}
            }
        }
        expressions
    }

    /// Returns the bodies of `setup`, of the procedures and of the rules.
    fn collect_root_blocks(&self) -> Vec<&Block> {
        let mut blocks = vec![&self.setup];
        for define in self.defines.values() {
            if let Body::Statements(block) = &define.body {
                blocks.push(block);
            }
        }
        for move_spec in &self.moves {
            if let Effect::Rule(block) = &move_spec.effect {
                blocks.push(block);
            }
        }
        blocks
    }
}
