//! Presets: the policy that ships with the game.

mod slots;
mod tables;
mod warnings;

pub use tables::{
    BuildPolicy, Draw, ErrorSource, Follow, OcclusionPolicy, Order, PoolPolicy, Preset,
    QuadtreePolicy, QueuePolicy, RingPolicy, Roots, Scheme, Seams, SplitRule, Targets,
    TileFallback,
};

use crate::settings::{Document, Table, Value};
use crate::{Problem, limits};

impl Document for Preset {
    const NOUN: &'static str = "preset";
    const BYTE_LIMIT: u64 = limits::PRESET_BYTES;
    const TABLES: &'static [Table] = &[
        Table::of::<Self>("", "Preset", Self::KEYS),
        Table::of::<QuadtreePolicy>("quadtree", "Quadtree", QuadtreePolicy::KEYS),
        Table::of::<RingPolicy>("rings", "Rings", RingPolicy::KEYS),
        Table::of::<QueuePolicy>("queue", "Queue budget", QueuePolicy::KEYS),
        Table::of::<BuildPolicy>("build", "Builds", BuildPolicy::KEYS),
        Table::of::<PoolPolicy>("pool", "Slot pool", PoolPolicy::KEYS),
        Table::of::<OcclusionPolicy>("occlusion", "Occlusion", OcclusionPolicy::KEYS),
        Table::of::<Targets>("targets", "Targets", Targets::KEYS),
    ];

    fn fill_in(&mut self, given: &Value, stem: &str) {
        if given["name"].is_null() {
            self.name = stem.to_owned();
        }
    }

    fn conflicts(&self) -> Vec<Problem> {
        warnings::of(self)
    }
}

impl Preset {
    /// The skirt of the scheme that streams, in metres.
    pub fn skirt_drop(&self) -> f64 {
        match self.scheme {
            Scheme::Quadtree => self.quadtree.skirt_drop,
            Scheme::Rings => self.rings.skirt_drop,
        }
    }

    /// Metres between vertices at the finest level of the scheme that streams.
    pub fn finest_spacing(&self) -> f64 {
        let (size, resolution) = match self.scheme {
            Scheme::Quadtree => (self.quadtree.min_size, self.quadtree.resolution),
            Scheme::Rings => (self.rings.chunk_size, self.rings.lod_resolutions[0]),
        };
        size / f64::from(resolution - 1)
    }

    /// The slots that a focus on the move needs, whatever its route.
    pub fn slots_to_move(&self) -> u32 {
        slots::needed(self)
    }

    /// [`slots_to_move`](Self::slots_to_move), if the pool has fewer.
    pub(crate) fn slot_shortfall(&self) -> Option<u32> {
        slots::shortfall(self)
    }
}

impl QuadtreePolicy {
    /// Side of a root, in metres.
    pub fn root_size(&self) -> f64 {
        self.min_size * f64::from(1u32 << self.max_depth)
    }
}

impl RingPolicy {
    /// The three radii as given, in chunks.
    pub fn radii(&self) -> [f64; 3] {
        [self.lod0_radius_chunks, self.lod1_radius_chunks, self.lod2_radius_chunks]
    }

    /// Sets the three radii, in chunks.
    pub fn set_radii(&mut self, radii: [f64; 3]) {
        [self.lod0_radius_chunks, self.lod1_radius_chunks, self.lod2_radius_chunks] = radii;
    }

    /// Side of a tile, in metres.
    pub fn tile_size(&self) -> f64 {
        self.chunk_size * f64::from(self.chunks_per_tile)
    }

    /// How far the loaded tiles reach from a focus anywhere in its tile, in chunks.
    pub fn loaded_reach_chunks(&self) -> f64 {
        f64::from(self.tile_radius * self.chunks_per_tile)
    }

    /// The dotted path of a LOD's radius.
    pub fn radius_key(lod: usize) -> String {
        format!("rings.lod{lod}_radius_chunks")
    }
}

impl OcclusionPolicy {
    /// Whether anything is cast or faded.
    pub fn is_active(&self) -> bool {
        self.enabled && self.fade_alpha >= 0.0
    }
}
