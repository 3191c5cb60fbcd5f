//! How good the drawn ground is: pixel error and seams.

use glam::{DVec2, DVec3};

use super::plan::Piece;
use super::replay::{Progress, Replay, Stopped};
use super::stream::Streamer;
use crate::analysis::measure::Surface;
pub use crate::analysis::measure::{Quality, Reading};
use crate::streaming::Pose;
use crate::world::World;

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

impl Quality {
    /// Measures a replay on all cores. The result is the same at any thread count.
    pub fn measure(replay: &Replay, progress: &Progress) -> Result<Self, Stopped> {
        Self::of(&replay.recording(), progress)
    }
}

/// Measures what a [`Streamer`] draws.
pub struct Gauge<'a> {
    surface: Surface<'a>,
    /// The streamer's last, which says what is out of sight under `cull`.
    pose: Pose,
}

impl<'a> Gauge<'a> {
    /// A gauge of the streamer's present state.
    pub fn new(world: &'a World, streamer: &Streamer) -> Self {
        let snapshot = streamer.snapshot(world);
        Self { surface: Surface::of_snapshot(&snapshot, world), pose: snapshot.pose }
    }

    /// Catches up with one step of the streamer.
    pub fn follow(&mut self, streamer: &Streamer) {
        let simulator = streamer.simulator();
        let events = simulator.events().iter();
        self.surface
            .follow(events.filter_map(|&(id, op)| Some((simulator.scheme().describe(id)?, op))));
        self.pose = simulator.view().pose;
    }

    /// The frame's quality from an eye.
    pub fn read(&self, eye: DVec3) -> Reading {
        self.surface.read_once(&Pose { eye, ..self.pose })
    }

    /// A drawn mesh's error in metres, and in pixels from an eye. A tile counts only where it shows.
    pub fn error_of(&self, piece: Piece, eye: DVec3) -> Option<(f64, f64)> {
        self.surface.error_of(piece.id(), eye)
    }

    /// Every seam with a gap, widest first.
    pub fn seams(&self) -> Vec<Seam> {
        let seams = self.surface.seams(&self.pose).into_iter().filter_map(|seam| {
            let pieces = [Piece::of(seam.meshes[0])?, Piece::of(seam.meshes[1])?];
            Some(Seam { pieces, edge: seam.edge, gap_m: seam.widest.metres, top: seam.widest.top })
        });
        seams.collect()
    }

    /// Drawn meshes in the game camera's frustum: a simple runtime's draw calls.
    pub fn visible_pieces(&self, eye: DVec3, focus: DVec3) -> usize {
        self.surface.visible_pieces(&Pose { focus, eye, look: DVec3::ZERO })
    }
}
