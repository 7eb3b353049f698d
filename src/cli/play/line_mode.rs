//! Plays without a terminal: each line of standard input is a command or a move list.

use std::io::{self, BufRead, BufReader};

use serde_json::json;

use super::game::Game;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::Limits;
use crate::base::text::{escape_control, truncate};
use crate::base::unicode::DecodingReader;
use crate::cli::console::Console;
use crate::cli::monitor::create_monitor;
use crate::cli::run_state;
use crate::cli::status::{CommandResult, ExitStatus};
use crate::lang::interpreter::replay::ReplayError;
use crate::lang::syntax::SourceText;

const COMMAND_NAMES: [&str; 4] = ["undo", "restart", "hint", "quit"];

pub fn run(game: &mut Game, limits: Limits, console: &mut Console) -> CommandResult {
    print_position(game, console)?;
    let mut lines = BufReader::new(DecodingReader::new(io::stdin())).lines();
    let mut exit_status = ExitStatus::Success;
    loop {
        console.flush()?;
        let Some(line) = lines.next() else { break };
        let line = line.map_err(|error| Diagnostic::new(format!("cannot read a move: {error}")))?;
        let line = line.trim();
        if line.is_empty() {
            continue;
        }
        run_state::start_timer();
        // A legal move takes precedence over a command of the same name.
        let is_move = game.legal_moves().iter().any(|legal_move| legal_move.name == line);
        match line {
            "quit" if !is_move => break,
            "undo" if !is_move => game.undo_move()?,
            "restart" if !is_move => game.restart()?,
            "hint" | "?" if !is_move => {
                print_hint(game, limits, console)?;
                continue;
            }
            _ => {
                let moves = SourceText::new("<stdin>", line);
                if let Err(error) = game.play_move_list(&moves) {
                    let error = describe_replay_error(error, &moves, game);
                    if error.get_limit().is_some() {
                        return Err(error.into());
                    }
                    exit_status = ExitStatus::Negative;
                    console.report_errors(error.into())?;
                    run_state::stop_timer();
                    continue;
                }
            }
        }
        print_position(game, console)?;
    }
    Ok(exit_status)
}

/// Converts the `error` from playing `line` to a diagnostic.
///
/// If move names need no separator, the parser reports a single unknown character. The word around it may be meant as a
/// command, so the message quotes the entire word.
fn describe_replay_error(error: ReplayError, line: &SourceText, game: &Game) -> Diagnostic {
    let ReplayError::Invalid(error) = error else { return error.into_diagnostic() };
    let word = line.text.as_str();
    let Some(span) = error.span().filter(|span| line.span.contains(span)) else { return error };
    if span.text() == word || !word.chars().all(char::is_alphabetic) {
        return error;
    }
    // After a valid prefix, the position of the first unknown move is the more useful span.
    let span = if span.start() == 0 { &line.span } else { span };
    span.create_error(format!("`{word}` is neither a command nor a sequence of moves"))
        .with_note(format!("legal moves: {}", truncate(&format_legal_moves(game))))
        .with_help(format!("the commands are {}", COMMAND_NAMES.join(", ")))
        .with_suggestion(word, COMMAND_NAMES)
}

fn print_hint(game: &mut Game, limits: Limits, console: &mut Console) -> CommandResult<()> {
    let hint = game.find_hint(&create_monitor(limits))?;
    if console.is_json() {
        console.write_json(
            &json!({"hint": hint.next_move.as_deref(), "cost_left": hint.goal_distance, "message": hint.message}),
        )?;
    } else {
        console.write_line(escape_control(&hint.message))?;
    }
    Ok(())
}

fn print_position(game: &Game, console: &mut Console) -> io::Result<()> {
    if console.is_json() {
        return console.write_json(&json!({
            "state": game.instance().schema().format_state(game.state()),
            "cost": game.total_cost(),
            "goal": game.is_goal(),
            "legal": collect_legal_move_names(game),
        }));
    }
    let picture = console.create_renderer(game.instance()).render_state(game.state(), game.previous_state());
    let legal_moves = format_legal_moves(game);
    console.write_line(format!("{picture}\n{}\nlegal moves: {}\n", game.format_status(), escape_control(&legal_moves)))
}

fn format_legal_moves(game: &Game) -> String {
    let names = collect_legal_move_names(game);
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

fn collect_legal_move_names<'a>(game: &'a Game) -> Vec<&'a str> {
    game.legal_moves().iter().map(|legal_move| legal_move.name.as_str()).collect()
}
