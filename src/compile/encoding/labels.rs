//! Labels the facts of a packed state by their contents, so that counting invariants can relate different variables.

use indexmap::IndexMap;

use super::codec::{SlotAssignments, StateCodec};
use crate::lang::schema::{Slot, StateSchema};
use crate::task::analysis::ranking::MAX_COUNTED_DOMAIN_SIZE;

/// The contents of some slots, independent of their position and order.
#[derive(PartialEq, Eq, Hash)]
struct Label {
    /// The first slot of the declared variable that contains the slots, or `None` for cells.
    variable_slot: Option<Slot>,
    /// Sorted. An `alike` symbol is replaced with the first member of its group.
    value_indices: Vec<u32>,
}

/// Maps each label to its display name. The index of an entry identifies the label.
type LabelNames = IndexMap<Label, String, foldhash::fast::RandomState>;

impl StateCodec {
    /// Returns the label index of each value of each variable, and the name of each label. Facts with the same contents
    /// have the same label. The list is empty for a position variable and for a variable with a large domain.
    pub fn compute_labels(&self, schema: &StateSchema) -> (Vec<Vec<Option<u32>>>, Vec<String>) {
        let mut names = LabelNames::default();
        let mut labels = Vec::with_capacity(self.encodings.len());
        for encoding in &self.encodings {
            let mut variable_labels = Vec::new();
            if !encoding.is_position() && encoding.len() <= MAX_COUNTED_DOMAIN_SIZE as u64 {
                for value in 0..encoding.len() as u32 {
                    variable_labels.push(Some(intern_label(&mut names, &encoding.get_assignments(value), schema)));
                }
            }
            labels.push(variable_labels);
        }
        (labels, names.into_values().collect())
    }
}

/// Returns the index in `names` of the label of `assignments`, which must not be empty.
fn intern_label(names: &mut LabelNames, assignments: &SlotAssignments, schema: &StateSchema) -> u32 {
    let (first_slot, _) = assignments[0];
    let declared_variable = schema.find_variable(first_slot);
    let normalize_value = |value_index: u32| match schema.alphabet.find_alike_group(value_index) {
        Some(group) if declared_variable.is_none() => group[0],
        _ => value_index,
    };
    let mut value_indices: Vec<u32> =
        assignments.iter().map(|&(_, value_index)| normalize_value(value_index)).collect();
    value_indices.sort_unstable();

    let contents: String = value_indices
        .iter()
        .map(|&value_index| schema.format_value(&schema.get_domain(first_slot).get_value(value_index)))
        .collect();
    let name = match declared_variable {
        Some(variable) => format!("{}={contents}", variable.name),
        None => contents,
    };
    let label = Label { variable_slot: declared_variable.map(|variable| variable.first_slot), value_indices };
    names.insert_full(label, name).0 as u32
}
