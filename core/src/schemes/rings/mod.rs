//! Rings: chunks at three levels of detail around the focus, over coarse tile meshes.

mod advice;
mod chunks;
mod explain;
mod fit;
mod overlay;
mod spans;
mod tiles;
mod tune;

use chunks::Chunks;
use glam::DVec2;
pub use spans::{lod_at, plan};

use crate::base::Stopped;
use crate::base::geometry::{Rect, Square, floor_i32};
use crate::preset::{Preset, RingPolicy};
use crate::streaming::scheme::fitting::{Evidence, Knob};
use crate::streaming::scheme::{
    Coverage, Fault, Handle, Ink, Level, Lever, Profile, Shape, Trials, Underlays,
};
use crate::streaming::{
    Drawn, Family, Ground, LodScheme, Mesh, PieceId, Scheduler, Spelling, View,
};
use crate::{Problem, units};

/// `c/X/Z/LOD`, whose lowest corner is `(x, z) * chunk size`.
pub const CHUNKS: Family = Family { letter: b'c', spelling: Spelling::LevelLast };
/// `t/X/Z`, a tile's coarse mesh.
pub const TILES: Family = Family { letter: b't', spelling: Spelling::NoLevel };
/// Tile meshes come after the three LODs.
pub const TILE_LEVEL: u32 = 3;

/// The least tidy LOD 0 radius, in chunks, that keeps the focus on the finest ground.
const LEAST_RADIUS: f64 = 0.75;

pub fn square_of(policy: &RingPolicy, piece: PieceId) -> Square {
    let size = if piece.family == TILES { policy.tile_size() } else { policy.chunk_size };
    Square::of_cell(size, piece.x, piece.z)
}

/// A LOD past the last is meshed as the last.
pub fn resolution_of(policy: &RingPolicy, piece: PieceId) -> u32 {
    match piece.family {
        TILES => policy.tile_resolution,
        _ => policy.lod_resolutions[usize::from(piece.level.min(2))],
    }
}

pub fn chunk_at(policy: &RingPolicy, point: DVec2) -> (i32, i32) {
    let chunk = point / policy.chunk_size;
    (floor_i32(chunk.x), floor_i32(chunk.y))
}

/// The tile that holds a chunk, and the chunk's source index in it.
pub fn tile_of(policy: &RingPolicy, x: i32, z: i32) -> (PieceId, usize) {
    let side = policy.chunks_per_tile.max(1) as i32;
    let index = z.rem_euclid(side) * side + x.rem_euclid(side);
    (TILES.id(0, x.div_euclid(side), z.div_euclid(side)), index as usize)
}

#[derive(Clone, Debug)]
pub struct RingScheme {
    preset: std::sync::Arc<Preset>,
    chunks: Chunks,
}

impl RingScheme {
    pub fn new(preset: &Preset) -> Self {
        let chunks = Chunks::new(&preset.rings, preset.queue.look_ahead_seconds > 0.0);
        Self { preset: preset.clone().into(), chunks }
    }

    /// Every loaded tile, built or not.
    pub fn loaded_tiles(&self) -> Vec<PieceId> {
        self.chunks.tiles.loaded().collect()
    }

    /// The chunk or tile mesh shown for a chunk's ground.
    pub fn shown_at(&self, x: i32, z: i32) -> Option<PieceId> {
        self.chunks.tiles.shown_at(x, z)
    }
}

impl LodScheme for RingScheme {
    fn under(&self, preset: &Preset) -> Box<dyn LodScheme> {
        Box::new(Self::new(preset))
    }

