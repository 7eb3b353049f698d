//! `minsteps solve`

mod batch;
mod command;
mod print;
mod progress;
mod request;

pub use command::run;
pub use progress::format_forced_exit_json;
