//! Finds symmetries: permutations of the cells, possibly with a renaming of symbols, that preserve actions and goals.
//!
//! A symmetry is represented as an action that assigns each variable from a distinct source. Candidates come from the
//! geometry of the board or from the automorphisms of the moves. Each is verified on the grounded actions, so a wrong
//! candidate cannot cause a wrong answer.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::encoding::codec::{SlotAssignments, StateCodec};
use super::problem::SearchProblem;
use crate::base::permutation::Permutation;
use crate::lang::schema::{Slot, StateSchema};
use crate::task::action::{Action, EffectValue};
use crate::task::analysis::automorphisms::find_automorphisms;
use crate::task::analysis::symmetry::{is_symmetry, map_fact};

/// The number of rotations and reflections of a square.
const DIHEDRAL_GROUP_ORDER: u8 = 8;
/// Value swaps are tried only for arrays with at most this many values per element.
const MAX_SWAP_DOMAIN_SIZE: u64 = 8;
/// Limits on the input of the automorphism search.
const MAX_AUTOMORPHISM_ACTION_COUNT: usize = 128;
const MAX_AUTOMORPHISM_CELL_COUNT: usize = 256;
/// No symmetry is verified if the sum of the domain sizes exceeds this.
const MAX_FACT_COUNT: u64 = 1 << 12;

/// The image of each symbol. A symbol without an entry is fixed.
type SymbolMap = HashMap<u32, u32>;

