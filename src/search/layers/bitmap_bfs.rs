//! Breadth-first search over a [`FactoredSpace`], with three bits per state and no random memory access per state.
//!
//! There is one bitmap each for the visited states, the frontier and the next layer. Each block gathers its part of
//! the next layer from its predecessor blocks, so no two threads write to the same block.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::error::SearchError;
use crate::base::memory::{CacheLine, allocate_table, prefetch};
use crate::base::monitor::ResourceMonitor;
use crate::base::parallel::for_each_parallel;
use crate::base::simd::vectorized;
use crate::base::value_set::iter_set_bits;
use crate::task::analysis::factored::FactoredSpace;

const WORDS_PER_LINE: usize = 8;
const BITS_PER_LINE: usize = 64 * WORDS_PER_LINE;
/// The line mask of a block is one word.
const MAX_LINES_PER_BLOCK: usize = 64;
/// The number of blocks in one unit of parallel work. Their dirty bits fill one word.
const BLOCKS_PER_CHUNK: usize = 64;
/// Two line masks and two adjacency offsets.
const OVERHEAD_BYTES_PER_BLOCK: usize = 24;
/// One predecessor entry and one successor entry.
const BYTES_PER_TRANSITION: usize = 12;

/// One byte for each state of a block, because a byte is faster to set than a bit.
///
/// Each line of the bitmap has eight planes, one for each bit of a byte, so that shifts and ORs convert them to bits.
/// The map has a byte for every `u16`, which removes the bounds checks.
type ByteMap = [[CacheLine; 8]; BYTE_MAP_LINE_COUNT];
const BYTE_MAP_BYTES: usize = 1 << u16::BITS;
const BYTE_MAP_LINE_COUNT: usize = BYTE_MAP_BYTES / BITS_PER_LINE;
/// An offset in a `ByteMap` that is beyond every block, and so is never read.
const DISCARD_OFFSET: u16 = u16::MAX;

/// For each bit of one word of a block: the offset of its successor in a `ByteMap`. Entry 64 is `DISCARD_OFFSET`, and
/// is selected by `trailing_zeros` of an empty word.
type TableRow = [u16; 65];

pub struct BitmapBfs<'a> {
    monitor: &'a ResourceMonitor<'a>,
    graph: BlockGraph,
    visited: Vec<CacheLine>,
    frontier: Layer,
    /// The layer before the frontier. The next expansion overwrites it.
    previous: Layer,
    /// The distance of the frontier from the start.
    pub depth: usize,
    /// The number of states in the frontier.
    pub layer_size: u64,
}

/// The abstract transitions, indexed in both directions.
struct BlockGraph {
    lines_per_block: usize,
    /// For each block: the source block and the table index of each incoming transition.
    predecessors: CsrList<(u32, Option<u16>)>,
    successors: CsrList<u32>,
    /// Each transition table, with one row for each word of a block.
    tables: Vec<Vec<TableRow>>,
}

struct Layer {
    lines: Vec<CacheLine>,
    /// For each block: one bit for each line that has a state. The other lines hold stale data.
    line_masks: Vec<u64>,
    /// For each chunk: whether any of its blocks has a state.
    chunk_has_states: Vec<bool>,
    /// One bit for each block that may contain a successor of this layer.
    dirty_blocks: Vec<AtomicU64>,
}

/// One list for each block, in compressed sparse row format.
struct CsrList<T> {
    /// The list of block `i` is `items[offsets[i]..offsets[i + 1]]`.
    offsets: Vec<u32>,
    items: Vec<T>,
}

/// The parts of the visited bitmap and of the next layer that belong to one chunk of blocks.
struct BlockChunk<'a> {
    first_block: usize,
    /// One bit for each block of the chunk that may contain a successor of the frontier.
    dirty_mask: u64,
    visited: &'a mut [CacheLine],
    lines: &'a mut [CacheLine],
    line_masks: &'a mut [u64],
    has_states: &'a mut bool,
}

impl<'a> BitmapBfs<'a> {
    pub fn estimate_memory_bytes(space: &FactoredSpace) -> usize {
        let bitmap_bytes_per_block = space.max_block_size.div_ceil(BITS_PER_LINE) * size_of::<CacheLine>();
        space.len() * (3 * bitmap_bytes_per_block + OVERHEAD_BYTES_PER_BLOCK)
            + BYTES_PER_TRANSITION * space.abstract_transitions.len()
    }

