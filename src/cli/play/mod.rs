//! `minsteps play`

mod command;
mod game;
mod key_mode;
mod line_mode;

pub use command::run;
