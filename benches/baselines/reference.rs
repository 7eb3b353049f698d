//! An unoptimized reference program for each puzzle in `benches/held_out`: a state type, a successor function, and a
//! search over the standard `HashSet`.
//!
//!     reference explore NAME | solve NAME
//!
//! `explore` prints the layer sizes and the number of moves that changed a state. `solve` prints the optimal cost.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::hash::Hash;

fn run_bfs<S: Copy + Ord + Hash>(start: S, is_goal: impl Fn(&S) -> bool, expand: impl Fn(&S, &mut dyn FnMut(S))) {
    let is_solving = std::env::args().nth(1).unwrap() == "solve";
    let (mut visited, mut layer, mut layers, mut move_count) = (HashSet::from([start]), vec![start], Vec::new(), 0u64);
    while !layer.is_empty() {
        if is_solving && layer.iter().any(&is_goal) {
            return println!("{{\"cost\": {}}}", layers.len());
        }
        layers.push(layer.len());
        for state in std::mem::take(&mut layer) {
            expand(&state, &mut |next| {
                move_count += u64::from(next != state);
                if next != state && visited.insert(next) {
                    layer.push(next);
                }
            });
        }
    }
    println!("{{\"states\": {}, \"moves\": {move_count}, \"layers\": {layers:?}}}", visited.len());
}

/// Returns a copy of `state` to which `change` has been applied.
fn copy_with<S: Copy>(state: &S, change: impl FnOnce(&mut S)) -> S {
    let mut next = *state;
    change(&mut next);
    next
}

fn parse_cells<const N: usize>(text: &str) -> [u8; N] {
    text.as_bytes().try_into().unwrap()
}

const DIRECTIONS: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

fn get_neighbor(cell: usize, (down, right): (i32, i32), rows: i32, cols: i32) -> Option<usize> {
    let (row, col) = (cell as i32 / cols + down, cell as i32 % cols + right);
    ((0..rows).contains(&row) && (0..cols).contains(&col)).then_some((row * cols + col) as usize)
}

fn find_blank(board: &[u8]) -> usize {
    board.iter().position(|&symbol| symbol == b'.').unwrap()
}

fn run_top_spin() {
    run_bfs(
        parse_cells::<11>("abcdefghijk"),
        |ring| ring == b"badcefghijk",
        |ring, emit| {
            emit(copy_with(ring, |ring| ring.rotate_left(1)));
            emit(copy_with(ring, |ring| ring.rotate_right(1)));
            emit(copy_with(ring, |ring| ring[..4].reverse()));
        },
    );
}

fn run_lock() {
    run_bfs(
        [0u8; 7],
        |wheels| *wheels == [5; 7],
        |wheels, emit| {
            for (wheel, increment) in (0..7).flat_map(|wheel| [(wheel, 1), (wheel, 9)]) {
                let next = copy_with(wheels, |wheels| wheels[wheel] = (wheels[wheel] + increment) % 11);
                if next.iter().sum::<u8>() != 20 && next[0] + next[6] != 13 {
                    emit(next);
                }
            }
        },
    );
}

fn run_knights() {
    const JUMPS: [(i32, i32); 8] = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];
    run_bfs(
        parse_cells::<24>("bbbbbbbb.wwwwwwwwwwwwwww"),
        |board| board == b"wwwwwwwwwwwwwww.bbbbbbbb",
        |board, emit| {
            let blank = find_blank(board);
            JUMPS
                .iter()
                .filter_map(|&jump| get_neighbor(blank, jump, 4, 6))
                .for_each(|from| emit(copy_with(board, |board| board.swap(blank, from))));
        },
    );
}

fn run_skaters() {
    let mut is_rock = [false; 100];
    [3, 16, 21, 34, 38, 50, 56, 62, 75, 79, 94].into_iter().for_each(|cell| is_rock[cell] = true);
    run_bfs(
        [0u8, 9, 90, 99],
        |positions| positions[..2] == [41, 87],
        |positions, emit| {
            for (skater, direction) in (0..4).flat_map(|skater| DIRECTIONS.map(|direction| (skater, direction))) {
                let mut next = *positions;
                while let Some(to) = get_neighbor(next[skater].into(), direction, 10, 10)
                    .filter(|&to| !is_rock[to] && !positions.contains(&(to as u8)))
                {
                    next[skater] = to as u8;
                }
                emit(next);
            }
        },
    );
}

