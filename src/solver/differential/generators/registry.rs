//! The list of generators, and the mapping from seeds to generators.

use super::{blocks, grids, guarded, large, permutations, random_program, variables};
use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

#[derive(Clone, Copy)]
pub struct PuzzleGenerator {
    /// Identifies the generator in `MINSTEPS_STYLE` and in the coverage statistics.
    pub name: &'static str,
    generate: fn(&TestRng) -> PuzzleBuilder,
}

impl PuzzleGenerator {
    const fn new(name: &'static str, generate: fn(&TestRng) -> PuzzleBuilder) -> Self {
        Self { name, generate }
    }

    /// Returns a puzzle that has no goal, and may have move costs.
    pub fn generate_puzzle(self, rng: &TestRng) -> PuzzleBuilder {
        let mut builder = (self.generate)(rng);
        builder.add_random_costs(rng);
        builder
    }
}

pub const GUARDED_GENERATORS: [PuzzleGenerator; 2] = [
    PuzzleGenerator::new("guarded sliding", guarded::generate_sliding_puzzle),
    PuzzleGenerator::new("linked rings", guarded::generate_linked_rings),
];

const PROGRAM_GENERATOR: PuzzleGenerator =
    PuzzleGenerator::new("random program", random_program::generate_random_program);

/// `PROGRAM_GENERATOR` covers the most language features, so it is repeated to receive more seeds.
pub const GENERATORS: [PuzzleGenerator; 20] = [
    PuzzleGenerator::new("permutations", permutations::generate_permutation_puzzle),
    PuzzleGenerator::new("twisted pieces", permutations::generate_twisty_puzzle),
    PuzzleGenerator::new("sliding tiles", grids::generate_sliding_puzzle),
    GUARDED_GENERATORS[0],
    GUARDED_GENERATORS[1],
    PuzzleGenerator::new("pushing", grids::generate_pushing_puzzle),
    PuzzleGenerator::new("pegs", grids::generate_peg_puzzle),
    PuzzleGenerator::new("toggles", grids::generate_toggle_puzzle),
    PuzzleGenerator::new("rolling", grids::generate_rolling_puzzle),
    PuzzleGenerator::new("blocks", blocks::generate_block_puzzle),
    PuzzleGenerator::new("towers", variables::generate_tower_puzzle),
    PuzzleGenerator::new("arithmetic", variables::generate_arithmetic_puzzle),
    PuzzleGenerator::new("crossing", variables::generate_river_crossing),
    PuzzleGenerator::new("ring", large::generate_ring_puzzle),
    PuzzleGenerator::new("maze", large::generate_maze_puzzle),
    PuzzleGenerator::new("ladder", large::generate_word_ladder),
    PROGRAM_GENERATOR,
    PROGRAM_GENERATOR,
    PROGRAM_GENERATOR,
    PROGRAM_GENERATOR,
];

/// Returns the generator for `seed`. Consecutive seeds cycle through `GENERATORS`.
pub fn select_generator(seed: u64) -> PuzzleGenerator {
    GENERATORS[(seed % GENERATORS.len() as u64) as usize]
}
