//! Facelet strings, orientations, color schemes and WCA notation of the twisty puzzles, and `input.pieces`.

use serde_json::{Value as Json, json};

use crate::harness::create_command;

const SOLVED_FACELETS: &str = "UUUUUUUUURRRRRRRRRFFFFFFFFFDDDDDDDDDLLLLLLLLLBBBBBBBBB";
const FACELETS_AFTER_R: &str = "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB";
const WHITE_CROSS: &str = "?W?/WWW/?W?/?O??G??R??B?/?O??G??R??B?/????????????/???/?Y?/???";

fn apply_sequence(puzzle: &str, sequence: &str) -> Json {
    create_command("apply").args([puzzle, sequence]).run_json(0).remove(0)
}

fn assert_identities(puzzle: &str, identities: &[(&str, &str)]) {
    for (left, right) in identities {
        assert_eq!(apply_sequence(puzzle, left)["state"], apply_sequence(puzzle, right)["state"], "{left} = {right}");
    }
}

/// Returns the solved facelets after the contents of each of `cycles` have moved one step.
fn cycle_facelets(cycles: &[&[usize]]) -> String {
    let mut facelets: Vec<_> = SOLVED_FACELETS.chars().collect();
    for cycle in cycles {
        for pair in cycle.windows(2) {
            facelets.swap(pair[0], pair[1]);
        }
    }
    facelets.into_iter().collect()
}

fn recolor_facelets(facelets: &str, colors: &str) -> String {
    facelets.chars().map(|face| colors.as_bytes()["URFDLB".find(face).unwrap()] as char).collect()
}

#[test]
fn cube_notation_satisfies_identities() {
    assert_identities(
        "rubiks-cube",
        &[
            ("[x: U] [y: R] [z: U]", "F B L"),
            ("x y x'", "z"),
            ("Rw Uw Fw", "R M' U E' F S"),
            ("l d b", "L M D E B S'"),
            ("2Rw2 r' X'", "L"),
            ("M2 U M U2 M' U M2", "R U' R U R U R U' R' U' R2"),
        ],
    );
    let state = "G G G / G G G / G G G / O O O Y Y Y R R R W W W / O O O Y Y Y R R R W W W / O O O Y Y Y R R R W W W / \
                 B B B / B B B / B B B";
    assert_eq!(apply_sequence("rubiks-cube", "x"), json!({"state": state, "cost": 0, "goal": true}));
    assert_eq!(apply_sequence("rubiks-cube", "Rw2 y2 M2 d'")["cost"], 4);
}

#[test]
fn other_puzzles_satisfy_identities() {
    assert_identities("pocket-cube", &[("[x: U] [y: R] [z: U]", "F B L"), ("R L' U D' F B'", "x y z")]);
    assert_identities("skewb", &[("F", "B x y"), ("[y2: L]", "R"), ("[y: B]", "L"), ("(R U)45", ""), ("B2", "B'")]);
    assert_identities("pyraminx", &[("U l' R b u r'", "U R"), ("U2", "U'"), ("[R', L]3", "")]);
}

#[test]
fn solution_is_for_the_puzzle_as_it_is_held() {
    for (puzzle, scramble, expected) in [
        ("rubiks-cube", "R y", "1\nF'\n"),
        ("rubiks-cube", "F Rw U'", "3\nU L' U'\n"),
        ("rubiks-cube", "x y", "0\n"),
        ("pocket-cube", "L", "1\nR'\n"),
        ("pocket-cube", "B D2", "2\nU2 F'\n"),
        ("skewb", "B", "1\nF'\n"),
        ("pyraminx", "U B' l r'", "2\nB U'\n"),
    ] {
        create_command("solve").args([puzzle, "--scramble", scramble]).assert_stdout(expected);
    }
}

#[test]
fn facelets_are_read_in_any_layout_and_color_scheme() {
    let join_chunks = |length, separator| {
        let chunks: Vec<_> = FACELETS_AFTER_R.as_bytes().chunks(length).map(String::from_utf8_lossy).collect();
        chunks.join(separator)
    };
    let starts = [
        FACELETS_AFTER_R.into(),
        FACELETS_AFTER_R.to_lowercase(),
        join_chunks(9, " "),
        join_chunks(9, "/"),
        join_chunks(3, "/"),
        join_chunks(1, ","),
        recolor_facelets(FACELETS_AFTER_R, "WRGYOB"),
        recolor_facelets(FACELETS_AFTER_R, "yrbwog"),
        // The Japanese scheme has blue opposite white.
        recolor_facelets(FACELETS_AFTER_R, "WRGBOY"),
        // Index order.
        "WWGWWGWWGOOOGGYRRRWBBOOOGGYRRRWBBOOOGGYRRRWBBYYBYYBYYB".into(),
    ];
    create_command("solve rubiks-cube --starts -")
        .stdin(starts.join("\n"))
        .assert_stdout(&"1 R'\n".repeat(starts.len()));
    for start in starts {
        create_command("solve rubiks-cube --start").args([start]).assert_stdout("1\nR'\n");
    }
}

