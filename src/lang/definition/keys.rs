//! The keys of the puzzle file format.

/// The JSON Schema of the file format, for editors.
pub const JSON_SCHEMA: &str = include_str!("../../../grammar/schema.json");

pub const TOP_LEVEL_KEYS: [&str; 15] = [
    "name", "about", "start", "goal", "setup", "legal", "params", "board", "vars", "define", "moves", "notation",
    "input", "colors", "examples",
];

pub const BOARD_KEYS: [&str; 7] = ["rows", "cols", "shape", "wrap", "symbols", "blank", "alike"];

pub const INPUT_KEYS: &[&str] = &[
    "aliases",
    "lowercase",
    "blank_fallbacks",
    "extra_symbols",
    "extract",
    "index_column",
    "pad",
    "size",
    "require",
    "ignore",
    "notes",
    "title",
    "row_separators",
    "run_length",
    "move_counts",
    "pieces",
    "rotations",
    "order",
];

pub const CONDITION_KEYS: &[&str] = &["when", "message", "default_goal_only"];

pub const SIZE_KEYS: &[&str] = &["rows", "cols"];

pub const MOVE_KEYS: [&str; 6] = ["perm", "cycles", "swap", "when", "cost", "powers"];

pub const NOTATION_KEYS: &[&str] = &["perm", "cycles", "cost", "powers"];

/// The mutually exclusive keys that specify the effect of a move.
pub const EFFECT_KEYS: [&str; 3] = ["perm", "cycles", "swap"];

pub const EXAMPLE_KEYS: [&str; 7] = ["start", "goal", "set", "cost", "moves", "solvable", "states"];

/// Returns a phrase that says where `key` belongs, or `None` if it is neither a top-level key nor a `[board]` key.
pub fn get_expected_key_location(key: &str) -> Option<&'static str> {
    if TOP_LEVEL_KEYS.contains(&key) {
        Some("above every `[table]` line")
    } else if BOARD_KEYS.contains(&key) {
        Some("below the `[board]` line")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_property_names(schema: &serde_json::Value) -> Vec<String> {
        schema["properties"].as_object().unwrap().keys().cloned().collect()
    }

    #[test]
    fn json_schema_lists_all_keys() {
        let schema: serde_json::Value = serde_json::from_str(JSON_SCHEMA).unwrap();
        assert_eq!(get_property_names(&schema), TOP_LEVEL_KEYS);
        assert_eq!(get_property_names(&schema["properties"]["board"]), BOARD_KEYS);
        assert_eq!(get_property_names(&schema["properties"]["input"]), INPUT_KEYS);
    }
}
