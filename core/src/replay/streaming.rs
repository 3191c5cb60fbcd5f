//! The streamer run along a whole course, with checkpoints for seeking.

use glam::{DVec2, Vec3Swizzles};

use super::frames::{StreamFrame, StreamFrames};
use super::{Course, Progress, Stopped, Warmups};
use crate::limits::RUN_BYTES;
use crate::plan::{Piece, Quadtree, Side};
use crate::preset::{Preset, Scheme};
use crate::stream::{Change, Streamer};
use crate::{Problem, units};

/// What each frame holds in a replay, its course and its measures together, with some to spare.
const BYTES_A_FRAME: u64 = 400;
const CHECKPOINT_BYTES: usize = 256 << 20;
/// On a long route, more would take longer to copy than the frames take to stream.
const MOST_CHECKPOINTS: u32 = 512;

/// Something that happened to a piece.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub frame: u32,
    /// To which piece or tile mesh.
    pub piece: Piece,
    /// What.
    pub change: Change,
}

/// The streaming half of a replay.
#[derive(Debug)]
#[non_exhaustive]
pub struct Streaming {
    /// Everything that happened, in order.
    pub events: Vec<Event>,
    /// The frames that do not count.
    pub warmups: Warmups,
    /// The fewest slots with which the run would have been the same.
    pub(crate) peak_slots: u32,
    frames: StreamFrames,
    checkpoints: Vec<Streamer>,
    checkpoint_interval: u32,
}

impl Streaming {
    /// Streams a preset that has no errors along a course.
    pub fn run(preset: &Preset, course: &Course, progress: &Progress) -> Result<Self, Stopped> {
        let track = &course.track;
        let fixed_bytes = u64::from(track.frames()) * BYTES_A_FRAME;
        check_memory(fixed_bytes + expected_events(preset, course) * size_of::<Event>() as u64)?;
        progress.begin("Streaming", track.focus.len());
        let mut run = Self {
            frames: StreamFrames::with_capacity(track.focus.len()),
            events: Vec::new(),
            warmups: Warmups::new(track.frames()),
            peak_slots: 0,
            checkpoints: Vec::new(),
            checkpoint_interval: track.frames().div_ceil(MOST_CHECKPOINTS).max(128),
        };
        let mut streamer = Streamer::new(preset);
        let (mut loading, mut depth_jump) =
            (std::iter::once(&0).chain(&track.loading).peekable(), None);
        for frame in 0..track.frames() {
            course.step(&mut streamer, frame);
            run.events.extend(streamer.events().iter().map(|&(piece, change)| Event {
                frame,
                piece,
                change,
            }));
            // A loading screen lasts until the streamer has seen the new focus and served it.
            while frame.is_multiple_of(preset.queue.replan_every_frames)
                && let Some(&start) = loading.next_if(|&&start| start <= frame)
            {
                run.warmups.add(start..frame.saturating_add(streamer.backlog_frames()));
            }
            if let Some(tree) = streamer.tree().filter(|_| !streamer.events().is_empty()) {
                depth_jump = deepest_jump(tree);
            }
            let hole = nearest_hole(&streamer, course, frame, preset.targets.hole_radius);
            run.frames.push(StreamFrame { totals: *streamer.totals(), hole, depth_jump });
            if frame.is_multiple_of(run.checkpoint_interval) {
                run.keep_checkpoint(&streamer);
                check_memory(fixed_bytes + size_of_val(&run.events[..]) as u64)?;
            }
            progress.reach(frame)?;
        }
        run.peak_slots = streamer.peak_slots();
        Ok(run)
    }

    fn keep_checkpoint(&mut self, streamer: &Streamer) {
        self.checkpoints.push(streamer.clone());
        if self.checkpoints.len() > 2
            && self.checkpoints.len() * streamer.bytes() > CHECKPOINT_BYTES
        {
            self.checkpoints =
                std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
            self.checkpoint_interval *= 2;
        }
    }

