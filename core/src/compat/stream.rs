//! The streamer: planners, a budget and a pool, stepped a frame at a time.

use std::any::Any;

use glam::{DVec2, DVec3};

use super::plan::{Layout, Piece, Quadtree, Square, pieces};
use crate::base::geometry::Rect;
use crate::preset::{DisplayPolicy, Preset};
use crate::schemes;
use crate::schemes::quadtree::QuadtreeScheme;
use crate::schemes::rings::RingScheme;
use crate::streaming::{self, Drawn, Op, Pose, Screen, Simulator};
pub use crate::streaming::{Endless, Ground};

/// What happened to a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It joined the create queue.
    Requested,
    /// It left the create queue unbuilt.
    Cancelled,
    /// It was built.
    Created,
    /// It was freed.
    Released,
    /// Its chunk was rebuilt at another LOD, in the same slot.
    Replaced,
    /// It is wanted again before a swap had released it.
    Reused,
    /// Its chunk is wanted again, so it left the remove queue.
    Kept,
    /// A worker took its build.
    Started,
    /// Its build is no longer wanted: stop it, or throw its result away.
    Abandoned,
    /// It is resident again, from the cache.
    Restored,
    /// It was released earlier, and has now left the cache: free its data.
    Evicted,
}

impl Change {
    pub(super) fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::Request => Self::Requested,
            Op::Cancel => Self::Cancelled,
            Op::Create => Self::Created,
            Op::Release | Op::Remove | Op::Forget => Self::Released,
            Op::Replace => Self::Replaced,
            Op::Reuse => Self::Reused,
            Op::Keep => Self::Kept,
            Op::Start => Self::Started,
            Op::Abandon => Self::Abandoned,
            Op::Restore => Self::Restored,
            Op::Evict => Self::Evicted,
            Op::Hold(_) | Op::Draw(_) => return None,
        })
    }
}

/// A create that waits in the queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// What to build.
    pub piece: Piece,
    /// The LOD that a chunk is resident at now.
    pub from_lod: Option<u8>,
    /// The frame on which it joined the queue.
    pub since: u32,
    /// The squared distance that ranks it.
    pub distance_squared: f64,
}

/// The state of the ground after a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Totals {
    /// Triangles in drawn pieces and tile meshes, before culling.
    pub triangles: u64,
    /// Square metres with nothing drawn.
    pub hole_area: f64,
    /// Square metres drawn coarser than wanted.
    pub late_area: f64,
    /// Resident pieces.
    pub slots_used: u32,
    /// Creates and removes that still wait.
    pub queue_length: u32,
    /// The frame on which the longest-waiting create joined the queue, and its piece.
    pub oldest: Option<(u32, Piece)>,
    /// Whether a create had a permit but no slot.
    pub waited_for_slot: bool,
}

impl Totals {
    pub(super) fn of(totals: &streaming::Totals) -> Self {
        let streaming::Totals {
            triangles,
            hole_area,
            late_area,
            slots_used,
            queue_length,
            waited_for_slot,
            ..
        } = *totals;
        let oldest = totals.oldest.and_then(|(since, id)| Some((since, Piece::of(id)?)));
        Self { triangles, hole_area, late_area, slots_used, queue_length, oldest, waited_for_slot }
    }
}

/// Streams terrain under a preset. Call [`step`](Self::step) once a frame, then build and free
/// what [`events`](Self::events) lists. A frame in which nothing changes allocates nothing.
#[derive(Clone, Debug)]
pub struct Streamer {
    layout: Layout,
    simulator: Simulator,
    /// What a scene that it is measured in has no say over.
    #[cfg_attr(not(feature = "replay"), allow(dead_code))]
    pub(super) display: DisplayPolicy,
    events: Vec<(Piece, Change)>,
    totals: Totals,
}

impl Streamer {
    /// A streamer with nothing resident. The preset must have no errors. Its builds take the time
    /// that `[build]` says. What `[display]` leaves unset is 60 frames a second, on a 1920 x 1080
    /// screen of 60 degrees.
    pub fn new(preset: &Preset) -> Self {
        let display = preset.display;
        let (screen, fps) = (Screen::default().under(&display), display.fps.unwrap_or(60.0));
        let simulator = Simulator::new(schemes::of(preset), preset, screen, fps);
        Self::around(simulator, Layout::of(preset), display)
    }

    /// A streamer for a game that builds on `build.workers` threads of its own. Start a build on
    /// [`Change::Started`], and call [`finish_build`](Self::finish_build) when it is done; the piece
    /// is then [`Change::Created`] under the budget.
    pub fn with_own_workers(preset: &Preset) -> Self {
        let mut streamer = Self::new(preset);
        streamer.simulator.use_real_workers();
        streamer
    }

    /// Says that a build is done, which frees its worker. Returns false for one that was abandoned.
    pub fn finish_build(&mut self, piece: Piece) -> bool {
        self.simulator.finish_build(piece.id())
    }

    /// Sets the game's frame rate, vertical field of view, and screen size in pixels.
    pub fn set_display(&mut self, fps: f64, fov_degrees: f64, viewport: [u32; 2]) {
        self.simulator.set_display(Screen { fov_degrees, viewport }, fps);
        self.display = DisplayPolicy {
            viewport: Some(viewport),
            fov_degrees: Some(fov_degrees),
            fps: Some(fps),
        };
    }