    /// Creates a search whose frontier is the start. Moves the transitions and their tables out of `space`.
    pub fn new(space: &mut FactoredSpace, monitor: &'a ResourceMonitor) -> Self {
        let block_count = space.len();
        let graph = BlockGraph::take_from(space);
        let mut frontier = Layer::new(block_count, graph.lines_per_block);
        let previous = Layer::new(block_count, graph.lines_per_block);
        let mut visited: Vec<CacheLine> = allocate_table(block_count * graph.lines_per_block);
        // The start has index 0 in block 0.
        visited[0].0[0] = 1;
        frontier.lines[0].0[0] = 1;
        frontier.line_masks[0] = 1;
        frontier.chunk_has_states[0] = true;
        graph.mark_successors_dirty(0, &frontier.dirty_blocks);
        Self { monitor, graph, visited, frontier, previous, depth: 0, layer_size: 1 }
    }

    /// Iterates over the block and the index of each state of the last complete layer that is not empty.
    pub fn iter_last_layer(&self) -> impl Iterator<Item = (usize, usize)> {
        let layer = if self.layer_size == 0 { &self.previous } else { &self.frontier };
        layer.line_masks.iter().enumerate().flat_map(move |(block, &line_mask)| {
            let lines = &layer.lines[block * self.graph.lines_per_block..];
            iter_state_indices(lines, line_mask).map(move |index| (block, index))
        })
    }

    /// Replaces the frontier with its unvisited successors.
    pub fn expand_layer(&mut self) -> Result<(), SearchError> {
        let Self { monitor, graph, visited, frontier, previous: next_layer, .. } = self;
        let lines_per_chunk = BLOCKS_PER_CHUNK * graph.lines_per_block;
        let next_dirty_blocks = &next_layer.dirty_blocks;
        let chunk_slices = visited
            .chunks_mut(lines_per_chunk)
            .zip(next_layer.lines.chunks_mut(lines_per_chunk))
            .zip(next_layer.line_masks.chunks_mut(BLOCKS_PER_CHUNK))
            .zip(&mut next_layer.chunk_has_states);
        let chunks = chunk_slices.enumerate().filter_map(|(index, (((visited, lines), line_masks), has_states))| {
            let dirty_mask = frontier.dirty_blocks[index].swap(0, Relaxed);
            // A chunk without dirty blocks must still be cleared if it has states of the previous layer.
            if dirty_mask == 0 && !*has_states {
                return None;
            }
            let first_block = index * BLOCKS_PER_CHUNK;
            Some(BlockChunk { first_block, dirty_mask, visited, lines, line_masks, has_states })
        });

        let is_large = self.layer_size >= monitor.tuning().parallelism.min_bitmap_layer_size;
        let thread_count = if is_large { monitor.thread_count() } else { 1 };
        let next_layer_size = AtomicU64::new(0);
        let create_byte_map = || vec![[CacheLine::default(); 8]; BYTE_MAP_LINE_COUNT];
        for_each_parallel(thread_count, chunks, &mut create_byte_map(), create_byte_map, |byte_map, chunk| {
            let byte_map = byte_map.first_chunk_mut().expect("the vector has the length of a `ByteMap`");
            next_layer_size.fetch_add(fill_chunk(chunk, graph, frontier, next_dirty_blocks, byte_map), Relaxed);
            monitor.check_limits()
        })?;

        monitor.add_expansions(self.layer_size as usize)?;
        std::mem::swap(&mut self.frontier, &mut self.previous);
        self.depth += 1;
        self.layer_size = next_layer_size.into_inner();
        Ok(())
    }
}

impl Layer {
    fn new(block_count: usize, lines_per_block: usize) -> Self {
        let chunk_count = block_count.div_ceil(BLOCKS_PER_CHUNK);
        Self {
            lines: allocate_table(block_count * lines_per_block),
            line_masks: vec![0; block_count],
            chunk_has_states: vec![false; chunk_count],
            dirty_blocks: allocate_table(chunk_count),
        }
    }
}

