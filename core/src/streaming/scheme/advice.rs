//! What a scheme offers against a fault. Each offer is tried before a user hears of it.

use crate::settings::Value;

/// A fault whose cure depends on the scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Thrash,
    Reversal,
    DepthJump,
    /// Besides a deeper skirt.
    Crack,
    /// Missing ground that the scheme itself leaves open.
    Hole,
}

/// The values of a setting that are worth trying.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// The least that works, from the present value up to `most`, in steps of `1 / steps_a_unit`.
    Above { most: f64, steps_a_unit: u32 },
    /// The first that works.
    OneOf(Vec<Value>),
}

/// A setting that may cure a fault.
#[derive(Clone, Debug, PartialEq)]
pub struct Lever {
    /// Its dotted path.
    pub key: String,
    pub values: Values,
}

impl Lever {
    pub fn count(key: &str, most: u32) -> Self {
        Self::steps(key, most.into(), 1)
    }

    pub fn steps(key: &str, most: f64, steps_a_unit: u32) -> Self {
        Self { key: key.into(), values: Values::Above { most, steps_a_unit } }
    }

    pub fn one_of<T: Into<Value>>(key: &str, values: impl IntoIterator<Item = T>) -> Self {
        Self { key: key.into(), values: Values::OneOf(values.into_iter().map(T::into).collect()) }
    }
}