impl SearchProblem<'_> {
    /// Returns a group of symmetries that also fix `start`, the unpacked start of this problem: rotations and
    /// reflections of the board, or else a swap of two values of an array. Fewer than two elements mean no symmetry.
    pub fn find_start_symmetries(&self, start: &[u32]) -> Vec<Action> {
        let candidates = list_dihedral_symmetries(self.instance.schema(), |cell, image| start[cell] == start[image]);
        let mut symmetries = Vec::new();
        if candidates.len() > 1 {
            let verified = candidates.iter().filter_map(|cells| self.verify_cell_map(cells, &SymbolMap::default()));
            symmetries = deduplicate_symmetries(verified.filter(|symmetry| self.fixes_start(symmetry)));
        }
        if symmetries.len() <= 1
            && let Some(swap) = self.find_value_swap(start)
        {
            return vec![Action::default(), swap];
        }
        symmetries
    }

    fn fixes_start(&self, symmetry: &Action) -> bool {
        let layout = &self.compiled.codec.layout;
        layout.iter_facts(&self.packed_start).all(|(variable, value)| {
            let (image_variable, image_value) = map_fact(symmetry, variable, value);
            layout.variables[image_variable].bit_field.get(&self.packed_start) == image_value
        })
    }

    /// Finds a symmetry that swaps two values in all elements of an array. It fixes `start`, where neither occurs.
    fn find_value_swap(&self, start: &[u32]) -> Option<Action> {
        if self.compiled.codec.layout.bit_count() < self.monitor.tuning().storage.min_state_bits_for_value_symmetry {
            return None;
        }
        for array in &self.instance.schema().variables {
            if array.len.is_none() || array.domain.len() > MAX_SWAP_DOMAIN_SIZE {
                continue;
            }
            let slots = array.slot_range();
            let unused_values: Vec<_> =
                (0..array.domain.len() as u32).filter(|value| !start[slots.clone()].contains(value)).collect();
            for &[left, right] in unused_values.array_windows() {
                let swap_values = |(slot, value): (Slot, u32)| match value {
                    _ if !slots.contains(&slot) => (slot, value),
                    _ if value == left => (slot, right),
                    _ if value == right => (slot, left),
                    _ => (slot, value),
                };
                if let Some(symmetry) = self.verify_slot_map(swap_values) {
                    return Some(symmetry);
                }
            }
        }
        None
    }

    /// Returns a group of at most `max_order` symmetries that preserve goal distances and the invariant values of the
    /// start. Its first element is the identity.
    pub fn find_goal_symmetries(&self, max_order: usize) -> Vec<Action> {
        let candidates = self.list_goal_candidates(max_order);
        if candidates.len() <= 1 {
            return vec![Action::default()];
        }
        let mut permutations = Vec::new();
        let mut symmetries = Vec::new();
        for cells in candidates {
            let cell_images: Vec<_> = cells.iter().copied().map(Some).collect();
            if let Some(symbols) = self.infer_symbol_map(&cell_images)
                && let Some(symmetry) = self.verify_cell_map(&cells, &symbols)
                && self.preserves_invariant_values(&symmetry)
            {
                permutations.push(cells);
                symmetries.push(symmetry);
            }
        }
        if is_group(&permutations) { deduplicate_symmetries(symmetries) } else { vec![Action::default()] }
    }

    /// Returns the automorphisms of the moves, or else the dihedral symmetries, in ascending order. A group larger than
    /// `max_order` is replaced by the stabilizer of its first cells.
    fn list_goal_candidates(&self, max_order: usize) -> Vec<Permutation> {
        let schema = self.instance.schema();
        let is_feasible = |cell_images: &[Option<usize>]| self.infer_symbol_map(cell_images).is_some();
        let automorphisms = self.list_cell_sources().and_then(|moves| find_automorphisms(&moves, is_feasible));
        let mut candidates = automorphisms.unwrap_or_else(|| list_dihedral_symmetries(schema, |_, _| true));
        candidates.sort_unstable();
        candidates.dedup();
        for cell in 0..schema.cell_count() {
            if candidates.len() <= max_order {
                break;
            }
            candidates.retain(|cells| cells[cell] == cell);
        }
        candidates
    }

    /// Returns the renaming of symbols that restores the goal after each cell moves to its entry in `cell_images`, or
    /// `None` if a symbol would need two images. Cells with an unknown image or a constant value add no entry. The map
    /// is empty unless the rules are grounded and the only goal is a partial state.
    fn infer_symbol_map(&self, cell_images: &[Option<usize>]) -> Option<SymbolMap> {
        let mut symbols = SymbolMap::default();
        if let Some(analysis) = self.compiled.analysis()
            && let [goal] = &self.instance.goals[..]
            && let Some(goal_state) = &goal.partial_state
        {
            for (cell, &image_cell) in cell_images.iter().enumerate() {
                if analysis.grounded_rules.domains[cell].len() > 1
                    && let Some(image_cell) = image_cell
                    && let Some(symbol) = goal_state[cell]
                    && let Some(image_symbol) = goal_state[image_cell]
                    && *symbols.entry(symbol).or_insert(image_symbol) != image_symbol
                {
                    return None;
                }
            }
        }
        Some(symbols)
    }

    /// Returns whether the image of the start under `symmetry` has the invariant values of the start.
    pub fn preserves_invariant_values(&self, symmetry: &Action) -> bool {
        let Some(invariants) = self.compiled.invariants() else { return false };
        let facts = self.compiled.codec.layout.iter_facts(&self.packed_start);
        let images: Vec<_> = facts.clone().map(|(variable, value)| map_fact(symmetry, variable, value)).collect();
        invariants.compute_invariant_values(facts) == invariants.compute_invariant_values(images.into_iter())
    }

    /// Returns the source cell of each cell, for each distinct action. Returns `None` if the task is too large for the
    /// automorphism search, or if an action has a precondition or does not copy each cell from a cell.
    fn list_cell_sources(&self) -> Option<Vec<Vec<usize>>> {
        let actions = &self.compiled.analysis()?.grounded_rules.actions;
        let cell_count = self.instance.schema().cell_count();
        if actions.len() > MAX_AUTOMORPHISM_ACTION_COUNT || cell_count > MAX_AUTOMORPHISM_CELL_COUNT {
            return None;
        }
        let mut moves = Vec::new();
        for action in actions {
            let get_source = |cell: usize| match action.get_effect(cell).unwrap_or(&EffectValue::Copy(cell)) {
                EffectValue::Copy(source) if *source < cell_count && action.preconditions.is_empty() => Some(*source),
                _ => None,
            };
            moves.push((0..cell_count).map(get_source).collect::<Option<Vec<_>>>()?);
        }
        moves.sort_unstable();
        moves.dedup();
        Some(moves)
    }

    /// Returns the action that permutes `cells` and renames `symbols`, if it preserves the actions and the goals.
    fn verify_cell_map(&self, cells: &Permutation, symbols: &SymbolMap) -> Option<Action> {
        self.verify_slot_map(|(slot, value)| match cells.get(slot) {
            Some(&image_cell) => (image_cell, symbols.get(&value).copied().unwrap_or(value)),
            None => (slot, value),
        })
    }

    /// Returns `map_assignment` as an action, if it is a symmetry of the actions and the goals.
    fn verify_slot_map(&self, map_assignment: impl Fn((Slot, u32)) -> (Slot, u32)) -> Option<Action> {
        let task = self.compiled.pure_task()?;
        let goals = self.goal_conditions.as_ref()?;
        let renaming = translate_slot_map(map_assignment, &self.compiled.codec)?;
        let is_verified =
            is_symmetry(&renaming, goals, &task.domains) && is_symmetry(&renaming, &task.actions, &task.domains);
        is_verified.then_some(renaming)
    }
}

