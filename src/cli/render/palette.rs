//! Assigns a color to each symbol: the one in the puzzle file, or else a default.

use crate::lang::definition::Color;
use crate::lang::instance::RuleSet;

const NUMBER_COLOR: Color = [0xe9, 0xd8, 0xb4];
const WALL_COLOR: Color = [0x55, 0x5b, 0x66];
const DEFAULT_COLORS: [Color; 12] = [
    [0x5b, 0x9b, 0xe0],
    [0x6c, 0xbf, 0x73],
    [0xf0, 0xc0, 0x4a],
    [0xa9, 0x85, 0xd9],
    [0x4f, 0xc4, 0xc0],
    [0xf0, 0x92, 0x4a],
    [0xe8, 0x8f, 0xc0],
    [0xb5, 0xc9, 0x5a],
    [0x8c, 0x9e, 0xf0],
    [0xe0, 0x60, 0x55],
    [0xc2, 0x96, 0x70],
    [0x9f, 0xb3, 0xbd],
];

/// The luma, in thousandths on a scale of 0 to 255, above which a color counts as light.
const LIGHT_LUMA_THRESHOLD: u32 = 125_000;

/// Returns the color of each symbol. A symbol for an empty cell has `None`, unless the puzzle file gives it a color.
pub fn create_palette(rules: &RuleSet) -> Vec<Option<Color>> {
    let alphabet = &rules.schema.alphabet;
    let mut default_colors = DEFAULT_COLORS.into_iter().cycle();
    let mut choose_default_color = |symbol: u32| match alphabet.get_name(symbol) {
        _ if Some(symbol) == alphabet.blank => None,
        "." | " " | "_" => None,
        "#" => Some(WALL_COLOR),
        _ if alphabet.symbols().get_value(symbol).as_integer().is_some() => Some(NUMBER_COLOR),
        _ => default_colors.next(),
    };
    rules.colors.iter().zip(0..).map(|(color, symbol)| color.or_else(|| choose_default_color(symbol))).collect()
}

/// Returns true if dark text is more legible than light text on this color. Uses the luma weights of ITU-R BT.601.
pub fn is_light([red, green, blue]: Color) -> bool {
    299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) > LIGHT_LUMA_THRESHOLD
}
