//! Converts between states and packed states. Each variable of a packed state determines the values of some slots.
//!
//! A constant slot has no variable. Every state that the codec can represent has exactly one packed state.

use std::ops::Range;

use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::base::value_set::ValueSet;
use crate::compile::ground::grounder::GroundedRules;
use crate::compile::symbolic::PositionInvariant;
use crate::lang::schema::{Slot, State, StateSchema};
use crate::task::action::VariableId;
use crate::task::analysis::block_systems::{BlockSystem, find_block_systems};
use crate::task::layout::StateLayout;

/// The maximum number of slots that `encode` compares with the default state in one slice comparison.
const MAX_DEFAULT_RANGE_LEN: usize = 128;
/// Position variables are used only if the packed state shrinks below this percentage of its size without them. The
/// saving has to be substantial because they hide symbol counts and permutations from the analyses.
const MAX_POSITION_ENCODING_PERCENT: usize = 75;

/// Pairs of a slot and its value index, sorted by slot.
pub type SlotAssignments = SmallVec<(Slot, u32), 4>;

/// How the value of a variable determines the values of slots.
pub enum VariableEncoding {
    /// The rank, in `value_indices`, of the value of `slot`.
    Slot { slot: Slot, value_indices: ValueSet },
    /// The index of the joint value of the slots of a block.
    Block(BlockSystem),
    /// The index, in `placements`, of the cells that `symbols` occupy. This overrides the variables that own those
    /// cells, which are then 0.
    Position { symbols: ValueSet, placements: IndexSet<SlotAssignments, foldhash::fast::RandomState> },
}

impl VariableEncoding {
    /// Returns the domain size of the variable.
    pub fn len(&self) -> u64 {
        match self {
            Self::Slot { value_indices, .. } => value_indices.len(),
            Self::Block(block) => block.values.len() as u64,
            Self::Position { placements, .. } => placements.len() as u64,
        }
    }

    /// Returns the slot values that `value` of the variable represents.
    pub fn get_assignments(&self, value: u32) -> SlotAssignments {
        match self {
            Self::Slot { slot, value_indices } => [(*slot, value_indices.select(value))].into(),
            Self::Block(block) => {
                block.slots.iter().copied().zip(block.values[value as usize].iter().copied()).collect()
            }
            Self::Position { placements, .. } => placements[value as usize].clone(),
        }
    }

    pub(super) fn is_position(&self) -> bool {
        matches!(self, Self::Position { .. })
    }
}

pub struct StateCodec {
    /// The encoding of each variable. Position variables come last, because they override the others.
    pub encodings: Vec<VariableEncoding>,
    pub layout: StateLayout,
    /// The value of each slot when its owning variable, if any, is 0 and no position variable covers it.
    pub default_state: State,
    /// For each slot, the `Slot` or `Block` variable that stores it.
    pub owning_variables: Vec<Option<VariableId>>,
    /// The symbols of all position variables.
    pub position_symbols: ValueSet,
    cell_count: usize,
    /// The slots that `encode` inspects individually: those with an owning variable, and the cells whose default
    /// value is a position symbol.
    explicit_slots: Vec<Slot>,
    /// All other slots. Each holds its default value unless a position variable covers it.
    default_ranges: Vec<Range<Slot>>,
}

impl StateCodec {
    /// Creates a codec with one variable for each slot whose domain has several values.
    pub fn from_slot_domains(domains: &[ValueSet], cell_count: usize) -> Self {
        Self::new(domains, Vec::new(), Vec::new(), cell_count)
    }

    /// Creates a compact codec from the domains, and from either the block systems or the position invariants.
    pub fn from_grounded_rules(grounded_rules: &GroundedRules, start: &[u32], schema: &StateSchema) -> Self {
        let cell_count = schema.cell_count();
        let blocks = find_block_systems(&grounded_rules.actions, start);
        let block_codec = Self::new(&grounded_rules.domains, blocks, Vec::new(), cell_count);
        let position_encodings = build_position_encodings(grounded_rules, schema);
        if position_encodings.is_empty() {
            return block_codec;
        }
        let position_codec = Self::new(&grounded_rules.domains, Vec::new(), position_encodings, cell_count);
        if position_codec.layout.bit_count() * 100 < block_codec.layout.bit_count() * MAX_POSITION_ENCODING_PERCENT {
            position_codec
        } else {
            block_codec
        }
    }

    fn new(
        domains: &[ValueSet],
        blocks: Vec<BlockSystem>,
        position_encodings: Vec<VariableEncoding>,
        cell_count: usize,
    ) -> Self {
        let mut position_symbols = ValueSet::default();
        for encoding in &position_encodings {
            if let VariableEncoding::Position { symbols, .. } = encoding {
                position_symbols = &position_symbols | symbols;
            }
        }

        let block_slots: ValueSet = blocks.iter().flat_map(|block| &block.slots).map(|&slot| slot as u32).collect();
        let mut encodings: Vec<_> = blocks.into_iter().map(VariableEncoding::Block).collect();
        let mut default_state = Vec::with_capacity(domains.len());
        for (slot, domain) in domains.iter().enumerate() {
            let value_indices = if slot < cell_count { domain - &position_symbols } else { domain.clone() };
            default_state.push(value_indices.first().or(domain.first()).unwrap_or(0));
            if value_indices.len() > 1 && !block_slots.contains(slot as u32) {
                encodings.push(VariableEncoding::Slot { slot, value_indices });
            }
        }

        let mut owning_variables = vec![None; domains.len()];
        for (variable, encoding) in encodings.iter().enumerate() {
            for (slot, value_index) in encoding.get_assignments(0) {
                owning_variables[slot] = Some(variable);
                default_state[slot] = value_index;
            }
        }
        encodings.extend(position_encodings);

        let mut explicit_slots = Vec::new();
        let mut default_ranges: Vec<Range<Slot>> = Vec::new();
        for slot in 0..domains.len() {
            if owning_variables[slot].is_some() || (slot < cell_count && position_symbols.contains(default_state[slot]))
            {
                explicit_slots.push(slot);
            } else if let Some(range) = default_ranges.last_mut()
                && range.end == slot
                && range.len() < MAX_DEFAULT_RANGE_LEN
            {
                range.end += 1;
            } else {
                default_ranges.push(slot..slot + 1);
            }
        }

        Self {
            layout: StateLayout::new(encodings.iter().map(VariableEncoding::len)),
            encodings,
            default_state,
            owning_variables,
            position_symbols,
            cell_count,
            explicit_slots,
            default_ranges,
        }
    }

