//! The one trait behind which a scheme lives.

mod advice;
pub mod fitting;
mod overlay;
mod profile;
mod tuning;

use std::any::Any;

pub use advice::{Fault, Lever, Values, coarser_than, finer_than, somewhat_finer_than};
use glam::DVec2;
pub use overlay::{Handle, Ink, Shape};
pub use profile::{Level, Profile, Underlays};
pub use tuning::{Trial, Trials};

use super::{Drawn, Ground, Mesh, PieceId, Scheduler, View};
use crate::Problem;
use crate::base::Stopped;
use crate::base::geometry::Rect;
use crate::preset::Preset;

/// What a scheme's drawn meshes add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    pub triangles: u64,
    pub hole_area: f64,
    pub late_area: f64,
}

/// Lets a boxed scheme be copied, for checkpoints.
pub trait CloneScheme {
    fn boxed(&self) -> Box<dyn LodScheme>;
}

impl<T: LodScheme + Clone> CloneScheme for T {
    fn boxed(&self) -> Box<dyn LodScheme> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn LodScheme> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

/// A way of choosing the meshes of the ground, under one preset. It says what is wanted, what may
/// be released and what is drawn; the [`Scheduler`] decides when things arrive.
///
/// The first seven methods are enough to be simulated, measured and drawn. The rest explain a
/// scheme to the user.
pub trait LodScheme: Any + CloneScheme + std::fmt::Debug + Send + Sync {
    /// The same scheme under another preset, with nothing resident.
    fn under(&self, preset: &Preset) -> Box<dyn LodScheme>;

    fn profile(&self) -> Profile;

    /// None for an id that this scheme cannot have.
    fn describe(&self, piece: PieceId) -> Option<Mesh>;

    /// Requests, cancels and releases for a new view. Says whether the plan changed.
    fn select(&mut self, view: &View, ground: &dyn Ground, scheduler: &mut Scheduler) -> bool;

    /// Takes a piece that has just become resident.
    fn place(&mut self, piece: PieceId, scheduler: &mut Scheduler);

    /// Pieces that selection asks for, underlays left out.
    fn wanted(&self) -> Vec<PieceId>;

    /// Resident pieces, then built underlays.
    fn resident(&self) -> Vec<(PieceId, Drawn)>;

    /// Ground on which the focus can move, without look-ahead, and leave the last selection as it is.
    fn steady_ground(&self) -> Option<Rect> {
        None
    }

    /// Lets go of a piece that the scheduler took from its removals.
    fn remove(&mut self, _piece: PieceId) {}

    /// Ends a frame that changed something, by noting what is now drawn. Without an answer, the
    /// coverage and the holes are worked out from the rectangles, which is slower.
    fn settle(&mut self, _scheduler: &mut Scheduler) -> Option<Coverage> {
        None
    }

    /// Visits at least the missing ground within `radius` of `centre`.
    fn holes(&self, _centre: DVec2, _radius: f64, _: &dyn Ground, _visit: &mut dyn FnMut(Rect)) {}

    /// All the ground that it streams now.
    fn ground(&self) -> Option<Rect> {
        None
    }

    /// The part of that in which it counts missing ground as a hole, on a terrain of some extent.
    fn ground_to_cover(&self, _extent: Option<Rect>) -> Option<Rect> {
        self.ground()
    }

    /// Its own piece for a game's mesh, if it has one of that rectangle and resolution.
    fn piece_like(&self, _: &Mesh) -> Option<PieceId> {
        None
    }

    /// The point of a piece whose distance ranks it.
    fn anchor(&self, mesh: &Mesh) -> DVec2 {
        mesh.rect.centre()
    }

    /// A piece's place in the `found` order.
    fn walk_order(&self, _piece: PieceId) -> u64 {
        0
    }

    /// The wanted piece that is most levels finer than a neighbour, and how many, if two or more.
    fn depth_jump(&self) -> Option<(PieceId, u8)> {
        None
    }

    /// Roughly what a copy costs.
    fn bytes(&self) -> usize {
        0
    }

    /// How many pieces lie across the finest level, if they can be counted without the terrain.
    fn pieces_across(&self, _: &dyn Ground) -> f64 {
        0.0
    }

    fn parse_id(&self, _text: &str) -> Option<PieceId> {
        None
    }

    /// The piece that a click on the ground means.
    fn piece_at(&self, _point: DVec2) -> Option<PieceId> {
        None
    }

    /// What a piece is part of, and the word for that.
    fn parent(&self, _piece: PieceId) -> Option<(&'static str, PieceId)> {
        None
    }

    /// Why a piece is wanted or not, as sentences with the rule's own numbers.
    fn reasons(&self, _piece: PieceId, _: &View, _: &dyn Ground) -> Vec<String> {
        Vec::new()
    }

    /// Its overlay.
    fn shapes(&self, _: &View, _: &dyn Ground) -> Vec<Shape> {
        Vec::new()
    }

    /// What its overlay marks besides levels.
    fn inks(&self) -> Vec<Ink> {
        Vec::new()
    }

    /// What goes with a selected piece.
    fn shapes_of(&self, _piece: PieceId, _: &View) -> Vec<Shape> {
        Vec::new()
    }

    /// Settings that can be dragged on the ground.
    fn handles(&self, _: &View) -> Vec<Handle> {
        Vec::new()
    }

    /// Whether a dotted key of its table does anything under this preset.
    fn uses_key(&self, _key: &str) -> bool {
        true
    }

    /// Warnings about its table, whether or not it streams.
    fn warnings(&self) -> Vec<Problem> {
        Vec::new()
    }

    /// Warnings and notes that hold only while it streams.
    fn notes(&self) -> Vec<Problem> {
        Vec::new()
    }

    /// The slots that a moving focus needs, if they do not depend on the camera or the speed.
    /// It may answer none where `enough` is sure to do.
    fn slots_to_move(&self, _enough: u32) -> Option<u32> {
        None
    }

    /// What lets a fault happen, as a clause.
    fn cause_of(&self, _: Fault) -> Option<String> {
        None
    }

    /// The changes that may cure a fault, likeliest first.
    fn levers(&self, _: Fault) -> Vec<Lever> {
        Vec::new()
    }

    /// Whether the tuner sets a dotted key, or why there is nothing to tune.
    fn tunes(&self, _key: &str) -> Result<bool, Problem> {
        Err(Problem::error("this scheme has nothing to tune", "choose another"))
    }

    /// Tries presets that differ from its own in the settings that trade triangles for error.
    fn tune(&self, _: &mut dyn Trials) -> Result<(), Stopped> {
        Ok(())
    }

    /// Presets of its own that could have made a game's meshes. Each list runs from coarse to fine.
    fn guesses(&self, _: &fitting::Evidence) -> Vec<Vec<Preset>> {
        Vec::new()
    }

    /// The ways to move its preset towards a game.
    fn knobs(&self) -> Vec<fitting::Knob> {
        Vec::new()
    }

    /// The dotted keys of the resolutions that set its finest spacing.
    fn resolution_keys(&self) -> Vec<String> {
        Vec::new()
    }
}
