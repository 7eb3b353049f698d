//! The execution context of the interpreter: the current state, locals, fuel and checkpoints.

use super::memo::ComprehensionCache;
use super::move_names::MoveNameTable;
use super::trail::Trail;
use crate::base::cost::Cost;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::input_limits;
use crate::base::monitor::ResourceMonitor;
use crate::base::text::truncate;
use crate::lang::hir::LocalId;
use crate::lang::instance::Instance;
use crate::lang::schema::{Slot, State, StateSchema};
use crate::lang::value::{Cell, Value};

/// The cost of a move whose rule executes no `cost` statement.
pub const DEFAULT_MOVE_COST: Cost = 1;

/// The steps charged for each item of a new list. This keeps the memory of one rule execution well below a gigabyte.
pub(super) const STEPS_PER_LIST_ITEM: usize = 4;

/// The number of cells that a scan of the board covers in one step.
pub(super) const CELLS_SCANNED_PER_STEP: usize = 16;

/// The number of steps between two checks of the resource limits.
const POLL_INTERVAL: i64 = 1 << 16;

/// The base-2 logarithm of the factor by which `has_reduced_fuel_limit` divides the step limit.
const REDUCED_FUEL_SHIFT: u8 = 5;

pub struct Interpreter<'a> {
    pub(super) schema: &'a StateSchema,
    /// The cells of the start before `setup`, which `start[p]` reads.
    pub(super) raw_start_cells: &'a [u32],
    pub(super) state: State,
    pub(super) trail: Trail,
    /// The value of each local, indexed by [`LocalId`].
    pub(super) locals: Vec<Value>,
    pub(super) cost: Cost,
    /// The steps of the current rule or expression.
    pub(super) step_count: u64,
    /// The complete bindings of `choose` statements in the current state, summed over all rules.
    pub(super) choice_count: u64,
    pub(super) move_names: MoveNameTable,
    pub(super) comprehension_cache: ComprehensionCache,
    /// If `Some`, records the symbol and the offset of each `slide` whose symbol is on the board.
    pub slide_log: Option<Vec<(u32, (i64, i64))>>,
    /// The largest iteration count of any `while` loop executed so far.
    pub max_loop_iterations: usize,
    /// The steps of all executions before the current one.
    pub total_step_count: u64,
    /// Whether the step limit is lowered, so that an expensive rule fails early while states are only sampled.
    pub has_reduced_fuel_limit: bool,
    monitor: &'a ResourceMonitor<'a>,
    /// Counts down across evaluations, so that a series of short ones also polls `monitor`.
    steps_until_poll: i64,
}

/// The position to which the interpreter backtracks before it tries another alternative.
pub(super) struct Checkpoint {
    trail_len: usize,
    cost: Cost,
    locals: Vec<(LocalId, Value)>,
}

impl<'a> Interpreter<'a> {
    /// Once a limit of `monitor` is exceeded, evaluation fails with an error whose `get_limit` returns that limit.
    pub fn new(instance: &'a Instance, monitor: &'a ResourceMonitor<'a>) -> Self {
        Self::from_schema(instance.schema(), &instance.raw_start_cells, monitor)
    }

    /// Creates an interpreter without an instance. `start[p]` reads `raw_start_cells`.
    pub fn from_schema(schema: &'a StateSchema, raw_start_cells: &'a [u32], monitor: &'a ResourceMonitor<'a>) -> Self {
        Self {
            schema,
            raw_start_cells,
            state: Vec::new(),
            trail: Trail::default(),
            locals: Vec::new(),
            cost: DEFAULT_MOVE_COST,
            step_count: 0,
            choice_count: 0,
            move_names: MoveNameTable::default(),
            comprehension_cache: ComprehensionCache::default(),
            slide_log: None,
            max_loop_iterations: 0,
            total_step_count: 0,
            has_reduced_fuel_limit: false,
            monitor,
            steps_until_poll: POLL_INTERVAL,
        }
    }

    /// Returns the current state, including the writes of the rule that is executing.
    pub fn state(&self) -> &[u32] {
        &self.state
    }

