//! The measures of a whole run, and its targets.

use serde::Serialize;

use super::detect::rebuilds;
use crate::measure::Quality;
use crate::replay::{Replay, Warmups};
use crate::stream::Change;
use crate::units;

/// A run's measures, over the frames after warm-up.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Every frame, warm-up too.
    pub frames: u32,
    /// Frames in the warm-up at the start.
    pub warmup_frames: u32,
    /// Most triangles in a frame, before culling.
    pub peak_triangles: u64,
    /// Most resident pieces.
    pub peak_slots: u32,
    /// Most creates and removes left waiting.
    pub peak_queue: u32,
    /// Pieces built; tile meshes are not counted.
    pub builds: u32,
    /// Builds of a piece that was released or replaced within the last 2 s.
    pub rebuilds: u32,
    /// Longest that a create stayed in the queue.
    pub longest_wait_frames: u32,
    /// Frames with missing ground within the hole radius.
    pub hole_frames: u32,
    /// Frames with a seam wider than the skirt.
    pub crack_frames: u32,
    /// Frames with the focus hidden.
    pub hidden_frames: u32,
    /// Widest seam, in metres.
    pub max_seam_gap: f64,
    /// Largest error on screen, in pixels.
    pub max_pixel_error: f64,
    /// The pixel error that 95% of frames stay within.
    pub p95_pixel_error: f64,
    /// Largest error at the finest level, in metres.
    pub max_finest_error: f64,
}

/// One line of a [`Summary`], for a table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    /// What it is called.
    pub label: &'static str,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// Its value; lower is better.
    pub value: f64,
    /// The target that bounds it, or nothing.
    pub target: &'static str,
}

impl Summary {
    /// The measures in the order that people read them.
    pub fn measures(&self) -> Vec<Measure> {
        let rows = [
            ("Peak triangles", "", self.peak_triangles as f64, "max_triangles"),
            ("Pixel error", "px", self.max_pixel_error, "max_pixel_error"),
            ("Pixel error, 95%", "px", self.p95_pixel_error, ""),
            ("Finest error", "m", self.max_finest_error, "max_finest_error"),
            ("Widest seam", "m", self.max_seam_gap, ""),
            ("Peak slots", "", self.peak_slots.into(), "slots"),
            ("Peak queue", "", self.peak_queue.into(), ""),
            ("Longest wait", "frames", self.longest_wait_frames.into(), "max_wait_frames"),
            ("Warm-up", "frames", self.warmup_frames.into(), "max_warmup_frames"),
            ("Builds", "", self.builds.into(), ""),
            ("Rebuilds", "", self.rebuilds.into(), "max_rebuilds"),
            ("Holes", "frames", self.hole_frames.into(), "max_hole_frames"),
            ("Cracks", "frames", self.crack_frames.into(), "max_crack_frames"),
            ("Focus hidden", "frames", self.hidden_frames.into(), "max_hidden_frames"),
        ];
        rows.map(|(label, unit, value, target)| Measure { label, unit, value, target }).to_vec()
    }
}

impl std::fmt::Display for Measure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&units::amount(self.value, self.unit))
    }
}

/// How a run did against one target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TargetResult {
    /// Its key in `[targets]`, or `slots` for a pool that ran out.
    pub key: &'static str,
    /// Its unit, or nothing.
    pub unit: &'static str,
    /// The most that is allowed.
    pub limit: f64,
    /// What the run reached. For `slots`, the slots plus the creates that were waiting.
    pub actual: f64,
    /// Whether it is within the limit.
    pub is_met: bool,
    /// The frame to look at.
    pub worst_frame: u32,
}

/// The largest value, and the first frame that has it.
fn peak(values: impl Iterator<Item = (u32, f64)>) -> (f64, u32) {
    values
        .map(|(frame, value)| (value, frame))
        .reduce(|a, b| if b.0 > a.0 { b } else { a })
        .unwrap_or_default()
}

/// How many frames there are, and the first.
fn tally(mut frames: impl Iterator<Item = u32>) -> (f64, u32) {
    frames.next().map_or((0.0, 0), |first| (1.0 + frames.count() as f64, first))
}

