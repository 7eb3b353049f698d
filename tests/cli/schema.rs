//! The JSON Schema and `check` agree on every error that a schema can express.

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value as Json;

use crate::harness::{create_command, list_repository_files};

const INVALID_ENTRIES: &[&str] = &[
    "unknown = 1",
    "name = 1",
    "setup = ['x']",
    "legal = 1",
    "start = 1",
    "start = []",
    "start = [0, 1.5]",
    "start = [true, false]",
    "start = [[[0, 1]]]",
    "start = { when = 'true' }",
    "goal = []",
    "goal = {}",
    "goal = { cells = [1, 0], when = 'true' }",
    "goal = [{ when = 'true' }, [1, 0]]",
    "goal = [1, { when = 'true' }]",
    "goal.when = 1",
    "params.p = 1.5",
    "params.p = [[1.5]]",
    "params.p = [{ file = 'words.txt' }]",
    "params.p = {}",
    "params.p = { file = '' }",
    "params.'two words' = 1",
    "params.1st = 1",
    "params.while = 1",
    "board.rows = 1",
    "board = { shape = 'o o', cols = 2 }",
    "board = { shape = 'o o', rows = 1 }",
    "board.cols = 0",
    "board.cols = 65537",
    "board = { rows = -1, cols = 2 }",
    "board.wrap = 1",
    "board.blank = true",
    "board.blank = [[0]]",
    "board.symbols = [0, 1, 1.5]",
    "board.symbols = [0, 1, true]",
    "board.symbols = []",
    "board.alike = [0, 1]",
    "board.alike = [[0, 1.5]]",
    "vars.x = []",
    "vars.x = [[0]]",
    "vars.x = [1.5]",
    "vars.x = 3",
    "vars.x = { len = 2 }",
    "vars.x = { len = 0, of = [0] }",
    "vars.x = { len = 2, of = [] }",
    "vars.a-b = [0]",
    "define.d = [1.5]",
    "define.d = { x = 1 }",
    "define.'a b' = 1",
    "define.'if(x)' = 'x'",
    "moves.m = 1",
    "moves.m = {}",
    "moves.m = { swap = [0, 1], powers = true }",
    "moves.m = { swap = [0, 1], perm = [1, 0] }",
    "moves.m = { swap = [0] }",
    "moves.m = { swap = [0, -1] }",
    "moves.m = { swap = [0, 1], cost = -1 }",
    "moves.m = { swap = [0, 1], cost = 4294967297 }",
    "moves.m = { swap = [0, 1], when = 1 }",
    "moves.m = { perm = [] }",
    "moves.m = { perm = [0, 0] }",
    "moves.m = { perm = [-1, 0] }",
    "moves.m = { perm = [1.5, 0] }",
    "moves.m = { perm = [[1], [0]] }",
    "moves.m = { cycles = [0, 1] }",
    "moves.m = { cycles = [[0, 0]] }",
    "moves.'' = 'swap(0, 1)'",
    "colors.0 = 1",
    "colors.0 = ''",
    "examples = { cost = 0 }",
    "examples = [{}]",
    "examples = [{ cost = -1 }]",
    "examples = [{ moves = -1 }]",
    "examples = [{ moves = [true] }]",
    "examples = [{ goal = [], cost = 0 }]",
    "examples = [{ set = { 'a b' = 1 }, cost = 0 }]",
];

const VALID_ENTRIES: &[&str] = &[
    "moves.m = { swap = [0, 1], powers = false }",
    "moves.m = { swap = [0, 0] }",
    "moves.m = { swap = ['0', 1], cost = 0, when = true }",
    "moves.m = { perm = ['1', 0], powers = true }",
    "moves.m = { cycles = ['0..1'] }",
    "moves.m = { cycles = [] }",
    "moves.m = { cycles = [[]] }",
    "start = [[0], [1]]",
    "start = ['a', 1]",
    "start.cells = '0..1'",
    "goal = [1, 0]",
    "goal = [[1, 0]]",
    "goal = ['1 0', { when = true }, { cells = [1, 0] }]",
    "board.cols = '1 + 1'",
    "board = { rows = 1, cols = 2 }",
    "board.shape = 'o o'",
    "board.blank = []",
    "board.blank = [0, '_']",
    "board.symbols = [[0], [1]]",
    "board.alike = []",
    "params.'größe' = [[1], 'a', true]",
    "params._if2 = 1",
    "define.' f ( x, y ) ' = 'x + y'",
    "define.iffy = [[1], true]",
];

struct Validator {
    schemas: Schemas,
    index: SchemaIndex,
}

impl Validator {
    fn new() -> Self {
        const URL: &str = "urn:minsteps:schema";
        let mut compiler = Compiler::new();
        compiler.add_resource(URL, serde_json::from_str(&create_command("schema").output().stdout).unwrap()).unwrap();
        let mut schemas = Schemas::new();
        let index = compiler.compile(URL, &mut schemas).unwrap();
        Self { schemas, index }
    }

    fn is_valid(&self, puzzle: &str) -> bool {
        let document: Json = toml::from_str(puzzle).unwrap();
        self.schemas.validate(&document, self.index).is_ok()
    }
}

/// Adds a start and a move to `entry`, unless it provides its own.
fn build_puzzle(entry: &str) -> String {
    let mut puzzle = format!("{entry}\n");
    if !entry.starts_with("start") {
        puzzle += "start = '0 1'\n";
    }
    if !entry.starts_with("moves") {
        puzzle += "moves.m = 'swap(0, 1)'\n";
    }
    puzzle
}

#[test]
fn schema_and_check_accept_same_entries() {
    let validator = Validator::new();
    let mut mismatches = Vec::new();
    for (entries, expected_is_valid, expected_exit) in [(INVALID_ENTRIES, false, 2), (VALID_ENTRIES, true, 0)] {
        for entry in entries {
            let puzzle = build_puzzle(entry);
            let is_valid = validator.is_valid(&puzzle);
            let exit_code = create_command("check p.toml").with_puzzle(&puzzle).output().exit_code;
            if is_valid != expected_is_valid || exit_code != Some(expected_exit) {
                mismatches.push((entry, is_valid, exit_code));
            }
        }
    }
    assert_eq!(mismatches, []);
}

#[test]
fn schema_accepts_every_valid_puzzle_file() {
    let validator = Validator::new();
    for directory in ["puzzles", "tests/puzzles", "src/cli"] {
        for path in list_repository_files(directory, "toml") {
            assert!(validator.is_valid(&std::fs::read_to_string(&path).unwrap()), "{}", path.display());
        }
    }
}
