use std::collections::BTreeMap;

use lodscope_core::glam::DVec2;
use lodscope_core::plan::Piece;
use lodscope_core::preset::{Preset, RingPolicy, TileFallback};

use super::{Outcome, nearest_first, triangles};

struct Chunk {
    x: i32,
    z: i32,
    origin: DVec2,
    is_populated: bool,
    current: Option<u8>,
    desired: Option<u8>,
}

impl Chunk {
    fn piece(&self, lod: Option<u8>) -> Option<Piece> {
        Some(Piece::Chunk { x: self.x, z: self.z, lod: lod? })
    }
}

struct Tile {
    is_built: bool,
    /// By source index.
    chunks: Vec<Chunk>,
}

#[derive(Default)]
pub struct Chunks {
    /// By Z, then X.
    tiles: BTreeMap<(i32, i32), Tile>,
}

impl Chunks {
    pub fn step(
        &mut self,
        preset: &Preset,
        focus: DVec2,
        is_populated: &impl Fn(DVec2) -> bool,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        self.load_tiles(&preset.rings, focus, is_populated, &mut outcome);
        self.plan_rings(&preset.rings, focus);
        self.drain(preset, focus, &mut outcome);
        self.build_tiles(preset, focus);
        outcome
    }

    fn load_tiles(
        &mut self,
        policy: &RingPolicy,
        focus: DVec2,
        is_populated: &impl Fn(DVec2) -> bool,
        outcome: &mut Outcome,
    ) {
        let (side, radius) = (policy.chunks_per_tile as i32, policy.tile_radius as i32);
        let middle = (focus / (policy.chunk_size * f64::from(side))).floor().as_ivec2();
        let mut old_tiles = std::mem::take(&mut self.tiles);
        for tile_z in middle.y - radius..=middle.y + radius {
            for tile_x in middle.x - radius..=middle.x + radius {
                let chunk = |index: i32| {
                    let (x, z) = (tile_x * side + index % side, tile_z * side + index / side);
                    let origin = DVec2::new(x.into(), z.into()) * policy.chunk_size;
                    let is_populated = is_populated(origin + policy.chunk_size / 2.0);
                    Chunk { x, z, origin, is_populated, current: None, desired: None }
                };
                let fresh =
                    || Tile { is_built: false, chunks: (0..side * side).map(chunk).collect() };
                self.tiles.insert(
                    (tile_z, tile_x),
                    old_tiles.remove(&(tile_z, tile_x)).unwrap_or_else(fresh),
                );
            }
        }
        let dropped = old_tiles.values().flat_map(|tile| &tile.chunks);
        outcome.removed.extend(dropped.filter_map(|chunk| chunk.piece(chunk.current)));
    }

    fn chunks(&mut self) -> impl Iterator<Item = &mut Chunk> {
        self.tiles.values_mut().flat_map(|tile| &mut tile.chunks)
    }

    fn plan_rings(&mut self, policy: &RingPolicy, focus: DVec2) {
        let radii =
            [policy.lod0_radius_chunks, policy.lod1_radius_chunks, policy.lod2_radius_chunks];
        for chunk in self.chunks().filter(|chunk| policy.enabled && chunk.is_populated) {
            let distance_squared = focus.distance_squared(chunk.origin + policy.chunk_size / 2.0);
            chunk.desired = (0..3).find(|&lod| {
                distance_squared <= (radii[usize::from(lod)] * policy.chunk_size).powi(2)
            });
        }
    }

    /// A tile wants its tile LOD only when it desires no chunk, so it needs no rule of its own.
    fn drain(&mut self, preset: &Preset, focus: DVec2, outcome: &mut Outcome) {
        let mut slots_used = self.chunks().filter(|chunk| chunk.current.is_some()).count() as u32;
        let (removes, mut creates): (Vec<_>, Vec<_>) = self
            .chunks()
            .filter(|chunk| chunk.current != chunk.desired)
            .partition(|chunk| chunk.desired.is_none());
        nearest_first(&mut creates, |chunk| {
            (focus.distance_squared(chunk.origin), (chunk.z, chunk.x))
        });
        let mut permits = preset.queue.ops_per_frame;
        for chunk in removes.into_iter().rev() {
            let piece = chunk.piece(chunk.current).unwrap();
            if permits == 0 {
                outcome.remove_queue.push(piece);
                continue;
            }
            (permits, slots_used, chunk.current) = (permits - 1, slots_used - 1, None);
            outcome.removed.insert(piece);
        }
        for chunk in creates {
            let (piece, slots_needed) =
                (chunk.piece(chunk.desired).unwrap(), u32::from(chunk.current.is_none()));
            if permits == 0 || slots_used + slots_needed > preset.pool.slots {
                outcome.waited_for_slot |= permits > 0;
                outcome.create_queue.push(piece);
                continue;
            }
            (permits, slots_used, chunk.current) =
                (permits - 1, slots_used + slots_needed, chunk.desired);
            outcome.created.push(piece);
        }
    }

    fn build_tiles(&mut self, preset: &Preset, focus: DVec2) {
        let size = preset.rings.chunk_size * f64::from(preset.rings.chunks_per_tile);
        let mut unbuilt: Vec<_> =
            self.tiles.iter_mut().filter(|(_, tile)| !tile.is_built).collect();
        nearest_first(&mut unbuilt, |&(&(z, x), _)| {
            (focus.distance_squared(DVec2::new(x.into(), z.into()) * size + size / 2.0), (z, x))
        });
        for (_, tile) in unbuilt.into_iter().take(preset.queue.tile_ops_per_frame as usize) {
            tile.is_built = true;
        }
    }

    pub fn measure(&self, policy: &RingPolicy, outcome: &mut Outcome) {
        for (&(z, x), tile) in &self.tiles {
            let wants_tile_lod = tile.chunks.iter().all(|chunk| chunk.desired.is_none());
            let shows_mesh =
                tile.is_built && (wants_tile_lod || policy.tile_fallback == TileFallback::Underlay);
            outcome.built_tiles.extend(tile.is_built.then_some(Piece::Tile { x, z }));
            if shows_mesh {
                outcome.drawn_tiles.insert(Piece::Tile { x, z });
                outcome.triangles += triangles(policy.tile_resolution, policy.skirt_drop);
            }
            for chunk in tile.chunks.iter().filter(|chunk| chunk.is_populated) {
                outcome.wanted.extend(chunk.piece(chunk.desired));
                outcome.resident.extend(chunk.piece(chunk.current));
                if let Some(lod) = chunk.current {
                    outcome.triangles +=
                        triangles(policy.lod_resolutions[usize::from(lod)], policy.skirt_drop);
                }
                match (chunk.current, chunk.desired) {
                    (None, _) if !shows_mesh => outcome.hole_cells += 1,
                    (None, Some(_)) => outcome.late_cells += 1,
                    (Some(current), Some(desired)) if current > desired => outcome.late_cells += 1,
                    _ => {}
                }
            }
        }
        outcome.drawn = outcome.resident.clone();
    }
}
