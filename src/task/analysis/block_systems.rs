//! Blocks of imprimitivity: slots that every action moves together, such as the stickers on one corner of a cube.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::task::action::{Action, EffectValue, VariableId};

/// The maximum number of joint values of one block.
const MAX_VALUE_COUNT: usize = 4096;

/// One value for each slot of a block.
pub type BlockValues = SmallVec<u32, 4>;

/// The slots of one block, and the joint values that they can have, in ascending order.
pub struct BlockSystem {
    pub slots: Vec<VariableId>,
    pub values: IndexSet<BlockValues, RandomState>,
}

/// How an action copies the values of one block into `target_block`.
#[derive(Clone)]
struct BlockTransfer {
    target_block: usize,
    /// For each slot of `target_block`: the index of its source within the source block.
    source_indices: Vec<usize>,
}

/// Returns blocks of two or more slots, such that every action either leaves a block unchanged or copies one whole
/// block into it. Their values include all that are reachable from `start`.
///
/// Returns no blocks if one of them exceeds `MAX_VALUE_COUNT`.
pub fn find_block_systems(actions: &[Action], start: &[u32]) -> Vec<BlockSystem> {
    let mut blocks: Vec<_> = partition_slots(actions, start.len())
        .into_iter()
        .map(|slots| BlockSystem { slots, values: IndexSet::default() })
        .collect();
    let transfers = list_transfers(actions, &blocks);

    let get_start_values = |block: &BlockSystem| block.slots.iter().map(|&slot| start[slot]).collect();
    let mut pending: Vec<(usize, BlockValues)> = blocks.iter().map(get_start_values).enumerate().collect();
    while let Some((block, values)) = pending.pop() {
        if !blocks[block].values.insert(values.clone()) {
            continue;
        }
        if blocks[block].values.len() > MAX_VALUE_COUNT {
            return Vec::new();
        }
        for transfer in &transfers[block] {
            pending.push((transfer.target_block, transfer.source_indices.iter().map(|&index| values[index]).collect()));
        }
    }
    for block in &mut blocks {
        block.values.sort_unstable();
    }
    blocks
}

/// Returns the transfers out of each of `blocks`.
fn list_transfers(actions: &[Action], blocks: &[BlockSystem]) -> Vec<Vec<BlockTransfer>> {
    let mut block_and_index_by_slot = HashMap::default();
    for (block, BlockSystem { slots, .. }) in blocks.iter().enumerate() {
        for (index, &slot) in slots.iter().enumerate() {
            block_and_index_by_slot.insert(slot, (block, index));
        }
    }
    let mut transfers = vec![Vec::new(); blocks.len()];
    for action in actions {
        let locate_source =
            |&slot: &VariableId| Some(block_and_index_by_slot[&action.get_effect(slot)?.source_slot()?]);
        for (target_block, BlockSystem { slots, .. }) in blocks.iter().enumerate() {
            let Some(sources) = slots.iter().map(locate_source).collect::<Option<Vec<_>>>() else { continue };
            let (source_block, _) = sources[0];
            let source_indices = sources.into_iter().map(|(_, index)| index).collect();
            transfers[source_block].push(BlockTransfer { target_block, source_indices });
        }
    }
    transfers
}

/// Computes the coarsest partition of the permuted slots that every action maps onto itself, by color refinement.
/// Returns its blocks of two or more slots.
fn partition_slots(actions: &[Action], slot_count: usize) -> Vec<Vec<VariableId>> {
    // The permuted slots start with one color, and each other slot with a color of its own.
    let is_permuted = find_permuted_slots(actions, slot_count);
    let mut colors: Vec<usize> = (0..slot_count).map(|slot| if is_permuted[slot] { 0 } else { slot + 1 }).collect();
    let mut previous_color_count = 0;
    loop {
        let color_count = colors.iter().collect::<HashSet<_>>().len();
        if color_count == previous_color_count || color_count == slot_count {
            break;
        }
        previous_color_count = color_count;
        colors = refine_colors(actions, &colors);
    }
    let mut slots: Vec<VariableId> = (0..slot_count).collect();
    slots.sort_by_key(|&slot| colors[slot]);
    let blocks = slots.chunk_by(|&left, &right| colors[left] == colors[right]);
    blocks.filter(|block| block.len() > 1).map(<[_]>::to_vec).collect()
}

/// Returns, for each slot, whether some action writes it, none tests it, and only permutations read or write it.
fn find_permuted_slots(actions: &[Action], slot_count: usize) -> Vec<bool> {
    let mut is_written = vec![false; slot_count];
    let mut is_excluded = vec![false; slot_count];
    for action in actions {
        for (slot, _) in &action.preconditions {
            is_excluded[*slot] = true;
        }
        let is_permutation = is_permutation(action);
        for (target, effect) in &action.effects {
            is_written[*target] = true;
            is_excluded[*target] |= !is_permutation;
            if let Some(source) = effect.source_slot() {
                is_excluded[source] |= !is_permutation;
            }
        }
    }
    (0..slot_count).map(|slot| is_written[slot] && !is_excluded[slot]).collect()
}

/// Returns whether all effects of `action` are copies, and their sources are exactly their targets.
fn is_permutation(action: &Action) -> bool {
    let mut sources = Vec::new();
    for (_, effect) in &action.effects {
        let EffectValue::Copy(source) = effect else { return false };
        sources.push(*source);
    }
    sources.sort_unstable();
    sources.iter().eq(action.effects.iter().map(|(target, _)| target))
}

/// Returns new colors, under which two slots are equal only if they had the same color, and each action copies both
/// from slots of one color and into slots of one color.
fn refine_colors(actions: &[Action], colors: &[usize]) -> Vec<usize> {
    // A neighbor is an edge label and a color. Action `i` labels the edge to a source `2i`, and to a target `2i + 1`.
    let mut neighbors_by_slot = vec![Vec::new(); colors.len()];
    for (action_index, action) in actions.iter().enumerate() {
        for (target, effect) in &action.effects {
            if let Some(source) = effect.source_slot() {
                neighbors_by_slot[*target].push((2 * action_index, colors[source]));
                neighbors_by_slot[source].push((2 * action_index + 1, colors[*target]));
            }
        }
    }
    let mut signatures = IndexSet::<_, RandomState>::default();
    let mut refined_colors = Vec::with_capacity(colors.len());
    for (&color, mut neighbors) in colors.iter().zip(neighbors_by_slot) {
        neighbors.sort_unstable();
        refined_colors.push(signatures.insert_full((color, neighbors)).0);
    }
    refined_colors
}
