//! How good the drawn ground is: pixel error and seams.

mod frustum;
mod gauge;
mod survey;

pub use gauge::Gauge;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
pub(crate) use survey::Surveyor;

use crate::plan::Piece;
use crate::replay::{Progress, Replay, Stopped};

/// Where two drawn meshes meet and do not agree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seam {
    /// The finer mesh, then the coarser.
    pub pieces: [Piece; 2],
    /// The ends of the edge that they share.
    pub edge: [DVec2; 2],
    /// The largest vertical distance between them. Past the skirt, it is a crack.
    pub gap_m: f64,
    /// The upper mesh's edge, where the gap is largest.
    pub top: DVec3,
}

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
}

/// The quality of every frame of a replay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// One reading a frame.
    pub frames: Vec<Reading>,
}

impl Quality {
    /// Measures a replay on all cores. The result is the same at any thread count.
    pub fn measure(replay: &Replay, progress: &Progress) -> Result<Self, Stopped> {
        let (course, streaming) = (&replay.course, &replay.streaming);
        let mut frames = vec![Reading::default(); replay.frames() as usize];
        progress.begin("Measuring seams and error", frames.len());
        // Stretches start at checkpoints, and are long enough to repay setting up a gauge.
        let stretch = streaming.checkpoint_interval() as usize * 4;
        frames.par_chunks_mut(stretch).enumerate().try_for_each(|(index, readings)| {
            let first = (index * stretch) as u32;
            let mut streamer = streaming.seek(course, first);
            let mut gauge = Gauge::new(&course.world, &streamer);
            for (frame, reading) in (first..).zip(readings) {
                if frame > first {
                    course.step(&mut streamer, frame);
                    gauge.follow(&streamer);
                }
                *reading = gauge.read(course.track.eye[frame as usize]);
                progress.reach(frame)?;
            }
            Ok::<(), Stopped>(())
        })?;
        Ok(Self { frames })
    }
}