#[test]
fn pocket_cube_and_pyraminx_are_read_in_any_color_scheme() {
    let starts = ["WRGYOB", "URFDLB", "GOWBRY", "WRGBOY", "WOGYRB"]
        .map(|colors| recolor_facelets("UFUFRRRRFDFDDBDBLLLLUBUB", colors));
    create_command("solve pocket-cube --starts -").stdin(starts.join("\n")).assert_stdout(&"1 R'\n".repeat(5));
    create_command("solve pyraminx --start GGGBBBRRR/GGGBBBRRR/YYY/YYY").assert_stdout("0\n");
}

#[test]
fn start_keeps_its_colors() {
    let result = create_command("apply pocket-cube '' --start YYYYOOOOGGGGWWWWRRRRBBBB").run_json(0).remove(0);
    let state = "Y Y / Y Y / R R G G O O B B / R R G G O O B B / W W / W W";
    assert_eq!(result, json!({"state": state, "cost": 0, "goal": true}));
}

#[test]
fn goal_is_read_in_facelet_order() {
    for goal in [FACELETS_AFTER_R.into(), recolor_facelets(FACELETS_AFTER_R, "WRGYOB")] {
        create_command("solve rubiks-cube --start").args([SOLVED_FACELETS, "--goal", &goal]).assert_stdout("1\nR\n");
        create_command("solve rubiks-cube --goals - --start")
            .args([SOLVED_FACELETS])
            .stdin(goal)
            .assert_stdout("1 R\n");
    }
}

#[test]
fn scramble_with_a_partial_goal_starts_from_the_solved_state() {
    let solve = |scramble| create_command("solve rubiks-cube --goal").args([WHITE_CROSS, "--scramble", scramble]);
    solve("R D").assert_stdout("1\nR'\n");
    solve("z2 R U").assert_stdout("1\nR'\n");
    solve("z2 U").assert_stdout("0\n");
    let white_layer = "WW/W/WW/OOGGRRBB/????/????????/??/?/??";
    create_command("solve skewb --scramble B --goal").args([white_layer]).assert_stdout("1\nF'\n");
    create_command("solve pocket-cube --scramble U --goal-when \"board[6] == 'G'\"").assert_stdout("1\nU'\n");
}

#[test]
fn impossible_pieces_are_input_errors() {
    let solve = |start: String| create_command("solve rubiks-cube --start").args([start]);
    solve(cycle_facelets(&[&[9, 20]]))
        .assert_input_error("the start has `W R G` at `UFR`, but no piece that fits there");
    solve(cycle_facelets(&[&[7, 46]])).assert_input_error("the start has `B G` at `UF`");
    let repeated_edge = SOLVED_FACELETS.replacen("RRRRRRRRR", "RFRRRRRRR", 1);
    solve(repeated_edge.clone()).assert_input_error("the start has `W G` at `UR`, but that piece is also at `UF`");
    solve(recolor_facelets(&repeated_edge, "WRGYOB")).assert_input_error("10 `G` instead of 9 and 8 `R` instead of 9");
    solve("W".repeat(54)).assert_input_error("the start has `W` at `D`");
    create_command("solve pocket-cube --start UUURURRRFFFFDDDDLLLLBBBB").assert_input_error("at `UFR`");
}

#[test]
fn twist_flip_and_parity_keep_their_proofs() {
    for cycles in [&[&[8, 9, 20][..]][..], &[&[7, 19]], &[&[7, 5], &[19, 10]]] {
        let facelets = cycle_facelets(cycles);
        for start in [recolor_facelets(&facelets, "YOGWRB"), facelets] {
            let result = create_command("solve rubiks-cube --start").args([start]).run_json(1).remove(0);
            assert_eq!(result["status"], "unsolvable");
        }
    }
    // The twisted corner is the one that the moves leave in place.
    let result = create_command("solve pocket-cube --start WW/WW/OOGGRRBB/BOGGRRBY/YY/OY").run_json(1).remove(0);
    assert_eq!(result["status"], "unsolvable");
}

#[test]
fn play_follows_a_rotation() {
    let results = create_command("play pocket-cube --scramble R").stdin("y\nhint\nF'\n").run_json(0);
    assert_eq!((&results[2]["hint"], &results[3]["goal"]), (&json!("F'"), &json!(true)));
}

#[test]
fn invalid_piece_declarations_are_errors() {
    for (keys, expected) in [
        ("order = [[0, 1, 2, 3]]", "`order` needs `pieces`"),
        ("pieces = { A = [] }", "a piece needs at least one cell"),
        ("pieces = { A = [0, 9] }", "there is no cell 9\n --> p.toml:4:12"),
        ("pieces = { A = [0, 1], B = [1] }", "cell 1 occurs twice in `pieces`"),
        ("pieces = { A = [0, 1] }", "the moves take the cells of `A` to several pieces"),
        ("pieces = {}\nrotations = ['x']", "`x` is not a permutation in `[notation]`"),
        ("pieces = {}\norder = [[0, 0]]", "`order` must list each cell once"),
        ("pieces = {}\norder = [[1, 0]]", "`order` must list each of the 4 cells once"),
    ] {
        let file = format!("goal = 'a b c d'\nmoves.A.cycles = [[0, 2], [1, 3]]\n[input]\n{keys}");
        create_command("check p.toml").with_puzzle(&file).assert_input_error(expected);
    }
}
