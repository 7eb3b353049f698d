//! The slots of a state and their domains.

use std::ops::Range;
use std::sync::Arc;

use super::alphabet::Alphabet;
use super::domain::Domain;
use super::geometry::Geometry;
use crate::lang::definition::InputSpec;

/// The index in a state of a cell, a scalar variable or an array element.
pub type Slot = usize;

/// The value index of each slot.
pub type State = Vec<u32>;

/// A partial assignment: the value index of each slot, or `None` if the slot is unspecified.
pub type PartialState = Vec<Option<u32>>;

#[derive(Clone, Copy, PartialEq)]
pub enum StateKind {
    /// Must specify every cell.
    Start,
    /// May omit the cells, or use the wildcard `?`.
    Goal,
}

#[derive(Clone, Default, PartialEq)]
pub struct StateSchema {
    pub geometry: Geometry,
    pub alphabet: Alphabet,
    /// In slot order. Their slots are contiguous and follow the cells.
    pub variables: Vec<Variable>,
    /// The conventions by which state text is read.
    pub input: Arc<InputSpec>,
}

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub first_slot: Slot,
    /// The array length, or `None` for a scalar variable.
    pub len: Option<usize>,
    pub domain: Domain,
    /// Whether the domain was declared as a list of cells. Renderers draw such a variable on the board.
    pub is_cell_valued: bool,
}

impl Variable {
    pub fn slot_range(&self) -> Range<Slot> {
        self.first_slot..self.first_slot + self.len.unwrap_or(1)
    }
}

impl StateSchema {
    pub fn cell_count(&self) -> usize {
        self.geometry.cell_count()
    }

    /// Returns the schema for code that handles one concrete state, and so may name the members of `alike` groups.
    pub fn clone_without_alike_groups(&self) -> Self {
        let schema = self.clone();
        Self { alphabet: schema.alphabet.with_alike_groups(Vec::new()), ..schema }
    }

    pub fn slot_count(&self) -> usize {
        self.variables.last().map_or(self.cell_count(), |last| last.slot_range().end)
    }

    /// Returns the variable that contains `slot`, or `None` if `slot` is a cell.
    pub fn find_variable(&self, slot: Slot) -> Option<&Variable> {
        let index = self.variables.partition_point(|variable| variable.first_slot <= slot).checked_sub(1)?;
        Some(&self.variables[index])
    }

    /// Returns the domain of `slot` as rules evaluate it, in which the members of `alike` groups are opaque.
    #[inline]
    pub fn get_domain(&self, slot: Slot) -> &Domain {
        self.find_variable(slot).map_or(self.alphabet.opaque_symbols(), |variable| &variable.domain)
    }
}
