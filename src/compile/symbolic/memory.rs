//! Loads and stores of slots, at addresses that can depend on the state.

use std::ptr;
use std::rc::Rc;

use smallvec::SmallVec;

use super::executor::SymbolicExecutor;
use super::failure::{FailureReason, Halt, SymbolicResult, fail_compilation};
use super::value::{MAX_TABLE_SIZE, SymbolicValue};
use crate::base::diagnostic::Result;
use crate::compile::circuit::{Gate, Op, Wire};
use crate::lang::interpreter::expression::read_cell_values;
use crate::lang::operators;
use crate::lang::schema::{Domain, Slot};
use crate::lang::syntax::BinaryOp;
use crate::lang::value::Value;

/// The size of the largest domain that forking mode reads. Larger ones would need too many paths.
const MAX_FORKING_DOMAIN_SIZE: usize = 4096;

/// The number of constant cells that can be copied for one unit of fuel.
const COPIED_CELLS_PER_FUEL_UNIT: usize = 64;

/// A state-dependent reference to a slot.
pub(super) struct Address {
    /// The possible slots, with mutually exclusive guards. All have the same domain.
    pub(super) slots: SmallVec<(Wire, Slot), 1>,
    /// Holds if the address refers to none of `slots`.
    pub(super) is_out_of_bounds: Wire,
}

impl Address {
    pub(super) fn from_slot(slot: Slot) -> Self {
        Self { slots: [(Wire::TRUE, slot)].into(), is_out_of_bounds: Wire::FALSE }
    }

    pub(super) fn first_slot(&self) -> Option<Slot> {
        self.slots.first().map(|&(_, slot)| slot)
    }
}

impl<'a> SymbolicExecutor<'a> {
    /// Returns the values of the domain of `slot`, followed by `none`.
    fn get_domain_table(&mut self, slot: Slot) -> Rc<[Value]> {
        let schema = self.schema;
        let table_index = schema.variables.partition_point(|variable| variable.first_slot <= slot);
        self.domain_tables[table_index]
            .get_or_insert_with(|| schema.get_domain(slot).values().chain([Value::None]).collect())
            .clone()
    }