    pub(crate) fn checkpoint_interval(&self) -> u32 {
        self.checkpoint_interval
    }

    pub(crate) fn seek(&self, course: &Course, frame: u32) -> Streamer {
        let checkpoint = frame / self.checkpoint_interval;
        let mut streamer = self.checkpoints[checkpoint as usize].clone();
        (checkpoint * self.checkpoint_interval + 1..=frame)
            .for_each(|frame| course.step(&mut streamer, frame));
        streamer
    }

    /// What the streamer left after a frame of the route.
    pub fn at(&self, frame: u32) -> &StreamFrame {
        self.frames.at(frame)
    }

    /// The events of `frame` and every later one.
    pub fn events_from(&self, frame: u32) -> &[Event] {
        &self.events[self.events.partition_point(|event| event.frame < frame)..]
    }

    /// How long the oldest create has waited after a frame, counted from the end of any warm-up.
    pub fn wait_at(&self, frame: u32, warmups: &Warmups) -> u32 {
        let oldest = self.at(frame).totals.oldest;
        oldest.map_or(0, |(since, _)| frame + 1 - since.max(warmups.last_end(frame)))
    }
}

/// A low estimate of the events on a course, from how fast the wanted pieces turn over.
fn expected_events(preset: &Preset, course: &Course) -> u64 {
    let (size, pieces_across, pieces) = match preset.scheme {
        Scheme::Quadtree => {
            let across = if preset.quadtree.max_depth == 0 {
                3.0
            } else {
                4.0 * preset.quadtree.split_ratio
            };
            let across = across.min(f64::from(3u32 << preset.quadtree.max_depth));
            (preset.quadtree.min_size, across, across * across / 2.0)
        }
        Scheme::Rings if !preset.rings.enabled || course.world.terrain.extent().is_some() => {
            return 0;
        }
        Scheme::Rings => {
            let outer = preset.rings.radii().map(f64::abs).into_iter().fold(0.0, f64::max);
            let across = 2.0 * outer.min(preset.rings.loaded_reach_chunks());
            (preset.rings.chunk_size, across, across * across / 2.0)
        }
    };
    let seen = course.track.focus.iter().step_by(preset.queue.replan_every_frames as usize);
    let turnover = seen
        .clone()
        .zip(seen.skip(1))
        .map(|(a, b)| (a.xz().distance(b.xz()) / size * pieces_across).min(pieces));
    2 * turnover.sum::<f64>() as u64
}

pub(super) fn check_memory(bytes: u64) -> Result<(), Problem> {
    if bytes <= RUN_BYTES {
        return Ok(());
    }
    let (bytes, limit) = (units::bytes(bytes), units::bytes(RUN_BYTES));
    let message = format!("the run needs about {bytes} of memory, past the limit of {limit}");
    Err(Problem::error(
        message,
        "shorten the route, want fewer pieces, or put fewer bodies in the way",
    ))
}

fn nearest_hole(streamer: &Streamer, course: &Course, frame: u32, radius: f64) -> Option<DVec2> {
    let (focus, mut nearest) = (course.track.focus[frame as usize].xz(), None::<DVec2>);
    streamer.holes_within(focus, radius, &*course.world.terrain, |hole| {
        let point = hole.nearest(focus);
        if nearest.is_none_or(|other| focus.distance_squared(point) < focus.distance_squared(other))
        {
            nearest = Some(point);
        }
    });
    nearest
}

fn deepest_jump(tree: &Quadtree) -> Option<(Piece, u8)> {
    let jumps = tree.leaves().map(|leaf| {
        let coarsest = Side::ALL
            .iter()
            .filter_map(|&side| leaf.neighbour(side))
            .map(|node| node.depth())
            .min();
        (leaf.piece(), (leaf.depth() - coarsest.unwrap_or(leaf.depth())) as u8)
    });
    jumps.filter(|&(_, levels)| levels >= 2).max_by_key(|&(_, levels)| levels)
}
