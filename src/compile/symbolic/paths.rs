//! Depth-first path enumeration for forking mode.
//!
//! A path is a sequence of decisions, each of which constrains the state before the move. The executor reaches the next
//! path by re-execution: it replays the recorded decisions and takes the next alternative of the last one that has any.

use smallvec::SmallVec;

use super::failure::{Halt, SymbolicResult};
use super::position_invariant::{Placement, PositionInvariant};
use crate::base::value_set::ValueSet;
use crate::lang::schema::{Slot, StateSchema};
use crate::lang::value::Cell;

/// A constraint of the current path, with the data needed to undo it.
enum PathConstraint {
    /// A restriction of the values of `slot`. `previous` is `None` for the first restriction of that slot.
    SlotValues { slot: Slot, previous: Option<ValueSet> },
    /// The choice of a placement for the position invariant with this index.
    Placement { invariant_index: usize },
}

struct Decision {
    alternative: usize,
    alternative_count: usize,
}

struct ChosenPlacement {
    invariant_index: usize,
    placement_index: usize,
}

pub struct PathExplorer<'a> {
    schema: &'a StateSchema,
    start: &'a [u32],
    /// The possible values of each slot in the absence of constraints.
    pub domains: Vec<ValueSet>,
    /// The possible values of each slot that the current path constrains.
    restricted_domains: Vec<Option<ValueSet>>,
    constraints: Vec<PathConstraint>,
    /// The invariants that paths assume, including those guessed during execution. The caller must prove them.
    pub position_invariants: Vec<PositionInvariant>,
    /// The symbol sets for which no invariant may be guessed. `None` disables guessing.
    pub refuted_symbol_sets: Option<Vec<ValueSet>>,
    chosen_placements: Vec<ChosenPlacement>,
    /// The symbols of the invariants in `chosen_placements`. No cell outside those placements can hold them.
    placed_symbols: ValueSet,
    decisions: Vec<Decision>,
    /// The number of `decisions` that the current execution has made or replayed.
    decision_index: usize,
}

impl<'a> PathExplorer<'a> {
    pub fn new(
        schema: &'a StateSchema,
        start: &'a [u32],
        domains: Vec<ValueSet>,
        position_invariants: Vec<PositionInvariant>,
        refuted_symbol_sets: Option<Vec<ValueSet>>,
    ) -> Self {
        Self {
            schema,
            start,
            restricted_domains: vec![None; domains.len()],
            domains,
            constraints: Vec::new(),
            position_invariants,
            refuted_symbol_sets,
            chosen_placements: Vec::new(),
            placed_symbols: ValueSet::default(),
            decisions: Vec::new(),
            decision_index: 0,
        }
    }

    /// Returns the values that `slot` can have before the move, on the current path.
    #[inline]
    pub fn get_possible_values(&self, slot: Slot) -> ValueSet {
        match &self.restricted_domains[slot] {
            Some(values) => values.clone(),
            None if slot < self.schema.cell_count() => &self.domains[slot] - &self.placed_symbols,
            None => self.domains[slot].clone(),
        }
    }

    /// Iterates over the slots that the current path constrains, without duplicates.
    pub fn iter_constrained_slots(&self) -> impl Iterator<Item = Slot> {
        self.constraints.iter().filter_map(|constraint| match constraint {
            PathConstraint::SlotValues { slot, previous: None } => Some(*slot),
            _ => None,
        })
    }

    /// Returns the index of the alternative that the current path takes. A single alternative is not recorded as a
    /// decision.
    fn choose_alternative(&mut self, alternative_count: usize) -> SymbolicResult<usize> {
        match alternative_count {
            0 => return Err(Halt::Infeasible),
            1 => return Ok(0),
            _ => {}
        }
        if self.decision_index == self.decisions.len() {
            self.decisions.push(Decision { alternative: 0, alternative_count });
        }
        let alternative = self.decisions[self.decision_index].alternative;
        self.decision_index += 1;
        Ok(alternative)
    }

    /// Forks on the value of `slot`, and returns the index of the set in `partition` that contains it on the current
    /// path. `partition` must partition the possible values of `slot`.
    pub(super) fn branch_on_slot(&mut self, slot: Slot, partition: &[ValueSet]) -> SymbolicResult<usize> {
        let alternative = self.choose_alternative(partition.len())?;
        if partition.len() > 1 {
            self.restrict_slot(slot, partition[alternative].clone())?;
        }
        Ok(alternative)
    }