fn run_five_jugs() {
    const SIZES: [u8; 5] = [23, 29, 31, 37, 41];
    run_bfs(
        [0u8; 5],
        |jugs| *jugs == [11, 12, 13, 14, 0],
        |jugs, emit| {
            for from in 0..5 {
                emit(copy_with(jugs, |jugs| jugs[from] = SIZES[from]));
                emit(copy_with(jugs, |jugs| jugs[from] = 0));
                for to in (0..5).filter(|&to| to != from) {
                    let amount = jugs[from].min(SIZES[to] - jugs[to]);
                    emit(copy_with(jugs, |jugs| (jugs[from], jugs[to]) = (jugs[from] - amount, jugs[to] + amount)));
                }
            }
        },
    );
}

fn run_rolling_cubes() {
    run_bfs(
        parse_cells::<8>("0000000."),
        |board| board == b"5.423130",
        |board, emit| {
            let blank = find_blank(board);
            for (direction, next_faces) in DIRECTIONS.into_iter().zip([b"240513", b"240513", b"534120", b"534120"]) {
                if let Some(from) = get_neighbor(blank, direction, 2, 4) {
                    emit(copy_with(board, |board| {
                        (board[blank], board[from]) = (next_faces[usize::from(board[from] - b'0')], b'.')
                    }));
                }
            }
        },
    );
}

fn run_heavy_tiles() {
    let (mut queue, mut closed) =
        (BinaryHeap::from([Reverse((0u32, parse_cells::<10>(".532194876")))]), HashSet::new());
    while let Some(Reverse((cost, board))) = queue.pop() {
        if &board == b"123456789." {
            return println!("{{\"cost\": {cost}}}");
        } else if closed.insert(board) {
            let blank = find_blank(&board);
            for from in DIRECTIONS.into_iter().filter_map(|direction| get_neighbor(blank, direction, 2, 5)) {
                let next = copy_with(&board, |board| board.swap(blank, from));
                if !closed.contains(&next) {
                    queue.push(Reverse((cost + u32::from(board[from] - b'0'), next)));
                }
            }
        }
    }
}

fn run_snake() {
    let mut is_wall = [false; 144];
    [26, 27, 28, 32, 44, 56, 61, 65, 73, 77, 81, 82, 85, 89, 112, 113, 114]
        .into_iter()
        .for_each(|cell| is_wall[cell] = true);
    run_bfs(
        [11u8, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0],
        |body| body[0] == 132 && body[11] == 143,
        |body, emit| {
            for head in DIRECTIONS.into_iter().filter_map(|direction| get_neighbor(body[0].into(), direction, 12, 12)) {
                if !is_wall[head] && !body.contains(&(head as u8)) {
                    emit(copy_with(body, |body| {
                        body.rotate_right(1);
                        body[0] = head as u8;
                    }));
                }
            }
        },
    );
}

fn run_number_line() {
    run_bfs(
        1i32,
        |&n| n == 4_444_443,
        |&n, emit| {
            [n + 1, n - 1, 2 * n, if n % 3 == 0 { n / 3 } else { -1 }]
                .into_iter()
                .filter(|next| (0..=5_000_000).contains(next))
                .for_each(emit);
        },
    );
}

fn run_noughts() {
    const LINES: [(usize, usize); 10] =
        [(0, 1), (4, 1), (8, 1), (12, 1), (0, 4), (1, 4), (2, 4), (3, 4), (0, 5), (3, 3)];
    let is_won = |board: &[u8; 16]| {
        LINES
            .iter()
            .any(|&(first, stride)| board[first] != b'.' && (1..4).all(|i| board[first + i * stride] == board[first]))
    };
    run_bfs(
        [b'.'; 16],
        |board| !board.contains(&b'.') && !is_won(board),
        |board, emit| {
            let mark = if board.iter().filter(|&&symbol| symbol == b'.').count() % 2 == 0 { b'x' } else { b'o' };
            if !is_won(board) {
                (0..16)
                    .filter(|&cell| board[cell] == b'.')
                    .for_each(|cell| emit(copy_with(board, |board| board[cell] = mark)));
            }
        },
    );
}

fn main() {
    match std::env::args().nth(2).unwrap().as_str() {
        "top-spin" => run_top_spin(),
        "lock" => run_lock(),
        "knights" => run_knights(),
        "skaters" => run_skaters(),
        "five-jugs" => run_five_jugs(),
        "rolling-cubes" => run_rolling_cubes(),
        "heavy-tiles" => run_heavy_tiles(),
        "snake" => run_snake(),
        "number-line" => run_number_line(),
        "noughts" => run_noughts(),
        other => panic!("unknown puzzle `{other}`"),
    }
}
