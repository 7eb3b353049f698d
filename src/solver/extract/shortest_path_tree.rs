//! The first optimal path between the root of a distance table and each of its states.
//!
//! These paths form a tree, because a part of a first optimal path is the first optimal path between its own ends. The
//! interpreter replays each move of the tree once, when a solution first needs it.

use ecow::EcoString;
use smallvec::SmallVec;

use super::replay::{apply_first_accepted_move, verify_goal};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::CompiledRules;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::State;
use crate::search::path_cost::PathCost;
use crate::task::space::action_space::ActionSpace;
use crate::task::space::state_space::Relation;
use crate::task::space::state_space::StateSpace;
use crate::task::space::transitions::{Labeling, Transitions};
use crate::task::states::batch::StateVec;
use crate::task::states::registry::{StateId, StateRegistry};

const BATCH_SIZE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TreeRoot {
    Start,
    Goal,
}

pub struct ShortestPathTree {
    root: TreeRoot,
    /// Indexed like the distance table.
    edges: Vec<TreeEdge>,
}

/// The edge from a state toward the root, as far as it is known.
#[derive(Clone, Default)]
struct TreeEdge {
    parent: Option<StateId>,
    move_name: Option<EcoString>,
}

pub struct NamedPath {
    pub move_names: Vec<EcoString>,
    /// The states from the start to the goal.
    pub state_ids: Vec<StateId>,
}

impl ShortestPathTree {
    /// Returns `None` if the actions do not determine the tree. With the goal as the root, the interpreter finds each
    /// parent on demand; with the start, they are all found now.
    pub fn build(
        root: TreeRoot,
        distances: &StateRegistry<PathCost>,
        compiled: &CompiledRules,
        monitor: &ResourceMonitor,
    ) -> Result<Option<Self>, SearchError> {
        let Some(task) = compiled.pure_task().filter(|_| root == TreeRoot::Goal || compiled.is_ordered()) else {
            return Ok(None);
        };
        monitor.check_allocation(size_of::<TreeEdge>() * distances.len())?;
        let mut tree = Self { root, edges: vec![TreeEdge::default(); distances.len()] };
        if root == TreeRoot::Start {
            let space = ActionSpace::with_action_indices(task.actions.clone(), &compiled.codec.layout);
            tree.find_parents(&space, distances, monitor)?;
        }
        Ok(Some(tree))
    }

    /// Visits the states in the order of their first optimal paths from the start, which has the first identifier.
    fn find_parents(
        &mut self,
        space: &ActionSpace,
        distances: &StateRegistry<PathCost>,
        monitor: &ResourceMonitor,
    ) -> Result<(), SearchError> {
        let mut generator = space.create_generator(Relation::Successor);
        let mut transitions = Transitions::new(space.words_per_state(), Labeling::Labeled);
        let mut batch = StateVec::new(space.words_per_state());
        let mut queue = vec![StateId::from_index(0)];
        let mut first_index = 0;
        while first_index < queue.len() {
            let parents = queue[first_index..queue.len().min(first_index + BATCH_SIZE)].to_vec();
            first_index += parents.len();
            batch.clear();
            for &parent in &parents {
                batch.push(distances.get_state(parent));
            }
            transitions.clear();
            generator.generate_successors(batch.as_slice(), &mut transitions)?;
            monitor.check_limits()?;
            let mut tight_edges = Vec::new();
            for (index, (target, label)) in transitions.iter().enumerate() {
                distances.prefetch_ahead(&transitions.targets.words, target.len(), index);
                let g = distances[parents[label.parent_index as usize]] + PathCost::from_move(label.cost);
                if let Some(child) = distances.get_id(target).filter(|&child| distances[child] == g) {
                    tight_edges.push((u64::from(label.parent_index) << 32 | u64::from(label.rule), child));
                }
            }
            // The key orders the edges by parent, then by action.
            tight_edges.sort_unstable_by_key(|(key, _)| *key);
            for (key, child) in tight_edges {
                let edge = &mut self.edges[child.index()];
                if edge.parent.is_none() {
                    edge.parent = Some(parents[(key >> 32) as usize]);
                    queue.push(child);
                }
            }
        }
        Ok(())
    }

    /// Returns the path between the root and `leaf`, replayed by the interpreter.
    pub fn extract_path(
        &mut self,
        leaf: StateId,
        distances: &StateRegistry<PathCost>,
        instance: &Instance,
        compiled: &CompiledRules,
        monitor: &ResourceMonitor,
    ) -> Result<NamedPath, SearchError> {
        let length = distances[leaf].length as usize;
        let mut path = NamedPath { move_names: Vec::with_capacity(length), state_ids: Vec::with_capacity(length + 1) };
        let mut interpreter = Interpreter::new(instance, monitor);
        let mut state = State::new();
        let mut successor = State::new();
        let mut packed_state: SmallVec<u64, 4> =
            std::iter::repeat_n(0, compiled.codec.layout.words_per_state).collect();
        let mut child = leaf;
        for _ in 0..length {
            let edge = &mut self.edges[child.index()];
            if edge.move_name.is_none() {
                let source = edge.parent.filter(|_| self.root == TreeRoot::Start).unwrap_or(child);
                compiled.codec.decode(distances.get_state(source), &mut state);
                let find_parent = |result: &[u32], cost| {
                    compiled.encode_canonical(result, &mut packed_state)?;
                    let parent = match self.root {
                        TreeRoot::Start => distances.get_state(child).iter().eq(&packed_state).then_some(source),
                        TreeRoot::Goal => distances.get_id(&packed_state),
                    };
                    parent.filter(|&parent| distances[parent] + PathCost::from_move(cost) == distances[child])
                };
                let accepted =
                    apply_first_accepted_move(&mut interpreter, instance, &state, &mut successor, find_parent)?;
                *edge = TreeEdge { parent: Some(accepted.state_id), move_name: Some(accepted.name) };
            }
            path.move_names.extend(edge.move_name.clone());
            path.state_ids.push(child);
            child = edge.parent.expect("a replayed edge has a parent");
        }
        path.state_ids.push(child);
        if self.root == TreeRoot::Start {
            path.move_names.reverse();
            path.state_ids.reverse();
        }
        compiled.codec.decode(distances.get_state(path.state_ids[length]), &mut state);
        verify_goal(&mut interpreter, instance, &state)?;
        Ok(path)
    }
}