    fn profile(&self) -> Profile {
        let rings = &self.preset.rings;
        let lods = (0..).zip(rings.radii()).map(|(lod, radius): (u8, f64)| Level {
            size_m: rings.chunk_size,
            label: format!("LOD {lod}, to {} m", units::number(radius.abs() * rings.chunk_size)),
        });
        let tiles = Level { size_m: rings.tile_size(), label: "Tile mesh".into() };
        Profile {
            levels: lods.chain([tiles]).collect(),
            resolution: rings.lod_resolutions.into_iter().fold(2, u32::max),
            underlays: Some(Underlays {
                count: (2 * rings.tile_radius + 1).pow(2),
                resolution: rings.tile_resolution,
                level: TILE_LEVEL,
                cells: rings.chunks_per_tile,
            }),
            skirt_m: rings.skirt_drop,
            skirt_key: "rings.skirt_drop",
            finest_spacing_m: rings.chunk_size / f64::from(rings.lod_resolutions[0].max(2) - 1),
            detail_reach_m: rings.outer_radius().max(4.0) * rings.chunk_size * 1.1,
            ground_reach_m: rings.tile_size() * (f64::from(rings.tile_radius) + 0.5),
            is_stitched: false,
            is_culled: false,
        }
    }

    fn describe(&self, piece: PieceId) -> Option<Mesh> {
        let level = match (piece.family, piece.level) {
            (CHUNKS, lod @ ..3) => lod.into(),
            (TILES, _) => TILE_LEVEL,
            _ => return None,
        };
        let rings = &self.preset.rings;
        let (rect, resolution) = (square_of(rings, piece).into(), resolution_of(rings, piece));
        let mesh = Mesh::new(piece, rect, resolution, rings.skirt_drop, level);
        Some(Mesh { is_underlay: piece.family == TILES, ..mesh })
    }

    fn select(&mut self, view: &View, ground: &dyn Ground, scheduler: &mut Scheduler) -> bool {
        self.chunks.select(view, ground, scheduler)
    }

    fn place(&mut self, piece: PieceId, scheduler: &mut Scheduler) {
        self.chunks.place(piece, scheduler);
    }

    fn wanted(&self) -> Vec<PieceId> {
        self.chunks.tiles.chunks(|cell| cell.wanted).collect()
    }

    fn resident(&self) -> Vec<(PieceId, Drawn)> {
        let chunks = self.chunks.tiles.chunks(|cell| cell.resident);
        chunks.map(|chunk| (chunk, Drawn::Yes)).chain(self.chunks.tiles.built()).collect()
    }

    fn remove(&mut self, piece: PieceId) {
        self.chunks.tiles.set_cell(piece.x, piece.z, tiles::Cell::default());
    }

    fn settle(&mut self, scheduler: &mut Scheduler) -> Option<Coverage> {
        Some(self.chunks.tiles.settle(scheduler))
    }

    fn holes(&self, centre: DVec2, radius: f64, ground: &dyn Ground, visit: &mut dyn FnMut(Rect)) {
        self.chunks.tiles.holes_near(centre, radius, ground, &mut |hole| visit(hole.into()));
    }

    fn ground(&self) -> Option<Rect> {
        self.chunks.tiles.ground().map(Rect::from)
    }

    fn ground_to_cover(&self, extent: Option<Rect>) -> Option<Rect> {
        // A chunk exists where its centre does.
        let size = self.preset.rings.chunk_size;
        let snap = |corner: DVec2| (corner / size - 0.5).ceil() * size;
        let (ground, land) =
            (self.ground()?, extent.map(|it| Rect::between(snap(it.min), snap(it.max()))));
        Some(land.map_or(ground, |land| land.common(&ground)))
    }

    fn piece_like(&self, mesh: &Mesh) -> Option<PieceId> {
        let (x, z) = chunk_at(&self.preset.rings, mesh.rect.centre());
        let pieces =
            (0..3).map(|lod| CHUNKS.id(lod, x, z)).chain([tile_of(&self.preset.rings, x, z).0]);
        pieces
            .filter_map(|piece| self.describe(piece))
            .find(|own| own.stands_for(mesh))
            .map(|own| own.id)
    }

    fn anchor(&self, mesh: &Mesh) -> DVec2 {
        if mesh.is_underlay { mesh.rect.centre() } else { mesh.rect.min }
    }

