//! Keeps what was worked out for as long as its inputs stay the same.

/// The last value that was made, and what it was made from.
#[derive(Debug)]
pub struct Memo<Key, Value>(Option<(Key, Value)>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Self(None)
    }
}

impl<Key: PartialEq, Value> Memo<Key, Value> {
    pub fn get(&mut self, key: Key, make: impl FnOnce() -> Value) -> &Value {
        let Ok(value) = self.try_get(key, || Ok::<_, std::convert::Infallible>(make()));
        value
    }

    /// The old value is freed before the new one is made, and a failure is not kept.
    pub fn try_get<E>(
        &mut self,
        key: Key,
        make: impl FnOnce() -> Result<Value, E>,
    ) -> Result<&Value, E> {
        let known = self.0.take().filter(|(known, _)| *known == key);
        let entry = known.map_or_else(|| Ok((key, make()?)), Ok)?;
        Ok(&self.0.insert(entry).1)
    }

    /// The value that was made last, which can stand in while its inputs are on their way.
    pub fn last(&self) -> Option<&Value> {
        self.0.as_ref().map(|(_, value)| value)
    }
}