impl BlockGraph {
    /// Moves the transitions and their tables out of `space`, so that they are freed before the bitmaps are allocated.
    fn take_from(space: &mut FactoredSpace) -> Self {
        let lines_per_block = space.max_block_size.div_ceil(BITS_PER_LINE);
        debug_assert!(lines_per_block <= MAX_LINES_PER_BLOCK);
        let transitions = std::mem::take(&mut space.abstract_transitions);
        let tables = std::mem::take(&mut space.transition_tables);
        let incoming = transitions.iter().map(|transition| (transition.to, (transition.from, transition.table_index)));
        let outgoing = transitions.iter().map(|transition| (transition.from, transition.to));
        Self {
            lines_per_block,
            predecessors: CsrList::new(space.len(), incoming),
            successors: CsrList::new(space.len(), outgoing),
            tables: tables.into_iter().map(|table| build_table_rows(&table, lines_per_block)).collect(),
        }
    }

    #[inline(always)]
    fn mark_successors_dirty(&self, block: usize, dirty_blocks: &[AtomicU64]) {
        for &successor in self.successors.get_list(block) {
            let word = &dirty_blocks[successor as usize / BLOCKS_PER_CHUNK];
            let bit = 1 << (successor as usize % BLOCKS_PER_CHUNK);
            if word.load(Relaxed) & bit == 0 {
                word.fetch_or(bit, Relaxed);
            }
        }
    }
}

impl<T: Copy + Default> CsrList<T> {
    /// Groups `entries`, which are pairs of a block and an item, by a counting sort.
    fn new(block_count: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut offsets = vec![0; block_count + 2];
        for (block, _) in entries.clone() {
            offsets[block as usize + 2] += 1;
        }
        for index in 1..offsets.len() {
            offsets[index] += offsets[index - 1];
        }
        // `offsets[block + 1]` now advances from the start of the list of `block` to its end.
        let mut items = vec![T::default(); offsets[block_count + 1] as usize];
        for (block, item) in entries {
            items[offsets[block as usize + 1] as usize] = item;
            offsets[block as usize + 1] += 1;
        }
        Self { offsets, items }
    }

    #[inline(always)]
    fn get_list(&self, block: usize) -> &[T] {
        &self.items[self.offsets[block] as usize..self.offsets[block + 1] as usize]
    }
}

/// Converts `table`, which maps each state index to that of its successor, to one row for each word of a block.
fn build_table_rows(table: &[u32], lines_per_block: usize) -> Vec<TableRow> {
    let mut rows = vec![[DISCARD_OFFSET; _]; WORDS_PER_LINE * lines_per_block];
    for (index, &successor_index) in table.iter().enumerate() {
        rows[index / 64][index % 64] = compute_byte_offset(successor_index);
    }
    rows
}

/// Returns the offset of `state_index` in a `ByteMap`, or `DISCARD_OFFSET` for the entry of an inapplicable action.
fn compute_byte_offset(state_index: u32) -> u16 {
    let Ok(state_index) = u16::try_from(state_index) else { return DISCARD_OFFSET };
    let bit_in_line = state_index % BITS_PER_LINE as u16;
    let line_start = state_index - bit_in_line;
    let plane = bit_in_line % 8;
    line_start + plane * size_of::<CacheLine>() as u16 + bit_in_line / 8
}

/// Iterates over the indices of the set bits in those of `lines` that `line_mask` selects.
fn iter_state_indices(lines: &[CacheLine], line_mask: u64) -> impl Iterator<Item = usize> {
    iter_set_bits(line_mask).flat_map(move |line| {
        let words = lines[line as usize].0.into_iter().zip(WORDS_PER_LINE * line as usize..);
        words.flat_map(|(word, word_index)| iter_set_bits(word).map(move |bit| 64 * word_index + bit as usize))
    })
}

