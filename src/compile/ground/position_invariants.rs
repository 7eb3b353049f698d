//! Synthesizes position invariants: guesses candidates and proves them by induction.
//!
//! A position invariant states that its symbols occupy exactly one of its placements. A candidate is constructed from
//! the start state, which is the base case. The inductive step checks that every action preserves it.

use std::ops::ControlFlow;

use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::base::value_set::ValueSet;
use crate::compile::symbolic::PositionInvariant;
use crate::lang::instance::Instance;
use crate::lang::interpreter::Interpreter;
use crate::lang::schema::{Slot, StateSchema};
use crate::lang::value::Cell;
use crate::task::action::{Action, EffectValue};

/// Limits each of the two lists of symbols from which `infer_additional_invariants` forms candidates.
const MAX_CANDIDATE_SYMBOLS: usize = 32;

/// A displacement in rows and columns.
type Offset = (i64, i64);
/// The symbol and the offset of an executed `slide` statement.
type Slide = (u32, Offset);

/// Returns a candidate invariant for each symbol that a rule tries to `slide` in `start`, restricted to the placements
/// that the offsets of those slides can reach. Returns no candidates if that excludes no placement.
pub fn guess_restricted_invariants(
    instance: &Instance,
    start: &[u32],
    interpreter: &mut Interpreter,
) -> Vec<PositionInvariant> {
    let schema = instance.schema();
    let mut candidates = Vec::new();
    let mut excludes_placement = false;
    for slides in record_slides(instance, start, interpreter).chunk_by(|left, right| left.0 == right.0) {
        let symbols = ValueSet::singleton(slides[0].0);
        let Some(candidate) = PositionInvariant::guess_from_start(symbols, start, schema) else { continue };
        let placements = find_reachable_placements(&candidate, slides, start, schema);
        excludes_placement |= placements.len() < candidate.placements.len();
        candidates.push(PositionInvariant { placements, ..candidate });
    }
    if excludes_placement { candidates } else { Vec::new() }
}

/// Executes every rule in `start`, and returns the distinct slides that were attempted, in ascending order.
fn record_slides(instance: &Instance, start: &[u32], interpreter: &mut Interpreter) -> Vec<Slide> {
    let rules = &instance.rules;
    interpreter.slide_log = Some(Vec::new());
    interpreter.has_reduced_fuel_limit = true;
    // An error is ignored here because the search will encounter it again.
    let _ = interpreter
        .visit_rule_outcomes(rules, 0..rules.moves.len(), start, &mut |_, _, _| Ok(ControlFlow::Continue(())));
    interpreter.total_step_count = 0;
    interpreter.has_reduced_fuel_limit = false;
    let mut slides = interpreter.slide_log.take().unwrap_or_default();
    slides.sort_unstable();
    slides.dedup();
    slides
}

/// Returns, in ascending order, the placements of `invariant` that are reachable from its placement in `start` by the
/// offsets of `slides` and their inverses, ignoring obstacles.
fn find_reachable_placements(
    invariant: &PositionInvariant,
    slides: &[Slide],
    start: &[u32],
    schema: &StateSchema,
) -> Vec<SmallVec<Cell, 4>> {
    let translate_placement = |placement: usize, offset: Offset| {
        let mut cells: SmallVec<Cell, 4> = invariant.placements[placement]
            .iter()
            .map(|&cell| schema.geometry.apply_offset(cell, offset))
            .collect::<Option<_>>()?;
        cells.sort_unstable();
        invariant.placements.binary_search(&cells).ok()
    };
    // Breadth-first search in which the insertion order of `reached` is the queue.
    let mut reached: IndexSet<usize, foldhash::fast::RandomState> =
        invariant.find_placement(&start[..schema.cell_count()]).into_iter().collect();
    let mut expanded_count = 0;
    while let Some(&placement) = reached.get_index(expanded_count) {
        expanded_count += 1;
        for &(_, (rows, columns)) in slides {
            for offset in [(rows, columns), (rows.saturating_neg(), columns.saturating_neg())] {
                if let Some(successor) = translate_placement(placement, offset) {
                    reached.insert(successor);
                }
            }
        }
    }
    reached.sort_unstable();
    reached.iter().map(|&placement| invariant.placements[placement].clone()).collect()
}

/// Partitions each `alike` group by the placements of its members. Returns the classes of at least two symbols.
pub fn compute_symbol_classes(invariants: &[PositionInvariant], schema: &StateSchema) -> Vec<Vec<u32>> {
    let get_placements = |symbol: &u32| {
        invariants.iter().find(|invariant| invariant.symbols.contains(*symbol)).map(|invariant| &invariant.placements)
    };
    let mut classes = Vec::new();
    for group in &schema.alphabet.alike_groups {
        let mut symbols = group.clone();
        symbols.sort_by_key(get_placements);
        for class in symbols.chunk_by(|left, right| get_placements(left) == get_placements(right)) {
            if class.len() > 1 {
                classes.push(class.to_vec());
            }
        }
    }
    classes
}

