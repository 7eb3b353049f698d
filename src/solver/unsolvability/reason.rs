//! Describes a certificate of unsolvability in the terms of the puzzle.

use crate::base::text::{join_with_and, pluralize, truncate};
use crate::compile::encoding::codec::{StateCodec, VariableEncoding};
use crate::heuristics::unsolvability::certificate::{CosetInvariant, CountMismatch, WeightedSum};
use crate::lang::schema::{Slot, StateSchema};
use crate::lang::value::Value;
use crate::task::action::VariableId;
use crate::task::analysis::invariants::Invariants;

/// Returns the first of `reasons`, which must not be empty, and mentions the others. There is one reason for each
/// disjunct of the `goal_count` goals, and a single goal condition can have several disjuncts.
pub fn summarize_reasons(reasons: &[String], goal_count: usize) -> String {
    let first = &reasons[0];
    if reasons.len() == 1 {
        first.clone()
    } else if goal_count == 1 {
        format!("{first}; every other way to satisfy the goal fails too")
    } else {
        format!("{first}; the other goals fail too")
    }
}

/// Describes a goal that requires `value_index` in `slot`, where no reachable state has it.
pub fn describe_unreachable_value(slot: Slot, value_index: u32, schema: &StateSchema) -> String {
    let value = schema.get_domain(slot).get_value(value_index);
    let text = schema.format_value(&value);
    let Some(variable) = schema.find_variable(slot) else {
        return format!("the goal has '{text}' in cell {slot}, and no move ever puts it there");
    };
    let target = match variable.len {
        Some(_) => format!("{}[{}]", variable.name, slot - variable.first_slot),
        None => variable.name.clone(),
    };
    let literal = if matches!(value, Value::Text(_) | Value::OpaqueSymbol(_)) { format!("'{text}'") } else { text };
    format!("the goal requires `{target}` to be {literal}, and no move ever assigns that value")
}

/// Describes `mismatches` in the counts of symbols, whose variables are the cells of `schema`.
pub fn describe_symbol_counts(mismatches: &[CountMismatch], invariants: &Invariants, schema: &StateSchema) -> String {
    let names: Vec<_> =
        (0..schema.alphabet.len() as u32).map(|symbol| schema.alphabet.get_name(symbol).to_string()).collect();
    let mut location = String::new();
    if let Some(orbit) = mismatches[0].count.orbit {
        location = match invariants.orbits[..schema.cell_count()].iter().filter(|&&other| other == orbit).count() {
            1 => format!(" in cell {orbit}"),
            size => format!(" in the {size} cells that exchange with cell {orbit}"),
        };
    }
    describe_counts(mismatches, &names, &location)
}

/// Describes `mismatches` in the counts of labels, whose variables are those of `codec`.
pub fn describe_label_counts(mismatches: &[CountMismatch], codec: &StateCodec, schema: &StateSchema) -> String {
    let location = if mismatches[0].count.orbit.is_some() { " in one orbit" } else { "" };
    let (_, label_names) = codec.compute_labels(schema);
    describe_counts(mismatches, &label_names, location)
}

fn describe_counts(mismatches: &[CountMismatch], label_names: &[String], location: &str) -> String {
    let describe_start =
        |mismatch: &CountMismatch| format!("{} of {}", mismatch.start_total, mismatch.count.format_name(label_names));
    let describe_goal = |CountMismatch { start_total, goal_totals, .. }: &CountMismatch| {
        if goal_totals.start() == goal_totals.end() {
            goal_totals.start().to_string()
        } else if start_total < goal_totals.start() {
            format!("at least {}", goal_totals.start())
        } else {
            format!("at most {}", goal_totals.end())
        }
    };
    let actual = join_with_and(mismatches.iter().map(describe_start));
    let expected = join_with_and(mismatches.iter().map(describe_goal));
    format!("the start has {actual}{location}, but the goal has {expected}; no move changes how many there are")
}

pub fn describe_coset(invariant: &CosetInvariant) -> String {
    let condition = if invariant.blank.is_some() { " that leave the blank where it is" } else { "" };
    let order = invariant.group.group_order();
    format!(
        "the moves can make only {order} rearrangements{condition}, and the one that the goal needs is not among them"
    )
}

