//! Textbook breadth-first search: a queue, and a hash map from each state, stored as a string, to its parent.
//!
//!     textbook magic-board GOAL | eight-puzzle START
//!
//! Prints the number of moves, then the moves.

use std::collections::{HashMap, VecDeque};

fn run_bfs(start: &str, goal: &str, expand: fn(&str) -> Vec<(char, String)>) -> Option<String> {
    let mut parents: HashMap<String, Option<(char, String)>> = HashMap::from([(start.to_string(), None)]);
    let mut queue = VecDeque::from([start.to_string()]);
    while let Some(state) = queue.pop_front() {
        if state == goal {
            let steps = std::iter::successors(parents[goal].as_ref(), |(_, parent)| parents[parent].as_ref());
            let names: Vec<char> = steps.map(|&(name, _)| name).collect();
            return Some(names.into_iter().rev().collect());
        }
        for (name, next) in expand(&state) {
            if !parents.contains_key(&next) {
                parents.insert(next.clone(), Some((name, state.clone())));
                queue.push_back(next);
            }
        }
    }
    None
}

/// The tiles are listed clockwise from the top left.
fn expand_magic_board(state: &str) -> Vec<(char, String)> {
    const MOVES: [(char, [usize; 8]); 3] =
        [('A', [7, 6, 5, 4, 3, 2, 1, 0]), ('B', [3, 0, 1, 2, 5, 6, 7, 4]), ('C', [0, 6, 1, 3, 4, 2, 5, 7])];
    let permute = |from: &[usize; 8]| from.iter().map(|&cell| char::from(state.as_bytes()[cell])).collect();
    MOVES.iter().map(|(name, from)| (*name, permute(from))).collect()
}

fn expand_eight_puzzle(state: &str) -> Vec<(char, String)> {
    let blank = state.find('x').expect("a blank");
    let mut moves = Vec::with_capacity(4);
    for (name, down, right) in [('u', -1, 0), ('d', 1, 0), ('l', 0, -1), ('r', 0, 1)] {
        let (row, col) = (blank as i32 / 3 + down, blank as i32 % 3 + right);
        if (0..3).contains(&row) && (0..3).contains(&col) {
            let mut tiles = state.as_bytes().to_vec();
            tiles.swap(blank, (3 * row + col) as usize);
            moves.push((name, String::from_utf8(tiles).expect("ASCII tiles")));
        }
    }
    moves
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).map(|arg| arg.replace(' ', "")).collect();
    let solution = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["magic-board", goal] => run_bfs("12345678", goal, expand_magic_board),
        ["eight-puzzle", start] => run_bfs(start, "12345678x", expand_eight_puzzle),
        _ => panic!("invalid arguments {args:?}; see the top of textbook.rs"),
    };
    match solution {
        Some(moves) => println!("{}\n{moves}", moves.len()),
        None => println!("Not Found"),
    }
}
