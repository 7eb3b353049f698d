//! Builds the TOML text of a puzzle file.

use std::fmt;

use super::rng::TestRng;

/// The parts of a puzzle file. `Display` formats the file.
#[derive(Default)]
pub struct PuzzleBuilder {
    /// The tokens of the start state: the cells, then the variables.
    pub start: Vec<String>,
    /// One TOML value per goal.
    pub goals: Vec<String>,
    /// Conditions that are typical goals for this kind of puzzle. They are not part of the file.
    pub goal_conditions: Vec<String>,
    pub legal: Option<String>,
    pub setup: Option<String>,
    board_lines: Vec<String>,
    variable_lines: Vec<String>,
    define_lines: Vec<String>,
    /// The name template and the body of each move.
    moves: Vec<(String, MoveBody)>,
}

enum MoveBody {
    /// Statements in the rule language.
    Rule(String),
    /// The fields of an inline table, without the braces.
    Table(String),
}

impl PuzzleBuilder {
    /// Creates a grid whose start is `cells`, in row-major order.
    ///
    /// The file lists `symbols` explicitly, so that the alphabet does not depend on the goal.
    pub fn from_grid<S: ToString>(column_count: usize, cells: &[S], symbols: impl IntoIterator<Item = S>) -> Self {
        debug_assert!(cells.len().is_multiple_of(column_count));
        let symbols: Vec<_> = symbols.into_iter().map(|symbol| symbol.to_string()).collect();
        let dimensions = format!("rows = {}\ncols = {column_count}", cells.len() / column_count);
        let start = cells.iter().map(S::to_string).collect();
        Self { start, board_lines: vec![dimensions, format!("symbols = {symbols:?}")], ..Self::default() }
    }

    /// Randomly removes a cell that holds one of `removable_symbols`, and randomly makes the grid a torus.
    ///
    /// Must be called after `from_grid` and before `add_variable`.
    pub fn randomize_topology(&mut self, rng: &TestRng, column_count: usize, removable_symbols: &[&str]) {
        debug_assert!(!self.board_lines.is_empty() && self.variable_lines.is_empty());
        let cell_count = self.start.len();
        let hole = rng.sample_index(cell_count);
        if rng.sample_one_in(3) && cell_count > column_count && removable_symbols.contains(&self.start[hole].as_str()) {
            let mut mask = vec!["o"; cell_count];
            mask[hole] = ".";
            let rows: Vec<_> = mask.chunks(column_count).map(|row| row.join(" ")).collect();
            // The shape replaces the dimensions.
            self.board_lines[0] = format!("shape = {:?}", rows.join("\n"));
            self.start.remove(hole);
        }
        if rng.sample_one_in(4) {
            self.board_lines.push("wrap = true".into());
        }
    }

    pub fn set_blank(&mut self, symbol: &str) {
        self.board_lines.push(format!("blank = {symbol:?}"));
    }

    /// Declares the symbols in each of `groups` interchangeable.
    pub fn set_alike_groups(&mut self, groups: &[Vec<char>]) {
        self.board_lines.push(format!("alike = {groups:?}"));
    }

    pub fn has_alike_groups(&self) -> bool {
        self.board_lines.iter().any(|line| line.starts_with("alike"))
    }

    /// Declares a variable. `domain` is a TOML value.
    pub fn add_variable(&mut self, name: &str, domain: &str, start_value: impl fmt::Display) {
        self.variable_lines.push(format!("{name} = {domain}"));
        self.start.push(format!("{name}={start_value}"));
    }

    /// Adds an entry to the `define` table. `signature` is a name, optionally with parameters.
    pub fn add_definition(&mut self, signature: &str, body: &str) {
        self.define_lines.push(format!("{signature:?} = {body:?}"));
    }

    /// Adds a rule whose name template is a unique letter followed by `name_suffix`.
    pub fn add_rule(&mut self, name_suffix: &str, body: impl Into<String>) {
        self.add_move(name_suffix, MoveBody::Rule(body.into()));
    }

    /// Adds a move in table form. `fields` is the text between the braces.
    pub fn add_move_table(&mut self, fields: String) {
        self.add_move("", MoveBody::Table(fields));
    }

    fn add_move(&mut self, name_suffix: &str, body: MoveBody) {
        let letter = char::from(b'A' + self.moves.len() as u8);
        self.moves.push((format!("{letter}{name_suffix}"), body));
    }

    /// With probability 1/3, gives every move a cost. Costs may be zero, and may be uniform.
    pub fn add_random_costs(&mut self, rng: &TestRng) {
        if !rng.sample_one_in(3) {
            return;
        }
        let uniform_cost = rng.sample_one_in(4).then(|| rng.sample_index(3));
        for (_, body) in &mut self.moves {
            let cost = uniform_cost.unwrap_or_else(|| rng.choose_item(&[0, 1, 1, 2, 3, 7]));
            match body {
                MoveBody::Rule(statements) => *statements += &format!("\ncost {cost}"),
                MoveBody::Table(fields) => *fields += &format!(", cost = {cost}"),
            }
        }
    }
}

impl fmt::Display for PuzzleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "start = {:?}", self.start.join(" "))?;
        if !self.goals.is_empty() {
            writeln!(f, "goal = [{}]", self.goals.join(", "))?;
        }
        if let Some(legal) = &self.legal {
            writeln!(f, "legal = {legal:?}")?;
        }
        if let Some(setup) = &self.setup {
            writeln!(f, "setup = {setup:?}")?;
        }
        let tables = [("board", &self.board_lines), ("vars", &self.variable_lines), ("define", &self.define_lines)];
        for (name, lines) in tables {
            if !lines.is_empty() {
                writeln!(f, "[{name}]\n{}", lines.join("\n"))?;
            }
        }
        writeln!(f, "[moves]")?;
        for (name, body) in &self.moves {
            match body {
                MoveBody::Rule(statements) => writeln!(f, "{name:?} = {statements:?}")?,
                MoveBody::Table(fields) => writeln!(f, "{name:?} = {{ {fields} }}")?,
            }
        }
        Ok(())
    }
}
