//! A lookup table that applies all actions without preconditions at once.
//!
//! The packed state is split into bit ranges. The table has one row for each value of each range, with the bits that
//! this value contributes to the successors under all actions, concatenated. Each effect reads at most one variable, so
//! the bitwise OR of one row per range yields all successors, in a few vector operations.

use super::transitions::{TransitionLabel, Transitions};
use crate::base::memory::CacheLine;
use crate::task::action::{Action, EffectValue, VariableId};
use crate::task::layout::{BitField, StateLayout};

const WORDS_PER_LINE: usize = 8;
/// The maximum size of the table, in cache lines. A larger one would not stay in the CPU cache.
const MAX_LINE_COUNT: usize = 1 << 15;
/// The maximum widths of a bit range, in the order in which they are tried. Wider ranges need fewer lookups.
const MAX_RANGE_WIDTHS: [u8; 3] = [8, 6, 4];
/// The number of cache lines of a row that are combined in one pass over the bit ranges.
const LINES_PER_PASS: usize = 4;

pub struct UnconditionalActionTable {
    /// One for each action.
    labels: Vec<TransitionLabel>,
    /// Each bit range, with the index in `lines` of its first row.
    ranges: Vec<(BitField, usize)>,
    lines_per_row: usize,
    lines: Vec<CacheLine>,
}

/// The assignment to one variable of one successor.
#[derive(Clone)]
struct RowEffect {
    /// The index of the target word in a row.
    word_index: usize,
    shift: u8,
    value: EffectValue,
}

impl UnconditionalActionTable {
    /// Builds the table for `actions`, whose preconditions are ignored. Returns `None` if there are no actions or no
    /// variables, or if the table would exceed `MAX_LINE_COUNT`.
    pub fn new(actions: &[&Action], layout: &StateLayout) -> Option<Self> {
        let lines_per_row = (actions.len() * layout.words_per_state).div_ceil(WORDS_PER_LINE);
        let groups = choose_bit_ranges(layout, lines_per_row)?;
        let effects_by_source = group_effects_by_source(actions, layout);
        let mut ranges = Vec::new();
        let mut lines = Vec::new();
        for (range, variables) in groups {
            ranges.push((range, lines.len()));
            for range_value in 0..1 << range.width {
                let row_start = lines.len();
                lines.resize(row_start + lines_per_row, CacheLine::default());
                for &variable in &variables {
                    let source_value = layout.extract_value(variable, range, range_value);
                    for RowEffect { word_index, shift, value } in &effects_by_source[variable] {
                        let line = &mut lines[row_start + word_index / WORDS_PER_LINE];
                        line.0[word_index % WORDS_PER_LINE] |= u64::from(value.apply(source_value)) << shift;
                    }
                }
            }
        }
        let labels = actions.iter().map(|action| TransitionLabel::from_action(action)).collect();
        Some(Self { labels, ranges, lines_per_row, lines })
    }

    /// Returns the cache line at `line_index` of the concatenated successors of `packed_state`.
    #[inline(always)]
    pub fn compute_successor_line(&self, packed_state: &[u64], line_index: usize) -> CacheLine {
        let mut line = CacheLine::default();
        for &(range, first_row) in &self.ranges {
            line |= &self.lines[first_row + range.get(packed_state) as usize * self.lines_per_row + line_index];
        }
        line
    }

    /// Fills `output` with the first cache lines of the concatenated successors of `packed_state`. From
    /// `LINES_PER_PASS` lines on, this is faster than `compute_successor_line` for each.
    #[inline(always)]
    pub fn compute_successor_lines(&self, packed_state: &[u64], output: &mut [CacheLine]) {
        debug_assert!(output.len() <= self.lines_per_row);
        let (chunks, remainder) = output.as_chunks_mut::<LINES_PER_PASS>();
        for (first_line, chunk) in (0..).step_by(LINES_PER_PASS).zip(chunks.iter_mut()) {
            let mut accumulators = [CacheLine::default(); LINES_PER_PASS];
            for &(range, first_row) in &self.ranges {
                let row_start = first_row + range.get(packed_state) as usize * self.lines_per_row;
                let row_lines = &self.lines[row_start + first_line..][..LINES_PER_PASS];
                for line_index in 0..LINES_PER_PASS {
                    accumulators[line_index] |= &row_lines[line_index];
                }
            }
            *chunk = accumulators;
        }
        for (line_index, line) in (LINES_PER_PASS * chunks.len()..).zip(remainder) {
            *line = self.compute_successor_line(packed_state, line_index);
        }
    }

    /// Appends to `transitions` one transition for each of `packed_states` and each action.
    #[inline(always)]
    pub fn generate_successors(&self, packed_states: &[u64], words_per_state: usize, transitions: &mut Transitions) {
        let state_count = packed_states.len() / words_per_state;
        let words_per_parent = self.labels.len() * words_per_state;
        let start = transitions.targets.words.len();
        let end = start + state_count * words_per_parent;
        // Short rows are computed line by line, without this buffer.
        let mut row = Vec::new();
        row.resize(if self.lines_per_row < LINES_PER_PASS { 0 } else { self.lines_per_row }, CacheLine::default());
        // Whole cache lines are written. The padding of each row is overwritten by the next row, or truncated.
        transitions.targets.words.resize(end + WORDS_PER_LINE, 0);
        for (parent, offset) in packed_states.chunks_exact(words_per_state).zip((start..).step_by(words_per_parent)) {
            self.compute_successor_lines(parent, &mut row);
            for line_index in 0..self.lines_per_row {
                let line =
                    if row.is_empty() { self.compute_successor_line(parent, line_index) } else { row[line_index] };
                let line_offset = offset + WORDS_PER_LINE * line_index;
                transitions.targets.words[line_offset..][..WORDS_PER_LINE].copy_from_slice(&line.0);
            }
        }
        transitions.targets.words.truncate(end);
        if transitions.is_labeled() {
            transitions.labels.extend((0..state_count as u32).flat_map(|parent_index| {
                self.labels.iter().map(move |&label| TransitionLabel { parent_index, ..label })
            }));
        }
    }
}

/// Returns the widest bit ranges, each with its variables, for which the table has 1 to `MAX_LINE_COUNT` cache lines.
fn choose_bit_ranges(layout: &StateLayout, lines_per_row: usize) -> Option<Vec<(BitField, Vec<VariableId>)>> {
    for max_width in MAX_RANGE_WIDTHS {
        let groups = layout.group_adjacent_variables(0..layout.variables.len(), max_width);
        let line_count: usize = groups.iter().map(|(range, _)| lines_per_row << range.width).sum();
        if (1..=MAX_LINE_COUNT).contains(&line_count) {
            return Some(groups);
        }
    }
    None
}

/// Returns, for each variable, the effects that read it. An unassigned variable is copied to itself, and constant
/// effects are listed under variable 0.
fn group_effects_by_source(actions: &[&Action], layout: &StateLayout) -> Vec<Vec<RowEffect>> {
    let mut effects_by_source = vec![Vec::new(); layout.variables.len()];
    for (action_index, action) in actions.iter().enumerate() {
        for (variable, target) in layout.variables.iter().enumerate() {
            let value = action.get_effect(variable).cloned().unwrap_or(EffectValue::Copy(variable));
            let source = value.source_slot().unwrap_or(0);
            let word_index = action_index * layout.words_per_state + target.bit_field.word_index as usize;
            effects_by_source[source].push(RowEffect { word_index, shift: target.bit_field.shift, value });
        }
    }
    effects_by_source
}
