//! How many slots a moving focus needs, without a route to go by.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::{Preset, QuadtreePolicy, RingPolicy, Scheme};
use crate::plan::{Quadtree, RingSpans};

/// A parent stays resident until its four children are.
const SLOTS_FOR_A_SWAP: usize = 4;
/// Fractional parts of its multiples spread evenly.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// The slots needed, if the preset has fewer.
pub(super) fn shortfall(preset: &Preset) -> Option<u32> {
    let slots = preset.pool.slots;
    let is_surely_enough = preset.scheme == Scheme::Quadtree
        && f64::from(slots) >= most_leaves(&preset.quadtree) + SLOTS_FOR_A_SWAP as f64;
    (!is_surely_enough).then(|| needed(preset)).filter(|&needed| needed > slots)
}

pub(super) fn needed(preset: &Preset) -> u32 {
    let pieces = match preset.scheme {
        Scheme::Quadtree if preset.quadtree.max_depth == 0 => 9,
        Scheme::Quadtree => moving_leaves(&preset.quadtree) + SLOTS_FOR_A_SWAP,
        // Removes go first, so no more chunks are resident than are ever wanted.
        Scheme::Rings => most_chunks(&preset.rings),
    };
    pieces.max(1) as u32
}

/// An upper bound: every node whose centre could lie within the unsplit distance is split.
fn most_leaves(policy: &QuadtreePolicy) -> f64 {
    let reach = policy.split_ratio * policy.unsplit_multiplier.max(1.0) + 0.71;
    let splits = |depth: u32| (PI * reach * reach).min(9.0 * 4f64.powi(depth as i32));
    9.0 + 3.0 * (0..policy.max_depth).map(splits).sum::<f64>()
}

/// The most leaves seen on straight approaches to scattered points. Steps shorten towards each
/// point, so that every level has a trail of held splits behind it.
fn moving_leaves(policy: &QuadtreePolicy) -> usize {
    const NODE_VISITS: f64 = 400_000.0;
    let steps = 6 * policy.max_depth + 12;
    let approaches = (NODE_VISITS / (most_leaves(policy) * f64::from(steps))).clamp(1.0, 64.0);
    let mut most = 0;
    for approach in 1..=approaches as u32 {
        let turn = f64::from(approach) * GOLDEN;
        let end = DVec2::new(turn.fract(), (turn * PI).fract()) * policy.root_size();
        let mut back = DVec2::from_angle(turn * TAU) * 2.0 * policy.root_size();
        let mut tree = Quadtree::new(policy);
        for _ in 0..steps {
            tree.select(end + back);
            most = most.max(tree.leaf_count());
            back *= 0.89;
        }
    }
    most
}

fn most_chunks(policy: &RingPolicy) -> usize {
    let middle = f64::from(policy.chunks_per_tile / 2);
    let mut spans = RingSpans::default();
    let offsets = (0..=8).flat_map(|z| (0..=z).map(move |x| DVec2::new(x.into(), z.into()) / 16.0));
    let chunks = offsets.map(|offset| {
        spans.plan(policy, (offset + middle) * policy.chunk_size);
        spans.chunk_count()
    });
    chunks.max().unwrap_or(0)
}
