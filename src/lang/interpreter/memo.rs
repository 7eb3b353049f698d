//! Memoizes comprehensions that do not read the state, such as the orientation of a car in the start.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::lang::hir::Comprehension;
use crate::lang::value::Value;

const MAX_ENTRY_COUNT: usize = 1 << 16;
const MAX_CACHED_LIST_LEN: usize = 32;

/// The values of the free locals of a comprehension, in the order of `Comprehension::free_locals`.
pub type MemoKey = SmallVec<Value, 3>;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct CacheKey {
    comprehension_address: usize,
    free_values: MemoKey,
}

impl CacheKey {
    /// Returns `None` if `comprehension` reads the state, or if a free local is a list or is missing from `locals`.
    pub(super) fn new(comprehension: &Arc<Comprehension>, locals: &[Value]) -> Option<Self> {
        let mut free_values = MemoKey::new();
        for &local in comprehension.free_locals.as_ref()? {
            match locals.get(local)? {
                Value::List(_) => return None,
                value => free_values.push(value.clone()),
            }
        }
        Some(Self { comprehension_address: Arc::as_ptr(comprehension).addr(), free_values })
    }
}

#[derive(Default)]
pub(super) struct ComprehensionCache {
    /// Each entry keeps its comprehension alive, so that no other one can be allocated at the address in its key.
    entries: HashMap<CacheKey, (Arc<Comprehension>, Value)>,
}

impl ComprehensionCache {
    pub(super) fn get(&self, key: &CacheKey) -> Option<&Value> {
        self.entries.get(key).map(|(_, value)| value)
    }

    /// Does nothing if the cache is full, or if `value` is a long or nested list.
    pub(super) fn insert(&mut self, key: CacheKey, comprehension: &Arc<Comprehension>, value: &Value) {
        if let Value::List(list) = value
            && (list.items.len() > MAX_CACHED_LIST_LEN || list.items.iter().any(Value::is_list))
        {
            return;
        }
        if self.entries.len() < MAX_ENTRY_COUNT {
            self.entries.insert(key, (comprehension.clone(), value.clone()));
        }
    }
}
