//! The command line: parses arguments, reads standard input, and prints results as text or JSON.

mod apply;
mod args;
mod cache;
mod check;
mod completions;
mod console;
mod dispatch;
mod explain;
mod explore;
mod generate;
mod help;
mod import;
mod import_command;
mod input;
mod list;
mod load;
mod logger;
mod monitor;
mod new;
mod output_file;
mod play;
mod render;
mod run_state;
mod schema;
mod signals;
mod solve;
mod status;
mod terminal;
mod watchdog;

pub use dispatch::run;
pub use help::attach_help;
