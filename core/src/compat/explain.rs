//! Why a piece or a body is as it is in one frame, and what happens to it along the route.

use glam::DVec2;

use super::plan::Piece;
use super::replay::{Frame, Replay};
use crate::analysis::explain;
pub use crate::analysis::explain::Moment;
pub use crate::recording::Fate;

/// One line of the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueueRow {
    /// What is built or removed.
    pub piece: Piece,
    /// Whether it is removed.
    pub is_remove: bool,
    /// The LOD that a chunk had before.
    pub from_lod: Option<u8>,
    /// From the focus that the streamer saw: to a node's centre, or to a chunk's origin.
    pub distance_m: f64,
    /// Frames that a create has spent in the queue.
    pub wait_frames: u32,
    /// How it leaves the queue.
    pub fate: Fate,
}

/// The queue of one frame, in the order of service.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Queue {
    /// What this frame's budget paid for: removes, then creates.
    pub served: Vec<QueueRow>,
    /// What is left: removes, then creates.
    pub waiting: Vec<QueueRow>,
}

/// The queue of a frame, with the fate of everything in it.
pub fn queue(replay: &Replay, frame: &Frame) -> Queue {
    let queue = explain::queue(&replay.recording(), &frame.snapshot(replay.world()));
    let [served, waiting] = [queue.served, queue.waiting].map(|rows| {
        let rows = rows.into_iter().filter_map(
            |explain::QueueRow { entry, distance_m, wait_frames, fate, .. }| {
                let from_level =
                    if entry.is_remove { Some(entry.mesh.level) } else { entry.from_level };
                let (piece, from_lod) =
                    (Piece::of(entry.mesh.id)?, from_level.map(|level| level as u8));
                Some(QueueRow {
                    piece,
                    is_remove: entry.is_remove,
                    from_lod,
                    distance_m,
                    wait_frames,
                    fate,
                })
            },
        );
        rows.collect()
    });
    Queue { served, waiting }
}

/// The piece to inspect for a point of the ground: what is wanted there, else what is shown.
pub fn piece_at(frame: &Frame, point: DVec2) -> Option<Piece> {
    Piece::of(frame.streamer.simulator().scheme().piece_at(point)?)
}

/// Why a piece is wanted or not, resident or not, and how good it looks, as sentences.
pub fn piece(replay: &Replay, frame: &Frame, piece: Piece) -> Vec<String> {
    explain::piece(&replay.recording(), &frame.snapshot(replay.world()), piece.id())
}

/// Everything that happens to a piece's ground along the route.
pub fn piece_history(replay: &Replay, piece: Piece) -> Vec<Moment> {
    explain::piece_history(&replay.recording(), piece.id())
}

/// Why a body is faded or not, as sentences.
pub fn body(replay: &Replay, frame: &Frame, index: u32) -> Vec<String> {
    explain::body(&replay.recording(), &frame.snapshot(replay.world()), index)
}

/// Every change in whether a body is faded or in the way, along the route.
pub fn body_history(replay: &Replay, index: u32) -> Vec<Moment> {
    explain::body_history(&replay.recording(), index)
}
