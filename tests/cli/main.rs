//! Runs the program as its users do. There is a module for each command and for each chapter of the format.

mod answers;
mod apply;
mod bad_files;
mod batch;
mod cache;
mod check;
mod docs;
mod explain;
mod explore;
mod expressions;
mod generate;
mod import;
mod informed;
mod keys;
mod limits;
mod list;
mod pictures;
mod play;
mod proofs;
mod robustness;
mod run;
mod solve;
mod statements;
mod states;
mod tools;
mod warnings;
