//! Loads the puzzle, and chooses between key input on a terminal and line input.

use std::io::{self, IsTerminal};

use super::game::Game;
use super::{key_mode, line_mode};
use crate::cli::args::LoadArgs;
use crate::cli::console::Console;
use crate::cli::monitor::create_monitor;
use crate::cli::status::CommandResult;
use crate::cli::{run_state, terminal};

pub fn run(args: &LoadArgs, console: &mut Console) -> CommandResult {
    let limits = args.common.limits();
    let instance = args.load_puzzle(&create_monitor(limits))?.instance;
    let mut game = Game::new(&instance, args.common.create_solver(), limits)?;
    if console.is_terminal() && io::stdin().is_terminal() && !console.is_json() && terminal::supports_escape_codes() {
        run_state::stop_timer();
        key_mode::run(&mut game, limits, &console.create_renderer(&instance))
    } else {
        line_mode::run(&mut game, limits, console)
    }
}
