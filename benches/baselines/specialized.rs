//! Single-threaded searches, each specialized and optimized for one puzzle.
//!
//!     specialized sliding 3 4 | pancake 11 | hanoi 14 | lights-out | pegs DEPTH | sokoban LEVEL-FILE
//!     specialized fifteen BOARDS-FILE
//!
//! The first form prints the layer sizes and the number of generated moves. The second prints the solution length of
//! each fifteen-puzzle, found by IDA* with the Manhattan distance.

/// The number of states whose successors are prefetched together.
const BATCH_SIZE: usize = 256;

#[cfg(target_os = "linux")]
unsafe extern "C" {
    fn madvise(address: *mut u64, length: usize, advice: i32) -> i32;
}

/// Allocates `word_count` zeroed words, and requests huge pages on Linux.
fn allocate_table(word_count: usize) -> Vec<u64> {
    let mut table = vec![0u64; word_count];
    let offset = table.as_mut_ptr().align_offset(4096);
    if word_count > offset + (1 << 18) {
        #[cfg(target_os = "linux")]
        // SAFETY: the range lies inside the allocation, and the advice changes no contents.
        unsafe {
            const MADV_HUGEPAGE: i32 = 14;
            madvise(table.as_mut_ptr().add(offset), (word_count - offset) * 8, MADV_HUGEPAGE)
        };
    }
    table
}

fn prefetch(_word: &u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<3>((_word as *const u64).cast())
    };
}

trait ClosedList {
    /// Returns the index at which the lookup of `state` begins, and prefetches it.
    fn locate(&self, state: u64) -> usize;
    /// Returns true if `state` is new. `index` must come from `locate`, with no `reserve` in between.
    fn insert(&mut self, state: u64, index: usize) -> bool;
    fn reserve(&mut self, _additional: usize) {}
}

/// One bit per state, indexed by the ranking function `R`.
struct Bitmap<R>(Vec<u64>, R);

fn create_bitmap<R: Fn(u64) -> usize>(size: usize, rank: R) -> Bitmap<R> {
    Bitmap(allocate_table(size / 64 + 1), rank)
}

impl<R: Fn(u64) -> usize> ClosedList for Bitmap<R> {
    fn locate(&self, state: u64) -> usize {
        let rank = (self.1)(state);
        prefetch(&self.0[rank / 64]);
        rank
    }

