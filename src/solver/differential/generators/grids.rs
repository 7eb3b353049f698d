//! Grid puzzles whose pieces occupy one cell each.

use super::invariant_violation::add_invariant_violation;
use crate::solver::differential::puzzle_builder::PuzzleBuilder;
use crate::solver::differential::rng::TestRng;

/// Generates a grid with `pieces` in random cells and `filler` in the others. Its (row count, column count) is one of
/// `sizes`, and its blank is `.`. Pieces that do not fit are omitted.
fn generate_grid(
    rng: &TestRng,
    sizes: &[(usize, usize)],
    pieces: &[&str],
    filler: &str,
    symbols: &[&str],
) -> PuzzleBuilder {
    let (row_count, column_count) = rng.choose_item(sizes);
    let cells =
        rng.shuffle_items(pieces.iter().copied().chain(std::iter::repeat(filler)).take(row_count * column_count));
    let mut builder = PuzzleBuilder::from_grid(column_count, &cells, symbols.iter().copied());
    builder.randomize_topology(rng, column_count, &[filler]);
    builder.set_blank(".");
    builder
}

pub fn generate_sliding_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let symbols = [".", "a", "b", "c", "d", "e", "f", "g", "h"];
    let mut pieces = symbols[..rng.sample_range(2..=9)].to_vec();
    if rng.sample_one_in(5) {
        pieces.insert(0, ".");
    }
    let mut builder = generate_grid(rng, &[(2, 2), (2, 3), (2, 3), (3, 2), (2, 4), (3, 3)], &pieces, "h", &symbols);
    let cell_count = builder.start.len();
    match rng.sample_index(5) {
        0 => {
            // Omitting a direction makes the opposite move irreversible.
            for direction in rng.shuffle_items(["up", "down", "left", "right"]).iter().take(rng.choose_item(&[3, 4, 4]))
            {
                builder.add_move_table(format!("swap = ['blank', 'blank + {direction}']"));
            }
        }
        1 => builder.add_rule("{p}>{q}", "choose p in cells, q in neighbors(p) if empty(q); swap(p, q)"),
        2 => builder
            .add_rule("{s}{d}", "choose s in pieces, d in dirs; let p = find(s); require empty(p + d); swap(p, p + d)"),
        3 => builder.add_rule("{d}{n}", "choose d in dirs, n in 1..2; for _ in 1..n { swap(blank, blank + d) }"),
        _ => builder.add_rule(rng.choose_item(&["{d}", ""]), "choose d in dirs; swap(blank, blank + d)"),
    }
    if rng.sample_one_in(6) {
        builder.add_rule("", format!("swap(blank, blank + {})", rng.choose_item(&["(1, 1)", "(0, 2)", "knight[5]"])));
    }
    if rng.sample_one_in(6) {
        builder.legal = Some(format!("board[{}] != 'a'", rng.sample_index(cell_count)));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder
}

/// Generates a puzzle like Sokoban. `@` is the player, `$` a box, `T` a target and `#` a wall.
pub fn generate_pushing_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let pieces = ["@", "$", "T", rng.choose_item(&["$", "#"]), rng.choose_item(&["T", "#", "."])];
    let mut builder = generate_grid(rng, &[(3, 3), (3, 4), (4, 4), (2, 5)], &pieces, ".", &[".", "@", "$", "T", "#"]);
    let cell_count = builder.start.len();
    if rng.sample_one_in(2) {
        builder.setup = Some("for p in cells { if board[p] == 'T' { board[p] = '.' } }".into());
        builder.add_definition("go(p, q)", "require empty(q); swap(p, q)");
    } else {
        let restore_floor = "board[p] = 'T' if start[p] == 'T' else '.'";
        builder.add_definition(
            "go(p, q)",
            &format!("require board[q] in ['.', 'T']; board[q] = board[p]; {restore_floor}"),
        );
    }
    let prologue = "choose d in dirs; let me = find('@')";
    if rng.sample_one_in(2) {
        builder.add_rule(
            "{d}",
            format!("{prologue}; if board[me + d] == '$' {{ go(me + d, me + 2 * d) }}; go(me, me + d)"),
        );
    } else {
        builder.add_rule("{d}", format!("{prologue}; go(me, me + d)"));
        builder.add_rule(
            "{d}",
            format!("{prologue}; require board[me + d] == '$'; go(me + d, me + 2 * d); go(me, me + d)"),
        );
    }
    if rng.sample_one_in(4) {
        builder.add_rule("{d}", format!("{prologue}; require board[me - d] == '$'; go(me, me + d); go(me - d, me)"));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder.goal_conditions.push("all(start[p] == 'T' for p in cells if board[p] == '$')".into());
    builder.goal_conditions.push("start[find('$')] == 'T'".into());
    builder
}

