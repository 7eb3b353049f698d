//! The symbols that a cell can hold, and their aliases in input. A symbol is identified by its value index.

use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

use super::domain::Domain;
use crate::lang::definition::Alias;
use crate::lang::value::Value;

/// The non-alphanumeric characters that have no syntactic role in state text.
const SIMPLE_TOKEN_PUNCTUATION: &str = "._-+*#@$";

#[derive(Clone, Default, PartialEq)]
pub struct Alphabet {
    symbols: Domain,
    /// `symbols`, with each member of an `alike` group replaced by a [`Value::OpaqueSymbol`].
    opaque_symbols: Domain,
    /// The canonical name of each symbol.
    names: Vec<String>,
    /// Maps the names and the aliases to symbols.
    symbols_by_name: HashMap<String, u32>,
    has_only_simple_tokens: bool,
    has_single_char_symbols: bool,
    pub blank: Option<u32>,
    /// The `alike` groups. Each has at least two symbols.
    pub alike_groups: Vec<Vec<u32>>,
}

impl Alphabet {
    /// Creates the alphabet of the distinct `symbols` and the blank. `blank_aliases` is empty, or holds the blank
    /// symbol followed by its aliases. All values must be integers or text.
    pub fn new(symbols: impl IntoIterator<Item = Value>, blank_aliases: &[Value]) -> Self {
        let symbols = Domain::from_values(symbols.into_iter().chain(blank_aliases.first().cloned()));
        let names: Vec<_> = symbols.values().map(|symbol| format_symbol(&symbol)).collect();
        let blank = blank_aliases.first().and_then(|blank| symbols.find_value_index(blank));
        let mut symbols_by_name = HashMap::default();
        if let Some(blank) = blank {
            symbols_by_name.extend(blank_aliases.iter().map(|alias| (format_symbol(alias), blank)));
        }
        // A name overrides an equal alias.
        symbols_by_name.extend(names.iter().cloned().zip(0..));
        Self {
            opaque_symbols: symbols.clone(),
            symbols,
            has_single_char_symbols: names.iter().all(|name| name.graphemes(true).count() == 1),
            names,
            has_only_simple_tokens: symbols_by_name.keys().all(|name| is_simple_token(name)),
            symbols_by_name,
            blank,
            alike_groups: Vec::new(),
        }
    }

    /// Adds `aliases`, except those whose spelling is already defined or whose symbol is not in the alphabet.
    pub fn with_aliases(mut self, aliases: &[Alias]) -> Self {
        for alias in aliases {
            if let Some(symbol) = self.symbols.find_value_index(&Value::from_text(&alias.symbol.text)) {
                self.add_alias(&alias.spelling, symbol);
            }
        }
        self
    }

    /// Makes `spelling` denote `symbol`, unless it already denotes a symbol.
    pub fn add_alias(&mut self, spelling: &Value, symbol: u32) {
        let spelling = format_symbol(spelling);
        self.has_only_simple_tokens &= is_simple_token(&spelling);
        self.symbols_by_name.entry(spelling).or_insert(symbol);
    }

    /// Adds uppercase aliases if all names are lowercase, and lowercase aliases if all names are uppercase.
    pub fn with_case_aliases(mut self) -> Self {
        if self.names.iter().all(|name| name.to_lowercase() == *name) {
            self.add_aliases(str::to_uppercase);
        }
        if self.names.iter().all(|name| name.to_uppercase() == *name) {
            self.add_aliases(str::to_lowercase);
        }
        self
    }

    /// Adds the image under `convert` of each name and alias, unless it already denotes a symbol.
    fn add_aliases(&mut self, convert: fn(&str) -> String) {
        for (name, symbol) in self.symbols_by_name.clone() {
            self.symbols_by_name.entry(convert(&name)).or_insert(symbol);
        }
    }

