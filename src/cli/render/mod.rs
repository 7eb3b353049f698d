//! Renders states for a terminal, and solutions as HTML pages. Neither interprets text from the puzzle as markup.

mod html;
mod palette;
mod terminal;

pub use html::HtmlRenderer;
pub use terminal::TerminalRenderer;