    fn insert(&mut self, _: u64, rank: usize) -> bool {
        let (word, bit) = (&mut self.0[rank / 64], 1 << (rank % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }
}

/// A hash set with linear probing. 0 marks an empty slot, so no state may be 0.
struct OpenHashSet {
    slots: Vec<u64>,
    len: usize,
}

fn create_hash_set() -> OpenHashSet {
    OpenHashSet { slots: allocate_table(1 << 16), len: 0 }
}

impl ClosedList for OpenHashSet {
    fn locate(&self, state: u64) -> usize {
        let mixed = (state ^ state >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let index = (mixed >> (64 - self.slots.len().trailing_zeros())) as usize;
        prefetch(&self.slots[index]);
        index
    }

    fn insert(&mut self, state: u64, mut index: usize) -> bool {
        while self.slots[index] != 0 {
            if self.slots[index] == state {
                return false;
            }
            index = (index + 1) & (self.slots.len() - 1);
        }
        self.slots[index] = state;
        self.len += 1;
        true
    }

    fn reserve(&mut self, additional: usize) {
        while (self.len + additional) * 3 > self.slots.len() * 2 {
            let larger = OpenHashSet { slots: allocate_table(self.slots.len() * 2), len: 0 };
            for state in std::mem::replace(self, larger).slots.into_iter().filter(|&s| s != 0) {
                self.insert(state, self.locate(state));
            }
        }
    }
}

struct Exploration {
    layers: Vec<usize>,
    moves: usize,
}

fn explore(
    start: u64,
    depth: usize,
    mut closed_list: impl ClosedList,
    expand: impl Fn(u64, &mut Vec<u64>),
) -> Exploration {
    closed_list.insert(start, closed_list.locate(start));
    let (mut layer, mut next, mut layers) = (vec![start], Vec::new(), Vec::new());
    let (mut successors, mut indices, mut moves) = (Vec::new(), Vec::new(), 0);
    while !layer.is_empty() {
        layers.push(layer.len());
        if layers.len() > depth {
            break;
        }
        for batch in layer.chunks(BATCH_SIZE) {
            successors.clear();
            indices.clear();
            batch.iter().for_each(|&state| expand(state, &mut successors));
            moves += successors.len();
            closed_list.reserve(successors.len());
            indices.extend(successors.iter().map(|&state| closed_list.locate(state)));
            next.extend(
                successors
                    .iter()
                    .zip(&indices)
                    .filter(|&(&state, &index)| closed_list.insert(state, index))
                    .map(|(&state, _)| state),
            );
        }
        std::mem::swap(&mut layer, &mut next);
        next.clear();
    }
    Exploration { layers, moves }
}

/// Returns the lexicographic rank of the permutation in the low `N` nibbles.
fn compute_rank<const N: usize>(state: u64) -> usize {
    let (mut rank, mut used) = (0, 0u32);
    for i in 0..N - 1 {
        let value = (state >> (4 * i) & 15) as u32;
        rank = rank * (N - i) + (value - (used & ((1 << value) - 1)).count_ones()) as usize;
        used |= 1 << value;
    }
    rank
}

fn pack_identity(n: usize) -> u64 {
    (0..n as u64).map(|i| i << (4 * i)).sum()
}

/// The top nibble holds the blank's cell.
fn explore_sliding<const N: usize>(width: usize) -> Exploration {
    let is_adjacent = |p: usize, q: usize| (p / width).abs_diff(q / width) + (p % width).abs_diff(q % width) == 1;
    let neighbors: Vec<Vec<usize>> = (0..N).map(|p| (0..N).filter(|&q| is_adjacent(p, q)).collect()).collect();
    explore(pack_identity(N), usize::MAX, create_bitmap((1..=N).product(), compute_rank::<N>), |state, out| {
        let blank = (state >> 60) as usize;
        for &to in &neighbors[blank] {
            let tile = state >> (4 * to) & 15;
            out.push(state ^ tile << (4 * to) ^ tile << (4 * blank) ^ ((blank ^ to) as u64) << 60);
        }
    })
}

fn explore_pancake<const N: usize>() -> Exploration {
    const LOW_NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;
    explore(pack_identity(N), usize::MAX, create_bitmap((1..=N).product(), compute_rank::<N>), |state, out| {
        let reversed = ((state & LOW_NIBBLES) << 4 | state >> 4 & LOW_NIBBLES).swap_bytes();
        out.extend((2..=N).map(|k| state >> (4 * k) << (4 * k) | reversed >> (64 - 4 * k)));
    })
}

/// Four pegs. Each disc stores its peg in two bits.
fn explore_hanoi(discs: usize) -> Exploration {
    let ones = ((1u64 << (2 * discs)) - 1) / 3;
    explore(0, usize::MAX, create_bitmap(1 << (2 * discs), |state| state as usize), |state, out| {
        let top = [0, 1, 2, 3].map(|peg| {
            let differs = state ^ peg * ones;
            (!(differs | differs >> 1) & ones).trailing_zeros()
        });
        for (a, b) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            let disc = top[a].min(top[b]);
            if disc < 64 {
                out.push(state ^ ((a ^ b) as u64) << disc);
            }
        }
    })
}

fn explore_lights_out() -> Exploration {
    let is_toggled = |p: u64, q: u64| (p / 5).abs_diff(q / 5) + (p % 5).abs_diff(q % 5) <= 1;
    let presses: Vec<u64> = (0..25).map(|p| (0..25).filter(|&q| is_toggled(p, q)).map(|q| 1 << q).sum()).collect();
    explore(0, usize::MAX, create_bitmap(1 << 25, |state| state as usize), |state, out| {
        out.extend(presses.iter().map(|press| state ^ press))
    })
}

fn iter_set_bits(mut set: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = set & set.wrapping_neg();
        set ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// The English board, on an 8 by 8 bitboard.
fn explore_pegs(depth: usize) -> Exploration {
    const BOARD: u64 = 0x001C_1C7F_7F7F_1C1C;
    explore(BOARD ^ 1 << 27, depth, create_hash_set(), |pegs, out| {
        let holes = BOARD & !pegs;
        for step in [1, 8] {
            let middles = pegs & (pegs << step & holes >> step | pegs >> step & holes << step);
            out.extend(iter_set_bits(middles).map(|middle| pegs ^ middle ^ middle << step ^ middle >> step));
        }
    })
}

/// Steps and pushes both count as moves. The low 58 bits mark the boxes, so a level has at most 58 open cells. The top
/// six bits hold the player's cell.
fn explore_sokoban(level: &str) -> Exploration {
    let open =
        level.lines().zip(0i32..).flat_map(|(line, r)| line.bytes().zip(0i32..).map(move |(mark, c)| (r, c, mark)));
    let open: Vec<_> = open.filter(|cell| cell.2 != b'#').collect();
    assert!(open.len() <= 58, "the level is too large");
    let find_cell = |r, c| open.iter().position(|cell| (cell.0, cell.1) == (r, c));
    let steps = |&(r, c, _): &(i32, i32, u8)| -> Vec<(u64, u64)> {
        let step = |&(down, right): &(i32, i32)| {
            Some((find_cell(r + down, c + right)? as u64, find_cell(r + 2 * down, c + 2 * right).map_or(0, |p| 1 << p)))
        };
        [(-1, 0), (1, 0), (0, -1), (0, 1)].iter().filter_map(step).collect()
    };
    let steps: Vec<_> = open.iter().map(steps).collect();
    let start = open.iter().zip(0u64..).map(|(cell, p)| match cell.2 {
        b'$' | b'*' => 1 << p,
        b'@' | b'+' => p << 58,
        _ => 0,
    });
    explore(start.sum(), usize::MAX, create_hash_set(), |state, out| {
        let boxes = state << 6 >> 6;
        for &(next, beyond) in &steps[(state >> 58) as usize] {
            if boxes >> next & 1 == 0 {
                out.push(boxes | next << 58);
            } else if beyond & !boxes != 0 {
                out.push(boxes ^ 1 << next ^ beyond | next << 58);
            }
        }
    })
}

struct FifteenSearch {
    tiles: [u8; 16],
    distance: [[i8; 16]; 16],
    neighbors: [Vec<u8>; 16],
}

impl FifteenSearch {
    /// Returns true if the goal is within `h_value + f_margin` moves. `h_value` is the Manhattan distance of `tiles`.
    fn search_bounded(&mut self, blank: usize, previous_blank: usize, h_value: i8, f_margin: i8) -> bool {
        for i in 0..self.neighbors[blank & 15].len() {
            let to = self.neighbors[blank & 15][i] as usize & 15;
            let tile = self.tiles[to];
            let change = self.distance[tile as usize & 15][blank & 15] - self.distance[tile as usize & 15][to];
            if to != previous_blank && change < f_margin {
                self.tiles[blank & 15] = tile;
                if self.search_bounded(to, blank, h_value + change, f_margin - 1 - change) {
                    return true;
                }
                self.tiles[to] = tile;
            }
        }
        h_value == 0
    }
}

/// Returns the optimal solution length. Does not terminate if the board is unsolvable.
fn solve_fifteen(line: &str) -> i8 {
    let tiles: Vec<u8> = line.split_whitespace().map(|tile| tile.parse().expect("a tile")).collect();
    let distance = std::array::from_fn(|p: usize| {
        std::array::from_fn(|q: usize| ((p / 4).abs_diff(q / 4) + (p % 4).abs_diff(q % 4)) as i8)
    });
    let neighbors = std::array::from_fn(|p| (0..16).filter(|&q| distance[p][q as usize] == 1).collect());
    let h_value = (0..16).filter(|&p| tiles[p] != 0).map(|p| distance[tiles[p] as usize][p]).sum();
    let blank = tiles.iter().position(|&tile| tile == 0).expect("a blank");
    let mut search = FifteenSearch { tiles: tiles.try_into().expect("16 tiles"), distance, neighbors };
    h_value
        + (0..).step_by(2).find(|&f_margin| search.search_bounded(blank, 16, h_value, f_margin)).expect("a solution")
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let Exploration { layers, moves } = match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["sliding", "3", "3"] => explore_sliding::<9>(3),
        ["sliding", "2", "5"] => explore_sliding::<10>(5),
        ["sliding", "3", "4"] => explore_sliding::<12>(4),
        ["pancake", "10"] => explore_pancake::<10>(),
        ["pancake", "11"] => explore_pancake::<11>(),
        ["pancake", "12"] => explore_pancake::<12>(),
        ["hanoi", discs] => explore_hanoi(discs.parse().expect("a number of discs")),
        ["lights-out"] => explore_lights_out(),
        ["pegs", depth] => explore_pegs(depth.parse().expect("a depth")),
        ["sokoban", path] => explore_sokoban(&std::fs::read_to_string(path).expect("a level")),
        ["fifteen", path] => {
            let boards = std::fs::read_to_string(path).expect("a file of boards");
            return boards.lines().for_each(|board| println!("{}", solve_fifteen(board)));
        }
        _ => panic!("invalid arguments {args:?}; see the top of specialized.rs"),
    };
    println!("{{\"states\": {}, \"layers\": {layers:?}, \"moves\": {moves}}}", layers.iter().sum::<usize>());
}
