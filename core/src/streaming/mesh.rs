//! A mesh of the ground, and what it is called.

use std::fmt;

use crate::base::geometry::Rect;

/// Where an id spells its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Spelling {
    /// `q/LEVEL/X/Z`
    LevelFirst,
    /// `c/X/Z/LEVEL`
    LevelLast,
    /// `t/X/Z`
    NoLevel,
}

/// A kind of piece, such as a scheme's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Family {
    pub letter: u8,
    pub spelling: Spelling,
}

impl Family {
    /// Meshes that a game named itself. X counts them, and their log has the names.
    pub const LOGGED: Self = Self { letter: b'#', spelling: Spelling::NoLevel };

    pub const fn id(self, level: u8, x: i32, z: i32) -> PieceId {
        PieceId { family: self, level, z, x }
    }

    /// The id that `text` spells, if it is of this family.
    pub fn parse(self, text: &str) -> Option<PieceId> {
        let parts = text.strip_prefix(char::from(self.letter))?.strip_prefix('/')?.split('/');
        let parts: Vec<i32> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        match (self.spelling, &parts[..]) {
            (Spelling::LevelFirst, &[level, x, z]) | (Spelling::LevelLast, &[x, z, level]) => {
                Some(self.id(level.try_into().ok()?, x, z))
            }
            (Spelling::NoLevel, &[x, z]) => Some(self.id(0, x, z)),
            _ => None,
        }
    }
}

/// Names a piece of any scheme. Ids sort by level, then Z, then X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PieceId {
    pub family: Family,
    /// As the scheme counts: a depth, or a LOD.
    pub level: u8,
    pub z: i32,
    pub x: i32,
}

impl std::hash::Hash for PieceId {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.x as u32) << 32 | u64::from(self.z as u32));
        state.write_u16(u16::from_le_bytes([self.family.letter, self.level]));
    }
}

impl fmt::Display for PieceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { level, x, z, .. }, letter) = (self, char::from(self.family.letter));
        match self.family.spelling {
            Spelling::LevelFirst => write!(f, "{letter}/{level}/{x}/{z}"),
            Spelling::LevelLast => write!(f, "{letter}/{x}/{z}/{level}"),
            Spelling::NoLevel => write!(f, "{letter}/{x}/{z}"),
        }
    }
}

impl serde::Serialize for PieceId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A grid of vertices over a rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mesh {
    pub id: PieceId,
    pub rect: Rect,
    /// Vertices along a side. A game's log may leave it out.
    pub resolution: Option<u32>,
    pub skirt_m: f64,
    pub triangles: Option<u64>,
    /// How coarse it is; 0 is the finest.
    pub level: u32,
    /// An underlay is outside the pool, and shows only where nothing else does.
    pub is_underlay: bool,
}

impl Mesh {
    /// Whether it has another mesh's rectangle, and its resolution if that is known.
    pub fn stands_for(&self, other: &Self) -> bool {
        self.rect.matches(&other.rect)
            && other.resolution.is_none_or(|it| self.resolution == Some(it))
    }

    /// A mesh that lives in the pool.
    pub fn new(id: PieceId, rect: Rect, resolution: u32, skirt_m: f64, level: u32) -> Self {
        let triangles = Some(Self::triangles_in(resolution, skirt_m));
        let resolution = Some(resolution);
        Self { id, rect, resolution, skirt_m, triangles, level, is_underlay: false }
    }

    pub fn triangles_in(resolution: u32, skirt_m: f64) -> u64 {
        let cells = u64::from(resolution.saturating_sub(1));
        2 * cells * cells + if skirt_m > 0.0 { 8 * cells } else { 0 }
    }

    /// Metres between vertices; without a resolution, its size stands in.
    pub fn spacing_m(&self) -> f64 {
        self.rect.size.max_element() / f64::from(self.resolution.map_or(1, |side| side.max(2) - 1))
    }

    /// Whether both are for the same ground, as a chunk is at every LOD.
    pub fn is_same_ground(&self, other: &Self) -> bool {
        self.is_underlay == other.is_underlay && self.rect.matches(&other.rect)
    }
}

/// Whether a resident mesh is on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Drawn {
    #[default]
    No,
    Yes,
    /// Drawn and paid for, but another mesh stands for its ground.
    Extra,
}
