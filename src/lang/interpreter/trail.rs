//! The undo log of state writes, which lets each choice of a rule start from the same state.

use crate::lang::schema::Slot;

#[derive(Default)]
pub(super) struct Trail {
    /// Each written slot with its previous value index, oldest first.
    entries: Vec<(u32, u32)>,
    /// The length of `entries` at the most recent checkpoint that can still be restored.
    last_checkpoint: usize,
}

impl Trail {
    pub(super) fn clear(&mut self) {
        self.entries.clear();
        self.last_checkpoint = 0;
    }

    #[inline]
    pub(super) fn write_slot(&mut self, state: &mut [u32], slot: Slot, value_index: u32) {
        let previous = std::mem::replace(&mut state[slot], value_index);
        if previous != value_index {
            if self.entries.len() == self.entries.capacity() {
                self.compact(state.len());
            }
            self.entries.push((slot as u32, previous));
        }
    }

    /// Keeps only the first entry of each slot after the last checkpoint, which bounds the memory of a long loop.
    ///
    /// A rollback restores each slot from its oldest entry, so the later entries are redundant.
    #[cold]
    fn compact(&mut self, slot_count: usize) {
        const MIN_ENTRIES_FOR_COMPACTION: usize = 1024;
        // At most `slot_count` entries remain, so a compaction removes more than half of those that it scans.
        if self.entries.len() - self.last_checkpoint <= MIN_ENTRIES_FOR_COMPACTION + 2 * slot_count {
            return;
        }
        let mut has_entry = vec![false; slot_count];
        for (slot, previous) in self.entries.split_off(self.last_checkpoint) {
            if !has_entry[slot as Slot] {
                has_entry[slot as Slot] = true;
                self.entries.push((slot, previous));
            }
        }
    }

    /// Returns the current position, to be passed to [`Self::rollback`].
    pub(super) fn create_checkpoint(&mut self) -> usize {
        self.last_checkpoint = self.entries.len();
        self.last_checkpoint
    }

    /// Undoes all writes to `state` since `checkpoint`, which remains valid.
    #[inline]
    pub(super) fn rollback(&mut self, state: &mut [u32], checkpoint: usize) {
        for (slot, previous) in self.entries.drain(checkpoint..).rev() {
            state[slot as Slot] = previous;
        }
        self.last_checkpoint = checkpoint;
    }
}
