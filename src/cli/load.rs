//! Builds the instance, the overrides, the limits and the solver that the arguments specify.

use super::args::{CommonArgs, LoadArgs};
use super::input::{STDIN_PATH, read_argument, read_input, read_puzzle, read_source_text};
use crate::base::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::lang::definition::{Definition, GoalSpec, Overrides, ParameterOverride, StateSpec};
use crate::lang::hir::Expr;
use crate::lang::instance::Instance;
use crate::lang::pack::{SelectedLevel, select_level};
use crate::lang::syntax::{self, SourceText};
use crate::solver::TableCache;
use crate::solver::session::Solver;

/// An instance with the inputs that it was built from.
pub struct LoadedPuzzle {
    pub definition: Definition,
    pub overrides: Overrides,
    pub instance: Instance,
    /// The title of the start in its pack.
    pub title: Option<String>,
}

impl LoadArgs {
    pub fn read_definition(&self) -> Result<Definition, Diagnostics> {
        let source = read_puzzle(&self.puzzle)?;
        Definition::parse(&source.name, &source.text, source.directory)
    }

    pub fn load_puzzle(&self, monitor: &ResourceMonitor) -> Result<LoadedPuzzle, Diagnostics> {
        let definition = self.read_definition()?;
        let SelectedLevel { overrides, title } = select_level(&definition, &self.common.read_overrides()?, monitor)?;
        let instance = match &self.scramble {
            Some(moves) => {
                Instance::from_scramble(&definition, &overrides, &read_argument("--scramble", moves)?, monitor)?
            }
            None => Instance::new(&definition, &overrides, monitor)?,
        };
        Ok(LoadedPuzzle { definition, overrides, instance, title })
    }
}

impl CommonArgs {
    pub fn create_solver(&self) -> Solver {
        Solver::with_cache(if self.no_cache { TableCache::default() } else { TableCache::from_user_directory() })
    }

    pub fn limits(&self) -> Limits {
        Limits { threads: self.threads, memory: self.memory, timeout: self.timeout }
    }

    pub fn read_overrides(&self) -> Result<Overrides> {
        if self.start.iter().chain(&self.goal).filter(|text| *text == STDIN_PATH).count() > 1 {
            return Err(Diagnostic::new("only one state can come from standard input"));
        }
        let start = match (&self.start, &self.start_file) {
            (Some(text), _) => Some(StateSpec::Text(read_argument("--start", text)?)),
            (None, Some(path)) => Some(StateSpec::Text(read_source_text(path)?)),
            (None, None) => None,
        };
        let mut goals = Vec::new();
        for text in &self.goal {
            goals.push(GoalSpec::State(StateSpec::Text(read_argument("--goal", text)?)));
        }
        for path in &self.goal_file {
            goals.push(GoalSpec::State(StateSpec::Text(read_source_text(path)?)));
        }
        for text in &self.goal_when {
            goals.push(GoalSpec::When(syntax::parse_expression(&SourceText::new("--goal-when", text))?));
        }
        let mut parameters = Vec::new();
        for argument in &self.set {
            parameters.push(ParameterOverride::from_argument_with_reader(argument, read_input)?);
        }
        Ok(Overrides { start, level: self.level.map(usize::from), goals, parameters })
    }
}

/// Parses and resolves `text`, the value of `flag`, in the scope of `instance`. Returns `None` if `text` is `None`.
pub fn resolve_flag_expression(
    flag: &str,
    text: Option<&str>,
    instance: &Instance,
    definition: &Definition,
    overrides: &Overrides,
    monitor: &ResourceMonitor,
) -> Result<Option<Expr>> {
    let Some(text) = text else { return Ok(None) };
    let expression = syntax::parse_expression(&SourceText::new(flag, text))?;
    instance.resolve_expression(definition, overrides, &expression, monitor).map(Some)
}
