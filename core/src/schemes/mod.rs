//! The schemes, a folder each. This file is the only other place that names them.

mod piece;
pub mod quadtree;
pub mod rings;
mod validation;

pub use piece::Piece;

use crate::preset::{Preset, Scheme};
use crate::streaming::LodScheme;

/// A scheme under a preset, whether or not the preset streams it.
pub fn named(scheme: Scheme, preset: &Preset) -> Box<dyn LodScheme> {
    match scheme {
        Scheme::Quadtree => Box::new(quadtree::QuadtreeScheme::new(preset)),
        Scheme::Rings => Box::new(rings::RingScheme::new(preset)),
    }
}

/// The scheme that a preset streams.
pub fn of(preset: &Preset) -> Box<dyn LodScheme> {
    named(preset.scheme, preset)
}

/// Whether a table of a preset belongs to a scheme that it does not stream.
pub fn is_idle_table(table: &str, preset: &Preset) -> bool {
    table.parse().is_ok_and(|scheme: Scheme| scheme != preset.scheme)
}

/// Whether the setting at a dotted path does anything under a preset's other settings.
pub fn is_used(path: &str, preset: &Preset) -> bool {
    match path.split_once('.').unwrap_or_default() {
        ("build", key) => key == "workers" || preset.build.workers > 0,
        ("queue", _) => of(preset).uses_key(path),
        (table, _) => table.parse().ok().is_none_or(|scheme| named(scheme, preset).uses_key(path)),
    }
}

impl Preset {
    /// The skirt of the scheme that streams, in metres.
    pub fn skirt_drop(&self) -> f64 {
        of(self).profile().skirt_m
    }

    /// Metres between vertices at the finest level of the scheme that streams.
    pub fn finest_spacing(&self) -> f64 {
        of(self).profile().finest_spacing_m
    }

    /// The slots that a focus on the move needs, whatever its route. It is 1 where the need depends
    /// on the camera or the speed, so that only a replay can tell.
    pub fn slots_to_move(&self) -> u32 {
        of(self).slots_to_move(0).unwrap_or(1)
    }

    /// [`slots_to_move`](Self::slots_to_move), if the pool has fewer.
    pub(crate) fn slot_shortfall(&self) -> Option<u32> {
        of(self).slots_to_move(self.pool.slots).filter(|&needed| needed > self.pool.slots)
    }
}
