//! The ring plan: which LOD each chunk wants.

use std::ops::Range;

use glam::DVec2;

use super::CHUNKS;
use crate::base::geometry::{Square, floor_i32};
use crate::preset::RingPolicy;
use crate::streaming::PieceId;

/// The LOD wanted by a chunk centred on `centre`, or none past the rings.
pub fn lod_at(policy: &RingPolicy, focus: DVec2, centre: DVec2) -> Option<u8> {
    held_lod(policy, focus.distance_squared(centre), None)
}

/// The LOD at a distance, for a chunk that the last plan wanted at `held`.
pub(super) fn held_lod(policy: &RingPolicy, distance_squared: f64, held: Option<u8>) -> Option<u8> {
    (0..).zip(policy.radii()).filter(|_| policy.enabled).find_map(|(lod, radius)| {
        let slack =
            if held.is_some_and(|held| held <= lod) { policy.hysteresis_chunks } else { 0.0 };
        (distance_squared <= reach_squared(policy, radius.abs() + slack)).then_some(lod)
    })
}

/// The wanted chunks of the loaded tiles, by Z and then X. `is_populated` is asked about centres.
/// The work follows the rings, however many tiles are loaded.
pub fn plan(
    policy: &RingPolicy,
    focus: DVec2,
    is_populated: impl Fn(DVec2) -> bool,
) -> Vec<PieceId> {
    let mut spans = RingSpans::default();
    spans.plan(policy, focus, focus, 0.0);
    let mut plan = Vec::new();
    for z in spans.rows() {
        let row = spans.row(z);
        let populated = row.widest().filter(|&x| is_populated(chunk_centre(policy, x, z)));
        plan.extend(populated.filter_map(|x| Some(CHUNKS.id(row.lod(x)?, x, z))));
    }
    plan
}

/// The most chunks that a moving focus wants. Hysteresis holds only those behind it.
pub(super) fn most_chunks(policy: &RingPolicy) -> usize {
    let middle = f64::from(policy.chunks_per_tile / 2);
    let mut spans = RingSpans::default();
    let offsets = (0..=8).flat_map(|z| (0..=z).map(move |x| DVec2::new(x.into(), z.into()) / 16.0));
    let chunks = offsets.map(|offset| {
        let focus = (offset + middle) * policy.chunk_size;
        spans.plan(policy, focus, focus, policy.hysteresis_chunks / 2.0);
        spans.rows.iter().map(|row| row.widest().len()).sum()
    });
    chunks.max().unwrap_or(0)
}

fn reach_squared(policy: &RingPolicy, radius_chunks: f64) -> f64 {
    let reach = radius_chunks * policy.chunk_size;
    reach * reach
}

pub(super) fn chunk_centre(policy: &RingPolicy, x: i32, z: i32) -> DVec2 {
    Square::of_cell(policy.chunk_size, x, z).centre()
}

pub(super) fn tile_at(policy: &RingPolicy, point: DVec2) -> [i32; 2] {
    (point / policy.tile_size()).to_array().map(floor_i32)
}

/// The chunks of one row that lie within each radius.
#[derive(Clone, Debug, Default, PartialEq)]
struct Row([Range<i32>; 3]);

impl Row {
    fn lod(&self, x: i32) -> Option<u8> {
        self.0.iter().position(|span| span.contains(&x)).map(|lod| lod as u8)
    }

    fn widest(&self) -> Range<i32> {
        self.0.iter().max_by_key(|span| span.len()).cloned().unwrap_or_default()
    }
}

/// A ring plan as runs of chunks, so that two plans differ only at the ends of their runs.
#[derive(Clone, Debug, Default)]
pub(super) struct RingSpans {
    first_z: i32,
    rows: Vec<Row>,
}

impl RingSpans {
    /// Plans the rings around `focus`, each wider by `slack`, in the tiles loaded around `loader`.
    pub(super) fn plan(&mut self, policy: &RingPolicy, loader: DVec2, focus: DVec2, slack: f64) {
        self.rows.clear();
        if !policy.enabled {
            return;
        }
        let (side, radius) = (policy.chunks_per_tile as i32, policy.tile_radius as i32);
        let [loaded_x, loaded_z] =
            tile_at(policy, loader).map(|tile| (tile - radius) * side..(tile + radius + 1) * side);
        let outer = policy.outer_radius() + slack;
        let focus_chunks = focus / policy.chunk_size;
        self.first_z = (floor_i32(focus_chunks.y - outer) - 1).max(loaded_z.start);
        let end_z = (floor_i32(focus_chunks.y + outer) + 2).min(loaded_z.end);
        let reaches = policy.radii().map(|radius| reach_squared(policy, radius.abs() + slack));
        let chunks_per_metre = policy.chunk_size.recip();
        self.rows.extend((self.first_z..end_z).map(|z| {
            let across = focus.y - chunk_centre(policy, 0, z).y;
            Row(reaches.map(|reach| {
                if across * across > reach {
                    return 0..0;
                }
                // The square root gets within a chunk; the exact rule settles the ends.
                let half = (reach - across * across).sqrt() * chunks_per_metre;
                let inside = |x: i32| focus.distance_squared(chunk_centre(policy, x, z)) <= reach;
                let settle = |edge: f64, inwards: i32| {
                    let nearest = floor_i32(edge);
                    if inside(nearest) { nearest } else { nearest + inwards }
                };
                let start = settle(focus_chunks.x - half, 1).max(loaded_x.start);
                let end = (settle(focus_chunks.x + half, -1) + 1).min(loaded_x.end);
                if start < end { start..end } else { 0..0 }
            }))
        }));
    }

    fn rows(&self) -> Range<i32> {
        self.first_z..self.first_z + self.rows.len() as i32
    }

    fn row(&self, z: i32) -> &Row {
        const EMPTY: &Row = &Row([0..0, 0..0, 0..0]);
        self.rows.get(z.wrapping_sub(self.first_z) as usize).unwrap_or(EMPTY)
    }

    /// Calls `visit(x, z, lod)` at least once for each chunk whose LOD may differ from `before`.
    pub(super) fn changes_from(&self, before: &Self, mut visit: impl FnMut(i32, i32, Option<u8>)) {
        let rows = self.rows();
        for z in rows.clone().chain(before.rows().filter(|z| !rows.contains(z))) {
            let (now, then) = (self.row(z), before.row(z));
            for (a, b) in now.0.iter().zip(&then.0).filter(|(a, b)| a != b) {
                let overlap = a.start.max(b.start)..a.end.min(b.end);
                let ends = if overlap.is_empty() {
                    [a.clone(), b.clone()]
                } else {
                    [a.start.min(b.start)..overlap.start, overlap.end..a.end.max(b.end)]
                };
                ends.into_iter().flatten().for_each(|x| visit(x, z, now.lod(x)));
            }
        }
    }
}