/// Returns the rotations and reflections that take every cell to a cell for which `is_compatible(cell, image)` holds.
fn list_dihedral_symmetries(schema: &StateSchema, is_compatible: impl Fn(usize, usize) -> bool) -> Vec<Permutation> {
    let build_permutation = |symmetry_index: u8| {
        let get_image = |cell: usize| {
            let image = schema.geometry.apply_dihedral_symmetry(cell as u32, symmetry_index)? as usize;
            is_compatible(cell, image).then_some(image)
        };
        Some(Permutation::from_images((0..schema.cell_count()).map(get_image).collect::<Option<_>>()?))
    };
    (0..DIHEDRAL_GROUP_ORDER).filter_map(build_permutation).collect()
}

/// A nonempty, finite set of permutations is a group if it is closed under composition.
fn is_group(permutations: &[Permutation]) -> bool {
    !permutations.is_empty()
        && permutations.iter().all(|first| permutations.iter().all(|second| permutations.contains(&first.then(second))))
}

/// Keeps the first occurrence of each symmetry.
fn deduplicate_symmetries(symmetries: impl IntoIterator<Item = Action>) -> Vec<Action> {
    symmetries.into_iter().collect::<IndexSet<_, RandomState>>().into_iter().collect()
}

/// Translates a map of slot assignments into an action on the variables of `codec`. Returns `None` unless it maps the
/// facts of each variable one-to-one onto those of one variable.
fn translate_slot_map(map_assignment: impl Fn((Slot, u32)) -> (Slot, u32), codec: &StateCodec) -> Option<Action> {
    let domains = codec.layout.compute_domains();
    if domains.is_empty() || domains.iter().map(|domain| domain.len()).sum::<u64>() > MAX_FACT_COUNT {
        return None;
    }
    let mut unmatched_facts = HashMap::default();
    for (variable, domain) in domains.iter().enumerate() {
        for value in domain.iter() {
            unmatched_facts.insert(codec.encodings[variable].get_assignments(value), (variable, value));
        }
    }
    let mut effects = Vec::new();
    for (source, domain) in domains.iter().enumerate() {
        let mut image_facts = Vec::new();
        for value in domain.iter() {
            let assignments = codec.encodings[source].get_assignments(value);
            let mut image_assignments: SlotAssignments = assignments.into_iter().map(&map_assignment).collect();
            image_assignments.sort_unstable();
            image_facts.push(unmatched_facts.remove(&image_assignments)?);
        }
        let (target, _) = *image_facts.first()?;
        if domains[target] != *domain || image_facts.iter().any(|&(variable, _)| variable != target) {
            return None;
        }
        effects.push((target, EffectValue::from_fn(source, domain, |value| image_facts[value as usize].1)));
    }
    effects.sort_unstable_by_key(|(target, _)| *target);
    Some(Action { effects, ..Action::default() })
}
