//! The queue plan: what to remove and create, in order, to turn current chunks into desired ones.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::DVec2;

/// What a game knows about one tile. Chunks are named by their source index.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TileState {
    /// The LOD of each resident chunk.
    pub current: BTreeMap<usize, u8>,
    /// The LOD of each wanted chunk.
    pub desired: BTreeMap<usize, u8>,
    /// Whether the tile wants its coarse mesh alone.
    pub wants_tile_lod: bool,
    /// The lowest corner of each chunk. A chunk without one uses the tile's.
    pub chunk_origins: BTreeMap<usize, DVec2>,
    /// The tile's lowest corner.
    pub origin: DVec2,
}

/// A chunk to remove.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remove {
    /// Index into the tiles that were given.
    pub tile: usize,
    /// Source index in that tile.
    pub chunk: usize,
}

/// A chunk to build, or to rebuild at another LOD.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Create {
    /// Index into the tiles that were given.
    pub tile: usize,
    /// Source index in that tile.
    pub chunk: usize,
    /// The LOD to build.
    pub lod: u8,
    /// Squared distance from the focus to the chunk's origin.
    pub distance_squared: f64,
    /// False for a change of LOD, which keeps its slot.
    pub needs_slot: bool,
    origin: DVec2,
}

/// Work for the streamer.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct QueuePlan {
    /// In the caller's order; served from the back.
    pub removes: Vec<Remove>,
    /// Nearest first.
    pub creates: Vec<Create>,
}

/// Plans the queue afresh from the state of each tile.
pub fn plan_queue(tiles: &[TileState], focus: DVec2) -> QueuePlan {
    let mut plan = QueuePlan::default();
    for (tile, state) in tiles.iter().enumerate() {
        let unwanted = |chunk: &&usize| state.wants_tile_lod || !state.desired.contains_key(chunk);
        plan.removes
            .extend(state.current.keys().filter(unwanted).map(|&chunk| Remove { tile, chunk }));
        for (&chunk, &lod) in state.desired.iter().filter(|_| !state.wants_tile_lod) {
            let current = state.current.get(&chunk);
            if current != Some(&lod) {
                let origin = state.chunk_origins.get(&chunk).copied().unwrap_or(state.origin);
                let (distance_squared, needs_slot) =
                    (focus.distance_squared(origin), current.is_none());
                plan.creates.push(Create {
                    tile,
                    chunk,
                    lod,
                    distance_squared,
                    needs_slot,
                    origin,
                });
            }
        }
    }
    let rank = |create: &Create| (create.distance_squared, create.origin.y, create.origin.x);
    plan.creates.sort_by(|a, b| chunk_order(rank(a), rank(b)));
    plan
}

/// Orders `(distance², z, x)`: nearest first, then by Z, then by X.
fn chunk_order(a: (f64, f64, f64), b: (f64, f64, f64)) -> Ordering {
    a.0.total_cmp(&b.0).then_with(|| (a.1, a.2).partial_cmp(&(b.1, b.2)).unwrap_or(Ordering::Equal))
}

impl QueuePlan {
    /// Takes one frame's work out of the plan, and returns it in the order to serve it. A create
    /// that finds no free slot keeps its place and costs no permit.
    pub fn drain(&mut self, ops_per_frame: usize, free_slots: usize) -> QueuePlan {
        let kept = self.removes.len().saturating_sub(ops_per_frame);
        let removes: Vec<Remove> = self.removes.drain(kept..).rev().collect();
        let (mut permits, mut free_slots) =
            (ops_per_frame - removes.len(), free_slots + removes.len());
        let is_served = |create: &mut Create| {
            let is_served = permits > 0 && (!create.needs_slot || free_slots > 0);
            if is_served {
                permits -= 1;
                free_slots -= usize::from(create.needs_slot);
            }
            is_served
        };
        QueuePlan { removes, creates: self.creates.extract_if(.., is_served).collect() }
    }
}
