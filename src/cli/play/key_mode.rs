//! Plays on a terminal in raw mode. Typing filters the legal moves, and a complete, unambiguous name plays its move.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::Print;
use crossterm::{cursor, queue, terminal};
use unicode_width::UnicodeWidthStr;

use super::game::Game;
use crate::base::limits::Limits;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::escape_control;
use crate::cli::render::TerminalRenderer;
use crate::cli::signals;
use crate::cli::status::{CommandResult, ExitStatus};
use crate::cli::terminal::RawModeGuard;

const HELP: &str = "arrows or type a move | Tab next | Enter play | Backspace undo | ? hint | Home restart | Esc quit";
const ARROW_KEYS: [(&str, KeyCode); 4] =
    [("up", KeyCode::Up), ("down", KeyCode::Down), ("left", KeyCode::Left), ("right", KeyCode::Right)];

#[derive(Default)]
struct Prompt {
    input: String,
    /// The move that Enter plays, as an index into the moves that match `input`.
    selected_index: usize,
    message: String,
}

impl Prompt {
    fn from_input(input: String) -> Self {
        Self { input, ..Self::default() }
    }

    /// Advances the selection by `offset`, modulo `match_count`, and clears the message.
    fn advance_selection(self, offset: usize, match_count: usize) -> Self {
        Self { selected_index: (self.selected_index + offset) % match_count.max(1), ..Self::from_input(self.input) }
    }
}

pub fn run(game: &mut Game, limits: Limits, renderer: &TerminalRenderer) -> CommandResult {
    signals::handle_quit_signal();
    let _raw_mode = RawModeGuard::new()?;
    let mut prompt = Prompt::default();
    loop {
        draw_screen(game, &prompt, renderer)?;
        let Some(KeyEvent { code, modifiers, .. }) = get_key_press(event::read()?) else { continue };
        if is_control_key(code, modifiers) {
            if modifiers.contains(KeyModifiers::CONTROL) && matches!(code, KeyCode::Char('c' | 'd')) {
                return Ok(ExitStatus::Success);
            }
            continue;
        }
        match handle_key(code, prompt, game, limits, renderer)? {
            ControlFlow::Continue(next_prompt) => prompt = next_prompt,
            ControlFlow::Break(()) => return Ok(ExitStatus::Success),
        }
    }
}

/// Returns the prompt after `key`, or `Break` if `key` quits the game.
fn handle_key(
    key: KeyCode,
    mut prompt: Prompt,
    game: &mut Game,
    limits: Limits,
    renderer: &TerminalRenderer,
) -> CommandResult<ControlFlow<(), Prompt>> {
    let matches = find_matching_moves(game, &prompt.input);
    // Modulo the number of matches, this offset is -1.
    let backward_offset = matches.len().saturating_sub(1);
    let mut next_prompt = Prompt::default();
    match key {
        KeyCode::Esc if prompt.input.is_empty() => return Ok(ControlFlow::Break(())),
        KeyCode::Backspace if prompt.input.is_empty() => game.undo_move()?,
        KeyCode::Backspace => {
            prompt.input.pop();
            next_prompt = Prompt::from_input(prompt.input);
        }
        KeyCode::Home => game.restart()?,
        KeyCode::Enter => {
            if let Some(&move_index) = matches.get(prompt.selected_index) {
                game.play_move(move_index)?;
            }
        }
        KeyCode::Tab => next_prompt = prompt.advance_selection(1, matches.len()),
        KeyCode::BackTab => next_prompt = prompt.advance_selection(backward_offset, matches.len()),
        KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right => {
            if let Some(move_index) = find_move_for_arrow(key, game, &matches) {
                game.play_move(move_index)?;
            } else {
                // Arrow keys change the selection only if no legal move is named after a direction.
                let offset = match key {
                    _ if has_directional_move(game) => 0,
                    KeyCode::Down | KeyCode::Right => 1,
                    _ => backward_offset,
                };
                next_prompt = prompt.advance_selection(offset, matches.len());
            }
        }
        KeyCode::Char(character) => {
            let input = format!("{}{character}", prompt.input);
            match find_matching_moves(game, &input)[..] {
                [] if character == '?' => next_prompt = search_for_hint(game, limits, renderer)?,
                [] if input == "q" => return Ok(ControlFlow::Break(())),
                [] => next_prompt = Prompt { message: format!("no legal move begins with `{input}`"), ..prompt },
                [move_index] if game.legal_moves()[move_index].name.chars().count() == input.chars().count() => {
                    game.play_move(move_index)?
                }
                _ => next_prompt = Prompt::from_input(input),
            }
        }
        _ => {}
    }
    Ok(ControlFlow::Continue(next_prompt))
}

/// Returns true if a modifier other than Shift is held. Windows reports a character typed with AltGr as Ctrl-Alt.
fn is_control_key(key: KeyCode, modifiers: KeyModifiers) -> bool {
    let is_alt_graph = cfg!(windows)
        && modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT)
        && matches!(key, KeyCode::Char(character) if !character.is_ascii_alphanumeric());
    !is_alt_graph && !modifiers.difference(KeyModifiers::SHIFT).is_empty()
}

fn get_key_press(event: Event) -> Option<KeyEvent> {
    match event {
        Event::Key(key_event) if key_event.kind != KeyEventKind::Release => Some(key_event),
        _ => None,
    }
}

