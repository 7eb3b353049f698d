//! Generates a program from a circuit.
//!
//! Dead gates are eliminated, each wire gets the narrowest lane type that holds its range, and a register is reused
//! after the last read of its wire, so that the register files stay in the L1 cache.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::builder::Circuit;
use super::gates::{Gate, Wire};
use super::program::{GuardedOutput, LaneType, PerLaneType, Program, Register, ScalarInstruction, VectorInstruction};
use super::vector::ShuffleTable;

impl Program {
    /// Compiles the gates of `circuit` on which `outputs` depend.
    pub fn new(circuit: &Circuit, outputs: &[GuardedOutput<Wire>]) -> Self {
        let mut generator = CodeGenerator::new(circuit);
        let mut schedule = Vec::new();
        for output in outputs {
            if output.guard != Wire::FALSE {
                schedule.push(generator.schedule_output(output));
            }
        }
        generator.generate_vector_code(&schedule);
        generator.generate_scalar_code(&schedule);
        generator.program
    }
}

/// An output and the wires that it is the first to need. Computing them just before it keeps live ranges short.
struct ScheduledOutput<'a> {
    output: &'a GuardedOutput<Wire>,
    /// In topological order.
    wires: Vec<Wire>,
}

struct CodeGenerator<'a> {
    circuit: &'a Circuit,
    program: Program,
    /// For each wire, the number of reads for which no vector code has been generated yet.
    remaining_use_counts: Vec<u32>,
    /// The registers that hold each live wire.
    live_registers: HashMap<Wire, PerLaneType<Option<u32>>>,
    free_registers: PerLaneType<Vec<u32>>,
    /// Maps the identifier of a table in `circuit` to its index in `program`.
    table_indices: HashMap<u32, u32>,
}

impl<'a> CodeGenerator<'a> {
    fn new(circuit: &'a Circuit) -> Self {
        Self {
            circuit,
            program: Program::default(),
            remaining_use_counts: vec![0; circuit.len()],
            live_registers: HashMap::default(),
            free_registers: Default::default(),
            table_indices: HashMap::default(),
        }
    }

