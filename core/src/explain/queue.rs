//! One frame's queue, with what becomes of each entry.

use rustc_hash::FxHashMap;

use crate::plan::Piece;
use crate::replay::{Frame, Replay};
use crate::stream::Change;

/// How a waiting create or remove leaves the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is served on this frame.
    Served(u32),
    /// It is no longer wanted on this frame.
    Dropped(u32),
    /// It still waits when the route ends.
    Never,
}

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
    let (streamer, now) = (&frame.streamer, frame.index);
    let row = |piece: Piece, is_remove: bool, fate: Fate| {
        let square = streamer.layout().square(piece);
        let (anchor, lod) = match piece {
            Piece::Chunk { lod, .. } => (square.min, Some(lod)),
            _ => (square.centre(), None),
        };
        let distance_m = streamer.seen_focus().distance(anchor);
        QueueRow {
            piece,
            is_remove,
            from_lod: lod.filter(|_| is_remove),
            distance_m,
            wait_frames: 0,
            fate,
        }
    };
    let (mut queue, mut replaced, loaded) = (Queue::default(), None, streamer.loaded_tiles());
    let is_loaded = |x, z| loaded.binary_search(&streamer.layout().tile_of(x, z).0).is_ok();
    for &(piece, change) in streamer.events().iter().filter(|(piece, _)| !piece.is_tile()) {
        match (piece, change) {
            (Piece::Chunk { lod, .. }, Change::Replaced) => replaced = Some(lod),
            (Piece::Chunk { x, z, .. }, Change::Released) if is_loaded(x, z) => {
                queue.served.push(row(piece, true, Fate::Served(now)))
            }
            (_, Change::Created) => queue.served.push(QueueRow {
                from_lod: replaced.take(),
                ..row(piece, false, Fate::Served(now))
            }),
            _ => {}
        }
    }
    let later = replay.streaming.events_from(now + 1);
    let earlier = &replay.streaming.events[..replay.streaming.events.len() - later.len()];
    let mut unasked = rows_by_piece(&queue.served, |row| !row.is_remove);
    for event in earlier.iter().rev().filter(|event| event.change == Change::Requested) {
        if unasked.is_empty() {
            break;
        }
        if let Some(index) = unasked.remove(&event.piece) {
            queue.served[index].wait_frames = now - event.frame;
        }
    }

    queue
        .waiting
        .extend(streamer.remove_queue().into_iter().map(|piece| row(piece, true, Fate::Never)));
    queue.waiting.extend(streamer.create_queue().iter().map(|request| QueueRow {
        from_lod: request.from_lod,
        wait_frames: now + 1 - request.since,
        ..row(request.piece, false, Fate::Never)
    }));
    let mut open = rows_by_piece(&queue.waiting, |_| true);
    for event in later {
        let fate = match event.change {
            _ if open.is_empty() => break,
            Change::Created | Change::Released => Fate::Served(event.frame),
            Change::Cancelled | Change::Kept => Fate::Dropped(event.frame),
            _ => continue,
        };
        if let Some(index) = open.remove(&event.piece) {
            queue.waiting[index].fate = fate;
        }
    }
    queue
}

fn rows_by_piece(rows: &[QueueRow], keep: impl Fn(&QueueRow) -> bool) -> FxHashMap<Piece, usize> {
    rows.iter()
        .enumerate()
        .filter(|(_, row)| keep(row))
        .map(|(index, row)| (row.piece, index))
        .collect()
}
