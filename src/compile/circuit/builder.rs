//! Builds a circuit, with hash consing, constant folding and range analysis.
//!
//! Each wire has a value range that holds for every input, so no gate overflows and no lookup is out of bounds.

use std::sync::Arc;

use indexmap::IndexSet;

use super::gates::{Gate, Op, Wire};
use super::int_table::find_bucket;
use super::value_range::ValueRange;
use crate::base::value_set::ValueSet;

/// The number of table entries that a single byte shuffle can address.
const SHUFFLE_ENTRY_COUNT: i64 = 16;

/// Identifies a hash table that was added to a circuit, so that many gates can share it.
#[derive(Clone, Copy)]
pub struct HashTableId(u32);

/// A directed acyclic graph of gates. Equal gates and equal tables are stored once.
pub struct Circuit {
    gates: IndexSet<Gate, foldhash::fast::RandomState>,
    /// The value range of each gate.
    ranges: Vec<ValueRange>,
    tables: IndexSet<Arc<[i64]>, foldhash::fast::RandomState>,
}

impl Default for Circuit {
    /// Returns a circuit that has only [`Wire::FALSE`] and [`Wire::TRUE`].
    fn default() -> Self {
        Self {
            gates: [0, 1].map(Gate::Constant).into_iter().collect(),
            ranges: [0, 1].map(ValueRange::singleton).into(),
            tables: IndexSet::default(),
        }
    }
}

impl Circuit {
    /// Returns the number of gates.
    pub fn len(&self) -> usize {
        self.gates.len()
    }

    #[inline]
    pub fn get_gate(&self, wire: Wire) -> Gate {
        self.gates[wire.index()]
    }

    pub fn get_table(&self, table_id: u32) -> &Arc<[i64]> {
        &self.tables[table_id as usize]
    }

    /// Returns inclusive lower and upper bounds on the value of `wire`.
    pub fn get_range(&self, wire: Wire) -> (i64, i64) {
        let range = self.ranges[wire.index()];
        (range.min, range.max)
    }

    /// Returns a superset of the values of `wire`, which must be usable as an index.
    pub fn get_possible_values(&self, wire: Wire) -> ValueSet {
        self.ranges[wire.index()].to_value_set()
    }

    #[inline]
    pub fn get_constant(&self, wire: Wire) -> Option<i64> {
        if let Gate::Constant(value) = self.get_gate(wire) { Some(value) } else { None }
    }

    /// Returns the wire of `gate`, adding the gate if it is new. A singleton `range` folds it to a constant.
    fn intern_gate(&mut self, gate: Gate, range: ValueRange) -> Wire {
        let gate = if range.is_singleton() { Gate::Constant(range.min) } else { gate };
        let (index, is_new) = self.gates.insert_full(gate);
        if is_new {
            self.ranges.push(range);
        }
        Wire(index as u32)
    }

    fn intern_table(&mut self, table: Arc<[i64]>) -> u32 {
        self.tables.insert_full(table).0 as u32
    }

    pub fn build_constant(&mut self, value: i64) -> Wire {
        self.intern_gate(Gate::Constant(value), ValueRange::singleton(value))
    }

    /// Adds `gate`. The caller guarantees that its value is always in `values`.
    pub fn build_input(&mut self, gate: Gate, values: &ValueSet) -> Wire {
        self.intern_gate(gate, ValueRange::from_value_set(values))
    }

    /// Builds the logical negation of `condition`, which is represented as `1 xor condition`.
    pub fn build_not(&mut self, condition: Wire) -> Wire {
        match self.get_gate(condition) {
            Gate::Constant(value) => Wire::from_bool(value == 0),
            Gate::Binary(Op::Xor, Wire::TRUE, operand) => operand,
            _ => self.intern_gate(Gate::Binary(Op::Xor, Wire::TRUE, condition), ValueRange::BOOLEAN),
        }
    }

    #[inline]
    pub fn build_and(&mut self, left: Wire, right: Wire) -> Wire {
        self.build_logical(Op::And, Wire::FALSE, left, right)
    }

    #[inline]
    pub fn build_or(&mut self, left: Wire, right: Wire) -> Wire {
        self.build_logical(Op::Or, Wire::TRUE, left, right)
    }

    /// Builds `left and not right`.
    pub fn build_and_not(&mut self, left: Wire, right: Wire) -> Wire {
        let negated_right = self.build_not(right);
        self.build_and(left, negated_right)
    }

