//! The rings' search. From the smallest rings it widens whichever ring is to blame for the worst
//! error, which walks along the frontier; then it trims the best point, a radius or two at a time.

use crate::base::Stopped;
use crate::preset::{Preset, Target};
use crate::streaming::scheme::{Trial, Trials};

/// Radii move in twentieths of a chunk.
const STEPS_A_CHUNK: f64 = 20.0;
const MOST_CHUNKS: f64 = 256.0;

type Radii = [i32; 3];

struct Rings<'a> {
    start: &'a Preset,
    most: i32,
}

impl Rings<'_> {
    fn preset(&self, radii: Radii) -> Preset {
        let mut preset = self.start.clone();
        preset.rings.set_radii(radii.map(|steps| f64::from(steps) / STEPS_A_CHUNK));
        preset
    }

    /// Moves one ring, and pushes the others out of its way.
    fn moved(&self, mut radii: Radii, ring: usize, by: i32) -> Radii {
        radii[ring] = (radii[ring] + by).clamp(ring as i32, self.most - 2 + ring as i32);
        (ring + 1..3).for_each(|outer| radii[outer] = radii[outer].max(radii[outer - 1] + 1));
        (0..ring).rev().for_each(|inner| radii[inner] = radii[inner].min(radii[inner + 1] - 1));
        radii
    }
}

fn radii_of(trial: &Trial) -> Radii {
    trial.preset.rings.radii().map(|radius| (radius * STEPS_A_CHUNK).round() as i32)
}

pub(super) fn search(start: &Preset, trials: &mut dyn Trials) -> Result<(), Stopped> {
    let rings = Rings {
        start,
        most: (start.rings.loaded_reach_chunks().min(MOST_CHUNKS) * STEPS_A_CHUNK) as i32,
    };
    widen(&rings, trials)?;
    // The user's own rings, and others of their shape, may suit targets that blame does not see.
    let own = |scale: f64| {
        let steps =
            start.rings.radii().map(|radius| (radius.abs() * scale * STEPS_A_CHUNK).round() as i32);
        rings.preset((0..3).fold([0, 1, 2], |radii, ring| {
            rings.moved(radii, ring, (steps[ring] - radii[ring]).max(0))
        }))
    };
    trials.try_all([0.5, 0.75, 1.0, 1.25].map(own).to_vec())?;
    trim(&rings, trials)
}

fn widen(rings: &Rings<'_>, trials: &mut dyn Trials) -> Result<(), Stopped> {
    let mut radii = [0, 1, 2];
    while let Some(result) = trials.try_all(vec![rings.preset(radii)])?.pop() {
        let blamed = match result.worst_level {
            _ if result.misses(Target::Holes) && !result.misses(Target::PixelError) => 2,
            Some(level) => level.clamp(1, 3) as usize - 1,
            None => break,
        };
        let wider = rings.moved(radii, blamed, (radii[blamed] / 7).max(12));
        if wider == radii || trials.is_past_the_frontier(&result) {
            break;
        }
        radii = wider;
    }
    Ok(())
}

fn trim(rings: &Rings<'_>, trials: &mut dyn Trials) -> Result<(), Stopped> {
    let Some(mut best) = trials.best() else { return Ok(()) };
    // Triangles come in steps, so a smaller ring at the same cost still counts as progress.
    let rank = |trial: &Trial| (trial.score, radii_of(trial).iter().sum::<i32>());
    for stride in [32, 16, 8, 4, 2, 1] {
        loop {
            let from = radii_of(&best);
            let inwards = (0..3).map(|ring| rings.moved(from, ring, -stride));
            let outwards = (0..3).map(|ring| rings.moved(from, ring, stride));
            let trades = [(0, 1), (0, 2), (1, 2)].map(|(inner, outer)| {
                rings.moved(rings.moved(from, outer, stride), inner, -stride)
            });
            let mut better = None;
            for moves in [inwards.collect::<Vec<_>>(), outwards.chain(trades).collect()] {
                let results =
                    trials.try_all(moves.into_iter().map(|radii| rings.preset(radii)).collect())?;
                better = results
                    .into_iter()
                    .filter(|result| rank(result) < rank(&best))
                    .reduce(|a, b| if rank(&b) < rank(&a) { b } else { a });
                if better.is_some() {
                    break;
                }
            }
            let Some(better) = better else { break };
            best = better;
        }
    }
    Ok(())
}
