//! Verifies one entry of `[[examples]]`.

use ecow::EcoString;

use crate::base::cost::Cost;
use crate::base::diagnostic::Result;
use crate::base::limits::Limit;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::{pluralize, truncate};
use crate::lang::definition::{Example, ExpectedMoves};
use crate::lang::instance::Instance;
use crate::lang::syntax::SourceText;
use crate::solver::explore::ExploreOptions;
use crate::solver::session::Solver;
use crate::solver::solve::{Outcome, SolveOptions};

pub enum ExampleOutcome {
    Passed,
    /// `expected` is a noun phrase, and `actual` a clause.
    Mismatch {
        expected: String,
        actual: String,
    },
    LimitExceeded(Limit),
}

/// Verifies the claims of `example`. `instance` must have been loaded with the overrides of `example`.
pub fn verify_example(
    example: &Example,
    instance: &Instance,
    solver: &mut Solver,
    monitor: &ResourceMonitor,
) -> Result<ExampleOutcome> {
    if let Some(expected_count) = example.states {
        let exploration = solver.explore(instance, &ExploreOptions::default(), monitor)?;
        if let Some(limit) = exploration.limit {
            return Ok(ExampleOutcome::LimitExceeded(limit));
        }
        let state_count: u64 = exploration.layer_sizes.iter().sum();
        if state_count != expected_count {
            let expected = format!("{expected_count} states");
            return Ok(ExampleOutcome::Mismatch { expected, actual: format!("there are {state_count}") });
        }
    }
    let expects_solution = example.cost.is_some() || example.moves.is_some() || example.solvable == Some(true);
    if !expects_solution && example.solvable.is_none() {
        return Ok(ExampleOutcome::Passed);
    }
    let monitor = monitor.create_child();
    let solution = match solver.solve(instance, SolveOptions::default(), &monitor)?.outcome {
        Outcome::Solved(solution) => solution,
        Outcome::Unsolvable { reason } if expects_solution => {
            return Ok(ExampleOutcome::Mismatch { expected: "a solution".into(), actual: reason });
        }
        Outcome::Unsolvable { .. } => return Ok(ExampleOutcome::Passed),
        Outcome::Limit { limit, .. } => return Ok(ExampleOutcome::LimitExceeded(limit)),
    };
    let move_names = match solution.extract_move_names() {
        Ok(move_names) => move_names,
        Err(error) => return Ok(ExampleOutcome::LimitExceeded(error.into_limit()?)),
    };
    let cost = solution.cost();
    let move_text = move_names.join(instance.rules.get_move_separator(&move_names));
    let matches_text = |text: &str| {
        remove_separators(text) == remove_separators(&move_text)
            || expand_sequence(text, instance, &monitor).is_some_and(|names| names == move_names)
    };
    let unmet_expectation = find_unmet_expectation(example, cost, &move_names, matches_text);
    monitor.check_interruption()?;
    let Some(expected) = unmet_expectation else {
        return Ok(ExampleOutcome::Passed);
    };
    let actual = format!("the best solution is `{}`, at a cost of {cost}", truncate(&move_text));
    Ok(ExampleOutcome::Mismatch { expected, actual })
}

/// Describes the first claim of `example` that the optimal solution contradicts.
///
/// `matches_text` tests whether a move sequence denotes `move_names`.
fn find_unmet_expectation(
    example: &Example,
    cost: Cost,
    move_names: &[EcoString],
    matches_text: impl Fn(&str) -> bool,
) -> Option<String> {
    if example.solvable == Some(false) {
        return Some("no solution".into());
    }
    if let Some(expected_cost) = example.cost
        && expected_cost != cost
    {
        return Some(format!("a cost of {expected_cost}"));
    }
    match example.moves.as_ref()? {
        ExpectedMoves::Text(text) if !matches_text(text) => Some(format!("`{text}`")),
        ExpectedMoves::Names(names)
            if !names.iter().map(String::as_str).eq(move_names.iter().map(EcoString::as_str)) =>
        {
            Some(format!("`{}`", names.join(", ")))
        }
        &ExpectedMoves::Count(count) if count != move_names.len() as u64 => Some(pluralize(count as usize, "move")),
        _ => None,
    }
}

/// Returns the names of the moves that `sequence` plays from the start, or `None` if it cannot be played.
fn expand_sequence(sequence: &str, instance: &Instance, monitor: &ResourceMonitor) -> Option<Vec<EcoString>> {
    let start = instance.start.clone()?;
    let mut names = Vec::new();
    let source = SourceText::new("moves", sequence);
    instance.replay_moves(start, &source, monitor, |played_move| names.push(played_move.name.clone())).ok()?;
    Some(names)
}

fn remove_separators(moves: &str) -> String {
    moves.replace(|character: char| character.is_whitespace() || character == ',', "")
}
