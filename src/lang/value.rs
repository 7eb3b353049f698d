//! The run-time values of the rule language.
//!
//! Text in canonical decimal form is always stored as [`Value::Int`], so symbols with equal names are equal values.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use foldhash::HashSet;

use crate::base::diagnostic::Result;
use crate::base::input_limits;
use crate::base::unicode::normalize_text;

/// The index of a board cell.
pub type Cell = u32;

/// The tag fills a word, so that a value is moved in aligned words. Unaligned moves stall on store forwarding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u64)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Text(EcoString),
    Cell(Cell),
    /// A grid offset: rows down, then columns to the right.
    Offset(i64, i64),
    /// A member of an `alike` group, by its index in the alphabet. Rules cannot observe its name.
    OpaqueSymbol(u32),
    /// An inclusive range of integers. It behaves as a list but is not materialized.
    Range(i64, i64),
    List(Arc<List>),
}

#[derive(Debug)]
pub struct List {
    pub items: Vec<Value>,
    /// Whether the order derives from the names of `alike` symbols. Observing such an order would break their symmetry.
    pub has_name_dependent_order: bool,
    depth: u8,
    /// Whether `contains_scalar` has been called.
    was_queried: AtomicBool,
    /// The normalized items, built by the second call of `contains_scalar`.
    item_set: OnceLock<HashSet<Value>>,
}

impl List {
    /// Returns true if the scalar `value` equals an item after normalization.
    ///
    /// The first call scans the items. Later calls use a hash set, so a list that is queried once never builds one.
    pub fn contains_scalar(&self, value: &Value) -> bool {
        let value = value.normalize();
        if self.item_set.get().is_none() && !self.was_queried.swap(true, Ordering::Relaxed) {
            return self.items.iter().any(|item| item.normalize() == value);
        }
        self.item_set.get_or_init(|| self.items.iter().map(Value::normalize).collect()).contains(&value)
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items && self.has_name_dependent_order == other.has_name_dependent_order
    }
}

impl Eq for List {}

impl std::hash::Hash for List {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}

/// The name and the offset of each element of `dirs`, in order.
pub const DIRECTIONS: [(&str, (i64, i64)); 4] =
    [("up", (-1, 0)), ("down", (1, 0)), ("left", (0, -1)), ("right", (0, 1))];

impl Value {
    /// Returns an integer if `text` is the canonical decimal form of an `i64`, and text otherwise. For example, `07`,
    /// `+7` and `-0` remain text.
    pub fn from_text(text: &str) -> Self {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_canonical = text == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
        match text.parse() {
            Ok(number) if is_canonical => Self::Int(number),
            _ => Self::Text((*normalize_text(text)).into()),
        }
    }

    pub fn from_items(items: impl IntoIterator<Item = Self>) -> Self {
        Self::from_items_with_order(items.into_iter().collect(), false)
    }

    /// Creates a list. `has_name_dependent_order` is ignored if all `items` are equal, as their order is unobservable.
    pub fn from_items_with_order(items: Vec<Self>, has_name_dependent_order: bool) -> Self {
        let depth = items.iter().map(Self::depth).max().unwrap_or(0).saturating_add(1);
        let has_name_dependent_order = has_name_dependent_order && items.iter().any(|item| *item != items[0]);
        Self::List(Arc::new(List {
            items,
            has_name_dependent_order,
            depth,
            was_queried: false.into(),
            item_set: OnceLock::new(),
        }))
    }

    /// Returns the value with all its text in lowercase. If there is no uppercase text, a list is shared, not copied.
    pub fn to_lowercase(&self) -> Self {
        match self {
            Self::Text(text) => Self::from_text(&text.to_lowercase()),
            Self::List(list) if self.has_uppercase() => Self::from_items(list.items.iter().map(Self::to_lowercase)),
            other => other.clone(),
        }
    }

    fn has_uppercase(&self) -> bool {
        match self {
            Self::Text(text) => text.chars().any(char::is_uppercase),
            Self::List(list) => list.items.iter().any(Self::has_uppercase),
            _ => false,
        }
    }

    /// Returns the list nesting depth, which is 0 for a scalar and saturates at `u8::MAX`.
    pub fn depth(&self) -> u8 {
        match self {
            Self::List(list) => list.depth,
            Self::Range(..) => 1,
            _ => 0,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Range(..))
    }

    pub fn has_name_dependent_order(&self) -> bool {
        matches!(self, Self::List(list) if list.has_name_dependent_order)
    }

    /// Returns the value as a slot stores it: a cell becomes its integer index, and any other value is unchanged.
    pub fn normalize(&self) -> Self {
        match self {
            Self::Cell(cell) => Self::Int(i64::from(*cell)),
            other => other.clone(),
        }
    }

    /// Returns an integer or the index of a cell, or `None` for any other value.
    #[inline]
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Cell(cell) => Some(i64::from(cell)),
            _ => None,
        }
    }

    /// Returns a view of a list or a range, or `None` for a scalar. Fails if a range exceeds the list length limit.
    #[inline]
    pub fn as_sequence(&self) -> Result<Option<SequenceView<'_>>> {
        Ok(match self {
            Self::List(list) => Some(SequenceView::Slice(&list.items)),
            &Self::Range(first, last) => {
                let len = (i128::from(last) - i128::from(first) + 1).max(0);
                input_limits::MAX_LIST_ITEMS.check_value(len)?;
                Some(SequenceView::Range { first, len: len as usize })
            }
            _ => None,
        })
    }
}

/// A random-access view of a list or a range.
#[derive(Clone, Copy)]
pub enum SequenceView<'a> {
    Slice(&'a [Value]),
    Range { first: i64, len: usize },
}

impl<'a> SequenceView<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Slice(items) => items.len(),
            Self::Range { len, .. } => len,
        }
    }

    #[inline]
    pub fn get_item(self, index: usize) -> Value {
        match self {
            Self::Slice(items) => items[index].clone(),
            Self::Range { first, .. } => Value::Int(first + index as i64),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone + use<'a> {
        (0..self.len()).map(move |index| self.get_item(index))
    }
}
