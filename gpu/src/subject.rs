//! What a picture is of.

use glam::{DVec3, Vec3Swizzles};
use lodscope_core::preset::{Preset, Scheme};
use lodscope_core::replay::{Frame, Replay};
use lodscope_core::words;
use lodscope_core::world::World;

use crate::{Camera, Planet};

words! {
    /// A ready-made camera.
    Viewpoint {
        /// Slanted, from far enough to see the levels of detail.
        Overview = "overview",
        /// The game's own.
        Game = "game",
        /// Straight down, with north at the top.
        Top = "top",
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
        let Frame { focus, eye, .. } = *self.frame;
        let camera = match viewpoint {
            Viewpoint::Overview => {
                let mut camera = Camera::orbit(focus, 20.0, 24.0, 1.7 * self.reach_m());
                // Among tall mountains the usual place may be under the ground.
                let ground = self.world.terrain.height(camera.eye.xz());
                camera.eye.y = camera.eye.y.max(ground + 0.2 * camera.eye.distance(focus));
                camera
            }
            Viewpoint::Game => {
                Camera::new(self.planet().bend(eye), focus, self.world.scene().camera.fov_degrees)
            }
            Viewpoint::Top => Camera::new(focus + DVec3::Y * 5.0 * self.reach_m(), focus, 30.0),
        };
        camera.on(self.planet())
    }

    /// How far from the focus there is something to see: most changes of level, or all of a map
    /// that ends before them.
    fn reach_m(&self) -> f64 {
        let Preset { quadtree: tree, rings, .. } = self.preset;
        let levels = match self.preset.scheme {
            Scheme::Quadtree => {
                (tree.min_size * 6.0 * tree.split_ratio.max(1.0)).min(tree.root_size() * 1.5)
            }
            Scheme::Rings => {
                rings.radii().map(f64::abs).into_iter().fold(4.0, f64::max) * rings.chunk_size * 1.1
            }
        };
        let focus = self.frame.focus.xz();
        self.world.terrain.extent().map_or(levels, |extent| {
            levels.min((focus - extent.min).max(extent.max - focus).length())
        })
    }
}