    /// Collects the dependencies of `output` that are not scheduled yet, and counts their uses.
    fn schedule_output<'b>(&mut self, output: &'b GuardedOutput<Wire>) -> ScheduledOutput<'b> {
        let mut stack: Vec<Wire> = output.iter_operands().collect();
        let mut wires = Vec::new();
        while let Some(wire) = stack.pop() {
            self.remaining_use_counts[wire.index()] += 1;
            if self.remaining_use_counts[wire.index()] == 1 {
                wires.push(wire);
                stack.extend(self.circuit.get_gate(wire).iter_inputs());
            }
        }
        wires.sort_unstable();
        ScheduledOutput { output, wires }
    }

    fn generate_vector_code(&mut self, schedule: &[ScheduledOutput]) {
        for ScheduledOutput { output, wires } in schedule {
            for &wire in wires {
                self.generate_vector_instruction(wire);
            }
            let vector_output = output.map_operands(|wire| self.materialize_wire(wire, self.get_lane_type(wire)));
            let output_index = self.program.vector_outputs.len() as u32;
            self.program.vector_instructions.push(VectorInstruction::Emit { output: output_index });
            self.program.vector_outputs.push(vector_output);
            for wire in output.iter_operands() {
                self.release_use(wire);
            }
        }
    }

    /// Generates the code that computes `wire`. Its inputs are released last, so the target never aliases an input.
    fn generate_vector_instruction(&mut self, wire: Wire) {
        let gate = self.circuit.get_gate(wire);
        let result_type = self.get_lane_type(wire);
        let common_type = gate.iter_inputs().map(|input| self.get_lane_type(input)).fold(result_type, LaneType::max);
        let instruction = match gate {
            Gate::Constant(_) => return,
            Gate::Slot(slot) => unreachable!("slot {slot} is read outside grounding"),
            Gate::LoadBits(bit_field) => {
                VectorInstruction::LoadBits { target: self.allocate_register(wire, result_type), bit_field }
            }
            Gate::HashLookup(key, table_id) => {
                let key = self.materialize_wire(key, LaneType::I64).index;
                let table = self.intern_table(table_id);
                VectorInstruction::HashLookup { target: self.allocate_register(wire, result_type), key, table }
            }
            Gate::Lookup(index, table_id) if common_type != LaneType::I8 => {
                let index = self.materialize_wire(index, LaneType::I32).index;
                let table = self.intern_table(table_id);
                VectorInstruction::Gather { target: self.allocate_register(wire, result_type), index, table }
            }
            Gate::Lookup(_, table_id) => {
                let (target, inputs) = self.allocate_operands(wire, common_type);
                VectorInstruction::Shuffle {
                    target: target.index,
                    index: inputs[0],
                    table: self.intern_table(table_id),
                }
            }
            Gate::ExtractBits(_, shift, width) => {
                debug_assert_eq!(common_type, LaneType::I8);
                let (target, inputs) = self.allocate_operands(wire, common_type);
                VectorInstruction::ExtractBits { target, source: inputs[0], shift, width }
            }
            Gate::Binary(op, ..) => {
                let (target, inputs) = self.allocate_operands(wire, common_type);
                VectorInstruction::Binary { target, op, left: inputs[0], right: inputs[1] }
            }
            Gate::Select(..) => {
                let (target, inputs) = self.allocate_operands(wire, common_type);
                VectorInstruction::Select { target, condition: inputs[0], if_true: inputs[1], if_false: inputs[2] }
            }
        };
        self.program.vector_instructions.push(instruction);
        for input in gate.iter_inputs() {
            self.release_use(input);
        }
    }

    /// Returns the narrowest lane type that holds every value of `wire`.
    fn get_lane_type(&self, wire: Wire) -> LaneType {
        let (min, max) = self.circuit.get_range(wire);
        let max_magnitude = min.saturating_neg().max(max);
        if max_magnitude <= i8::MAX.into() {
            LaneType::I8
        } else if max_magnitude <= i32::MAX.into() {
            LaneType::I32
        } else {
            LaneType::I64
        }
    }

    /// Returns a target register for `wire` and the register indices of the inputs of its gate, all of `lane_type`.
    fn allocate_operands(&mut self, wire: Wire, lane_type: LaneType) -> (Register, SmallVec<u32, 3>) {
        let gate = self.circuit.get_gate(wire);
        let inputs = gate.iter_inputs().map(|input| self.materialize_wire(input, lane_type).index).collect();
        (self.allocate_register(wire, lane_type), inputs)
    }

    /// Assigns a register to `wire`, reusing a free one if possible.
    fn allocate_register(&mut self, wire: Wire, lane_type: LaneType) -> Register {
        match self.free_registers[lane_type as usize].pop() {
            Some(index) => self.bind_register(wire, Register { lane_type, index }),
            None => self.allocate_new_register(wire, lane_type),
        }
    }

    /// Assigns to `wire` a register that no earlier instruction writes.
    fn allocate_new_register(&mut self, wire: Wire, lane_type: LaneType) -> Register {
        let index = self.program.register_counts[lane_type as usize];
        self.program.register_counts[lane_type as usize] += 1;
        self.bind_register(wire, Register { lane_type, index })
    }

    fn bind_register(&mut self, wire: Wire, register: Register) -> Register {
        self.live_registers.entry(wire).or_default()[register.lane_type as usize] = Some(register.index);
        register
    }

    /// Returns a register of `lane_type` that holds `wire`. Adds a constant or a cast if there is none yet.
    fn materialize_wire(&mut self, wire: Wire, lane_type: LaneType) -> Register {
        let live_indices = self.live_registers.get(&wire).copied().unwrap_or_default();
        if let Some(index) = live_indices[lane_type as usize] {
            return Register { lane_type, index };
        }
        if let Some(value) = self.circuit.get_constant(wire) {
            let register = self.allocate_new_register(wire, lane_type);
            self.program.vector_constants.push((register, value));
            return register;
        }
        let source = LaneType::ALL
            .into_iter()
            .find_map(|lane_type| Some(Register { lane_type, index: live_indices[lane_type as usize]? }))
            .expect("a wire is computed before it is read");
        let target = self.allocate_register(wire, lane_type);
        self.program.vector_instructions.push(VectorInstruction::Cast { target, source });
        target
    }

    /// Records one read of `wire`. After the last read, frees its registers unless it is a constant.
    fn release_use(&mut self, wire: Wire) {
        self.remaining_use_counts[wire.index()] -= 1;
        if self.remaining_use_counts[wire.index()] > 0 || self.circuit.get_constant(wire).is_some() {
            return;
        }
        let live_indices = self.live_registers.remove(&wire).unwrap_or_default();
        for (free_list, index) in self.free_registers.iter_mut().zip(live_indices) {
            if let Some(index) = index {
                free_list.push(index);
            }
        }
    }

    /// Returns the index in the program of the circuit's table `table_id`, adding the table on first use.
    fn intern_table(&mut self, table_id: u32) -> u32 {
        *self.table_indices.entry(table_id).or_insert_with(|| {
            let table = self.circuit.get_table(table_id);
            self.program.tables.push(table.clone());
            self.program.shuffle_tables.push(ShuffleTable::new(table));
            self.program.tables.len() as u32 - 1
        })
    }

    /// Must run after `generate_vector_code`, which interns the tables.
    fn generate_scalar_code(&mut self, schedule: &[ScheduledOutput]) {
        let circuit = self.circuit;
        let (constant_wires, computed_wires): (Vec<Wire>, Vec<Wire>) =
            schedule.iter().flat_map(|entry| &entry.wires).partition(|&&wire| circuit.get_constant(wire).is_some());
        let mut registers = vec![0; circuit.len()];
        for (register, wire) in (0..).zip(constant_wires.iter().chain(&computed_wires)) {
            registers[wire.index()] = register;
        }
        let get_register = |wire: Wire| registers[wire.index()];
        let lower_gate = |&wire: &Wire| match circuit.get_gate(wire) {
            gate @ (Gate::Constant(_) | Gate::Slot(_)) => unreachable!("{gate:?} has no instruction"),
            Gate::LoadBits(bit_field) => ScalarInstruction::LoadBits { bit_field },
            Gate::ExtractBits(source, shift, width) => {
                ScalarInstruction::ExtractBits { source: get_register(source), shift, width }
            }
            Gate::Binary(op, left, right) => {
                ScalarInstruction::Binary { op, left: get_register(left), right: get_register(right) }
            }
            Gate::Select(condition, if_true, if_false) => ScalarInstruction::Select {
                condition: get_register(condition),
                if_true: get_register(if_true),
                if_false: get_register(if_false),
            },
            Gate::Lookup(index, table_id) => {
                ScalarInstruction::Lookup { index: get_register(index), table: self.table_indices[&table_id] }
            }
            Gate::HashLookup(key, table_id) => {
                ScalarInstruction::HashLookup { key: get_register(key), table: self.table_indices[&table_id] }
            }
        };
        self.program.scalar_instructions = computed_wires.iter().map(lower_gate).collect();
        self.program.scalar_constants = constant_wires.iter().filter_map(|&wire| circuit.get_constant(wire)).collect();
        self.program.scalar_outputs = schedule.iter().map(|entry| entry.output.map_operands(get_register)).collect();
    }
}
