//! The four planners: quadtree, ring plan, queue plan and occlusion. Each is usable alone, and
//! none knows a file, a clock or a GPU. Points on the ground are `DVec2`s of world X and Z.

use glam::DVec2;

pub use super::queue_plan::{Create, QueuePlan, Remove, TileState, plan_queue};
pub use crate::base::geometry::{Side, Square};
use crate::preset::{Preset, QuadtreePolicy, RingPolicy, Scheme};
pub use crate::schemes::Piece;
pub use crate::schemes::quadtree::{Node, Quadrant, Quadtree};
pub use crate::schemes::rings::lod_at;
use crate::schemes::{quadtree, rings};
pub use crate::streaming::{Fade, Fader, Hit, OPAQUE_ALPHA};
use crate::streaming::{Mesh, PieceId};

/// The wanted chunks of the loaded tiles, by Z and then X. `is_populated` is asked about centres.
/// The work follows the rings, however many tiles are loaded.
pub fn plan_rings(
    policy: &RingPolicy,
    focus: DVec2,
    is_populated: impl Fn(DVec2) -> bool,
) -> Vec<Piece> {
    pieces(rings::plan(policy, focus, is_populated)).collect()
}

pub(super) fn pieces(ids: impl IntoIterator<Item = PieceId>) -> impl Iterator<Item = Piece> {
    ids.into_iter().filter_map(Piece::of)
}

impl Quadtree {
    /// The node that is `piece`, else the leaf above it, or none outside the roots.
    pub fn covering(&self, piece: Piece) -> Option<Node<'_>> {
        self.find(piece.id())
    }

    /// Leaves that the last [`select`](Self::select) added: the geometry now needed.
    pub fn needed(&self) -> impl Iterator<Item = Piece> {
        pieces(self.new_leaves())
    }

    /// Leaves that the last [`select`](Self::select) took away: the geometry released. Keep it on
    /// screen until its replacement is built, as a [`Streamer`](crate::stream::Streamer) does.
    pub fn released(&self) -> impl Iterator<Item = Piece> {
        pieces(self.lost_leaves())
    }
}

impl Node<'_> {
    /// Its id.
    pub fn piece(&self) -> Piece {
        let PieceId { level, z, x, .. } = self.id();
        Piece::Node { depth: level, z, x }
    }
}

/// Where a preset puts each piece, and how finely it meshes it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// What streams the terrain.
    pub scheme: Scheme,
    /// The preset's `[quadtree]`.
    pub quadtree: QuadtreePolicy,
    /// The preset's `[rings]`.
    pub rings: RingPolicy,
}

impl Layout {
    /// The layout of a preset.
    pub fn of(preset: &Preset) -> Self {
        Self { scheme: preset.scheme, quadtree: preset.quadtree, rings: preset.rings }
    }

    /// A preset that has this layout.
    #[doc(hidden)]
    pub fn preset(&self) -> Preset {
        Preset {
            scheme: self.scheme,
            quadtree: self.quadtree,
            rings: self.rings,
            ..Preset::default()
        }
    }

    /// The ground that a piece covers.
    pub fn square(&self, piece: Piece) -> Square {
        match piece {
            Piece::Node { .. } => quadtree::square_of(self.quadtree.root_size(), piece.id()),
            _ => rings::square_of(&self.rings, piece.id()),
        }
    }

    /// Vertices along a piece's side.
    pub fn resolution(&self, piece: Piece) -> u32 {
        match piece {
            Piece::Node { .. } => self.quadtree.resolution,
            _ => rings::resolution_of(&self.rings, piece.id()),
        }
    }

    /// How far a piece's skirt hangs, in metres.
    pub fn skirt_drop(&self, piece: Piece) -> f64 {
        match piece {
            Piece::Node { .. } => self.quadtree.skirt_drop,
            _ => self.rings.skirt_drop,
        }
    }

    /// How coarse a piece is: 0 is the finest level of either scheme, and tile meshes are 3.
    pub fn level(&self, piece: Piece) -> u32 {
        match piece {
            Piece::Node { depth, .. } => self.quadtree.max_depth.saturating_sub(depth.into()),
            Piece::Chunk { lod, .. } => lod.into(),
            Piece::Tile { .. } => rings::TILE_LEVEL,
        }
    }

    /// Triangles in a piece, with its skirt.
    pub fn triangles(&self, piece: Piece) -> u64 {
        Mesh::triangles_in(self.resolution(piece), self.skirt_drop(piece))
    }

    /// The X and Z of the chunk that holds a point.
    pub fn chunk_at(&self, point: DVec2) -> (i32, i32) {
        rings::chunk_at(&self.rings, point)
    }

    /// The tile that holds a chunk, and the chunk's source index in it.
    pub fn tile_of(&self, x: i32, z: i32) -> (Piece, usize) {
        let (PieceId { x, z, .. }, index) = rings::tile_of(&self.rings, x, z);
        (Piece::Tile { x, z }, index)
    }
}