/// Describes a `sum` over the variables of `codec`.
pub fn describe_modular_sum(sum: &WeightedSum, codec: &StateCodec, schema: &StateSchema) -> String {
    let is_weighted =
        |&variable: &VariableId| sum.weights[variable].iter().any(|&weight| weight != sum.weights[variable][0]);
    let weighted: Vec<_> = (0..codec.layout.variables.len()).filter(is_weighted).collect();
    if !sum.parities.is_empty() {
        return describe_parity(sum, &weighted, codec);
    }
    let modulus = sum.modulus.expect("a modular sum has a modulus");
    if !weighted.is_empty() && weighted.iter().all(|&variable| is_piece(&codec.encodings[variable])) {
        let pieces = describe_variables(&find_pieces_of_same_shape(weighted[0], codec), codec);
        return format!(
            "a piece is turned the wrong way: no move changes the total twist of {pieces}, modulo {modulus}, and the \
             start's differs from the goal's"
        );
    }

    let format_slot = |&variable: &VariableId| {
        let slot = get_first_slot(&codec.encodings[variable]);
        schema.find_variable(slot).map_or(slot.to_string(), |variable| format!("`{}`", variable.name))
    };
    let slots = truncate(&join_with_and(weighted.iter().map(format_slot))).into_owned();
    let get_symbol = |&variable: &VariableId| get_second_symbol(&codec.encodings[variable], schema);
    if modulus == 2
        && let Some(symbol) = weighted.first().and_then(get_symbol)
        && weighted.iter().all(|variable| get_symbol(variable) == Some(symbol))
    {
        return format!(
            "count '{}' in cells {slots}: no move changes whether that is odd or even, and the start and the goal \
             differ in this",
            schema.alphabet.get_name(symbol)
        );
    }
    format!(
        "no move changes a weighted sum, modulo {modulus}, of what is at {slots}, and the start's differs from the goal's"
    )
}

fn is_piece(encoding: &VariableEncoding) -> bool {
    matches!(encoding, VariableEncoding::Block(_))
}

/// Returns the pieces that have as many values and as many slots as `piece`.
fn find_pieces_of_same_shape(piece: VariableId, codec: &StateCodec) -> Vec<VariableId> {
    let get_shape = |encoding: &VariableEncoding| (encoding.len(), encoding.get_assignments(0).len());
    let shape = get_shape(&codec.encodings[piece]);
    let has_same_shape = |&variable: &VariableId| {
        let encoding = &codec.encodings[variable];
        is_piece(encoding) && get_shape(encoding) == shape
    };
    (0..codec.layout.variables.len()).filter(has_same_shape).collect()
}

fn get_first_slot(encoding: &VariableEncoding) -> Slot {
    let (slot, _) = encoding.get_assignments(0)[0];
    slot
}

/// Returns the symbol that value 1 represents, or `None` unless `encoding` is a single cell with two values.
fn get_second_symbol(encoding: &VariableEncoding, schema: &StateSchema) -> Option<u32> {
    if encoding.len() != 2 || get_first_slot(encoding) >= schema.cell_count() {
        return None;
    }
    match encoding.get_assignments(1)[..] {
        [(slot, symbol)] if slot == get_first_slot(encoding) => Some(symbol),
        _ => None,
    }
}

/// Describes a `sum` that has parity terms. `weighted` lists the variables whose weights are not constant.
fn describe_parity(sum: &WeightedSum, weighted: &[VariableId], codec: &StateCodec) -> String {
    let permuted = join_with_and(sum.parities.iter().map(|term| describe_variables(&term.variables, codec)));
    let has_weights = sum.parities.iter().any(|term| weighted.iter().any(|variable| term.variables.contains(variable)));
    if has_weights && matches!(codec.encodings[sum.parities[0].variables[0]], VariableEncoding::Slot { .. }) {
        format!(
            "wrong parity: every move that swaps two of {permuted} also steps to the other colour of a checkerboard, \
             and the goal needs an odd number of one and an even number of the other"
        )
    } else {
        format!(
            "wrong parity: the moves always make an even number of swaps among {permuted}, and the goal needs an odd \
             number"
        )
    }
}

/// Describes `variables`, which must not be empty, by their number and the encoding of the first.
fn describe_variables(variables: &[VariableId], codec: &StateCodec) -> String {
    match &codec.encodings[variables[0]] {
        VariableEncoding::Block(piece) => {
            format!("the {} of {} cells", pluralize(variables.len(), "piece"), piece.slots.len())
        }
        _ => format!("the {} symbols", variables.len()),
    }
}
