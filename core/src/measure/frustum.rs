//! What the game's camera can see.

use glam::DVec3;

use crate::world::scene::CameraRig;

/// The four sides of a view, and the plane behind the eye. It has no far end.
pub(super) struct Frustum {
    eye: DVec3,
    inward_normals: [DVec3; 5],
}

impl Frustum {
    pub(super) fn new(rig: &CameraRig, eye: DVec3, focus: DVec3) -> Self {
        let (sin_yaw, cos_yaw) = rig.yaw_degrees.to_radians().sin_cos();
        let forward = (focus - eye).normalize_or(DVec3::new(-sin_yaw, 0.0, -cos_yaw));
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::new(cos_yaw, 0.0, -sin_yaw));
        let up = right.cross(forward);
        let tall = forward * (rig.fov_degrees.to_radians() / 2.0).tan();
        let wide = tall * f64::from(rig.viewport[0]) / f64::from(rig.viewport[1]);
        Self { eye, inward_normals: [forward, wide + right, wide - right, tall + up, tall - up] }
    }

    pub(super) fn sees_box(&self, min: DVec3, max: DVec3) -> bool {
        let is_inside = |normal: &DVec3| {
            normal.dot(DVec3::select(normal.cmpgt(DVec3::ZERO), max, min) - self.eye) >= 0.0
        };
        self.inward_normals.iter().all(is_inside)
    }
}
