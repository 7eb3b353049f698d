//! A dense state space, factored into blocks of a few thousand states. An action maps a whole block into another block
//! through one small table.
//!
//! A block is the set of concrete states that map to one abstract state. Within a block, a state is identified by its
//! local state: the values that the abstraction discards. The abstract successor depends only on the abstract state and
//! the action, and the local successor only on the local state and the local action, so the factoring is exact. Both
//! state sets are enumerated by a small search, so no structure is assumed of either.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::choose_abstraction::{MAX_BLOCK_SIZE, choose_abstraction};
use super::cosets::{INAPPLICABLE, compute_cosets};
use super::local_actions::{LocalActions, compute_max_class_size};
use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::base::value_set::ValueSet;
use crate::task::analysis::abstraction::Abstraction;
use crate::task::analysis::invariants::Invariants;
use crate::task::finite_domain::Task;
use crate::task::layout::StateLayout;
use crate::task::space::explicit_graph::{Edge, ExplicitGraph};
use crate::task::states::registry::StateRegistry;

/// Each construction phase may do one unit of work, such as an edge or a table entry, per this many states of the
/// space. This keeps the construction cheaper than the search.
const STATES_PER_WORK_UNIT: u64 = 4;
const MIN_WORK_LIMIT: u64 = 1 << 18;
const MAX_WORK_LIMIT: u64 = 1 << 28;
/// The units of work that are charged for a pair of values, or of a value and an action, in choosing the abstraction.
const WORK_PER_VALUE_PAIR: u64 = 8;
const WORK_PER_ABSTRACT_EDGE: usize = 4;
/// The maximum ratio of the total capacity of the blocks to the upper bound on the number of states.
const MAX_CAPACITY_FACTOR: u64 = 4;

/// A state is identified by its block and its index in that block. The start has index 0 in block 0.
pub struct FactoredSpace<'a> {
    /// The number of states in the largest block.
    pub max_block_size: usize,
    pub abstract_transitions: Vec<AbstractTransition>,
    /// Each maps an index in the source block to one in the target block, or to `u32::MAX` if the action is
    /// inapplicable.
    pub transition_tables: Vec<Vec<u32>>,
    layout: &'a StateLayout,
    /// For each variable and value: the values that the abstraction merges with it.
    value_classes: Vec<Vec<ValueSet>>,
    abstract_states: StateRegistry<()>,
    local_layout: StateLayout,
    local_states: StateRegistry<()>,
    /// For each coset and each index in a block of that coset: an index in `local_states`.
    local_states_by_coset: Vec<Vec<usize>>,
    coset_by_block: Vec<usize>,
}

/// The transitions by one action from the block `from` to the block `to`.
#[derive(Clone, Copy)]
pub struct AbstractTransition {
    pub from: u32,
    pub to: u32,
    /// An index in `transition_tables`, or `None` if every state keeps its index.
    pub table_index: Option<u16>,
}

/// The transition tables of the local actions, restricted to each coset.
struct CosetTables {
    local_states_by_coset: Vec<Vec<usize>>,
    /// The distinct tables, other than the identity.
    tables: IndexSet<Vec<u32>, RandomState>,
    /// At `local_action * coset_count + source_coset`: an index in `tables`, or `None` for the identity. The indices
    /// are valid only if they all fit in a `u16`.
    table_indices: Vec<Option<u16>>,
}

