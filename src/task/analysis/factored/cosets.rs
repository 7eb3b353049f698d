//! Finds which local states can occur in each block. This detects invariants such as parity and total twist.

use crate::base::union_find::UnionFind;
use crate::task::space::explicit_graph::Edge;

/// The table entry of a local state in which the action is not applicable.
pub const INAPPLICABLE: u32 = u32::MAX;

/// Returns the coset index of each local state, and that of each block. Every reachable state of a block has a local
/// state in the block's coset. If any entry of `tables` is `INAPPLICABLE`, there is only one coset.
///
/// `tables[edge.action_index]` maps local states along an edge. `edges` must be in breadth-first order from block 0,
/// which contains local state 0.
///
/// The first edge into a block gives it a representative local state. Every other edge merges the local state that it
/// yields with that representative, and the partition is then closed under all tables.
pub fn compute_cosets(
    tables: &[Vec<u32>],
    local_state_count: usize,
    edges: &[Edge],
    block_count: usize,
) -> (Vec<usize>, Vec<usize>) {
    if tables.iter().flatten().any(|&image| image == INAPPLICABLE) {
        return (vec![0; local_state_count], vec![0; block_count]);
    }
    let mut cosets = UnionFind::new(local_state_count);
    let mut representative_by_block = vec![None; block_count];
    representative_by_block[0] = Some(0);
    let mut pending_merges = Vec::new();
    for edge in edges {
        let source = representative_by_block[edge.from as usize].expect("edges are in breadth-first order");
        let successor = tables[edge.action_index as usize][source] as usize;
        let representative = *representative_by_block[edge.to as usize].get_or_insert(successor);
        pending_merges.push((successor, representative));
        while let Some((left, right)) = pending_merges.pop() {
            let left = cosets.find(left);
            let right = cosets.find(right);
            if left != right {
                cosets.union(left, right);
                pending_merges.extend(tables.iter().map(|table| (table[left] as usize, table[right] as usize)));
            }
        }
    }
    let coset_by_local_state = cosets.into_class_indices();
    let coset_by_block =
        representative_by_block.into_iter().map(|local_state| coset_by_local_state[local_state.unwrap_or(0)]).collect();
    (coset_by_local_state, coset_by_block)
}
