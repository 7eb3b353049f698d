//! The state spaces that candidates are drawn from, and the conditions under which a search of them is complete.

use crate::base::error::SearchError;
use crate::base::monitor::ResourceMonitor;
use crate::compile::compiled_rules::{CompileRequest, CompiledRules};
use crate::compile::encoding::codec::VariableEncoding;
use crate::compile::problem::SearchProblem;
use crate::compile::tier::{OptimizationLevel, Tier};
use crate::lang::instance::Instance;
use crate::lang::schema::StateSchema;
use crate::search::expander::ParallelExpander;
use crate::search::layers::enumerate::{Layer, index_layers};
use crate::search::path_count::{DistanceOrder, PathCounter};
use crate::search::reachability::explore_neighborhood;
use crate::solver::tiering::spawn_compilation;
use crate::task::analysis::invariants::Invariants;
use crate::task::space::predecessor_graph::{IncomingEdge, PredecessorGraph};
use crate::task::space::state_space::{Relation, StateSpace};
use crate::task::states::batch::StateVec;
use crate::task::states::registry::{StateId, StateRegistry};

/// Compiles actions that are exact in every state that has the pieces of `start`, reachable or not. Returns `None` if
/// the rules do not allow that.
pub fn compile_for_same_pieces(
    instance: &Instance,
    start: &[u32],
    optimization_level: OptimizationLevel,
    monitor: &ResourceMonitor,
) -> Result<Option<CompiledRules>, SearchError> {
    let schema = instance.schema();
    // With `start[p]`, each start has its own rules. With `alike`, packed states depend on the shapes in the start.
    if instance.rules.reads_start || !schema.alphabet.alike_groups.is_empty() {
        return Ok(None);
    }
    let request = CompileRequest { instance, start, optimization_level, max_tier: Tier::Tables, monitor };
    let compilation = spawn_compilation(request, CompiledRules::for_same_pieces)?;
    // A backward search does not see the states in which a rule fails.
    Ok(compilation.join(monitor)?.filter(CompiledRules::is_error_free))
}

/// Returns whether [`SearchProblem::enumerate_goal_states`] omits no goal state that has the pieces of the start. It
/// omits those that the codec cannot pack, and those that differ from the start in a counting invariant.
pub fn can_list_all_goals(problem: &SearchProblem) -> bool {
    if let [goal] = &problem.instance.goals[..]
        && let Some(partial_state) = &goal.partial_state
        && let Some(state) = partial_state.iter().copied().collect::<Option<Vec<u32>>>()
        && problem.compiled.pack_state(&state).is_some()
    {
        return true;
    }
    // A block of slots can only hold the joint values that it reaches from the start.
    if problem.compiled.codec.encodings.iter().any(|encoding| matches!(encoding, VariableEncoding::Block(_))) {
        return false;
    }
    problem.compiled.invariants().is_some_and(|invariants| are_implied_by_pieces(invariants, problem))
}

/// Returns whether each counting invariant has the same value in all states that have the pieces of the start.
fn are_implied_by_pieces(invariants: &Invariants, problem: &SearchProblem) -> bool {
    if invariants.conserved.is_empty() {
        return true;
    }
    if !conserves_symbol_counts(problem) {
        return false;
    }
    let cell_count = problem.instance.schema().cell_count();
    // The task variables that store the declared variables of the puzzle, whose slots follow the cells.
    let owning_variables = problem.compiled.codec.owning_variables[cell_count..].iter().flatten();
    let variable_labels: Vec<u32> =
        owning_variables.flat_map(|&variable| &invariants.labels[variable]).flatten().copied().collect();
    invariants
        .conserved
        .iter()
        .all(|count| count.orbit.is_none() && !count.labels.iter().any(|label| variable_labels.contains(label)))
}

fn conserves_symbol_counts(problem: &SearchProblem) -> bool {
    problem
        .compiled
        .analysis()
        .is_some_and(|analysis| analysis.grounded_rules.conserves_symbol_counts(problem.instance.schema()))
}

/// If moves only rearrange symbols, removes the states whose symbol counts differ from those of the start.
pub fn filter_by_symbol_counts(packed_states: StateVec, problem: &SearchProblem) -> StateVec {
    if !conserves_symbol_counts(problem) {
        return packed_states;
    }
    let schema = problem.instance.schema();
    let codec = &problem.compiled.codec;
    let expected = sort_symbols(&codec.unpack_state(&problem.packed_start), schema);
    let mut matching = StateVec::new(problem.words_per_state());
    for packed_state in packed_states.iter() {
        if sort_symbols(&codec.unpack_state(packed_state), schema) == expected {
            matching.push(packed_state);
        }
    }
    matching
}

/// Returns the symbols on the board in ascending order, with each `alike` group represented by its first member.
fn sort_symbols(state: &[u32], schema: &StateSchema) -> Vec<u32> {
    let mut symbols = Vec::with_capacity(schema.cell_count());
    for &symbol in &state[..schema.cell_count()] {
        symbols.push(schema.alphabet.find_alike_group(symbol).map_or(symbol, |group| group[0]));
    }
    symbols.sort_unstable();
    symbols
}

/// Enumerates the states that the start reaches. Returns their predecessor graph and the goal states among them.
pub fn build_predecessor_graph(problem: &SearchProblem) -> Result<(PredecessorGraph, StateVec), SearchError> {
    let monitor = problem.monitor;
    let reachable = explore_neighborhood(problem, &problem.packed_start, u64::MAX, monitor)?.states;
    let states = StateRegistry::from_states(reachable.as_slice(), monitor)?;
    drop(reachable);
    let goal_states = ParallelExpander::new(problem, Relation::Goal, monitor).collect_targets(states.states())?;

    let get_index =
        |packed_state: &[u64]| states.get_id(packed_state).expect("every reachable state is listed").index() as u64;
    let mut records = Vec::new();
    let mut expander = ParallelExpander::new(problem, Relation::Successor, monitor);
    expander.for_each_transition(states.states(), &mut records, |source, target, label, output| {
        output.extend([get_index(target), get_index(source), label.cost]);
    })?;
    monitor.check_allocation(size_of_val(&records[..]))?;
    let create_edge = |&[target, source, cost]: &[u64; 3]| IncomingEdge {
        target: StateId::from_index(target as usize),
        source: StateId::from_index(source as usize),
        cost,
    };
    Ok((PredecessorGraph::new(states, records.as_chunks().0.iter().map(create_edge).collect()), goal_states))
}

/// Keeps, in `layers` that run backward from the goals, the states whose optimal paths all visit the same states.
pub fn retain_unique_path_states(
    layers: &mut [Layer],
    space: &dyn StateSpace,
    monitor: &ResourceMonitor,
) -> Result<(), SearchError> {
    let distances = &index_layers(layers, space.words_per_state(), monitor)?;
    let goal_count = layers.first().map_or(0, |layer| layer.states.len());
    let goal_ids: Vec<_> = (0..goal_count).map(StateId::from_index).collect();
    let counter = PathCounter {
        space,
        relation: Relation::Predecessor,
        distances,
        order: DistanceOrder::Increasing,
        symmetries: None,
        monitor,
    };
    let mut counts = counter.count_paths(&goal_ids, std::num::Saturating(1u8))?.counts.into_iter();
    for layer in layers {
        let mut unique = StateVec::new(space.words_per_state());
        for (packed_state, count) in layer.states.iter().zip(counts.by_ref()) {
            if count.0 == 1 {
                unique.push(packed_state);
            }
        }
        layer.states = unique;
    }
    Ok(())
}