/// Returns the symbol sets of the `candidates` that could not be proved.
///
/// Canonicalization renames the members of an `alike` group, so either all of them have an invariant or none has.
pub fn find_refuted_invariants(
    candidates: &[PositionInvariant],
    actions: &[Action],
    domains: &[ValueSet],
    schema: &StateSchema,
) -> Vec<ValueSet> {
    let mut refuted = Vec::new();
    for candidate in candidates {
        if !candidate.is_inductive(actions, domains, schema.cell_count()) {
            refuted.push(candidate.symbols.clone());
        }
    }
    for group in &schema.alphabet.alike_groups {
        let members: Vec<ValueSet> = group.iter().copied().map(ValueSet::singleton).collect();
        let group_candidates: Vec<_> =
            candidates.iter().filter(|candidate| members.contains(&candidate.symbols)).collect();
        if group_candidates.is_empty() {
            continue;
        }
        // Two members that share a placement can be exchanged, so they must share all placements.
        let is_inconsistent = group_candidates.len() < members.len()
            || group_candidates.iter().any(|left| group_candidates.iter().any(|right| left.overlaps_partially(right)));
        if is_inconsistent || members.iter().any(|member| refuted.contains(member)) {
            refuted.extend(members);
        }
    }
    refuted
}

/// Adds to `invariants` the single-cell invariants that no `find` or `slide` suggested, and strengthens the
/// preconditions of `actions` with them.
///
/// A candidate is a symbol that occurs once in `start`, alone or paired with a symbol that does not occur in `start`.
pub fn infer_additional_invariants(
    invariants: &mut Vec<PositionInvariant>,
    actions: &mut Vec<Action>,
    domains: &[ValueSet],
    start: &[u32],
    schema: &StateSchema,
) {
    let cell_count = schema.cell_count();
    let mut occurrence_counts = vec![0; schema.alphabet.len()];
    for &symbol in &start[..cell_count] {
        occurrence_counts[symbol as usize] += 1;
    }
    let required_symbols = actions
        .iter()
        .flat_map(|action| &action.preconditions)
        .filter(|(slot, _)| *slot < cell_count)
        .filter_map(|(_, values)| values.as_singleton())
        .collect::<ValueSet>()
        .filter(|symbol| schema.alphabet.find_alike_group(symbol).is_none());
    let select_symbols = |occurrence_count: usize| -> Vec<u32> {
        let symbols = required_symbols.iter().filter(|&symbol| occurrence_counts[symbol as usize] == occurrence_count);
        symbols.take(MAX_CANDIDATE_SYMBOLS).collect()
    };
    let absent_symbols = select_symbols(0);
    for symbol in select_symbols(1) {
        for &partner in std::iter::once(&symbol).chain(&absent_symbols) {
            let symbols: ValueSet = [symbol, partner].into_iter().collect();
            if invariants.iter().any(|invariant| invariant.symbols.intersects(&symbols)) {
                continue;
            }
            if let Some(candidate) = PositionInvariant::guess_from_start(symbols, start, schema)
                && let Some(strengthened_actions) = candidate.prove_by_strengthening(actions, domains, cell_count)
            {
                *actions = strengthened_actions;
                invariants.push(candidate);
            }
        }
    }
}

impl PositionInvariant {
    /// Returns the index of the placement that the symbols occupy in `cells`, or `None` if the invariant is violated.
    pub fn find_placement(&self, cells: &[u32]) -> Option<usize> {
        let occupied_cells: SmallVec<_, _> =
            (0..cells.len() as Cell).filter(|&cell| self.symbols.contains(cells[cell as usize])).collect();
        self.placements.binary_search(&occupied_cells).ok()
    }

    /// Returns whether the two invariants share some placements but not all.
    fn overlaps_partially(&self, other: &Self) -> bool {
        self.placements != other.placements
            && self.placements.iter().any(|placement| other.placements.binary_search(placement).is_ok())
    }

    /// Returns true only if all `actions` preserve the invariant.
    fn is_inductive(&self, actions: &[Action], domains: &[ValueSet], board_cell_count: usize) -> bool {
        if self.may_leave_placements(&domains[..board_cell_count]) {
            return false;
        }
        let fixed_cells: Vec<Slot> = (0..board_cell_count).filter(|&cell| domains[cell] == self.symbols).collect();
        actions.iter().all(|action| self.is_preserved_by(action, &fixed_cells, domains, board_cell_count))
    }