    /// Builds the conjunction or disjunction of two conditions. `absorbing` is the absorbing element of `op`.
    #[inline]
    fn build_logical(&mut self, op: Op, absorbing: Wire, left: Wire, right: Wire) -> Wire {
        let first = left.min(right);
        let second = left.max(right);
        if first == absorbing || second == absorbing {
            return absorbing;
        }
        // A Boolean constant that is not absorbing is the identity element.
        if first <= Wire::TRUE || first == second {
            return second;
        }
        // The operands are complements. A negation follows its operand, so only `second` can be the negation.
        if self.get_gate(second) == Gate::Binary(Op::Xor, Wire::TRUE, first) {
            return absorbing;
        }
        self.intern_gate(Gate::Binary(op, first, second), ValueRange::BOOLEAN)
    }

    pub fn build_select(&mut self, condition: Wire, if_true: Wire, if_false: Wire) -> Wire {
        if condition == Wire::TRUE || if_true == if_false {
            return if_true;
        }
        if condition == Wire::FALSE {
            return if_false;
        }
        if if_true == Wire::TRUE && if_false == Wire::FALSE {
            return condition;
        }
        if let Gate::Binary(Op::Xor, Wire::TRUE, operand) = self.get_gate(condition) {
            return self.build_select(operand, if_false, if_true);
        }
        let range = self.ranges[if_true.index()].union(self.ranges[if_false.index()]);
        self.intern_gate(Gate::Select(condition, if_true, if_false), range)
    }

    pub fn build_equal(&mut self, left: Wire, right: Wire) -> Wire {
        if self.ranges[left.index()].is_disjoint(self.ranges[right.index()]) {
            return Wire::FALSE;
        }
        if left == right {
            return Wire::TRUE;
        }
        let first = left.min(right);
        let second = left.max(right);
        match first {
            Wire::TRUE if self.get_range(second) == (0, 1) => second,
            Wire::FALSE if self.get_range(second) == (0, 1) => self.build_not(second),
            _ => self.intern_gate(Gate::Binary(Op::Equal, first, second), ValueRange::BOOLEAN),
        }
    }

    pub fn build_less(&mut self, left: Wire, right: Wire) -> Wire {
        let (left_min, left_max) = self.get_range(left);
        let (right_min, right_max) = self.get_range(right);
        let is_always_less = left_max < right_min;
        let may_be_less = left_min < right_max && left != right;
        self.intern_gate(
            Gate::Binary(Op::Less, left, right),
            ValueRange::new(is_always_less.into(), may_be_less.into()),
        )
    }

    /// Builds `left op right`. Returns `None` if the result may overflow `i64`.
    pub fn build_arithmetic(&mut self, op: Op, left: Wire, right: Wire) -> Option<Wire> {
        // `Wire::FALSE` is 0 and `Wire::TRUE` is 1.
        match op {
            Op::Add | Op::Subtract if right == Wire::FALSE => Some(left),
            Op::Add if left == Wire::FALSE => Some(right),
            Op::Multiply if right == Wire::TRUE => Some(left),
            _ => {
                let range = compute_result_range(op, self.ranges[left.index()], self.ranges[right.index()])?;
                Some(self.intern_gate(Gate::Binary(op, left, right), range))
            }
        }
    }

    /// Clamps `wire` to `min..=max`. The result depends on no gate for a bound that the range of `wire` implies.
    pub fn build_clamp(&mut self, wire: Wire, min: i64, max: i64) -> Wire {
        let (wire_min, wire_max) = self.get_range(wire);
        let mut result = wire;
        for (op, bound, may_exceed_bound) in [(Op::Max, min, wire_min < min), (Op::Min, max, wire_max > max)] {
            let bound = self.build_constant(bound);
            if let Some(clamped) = self.build_arithmetic(op, result, bound)
                && may_exceed_bound
            {
                result = clamped;
            }
        }
        result
    }

    /// Builds the bitwise `And`, `Or` or `Xor` of two non-negative wires.
    pub fn build_bitwise(&mut self, op: Op, left: Wire, right: Wire) -> Wire {
        debug_assert!(matches!(op, Op::And | Op::Or | Op::Xor), "{op:?} is not a bitwise operator");
        if left.min(right) == Wire::FALSE {
            return if op == Op::And { Wire::FALSE } else { left.max(right) };
        }
        let max_operand = self.ranges[left.index()].max.max(self.ranges[right.index()].max);
        let max_result = (max_operand as u64 + 1).next_power_of_two() as i64 - 1;
        self.intern_gate(Gate::Binary(op, left, right), ValueRange::new(0, max_result))
    }