impl<'a> FactoredSpace<'a> {
    /// Factors the states that are reachable from `packed_start`, of which there are at most `max_state_count`.
    ///
    /// Returns `None` if the blocks would be too small, too large or too sparse, or if a phase exceeds its work limit.
    pub fn new(
        task: &Task,
        layout: &'a StateLayout,
        invariants: &Invariants,
        packed_start: &[u64],
        max_state_count: u64,
        monitor: &ResourceMonitor,
    ) -> Result<Option<Self>, SearchError> {
        let work_limit = (max_state_count / STATES_PER_WORK_UNIT).clamp(MIN_WORK_LIMIT, MAX_WORK_LIMIT) as usize;
        if count_value_pairs(task) > work_limit as u64 / WORK_PER_VALUE_PAIR {
            return Ok(None);
        }
        let (abstraction, start_block_size) =
            choose_abstraction(task, layout, invariants, packed_start, max_state_count);
        if start_block_size < monitor.tuning().storage.min_block_size {
            return Ok(None);
        }
        let value_classes = compute_value_classes(task, &abstraction);
        let (abstract_start, mut local_start) = split_state(packed_start, layout, &value_classes);

        let abstract_actions = task.actions.iter().map(|action| abstraction.project_action(action, task)).collect();
        let max_edge_count = work_limit / WORK_PER_ABSTRACT_EDGE;
        let Some(mut abstract_graph) =
            ExplicitGraph::new(abstract_actions, layout, &abstract_start, max_edge_count, monitor)?
        else {
            return Ok(None);
        };

        let mut local_actions = LocalActions::new(task, layout, &abstraction, &value_classes);
        let max_action_count = work_limit / start_block_size.max(1) as usize;
        let Some(local_variable_count) = relabel_edges(&mut abstract_graph, &mut local_actions, max_action_count)
        else {
            return Ok(None);
        };

        local_start.resize(local_variable_count, 0);
        let local_layout = StateLayout::new(vec![compute_max_class_size(&value_classes); local_variable_count]);
        let Some(local_graph) = build_local_graph(&local_actions, &local_layout, &local_start, work_limit, monitor)?
        else {
            return Ok(None);
        };
        let local_states = local_graph.nodes;
        let mut local_tables = vec![vec![INAPPLICABLE; local_states.len()]; local_actions.len()];
        for edge in local_graph.edges {
            local_tables[edge.action_index as usize][edge.from as usize] = edge.to;
        }

        let ExplicitGraph { nodes: abstract_states, edges: abstract_edges } = abstract_graph;
        let (coset_by_local_state, coset_by_block) =
            compute_cosets(&local_tables, local_states.len(), &abstract_edges, abstract_states.len());
        let coset_tables = CosetTables::new(&local_tables, &coset_by_local_state);
        let max_block_size = coset_tables.local_states_by_coset.iter().map(Vec::len).max().unwrap_or(1);
        let capacity = (abstract_states.len() * max_block_size) as u64;
        if coset_tables.tables.len() > usize::from(u16::MAX) || capacity > MAX_CAPACITY_FACTOR * max_state_count {
            return Ok(None);
        }
        let abstract_transitions =
            abstract_edges.into_iter().map(|edge| coset_tables.convert_edge(edge, &coset_by_block)).collect();
        Ok(Some(Self {
            max_block_size,
            abstract_transitions,
            transition_tables: coset_tables.tables.into_iter().collect(),
            layout,
            value_classes,
            abstract_states,
            local_layout,
            local_states,
            local_states_by_coset: coset_tables.local_states_by_coset,
            coset_by_block,
        }))
    }

    /// Returns the number of blocks.
    pub fn len(&self) -> usize {
        self.abstract_states.len()
    }

    /// Returns the number of cosets. They partition the local states, and each block uses only one.
    pub fn coset_count(&self) -> usize {
        self.local_states_by_coset.len()
    }

    /// Returns the concrete state at `index` in `block`.
    pub fn get_packed_state(&self, block: usize, index: usize) -> Vec<u64> {
        let mut packed_state = self.abstract_states.states().get(block).to_vec();
        let local_state_index = self.local_states_by_coset[self.coset_by_block[block]][index];
        let mut local_facts = self.local_layout.iter_facts(self.local_states.states().get(local_state_index));
        for (variable, classes) in self.layout.variables.iter().zip(&self.value_classes) {
            let class = &classes[variable.bit_field.get(&packed_state) as usize];
            if class.len() > 1
                && let Some((_, local_value)) = local_facts.next()
            {
                variable.bit_field.set(&mut packed_state, class.select(local_value));
            }
        }
        packed_state
    }
}

impl CosetTables {
    /// `local_tables` maps each local action and local state to the local successor, or to `INAPPLICABLE`.
    fn new(local_tables: &[Vec<u32>], coset_by_local_state: &[usize]) -> Self {
        let mut local_states_by_coset: Vec<Vec<usize>> = Vec::new();
        let mut index_in_coset = Vec::new();
        for (local_state, &coset) in coset_by_local_state.iter().enumerate() {
            if coset >= local_states_by_coset.len() {
                local_states_by_coset.resize(coset + 1, Vec::new());
            }
            index_in_coset.push(local_states_by_coset[coset].len() as u32);
            local_states_by_coset[coset].push(local_state);
        }

        let mut tables = IndexSet::default();
        let mut table_indices = Vec::new();
        for local_table in local_tables {
            let get_successor_index = |&local_state: &usize| match local_table[local_state] {
                INAPPLICABLE => INAPPLICABLE,
                successor => index_in_coset[successor as usize],
            };
            for local_states in &local_states_by_coset {
                let table: Vec<u32> = local_states.iter().map(get_successor_index).collect();
                let is_identity = table.iter().copied().eq(0..table.len() as u32);
                table_indices.push(if is_identity { None } else { Some(tables.insert_full(table).0 as u16) });
            }
        }
        Self { local_states_by_coset, tables, table_indices }
    }

