//! Keeps what a panel worked out for as long as its inputs stay the same.

use std::sync::{Arc, Weak};

/// Equal only to another made from the same `Arc`, whose contents it does not keep alive.
pub struct Same<T>(Weak<T>);

impl<T> Same<T> {
    pub fn of(shared: &Arc<T>) -> Self {
        Self(Arc::downgrade(shared))
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

pub struct Memo<Key, Value>(Option<(Key, Value)>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Memo<Key, Value> {
    pub fn get(&mut self, key: Key, make: impl FnOnce() -> Value) -> &Value {
        self.0.take_if(|(old, _)| *old != key);
        &self.0.get_or_insert_with(|| (key, make())).1
    }

    /// The value that was made last, which can stand in while its inputs are on their way.
    pub fn last(&self) -> Option<&Value> {
        self.0.as_ref().map(|(_, value)| value)
    }
}