pub(super) fn judge(
    replay: &Replay,
    quality: &Quality,
    warmups: &Warmups,
) -> (Summary, Vec<TargetResult>) {
    let (preset, streaming) = (&replay.preset, &replay.streaming);
    let counted: Vec<u32> = warmups.counted().collect();
    let most = |value: &dyn Fn(usize) -> f64| {
        peak(counted.iter().map(|&frame| (frame, value(frame as usize))))
    };
    let frames_with = |holds: &dyn Fn(usize) -> bool| {
        tally(counted.iter().copied().filter(|&frame| holds(frame as usize)))
    };
    let totals = |at: usize| &streaming.at(at as u32).totals;

    let triangles = most(&|at| totals(at).triangles as f64);
    let pixel_error = most(&|at| quality.frames[at].pixel_error);
    let finest_error = most(&|at| quality.frames[at].finest_error_m);
    let wait = most(&|at| streaming.wait_at(at as u32, warmups).into());
    let holes = frames_with(&|at| streaming.at(at as u32).hole.is_some());
    let cracks = frames_with(&|at| quality.frames[at].seam_gap_m > preset.skirt_drop());
    let hidden = frames_with(&|at| replay.sights[at].is_hidden());
    let rebuilt =
        tally(rebuilds(streaming, replay.course.track.fps, warmups).map(|event| event.frame));
    let warmup = streaming.warmups.longest();
    let builds = streaming.events.iter().filter(|event| {
        event.change == Change::Created && !event.piece.is_tile() && warmups.counts(event.frame)
    });
    let mut errors: Vec<f64> =
        counted.iter().map(|&frame| quality.frames[frame as usize].pixel_error).collect();
    let rank_95 = (errors.len() * 95).div_ceil(100) - 1;
    let summary = Summary {
        frames: replay.frames(),
        warmup_frames: warmups.first(),
        peak_triangles: triangles.0 as u64,
        peak_slots: most(&|at| totals(at).slots_used.into()).0 as u32,
        peak_queue: most(&|at| totals(at).queue_length.into()).0 as u32,
        builds: builds.count() as u32,
        rebuilds: rebuilt.0 as u32,
        longest_wait_frames: wait.0 as u32,
        hole_frames: holes.0 as u32,
        crack_frames: cracks.0 as u32,
        hidden_frames: hidden.0 as u32,
        max_seam_gap: most(&|at| quality.frames[at].seam_gap_m).0,
        max_pixel_error: pixel_error.0,
        p95_pixel_error: *errors.select_nth_unstable_by(rank_95, f64::total_cmp).1,
        max_finest_error: finest_error.0,
    };

    let (targets, slots) = (&preset.targets, f64::from(preset.pool.slots));
    let short = most(&|at| {
        if totals(at).waited_for_slot { slots + f64::from(totals(at).queue_length) } else { 0.0 }
    });
    let limit = |frames: Option<u32>| frames.map(f64::from);
    let results = [
        ("max_triangles", "", targets.max_triangles.map(|most| most as f64), triangles),
        ("max_pixel_error", "px", targets.max_pixel_error, pixel_error),
        ("max_finest_error", "m", targets.max_finest_error, finest_error),
        ("max_wait_frames", "frames", limit(targets.max_wait_frames), wait),
        (
            "max_warmup_frames",
            "frames",
            limit(targets.max_warmup_frames),
            (warmup.len() as f64, warmup.start),
        ),
        ("max_hole_frames", "frames", limit(targets.max_hole_frames), holes),
        ("max_crack_frames", "frames", limit(targets.max_crack_frames), cracks),
        ("max_hidden_frames", "frames", limit(targets.max_hidden_frames), hidden),
        ("max_rebuilds", "", limit(targets.max_rebuilds), rebuilt),
        ("slots", "", (short.0 > 0.0).then_some(slots), short),
    ];
    let results = results.into_iter().filter_map(|(key, unit, limit, (actual, worst_frame))| {
        limit.map(|limit| TargetResult {
            key,
            unit,
            limit,
            actual,
            is_met: actual <= limit,
            worst_frame,
        })
    });
    (summary, results.collect())
}