    fn walk_order(&self, piece: PieceId) -> u64 {
        self.chunks.tiles.walk_order(piece)
    }

    fn bytes(&self) -> usize {
        self.chunks.tiles.bytes()
    }

    fn pieces_across(&self, ground: &dyn Ground) -> f64 {
        let rings = &self.preset.rings;
        let radius = rings.outer_radius().min(rings.loaded_reach_chunks());
        if rings.enabled && ground.is_endless() { 2.0 * radius } else { 0.0 }
    }

    fn parse_id(&self, text: &str) -> Option<PieceId> {
        CHUNKS.parse(text).or(TILES.parse(text))
    }

    fn piece_at(&self, point: DVec2) -> Option<PieceId> {
        let (tiles, (x, z)) = (&self.chunks.tiles, chunk_at(&self.preset.rings, point));
        let wanted = tiles.cell(x, z).wanted.map(|lod| CHUNKS.id(lod, x, z));
        let tile = Some(tile_of(&self.preset.rings, x, z).0).filter(|&tile| tiles.is_loaded(tile));
        wanted.or(tiles.shown_at(x, z)).or(tile)
    }

    fn parent(&self, piece: PieceId) -> Option<(&'static str, PieceId)> {
        (piece.family == CHUNKS).then(|| ("Tile", tile_of(&self.preset.rings, piece.x, piece.z).0))
    }

    fn reasons(&self, piece: PieceId, view: &View, ground: &dyn Ground) -> Vec<String> {
        vec![match piece.family {
            TILES => explain::tile(&self.preset, &self.chunks.tiles, piece),
            _ => explain::chunk(&self.preset.rings, &self.chunks.tiles, piece, view, ground),
        }]
    }

    fn shapes(&self, view: &View, _: &dyn Ground) -> Vec<Shape> {
        overlay::shapes(&self.preset.rings, &self.chunks.tiles, view)
    }

    fn inks(&self) -> Vec<Ink> {
        Vec::from_iter((self.preset.queue.look_ahead_seconds > 0.0).then_some(Ink::Ahead))
    }

    fn handles(&self, view: &View) -> Vec<Handle> {
        (0..3).map(|lod| overlay::handle(&self.preset.rings, lod, view)).collect()
    }

    fn warnings(&self) -> Vec<Problem> {
        advice::warnings(&self.preset.rings)
    }

    fn notes(&self) -> Vec<Problem> {
        advice::notes(&self.preset)
    }

    fn slots_to_move(&self, _: u32) -> Option<u32> {
        // Removes go first, so no more chunks are resident than are ever wanted.
        let looks_ahead = self.preset.queue.look_ahead_seconds > 0.0;
        (!looks_ahead).then(|| spans::most_chunks(&self.preset.rings).max(1) as u32)
    }

    fn cause_of(&self, fault: Fault) -> Option<String> {
        advice::cause_of(fault, &self.preset.rings)
    }

    fn levers(&self, fault: Fault) -> Vec<Lever> {
        advice::levers(fault, &self.preset.rings)
    }

    fn tunes(&self, key: &str) -> Result<bool, Problem> {
        if !self.preset.rings.enabled || self.preset.rings.tile_radius == 0 {
            let fix = "set `rings.enabled = true`, with a `tile_radius` of at least 1";
            return Err(Problem::error("these rings have no radii to tune", fix).at_key("rings"));
        }
        Ok(key.ends_with("_radius_chunks"))
    }

    fn tune(&self, trials: &mut dyn Trials) -> Result<(), Stopped> {
        tune::search(&self.preset, trials)
    }

    fn guesses(&self, evidence: &Evidence) -> Vec<Vec<Preset>> {
        vec![Vec::from_iter(fit::guess(&self.preset, evidence))]
    }

    fn knobs(&self) -> Vec<Knob> {
        fit::knobs()
    }

    fn resolution_keys(&self) -> Vec<String> {
        (0..3).map(|lod| format!("rings.lod_resolutions.{lod}")).collect()
    }
}
