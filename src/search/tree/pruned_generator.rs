//! A successor generator that skips redundant pairs of actions (Burch and Holte, "Automatic Move Pruning in General
//! Single-Player Games", 2011). The first optimal path in the order of the actions contains no such pair.

use std::ops::Range;

use crate::base::cost::Cost;
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::base::simd::specialize_word_count;
use crate::search::heuristic::CostPruner;
use crate::task::action::Action;
use crate::task::analysis::move_pruning::find_redundant_pairs;
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;
use crate::task::space::action_space::ActionSpace;
use crate::task::space::state_space::StateSpace;
use crate::task::space::state_space::{Relation, SuccessorGenerator};
use crate::task::space::transitions::{Labeling, Transitions};
use crate::task::states::batch::{StateSlice, StateVec};
use crate::task::states::registry::StateRegistry;

const MAX_BUILD_WORK: usize = 1 << 22;
/// The work of composing two actions, apart from their effects.
const WORK_PER_ACTION_PAIR: usize = 4;
const MAX_SAMPLE_DEPTH: usize = 32;
/// A sample ends early if its next layer would have this many times the required size.
const MAX_SAMPLE_OVERSHOOT: usize = 4;

pub struct PrunedGenerator {
    moves: ActionSpace<'static>,
    goals: ActionSpace<'static>,
    action_count: usize,
    /// A matrix with a row for each previous action and a last row for a root: whether each action is redundant there.
    is_redundant: Vec<bool>,
    pub move_cost: Cost,
}

/// The edge from the parent of a node. The order is that of the paths.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ParentEdge {
    pub parent_index: u32,
    action_index: u32,
}

/// Some nodes at one depth.
pub struct NodeBatch {
    pub states: StateVec,
    pub parent_edges: Vec<ParentEdge>,
}

impl NodeBatch {
    pub fn new(words_per_state: usize) -> Self {
        Self { states: StateVec::new(words_per_state), parent_edges: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.parent_edges.len()
    }

    pub fn is_empty(&self) -> bool {
        self.parent_edges.is_empty()
    }

    pub fn truncate(&mut self, node_count: usize) {
        self.states.truncate(node_count);
        self.parent_edges.truncate(node_count);
    }

    pub fn copy_range(&self, range: Range<usize>) -> Self {
        Self {
            states: self.states.as_slice().slice(range.clone()).to_vec(),
            parent_edges: self.parent_edges[range].to_vec(),
        }
    }

    /// Returns the nodes sorted by parent, then by action.
    pub fn to_sorted(&self) -> Self {
        let mut nodes: Vec<_> = self.parent_edges.iter().copied().zip(self.states.iter()).collect();
        nodes.sort_unstable_by_key(|(edge, _)| *edge);
        let mut sorted = Self::new(self.states.as_slice().words_per_state());
        sorted.parent_edges.extend(nodes.iter().map(|(edge, _)| edge));
        sorted.states.words.extend(nodes.iter().flat_map(|(_, packed_state)| *packed_state));
        sorted
    }
}

impl PrunedGenerator {
    /// Every action of `task` must cost `move_cost`. Returns `None` if there are too many to compose all pairs.
    pub fn new(task: &Task, goals: &[Action], layout: &StateLayout, move_cost: Cost) -> Option<Self> {
        debug_assert!(task.actions.iter().all(|action| action.cost == move_cost && !action.is_error));
        if Self::estimate_build_work(task) > MAX_BUILD_WORK {
            return None;
        }
        let action_count = task.actions.len();
        let mut is_redundant = find_redundant_pairs(task);
        is_redundant.resize((action_count + 1) * action_count, false);
        Some(Self {
            moves: ActionSpace::with_action_indices(task.actions.clone(), layout),
            goals: ActionSpace::new(goals, layout, None),
            action_count,
            is_redundant,
            move_cost,
        })
    }

    /// Returns the work of `new`, in effects that it composes.
    pub fn estimate_build_work(task: &Task) -> usize {
        task.actions.len()
            * task.actions.iter().map(|action| WORK_PER_ACTION_PAIR + action.effects.len()).sum::<usize>()
    }

    pub fn create_root(&self, packed_state: &[u64]) -> NodeBatch {
        let edge = ParentEdge { parent_index: 0, action_index: self.action_count as u32 };
        NodeBatch { states: StateSlice::from_state(packed_state).to_vec(), parent_edges: vec![edge] }
    }

