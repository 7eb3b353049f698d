//! Random statements and expressions, which cover combinations of language features that real puzzles do not use.
//!
//! The programs are well typed, except for `none` operands and zero divisors. So most of them run, and some fail in
//! only a few states.

use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

/// Operands that make arithmetic overflow a narrow SIMD lane or a 64-bit integer.
const OVERFLOW_BOUNDARIES: [&str; 9] =
    ["127", "-129", "256", "32767", "-65536", "2147483647", "4294967296", "3037000500", "4611686018427387904"];

pub fn generate_random_program(rng: &TestRng) -> PuzzleBuilder {
    let (row_count, column_count) = rng.choose_item(&[(1, 3), (2, 2), (2, 2), (2, 3)]);
    let start: Vec<_> = (0..row_count * column_count).map(|_| rng.sample_index(3)).collect();
    let mut builder = PuzzleBuilder::from_grid(column_count, &start, 0..3);
    builder.randomize_topology(rng, column_count, &["0", "1"]);
    builder.set_blank("0");
    builder.add_variable("a", "'0..3'", rng.sample_index(4));
    // A wide range exceeds the grounding budget, and its values overflow the sampled domain.
    let domain = rng.choose_item(&["'-2..2'", "'-2..2'", "'-300..300'", "'-2000000000..2000000000'"]);
    builder.add_variable("b", domain, rng.sample_index(3));
    builder.add_variable("r", "{ len = 2, of = '0..2' }", format!("{},{}", rng.sample_index(3), rng.sample_index(3)));
    builder.add_variable("at", "'cells'", rng.sample_index(3));
    let generator = ProgramGenerator { rng, local_types: Vec::new() };
    let (inner_scope, name) = generator.declare_local(ValueType::Number);
    if rng.sample_one_in(4) {
        builder.add_definition(&format!("act({name})"), &inner_scope.generate_block(1));
        builder.add_rule("", format!("act({})\nact({})", generator.generate_number(1), generator.generate_number(1)));
    }
    for _ in 0..rng.sample_range(2..=4) {
        let (value_type, list) = generator.generate_list(1);
        let (rule_scope, name) = generator.declare_local(value_type);
        match rng.sample_index(4) {
            0 => builder.add_rule("", generator.generate_block(2)),
            1 => builder.add_rule(
                "",
                format!(
                    "choose {name} in {list} if {}\n{}",
                    rule_scope.generate_condition(1),
                    rule_scope.generate_block(2)
                ),
            ),
            _ => builder
                .add_rule(&format!("{{{name}}}"), format!("choose {name} in {list}\n{}", rule_scope.generate_block(2))),
        }
    }
    if rng.sample_one_in(6) {
        builder.legal = Some(format!("{} or {}", generator.generate_condition(2), generator.generate_condition(1)));
    }
    builder.goal_conditions.push(format!("a != {} and {}", rng.sample_index(4), generator.generate_condition(2)));
    builder
}

#[derive(Clone, Copy, PartialEq)]
enum ValueType {
    Number,
    Cell,
    Offset,
    NumberList,
}

/// Generates source code for one lexical scope. The `depth` parameter of a method limits its recursion.
struct ProgramGenerator<'a> {
    rng: &'a TestRng,
    /// The type of each local in scope. The local at index `i` is named `x{i}`.
    local_types: Vec<ValueType>,
}

