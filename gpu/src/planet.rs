//! Bending flat ground onto a sphere. `shaders/planet.wgsl` is the GPU's half.

use std::f64::consts::PI;

use glam::{DVec3, Vec3Swizzles};

/// A sphere whose top touches the focus. Distances along the ground are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Planet {
    /// The point that does not move.
    pub focus: DVec3,
    /// Metres; 0 is flat.
    pub radius: f64,
}

impl Planet {
    /// Where a point of the flat world is drawn.
    pub fn bend(&self, point: DVec3) -> DVec3 {
        if self.radius <= 0.0 {
            return point;
        }
        let from_focus = point - self.focus;
        let (sin, cos) = (from_focus.xz().length() / self.radius).min(PI).sin_cos();
        let outward = from_focus.with_y(0.0).normalize_or_zero();
        self.centre() + (outward * sin + DVec3::Y * cos) * (self.radius + from_focus.y)
    }

    /// The point of the flat world that is drawn at `drawn`.
    pub fn flatten(&self, drawn: DVec3) -> DVec3 {
        if self.radius <= 0.0 {
            return drawn;
        }
        let from_centre = drawn - self.centre();
        let along = from_centre.xz().length().atan2(from_centre.y) * self.radius;
        let outward = from_centre.with_y(0.0).normalize_or_zero();
        self.focus + outward * along + DVec3::Y * (from_centre.length() - self.radius)
    }

    pub(crate) fn centre(&self) -> DVec3 {
        self.focus - DVec3::Y * self.radius
    }
}