    fn restrict_slot(&mut self, slot: Slot, values: ValueSet) -> SymbolicResult {
        if values.is_empty() {
            return Err(Halt::Infeasible);
        }
        let previous = self.restricted_domains[slot].replace(values);
        self.constraints.push(PathConstraint::SlotValues { slot, previous });
        Ok(())
    }

    /// Forks on the placement, before the move, of the position invariant that covers `symbols`, and returns that
    /// placement. Returns `None` if no single invariant covers `symbols`.
    pub(super) fn locate_symbols(&mut self, symbols: &ValueSet) -> SymbolicResult<Option<Placement>> {
        let Some(invariant_index) = self.find_or_guess_invariant(symbols) else { return Ok(None) };
        let placements = &self.position_invariants[invariant_index].placements;
        if let Some(chosen) = self.chosen_placements.iter().find(|chosen| chosen.invariant_index == invariant_index) {
            return Ok(Some(placements[chosen.placement_index].clone()));
        }
        let placement_index = self.choose_alternative(placements.len())?;
        let invariant = &self.position_invariants[invariant_index];
        let invariant_symbols = invariant.symbols.clone();
        let placement = invariant.placements[placement_index].clone();

        // Only constrained cells need an explicit restriction. `placed_symbols` covers the others.
        let other_cells: SmallVec<Slot, 8> = self
            .iter_constrained_slots()
            .filter(|&slot| slot < self.schema.cell_count() && !placement.contains(&(slot as Cell)))
            .collect();
        for slot in other_cells {
            self.restrict_slot(slot, &self.get_possible_values(slot) - &invariant_symbols)?;
        }
        for &cell in &placement {
            self.restrict_slot(cell as Slot, &self.get_possible_values(cell as Slot) & &invariant_symbols)?;
        }
        self.placed_symbols = &self.placed_symbols | &invariant_symbols;
        self.chosen_placements.push(ChosenPlacement { invariant_index, placement_index });
        self.constraints.push(PathConstraint::Placement { invariant_index });
        Ok(Some(placement))
    }

    /// Returns the index of the position invariant that covers `symbols`. Guesses a new one if none overlaps them.
    fn find_or_guess_invariant(&mut self, symbols: &ValueSet) -> Option<usize> {
        // Replay must be deterministic. This test comes first so that an invariant guessed later cannot change the
        // result for symbols that had none.
        if self.refuted_symbol_sets.as_ref().is_some_and(|refuted_sets| refuted_sets.contains(symbols)) {
            return None;
        }
        let invariants = &mut self.position_invariants;
        if let Some(index) = invariants.iter().position(|invariant| invariant.symbols.intersects(symbols)) {
            return symbols.is_subset(&invariants[index].symbols).then_some(index);
        }
        let refuted_sets = self.refuted_symbol_sets.as_mut()?;
        let groups_alike_symbol =
            symbols.len() > 1 && symbols.iter().any(|symbol| self.schema.alphabet.find_alike_group(symbol).is_some());
        if !groups_alike_symbol
            && let Some(invariant) = PositionInvariant::guess_from_start(symbols.clone(), self.start, self.schema)
        {
            invariants.push(invariant);
            return Some(invariants.len() - 1);
        }
        refuted_sets.push(symbols.clone());
        None
    }

    pub(super) fn constraint_count(&self) -> usize {
        self.constraints.len()
    }

    /// Undoes all constraints after the first `constraint_count`.
    pub(super) fn rollback(&mut self, constraint_count: usize) {
        for constraint in self.constraints.drain(constraint_count..).rev() {
            match constraint {
                PathConstraint::SlotValues { slot, previous } => self.restricted_domains[slot] = previous,
                PathConstraint::Placement { invariant_index } => {
                    self.placed_symbols = &self.placed_symbols - &self.position_invariants[invariant_index].symbols;
                    self.chosen_placements.pop();
                }
            }
        }
    }

    /// Returns the number of decisions that the current execution has made or replayed.
    pub(super) fn decision_count(&self) -> usize {
        self.decision_index
    }

    /// Selects the next path that shares the first `prefix_len` decisions with the current one, and prepares to replay
    /// the decisions after that prefix. Returns false if there is no such path.
    pub(super) fn advance_path(&mut self, prefix_len: usize) -> bool {
        self.decision_index = prefix_len;
        while self.decisions.len() > prefix_len
            && let Some(decision) = self.decisions.last_mut()
        {
            if decision.alternative + 1 < decision.alternative_count {
                decision.alternative += 1;
                return true;
            }
            self.decisions.pop();
        }
        false
    }

    pub(super) fn clear_decisions(&mut self) {
        self.decisions.clear();
        self.decision_index = 0;
    }
}
