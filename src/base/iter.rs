//! Iterator utilities.

/// Returns the value that all `items` equal, or `None` if they differ or there are none.
pub fn get_common_value<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
