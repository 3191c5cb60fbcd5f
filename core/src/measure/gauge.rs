//! Keeps the errors and seams of what a streamer draws, updating only what changes.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::frustum::Frustum;
use super::survey::{Grid, Patch, TilePatches};
use super::{Reading, Seam};
use crate::plan::{Layout, Piece, Side, Square};
use crate::stream::{Change, Streamer};
use crate::world::World;

/// An edge of a node, or of a chunk's ground.
type EdgeKey = (Piece, Side);

struct TileMesh {
    patches: Arc<TilePatches>,
    /// By source index.
    is_covered: Vec<bool>,
}

/// Measures what a [`Streamer`] draws.
pub struct Gauge<'a> {
    world: &'a World,
    layout: Layout,
    tile_revision: u64,
    /// Each drawn piece's index in `coarse` or `finest`.
    places: FxHashMap<Piece, usize>,
    tiles: FxHashMap<Piece, TileMesh>,
    seams: FxHashMap<EdgeKey, Seam>,
    /// The parts of a reading that do not depend on the eye.
    settled: Reading,
    /// The pieces that pixel error looks at, side by side for a fast scan.
    coarse: Vec<(Piece, Patch)>,
    /// The rest.
    finest: Vec<(Piece, Patch)>,
}

impl<'a> Gauge<'a> {
    /// A gauge of the streamer's present state.
    pub fn new(world: &'a World, streamer: &Streamer) -> Self {
        let mut gauge = Self {
            world,
            layout: *streamer.layout(),
            tile_revision: 0,
            places: FxHashMap::default(),
            tiles: FxHashMap::default(),
            seams: FxHashMap::default(),
            settled: Reading::default(),
            coarse: Vec::new(),
            finest: Vec::new(),
        };
        gauge.start_over(streamer);
        gauge.settle();
        gauge
    }

    /// Catches up with one step of the streamer.
    pub fn follow(&mut self, streamer: &Streamer) {
        let is_visible = |change: Change| {
            matches!(change, Change::Created | Change::Released | Change::Replaced)
        };
        let mut changes =
            streamer.events().iter().filter(|(_, change)| is_visible(*change)).peekable();
        let same_tiles = streamer.tile_revision() == self.tile_revision;
        if changes.peek().is_none() && same_tiles {
            return;
        }
        if streamer.tree().is_some() || !same_tiles {
            self.start_over(streamer);
        } else {
            for &(piece, change) in changes {
                self.set_drawn(piece, change == Change::Created);
                self.survey_chunk_edges(piece, streamer);
            }
        }
        self.settle();
    }

    fn start_over(&mut self, streamer: &Streamer) {
        self.tile_revision = streamer.tile_revision();
        self.places.clear();
        self.coarse.clear();
        self.finest.clear();
        self.seams.clear();
        let chunks = self.layout.rings.chunks_per_tile;
        let mesh = |tile: Piece| {
            let patches = self.world.surveyor.tile(Grid::of(&self.layout, tile), chunks);
            (tile, TileMesh { patches, is_covered: vec![false; (chunks * chunks) as usize] })
        };
        self.tiles = streamer.drawn_tiles().into_iter().map(mesh).collect();
        let drawn = streamer.drawn();
        drawn.iter().for_each(|&piece| self.set_drawn(piece, true));
        for piece in drawn {
            self.survey_node_edges(piece);
            self.survey_chunk_edges(piece, streamer);
        }
    }

    fn set_drawn(&mut self, piece: Piece, is_drawn: bool) {
        match piece {
            Piece::Tile { .. } => return,
            Piece::Node { .. } => {}
            Piece::Chunk { x, z, .. } => {
                let (tile, at) = self.layout.tile_of(x, z);
                self.tiles.entry(tile).and_modify(|mesh| mesh.is_covered[at] = is_drawn);
            }
        }
        let list = if self.layout.level(piece) == 0 { &mut self.finest } else { &mut self.coarse };
        if is_drawn {
            let patch = self.world.surveyor.piece(Grid::of(&self.layout, piece));
            self.places.insert(piece, list.len());
            list.push((piece, patch));
        } else if let Some(at) = self.places.remove(&piece) {
            list.swap_remove(at);
            if let Some((moved, _)) = list.get(at) {
                self.places.insert(*moved, at);
            }
        }
    }

    fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.finest.iter().chain(&self.coarse).map(|(_, patch)| patch)
    }

    /// Meshes of one level share their vertices, so only a coarser neighbour makes a seam.
    fn survey_node_edges(&mut self, piece: Piece) {
        let Piece::Node { depth, x, z } = piece else { return };
        for side in Side::ALL {
            let across = Piece::Node { depth, x: x + side.step().0, z: z + side.step().1 };
            if let Some(coarser) = across.ancestors().find(|above| self.places.contains_key(above))
            {
                self.survey_edge((piece, side), [piece, coarser]);
            }
        }
    }

    fn survey_chunk_edges(&mut self, piece: Piece, streamer: &Streamer) {
        let Piece::Chunk { x, z, .. } = piece else { return };
        // Each edge has one name: the east or south side of some chunk.
        for (x, z, side) in [
            (x, z, Side::East),
            (x, z, Side::South),
            (x - 1, z, Side::East),
            (x, z - 1, Side::South),
        ] {
            let key = (Piece::Chunk { x, z, lod: 0 }, side);
            let here = streamer.shown_at_chunk(x, z);
            let there = streamer.shown_at_chunk(x + side.step().0, z + side.step().1);
            match here.zip(there).filter(|&(a, b)| self.layout.level(a) != self.layout.level(b)) {
                Some((a, b)) => self.survey_edge(key, [a.min(b), a.max(b)]),
                None => drop(self.seams.remove(&key)),
            }
        }
    }

    fn survey_edge(&mut self, key: EdgeKey, pieces: [Piece; 2]) {
        let edge = edge_of(self.layout.square(key.0), key.1);
        let [a, b] = pieces.map(|piece| Grid::of(&self.layout, piece));
        let (gap_m, top) = self.world.surveyor.seam(a, b, edge);
        self.seams.insert(key, Seam { pieces, edge, gap_m, top });
    }

    fn settle(&mut self) {
        self.settled.finest_error_m =
            self.finest.iter().map(|(_, patch)| patch.error_m).fold(0.0, f64::max);
        let rank = |seam: &Seam| (seam.gap_m, seam.top.z, seam.top.x);
        let widest = self.seams.values().reduce(|a, b| if rank(b) > rank(a) { b } else { a });
        (self.settled.seam_gap_m, self.settled.seam_top) =
            widest.map_or((0.0, DVec3::ZERO), |seam| (seam.gap_m, seam.top));
    }

    /// The frame's quality from an eye.
    pub fn read(&self, eye: DVec3) -> Reading {
        let mut worst = Worst::default();
        self.coarse.iter().for_each(|(piece, patch)| worst.offer(*piece, patch, eye));
        self.tiles.iter().for_each(|(&tile, mesh)| worst.offer_tile(tile, mesh, eye));
        let Some((piece, place)) = worst.found else { return self.settled };
        Reading {
            pixel_error: self.pixels(worst.severity),
            worst_piece: Some(piece),
            worst_place: place,
            ..self.settled
        }
    }

    fn pixels(&self, severity: f64) -> f64 {
        severity.sqrt() * self.world.scene().camera.pixels_per_metre()
    }

    /// A drawn mesh's error in metres, and in pixels from an eye. A tile counts only where it shows.
    pub fn error_of(&self, piece: Piece, eye: DVec3) -> Option<(f64, f64)> {
        if let Some(mesh) = self.tiles.get(&piece) {
            let mut worst = Worst::default();
            worst.offer_tile(piece, mesh, eye);
            return Some((mesh.patches.whole.error_m, self.pixels(worst.severity)));
        }
        let list = if self.layout.level(piece) == 0 { &self.finest } else { &self.coarse };
        let (_, patch) = &list[*self.places.get(&piece)?];
        Some((patch.error_m, self.pixels(patch.severity(eye))))
    }

    /// Every seam with a gap, widest first.
    pub fn seams(&self) -> Vec<Seam> {
        let mut seams: Vec<Seam> =
            self.seams.values().filter(|seam| seam.gap_m > 0.0).copied().collect();
        seams.sort_by(|a, b| b.gap_m.total_cmp(&a.gap_m).then(a.pieces.cmp(&b.pieces)));
        seams
    }

    /// Drawn meshes in the game camera's frustum: a simple runtime's draw calls.
    pub fn visible_pieces(&self, eye: DVec3, focus: DVec3) -> usize {
        let frustum = Frustum::new(&self.world.scene().camera, eye, focus);
        let patches = self.patches().chain(self.tiles.values().map(|mesh| &mesh.patches.whole));
        patches.filter(|patch| frustum.sees_box(patch.min, patch.max)).count()
    }
}

fn edge_of(square: Square, side: Side) -> [DVec2; 2] {
    let (min, max) = (square.min, square.max());
    match side {
        Side::North => [min, max.with_y(min.y)],
        Side::East => [min.with_x(max.x), max],
        Side::South => [min.with_y(max.y), max],
        Side::West => [min, max.with_x(min.x)],
    }
}

/// The patch that looks worst so far. Ties go by piece, so the order of offers does not matter.
#[derive(Default)]
struct Worst {
    severity: f64,
    found: Option<(Piece, DVec3)>,
}

impl Worst {
    fn offer(&mut self, piece: Piece, patch: &Patch, eye: DVec3) {
        // Nearly every patch loses, and this test for it needs no division.
        if patch.error_m * patch.error_m * 1.001 <= self.severity * patch.distance_squared(eye) {
            return;
        }
        let severity = patch.severity(eye);
        let wins_tie =
            || severity == self.severity && self.found.is_some_and(|(other, _)| piece < other);
        if severity > self.severity || wins_tie() {
            *self = Self { severity, found: Some((piece, (patch.min + patch.max) / 2.0)) };
        }
    }

    fn offer_tile(&mut self, tile: Piece, mesh: &TileMesh, eye: DVec3) {
        let nearest_squared = mesh.patches.whole.distance_squared(eye);
        for (_, patch) in mesh.patches.by_chunk.iter().filter(|(at, _)| !mesh.is_covered[*at]) {
            if patch.error_m * patch.error_m / nearest_squared < self.severity {
                break;
            }
            self.offer(tile, patch, eye);
        }
    }
}