    pub fn create_worker(&self) -> PrunedWorker<'_> {
        PrunedWorker {
            generator: self,
            moves: self.moves.create_generator(Relation::Successor),
            goals: self.goals.create_generator(Relation::Goal),
            transitions: Transitions::new(self.moves.words_per_state(), Labeling::Labeled),
            h_values: Vec::new(),
        }
    }

    /// Returns the number of nodes per distinct state in the first layers of the tree from `start`. It is infinite if
    /// the tree is too narrow to give a sample.
    pub fn measure_transposition_ratio(&self, start: &[u64], monitor: &ResourceMonitor) -> Result<f64, SearchError> {
        let sample_size = monitor.tuning().heuristics.transposition_sample_size;
        let mut worker = self.create_worker();
        let mut nodes = self.create_root(start);
        let mut sample = nodes.states.clone();
        for _ in 0..MAX_SAMPLE_DEPTH {
            let mut children = NodeBatch::new(start.len());
            worker.expand_nodes(&nodes, 0..nodes.len(), &mut children)?;
            sample.words.extend(&children.states.words);
            let predicted_layer_size = children.len().pow(2) / nodes.len().max(1);
            if sample.len().max(predicted_layer_size / MAX_SAMPLE_OVERSHOOT) >= sample_size {
                return Ok(sample.len() as f64 / StateRegistry::from_states(sample.as_slice(), monitor)?.len() as f64);
            }
            nodes = children;
        }
        Ok(f64::INFINITY)
    }
}

/// The generators and buffers of one thread.
pub struct PrunedWorker<'a> {
    generator: &'a PrunedGenerator,
    moves: Box<dyn SuccessorGenerator + 'a>,
    goals: Box<dyn SuccessorGenerator + 'a>,
    transitions: Transitions,
    h_values: Vec<Cost>,
}

impl PrunedWorker<'_> {
    /// Returns the number of actions that apply to `packed_state`, without pruning.
    pub fn count_successors(&mut self, packed_state: &[u64]) -> Result<usize, SearchError> {
        self.transitions.clear();
        self.moves.generate_successors(StateSlice::from_state(packed_state), &mut self.transitions)?;
        Ok(self.transitions.labels.len())
    }

    /// Sets `children` to those of the `parents` in `range`, in any order. Parent indices are relative to `range`.
    pub fn expand_nodes(
        &mut self,
        parents: &NodeBatch,
        range: Range<usize>,
        children: &mut NodeBatch,
    ) -> Result<(), SearchError> {
        let PrunedGenerator { action_count, is_redundant, .. } = self.generator;
        let parent_states = parents.states.as_slice().slice(range.clone());
        let parent_edges = &parents.parent_edges[range];
        self.transitions.clear();
        self.moves.generate_successors(parent_states, &mut self.transitions)?;
        std::mem::swap(&mut children.states, &mut self.transitions.targets);
        children.parent_edges.resize(self.transitions.labels.len(), ParentEdge::default());

        let words_per_state = parent_states.words_per_state();
        let words = &mut children.states.words[..];
        let edges = &mut children.parent_edges[..];
        let mut kept_count = 0;
        // Compacts without branches, because whether a pair is redundant is unpredictable.
        specialize_word_count!(
            words_per_state,
            for (index, label) in self.transitions.labels.iter().enumerate() {
                words.copy_within(index * words_per_state..(index + 1) * words_per_state, kept_count * words_per_state);
                edges[kept_count] = ParentEdge { parent_index: label.parent_index, action_index: label.rule };
                let previous_action = parent_edges[label.parent_index as usize].action_index as usize;
                kept_count += usize::from(!is_redundant[previous_action * action_count + label.rule as usize]);
            }
        );
        children.truncate(kept_count);
        Ok(())
    }

    /// Removes the `nodes` that `pruner` prunes. They are at `depth` moves from the root of its search.
    pub fn prune_nodes(&mut self, nodes: &mut NodeBatch, depth: usize, pruner: &CostPruner) -> Result<(), SearchError> {
        let g = depth as u64 * self.generator.move_cost;
        pruner.prune_batch(&mut nodes.states, &mut nodes.parent_edges, g, &mut self.h_values)
    }

    /// Returns the least index of a goal among `states`.
    pub fn find_first_goal(&mut self, states: StateSlice) -> Result<Option<usize>, SearchError> {
        self.transitions.clear();
        self.goals.generate_successors(states, &mut self.transitions)?;
        Ok(self.transitions.labels.iter().map(|label| label.parent_index as usize).min())
    }
}
