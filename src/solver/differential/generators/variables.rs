//! Puzzles whose state consists of variables, without a board.

use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

fn add_array_variable(builder: &mut PuzzleBuilder, name: &str, element_domain: &str, start_values: &[usize]) {
    let values: Vec<_> = start_values.iter().map(usize::to_string).collect();
    builder.add_variable(
        name,
        &format!("{{ len = {}, of = {element_domain:?} }}", start_values.len()),
        values.join(","),
    );
}

/// Generates a variant of the Tower of Hanoi.
pub fn generate_tower_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let disc_count = rng.sample_range(2..=5);
    let peg_count = rng.sample_range(3..=4);
    let is_stacked = rng.sample_one_in(2);
    let start_values: Vec<_> =
        (0..disc_count).map(|_| if is_stacked { 1 } else { rng.sample_range(1..=peg_count) }).collect();
    let mut builder = PuzzleBuilder::default();
    add_array_variable(&mut builder, "peg", &format!("1..{peg_count}"), &start_values);
    let cyclic_filter = format!("to == from % {peg_count} + 1");
    let peg_filter =
        rng.choose_item(&["from != to", "from != to", "abs(from - to) == 1", &cyclic_filter, "[from, to] != [1, 3]"]);
    let select_top_disc =
        format!("let disc = first(d for d in 0..<{disc_count} if peg[d] in [from, to]); require peg[disc] == from");
    let cost_statement = rng.choose_item(&["", "", "", "; cost disc", "; cost abs(from - to)"]);
    let choice = format!("choose from in 1..{peg_count}, to in 1..{peg_count} if {peg_filter}");
    builder.add_rule("{from}>{to}", format!("{choice}; {select_top_disc}; peg[disc] = to{cost_statement}"));
    if rng.sample_one_in(3) {
        let tested_disc = rng.sample_index(disc_count);
        let moved_disc = rng.sample_index(disc_count);
        let target_peg = rng.choose_item(&["1", "peg[0]", "peg[1] + 1"]);
        builder.add_rule("", format!("require peg[{tested_disc}] == 2; peg[{moved_disc}] = {target_peg}"));
    }
    builder.goal_conditions.push(format!("all(p == {peg_count} for p in peg)"));
    builder
}

/// Generates a puzzle whose moves are arithmetic operations on two integers.
pub fn generate_arithmetic_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let min_value = rng.choose_item(&[0, 0, -5]);
    let max_value = rng.choose_item(&[6, 15, 40, 1000, 4_000_000_000i64]);
    let mut builder = PuzzleBuilder::default();
    for name in ["a", "b"] {
        builder.add_variable(name, &format!("'{min_value}..{max_value}'"), rng.sample_index(6));
    }
    for _ in 0..rng.sample_range(2..=5) {
        let (x, y) = rng.choose_item(&[("a", "b"), ("b", "a")]);
        let constant = rng.sample_range(1..=7);
        let modulus = rng.sample_range(2..=13);
        let body = match rng.sample_index(11) {
            0 => format!("{x} += {constant}"),
            1 => format!("{x} -= {constant}"),
            2 => format!("{x} = {}", rng.choose_item(&[0, modulus])),
            3 => format!("{x} = ({x} * {constant} + {y}) % {modulus}"),
            4 => format!("let amount = min({x}, {modulus} - {y}); {x} -= amount; {y} += amount"),
            5 => format!("{x} = {x} / 2 if {x} % 2 == 0 else 3 * {x} + 1"),
            6 => format!("{x} = abs({x} - {y}); cost {y} % 3"),
            7 => format!("while {x} > {modulus} {{ {x} = {x} / 2 }}"),
            8 => format!("{x} = {x} * {}", rng.choose_item(&["2", "-1", "10", y])),
            9 => format!("require {y} != 0; {x} = ({x} - {modulus}) {} {y}", rng.choose_item(&["/", "%"])),
            _ => format!("{x} += {constant}; {y} -= {constant}"),
        };
        builder.add_rule("", body);
    }
    if rng.sample_one_in(5) {
        builder.legal = Some(format!("(a + b) % 11 != {}", rng.sample_index(11)));
    }
    if rng.sample_one_in(5) {
        builder.setup = Some("b = (a + b) % 4".into());
    }
    builder.goal_conditions.push(format!("{} in [a, b]", rng.sample_index(20)));
    builder.goal_conditions.push(format!("a * b == {}", rng.sample_index(30)));
    builder
}

/// Generates a river-crossing puzzle, whose moves choose a subset of the people on one bank.
pub fn generate_river_crossing(rng: &TestRng) -> PuzzleBuilder {
    let person_count = rng.sample_range(3..=6);
    let mut builder = PuzzleBuilder::default();
    add_array_variable(&mut builder, "side", "0..1", &vec![0; person_count]);
    builder.add_variable("boat", "['near', 'far']", "near");
    builder.add_definition("bank", "0 if boat == 'near' else 1");
    builder.add_definition("here", &format!("[i for i in 0..<{person_count} if side[i] == bank]"));
    let cross_river = "boat = 'far' if boat == 'near' else 'near'; for i in crew { side[i] = bank }";
    let cost_statement =
        rng.choose_item(&["", "", "; cost max(crew + [0])", "; cost len(crew)", "; cost sum(i * i for i in crew)"]);
    let passenger_counts = rng.choose_item(&["1..2", "1..2", "0..1", "1..3", "[2]"]);
    builder
        .add_rule("{crew}", format!("choose crew in subsets(here, {passenger_counts}); {cross_river}{cost_statement}"));
    if rng.sample_one_in(2) {
        let first = rng.sample_index(person_count);
        let second = rng.sample_index(person_count);
        let safe_side = rng.choose_item(&["bank", "side[0]"]);
        builder.legal = Some(format!("side[{first}] != side[{second}] or side[{first}] == {safe_side}"));
    }
    builder.goal_conditions.push(format!("sum(side) == {person_count}"));
    builder
}
