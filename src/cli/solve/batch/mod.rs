//! `solve --starts`, `--goals` and `--cases`

mod command;
mod entry;
mod reader;

pub use command::solve_batch;
pub use entry::BatchKind;