/// Consumes one pending event, if any. Returns true if it is a key press, or if the terminal has failed.
fn poll_key_press() -> bool {
    if let Ok(false) = event::poll(Duration::ZERO) {
        return false;
    }
    event::read().map_or(true, |event| get_key_press(event).is_some())
}

/// Searches until there is a result or a key is pressed. Returns a prompt in which the suggested move is selected.
fn search_for_hint(game: &mut Game, limits: Limits, renderer: &TerminalRenderer) -> CommandResult<Prompt> {
    draw_screen(game, &Prompt { message: "searching; any key stops".into(), ..Prompt::default() }, renderer)?;
    let cancel_on_key_press = |_| if poll_key_press() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let hint = game.find_hint(&ResourceMonitor::new(limits, Some(&cancel_on_key_press)))?;
    let move_index = game.legal_moves().iter().position(|legal_move| Some(&legal_move.name) == hint.next_move.as_ref());
    Ok(Prompt { input: String::new(), selected_index: move_index.unwrap_or(0), message: hint.message })
}

/// Returns the indices of the legal moves whose names start with `prefix`. Ignores case if there is no exact match.
fn find_matching_moves(game: &Game, prefix: &str) -> Vec<usize> {
    let moves = game.legal_moves();
    let exact_matches: Vec<_> = (0..moves.len()).filter(|&index| moves[index].name.starts_with(prefix)).collect();
    if !exact_matches.is_empty() {
        return exact_matches;
    }
    let prefix = prefix.to_lowercase();
    (0..moves.len()).filter(|&index| moves[index].name.as_str().to_lowercase().starts_with(&prefix)).collect()
}

/// Returns the arrow key for the move called `name`.
///
/// The name must contain a direction as a word, or be the initial of a direction while all legal moves are.
fn get_arrow_key(name: &str, game: &Game) -> Option<KeyCode> {
    for word in name.split(|character: char| !character.is_alphabetic()) {
        if let Some(&(_, key)) = ARROW_KEYS.iter().find(|(direction, _)| word.eq_ignore_ascii_case(direction)) {
            return Some(key);
        }
    }
    let find_by_initial =
        |name: &str| ARROW_KEYS.into_iter().find(|(direction, _)| name.eq_ignore_ascii_case(&direction[..1]));
    let (_, key) = find_by_initial(name)?;
    game.legal_moves().iter().all(|legal_move| find_by_initial(&legal_move.name).is_some()).then_some(key)
}

fn has_directional_move(game: &Game) -> bool {
    game.legal_moves().iter().any(|legal_move| get_arrow_key(&legal_move.name, game).is_some())
}

/// Returns the move in `move_indices` for `arrow_key`. Among several, returns the first with the fewest words.
fn find_move_for_arrow(arrow_key: KeyCode, game: &Game, move_indices: &[usize]) -> Option<usize> {
    let moves = game.legal_moves();
    move_indices
        .iter()
        .copied()
        .filter(|&index| get_arrow_key(&moves[index].name, game) == Some(arrow_key))
        .min_by_key(|&index| moves[index].name.split(' ').count())
}

/// Formats the moves that match the input, with the selected one in brackets.
fn format_move_menu(game: &Game, prompt: &Prompt) -> String {
    const MAX_ROWS: usize = 3;
    const DEFAULT_COLUMNS: u16 = 80;
    const MIN_COLUMNS: u16 = 20;
    /// A longer menu scrolls with the selection, in steps of `SCROLL_STEP` moves.
    const MAX_UNSCROLLED_MOVES: usize = 24;
    const SCROLL_STEP: usize = 8;

    let matches = find_matching_moves(game, &prompt.input);
    if matches.is_empty() {
        return "no legal move".into();
    }
    let column_count = terminal::size().map_or(DEFAULT_COLUMNS, |(columns, _)| columns).max(MIN_COLUMNS);
    let max_width = MAX_ROWS * usize::from(column_count);
    let first_index =
        if matches.len() > MAX_UNSCROLLED_MOVES { prompt.selected_index / SCROLL_STEP * SCROLL_STEP } else { 0 };
    let mut menu = String::new();
    for (index, &move_index) in matches.iter().enumerate().skip(first_index) {
        if menu.width() > max_width && index > prompt.selected_index {
            menu += &format!("and {} more", matches.len() - index);
            break;
        }
        let name = escape_control(&game.legal_moves()[move_index].name);
        menu += &if index == prompt.selected_index { format!("[{name}] ") } else { format!(" {name}  ") };
    }
    menu
}

fn draw_screen(game: &Game, prompt: &Prompt, renderer: &TerminalRenderer) -> io::Result<()> {
    let screen = format!(
        "{}\n\n{}\n{}\n\n{HELP}\n{}\n> {}",
        renderer.render_state(game.state(), game.previous_state()),
        game.format_status(),
        format_move_menu(game, prompt),
        escape_control(&prompt.message),
        escape_control(&prompt.input)
    );
    let mut buffer = Vec::new();
    queue!(
        buffer,
        cursor::MoveTo(0, 0),
        terminal::Clear(terminal::ClearType::All),
        Print(screen.replace('\n', "\r\n"))
    )?;
    io::stdout().write_all(&buffer)?;
    io::stdout().flush()
}
