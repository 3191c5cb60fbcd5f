//! How good the drawn ground is: pixel error and seams.

mod seams;
mod surface;
mod worst;

use glam::DVec3;
use rayon::prelude::*;
pub use seams::{Crack, Seam};
pub use surface::{Surface, cells_under};

use crate::base::{Progress, Stopped};
use crate::recording::Recording;
use crate::schemes::Piece;
use crate::streaming::PieceId;

/// The quality of one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The largest error on screen, over every level but the finest.
    pub pixel_error: f64,
    /// The mesh with that error.
    pub worst_piece: Option<Piece>,
    /// The middle of the ground with that error.
    pub worst_place: DVec3,
    /// The largest error at the finest level, in metres.
    pub finest_error_m: f64,
    /// The widest seam, in metres.
    pub seam_gap_m: f64,
    /// The top of that seam.
    pub seam_top: DVec3,
    #[doc(hidden)]
    pub worst_mesh: Option<PieceId>,
    /// The widest seam that its skirt does not cover.
    #[doc(hidden)]
    pub crack: Option<Crack>,
}

/// The quality of every frame of a replay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// One reading a frame.
    pub frames: Vec<Reading>,
}

impl Quality {
    /// Measures a recording on all cores. The result is the same at any thread count.
    #[doc(hidden)]
    pub fn of(recording: &Recording, progress: &Progress) -> Result<Self, Stopped> {
        Self { frames: Vec::new() }.extended(recording, progress)
    }

    /// Measures the frames that a recording has gained.
    #[doc(hidden)]
    pub fn extended(mut self, recording: &Recording, progress: &Progress) -> Result<Self, Stopped> {
        let (course, history, known) = (&recording.course, &recording.history, self.frames.len());
        self.frames.resize(recording.frames() as usize, Reading::default());
        let Some(new) = self.frames.get_mut(known..).filter(|_| !history.unknown.errors) else {
            return Ok(self);
        };
        progress.begin("Measuring seams and error", new.len());
        // Long enough to repay setting up a surface.
        let stretch = new.len().div_ceil(32).max(1024);
        new.par_chunks_mut(stretch).enumerate().try_for_each(|(index, readings)| {
            let first = (known + index * stretch) as u32;
            let mut surface = Surface::before(first, recording);
            for ((frame, events), reading) in
                (first..).zip(history.log.by_frame(first)).zip(readings)
            {
                surface.follow(events.iter().map(|event| (history.log.mesh(event.mesh), event.op)));
                *reading = surface.read(&course.track.pose(frame));
                progress.reach(frame)?;
            }
            Ok::<(), Stopped>(())
        })?;
        Ok(self)
    }
}
