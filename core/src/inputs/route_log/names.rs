//! What a header's cell says that its column holds.

use super::columns::Field;
use super::options::{LengthUnit, TimeUnit};
use crate::inputs::delimited::trimmed;

const POSITION_WORDS: [&str; 5] = ["pos", "loc", "coord", "translation", "origin"];
/// Vectors that games log beside a position.
const OTHER_VECTORS: [&str; 28] = [
    "vel", "speed", "acc", "force", "rot", "quat", "euler", "ang", "orient", "heading", "facing",
    "dir", "forward", "fwd", "look", "aim", "gaze", "normal", "scale", "size", "input", "move",
    "stick", "delta", "gyro", "chunk", "cell", "tile",
];
/// Places on the screen.
const POINTERS: [&str; 4] = ["mouse", "cursor", "screen", "touch"];
/// Times that are not the moment of a row.
const DURATIONS: [&str; 18] = [
    "delta",
    "frametime",
    "step",
    "scale",
    "zone",
    "left",
    "remain",
    "limit",
    "wait",
    "cpu",
    "gpu",
    "render",
    "loadtime",
    "loading",
    "laptime",
    "best",
    "physics",
    "process",
];

/// A header's cell, such as `Player Pos.X (cm)`.
pub(super) struct Name<'a> {
    pub written: &'a str,
    /// In lower case, without separators or a unit in brackets.
    pub letters: String,
    /// What stands in brackets after it, in lower case.
    pub bracketed: String,
    /// A unit that is its last word, as in `x_cm`.
    suffix: Option<LengthUnit>,
}

/// What a vector, or three columns that share a stem, may be the position of.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Player,
    Camera,
    Other,
}

impl<'a> Name<'a> {
    pub fn new(cell: &'a str) -> Self {
        let written = trimmed(cell);
        let lower = written.to_lowercase();
        let (name, rest) = lower.split_once(['(', '[']).unwrap_or((&lower, ""));
        let mut bracketed = rest.trim_end_matches([')', ']']).trim().to_owned();
        let mut letters: String = name.chars().filter(|letter| !is_separator(*letter)).collect();
        if matches!(&*bracketed, "x" | "y" | "z") {
            letters += &std::mem::take(&mut bracketed);
        }
        let suffix = name.trim().rsplit_once(is_separator);
        let suffix = suffix.and_then(|(_, word)| word.parse().ok());
        Self { written, letters, bracketed, suffix }
    }

    /// The field whose own name this is.
    pub fn field(&self) -> Option<Field> {
        let is_it = |field: &Field| {
            field.word().chars().filter(|&letter| letter != '_').eq(self.letters.chars())
        };
        Field::ALL.iter().copied().find(is_it)
    }

    /// Its letters without a unit of length.
    pub fn stem(&self) -> &str {
        &self.letters[..self.letters.len() - self.suffix.map_or(0, |unit| unit.word().len())]
    }

    /// For `PosX` or `x_pos`, the rest of the name and the axis, from 0.
    pub fn axis(&self) -> Option<(&str, usize)> {
        let stem = self.stem();
        let axes = || ['x', 'y', 'z'].into_iter().zip(0..);
        let last = axes().find_map(|(axis, index)| Some((stem.strip_suffix(axis)?, index)));
        last.or_else(|| axes().find_map(|(axis, index)| Some((stem.strip_prefix(axis)?, index))))
    }

    /// Whether it belongs to a row of units under the header.
    pub fn is_only_a_unit(&self) -> bool {
        self.letters.is_empty() || LengthUnit::spelled(&self.letters).is_some()
    }

    pub fn length_unit(&self) -> Option<LengthUnit> {
        LengthUnit::spelled(&self.bracketed).or(self.suffix)
    }

    /// Whether it is a usual name for the moment at which a row was logged.
    pub fn is_time(&self) -> bool {
        let letters = self.letters.as_str();
        let has = |word: &&str| letters.contains(word);
        let is_short = matches!(self.without_time_unit().0, "t" | "ts" | "clock" | "epoch")
            || matches!(letters, "sec" | "secs" | "millis");
        let is_long = ["time", "elapsed", "seconds"].iter().any(has);
        is_short || is_long && !DURATIONS.iter().any(has)
    }

    pub fn time_unit(&self) -> Option<TimeUnit> {
        TimeUnit::spelled(&self.bracketed).or(self.without_time_unit().1)
    }

    fn without_time_unit(&self) -> (&str, Option<TimeUnit>) {
        const BEFORE_A_UNIT: [&str; 7] =
            ["time", "stamp", "elapsed", "clock", "epoch", "unix", "in"];
        for (words, unit) in TimeUnit::SPELLINGS {
            for (word, rest) in
                words.iter().filter_map(|word| Some((word, self.letters.strip_suffix(word)?)))
            {
                // `ts` and `timestamps` end in an s that is no unit.
                let is_apart =
                    *word != "s" || self.written.chars().nth_back(1).is_some_and(is_separator);
                let follows = rest == "t" || BEFORE_A_UNIT.iter().any(|it| rest.ends_with(it));
                if is_apart && follows || word.len() > 2 {
                    return (rest, Some(unit));
                }
            }
        }
        (&self.letters, None)
    }
}

impl Subject {
    pub fn of(stem: &str) -> Self {
        let has = |word: &&str| stem.contains(word);
        // A position's word outweighs others, so that `level_pos` is not taken for a velocity.
        let is_place = POSITION_WORDS.iter().any(|word| {
            stem.replace("veloc", "").replace("local", "").replace("block", "").contains(word)
        });
        // As in `vx`, `rx` and `qx`.
        let is_initial = stem.len() == 1 && stem != "p";
        let is_other = is_initial || stem.ends_with("up") || OTHER_VECTORS.iter().any(has);
        match () {
            _ if POINTERS.iter().any(has) || is_other && !is_place => Self::Other,
            _ if ["cam", "eye"].iter().any(has) => Self::Camera,
            _ => Self::Player,
        }
    }
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || "_-.#:/".contains(letter)
}