    pub(super) fn around(simulator: Simulator, layout: Layout, display: DisplayPolicy) -> Self {
        let mut streamer =
            Self { layout, simulator, display, events: Vec::new(), totals: Totals::default() };
        streamer.catch_up();
        streamer
    }

    /// Runs one frame: selects, plans the queue and drains it under the budget. The rules that need
    /// a camera get one at the focus, at height 0.
    #[inline]
    pub fn step(&mut self, focus: DVec2, ground: &impl Ground) {
        self.step_posed(&Pose::at(focus), ground);
    }

    /// The same, with the game's camera. `look` is the way that it faces; zero faces the focus.
    pub fn step_with_camera(
        &mut self,
        focus: DVec3,
        eye: DVec3,
        look: DVec3,
        ground: &impl Ground,
    ) {
        self.step_posed(&Pose { focus, eye, look }, ground);
    }

    #[inline]
    fn step_posed(&mut self, pose: &Pose, ground: &dyn Ground) {
        self.simulator.step(pose, None, ground);
        self.events.clear();
        if self.simulator.has_worked() {
            self.catch_up();
        }
    }

    fn catch_up(&mut self) {
        let events = self.simulator.events().iter();
        self.events.extend(events.filter_map(|&(id, op)| Some((Piece::of(id)?, Change::of(op)?))));
        self.totals = Totals::of(self.simulator.totals());
    }

    pub(super) fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    fn scheme<T: Any>(&self) -> Option<&T> {
        (self.simulator().scheme() as &dyn Any).downcast_ref()
    }

    fn residents(&self, are_tiles: bool, only_drawn: bool) -> Vec<Piece> {
        let all = self.simulator.scheme().resident().into_iter();
        let ids = all.filter_map(|(id, drawn)| (!only_drawn || drawn != Drawn::No).then_some(id));
        pieces(ids).filter(|piece| piece.is_tile() == are_tiles).collect()
    }

    /// Where pieces lie.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The focus that the streamer last saw.
    pub fn seen_focus(&self) -> DVec2 {
        self.simulator.view().focus
    }

    /// What the last frame did, in order.
    pub fn events(&self) -> &[(Piece, Change)] {
        &self.events
    }

    /// The state of the ground.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// The tree, when the quadtree streams.
    pub fn tree(&self) -> Option<&Quadtree> {
        self.scheme().map(QuadtreeScheme::tree)
    }

    /// Pieces that selection asks for.
    pub fn wanted(&self) -> Vec<Piece> {
        pieces(self.simulator.scheme().wanted()).collect()
    }

    /// Pieces that hold a slot.
    pub fn resident(&self) -> Vec<Piece> {
        self.residents(false, false)
    }

    /// Resident pieces that are shown for their ground. Tile meshes are not among them.
    pub fn drawn(&self) -> Vec<Piece> {
        self.residents(false, true)
    }

    /// Every loaded tile, built or not.
    pub fn loaded_tiles(&self) -> Vec<Piece> {
        pieces(self.scheme().map(RingScheme::loaded_tiles).unwrap_or_default()).collect()
    }

    /// Tile meshes that are built.
    pub fn built_tiles(&self) -> Vec<Piece> {
        self.residents(true, false)
    }

    /// Tile meshes that are drawn, except where a chunk is resident.
    pub fn drawn_tiles(&self) -> Vec<Piece> {
        self.residents(true, true)
    }

    /// The chunk or tile mesh shown for a chunk's ground.
    pub fn shown_at_chunk(&self, x: i32, z: i32) -> Option<Piece> {
        Piece::of(self.scheme::<RingScheme>()?.shown_at(x, z)?)
    }

    /// The mesh shown at a point.
    pub fn shown_at(&self, point: DVec2) -> Option<Piece> {
        if self.tree().is_some() {
            return self.drawn().into_iter().find(|&it| self.layout.square(it).contains(point));
        }
        let (x, z) = self.layout.chunk_at(point);
        self.shown_at_chunk(x, z)
    }

    /// Creates that still wait, in the order that they would be served.
    pub fn create_queue(&self) -> Vec<Request> {
        let requests = self.simulator.queue().into_iter().filter_map(|request| {
            let (piece, from_lod) =
                (Piece::of(request.piece())?, request.demand.replaces.map(|id| id.level));
            Some(Request {
                piece,
                from_lod,
                since: request.since,
                distance_squared: request.distance_squared,
            })
        });
        requests.collect()
    }

    /// Removes that still wait, in the order that they would be served.
    pub fn remove_queue(&self) -> Vec<Piece> {
        pieces(self.simulator.removals()).collect()
    }

    /// Calls `visit` for each square of missing ground within `radius` of `centre`.
    pub fn holes_within(
        &self,
        centre: DVec2,
        radius: f64,
        ground: &impl Ground,
        mut visit: impl FnMut(Square),
    ) {
        let mut visit_near = |hole: Rect| {
            if hole.nearest(centre).distance_squared(centre) <= radius * radius {
                visit(Square { min: hole.min, size: hole.size.x });
            }
        };
        if self.totals.hole_area > 0.0 {
            self.simulator.scheme().holes(centre, radius, ground, &mut visit_near);
        }
    }
}
