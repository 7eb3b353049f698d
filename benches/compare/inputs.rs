//! Input files and pseudorandom instances. The seed is fixed, so they are the same in every run.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use fastrand::Rng;

pub fn create_rng() -> Rng {
    Rng::with_seed(1)
}

/// Writes `text` to the scratch file `name`, and returns its shell-quoted path.
pub fn write_file(name: &str, text: &str) -> String {
    let path = get_scratch_path(name);
    std::fs::write(&path, text).expect("the scratch directory is writable");
    quote_for_shell(&path)
}

/// Writes `line_count` results of `generate_line` to the scratch file `name`, and returns its shell-quoted path.
///
/// The lines are streamed, because child processes inherit the peak memory of this one.
pub fn write_random_lines(name: &str, line_count: usize, mut generate_line: impl FnMut(&mut Rng) -> String) -> String {
    let path = get_scratch_path(name);
    let mut writer = BufWriter::new(File::create(&path).expect("the scratch directory is writable"));
    let mut rng = create_rng();
    for _ in 0..line_count {
        writeln!(writer, "{}", generate_line(&mut rng)).expect("the scratch file is writable");
    }
    writer.flush().expect("the scratch file is writable");
    quote_for_shell(&path)
}

/// Returns the path of `name` in the scratch directory, which it creates if necessary.
pub fn get_scratch_path(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(directory).expect("the scratch directory can be created");
    directory.join(name)
}

/// Creates the directory `path`, after removing any existing one with its contents.
pub fn create_empty_directory(path: &Path) {
    if path.exists() {
        std::fs::remove_dir_all(path).expect("the scratch directory is writable");
    }
    std::fs::create_dir(path).expect("the scratch directory is writable");
}

pub fn quote_for_shell(text: impl AsRef<Path>) -> String {
    shlex::try_quote(&text.as_ref().to_string_lossy()).expect("the text has no NUL byte").into()
}

pub fn join_numbers(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

/// Returns `numbers` in random order, separated by spaces.
pub fn generate_permutation(numbers: impl Iterator<Item = usize>, rng: &mut Rng) -> String {
    join_numbers(shuffle(numbers, rng))
}

fn shuffle(numbers: impl Iterator<Item = usize>, rng: &mut Rng) -> Vec<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    rng.shuffle(&mut numbers);
    numbers
}

/// Returns a fifteen-puzzle that is solvable for the goal `0 1 ... 15`, where 0 is the blank.
pub fn generate_fifteen_puzzle(rng: &mut Rng) -> String {
    loop {
        let tiles = shuffle(0..16, rng);
        let inversion_count: usize =
            (0..16).map(|index| tiles[..index].iter().filter(|&&tile| tile > tiles[index]).count()).sum();
        let blank = tiles.iter().position(|&tile| tile == 0).expect("0 is one of the tiles");
        if (inversion_count + blank / 4 + blank % 4).is_multiple_of(2) {
            return join_numbers(tiles);
        }
    }
}

/// Returns `turn_count` face turns of a Rubik's cube. Consecutive turns have different axes.
pub fn generate_scramble(turn_count: usize, rng: &mut Rng) -> String {
    const FACES_BY_AXIS: [[&str; 2]; 3] = [["U", "D"], ["R", "L"], ["F", "B"]];
    const SUFFIXES: [&str; 3] = ["", "2", "'"];
    let mut axis = 0;
    let mut turns = Vec::new();
    for _ in 0..turn_count {
        axis = (axis + rng.usize(1..3)) % 3;
        let face = FACES_BY_AXIS[axis][rng.usize(..2)];
        turns.push(format!("{face}{}", SUFFIXES[rng.usize(..3)]));
    }
    turns.join(" ")
}
