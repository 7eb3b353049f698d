//! Renders a self-contained HTML page that replays a solution.
//!
//! The puzzle is embedded as JSON, whose types `page.js` declares. The script inserts strings only as text nodes.

use ecow::EcoString;
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::palette::{create_palette, is_light};
use crate::base::cost::Cost;
use crate::lang::instance::Instance;
use crate::lang::schema::{State, StateSchema};

/// The row and column offsets of a symbol's cells from the first of them, in row-major order.
type Shape = Vec<(i64, i64)>;

struct RecordedMove {
    name: EcoString,
    cost: Cost,
    /// Each slot that the move changes, with its new value index.
    changes: Vec<(usize, u32)>,
}

pub struct HtmlRenderer<'a> {
    instance: &'a Instance,
    title: String,
    start: &'a [u32],
    /// The state after `moves`.
    state: State,
    moves: Vec<RecordedMove>,
    /// For each symbol, its shape in the start state, or `None` if the shape differed in any later state.
    rigid_shapes: Vec<Option<Shape>>,
}

impl<'a> HtmlRenderer<'a> {
    /// `default_title` is used if the puzzle has no name.
    pub fn new(instance: &'a Instance, start: &'a [u32], default_title: String) -> Self {
        let title = instance.rules.title.clone().unwrap_or(default_title);
        let rigid_shapes = compute_shapes(instance.schema(), start).into_iter().map(Some).collect();
        Self { instance, title, start, state: start.to_vec(), moves: Vec::new(), rigid_shapes }
    }

    /// Appends the move `name`, which leads to `state`.
    pub fn add_move(&mut self, name: EcoString, state: &[u32], cost: Cost) {
        let schema = self.instance.schema();
        let changes: Vec<_> =
            state.iter().copied().enumerate().filter(|&(slot, value_index)| value_index != self.state[slot]).collect();
        self.state.copy_from_slice(state);
        // Cell slots precede variable slots, so the first change shows whether any cell changed.
        if changes.first().is_some_and(|&(slot, _)| slot < schema.cell_count()) {
            for (shape, rigid_shape) in compute_shapes(schema, state).iter().zip(&mut self.rigid_shapes) {
                if rigid_shape.as_ref() != Some(shape) {
                    *rigid_shape = None;
                }
            }
        }
        self.moves.push(RecordedMove { name, cost, changes });
    }

    pub fn finish(self) -> String {
        // Escaping `<` ensures that no string can close the `script` element that holds the data.
        let data = self.serialize_data().replace('<', "\\u003c");
        include_str!("page.html")
            .replacen("/* style */", include_str!("page.css"), 1)
            .replacen("/* script */", include_str!("page.js"), 1)
            .replacen("/* data */", &data, 1)
    }

    /// Returns the JSON array `[Puzzle, Move[]]`.
    fn serialize_data(&self) -> String {
        let schema = self.instance.schema();
        // A cell is encoded as the index of its symbol, and a variable slot as an index into `value_texts`.
        let mut value_texts = IndexSet::<String, foldhash::fast::RandomState>::default();
        let mut encode_value = |slot: usize, value_index: u32| match schema.find_variable(slot) {
            Some(variable) => value_texts.insert_full(schema.format_value(&variable.domain.get_value(value_index))).0,
            None => value_index as usize,
        };
        let start: Vec<_> =
            self.start.iter().enumerate().map(|(slot, &value_index)| encode_value(slot, value_index)).collect();
        let mut moves = Vec::with_capacity(self.moves.len());
        for RecordedMove { name, cost, changes } in &self.moves {
            let encoded_changes: Vec<_> =
                changes.iter().map(|&(slot, value_index)| (slot, encode_value(slot, value_index))).collect();
            moves.push((name.as_str(), cost, encoded_changes));
        }
        let coordinates: Vec<_> =
            (0..schema.cell_count() as u32).map(|cell| schema.geometry.get_coordinates(cell)).collect();
        let puzzle = json!({
            "title": self.title,
            "rows": schema.geometry.row_count,
            "cols": schema.geometry.column_count,
            "coordinates": coordinates,
            "symbols": self.describe_symbols(),
            "variables": describe_variables(schema),
            "values": value_texts.iter().collect::<Vec<_>>(),
            "start": start,
            "hasCosts": self.instance.rules.has_costs,
        });
        serde_json::to_string(&(puzzle, moves)).expect("all object keys are strings")
    }

    /// Returns the `SymbolStyle` of each symbol.
    fn describe_symbols(&self) -> Vec<Json> {
        let alphabet = &self.instance.schema().alphabet;
        let palette = create_palette(&self.instance.rules);
        let mut styles = Vec::new();
        for ((color, rigid_shape), name) in palette.iter().zip(&self.rigid_shapes).zip(alphabet.names()) {
            // Several cells with one symbol form a sliding piece only if the puzzle has a blank. On a cube they are
            // separate stickers.
            let cell_count = rigid_shape.as_ref().map_or(0, Vec::len);
            let is_piece = color.is_some() && (cell_count == 1 || (cell_count > 1 && alphabet.blank.is_some()));
            styles.push(
                json!({"name": name, "color": color, "isLight": color.is_none_or(is_light), "isPiece": is_piece}),
            );
        }
        styles
    }
}

fn describe_variables(schema: &StateSchema) -> Vec<Json> {
    let mut descriptions = Vec::new();
    for variable in &schema.variables {
        descriptions.push(json!({
            "name": variable.name,
            "firstSlot": variable.first_slot,
            "length": variable.slot_range().len(),
            "isCellValued": variable.is_cell_valued,
        }));
    }
    descriptions
}

/// Returns the shape of each symbol in `state`. An absent symbol has an empty shape.
fn compute_shapes(schema: &StateSchema, state: &[u32]) -> Vec<Shape> {
    let mut shapes = vec![Vec::new(); schema.alphabet.len()];
    let mut origins = vec![None; schema.alphabet.len()];
    for &cell in schema.geometry.iter_grid_rows().flatten().flatten() {
        let symbol = state[cell as usize] as usize;
        let (row, column) = schema.geometry.get_coordinates(cell);
        let (origin_row, origin_column) = *origins[symbol].get_or_insert((row, column));
        shapes[symbol].push((row - origin_row, column - origin_column));
    }
    shapes
}