vectorized! {
    /// Stores the unvisited successors of `frontier` in `chunk`, marks their successor blocks in `next_dirty_blocks`,
    /// and returns their number. The part of `byte_map` that is read must be zero, and is zero again on return.
    fn fill_chunk(
        chunk: BlockChunk,
        graph: &BlockGraph,
        frontier: &Layer,
        next_dirty_blocks: &[AtomicU64],
        byte_map: &mut ByteMap
    ) -> u64 {
        let mut successors = [CacheLine::default(); MAX_LINES_PER_BLOCK];
        let mut new_state_count = 0;
        chunk.line_masks.fill(0);
        let mut block_offsets = iter_set_bits(chunk.dirty_mask).map(|offset| offset as usize).peekable();
        while let Some(block_offset) = block_offsets.next() {
            if let Some(next_offset) = block_offsets.peek() {
                prefetch_predecessors(chunk.first_block + next_offset, graph, frontier);
            }
            let block = chunk.first_block + block_offset;
            for line in iter_set_bits(gather_successors(block, graph, frontier, byte_map, &mut successors)) {
                let mut new_states = std::mem::take(&mut successors[line as usize]);
                let line_in_chunk = block_offset * graph.lines_per_block + line as usize;
                for word_index in 0..WORDS_PER_LINE {
                    new_states.0[word_index] &= !chunk.visited[line_in_chunk].0[word_index];
                }
                let bit_count: u32 = new_states.0.iter().map(|word| word.count_ones()).sum();
                if bit_count > 0 {
                    chunk.visited[line_in_chunk] |= &new_states;
                    chunk.lines[line_in_chunk] = new_states;
                    chunk.line_masks[block_offset] |= 1 << line;
                    new_state_count += u64::from(bit_count);
                }
            }
            if chunk.line_masks[block_offset] != 0 {
                graph.mark_successors_dirty(block, next_dirty_blocks);
            }
        }
        *chunk.has_states = new_state_count > 0;
        new_state_count
    }
}

/// Prefetches the lines of `frontier` that `gather_successors` reads for `block`.
#[inline(always)]
fn prefetch_predecessors(block: usize, graph: &BlockGraph, frontier: &Layer) {
    for &(source, _) in graph.predecessors.get_list(block) {
        let first_line = source as usize * graph.lines_per_block;
        for line in iter_set_bits(frontier.line_masks[source as usize]) {
            prefetch(&frontier.lines, first_line + line as usize);
        }
    }
}

/// Adds to `successors` the states of `block` that have a predecessor in `frontier`. Returns a mask of the lines that
/// may have changed.
#[inline(always)]
fn gather_successors(
    block: usize,
    graph: &BlockGraph,
    frontier: &Layer,
    byte_map: &mut ByteMap,
    successors: &mut [CacheLine; MAX_LINES_PER_BLOCK],
) -> u64 {
    /// The number of bits that are processed per test of the loop condition, which is hard to predict.
    const UNROLL_COUNT: usize = 4;
    let mut changed_lines = 0;
    let mut is_byte_map_used = false;
    for &(source, table_index) in graph.predecessors.get_list(block) {
        let line_mask = frontier.line_masks[source as usize];
        let source_lines = &frontier.lines[source as usize * graph.lines_per_block..];
        let Some(table_index) = table_index else {
            for line in iter_set_bits(line_mask) {
                successors[line as usize] |= &source_lines[line as usize];
            }
            changed_lines |= line_mask;
            continue;
        };
        let bytes: &mut [u8; BYTE_MAP_BYTES] = bytemuck::must_cast_mut(byte_map);
        is_byte_map_used |= line_mask != 0;
        for line in iter_set_bits(line_mask).map(|line| line as usize) {
            let words = source_lines[line].0;
            let rows = &graph.tables[usize::from(table_index)][WORDS_PER_LINE * line..][..WORDS_PER_LINE];
            for (mut word, row) in words.into_iter().zip(rows) {
                while word != 0 {
                    for _ in 0..UNROLL_COUNT {
                        bytes[usize::from(row[word.trailing_zeros() as usize])] = 1;
                        word &= word.wrapping_sub(1);
                    }
                }
            }
        }
    }
    if !is_byte_map_used {
        return changed_lines;
    }
    for (line, planes) in successors.iter_mut().zip(&mut byte_map[..graph.lines_per_block]) {
        for (bit, plane) in planes.iter_mut().enumerate() {
            for word_index in 0..WORDS_PER_LINE {
                line.0[word_index] |= u64::from_le(std::mem::take(&mut plane.0[word_index])) << bit;
            }
        }
    }
    u64::MAX >> (MAX_LINES_PER_BLOCK - graph.lines_per_block)
}
