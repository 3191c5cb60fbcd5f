//! What each plot shows, and the target that it is held to.

use lodscope_core::preset::Preset;
use lodscope_core::units;

use crate::editor::state::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Triangles,
    Queue,
    Wait,
    Slots,
    Holes,
    PixelError,
    SeamGap,
    Faded,
}

impl Measure {
    pub const ALL: [Self; 8] = [
        Self::Triangles,
        Self::Queue,
        Self::Wait,
        Self::Slots,
        Self::Holes,
        Self::PixelError,
        Self::SeamGap,
        Self::Faded,
    ];

    /// Its title, unit and meaning.
    pub fn wording(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Triangles => {
                ("Triangles", "", "Triangles in drawn meshes, before frustum culling")
            }
            Self::Queue => (
                "Queue length",
                "requests",
                "Creates and removes that still wait after the frame's drain",
            ),
            Self::Wait => {
                ("Oldest wait", "frames", "How long the oldest create has been in the queue")
            }
            Self::Slots => ("Slots used", "slots", "Resident pieces, against the pool's size"),
            Self::Holes => ("Holes", "m²", "Ground with nothing drawn"),
            Self::PixelError => (
                "Pixel error",
                "px",
                "The largest error on the game's screen, over every level but the finest",
            ),
            Self::SeamGap => (
                "Seam gap",
                "m",
                "The widest gap between adjacent meshes. Past the skirt it is a crack",
            ),
            Self::Faded => {
                ("Faded bodies", "bodies", "Bodies that are faded between the eye and the focus")
            }
        }
    }

    /// Whether a run has this measure yet.
    pub fn is_ready(self, run: &Run) -> bool {
        run.quality.is_some() || !matches!(self, Self::PixelError | Self::SeamGap)
    }

    /// Its value at a frame, or at the last one past the end.
    pub fn at(self, run: &Run, frame: usize) -> f64 {
        let streaming = &run.replay.streaming;
        let frame = frame.min(run.replay.frames() as usize - 1);
        let totals = &streaming.at(frame as u32).totals;
        let reading = || run.quality.as_ref().map(|quality| &quality.frames[frame]);
        match self {
            Self::Triangles => totals.triangles as f64,
            Self::Queue => totals.queue_length.into(),
            Self::Wait => streaming.wait_at(frame as u32, &streaming.warmups).into(),
            Self::Slots => totals.slots_used.into(),
            Self::Holes => totals.hole_area,
            Self::PixelError => reading().map_or(0.0, |reading| reading.pixel_error),
            Self::SeamGap => reading().map_or(0.0, |reading| reading.seam_gap_m),
            Self::Faded => run.replay.sights[frame].faded().count() as f64,
        }
    }

    /// The line that it should stay under, and what that line is called.
    pub fn limit(self, preset: &Preset) -> Option<(f64, &'static str)> {
        let targets = &preset.targets;
        match self {
            Self::Triangles => targets.max_triangles.map(|most| (most as f64, "target")),
            Self::Wait => targets.max_wait_frames.map(|most| (most.into(), "target")),
            Self::PixelError => targets.max_pixel_error.map(|most| (most, "target")),
            Self::Slots => Some((preset.pool.slots.into(), "pool")),
            Self::SeamGap => Some((preset.skirt_drop(), "skirt")),
            Self::Faded => Some((preset.occlusion.occluder_count_log_threshold.into(), "warn at"))
                .filter(|(most, _)| *most > 0.0),
            Self::Queue | Self::Holes => None,
        }
    }

    /// Whether it is at fault in a frame that counts.
    pub fn is_over(self, run: &Run, frame: usize) -> bool {
        let streaming = &run.replay.streaming;
        streaming.warmups.counts(frame as u32)
            && match self {
                Self::Slots => streaming.at(frame as u32).totals.waited_for_slot,
                Self::Holes => streaming.at(frame as u32).hole.is_some(),
                _ => self.limit(&run.preset).is_some_and(|(limit, _)| self.at(run, frame) > limit),
            }
    }

    pub fn show(self, value: f64) -> String {
        match (self, self.wording().1) {
            (Self::Holes, _) if value >= 1e5 => format!("{} km²", units::number(value / 1e6)),
            (_, unit @ ("requests" | "frames" | "slots")) if value == 1.0 => {
                format!("1 {}", unit.trim_end_matches('s'))
            }
            (Self::Faded, _) if value == 1.0 => "1 body".to_owned(),
            (_, unit) => format!("{} {unit}", units::number(value)).trim_end().to_owned(),
        }
    }
}
