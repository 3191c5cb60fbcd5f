//! What a picture is of.

use glam::Vec3Swizzles;
use lodscope_core::preset::Preset;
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
                // Among tall mountains the usual place may be under the ground.
                let mut camera = Camera::overview(self.preset, focus);
                let ground = self.world.terrain.height(camera.eye.xz());
                camera.eye.y = camera.eye.y.max(ground + 0.2 * camera.eye.distance(focus));
                camera
            }
            Viewpoint::Game => {
                Camera::new(self.planet().bend(eye), focus, self.world.scene().camera.fov_degrees)
            }
            Viewpoint::Top => Camera::top(self.preset, focus),
        };
        camera.on(self.planet())
    }
}
