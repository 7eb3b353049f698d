//! Renders states for a terminal. Color adds only escape sequences, so text copied from the screen parses as a state.

use anstyle::{Ansi256Color, Style};

use super::palette::{create_palette, is_light};
use crate::lang::definition::Color;
use crate::lang::instance::RuleSet;
use crate::lang::schema::StateSchema;

/// The first and last entries of the 6x6x6 color cube in the 256-color palette.
const CUBE_BLACK: u8 = 16;
const CUBE_WHITE: u8 = 231;

pub struct TerminalRenderer<'a> {
    schema: &'a StateSchema,
    /// The style of each symbol, or `None` if color is disabled.
    styles: Option<Vec<Style>>,
}

impl<'a> TerminalRenderer<'a> {
    pub fn new(rules: &'a RuleSet, has_color: bool) -> Self {
        let create_styles =
            || create_palette(rules).into_iter().map(|color| color.map_or_default(create_style)).collect();
        Self { schema: &rules.schema, styles: has_color.then(create_styles) }
    }

    /// If color is enabled, highlights the slots in which `state` differs from `previous_state`.
    pub fn render_state(&self, state: &[u32], previous_state: Option<&[u32]>) -> String {
        if self.styles.is_none() {
            return self.schema.render_state(state);
        }
        let partial_state: Vec<_> = state.iter().copied().map(Some).collect();
        self.render_partial_state(&partial_state, previous_state)
    }

    /// Like `render_state`, where `None` is an unconstrained slot. A cell that a variable refers to is inverted.
    pub fn render_partial_state(&self, partial_state: &[Option<u32>], previous_state: Option<&[u32]>) -> String {
        let Some(styles) = &self.styles else { return self.schema.render_partial_state(partial_state) };
        let referenced_cells = self.find_referenced_cells(partial_state);
        self.schema.render_styled(partial_state, |mut slots, text, padding| {
            let mut style = Style::new();
            if slots.start < self.schema.cell_count()
                && let Some(symbol) = partial_state[slots.start]
            {
                style = styles[symbol as usize];
                if referenced_cells.contains(&(slots.start as i64)) {
                    style = style.invert();
                }
            }
            let has_changed =
                previous_state.is_some_and(|previous| slots.any(|slot| partial_state[slot] != Some(previous[slot])));
            let text_style = if has_changed { style.bold().underline() } else { style };
            format!("{text_style}{text}{text_style:#}{style}{padding}{style:#}")
        })
    }

    /// Returns the values of all cell-valued variables in `partial_state`.
    fn find_referenced_cells(&self, partial_state: &[Option<u32>]) -> Vec<i64> {
        let mut cells = Vec::new();
        for variable in self.schema.variables.iter().filter(|variable| variable.is_cell_valued) {
            let value_indices = partial_state[variable.slot_range()].iter().flatten();
            cells.extend(value_indices.filter_map(|&value_index| variable.domain.get_value(value_index).as_integer()));
        }
        cells
    }
}

fn create_style(background: Color) -> Style {
    let foreground = Ansi256Color(if is_light(background) { CUBE_BLACK } else { CUBE_WHITE });
    Style::new().bg_color(Some(quantize_color(background).into())).fg_color(Some(foreground.into()))
}

/// Returns the nearest color in the 6x6x6 cube, which almost every terminal supports.
fn quantize_color(color: Color) -> Ansi256Color {
    // The six levels of a channel are 0, 95, 135, 175, 215 and 255.
    let quantize_channel = |channel: u8| if channel < 48 { 0 } else { (channel.saturating_sub(35) / 40).max(1) };
    let [red, green, blue] = color.map(quantize_channel);
    Ansi256Color(CUBE_BLACK + 36 * red + 6 * green + blue)
}
