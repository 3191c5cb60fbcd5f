//! The types and members that programs are written against, as thin adapters. Nothing else in this
//! crate depends on them.

use lodscope_core::plan::{Layout, Piece};
use lodscope_core::preset::Preset;
use lodscope_core::replay::{Frame, Replay};
use lodscope_core::stream::Streamer;
use lodscope_core::terrain::Terrain;
use lodscope_core::world::World;
use lodscope_core::{Problem, limits, schemes, words};

use crate::{
    Annotations, Builder, Camera, Gpu, Job, OverlayKind, Planet, Renderer, SceneFrame, Shading,
    SlotContents, Store, Targets, Verification, Viewpoint, verify_frame,
};

words! {
    /// How the ground is coloured.
    View {
        /// As a game would: baked colour, water and scatter.
        Shaded = "shaded",
        /// By level of detail.
        Lod = "lod",
        /// By how soon the queue will replace it.
        Queue = "queue",
        /// By pixel error from the game's camera.
        Error = "error",
        /// As the edges of its triangles, by level.
        Wireframe = "wireframe",
    }
}

words! {
    /// Marks that lie on the ground. The overlay of the scheme that does not stream shows its plan.
    Overlay {
        /// Node borders by depth, and nodes held split only by hysteresis.
        Splits = "splits",
        /// The three radii, chunks by LOD, and tile borders.
        Rings = "rings",
        /// Waiting creates by rank, waiting removes, and holes.
        Queue = "queue",
        /// The ray from eye to focus, its hits in order, and what did not fade.
        Occluders = "occluders",
    }
}

impl From<View> for Shading {
    fn from(view: View) -> Self {
        Self::ALL[view as usize]
    }
}

impl From<Overlay> for OverlayKind {
    fn from(overlay: Overlay) -> Self {
        Self::ALL[overlay as usize]
    }
}

/// One frame of a replay, with the world and preset that it ran in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subject<'a> {
    /// The terrain, bodies and surface.
    pub world: &'a World,
    /// The policy.
    pub preset: &'a Preset,
    /// What is resident, queued and faded.
    pub frame: &'a Frame,
}

impl<'a> Subject<'a> {
    /// A frame that `preset` streamed in `world`.
    pub fn new(world: &'a World, preset: &'a Preset, frame: &'a Frame) -> Self {
        Self { world, preset, frame }
    }

    /// A frame of a replay.
    pub fn of(replay: &'a Replay, frame: &'a Frame) -> Self {
        Self::new(replay.world(), &replay.preset, frame)
    }

    /// How the scene bends the ground in this frame.
    pub fn planet(&self) -> Planet {
        Planet { focus: self.frame.focus, radius: self.world.scene().surface.planet_radius }
    }

    /// A ready-made camera, on the scene's planet.
    pub fn camera(&self, viewpoint: Viewpoint) -> Camera {
        self.as_frame(|frame| frame.camera(viewpoint))
    }

    fn as_frame<T>(&self, work: impl FnOnce(SceneFrame<'_>) -> T) -> T {
        work(SceneFrame {
            world: self.world,
            preset: self.preset,
            snapshot: &self.frame.snapshot(self.world),
        })
    }
}

impl Renderer {
    /// Builds what is new in the subject and submits one picture of it. After an error the picture
    /// is as it was, and unless [`Gpu::fault`] is set a later call can succeed.
    pub fn draw(
        &mut self,
        targets: &Targets,
        subject: Subject<'_>,
        camera: &Camera,
        view: View,
        sketch: &Annotations,
    ) -> Result<(), Problem> {
        subject.as_frame(|frame| self.render(targets, frame, camera, view.into(), sketch))
    }
}

impl Annotations {
    /// Adds an overlay.
    pub fn overlay(&mut self, subject: Subject<'_>, overlay: Overlay) {
        subject.as_frame(|frame| self.add_overlay(frame, overlay.into()));
    }

    /// Marks the focus, which is too small to see from afar.
    pub fn focus(&mut self, subject: Subject<'_>) {
        self.mark_focus(subject.frame.focus);
    }

