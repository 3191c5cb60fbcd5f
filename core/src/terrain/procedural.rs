//! An endless landscape from a seed.

use glam::DVec2;

/// Endless hills.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Procedural {
    seed: u32,
}

impl Procedural {
    /// A bound on how much [`fraction`](Self::fraction) changes in a metre.
    pub const MAX_SLOPE: f64 = 0.008;

    /// The landscape of a seed.
    pub fn new(seed: u32) -> Self {
        Self { seed }
    }

    /// The height at a point, from 0 to 1.
    pub fn fraction(&self, xz: DVec2) -> f64 {
        let phase = f64::from(self.seed);
        let wave = |length: f64| (xz.x / length + phase).sin() * (xz.y / length - phase).cos();
        0.5 + 0.35 * wave(400.0) + 0.05 * wave(70.0) + 0.004 * wave(9.0)
    }
}
