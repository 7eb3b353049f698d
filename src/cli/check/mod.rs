//! `minsteps check`

mod command;
mod diagrams;

pub use command::run;