    /// Builds `compute_entry(index)` by tabulating it for every possible value of `index`, which must be non-negative.
    pub fn build_lookup(&mut self, index: Wire, compute_entry: &mut dyn FnMut(u32) -> i64) -> Wire {
        // Compose consecutive lookups, unless that would replace a byte shuffle with a gather.
        if let Gate::Lookup(inner_index, inner_table_id) = self.get_gate(index)
            && (self.ranges[inner_index.index()].max < SHUFFLE_ENTRY_COUNT
                || self.ranges[index.index()].max >= SHUFFLE_ENTRY_COUNT
                || matches!(self.get_gate(inner_index), Gate::Slot(_)))
        {
            let inner_table = self.get_table(inner_table_id).clone();
            return self.build_lookup(inner_index, &mut |value| compute_entry(inner_table[value as usize] as u32));
        }
        let index_values = self.get_possible_values(index);
        let entries: Vec<(u32, i64)> = index_values.iter().map(|value| (value, compute_entry(value))).collect();
        let range = ValueRange::from_values(entries.iter().map(|&(_, entry)| entry));
        if range.is_singleton() {
            return self.build_constant(range.min);
        }
        if entries.iter().all(|&(value, entry)| entry == i64::from(value)) {
            return index;
        }
        let mut table = vec![range.min; index_values.end() as usize];
        for (value, entry) in entries {
            table[value as usize] = entry;
        }
        let table_id = self.intern_table(table.into());
        self.intern_gate(Gate::Lookup(index, table_id), range)
    }

    /// Adds a `table` that `build_hash_table` returned.
    pub fn add_table(&mut self, table: Arc<[i64]>) -> HashTableId {
        HashTableId(self.intern_table(table))
    }

    /// Builds the 1-based bucket of `key` in a hash table, which is 0 if `key` is absent.
    pub fn build_hash_lookup(&mut self, key: Wire, HashTableId(table_id): HashTableId) -> Wire {
        let table = self.get_table(table_id);
        match self.get_constant(key) {
            Some(key) => self.build_constant(find_bucket(table, key)),
            None => self.intern_gate(Gate::HashLookup(key, table_id), ValueRange::new(0, table.len() as i64)),
        }
    }

    /// Builds the condition that `index`, which must be non-negative, is in `members`.
    pub fn build_membership_test(&mut self, index: Wire, members: &ValueSet) -> Wire {
        let index_values = self.get_possible_values(index);
        let accepted = &index_values & members;
        let rejected = &index_values - members;
        if accepted.is_empty() || rejected.is_empty() {
            return Wire::from_bool(rejected.is_empty());
        }
        match (accepted.as_singleton(), rejected.as_singleton()) {
            // If `index` is a lookup, a second lookup is better than a comparison because the two can be composed.
            (Some(value), _) if !matches!(self.get_gate(index), Gate::Lookup(..)) => {
                let value = self.build_constant(value.into());
                self.build_equal(index, value)
            }
            (None, Some(_)) => {
                let is_rejected = self.build_membership_test(index, &rejected);
                self.build_not(is_rejected)
            }
            _ => self.build_lookup(index, &mut |value| accepted.contains(value).into()),
        }
    }
}

/// Evaluates the arithmetic operator `op` on intervals. Returns `None` if the result may overflow `i64`.
fn compute_result_range(op: Op, left: ValueRange, right: ValueRange) -> Option<ValueRange> {
    let (min, max) = match op {
        Op::Add => (left.min.checked_add(right.min)?, left.max.checked_add(right.max)?),
        Op::Subtract => (left.min.checked_sub(right.max)?, left.max.checked_sub(right.min)?),
        Op::Min => (left.min.min(right.min), left.max.min(right.max)),
        Op::Max => (left.min.max(right.min), left.max.max(right.max)),
        Op::Divide if right.min <= 0 => {
            let max_magnitude = left.min.checked_abs()?.max(left.max.checked_abs()?);
            (-max_magnitude, max_magnitude)
        }
        // Multiplication, and division by a positive divisor, are monotonic in each operand, so the extremes are at
        // the corners.
        _ => {
            let corners = [(left.min, right.min), (left.min, right.max), (left.max, right.min), (left.max, right.max)];
            if op != Op::Divide && corners.iter().any(|&(left, right)| left.checked_mul(right).is_none()) {
                return None;
            }
            let results = ValueRange::from_values(corners.map(|(left, right)| op.apply(left, right)));
            (results.min, results.max)
        }
    };
    Some(ValueRange::new(min, max))
}