    /// Returns whether the symbols of a single-cell invariant may occur in a cell that is not a placement. This
    /// completes `is_preserved_by`, which only counts their occurrences.
    fn may_leave_placements(&self, cell_domains: &[ValueSet]) -> bool {
        let is_placement = |cell: Cell| self.placements.binary_search_by(|placement| placement[0].cmp(&cell)).is_ok();
        self.cell_count == 1
            && (0..).zip(cell_domains).any(|(cell, domain)| domain.intersects(&self.symbols) && !is_placement(cell))
    }

    /// The inductive step for one action. `fixed_cells` hold the symbols in every state, so the action needs no
    /// precondition on them.
    fn is_preserved_by(
        &self,
        action: &Action,
        fixed_cells: &[Slot],
        domains: &[ValueSet],
        board_cell_count: usize,
    ) -> bool {
        if self.cell_count > 1 {
            return self.is_shape_preserved_by(action, fixed_cells, domains, board_cell_count);
        }
        let count_occurrence = |slot, value| i64::from(slot < board_cell_count && self.symbols.contains(value));
        action.compute_delta_range(domains, count_occurrence) == (0, 0)
    }

    /// The inductive step for a rigid shape, which has one symbol. Either `action` does not affect the symbol, or it
    /// determines all cells of the shape before and after, and the cells after form a placement.
    fn is_shape_preserved_by(
        &self,
        action: &Action,
        fixed_cells: &[Slot],
        domains: &[ValueSet],
        board_cell_count: usize,
    ) -> bool {
        let symbol = self.symbols.first().unwrap_or(0);
        let may_hold_symbol = |cell: Slot| action.get_allowed_values(cell, domains).intersects(&self.symbols);
        let may_write_symbol = |effect: &EffectValue| match effect.source_slot() {
            Some(source) => {
                action.get_allowed_values(source, domains).iter().any(|value| effect.apply(value) == symbol)
            }
            None => effect.apply(0) == symbol,
        };
        let cell_effects = action.effects.iter().filter(|(slot, _)| *slot < board_cell_count);
        if cell_effects.clone().all(|(cell, effect)| !may_hold_symbol(*cell) && !may_write_symbol(effect)) {
            return true;
        }

        let old_cells: SmallVec<Slot, 8> = action
            .preconditions
            .iter()
            .map(|&(slot, _)| slot)
            .filter(|&slot| slot < board_cell_count && *action.get_allowed_values(slot, domains) == self.symbols)
            .chain(fixed_cells.iter().copied())
            .collect();
        if old_cells.len() != self.cell_count {
            return false;
        }
        let mut new_cells: SmallVec<Cell, 4> =
            old_cells.into_iter().filter(|&cell| action.get_effect(cell).is_none()).map(|cell| cell as Cell).collect();
        for (cell, effect) in cell_effects {
            if may_write_symbol(effect) {
                // Only a constant effect is certain to write the symbol.
                if effect.source_slot().is_some() {
                    return false;
                }
                new_cells.push(*cell as Cell);
            }
        }
        new_cells.sort_unstable();
        self.placements.binary_search(&new_cells).is_ok()
    }

    /// Returns `actions` strengthened by this single-cell invariant, or `None` if one of them may violate it.
    fn prove_by_strengthening(
        &self,
        actions: &[Action],
        domains: &[ValueSet],
        board_cell_count: usize,
    ) -> Option<Vec<Action>> {
        let mut strengthened_actions = Vec::new();
        for action in actions {
            let Some(action) = self.strengthen_action(action, domains, board_cell_count) else { continue };
            if !self.is_preserved_by(&action, &[], domains, board_cell_count) {
                return None;
            }
            strengthened_actions.push(action);
        }
        Some(strengthened_actions)
    }

    /// Applies the induction hypothesis of a single-cell invariant: if `action` requires the symbols in one cell, they
    /// are in no other cell that it mentions. Returns `None` if it is then inapplicable or has no effect.
    fn strengthen_action(&self, action: &Action, domains: &[ValueSet], board_cell_count: usize) -> Option<Action> {
        let mut strengthened = action.clone();
        let Some(&(occupied_cell, _)) = action
            .preconditions
            .iter()
            .find(|(slot, values)| *slot < board_cell_count && values.is_subset(&self.symbols))
        else {
            return Some(strengthened);
        };
        let effect_slots =
            action.effects.iter().flat_map(|(slot, effect)| effect.source_slot().into_iter().chain([*slot]));
        let precondition_slots = action.preconditions.iter().map(|&(slot, _)| slot);
        for slot in effect_slots.chain(precondition_slots) {
            if slot < board_cell_count && slot != occupied_cell {
                strengthened.set_precondition(slot, action.get_allowed_values(slot, domains) - &self.symbols);
            }
        }
        strengthened.simplify(domains).filter(Action::has_effect)
    }
}