    /// Returns the cost of the move that is executing.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// Makes `state` the current state, and resets the trail and the per-state counters.
    pub(super) fn load_state(&mut self, state: &[u32]) {
        self.state.clear();
        self.state.extend_from_slice(state);
        self.trail.clear();
        self.flush_step_count();
        self.choice_count = 0;
    }

    /// Adds `step_count` to `total_step_count` and resets it.
    #[inline]
    pub(super) fn flush_step_count(&mut self) {
        self.total_step_count += std::mem::take(&mut self.step_count);
    }

    /// Adds a note that shows `state` to `error`, unless `state` is empty, as it is during constant evaluation.
    pub(super) fn add_state_note(&self, error: Diagnostic, state: &[u32]) -> Diagnostic {
        if state.is_empty() {
            return error;
        }
        error.with_note(format!("in the state {}", truncate(&self.schema.format_state(state))))
    }

    /// Charges `step_count` steps. Fails if the step limit of the rule or a resource limit is exceeded.
    #[inline]
    pub(super) fn consume_fuel(&mut self, step_count: usize) -> Result<()> {
        self.step_count += step_count as u64;
        self.steps_until_poll -= step_count as i64;
        if self.steps_until_poll < 0 {
            self.poll_limits()?;
        }
        let scaled_step_count = self.step_count << (REDUCED_FUEL_SHIFT * u8::from(self.has_reduced_fuel_limit));
        input_limits::MAX_RULE_STEPS
            .check_value(scaled_step_count)
            .map_err(|error| error.with_help("a loop may never end"))
    }

    #[cold]
    fn poll_limits(&mut self) -> Result<()> {
        self.monitor.poll_evaluation()?;
        self.steps_until_poll = POLL_INTERVAL;
        Ok(())
    }

    /// Charges for each item of `value` if it is a list, and returns `value`.
    #[inline]
    pub(super) fn charge_allocation(&mut self, value: Value) -> Result<Value> {
        if let Value::List(list) = &value {
            self.consume_fuel(STEPS_PER_LIST_ITEM * list.items.len())?;
        }
        Ok(value)
    }

    #[inline]
    pub(super) fn bind_local(&mut self, local: LocalId, value: Value) {
        if local >= self.locals.len() {
            self.locals.resize(local + 1, Value::None);
        }
        self.locals[local] = value;
    }

    #[inline]
    pub(super) fn read_slot(&self, slot: Slot) -> Value {
        self.schema.get_domain(slot).get_value(self.state[slot])
    }

    #[inline]
    pub(super) fn write_slot(&mut self, slot: Slot, value_index: u32) {
        self.trail.write_slot(&mut self.state, slot, value_index);
    }

    /// Returns the cells that hold one of `symbols`, in ascending order.
    pub(super) fn find_cells_with_symbols(&self, symbols: &[u32]) -> impl Iterator<Item = Cell> {
        // `contains` is vectorized, so testing each full chunk first skips most of a large board quickly.
        const CHUNK_LEN: usize = 128;
        let chunks = self.state[..self.schema.cell_count()].chunks(CHUNK_LEN).zip((0..).step_by(CHUNK_LEN));
        chunks
            .filter(|(chunk, _)| chunk.len() < CHUNK_LEN || symbols.iter().any(|symbol| chunk.contains(symbol)))
            .flat_map(|(chunk, first_cell)| chunk.iter().zip(first_cell..))
            .filter_map(|(actual, cell)| symbols.iter().any(|symbol| symbol == actual).then_some(cell))
    }

    /// Saves the state, the cost and the values of those `locals` that are allocated.
    pub(super) fn create_checkpoint(&mut self, locals: &[LocalId]) -> Checkpoint {
        let locals = locals.iter().filter_map(|&local| Some((local, self.locals.get(local)?.clone()))).collect();
        Checkpoint { trail_len: self.trail.create_checkpoint(), cost: self.cost, locals }
    }

    pub(super) fn restore_checkpoint(&mut self, checkpoint: &Checkpoint) {
        self.trail.rollback(&mut self.state, checkpoint.trail_len);
        self.cost = checkpoint.cost;
        for (local, value) in &checkpoint.locals {
            self.locals[*local] = value.clone();
        }
    }
}
