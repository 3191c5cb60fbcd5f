//! Endless terrain from a seed: lakes, hills and ridges. The GPU's `noise.wgsl` mirrors it.

use glam::{DVec2, IVec2};

use crate::base::geometry::floor_i32;

/// Endless terrain, as a fraction of its height range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Procedural {
    key: u32,
}

impl Procedural {
    /// The most that the fraction changes in a metre: the steepest found by search, with a margin.
    pub const MAX_SLOPE: f64 = 0.01;
    /// Side of a cell of the coarsest octave, in metres.
    pub const WAVELENGTH_M: f64 = 2400.0;

    /// The terrain of a seed.
    pub fn new(seed: u32) -> Self {
        Self { key: Self::hash(IVec2::new(seed as i32, 1), 0) }
    }

    /// The scrambled seed that every lattice corner is hashed with.
    pub fn key(&self) -> u32 {
        self.key
    }

    /// Random bits for a lattice cell.
    #[inline]
    pub fn hash(cell: IVec2, key: u32) -> u32 {
        let bits = (cell.x as u32).wrapping_mul(0x9e37_79b1)
            ^ (cell.y as u32).wrapping_mul(0x85eb_ca77)
            ^ key;
        let bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
        bits ^ (bits >> 13)
    }

    /// The height at a point, from 0 to 1.
    pub fn fraction(&self, xz: DVec2) -> f64 {
        let mut point = xz / Self::WAVELENGTH_M;
        let continent = noise(point, self.key);
        let (mut hills, mut ridges, mut amplitude, mut crest) = (0.0, 0.0, 1.0, 1.0);
        for octave in 1..8u32 {
            // A whole-number matrix turns and refines the lattice, so the GPU can follow it exactly.
            point = DVec2::new(2.0 * point.x + point.y + 0.375, 2.0 * point.y - point.x + 0.625);
            let noise = noise(point, self.key.wrapping_add(octave.wrapping_mul(0x632b_e5ab)));
            let ridge = (1.0 - (noise * noise + 0.004).sqrt()).max(0.0);
            hills += noise * amplitude;
            ridges += ridge * ridge * crest * amplitude;
            // Detail gathers on the crests and leaves the valleys smooth.
            crest *= 0.35 + 0.75 * ridge;
            amplitude *= 0.43;
        }
        let land = continent + 0.25 * hills;
        let upland = ease(((land + 0.05) / 0.95).clamp(0.0, 1.0));
        let height = 0.125 + 0.11 * land + 0.045 * hills + 0.5 * upland * ridges;
        // Lake beds level out, and peaks approach 1 without reaching it.
        let (low, high) = ((height - 0.078).min(0.0), (height - 0.8).max(0.0));
        height.clamp(0.078, 0.8) + low / (1.0 - 60.0 * low) + high / (1.0 + 5.0 * high)
    }
}

fn ease(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

/// Gradient noise, about -1 to 1.
#[inline]
fn noise(point: DVec2, key: u32) -> f64 {
    let cell = IVec2::new(floor_i32(point.x), floor_i32(point.y));
    let fraction = (point - cell.as_dvec2()).clamp(DVec2::ZERO, DVec2::ONE);
    let corner = |x: i32, z: i32| {
        let bits = Procedural::hash(cell.wrapping_add(IVec2::new(x, z)), key);
        let gradient = DVec2::new((bits & 0xffff).into(), (bits >> 16).into()) / 32768.0 - 1.0;
        gradient.dot(fraction - DVec2::new(x.into(), z.into()))
    };
    let mix = |a: f64, b: f64, t: f64| a + (b - a) * ease(t);
    let row = |z: i32| mix(corner(0, z), corner(1, z), fraction.x);
    2.0 * mix(row(0), row(1), fraction.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heights_and_slopes_stay_within_their_bounds() {
        let mut steepest = 0.0f64;
        for index in 0..400_000u32 {
            let terrain = Procedural::new(index % 7);
            let point = DVec2::from_angle(index.into()) * f64::from(index) * 0.37;
            let [here, east, south] =
                [DVec2::ZERO, DVec2::X, DVec2::Y].map(|step| terrain.fraction(point + step * 0.01));
            assert!((0.0..=1.0).contains(&here));
            steepest = steepest.max((east - here).hypot(south - here) / 0.01);
        }
        assert!(steepest < 0.7 * Procedural::MAX_SLOPE, "{steepest}");
    }
}
