//! Converts the definition of a twisty puzzle, from twsearch or cubing.js, into a puzzle file.
//!
//! Both formats have orbits of pieces that moves permute and reorient. A piece with `k` orientations becomes `k` cells,
//! its stickers, so that every move is a permutation of cells.

mod convert;
#[cfg(test)]
mod fuzz;
mod kpuzzle;
mod selection;
mod twisty_puzzle;
mod tws;
mod write;

pub use convert::to_puzzle_file;