/// Generates a peg solitaire.
pub fn generate_peg_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let mut builder = if rng.sample_one_in(3) {
        // These starts are invariant under the reflections of the board.
        let (column_count, cells) =
            rng.choose_item(&[(4, "ooooo..ooooo"), (5, "ooooooo.ooooooo"), (4, ".oo.oooooooo.oo.")]);
        let mut builder = PuzzleBuilder::from_grid(column_count, &cells.chars().collect::<Vec<_>>(), ['.', 'o']);
        builder.set_blank(".");
        builder
    } else {
        let empty_cells = vec!["."; rng.sample_range(1..=3)];
        generate_grid(rng, &[(3, 3), (3, 4), (4, 4), (1, 9), (2, 6)], &empty_cells, "o", &[".", "o"])
    };
    let cell_count = builder.start.len();
    let directions =
        rng.choose_item(&["dirs", "dirs", "dirs + diagonals", "dirs + [(1, 1), (-1, -1)]", "[up, left, right]"]);
    let guard = "board[p] == 'o' and board[p + d] == 'o' and empty(p + 2 * d)";
    let jump = format!("choose p in cells, d in {directions}; require {guard}; swap(p, p + 2 * d)");
    if rng.sample_one_in(5) {
        // A jump from this cell does not capture, so the peg count does not determine the depth.
        let exempt_cell = rng.sample_index(cell_count);
        builder.add_rule("{p} {d}", format!("{jump}; if p != {exempt_cell} {{ board[p + d] = '.' }}"));
    } else {
        builder.add_rule("{p} {d}", format!("{jump}; board[p + d] = '.'"));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder.goal_conditions.push(format!("count(board[p] == 'o' for p in cells) <= {}", rng.sample_range(1..=5)));
    builder
}

/// Generates a puzzle like Lights Out.
pub fn generate_toggle_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let (row_count, column_count, color_count) =
        rng.choose_item(&[(2, 3, 2), (3, 3, 2), (2, 5, 2), (2, 2, 4), (2, 3, 3), (1, 4, 5)]);
    let is_start_uniform = rng.sample_one_in(2);
    let start: Vec<_> = (0..row_count * column_count)
        .map(|_| if is_start_uniform { 0 } else { rng.sample_index(color_count) })
        .collect();
    let mut builder = PuzzleBuilder::from_grid(column_count, &start, 0..color_count);
    builder.randomize_topology(rng, column_count, &["0"]);
    let cell_count = builder.start.len();
    let toggled_cells = rng.choose_item(&["[p] + neighbors(p)", "neighbors(p)", "row(p.row) + col(p.col)", "[p]"]);
    let filter = rng.choose_item(&["", "", " if board[p] == 0", " if p != 1"]);
    let new_color =
        rng.choose_item(&[format!("(board[q] + 1) % {color_count}"), format!("{} - board[q]", color_count - 1)]);
    builder
        .add_rule("{p}", format!("choose p in cells{filter}; for q in {toggled_cells} {{ board[q] = {new_color} }}"));
    if rng.sample_one_in(5) {
        builder.legal = Some(format!("sum(board[p] for p in cells) != {}", rng.sample_range(2..=7)));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder.goal_conditions.push("all(board[p] == 1 for p in cells)".into());
    builder
}

/// Generates a puzzle like Ricochet Robots: a robot moves in a straight line until it is blocked.
pub fn generate_rolling_puzzle(rng: &TestRng) -> PuzzleBuilder {
    let pieces = ["a", "b", "#", rng.choose_item(&["a", "c", "#", "."])];
    let mut builder = generate_grid(rng, &[(3, 3), (3, 4), (4, 4), (2, 6)], &pieces, ".", &[".", "a", "b", "c", "#"]);
    let cell_count = builder.start.len();
    if rng.sample_one_in(3) {
        builder.set_alike_groups(&[vec!['a', 'b', 'c']]);
    }
    // The robot occupies its cell until the loop ends, so the loop terminates on a torus too.
    let roll = "let to = from; while board[to + d] == '.' { to += d }; swap(from, to)";
    if rng.sample_one_in(2) {
        let choice = "choose from in cells, d in dirs if board[from] not in ['.', '#']";
        builder.add_rule("{from}{d}", format!("{choice}; {roll}"));
    } else {
        builder.add_rule("{s}{d}", format!("choose s in pieces, d in dirs if s != '#'; let from = find(s); {roll}"));
    }
    add_invariant_violation(rng, &mut builder, cell_count);
    builder
}
