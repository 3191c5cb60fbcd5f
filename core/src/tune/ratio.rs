//! The quadtree's search: up through the split ratios in coarse steps, then every hundredth
//! around the best of them.

use super::bench::Bench;
use super::{Candidate, is_past_the_frontier};
use crate::preset::Preset;
use crate::replay::Stopped;

const MOST_HUNDREDTHS: u32 = 1600;
/// Stands in for a multiplier that would draw a warning.
const LEAST_HYSTERESIS: f64 = 1.05;
const HYSTERESIS_LADDER: [f64; 10] = [1.1, 1.2, 1.3, 1.4, 1.5, 1.75, 2.0, 2.5, 3.0, 4.0];

pub(super) fn search(start: &Preset, bench: &mut Bench<'_>) -> Result<(), Stopped> {
    let at_ratio = |hundredths: u32| {
        let mut preset = start.clone();
        preset.quadtree.split_ratio = f64::from(hundredths) / 100.0;
        if preset.quadtree.unsplit_multiplier <= 1.0 {
            preset.quadtree.unsplit_multiplier = LEAST_HYSTERESIS;
        }
        preset
    };
    let next = |&hundredths: &u32| {
        Some(hundredths + coarse_step(hundredths)).filter(|&next| next <= MOST_HUNDREDTHS)
    };
    let coarse: Vec<u32> = std::iter::successors(Some(10), next).collect();
    for batch in coarse.chunks(4) {
        let results = try_with_hysteresis(batch.iter().copied().map(at_ratio).collect(), bench)?;
        if results.last().is_none_or(|last| is_past_the_frontier(last, bench)) {
            break;
        }
    }
    let Some(best) = bench.best() else { return Ok(()) };
    let centre = (best.preset.quadtree.split_ratio * 100.0).round() as u32;
    let step = coarse_step(centre);
    let fine = centre.saturating_sub(3 * step).max(1)..=(centre + step).min(MOST_HUNDREDTHS);
    try_with_hysteresis(fine.map(at_ratio).collect(), bench).map(drop)
}

fn coarse_step(hundredths: u32) -> u32 {
    (hundredths / 100 * 5).max(10)
}

/// Tries presets, and climbs the ladder of multipliers for those that rebuild too often.
fn try_with_hysteresis(
    presets: Vec<Preset>,
    bench: &mut Bench<'_>,
) -> Result<Vec<Candidate>, Stopped> {
    let results = bench.try_all(presets.clone())?;
    let mut climbing: Vec<(Preset, Candidate)> =
        presets.into_iter().zip(results.iter().cloned()).collect();
    loop {
        let to_beat = bench
            .best()
            .filter(|best| best.meets_targets())
            .map_or(u64::MAX, |best| best.peak_triangles);
        let raised = climbing.into_iter().filter_map(|(mut preset, result)| {
            let is_worth_it = result.misses("max_rebuilds")
                && result.peak_triangles < to_beat
                && !result.misses("max_triangles");
            let higher = HYSTERESIS_LADDER
                .into_iter()
                .find(|&rung| rung > preset.quadtree.unsplit_multiplier);
            preset.quadtree.unsplit_multiplier =
                higher.filter(|_| is_worth_it && !result.misses("max_pixel_error"))?;
            Some(preset)
        });
        let raised: Vec<Preset> = raised.collect();
        if raised.is_empty() || bench.is_spent() {
            return Ok(results);
        }
        climbing = raised.iter().cloned().zip(bench.try_all(raised.clone())?).collect();
    }
}