    /// Replaces the `alike` groups. Groups of fewer than two symbols are dropped.
    pub fn with_alike_groups(mut self, groups: Vec<Vec<u32>>) -> Self {
        self.alike_groups = groups.into_iter().filter(|group| group.len() > 1).collect();
        let mut values: Vec<_> = self.symbols.values().collect();
        for &symbol in self.alike_groups.iter().flatten() {
            values[symbol as usize] = Value::OpaqueSymbol(symbol);
        }
        self.opaque_symbols = Domain::from_values(values);
        self
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn symbols(&self) -> &Domain {
        &self.symbols
    }

    /// Returns the symbols as rules evaluate them, in which the members of `alike` groups are opaque.
    #[inline]
    pub fn opaque_symbols(&self) -> &Domain {
        &self.opaque_symbols
    }

    pub fn get_name(&self, symbol: u32) -> &str {
        &self.names[symbol as usize]
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Returns the symbol with the name or alias `text`, or `None` if there is none.
    pub fn parse_symbol(&self, text: &str) -> Option<u32> {
        if let Some(&symbol) = self.symbols_by_name.get(text) {
            return Some(symbol);
        }
        // Mixed case, such as `Red`, is accepted if `red` and `RED` denote the same symbol.
        let lowercase_symbol = *self.symbols_by_name.get(&text.to_lowercase())?;
        let uppercase_symbol = *self.symbols_by_name.get(&text.to_uppercase())?;
        (lowercase_symbol == uppercase_symbol).then_some(lowercase_symbol)
    }

    /// Returns true if the character `c` by itself is a name or an alias.
    pub fn has_char(&self, c: char) -> bool {
        self.has_spelling(c.encode_utf8(&mut [0; 4]))
    }

    /// Returns true if no name or alias can be mistaken for a separator, a quote, a wildcard or an assignment.
    pub fn has_only_simple_tokens(&self) -> bool {
        self.has_only_simple_tokens
    }

    pub fn has_single_char_symbols(&self) -> bool {
        self.has_single_char_symbols
    }

    /// Returns true if `text` is exactly a name or an alias.
    pub fn has_spelling(&self, text: &str) -> bool {
        self.symbols_by_name.contains_key(text)
    }

    /// Returns true if each character of `text` by itself is a name or an alias.
    pub fn has_every_char(&self, text: &str) -> bool {
        text.chars().all(|c| self.has_char(c))
    }

    /// Splits `text` into characters, which are grapheme clusters. A cluster that is not a symbol but consists of symbols
    /// is split into those.
    pub fn split_chars<'t>(&self, mut text: &'t str) -> impl Iterator<Item = &'t str> {
        let is_ascii = text.is_ascii();
        // The code points before this byte offset of `text` belong to a cluster that is being split.
        let mut split_len = 0;
        std::iter::from_fn(move || {
            let mut len = text.chars().next()?.len_utf8();
            if !is_ascii && split_len == 0 {
                let cluster = text.graphemes(true).next()?;
                if cluster == "\r\n" || !self.has_spelling(cluster) && self.has_every_char(cluster) {
                    split_len = cluster.len();
                } else {
                    len = cluster.len();
                }
            }
            split_len = split_len.saturating_sub(len);
            let character;
            (character, text) = text.split_at(len);
            Some(character)
        })
    }

    /// Returns the number of items that [`Self::split_chars`] yields for `text`.
    pub fn count_chars(&self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { self.split_chars(text).count() }
    }

    /// Returns true if `value` is an integer or text that names a member of an `alike` group.
    #[inline]
    pub fn is_opaque_symbol_name(&self, value: &Value) -> bool {
        if self.alike_groups.is_empty() {
            return false;
        }
        let Some(symbol) = self.symbols.find_value_index(value) else { return false };
        self.opaque_symbols.get_value(symbol) == Value::OpaqueSymbol(symbol)
    }

    pub fn find_alike_group(&self, symbol: u32) -> Option<&[u32]> {
        self.alike_groups.iter().find(|group| group.contains(&symbol)).map(Vec::as_slice)
    }
}

fn is_simple_token(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || SIMPLE_TOKEN_PUNCTUATION.contains(c))
}

fn format_symbol(symbol: &Value) -> String {
    match symbol {
        Value::Int(number) => number.to_string(),
        Value::Text(text) => text.as_str().into(),
        _ => unreachable!("symbol {symbol:?} is neither an integer nor text"),
    }
}
