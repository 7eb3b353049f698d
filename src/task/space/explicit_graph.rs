//! The explicit transition system of a small task.

use super::action_space::ActionSpace;
use super::state_space::Relation;
use super::transitions::{Labeling, Transitions};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::task::action::Action;
use crate::task::layout::StateLayout;
use crate::task::space::state_space::StateSpace;
use crate::task::states::batch::StateSlice;
use crate::task::states::registry::StateRegistry;

/// The number of states that are expanded between two checks of the size limit.
const BATCH_SIZE: usize = 64;

pub struct ExplicitGraph {
    /// In breadth-first order, so the start has index 0.
    pub nodes: StateRegistry<()>,
    /// Sorted by source.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub action_index: u32,
}

impl ExplicitGraph {
    /// Enumerates all that `actions` reach from `start`. Returns `None` if that exceeds `max_edge_count` edges.
    pub fn new(
        actions: Vec<Action>,
        layout: &StateLayout,
        start: &[u64],
        max_edge_count: usize,
        monitor: &ResourceMonitor,
    ) -> Result<Option<Self>, SearchError> {
        let space = ActionSpace::with_action_indices(actions, layout);
        let mut generator = space.create_generator(Relation::Successor);
        let mut transitions = Transitions::new(layout.words_per_state, Labeling::Labeled);
        let mut nodes = StateRegistry::from_states(StateSlice::from_state(start), monitor)?;
        let mut edges = Vec::new();
        let mut batch_edges = Vec::new();
        let mut expanded_count = 0;
        while expanded_count < nodes.len() {
            let batch = expanded_count..nodes.len().min(expanded_count + BATCH_SIZE);
            transitions.clear();
            batch_edges.clear();
            generator.generate_successors(nodes.states().slice(batch.clone()), &mut transitions)?;
            for (target, label) in transitions.iter() {
                let to = nodes.insert(target, (), monitor)?.index() as u32;
                batch_edges.push(Edge { from: batch.start as u32 + label.parent_index, to, action_index: label.rule });
            }
            batch_edges.sort_by_key(|edge| edge.from);
            monitor.try_extend(&mut edges, &batch_edges)?;
            monitor.check_limits()?;
            if edges.len() > max_edge_count {
                return Ok(None);
            }
            expanded_count = batch.end;
        }
        Ok(Some(Self { nodes, edges }))
    }
}