    /// Highlights a piece. A node also gets its split and merge circles and its neighbours.
    pub fn select(&mut self, subject: Subject<'_>, piece: Piece) {
        let rect = subject.frame.streamer.layout().square(piece).into();
        subject.as_frame(|frame| self.mark_piece(frame, piece.id(), rect));
    }

    /// Marks every seam that is wider than the skirt.
    pub fn cracks(&mut self, subject: Subject<'_>) {
        subject.as_frame(|frame| self.mark_cracks(frame));
    }

    /// Marks missing ground.
    pub fn holes(&mut self, subject: Subject<'_>) {
        subject.as_frame(|frame| self.mark_holes(frame));
    }
}

impl Job {
    /// A piece as a preset lays it out.
    pub fn of(slot: u32, layout: &Layout, piece: Piece) -> Self {
        let job = Self::new(slot, layout.square(piece), layout.resolution(piece));
        Self {
            skirt_drop: layout.skirt_drop(piece).min(limits::COORDINATE_M),
            level: layout.level(piece),
            ..job
        }
    }
}

impl Builder {
    /// A builder for a world, whose scatter sites are laid out for a preset's pieces.
    pub fn new(gpu: &Gpu, world: &World, layout: &Layout) -> Result<Self, Problem> {
        Self::for_levels(gpu, world, &schemes::of(&layout.preset()).profile().levels)
    }

    /// Follows a change of scene. Returns whether slots that were built before are out of date.
    pub fn set_world(&mut self, world: &World, layout: &Layout) -> Result<bool, Problem> {
        self.follow(world, &schemes::of(&layout.preset()).profile().levels)
    }
}

impl Store {
    /// A store that holds nothing yet.
    pub fn new(gpu: &Gpu, world: &World, preset: &Preset) -> Result<Self, Problem> {
        Self::for_frame(
            gpu,
            SceneFrame { world, preset, snapshot: &Streamer::new(preset).snapshot(world) },
        )
    }

    /// Catches up with a streamer, however far it has moved. It builds only what is new or out of
    /// date, and replaces a pool only when its size or the shape of its slots changes.
    pub fn follow(
        &mut self,
        world: &World,
        preset: &Preset,
        streamer: &Streamer,
    ) -> Result<(), Problem> {
        self.hold(SceneFrame { world, preset, snapshot: &streamer.snapshot(world) })
    }

    /// The job that filled a piece's slot, if it has one. A chunk has one slot at every LOD.
    pub fn job_of(&self, piece: Piece) -> Option<&Job> {
        let Piece::Chunk { x, z, .. } = piece else { return self.job_for(piece.id()) };
        (0..3).find_map(|lod| self.job_for(Piece::Chunk { x, z, lod }.id()))
    }

    /// Waits for the GPU and reads a piece's slot.
    pub fn read(&self, piece: Piece) -> Result<SlotContents, Problem> {
        let missing =
            || Problem::error(format!("{piece} is not resident"), "read a resident piece");
        self.pools()[usize::from(piece.is_tile())]
            .read(self.job_of(piece).ok_or_else(missing)?.slot)
    }
}

/// Builds a subject's resident pieces with no render target, and compares them with `reference`,
/// which is normally the subject's own terrain.
pub fn verify(
    gpu: &Gpu,
    subject: Subject<'_>,
    reference: &Terrain,
) -> Result<Verification, Problem> {
    subject.as_frame(|frame| verify_frame(gpu, frame, reference))
}

/// Every colour that has a meaning, and the legends that explain them.
pub mod palette {
    use lodscope_core::preset::Preset;
    use lodscope_core::schemes;

    use super::{Overlay, View};
    pub use crate::colors::*;
    use crate::legend;
    pub use crate::legend::Swatch;

    /// What the colours of a view mean.
    pub fn view_legend(view: View, preset: &Preset) -> Vec<Swatch> {
        legend::of_shading(view.into(), preset, &schemes::of(preset).profile())
    }

    /// What the colours of an overlay mean.
    pub fn overlay_legend(overlay: Overlay, preset: &Preset) -> Vec<Swatch> {
        legend::of_overlay(overlay.into(), preset)
    }
}
