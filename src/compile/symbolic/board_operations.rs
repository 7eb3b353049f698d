//! Operations on several cells: `find`, `slide`, and the permutations `swap`, `cycle` and `reverse`.

use smallvec::SmallVec;

use super::executor::SymbolicExecutor;
use super::failure::{Halt, SymbolicResult};
use super::value::{GuardedItem, SymbolicValue, are_all_unconditional};
use crate::base::value_set::ValueSet;
use crate::compile::circuit::Wire;
use crate::lang::hir::PermutationKind;
use crate::lang::operators;
use crate::lang::schema::Slot;
use crate::lang::syntax::BinaryOp;
use crate::lang::value::{Cell, Value};

/// The fuel cost of each cell that a sliding piece can occupy.
const FUEL_PER_SLIDING_CELL: usize = 4;

/// A cell that a sliding piece can occupy.
struct SlidingCell {
    /// Holds if the piece occupies `source`.
    guard: Wire,
    source: Slot,
    /// `None` if the destination is off the board.
    target: Option<Slot>,
}

impl SymbolicExecutor<'_> {
    /// Returns, in ascending order, a superset of the cells that currently hold one of `symbols`.
    fn find_candidate_cells(&mut self, symbols: &ValueSet) -> SymbolicResult<SmallVec<Cell, 8>> {
        let cell_count = self.schema.cell_count();
        if let Some(explorer) = &mut self.path_explorer
            && let Some(placement) = explorer.locate_symbols(symbols)?
        {
            // `placement` describes the state before the move. Any cell written since can also hold the symbols.
            let written_cells = self.iter_written_slots().filter(|&slot| slot < cell_count).map(|slot| slot as Cell);
            let mut candidates: SmallVec<Cell, 8> = written_cells.chain(placement).collect();
            candidates.sort_unstable();
            candidates.dedup();
            return Ok(candidates);
        }
        self.consume_fuel(cell_count)?;
        Ok((0..cell_count as Cell).collect())
    }

    /// Returns the first cell that holds one of `symbols`, or `none`. `symbols` is a symbol or a list of symbols.
    pub(super) fn find_symbol(&mut self, symbols: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        if !self.is_forking() && symbols.as_concrete().is_none() && self.is_never_list(symbols) {
            return self.find_state_dependent_symbol(symbols);
        }
        let mut matches = Vec::new();
        for (case_guard, case) in self.enumerate_cases(symbols)? {
            let resolve_symbols = |this: &mut Self| this.check_result(operators::resolve_symbols(&case, this.schema));
            let Some(case_symbols) = self.with_condition(case_guard, resolve_symbols)? else { continue };
            let case_symbols = ValueSet::from_iter(case_symbols);
            if case_symbols.is_empty() {
                continue;
            }
            for cell in self.find_candidate_cells(&case_symbols)? {
                let is_match = self.test_membership(self.state[cell as Slot], &case_symbols)?;
                let guard = self.circuit.build_and(case_guard, is_match);
                if guard != Wire::FALSE {
                    matches.push((guard, SymbolicValue::Concrete(Value::Cell(cell))));
                }
                if is_match == Wire::TRUE {
                    break;
                }
            }
        }
        self.select_first(matches, SymbolicValue::NONE)
    }

    /// Compares each cell with `symbol`, which avoids a scan of the board for each of its possible values.
    fn find_state_dependent_symbol(&mut self, symbol: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let mut matches = Vec::new();
        for slot in 0..self.schema.cell_count() {
            let contents = self.load_slot(slot)?;
            let is_match = self.compare_values(BinaryOp::Equal, &contents, symbol)?;
            matches.push((is_match, SymbolicValue::Concrete(Value::Cell(slot as Cell))));
        }
        self.select_first(matches, SymbolicValue::NONE)
    }

    /// Simultaneously copies the source of each `(target, source)` pair to its target.
    pub(super) fn permute_cells(&mut self, pairs: &[(Cell, Cell)]) -> SymbolicResult {
        let contents: SmallVec<Wire, 16> = pairs.iter().map(|&(_, source)| self.state[source as Slot]).collect();
        for (&(target, _), value_index) in pairs.iter().zip(contents) {
            self.set_slot(target as Slot, value_index);
        }
        self.consume_fuel(pairs.len())
    }

    pub(super) fn execute_permutation(&mut self, kind: PermutationKind, cells: &SymbolicValue) -> SymbolicResult {
        if let SymbolicValue::List(items) = cells
            && !self.is_forking()
        {
            if are_all_unconditional(items) {
                return self.permute_symbolic_cells(kind, items);
            }
            let cells = self.flatten_value(cells)?;
            return self.execute_permutation(kind, &cells);
        }
        self.for_each_case(cells, &mut |this, cells| {
            let pairs = this.check_result(operators::compute_permutation(kind, cells, this.schema))?;
            this.permute_cells(&pairs.ok_or(Halt::Infeasible)?)
        })
    }

    /// Permutes a fixed number of state-dependent `cells` through symbolic loads and stores.
    fn permute_symbolic_cells(&mut self, kind: PermutationKind, cells: &[GuardedItem]) -> SymbolicResult {
        let mut addresses = Vec::new();
        for (_, cell) in cells {
            let mut address = self.resolve_cell_address(cell)?;
            self.require_in_bounds(&mut address)?;
            addresses.push(address);
        }
        // It is a run-time error if `swap` does not have two cells, or if another permutation repeats a cell.
        if kind != PermutationKind::Swap {
            for (index, (_, cell)) in cells.iter().enumerate() {
                for (_, previous_cell) in &cells[..index] {
                    let is_duplicate = self.compare_values(BinaryOp::Equal, cell, previous_cell)?;
                    self.add_fallback_condition(is_duplicate)?;
                }
            }
        } else if cells.len() != 2 {
            return self.fall_back_unconditionally();
        }
        let mut contents = Vec::with_capacity(addresses.len());
        for address in &addresses {
            // The address is in bounds, so the default is arbitrary.
            let default = self.state[address.first_slot().unwrap_or(0)];
            contents.push(self.load_value_index(address, default));
        }
        for (index, address) in addresses.iter().enumerate() {
            self.store_value_index(address, contents[kind.get_source_index(index, contents.len())]);
        }
        Ok(())
    }

    /// Moves all cells that hold `symbol` by `offset`. The move is inapplicable unless `symbol` is on the board, and
    /// each destination is on the board and holds either `symbol` or the blank.
    pub(super) fn execute_slide(&mut self, symbol: &Value, offset: &Value) -> SymbolicResult {
        let schema = self.schema;
        let symbol = self.check_result(operators::resolve_single_symbol(symbol, schema))?;
        let offset = self.check_result(operators::require_offset(offset, schema))?;
        let symbol = symbol.ok_or(Halt::Infeasible)?;
        let blank = schema.alphabet.blank.expect("the resolver rejects `slide` if there is no blank symbol");

        let piece_symbols = ValueSet::singleton(symbol);
        let mut sliding_cells: SmallVec<SlidingCell, 8> = SmallVec::new();
        let mut is_on_board = Wire::FALSE;
        for cell in self.find_candidate_cells(&piece_symbols)? {
            let guard = self.test_membership(self.state[cell as Slot], &piece_symbols)?;
            is_on_board = self.circuit.build_or(is_on_board, guard);
            if guard != Wire::FALSE {
                let target = schema.geometry.apply_offset(cell, offset).map(|target| target as Slot);
                sliding_cells.push(SlidingCell { guard, source: cell as Slot, target });
            }
        }
        self.require_condition(is_on_board)?;
        self.consume_fuel(FUEL_PER_SLIDING_CELL * sliding_cells.len())?;
        for cell in sliding_cells.iter().filter(|cell| cell.target.is_none()) {
            self.require_negation(cell.guard)?;
        }

        let symbol_wire = self.circuit.build_constant(symbol.into());
        let blank_wire = self.circuit.build_constant(blank.into());
        let free_symbols = ValueSet::from_iter([symbol, blank]);
        let guarded_targets = sliding_cells.iter().filter_map(|cell| Some((cell.guard, cell.target?)));
        for (guard, target) in guarded_targets.clone() {
            let is_free = self.test_membership(self.state[target], &free_symbols)?;
            let is_blocked = self.circuit.build_and_not(guard, is_free);
            self.require_negation(is_blocked)?;
        }
        // Sources are cleared first, because a source can also be a target.
        for cell in &sliding_cells {
            self.set_slot_if(cell.guard, cell.source, blank_wire);
        }
        for (guard, target) in guarded_targets {
            self.set_slot_if(guard, target, symbol_wire);
        }
        Ok(())
    }
}