    /// Packs `state` into `packed_state`. Returns `None` if the codec cannot represent `state`.
    pub fn encode(&self, state: &[u32], packed_state: &mut [u64]) -> Option<()> {
        packed_state.fill(0);
        let mut position_assignments = SlotAssignments::new();
        for range in &self.default_ranges {
            if state[range.clone()] == self.default_state[range.clone()] {
                continue;
            }
            for slot in range.clone().filter(|&slot| state[slot] != self.default_state[slot]) {
                if !self.is_position_symbol(slot, state[slot]) {
                    return None;
                }
                position_assignments.push((slot, state[slot]));
            }
        }
        for &slot in &self.explicit_slots {
            let value_index = state[slot];
            if self.is_position_symbol(slot, value_index) {
                position_assignments.push((slot, value_index));
            } else if let Some(variable) = self.owning_variables[slot] {
                let bit_field = self.layout.variables[variable].bit_field;
                match &self.encodings[variable] {
                    VariableEncoding::Slot { value_indices, .. } => {
                        bit_field.set(packed_state, value_indices.rank(value_index)?);
                    }
                    // A block is encoded once, at its first slot.
                    VariableEncoding::Block(block) if block.slots[0] == slot => {
                        let block_values: SmallVec<u32, 4> = block.slots.iter().map(|&slot| state[slot]).collect();
                        bit_field.set(packed_state, block.values.get_index_of(&block_values)? as u32);
                    }
                    _ => {}
                }
            } else if value_index != self.default_state[slot] {
                return None;
            }
        }
        position_assignments.sort_unstable();
        for (variable, encoding) in self.layout.variables.iter().zip(&self.encodings).rev() {
            let VariableEncoding::Position { symbols, placements } = encoding else { break };
            let placement: SlotAssignments =
                position_assignments.iter().copied().filter(|&(_, symbol)| symbols.contains(symbol)).collect();
            variable.bit_field.set(packed_state, placements.get_index_of(&placement)? as u32);
        }
        Some(())
    }

    /// Returns whether a position variable stores the fact that `slot` holds `value_index`.
    #[inline]
    fn is_position_symbol(&self, slot: Slot, value_index: u32) -> bool {
        slot < self.cell_count && self.position_symbols.contains(value_index)
    }

    /// Unpacks `packed_state` into `state`, reusing its allocation.
    pub fn decode(&self, packed_state: &[u64], state: &mut State) {
        state.clone_from(&self.default_state);
        for (variable, encoding) in self.layout.variables.iter().zip(&self.encodings) {
            let value = variable.bit_field.get(packed_state);
            if let VariableEncoding::Slot { slot, value_indices } = encoding {
                state[*slot] = value_indices.select(value);
            } else {
                for (slot, value_index) in encoding.get_assignments(value) {
                    state[slot] = value_index;
                }
            }
        }
    }

    /// Unpacks `packed_state` into a new state.
    pub fn unpack_state(&self, packed_state: &[u64]) -> State {
        let mut state = Vec::new();
        self.decode(packed_state, &mut state);
        state
    }
}

/// Returns an encoding for each position invariant that can be a variable: it has several placements, and neither its
/// symbols nor any symbol `alike` to them can occur in a cell that takes part in a copy or lookup effect.
fn build_position_encodings(grounded_rules: &GroundedRules, schema: &StateSchema) -> Vec<VariableEncoding> {
    let mut copied_symbols = ValueSet::default();
    for (target, effect) in grounded_rules.actions.iter().flat_map(|action| &action.effects) {
        let Some(source) = effect.source_slot() else { continue };
        for slot in [*target, source] {
            if slot < schema.cell_count() {
                copied_symbols = &copied_symbols | &grounded_rules.domains[slot];
            }
        }
    }
    let may_be_copied = |symbol: u32| match schema.alphabet.find_alike_group(symbol) {
        Some(group) => group.iter().any(|&member| copied_symbols.contains(member)),
        None => copied_symbols.contains(symbol),
    };
    grounded_rules
        .position_invariants
        .iter()
        .filter(|invariant| !invariant.symbols.iter().any(may_be_copied))
        .map(|invariant| build_position_encoding(invariant, &grounded_rules.domains))
        .filter(|encoding| encoding.len() > 1)
        .collect()
}

/// Returns an encoding with one value for each pair of a placement and a symbol of `invariant` that `domains` allow.
fn build_position_encoding(invariant: &PositionInvariant, domains: &[ValueSet]) -> VariableEncoding {
    let mut placements = IndexSet::default();
    for cells in &invariant.placements {
        for symbol in invariant.symbols.iter() {
            if cells.iter().all(|&cell| domains[cell as Slot].contains(symbol)) {
                placements.insert(cells.iter().map(|&cell| (cell as Slot, symbol)).collect());
            }
        }
    }
    VariableEncoding::Position { symbols: invariant.symbols.clone(), placements }
}
