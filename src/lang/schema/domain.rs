//! The finite domain of a slot: a bijection between its values and the value indices `0..len`.

use indexmap::IndexSet;

use crate::lang::value::Value;

#[derive(Clone)]
pub enum Domain {
    /// The integers `first..=last`, which may be too many to enumerate. Never empty.
    Range { first: i64, last: i64 },
    /// Normalized values, in index order.
    Enumerated(IndexSet<Value, foldhash::fast::RandomState>),
}

impl Default for Domain {
    fn default() -> Self {
        Self::Enumerated(IndexSet::default())
    }
}

/// Unlike the equality of `IndexSet`, this depends on the order, which determines the value indices.
impl PartialEq for Domain {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Range { first, last }, Self::Range { first: other_first, last: other_last }) => {
                first == other_first && last == other_last
            }
            (Self::Enumerated(left), Self::Enumerated(right)) => left.as_slice() == right.as_slice(),
            _ => false,
        }
    }
}

impl Domain {
    /// Creates the domain of the distinct normalized `values`, in order of first occurrence. Consecutive ascending
    /// integers become a [`Domain::Range`].
    pub fn from_values(values: impl IntoIterator<Item = Value>) -> Self {
        let values: IndexSet<_, _> = values.into_iter().map(|value| value.normalize()).collect();
        if let Some(first) = values.first().and_then(Value::as_integer)
            && let Some(last) = first.checked_add(values.len() as i64 - 1)
            && values.iter().zip(first..=last).all(|(value, number)| *value == Value::Int(number))
        {
            return Self::Range { first, last };
        }
        Self::Enumerated(values)
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Range { first, last } => last.abs_diff(*first) + 1,
            Self::Enumerated(values) => values.len() as u64,
        }
    }

    #[inline]
    pub fn get_value(&self, value_index: u32) -> Value {
        match self {
            Self::Range { first, .. } => Value::Int(first + i64::from(value_index)),
            Self::Enumerated(values) => values[value_index as usize].clone(),
        }
    }

    /// Returns the index of the normalized `value`, or `None` if it is outside the domain.
    #[inline]
    pub fn find_value_index(&self, value: &Value) -> Option<u32> {
        match (self, value) {
            (Self::Range { first, last }, _) => {
                let number = value.as_integer()?;
                (*first..=*last).contains(&number).then(|| (number - first) as u32)
            }
            (Self::Enumerated(values), Value::Cell(_)) => {
                values.get_index_of(&value.normalize()).map(|index| index as u32)
            }
            (Self::Enumerated(values), _) => values.get_index_of(value).map(|index| index as u32),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        (0..self.len()).map(|value_index| self.get_value(value_index as u32))
    }
}