impl ProgramGenerator<'_> {
    /// Returns a generator for a nested scope with one more local, and the name of that local.
    fn declare_local(&self, value_type: ValueType) -> (Self, String) {
        let local_types = [&self.local_types[..], &[value_type]].concat();
        (Self { rng: self.rng, local_types }, format!("x{}", self.local_types.len()))
    }

    /// Returns a local of type `value_type` with probability 2/3 if there is one, and otherwise one of `alternatives`.
    fn generate_leaf(&self, value_type: ValueType, alternatives: &[&str]) -> String {
        let indices: Vec<_> =
            (0..self.local_types.len()).filter(|&index| self.local_types[index] == value_type).collect();
        if indices.is_empty() || self.rng.sample_one_in(3) {
            return self.rng.choose_item(alternatives).into();
        }
        format!("x{}", self.rng.choose_item(&indices))
    }

    fn generate_block(&self, depth: usize) -> String {
        if self.rng.sample_one_in(4) {
            let value_type =
                self.rng.choose_item(&[ValueType::Number, ValueType::Cell, ValueType::Offset, ValueType::NumberList]);
            let (inner_scope, name) = self.declare_local(value_type);
            let (loop_scope, loop_name) = inner_scope.declare_local(ValueType::Cell);
            let reassignment = match self.rng.sample_index(4) {
                0 => format!(
                    "if {} {{ {name} = {} }}\n",
                    inner_scope.generate_condition(1),
                    inner_scope.generate_value(value_type, 1)
                ),
                1 => format!(
                    "for {loop_name} in {} {{ {name} = {} }}\n",
                    inner_scope.generate_cell_list(1),
                    loop_scope.generate_value(value_type, 1)
                ),
                _ => String::new(),
            };
            return format!(
                "let {name} = {}\n{reassignment}{}",
                self.generate_value(value_type, 2),
                inner_scope.generate_block(depth)
            );
        }
        (0..self.rng.sample_range(1..=2)).map(|_| self.generate_statement(depth)).collect::<Vec<_>>().join("\n")
    }

    fn generate_value(&self, value_type: ValueType, depth: usize) -> String {
        match value_type {
            ValueType::Number => self.generate_number(depth),
            ValueType::Cell => self.generate_cell(depth),
            ValueType::Offset => self.generate_offset(),
            ValueType::NumberList => self.generate_number_list(depth),
        }
    }

    fn generate_statement(&self, depth: usize) -> String {
        let rng = self.rng;
        match rng.sample_index(if depth == 0 { 12 } else { 16 }) {
            0 => format!(
                "{} {} {}",
                rng.choose_item(&["a", "b", "r[0]"]),
                rng.choose_item(&["=", "+=", "-="]),
                self.generate_number(1)
            ),
            1 => format!("a = {} % 4", self.generate_number(2)),
            2 if rng.sample_one_in(4) => format!("r = [{} % 3, r[0]]", self.generate_number(1)),
            2 => format!("r[{}] = {}", self.generate_optional_number(1), self.generate_optional_number(1)),
            3 => format!("board[{}] = {}", self.generate_cell(1), self.generate_optional_number(2)),
            4 => format!("board[{}] = {} % 3", self.generate_cell(1), self.generate_number(2)),
            5 | 6 => format!("swap({}, {})", self.generate_cell(1), self.generate_cell(2)),
            7 => format!("at = {}", self.generate_cell(2)),
            8 => format!("require {}", self.generate_condition(2)),
            9 => format!("{}({})", rng.choose_item(&["cycle", "reverse"]), self.generate_cell_list(1)),
            10 => format!("slide({}, {})", rng.sample_range(1..=2), self.generate_offset()),
            11 if rng.sample_one_in(2) => format!("cost abs({})", self.generate_number(1)),
            11 => format!("b = {}{}", self.generate_number(3), rng.choose_item(&[" % 5 - 2", " % 1000 - 500", ""])),
            12 => format!("if {} {{\n{}\n}}", self.generate_condition(2), self.generate_block(depth - 1)),
            13 => {
                format!(
                    "if {} {{\n{}\n}} else {{\n{}\n}}",
                    self.generate_condition(1),
                    self.generate_block(depth - 1),
                    self.generate_block(depth - 1)
                )
            }
            14 => {
                let (value_type, list) = self.generate_list(1);
                let (inner_scope, name) = self.declare_local(value_type);
                format!("for {name} in {list} {{\n{}\n}}", inner_scope.generate_block(depth - 1))
            }
            _ => {
                // No other statement assigns the counter, so the loop terminates.
                let (inner_scope, name) = self.declare_local(ValueType::Number);
                let loop_header =
                    format!("while {name} < {} and {}", rng.sample_range(1..=4), inner_scope.generate_condition(1));
                format!(
                    "if true {{\nlet {name} = 0\n{loop_header} {{\n{}\n{name} += 1\n}}\n}}",
                    inner_scope.generate_block(depth - 1)
                )
            }
        }
    }

    /// Returns an integer expression that rarely evaluates to `none`.
    fn generate_number(&self, depth: usize) -> String {
        let rng = self.rng;
        if depth == 0 || rng.sample_one_in(4) {
            return self.generate_leaf(
                ValueType::Number,
                &["0", "1", "2", "-1", "3", "a", "a", "b", "r[0]", "r[1]", "board[0]", "board[2]"],
            );
        }
        let child_depth = depth - 1;
        match rng.sample_index(15) {
            0..=2 => self.generate_binary_operation(&["+", "+", "-", "*"], child_depth),
            3 => self.generate_operation_with(&["/", "%"], &["2", "3", "-2", "(a + 1)"], child_depth),
            4 => format!(
                "{}({}, {})",
                rng.choose_item(&["min", "max"]),
                self.generate_number(child_depth),
                self.generate_number(child_depth)
            ),
            5 => format!("{}({})", rng.choose_item(&["abs", "-"]), self.generate_number(child_depth)),
            6 => format!(
                "({} if {} else {})",
                self.generate_number(child_depth),
                self.generate_condition(child_depth),
                self.generate_number(child_depth)
            ),
            7 => format!("{}({})", rng.choose_item(&["sum", "len"]), self.generate_number_list(child_depth)),
            8 => format!("len({})", self.generate_cell_list(child_depth)),
            9 => self.generate_reduction("count", child_depth),
            10 => rng.choose_item(&["board[at]", "start[at]", "cell(at).row", "cell(at).col", "r[a % 2]"]).into(),
            11 if rng.sample_one_in(3) => self.generate_binary_operation(&["/", "%"], child_depth),
            12 if rng.sample_one_in(3) => self.generate_optional_number(depth),
            13 => self.generate_operation_with(&["*", "*", "+", "-", "/", "%"], &OVERFLOW_BOUNDARIES, child_depth),
            _ => self.generate_number(0),
        }
    }

    /// Returns one of `operators`, applied to two integer expressions.
    fn generate_binary_operation(&self, operators: &[&str], depth: usize) -> String {
        format!("({} {} {})", self.generate_number(depth), self.rng.choose_item(operators), self.generate_number(depth))
    }

    /// Returns one of `operators`, applied to an integer expression and one of `right_operands`.
    fn generate_operation_with(&self, operators: &[&str], right_operands: &[&str], depth: usize) -> String {
        let left = self.generate_number(depth);
        format!("({left} {} {})", self.rng.choose_item(operators), self.rng.choose_item(right_operands))
    }

    /// Returns an expression that evaluates to an integer or `none`.
    fn generate_optional_number(&self, depth: usize) -> String {
        let rng = self.rng;
        let child_depth = depth.saturating_sub(1);
        match rng.sample_index(9) {
            0 | 1 => format!("board[{}]", self.generate_cell(depth)),
            2 => format!("board[{}, {}]", self.generate_number(child_depth), self.generate_number(child_depth)),
            3 => format!("{}[{}]", self.generate_number_list(child_depth), self.generate_number(child_depth)),
            4 => format!("{}({})", rng.choose_item(&["first", "min", "max"]), self.generate_number_list(depth)),
            5 => format!("index({}, {})", self.generate_number_list(child_depth), self.generate_number(child_depth)),
            6 => format!("{}.{}", self.generate_cell(depth), rng.choose_item(&["row", "col", "index"])),
            _ => self.generate_number(child_depth),
        }
    }

    fn generate_condition(&self, depth: usize) -> String {
        let rng = self.rng;
        let child_depth = depth.saturating_sub(1);
        let equality_operator = rng.choose_item(&["==", "!="]);
        match rng.sample_index(if depth == 0 { 5 } else { 12 }) {
            0 | 1 => {
                format!(
                    "{} {} {}",
                    self.generate_number(depth),
                    rng.choose_item(&["<", "<=", ">", ">=", "!="]),
                    self.generate_number(child_depth)
                )
            }
            2 => format!(
                "{} {equality_operator} {}",
                self.generate_optional_number(child_depth),
                self.generate_number(child_depth)
            ),
            3 => format!("empty({})", self.generate_cell(depth)),
            4 => format!(
                "{} {equality_operator} {}",
                self.generate_cell(depth),
                rng.choose_item(&["none".into(), "at".into(), self.generate_cell(child_depth)])
            ),
            5 | 6 => format!(
                "({} {} {})",
                self.generate_condition(child_depth),
                rng.choose_item(&["and", "or"]),
                self.generate_condition(child_depth)
            ),
            7 => format!("(not {})", self.generate_condition(child_depth)),
            8 => format!(
                "{} {} {}",
                self.generate_optional_number(child_depth),
                rng.choose_item(&["in", "not in"]),
                self.generate_number_list(depth)
            ),
            9 => format!("{} in {}", self.generate_cell(child_depth), self.generate_cell_list(depth)),
            10 if rng.sample_one_in(3) => {
                format!(
                    "text({}) {equality_operator} text({})",
                    self.generate_cell_list(child_depth),
                    self.generate_cell_list(child_depth)
                )
            }
            10 => format!(
                "{} {equality_operator} {}",
                self.generate_number_list(depth),
                self.generate_number_list(child_depth)
            ),
            _ => self.generate_reduction(rng.choose_item(&["any", "all"]), child_depth),
        }
    }

    /// Returns a call of `function` on a comprehension of conditions.
    fn generate_reduction(&self, function: &str, depth: usize) -> String {
        let (value_type, list) = self.generate_list(depth);
        let (inner_scope, name) = self.declare_local(value_type);
        format!("{function}({} for {name} in {list})", inner_scope.generate_condition(depth))
    }

    /// Returns an expression that evaluates to a cell or `none`.
    fn generate_cell(&self, depth: usize) -> String {
        if depth == 0 || self.rng.sample_one_in(3) {
            return self.generate_leaf(
                ValueType::Cell,
                &["cell(0)", "cell(1)", "cell(2)", "cell(at)", "cell(at)", "blank", "find(1)"],
            );
        }
        let child_depth = depth - 1;
        match self.rng.sample_index(8) {
            0..=2 => format!(
                "({} {} {})",
                self.generate_cell(child_depth),
                self.rng.choose_item(&["+", "-"]),
                self.generate_offset()
            ),
            3 => format!("cell({})", self.generate_number(child_depth)),
            4 => format!("cell({}, {})", self.generate_number(child_depth), self.generate_number(child_depth)),
            5 => format!("find({})", self.rng.choose_item(&["2", "[1, 2]", "r[0]", "r", "board[at]"])),
            6 => format!("first({})", self.generate_cell_list(depth)),
            _ => format!(
                "({} if {} else {})",
                self.generate_cell(child_depth),
                self.generate_condition(child_depth),
                self.generate_cell(child_depth)
            ),
        }
    }

    fn generate_offset(&self) -> String {
        self.generate_leaf(
            ValueType::Offset,
            &["up", "down", "left", "right", "(1, 1)", "dirs[a]", "(0, b)", "(b * left)"],
        )
    }

    /// Returns the element type and the text of a list expression.
    fn generate_list(&self, depth: usize) -> (ValueType, String) {
        match self.rng.sample_index(5) {
            0 | 1 => (ValueType::Number, self.generate_number_list(depth)),
            2 | 3 => (ValueType::Cell, self.generate_cell_list(depth)),
            _ => (ValueType::Offset, self.rng.choose_item(&["dirs", "[left, right]"]).into()),
        }
    }

    fn generate_number_list(&self, depth: usize) -> String {
        let rng = self.rng;
        let child_depth = depth.saturating_sub(1);
        match rng.sample_index(if depth == 0 { 3 } else { 8 }) {
            0 => self.generate_leaf(ValueType::NumberList, &["r", "(0..2)", "(0..<a)", "(b % 4 - 2..1)", "symbols"]),
            1 => format!("[{}, {}]", self.generate_number(child_depth), self.generate_number(child_depth)),
            2 => rng.choose_item(&["[1, 2]", "[board[p] for p in cells]"]).into(),
            3 => format!("({} + {})", self.generate_number_list(child_depth), self.generate_number_list(child_depth)),
            4 => format!("{}({})", rng.choose_item(&["sorted", "reversed"]), self.generate_number_list(depth)),
            5 => format!(
                "{}[{}..<{}]",
                self.generate_number_list(child_depth),
                rng.choose_item(&["0", "1", "r[0]"]),
                rng.choose_item(&["2", "a"])
            ),
            _ => {
                let (value_type, list) = self.generate_list(child_depth);
                let (inner_scope, name) = self.declare_local(value_type);
                format!(
                    "[{} for {name} in {list} if {}]",
                    inner_scope.generate_number(depth),
                    inner_scope.generate_condition(child_depth)
                )
            }
        }
    }

    fn generate_cell_list(&self, depth: usize) -> String {
        match self.rng.sample_index(if depth == 0 { 1 } else { 4 }) {
            0 | 1 => {
                let lists = ["cells", "cells", "row(0)", "col(1)", "neighbors(at)", "row(cell(at).row)"];
                self.rng.choose_item(&lists).into()
            }
            2 => format!("reversed({})", self.generate_cell_list(depth - 1)),
            _ => {
                let (inner_scope, name) = self.declare_local(ValueType::Cell);
                format!(
                    "[{name} for {name} in {} if {}]",
                    self.generate_cell_list(depth - 1),
                    inner_scope.generate_condition(depth - 1)
                )
            }
        }
    }
}
