//! The pieces of the two built-in schemes, as games name them.

use std::fmt;

use super::quadtree::NODES;
use super::rings::{CHUNKS, TILES};
use crate::streaming::PieceId;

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
    /// The piece that an id names, if it is of a built-in scheme.
    #[doc(hidden)]
    pub fn of(PieceId { family, level, z, x }: PieceId) -> Option<Self> {
        match family {
            NODES => Some(Self::Node { depth: level, z, x }),
            CHUNKS => Some(Self::Chunk { lod: level, z, x }),
            TILES => Some(Self::Tile { z, x }),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn id(self) -> PieceId {
        match self {
            Self::Node { depth, z, x } => NODES.id(depth, x, z),
            Self::Chunk { lod, z, x } => CHUNKS.id(lod, x, z),
            Self::Tile { z, x } => TILES.id(0, x, z),
        }
    }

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
        self.id().fmt(f)
    }
}

impl serde::Serialize for Piece {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
