//! Generates puzzles with up to four cells and up to two variables, whose moves are often irreversible.

use crate::solver::differential::rng::TestRng;

const SYMBOLS: [&str; 3] = ["a", "b", "c"];
/// The number of values of each variable.
const DOMAIN_SIZE: usize = 4;

/// Returns the text of a puzzle file. Its start may violate its `legal` condition.
pub fn generate_small_puzzle(rng: &TestRng) -> String {
    let cell_count = rng.choose_item(&[0, 0, 3, 4]);
    let variable_count = if cell_count == 0 { 2 } else { rng.sample_index(2) };
    SmallPuzzleGenerator { rng, cell_count, variables: &["x", "y"][..variable_count] }.generate_file()
}

struct SmallPuzzleGenerator<'a> {
    rng: &'a TestRng,
    cell_count: usize,
    variables: &'a [&'a str],
}

impl SmallPuzzleGenerator<'_> {
    fn generate_file(&self) -> String {
        let rng = self.rng;
        let start = self.generate_full_state();
        let goal = match rng.sample_index(4) {
            0 => format!("{{ when = \"{} and {}\" }}", self.generate_condition(), self.generate_condition()),
            1 => format!("{:?}", self.generate_partial_state()),
            2 => format!("{:?}", self.generate_full_state()),
            _ => format!("{start:?}"),
        };
        let mut lines = vec![format!("start = {start:?}"), format!("goal = {goal}")];
        if rng.sample_one_in(3) {
            lines.push(format!("legal = \"{} or {}\"", self.generate_condition(), self.generate_condition()));
        }
        if self.cell_count > 0 {
            lines.push(format!("board = {{ cols = {}, symbols = {SYMBOLS:?} }}", self.cell_count));
        }
        for name in self.variables {
            lines.push(format!("vars.{name} = '0..{}'", DOMAIN_SIZE - 1));
        }
        let has_costs = rng.sample_one_in(3);
        for index in 0..rng.sample_range(1..=4) {
            let mut rule = self.generate_effect();
            if rule.contains("find") {
                rule = format!("require find('a') != none; {rule}");
            }
            if rng.sample_one_in(2) {
                rule = format!("require {}; {rule}", self.generate_condition());
            }
            if has_costs {
                rule += &format!("; cost {}", rng.sample_index(4));
            }
            lines.push(format!("moves.m{index} = {rule:?}"));
        }
        lines.join("\n")
    }

    fn generate_full_state(&self) -> String {
        let mut tokens = Vec::new();
        for _ in 0..self.cell_count {
            tokens.push(self.rng.choose_item(&SYMBOLS).to_string());
        }
        for name in self.variables {
            tokens.push(self.generate_assignment(name));
        }
        tokens.join(" ")
    }

    /// Returns cells with wildcards or, if there is no board, a value for only the first variable.
    fn generate_partial_state(&self) -> String {
        if self.cell_count == 0 {
            return self.generate_assignment(self.variables[0]);
        }
        let mut tokens = Vec::new();
        for _ in 0..self.cell_count {
            tokens.push(if self.rng.sample_one_in(2) { "?" } else { self.rng.choose_item(&SYMBOLS) });
        }
        tokens.join(" ")
    }

    fn generate_assignment(&self, variable: &str) -> String {
        format!("{variable}={}", self.rng.sample_index(DOMAIN_SIZE))
    }

    /// Decides at random whether the next condition or effect uses cells instead of a variable.
    fn sample_uses_cells(&self) -> bool {
        self.cell_count > 0 && (self.variables.is_empty() || !self.rng.sample_one_in(3))
    }

    fn generate_condition(&self) -> String {
        let rng = self.rng;
        if self.sample_uses_cells() {
            let cell = rng.sample_index(self.cell_count);
            let operator = rng.choose_item(&["==", "!="]);
            return format!("board[{cell}] {operator} '{}'", rng.choose_item(&SYMBOLS));
        }
        let variable = rng.choose_item(self.variables);
        let operator = rng.choose_item(&["==", "!=", "<=", ">="]);
        format!("{variable} {operator} {}", rng.sample_index(DOMAIN_SIZE))
    }

    fn generate_effect(&self) -> String {
        let rng = self.rng;
        if !self.sample_uses_cells() {
            let operation = rng.choose_item(&["+= 1", "-= 1", "-= 1", "+= 2", "= 0", "= 3 - x"]);
            return format!("{} {operation}", rng.choose_item(self.variables));
        }
        let cells = rng.sample_distinct_indices(3, self.cell_count);
        match rng.sample_index(8) {
            0 => format!("board[{}] = '{}'", cells[0], rng.choose_item(&SYMBOLS)),
            1 => format!("board[{}] = board[{}]", cells[0], cells[1]),
            2 => format!("cycle({cells:?})"),
            3 => "choose p in neighbors(find('a')); require board[p] == 'b'; swap(find('a'), p)".to_string(),
            _ => format!("swap({}, {})", cells[0], cells[1]),
        }
    }
}
