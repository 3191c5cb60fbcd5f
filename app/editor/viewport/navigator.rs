//! The viewing camera. It never moves the focus, so LOD can be studied from outside.

use std::path::PathBuf;

use eframe::egui::{PointerButton, Response, Ui};
use glam::{DVec2, DVec3, Vec3Swizzles};
use lodscope_core::base::paths::absolute;
use lodscope_core::world::World;
use lodscope_gpu::{Camera, Viewpoint};

use crate::editor::state::{FlyTo, Shown};
use crate::editor::widgets::memo::{Memo, Same};

const DISTANCE_M: [f64; 2] = [3.0, 2e6];
const TOP_FOV_DEGREES: f64 = 30.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CameraMode {
    #[default]
    Orbit,
    Top,
    Game,
}

#[derive(Default)]
pub struct Navigator {
    pub mode: CameraMode,
    /// What the camera looks at, unless it follows the focus.
    anchor: Option<DVec3>,
    /// Set on first use, so that the preset's levels fill the view.
    pose: Option<Pose>,
    /// The heightmap that the anchor and pose are for, however the scene spells its path.
    map: Memo<Same<World>, Option<PathBuf>>,
}

#[derive(Clone, Copy)]
struct Pose {
    yaw_degrees: f64,
    pitch_degrees: f64,
    distance_m: f64,
}

impl Pose {
    fn overview(shown: Shown) -> Self {
        let camera = shown.scene_frame().camera(Viewpoint::Overview);
        let back = camera.eye - camera.target;
        Self {
            yaw_degrees: back.x.atan2(back.z).to_degrees(),
            pitch_degrees: back.y.atan2(back.xz().length()).to_degrees(),
            distance_m: back.length(),
        }
    }
}

impl Navigator {
    pub fn follows_focus(&self) -> bool {
        self.anchor.is_none()
    }

    /// Stays on a point, or with none follows the focus.
    pub fn look_at(&mut self, anchor: Option<DVec3>) {
        self.anchor = anchor;
    }

    /// Stops following, without moving the picture.
    pub fn hold_still(&mut self, focus: DVec3) {
        self.anchor.get_or_insert(focus);
    }

    pub fn reset(&mut self) {
        (self.anchor, self.pose) = (None, None);
    }

    /// Another map may be far smaller than the last, or lie elsewhere.
    pub fn reset_on_new_map(&mut self, shown: Shown) {
        let (world, before) = (&shown.run.world, self.map.last().cloned());
        let name = world.scene().terrain.heightmap.as_deref();
        let locate = || name.map(|name| absolute(&world.file.resolve(name)));
        if before.as_ref() != Some(self.map.get(Same::of(world), locate)) {
            self.reset();
        }
    }

    pub fn fly_to(&mut self, goal: FlyTo, shown: Shown) {
        let pose = self.pose.get_or_insert_with(|| Pose::overview(shown));
        pose.distance_m = (2.4 * goal.radius_m).clamp(DISTANCE_M[0], DISTANCE_M[1]);
        pose.pitch_degrees = pose.pitch_degrees.max(32.0);
        // Something far away is seen with the focus behind it, and not against the world's edge.
        let outward = (goal.target - shown.frame.pose.focus).xz();
        if outward.length() > 2.0 * goal.radius_m {
            pose.yaw_degrees = outward.x.atan2(outward.y).to_degrees();
        }
        self.anchor = Some(goal.target).filter(|&target| target != shown.frame.pose.focus);
        if self.mode == CameraMode::Game {
            self.mode = CameraMode::Orbit;
        }
    }

    pub fn camera(&mut self, shown: Shown) -> Camera {
        let pose = *self.pose.get_or_insert_with(|| Pose::overview(shown));
        let target = self.anchor.unwrap_or(shown.frame.pose.focus);
        match self.mode {
            CameraMode::Game => shown.scene_frame().game_camera(),
            CameraMode::Top => {
                Camera::new(target + DVec3::Y * 3.0 * pose.distance_m, target, TOP_FOV_DEGREES)
            }
            CameraMode::Orbit => {
                let mut camera =
                    Camera::orbit(target, pose.yaw_degrees, pose.pitch_degrees, pose.distance_m);
                let clearance = 0.5 + 0.02 * pose.distance_m;
                camera.eye.y =
                    camera.eye.y.max(shown.run.world.terrain.height(camera.eye.xz()) + clearance);
                camera
            }
        }
    }

    /// Dragging orbits; the other buttons, Shift, or any drag from the top pan; the wheel zooms.
    pub fn steer(&mut self, ui: &Ui, response: &Response, is_primary_free: bool, shown: Shown) {
        let camera = self.camera(shown);
        let Some(pose) = self.pose.as_mut().filter(|_| self.mode != CameraMode::Game) else {
            return;
        };
        let (scroll, pinch, shift) = ui.input(|input| {
            (input.smooth_scroll_delta().y, input.zoom_delta(), input.modifiers.shift)
        });
        if response.contains_pointer() {
            let zoom = f64::from((-scroll * 0.004).exp() / pinch);
            pose.distance_m = (pose.distance_m * zoom).clamp(DISTANCE_M[0], DISTANCE_M[1]);
        }
        let is_primary = response.dragged_by(PointerButton::Primary);
        let drag = DVec2::new(response.drag_delta().x.into(), response.drag_delta().y.into());
        if drag == DVec2::ZERO || (is_primary && !is_primary_free) {
            return;
        }
        if is_primary && !shift && self.mode == CameraMode::Orbit {
            pose.yaw_degrees -= drag.x * 0.3;
            pose.pitch_degrees = (pose.pitch_degrees + drag.y * 0.25).clamp(2.0, 89.0);
            return;
        }
        let [right, _, forward] = camera.axes();
        let size = DVec2::new(response.rect.width().into(), response.rect.height().into());
        // Slanted ground is foreshortened, so the same drag covers more of it.
        let ahead = -right.xz().perp() / forward.y.abs().max(0.3);
        let moved = (ahead * drag.y - right.xz() * drag.x) * camera.metres_per_pixel(size);
        let ground = shown.run.world.terrain.ground_at(camera.target.xz() + moved);
        // The height catches up slowly, or every ridge would jolt the picture.
        let catch_up = (moved.length() / pose.distance_m).min(1.0);
        self.anchor =
            Some(ground.with_y(camera.target.y + (ground.y - camera.target.y) * catch_up));
    }
}
