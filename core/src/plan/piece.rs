//! Names and places of the meshes that make up the ground.

use std::fmt;

use glam::DVec2;

use super::floor_i32;
use crate::preset::{Preset, QuadtreePolicy, RingPolicy, Scheme};

/// A mesh of the ground. Pieces sort by level, then Z, then X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the fields are the parts of the id")]
pub enum Piece {
    /// A quadtree node, `q/DEPTH/X/Z`. Its lowest corner is `(x, z) * size - root size / 2`.
    Node { depth: u8, z: i32, x: i32 },
    /// A ring chunk at one LOD, `c/X/Z/LOD`. Its lowest corner is `(x, z) * chunk size`.
    Chunk { lod: u8, z: i32, x: i32 },
    /// A tile's coarse mesh, `t/X/Z`.
    Tile { z: i32, x: i32 },
}

impl Piece {
    /// Whether this is a tile mesh, which lives outside the pool.
    pub fn is_tile(self) -> bool {
        matches!(self, Piece::Tile { .. })
    }

    /// For a node, the nodes above it, from its parent to its root.
    pub fn ancestors(self) -> impl Iterator<Item = Piece> {
        let parent = |piece: &Piece| match *piece {
            Piece::Node { depth: depth @ 1.., x, z } => {
                Some(Piece::Node { depth: depth - 1, x: x >> 1, z: z >> 1 })
            }
            _ => None,
        };
        std::iter::successors(parent(&self), parent)
    }

    /// Whether both name the same ground, as a chunk does at every LOD.
    pub fn is_same_ground(self, other: Piece) -> bool {
        match (self, other) {
            (Piece::Chunk { x, z, .. }, Piece::Chunk { x: x2, z: z2, .. }) => (x, z) == (x2, z2),
            _ => self == other,
        }
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Piece::Node { depth, x, z } => write!(f, "q/{depth}/{x}/{z}"),
            Piece::Chunk { x, z, lod } => write!(f, "c/{x}/{z}/{lod}"),
            Piece::Tile { x, z } => write!(f, "t/{x}/{z}"),
        }
    }
}

impl serde::Serialize for Piece {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A square of ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Square {
    /// The lowest X and Z.
    pub min: DVec2,
    /// The side, in metres.
    pub size: f64,
}

impl Square {
    /// The highest X and Z.
    pub fn max(&self) -> DVec2 {
        self.min + self.size
    }

    /// The middle.
    pub fn centre(&self) -> DVec2 {
        self.min + self.size * 0.5
    }

    /// Square metres.
    pub fn area(&self) -> f64 {
        self.size * self.size
    }

    /// The point of the square nearest to `point`.
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        point.clamp(self.min, self.max())
    }

    /// Whether `point` is inside, counting the low edges but not the high ones.
    pub fn contains(&self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max()).all()
    }

    pub(crate) fn of_node(root_size: f64, depth: u8, x: i32, z: i32) -> Self {
        let size = root_size / f64::from(1u32 << depth);
        Self { min: DVec2::new(x.into(), z.into()) * size - root_size * 0.5, size }
    }

    pub(crate) fn of_cell(size: f64, x: i32, z: i32) -> Self {
        Self { min: DVec2::new(x.into(), z.into()) * size, size }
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

    /// The ground that a piece covers.
    pub fn square(&self, piece: Piece) -> Square {
        match piece {
            Piece::Node { depth, x, z } => Square::of_node(self.quadtree.root_size(), depth, x, z),
            Piece::Chunk { x, z, .. } => Square::of_cell(self.rings.chunk_size, x, z),
            Piece::Tile { x, z } => Square::of_cell(self.rings.tile_size(), x, z),
        }
    }

    /// Vertices along a piece's side.
    pub fn resolution(&self, piece: Piece) -> u32 {
        match piece {
            Piece::Node { .. } => self.quadtree.resolution,
            Piece::Chunk { lod, .. } => self.rings.lod_resolutions[usize::from(lod)],
            Piece::Tile { .. } => self.rings.tile_resolution,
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
            Piece::Tile { .. } => 3,
        }
    }

    /// Triangles in a piece, with its skirt.
    pub fn triangles(&self, piece: Piece) -> u64 {
        let cells = u64::from(self.resolution(piece) - 1);
        2 * cells * cells + if self.skirt_drop(piece) > 0.0 { 8 * cells } else { 0 }
    }

    /// The X and Z of the chunk that holds a point.
    pub fn chunk_at(&self, point: DVec2) -> (i32, i32) {
        let chunk = point / self.rings.chunk_size;
        (floor_i32(chunk.x), floor_i32(chunk.y))
    }

    /// The tile that holds a chunk, and the chunk's source index in it.
    pub fn tile_of(&self, x: i32, z: i32) -> (Piece, usize) {
        let side = self.rings.chunks_per_tile as i32;
        let index = z.rem_euclid(side) * side + x.rem_euclid(side);
        (Piece::Tile { x: x.div_euclid(side), z: z.div_euclid(side) }, index as usize)
    }
}
