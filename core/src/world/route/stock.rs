//! Ready-made routes that fit any terrain.

use glam::DVec2;

use crate::plan::{Piece, Quadtree, plan_rings};
use crate::preset::{Preset, Scheme};
use crate::words;
use crate::world::World;
use crate::world::scene::{Route, Waypoint};

words! {
    /// A built-in route.
    #[non_exhaustive]
    StockRoute {
        /// A ride through the middle of the terrain, for up to a minute.
        Across = "across",
        /// A longer run at 120 m/s, which strains the queue.
        Sprint = "sprint",
        /// Jumps near and far, with no loading screen.
        Teleport = "teleport",
        /// Small steps back and forth over one of the preset's LOD borders.
        Jitter = "jitter",
    }
}

impl StockRoute {
    /// Its waypoints on this terrain.
    pub fn route(self, world: &World, preset: &Preset) -> Route {
        let centre = DVec2::from(world.scene().terrain.center);
        let room = world
            .terrain
            .extent()
            .map_or(f64::MAX, |extent| 0.4 * (extent.max - extent.min).min_element());
        let heading = DVec2::new(0.8, -0.6);
        let place = |metres: f64| Waypoint::to(centre + heading * metres.clamp(-room, room));
        let (speed, points) = match self {
            Self::Across => (12.0, vec![place(-360.0), place(360.0)]),
            Self::Sprint => (120.0, vec![Waypoint { wait: 2.0, ..place(-1500.0) }, place(1500.0)]),
            Self::Teleport => {
                let jump = |metres| Waypoint { teleport: true, wait: 4.0, ..place(metres) };
                (12.0, [0.0, 300.0, -1200.0, 20_000.0, 0.0].map(jump).to_vec())
            }
            Self::Jitter => {
                let (border, step) = lod_border(preset, centre);
                let side = |index: u32| Waypoint {
                    wait: if index == 0 { 3.0 } else { 0.1 },
                    ..Waypoint::to(border + step * if index.is_multiple_of(2) { -1.0 } else { 1.0 })
                };
                (step.x * 10.0, (0..40).map(side).collect())
            }
        };
        Route { name: self.word().to_owned(), speed, points, file: None }
    }
}

/// A place east of `start` where the wanted pieces change, and a small step across it.
fn lod_border(preset: &Preset, start: DVec2) -> (DVec2, DVec2) {
    let size = if preset.scheme == Scheme::Rings {
        preset.rings.chunk_size
    } else {
        preset.quadtree.min_size
    };
    let wanted = |focus: DVec2| -> Vec<Piece> {
        if preset.scheme == Scheme::Rings {
            return plan_rings(&preset.rings, focus, |_| true);
        }
        let mut tree = Quadtree::new(&preset.quadtree);
        tree.select(focus);
        tree.leaves().map(|leaf| leaf.piece()).collect()
    };
    // The quadtree selects only on these lines; a border that a small step crosses is best.
    let (half, step) = (size / 2.0, DVec2::X * size / 50.0);
    let first = (start / half).floor() * half + DVec2::new(0.0, half / 4.0);
    let lines = || (0..64).map(|line| first + DVec2::X * half * f64::from(line));
    let crossed_by = |step: DVec2| {
        lines().find(|&at| wanted(at - step) != wanted(at + step)).map(|at| (at, step))
    };
    crossed_by(step).or_else(|| crossed_by(step * 12.5)).unwrap_or((first, step))
}
