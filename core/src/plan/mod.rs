//! The four planners: quadtree, ring plan, queue plan and occlusion. Each is usable alone, and
//! none knows a file, a clock or a GPU. Points on the ground are `DVec2`s of world X and Z.

mod occlusion;
mod piece;
mod quadtree;
mod queue;
mod rings;

pub use occlusion::{Fade, Fader, Hit, OPAQUE_ALPHA};
pub use piece::{Layout, Piece, Square};
pub use quadtree::{Node, Quadrant, Quadtree, Side};
pub(crate) use queue::chunk_order;
pub use queue::{Create, QueuePlan, Remove, TileState, plan_queue};
pub(crate) use rings::{RingSpans, chunk_centre, tile_at};
pub use rings::{lod_at, plan_rings};

/// `value.floor() as i32`, without the library call that `floor` costs on baseline x86-64.
pub(crate) fn floor_i32(value: f64) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from(value < f64::from(truncated)))
}
