//! What a user can say about a log: its columns, axes and units.

use super::columns::Field;
use crate::inputs::axes::Axes;
use crate::{Problem, words};

words! {
    /// The unit of a log's positions.
    #[non_exhaustive]
    LengthUnit {
        /// Metres.
        Metres = "m",
        /// Centimetres.
        Centimetres = "cm",
        /// Millimetres.
        Millimetres = "mm",
        /// Kilometres.
        Kilometres = "km",
        /// International feet.
        Feet = "ft",
    }
}

words! {
    /// The unit of a log's times.
    #[non_exhaustive]
    TimeUnit {
        /// Seconds.
        Seconds = "s",
        /// Milliseconds.
        Milliseconds = "ms",
        /// Microseconds.
        Microseconds = "us",
        /// Nanoseconds.
        Nanoseconds = "ns",
    }
}

impl LengthUnit {
    pub(super) fn per_metre(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Centimetres => 100.0,
            Self::Millimetres => 1000.0,
            Self::Kilometres => 0.001,
            Self::Feet => 1.0 / 0.3048,
        }
    }

    pub(super) fn spelled(word: &str) -> Option<Self> {
        match word {
            "metres" | "meters" => Some(Self::Metres),
            "feet" => Some(Self::Feet),
            word => word.parse().ok(),
        }
    }
}

impl TimeUnit {
    /// Each before any that it ends with.
    pub(super) const SPELLINGS: [(&[&str], Self); 4] = [
        (&["milliseconds", "millis", "msecs", "msec", "ms"], Self::Milliseconds),
        (&["microseconds", "micros", "usecs", "usec", "us", "µs"], Self::Microseconds),
        (&["nanoseconds", "nanos", "nsecs", "nsec", "ns"], Self::Nanoseconds),
        (&["seconds", "secs", "sec", "s"], Self::Seconds),
    ];

    pub(super) fn per_second(self) -> f64 {
        match self {
            Self::Seconds => 1.0,
            Self::Milliseconds => 1e3,
            Self::Microseconds => 1e6,
            Self::Nanoseconds => 1e9,
        }
    }

    pub(super) fn spelled(word: &str) -> Option<Self> {
        Self::SPELLINGS.iter().find(|(words, _)| words.contains(&word)).map(|&(_, unit)| unit)
    }

    pub(super) fn in_full(self) -> &'static str {
        Self::SPELLINGS.iter().find(|(_, unit)| *unit == self).map_or("", |(words, _)| words[0])
    }
}

/// What a log's header cannot say. Whatever is unset is taken from the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LogOptions {
    /// Each is `field=column`, or a bare field for the column in that place.
    pub columns: Vec<String>,
    /// The game's axes.
    pub axes: Option<Axes>,
    /// The unit of positions.
    pub units: Option<LengthUnit>,
    /// The unit of times.
    pub time_unit: Option<TimeUnit>,
}

impl LogOptions {
    /// These options, with `other`'s where they are unset.
    pub fn or(&self, other: Self) -> Self {
        Self {
            columns: if self.columns.is_empty() { other.columns } else { self.columns.clone() },
            axes: self.axes.or(other.axes),
            units: self.units.or(other.units),
            time_unit: self.time_unit.or(other.time_unit),
        }
    }
}

/// Where the user says that a field is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place<'a> {
    Named(&'a str),
    /// From 0.
    Numbered(usize),
    /// After the entry before.
    Next,
    /// The field is not to be read.
    Nowhere,
}

/// One entry of [`LogOptions::columns`].
pub(super) struct Choice<'a> {
    /// One field, the three of a vector, or none for a column that is skipped.
    pub fields: &'static [Field],
    pub place: Place<'a>,
}

impl<'a> Choice<'a> {
    pub fn parse_all(entries: &'a [String]) -> Result<Vec<Self>, Problem> {
        let mut choices = Vec::<Self>::new();
        for entry in entries {
            let choice = Self::parse(entry)?;
            let is_repeat = |field: &&Field| choices.iter().any(|it| it.fields.contains(field));
            if let Some(field) = choice.fields.iter().find(is_repeat) {
                let message = format!("`columns` gives `{field}` twice");
                return Err(Problem::error(message, "keep one of the two"));
            }
            choices.push(choice);
        }
        Ok(choices)
    }

    fn parse(entry: &'a str) -> Result<Self, Problem> {
        let (word, column) = match entry.split_once('=') {
            Some((word, column)) => (word, Some(column.trim())),
            None => (entry, None),
        };
        let word = word.trim().to_lowercase();
        let fields = match (word.as_str(), Field::WORDS.iter().position(|known| *known == word)) {
            (_, Some(index)) => &Field::ALL[index..=index],
            ("position", _) => &Field::POSITION,
            ("eye", _) => &Field::EYE,
            ("look", _) => &Field::LOOK,
            ("_" | "-" | "", _) if column.is_none() => &[],
            _ => {
                let fix = format!(
                    "write `field=column`, such as `x=PosX`, or `_` to skip a column; the fields are position, eye, look, {}",
                    Field::WORDS.join(", ")
                );
                return Err(Problem::error(format!("`columns` has no field `{word}`"), fix));
            }
        };
        let place = match column {
            None => Place::Next,
            Some("none" | "") => Place::Nowhere,
            Some(column) => match column.parse::<std::num::NonZeroU32>() {
                Ok(number) => Place::Numbered(number.get() as usize - 1),
                Err(_) => Place::Named(column),
            },
        };
        Ok(Self { fields, place })
    }
}

/// What is wrong with a route's `columns`, whatever its file holds.
pub(crate) fn columns_problem(columns: &[String]) -> Option<Problem> {
    Choice::parse_all(columns).err()
}
