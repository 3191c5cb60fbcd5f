//! What a picture is of.

use glam::{DVec3, Vec3Swizzles};
use lodscope_core::preset::Preset;
use lodscope_core::recording::{Recording, Snapshot};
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

/// One frame of a recording, with the world and preset that go with it.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct SceneFrame<'a> {
    pub world: &'a World,
    pub preset: &'a Preset,
    pub snapshot: &'a Snapshot,
}

impl<'a> SceneFrame<'a> {
    /// A frame of a recording.
    pub fn of(recording: &'a Recording, snapshot: &'a Snapshot) -> Self {
        Self { world: recording.world(), preset: &recording.preset, snapshot }
    }

    /// How the scene bends the ground in this frame.
    pub fn planet(&self) -> Planet {
        Planet { focus: self.snapshot.pose.focus, radius: self.world.scene().surface.planet_radius }
    }

    /// The game's camera, in the flat world.
    pub fn game_camera(&self) -> Camera {
        let pose = &self.snapshot.pose;
        let target = match pose.look.try_normalize() {
            Some(look) => pose.eye + look * pose.eye.distance(pose.focus).max(1.0),
            None => pose.focus,
        };
        Camera::new(pose.eye, target, self.snapshot.screen.fov_degrees)
    }

    /// A ready-made camera, on the scene's planet.
    pub fn camera(&self, viewpoint: Viewpoint) -> Camera {
        let (focus, game) = (self.snapshot.pose.focus, self.game_camera());
        let camera = match viewpoint {
            Viewpoint::Overview => {
                // A focus that flies is seen from steeply above, or there would be only sky around it.
                let is_flying =
                    focus.y - self.world.terrain.height(focus.xz()) > 0.3 * self.reach_m();
                let pitch_degrees = if is_flying { 58.0 } else { 24.0 };
                let mut camera = Camera::orbit(focus, 20.0, pitch_degrees, 1.7 * self.reach_m());
                // Among tall mountains the usual place may be under the ground.
                let ground = self.world.terrain.height(camera.eye.xz());
                camera.eye.y = camera.eye.y.max(ground + 0.2 * camera.eye.distance(focus));
                camera
            }
            Viewpoint::Game => Camera { eye: self.planet().bend(game.eye), ..game },
            Viewpoint::Top => Camera::new(focus + DVec3::Y * 5.0 * self.reach_m(), focus, 30.0),
        };
        camera.on(self.planet())
    }

    /// How far from the focus there is something to see: most changes of level, or all of a map
    /// that ends before them.
    fn reach_m(&self) -> f64 {
        let (levels, focus) = (self.snapshot.profile.detail_reach_m, self.snapshot.pose.focus.xz());
        self.world.terrain.extent().map_or(levels, |extent| {
            levels.min((focus - extent.min).max(extent.max - focus).length())
        })
    }
}