    /// Converts an `edge` between blocks, whose action index is that of a local action.
    fn convert_edge(&self, edge: Edge, coset_by_block: &[usize]) -> AbstractTransition {
        let coset_count = self.local_states_by_coset.len();
        let source_coset = coset_by_block[edge.from as usize];
        let table_index = self.table_indices[edge.action_index as usize * coset_count + source_coset];
        AbstractTransition { from: edge.from, to: edge.to, table_index }
    }
}

/// Returns the number of pairs of two values of one variable, plus that of pairs of a value and an action.
fn count_value_pairs(task: &Task) -> u64 {
    let count_pairs =
        |domain: &ValueSet| domain.len().saturating_pow(2).saturating_add(domain.len() * task.actions.len() as u64);
    task.domains.iter().map(count_pairs).fold(0, u64::saturating_add)
}

/// Returns the equivalence class of each value of each variable.
fn compute_value_classes(task: &Task, abstraction: &Abstraction) -> Vec<Vec<ValueSet>> {
    let compute_classes = |(variable, domain): (usize, &ValueSet)| {
        domain.iter().map(|value| abstraction.get_equivalence_class(variable, value)).collect()
    };
    task.domains.iter().enumerate().map(compute_classes).collect()
}

/// Returns the packed abstract state of `packed_state`, and the values of its local variables.
fn split_state(packed_state: &[u64], layout: &StateLayout, value_classes: &[Vec<ValueSet>]) -> (Vec<u64>, Vec<u32>) {
    let mut abstract_state = packed_state.to_vec();
    let mut local_values = Vec::new();
    for (variable, classes) in layout.variables.iter().zip(value_classes) {
        let value = variable.bit_field.get(packed_state);
        let class = &classes[value as usize];
        variable.bit_field.set(&mut abstract_state, class.select(0));
        if class.len() > 1 {
            local_values.push(class.rank(value).expect("a value is in its own class"));
        }
    }
    (abstract_state, local_values)
}

/// Replaces the action index of each edge of `abstract_graph` with the index of its local action.
///
/// Returns the maximum number of local variables of a block, or `None` if there are more than `max_action_count`
/// distinct local actions.
fn relabel_edges(
    abstract_graph: &mut ExplicitGraph,
    local_actions: &mut LocalActions,
    max_action_count: usize,
) -> Option<usize> {
    let mut max_variable_count = 0;
    let mut edges = abstract_graph.edges.iter_mut().peekable();
    for block in 0..abstract_graph.nodes.len() {
        let variable_count = local_actions.select_block(abstract_graph.nodes.states().get(block));
        max_variable_count = max_variable_count.max(variable_count);
        while let Some(edge) = edges.next_if(|edge| edge.from as usize == block) {
            edge.action_index = local_actions.intern_action(edge.action_index as usize);
        }
        if local_actions.len() > max_action_count {
            return None;
        }
    }
    Some(max_variable_count)
}

/// Enumerates the local states that `local_actions` reach from the values `local_start`. Returns `None` if there are
/// more than `MAX_BLOCK_SIZE` states or more than `work_limit` edges.
fn build_local_graph(
    local_actions: &LocalActions,
    local_layout: &StateLayout,
    local_start: &[u32],
    work_limit: usize,
    monitor: &ResourceMonitor,
) -> Result<Option<ExplicitGraph>, SearchError> {
    let packed_start = local_layout.pack_values(local_start);
    let max_edge_count = work_limit.min(local_actions.len() * MAX_BLOCK_SIZE as usize);
    let actions = local_actions.build_actions(local_start.len());
    let graph = ExplicitGraph::new(actions, local_layout, &packed_start, max_edge_count, monitor)?;
    Ok(graph.filter(|graph| graph.nodes.len() as u64 <= MAX_BLOCK_SIZE))
}
