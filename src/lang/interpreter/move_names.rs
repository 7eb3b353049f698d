//! Makes the names of the moves from one state unique.

use std::ops::Range;

use ecow::{EcoString, eco_format};
use foldhash::{HashMap, HashSet};

use crate::base::cost::Cost;
use crate::lang::schema::State;

/// The name comparisons that linear scans may make in one state before the hash index is used: base and per move.
const BASE_COMPARISON_BUDGET: usize = 1024;
const COMPARISON_BUDGET_PER_MOVE: usize = 16;

/// The moves generated so far from one state. Its buffers are reused for the next state.
#[derive(Default)]
pub(super) struct MoveNameTable {
    /// The names of all moves, concatenated.
    names: String,
    /// The successor states of all moves, concatenated.
    successors: Vec<u32>,
    moves: Vec<MoveRecord>,
    comparison_count: usize,
    /// The distinct successors and costs for each name among the first `indexed_count` moves.
    results_by_name: HashMap<EcoString, HashSet<(State, Cost)>>,
    indexed_count: usize,
}

struct MoveRecord {
    name_range: Range<usize>,
    cost: Cost,
}

impl MoveNameTable {
    pub(super) fn clear(&mut self) {
        self.names.clear();
        self.successors.clear();
        self.moves.clear();
        if self.indexed_count > 0 {
            self.results_by_name = HashMap::default();
        }
        self.comparison_count = 0;
        self.indexed_count = 0;
    }

    /// Returns the buffer to which the caller appends the name of a move before it calls [`Self::push_move`].
    pub(super) fn name_buffer(&mut self) -> &mut String {
        &mut self.names
    }

    /// Records a move whose name is the text appended to [`Self::name_buffer`] since the previous move.
    pub(super) fn push_move(&mut self, successor: &[u32], cost: Cost) {
        let name_start = self.moves.last().map_or(0, |previous| previous.name_range.end);
        self.successors.extend_from_slice(successor);
        self.moves.push(MoveRecord { name_range: name_start..self.names.len(), cost });
    }

    /// Returns the unique name of the last move: `name#n` if it is the n-th distinct move named `name`, for n > 1.
    ///
    /// Returns `None` if an earlier move has the same name, successor and cost. `slot_count` is the length of a state.
    pub(super) fn disambiguate_last_name(&mut self, slot_count: usize) -> Option<EcoString> {
        let get_name = |index: usize| &self.names[self.moves[index].name_range.clone()];
        let last_index = self.moves.len() - 1;
        let name = get_name(last_index);
        self.comparison_count += last_index;
        if self.comparison_count <= BASE_COMPARISON_BUDGET + COMPARISON_BUDGET_PER_MOVE * last_index
            && (0..last_index).all(|index| get_name(index) != name)
        {
            return Some(name.into());
        }
        let mut ordinal = None;
        for index in self.indexed_count..=last_index {
            let results = self.results_by_name.entry(get_name(index).into()).or_default();
            let successor = self.successors[index * slot_count..][..slot_count].to_vec();
            let is_new = results.insert((successor, self.moves[index].cost));
            ordinal = is_new.then_some(results.len());
        }
        self.indexed_count = last_index + 1;
        match ordinal? {
            1 => Some(name.into()),
            ordinal => Some(eco_format!("{name}#{ordinal}")),
        }
    }
}