    /// Returns the domain that `table` lists, or `None` if it is not a domain table. A domain table has no duplicates.
    pub(super) fn find_table_domain(&self, table: &Rc<[Value]>) -> Option<&'a Domain> {
        let schema = self.schema;
        let table_index = self
            .domain_tables
            .iter()
            .position(|domain_table| domain_table.as_ref().is_some_and(|candidate| Rc::ptr_eq(candidate, table)))?;
        match table_index {
            0 => Some(schema.alphabet.opaque_symbols()),
            _ => Some(&schema.variables[table_index - 1].domain),
        }
    }

    /// Converts `value_index` to a value in the domain of `slot`. An index equal to the domain size means `none`.
    fn decode_value(&mut self, slot: Slot, value_index: Wire) -> SymbolicResult<SymbolicValue> {
        let domain = self.schema.get_domain(slot);
        let (_, max_index) = self.circuit.get_range(value_index);
        let may_be_none = max_index as u64 == domain.len();
        let gate = self.circuit.get_gate(value_index);
        if let Gate::Constant(constant) = gate {
            let value = if may_be_none { Value::None } else { domain.get_value(constant as u32) };
            return Ok(SymbolicValue::Concrete(value));
        }
        if let &Domain::Range { first, .. } = domain
            && !self.is_forking()
            && !may_be_none
            && slot >= self.schema.cell_count()
        {
            let offset = self.circuit.build_constant(first);
            return self.build_arithmetic(Op::Add, value_index, offset).map(SymbolicValue::Number);
        }
        let limit = if self.is_forking() { MAX_FORKING_DOMAIN_SIZE } else { MAX_TABLE_SIZE };
        if domain.len() > limit as u64 {
            return fail_compilation(FailureReason::DomainTooLarge { value_count: domain.len(), limit: limit as u32 });
        }
        // In forking mode, the index of a table lookup must be a slot, so the two tables are composed.
        if let Gate::Lookup(source, table) = gate
            && self.is_forking()
        {
            let values = self.circuit.get_table(table).iter().map(|&entry| domain.get_value(entry as u32)).collect();
            return Ok(SymbolicValue::TableLookup(source, values));
        }
        match self.get_possible_values(value_index).as_singleton() {
            Some(constant) => Ok(SymbolicValue::Concrete(domain.get_value(constant))),
            None => Ok(SymbolicValue::TableLookup(value_index, self.get_domain_table(slot))),
        }
    }

    /// Converts `value` to an index in the domain of `slot`. If `slot` cannot hold `value`, the move is inapplicable
    /// or the state falls back, as `operators::encode_slot_value` determines.
    fn encode_value(&mut self, slot: Slot, value: &SymbolicValue) -> SymbolicResult<Wire> {
        let schema = self.schema;
        let domain = schema.get_domain(slot);
        if let (&SymbolicValue::Number(number), &Domain::Range { first, last }) = (value, domain) {
            let range = SymbolicValue::Concrete(Value::Range(first, last));
            let is_in_domain = self.compare_values(BinaryOp::In, value, &range)?;
            self.require_condition(is_in_domain)?;
            let clamped = self.circuit.build_clamp(number, first, last);
            let offset = self.circuit.build_constant(first);
            return self.build_arithmetic(Op::Subtract, clamped, offset);
        }
        // A value loaded from the same domain needs no conversion, unless it can be `none`.
        if let SymbolicValue::TableLookup(index, table) = value
            && self.find_table_domain(table).is_some_and(|source_domain| ptr::eq(source_domain, domain))
            && (self.circuit.get_range(*index).1 as u64) < domain.len()
        {
            return Ok(*index);
        }
        let value_index = self.lift_unary(value, |value| {
            let value_index = operators::encode_slot_value(slot, value, schema)?;
            Ok(value_index.map_or(Value::None, |index| Value::Int(index.into())))
        })?;
        match value_index {
            SymbolicValue::Concrete(Value::Int(constant)) => Ok(self.circuit.build_constant(constant)),
            SymbolicValue::TableLookup(index, table) => {
                let is_in_domain = self.test_table_entry(index, &table, |entry| *entry != Value::None)?;
                self.require_condition(is_in_domain)?;
                self.build_integer_lookup(index, &table)
            }
            _ => Err(Halt::Infeasible),
        }
    }

    /// Converts `index` to an address. `resolve_slot` returns `None` for an index that is out of bounds.
    fn resolve_address(
        &mut self,
        index: &SymbolicValue,
        resolve_slot: impl Fn(&Value) -> Result<Option<Slot>>,
    ) -> SymbolicResult<Address> {
        let slot = self
            .lift_unary(index, |index| Ok(resolve_slot(index)?.map_or(Value::None, |slot| Value::Int(slot as i64))))?;
        let mut address = Address { slots: SmallVec::new(), is_out_of_bounds: Wire::FALSE };
        for (guard, case) in self.enumerate_cases(&slot)? {
            match case.as_integer() {
                Some(slot) => address.slots.push((guard, slot as Slot)),
                None => address.is_out_of_bounds = guard,
            }
        }
        Ok(address)
    }

    pub(super) fn resolve_cell_address(&mut self, cell: &SymbolicValue) -> SymbolicResult<Address> {
        let schema = self.schema;
        self.resolve_address(cell, |cell| Ok(operators::resolve_cell(cell, schema)?.map(|cell| cell as Slot)))
    }

    pub(super) fn resolve_element_address(
        &mut self,
        variable: usize,
        index: &SymbolicValue,
    ) -> SymbolicResult<Address> {
        let schema = self.schema;
        let slots = schema.variables[variable].slot_range();
        self.resolve_address(index, |index| {
            Ok(operators::resolve_index(index, slots.len(), schema)?.map(|offset| slots.start + offset))
        })
    }

    /// Makes the move inapplicable in the states in which `address` is out of bounds.
    pub(super) fn require_in_bounds(&mut self, address: &mut Address) -> SymbolicResult {
        self.require_negation(address.is_out_of_bounds)?;
        address.is_out_of_bounds = Wire::FALSE;
        Ok(())
    }

    /// Returns the value index at `address`, or `default` if it is out of bounds.
    pub(super) fn load_value_index(&mut self, address: &Address, default: Wire) -> Wire {
        let mut value_index = default;
        for &(guard, slot) in &address.slots {
            value_index = self.circuit.build_select(guard, self.state[slot], value_index);
        }
        value_index
    }

    pub(super) fn store_value_index(&mut self, address: &Address, value_index: Wire) {
        for &(guard, slot) in &address.slots {
            self.set_slot_if(guard, slot, value_index);
        }
    }

    pub(super) fn set_slot_if(&mut self, guard: Wire, slot: Slot, value_index: Wire) {
        let merged = self.circuit.build_select(guard, value_index, self.state[slot]);
        self.set_slot(slot, merged);
    }

    /// Returns the value at `address`, or `none` if it is out of bounds.
    pub(super) fn load_value(&mut self, address: &Address) -> SymbolicResult<SymbolicValue> {
        let Some(first_slot) = address.first_slot() else { return Ok(SymbolicValue::NONE) };
        let default = if address.is_out_of_bounds == Wire::FALSE {
            self.state[first_slot]
        } else {
            self.circuit.build_constant(self.schema.get_domain(first_slot).len() as i64)
        };
        let value_index = self.load_value_index(address, default);
        self.decode_value(first_slot, value_index)
    }

    pub(super) fn store_value(&mut self, address: &Address, value: &SymbolicValue) -> SymbolicResult {
        let first_slot = address.first_slot().ok_or(Halt::Infeasible)?;
        let value_index = self.encode_value(first_slot, value)?;
        self.store_value_index(address, value_index);
        Ok(())
    }

    pub(super) fn load_slot(&mut self, slot: Slot) -> SymbolicResult<SymbolicValue> {
        self.decode_value(slot, self.state[slot])
    }

    /// Returns the value of a scalar variable, or the list of the elements of an array variable.
    pub(super) fn load_variable(&mut self, variable: usize) -> SymbolicResult<SymbolicValue> {
        let variable = &self.schema.variables[variable];
        if variable.len.is_none() {
            return self.load_slot(variable.first_slot);
        }
        let slots = variable.slot_range();
        self.consume_fuel(slots.len())?;
        let mut items = Vec::with_capacity(slots.len());
        for slot in slots {
            items.push((Wire::TRUE, self.load_slot(slot)?));
        }
        Ok(SymbolicValue::from_items(items))
    }

    /// Returns an element or a slice of the array `variable`.
    pub(super) fn load_element(&mut self, variable: usize, index: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        if self.is_never_list(index) {
            let address = self.resolve_element_address(variable, index)?;
            return self.load_value(&address);
        }
        let array = self.load_variable(variable)?;
        self.apply_binary(BinaryOp::Index, &array, index)
    }

    /// Returns `board[cells]`, where `cells` is one cell or a list of cells.
    pub(super) fn load_cells(&mut self, cells: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        if let SymbolicValue::Number(_) = cells {
            let (index, table) = self.lower_to_table(cells)?;
            return self.load_cells(&SymbolicValue::TableLookup(index, table));
        }
        if matches!(cells, SymbolicValue::TableLookup(..))
            && self.holds_for_all_values(cells, |cell| self.is_constant_cell(cell))
        {
            return self.load_constant_cell(cells);
        }
        if self.is_never_list(cells) {
            return self.load_cell(cells);
        }
        if !self.is_always_list(cells) {
            return fail_compilation(FailureReason::AmbiguousBoardIndex);
        }
        let mut symbols = Vec::new();
        for (guard, cell) in self.get_ordered_items(cells)? {
            if let Some(symbol) = self.with_condition(guard, |this| this.load_cell(&cell))? {
                symbols.push((guard, symbol));
            }
        }
        Ok(SymbolicValue::from_items(symbols))
    }

    fn load_cell(&mut self, cell: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let address = self.resolve_cell_address(cell)?;
        self.load_value(&address)
    }

    /// Returns true if `cell` is off the board, or is a cell whose contents do not depend on the state.
    fn is_constant_cell(&self, cell: &Value) -> bool {
        match operators::resolve_cell(cell, self.schema) {
            Ok(Some(cell)) => self.circuit.get_constant(self.state[cell as Slot]).is_some(),
            Ok(None) => true,
            Err(_) => false,
        }
    }

    /// Loads `cell` through one table, without a case per cell. All its possible values must be constant cells.
    fn load_constant_cell(&mut self, cell: &SymbolicValue) -> SymbolicResult<SymbolicValue> {
        let schema = self.schema;
        self.consume_fuel(schema.cell_count() / COPIED_CELLS_PER_FUEL_UNIT)?;
        let contents: Vec<u32> = self.state[..schema.cell_count()]
            .iter()
            .map(|&value_index| self.circuit.get_constant(value_index).unwrap_or(0) as u32)
            .collect();
        self.lift_unary(cell, |cell| read_cell_values(cell, &contents, schema, schema.alphabet.opaque_symbols()))
    }
}
