//! Recognizes the lines of a pack that are not part of a state.
//!
//! The built-in forms apply to every puzzle, except where a line could consist of its symbols.

use crate::lang::definition::PackSyntax;
use crate::lang::schema::Alphabet;

/// The keys of a `Key: value` line that give the title.
const TITLE_KEYS: [&str; 2] = ["title", "name"];
/// The other keys that are recognized whatever their value is.
const PROPERTY_KEYS: [&str; 12] = [
    "author",
    "collection",
    "comment",
    "copyright",
    "date",
    "description",
    "difficulty",
    "email",
    "moves",
    "note",
    "solution",
    "source",
];
/// The words that start a title if a number follows, as in `Level 12`.
const NUMBERED_TITLE_WORDS: [&str; 4] = ["level", "puzzle", "maze", "stage"];
/// A shorter run of letters may be a few mistyped cells.
const MIN_WORD_LEN: usize = 3;

pub enum Note {
    Blank,
    /// A line that states the title, such as `Title: Corridor`.
    Title(String),
    /// The text after a comment marker, or a line such as `Level 12`. It may be a title.
    Comment(String),
    /// Unmarked text. It may be a title.
    Text(String),
    /// Any other `Key: value` line.
    Property,
    /// A line that the puzzle file lists under `ignore`.
    Ignored,
}

pub struct NoteParser<'a> {
    pub syntax: &'a PackSyntax,
    pub alphabet: &'a Alphabet,
    /// Whether a start can add no symbols to `alphabet`.
    pub is_alphabet_closed: bool,
}

impl NoteParser<'_> {
    /// Returns `None` if `line` may be part of a state.
    pub fn parse_note(&self, line: &str) -> Option<Note> {
        let text = line.trim();
        if text.is_empty() {
            return Some(Note::Blank);
        }
        if let Some(title) = self.syntax.title.as_ref().and_then(|regex| regex.captures(line)?.get(1)) {
            return Some(Note::Title(title.as_str().trim().into()));
        }
        if self.syntax.ignored_lines.iter().any(|regex| regex.is_match(line)) {
            return Some(Note::Ignored);
        }
        if let Some(comment) = self.strip_comment_marker(text) {
            return Some(self.parse_property(comment).unwrap_or_else(|| Note::Comment(comment.into())));
        }
        if text.starts_with(char::is_alphabetic) {
            if self.is_numbered_title(text) {
                return Some(Note::Comment(text.into()));
            }
            if let Some(property) = self.parse_property(text) {
                return Some(property);
            }
        }
        self.syntax.notes.iter().any(|regex| regex.is_match(line)).then(|| Note::Text(text.into()))
    }

    /// Returns true if `line` is capitalized prose. Above a picture it is a title, and elsewhere an invalid state.
    pub fn is_heading(&self, line: &str) -> bool {
        let text = line.trim().trim_start_matches(['"', '\'']);
        if !text.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase()) || self.is_symbol_sequence(text) {
            return false;
        }
        let mut char_count = 0;
        let mut unknown_count = 0;
        for word in text.split_whitespace() {
            char_count += word.chars().count();
            if self.alphabet.parse_symbol(word).is_none() {
                unknown_count += word.chars().filter(|&c| c.is_alphabetic() && !self.alphabet.has_char(c)).count();
            }
        }
        2 * unknown_count > char_count && text.contains(|c: char| c.is_alphabetic() && !c.is_uppercase())
    }

    /// Returns the text after a leading `;`, `//` or `#`, or `None` if `text` is not a comment.
    fn strip_comment_marker<'t>(&self, text: &'t str) -> Option<&'t str> {
        let marker = text.chars().next().filter(|c| [';', '/', '#'].contains(c))?;
        let remainder = text.trim_start_matches(marker);
        let is_symbol = self.alphabet.has_char(marker);
        let is_comment = match marker {
            // Several semicolons alone are a row of empty fields.
            ';' => !is_symbol && (text == ";" || !remainder.is_empty()),
            '/' => !is_symbol && text.starts_with("//"),
            // A row may begin with a wall, even if `#` is not among the symbols of the puzzle file.
            _ if remainder.contains('#') => false,
            _ if is_symbol => remainder.starts_with(' ') && !self.is_symbol_sequence(remainder),
            _ => self.is_alphabet_closed || remainder.starts_with(' ') && iter_words(remainder).next().is_some(),
        };
        is_comment.then(|| remainder.trim())
    }

    /// Parses `Key: value`. An unknown key whose value may be cells is a labeled state, not a property.
    fn parse_property(&self, text: &str) -> Option<Note> {
        let (key, value) = text.split_once(':')?;
        let is_key_char = |c: char| c.is_alphabetic() || c == ' ' || c == '-' || c == '_';
        if self.alphabet.has_char(':') || key.len() < MIN_WORD_LEN || !key.chars().all(is_key_char) {
            return None;
        }
        let is_among = |keys: &[&str]| keys.iter().any(|known_key| key.trim_end().eq_ignore_ascii_case(known_key));
        if is_among(&TITLE_KEYS) {
            return Some(Note::Title(value.trim().into()));
        }
        let is_declared_note = || self.syntax.notes.iter().any(|regex| regex.is_match(text));
        (is_among(&PROPERTY_KEYS) || !self.is_symbol_sequence(value) || is_declared_note()).then_some(Note::Property)
    }

    /// Returns true if `text` is a word of [`NUMBERED_TITLE_WORDS`], a number, and optionally a name.
    fn is_numbered_title(&self, text: &str) -> bool {
        for word in NUMBERED_TITLE_WORDS {
            if let Some((prefix, remainder)) = text.split_at_checked(word.len())
                && prefix.eq_ignore_ascii_case(word)
                && self.alphabet.parse_symbol(prefix).is_none()
            {
                let numbered = remainder.trim_start_matches([' ', '#', ':']);
                let name = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
                let has_cells = name.split_whitespace().count() > 2 && iter_words(name).next().is_none();
                return name.len() < numbered.len() && !has_cells;
            }
        }
        false
    }

    /// Returns false only if `text` contains a word that no state can contain.
    fn is_symbol_sequence(&self, text: &str) -> bool {
        let is_valid_word =
            |word: &str| word.chars().all(|c| self.alphabet.has_char(c)) || self.alphabet.parse_symbol(word).is_some();
        !self.is_alphabet_closed || iter_words(text).all(is_valid_word)
    }
}

/// Iterates over the runs of at least [`MIN_WORD_LEN`] bytes of letters in `text`.
fn iter_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= MIN_WORD_LEN)
}
