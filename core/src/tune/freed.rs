//! Repeats a scheme's search for the budgets and spacings that the user has freed.

use std::sync::Arc;

use super::bench::{Bench, best_of};
use super::{Candidate, Freedom, Options, radii, ratio};
use crate::Problem;
use crate::limits::SLOTS;
use crate::preset::{Preset, Scheme};
use crate::replay::{Course, Progress, Stopped};
use crate::report::least_above;

const SPACING_SCALES: [f64; 5] = [1.0, 0.5, 0.75, 1.5, 2.0];
/// About what a search takes, for the progress meter.
const USUAL_EVALUATIONS: usize = 140;

/// Everything that was tried, and the best of it.
pub(super) fn search(
    start: &Preset,
    courses: &[Arc<Course>],
    options: &Options,
    progress: &Progress,
) -> Result<(Vec<Candidate>, Candidate), Stopped> {
    let scales = if options.free.contains(&Freedom::Spacing) {
        &SPACING_SCALES[..]
    } else {
        &SPACING_SCALES[..1]
    };
    let search_from = |starts: Vec<Preset>, stage: &'static str| {
        progress.begin(stage, starts.len() * USUAL_EVALUATIONS);
        let mut candidates = Vec::new();
        for start in starts {
            let mut bench = Bench::new(courses, options, progress);
            match start.scheme {
                Scheme::Quadtree => ratio::search(&start, &mut bench)?,
                Scheme::Rings => radii::search(&start, &mut bench)?,
            }
            candidates.extend(bench.candidates().cloned());
        }
        Ok::<_, Stopped>(candidates)
    };
    let respaced =
        |preset: &Preset| scales.iter().map(|&scale| with_cells_scaled(preset, scale)).collect();
    let mut candidates = search_from(respaced(start), "Tuning")?;
    if options.free.contains(&Freedom::Budget) && !candidates.iter().any(Candidate::meets_targets) {
        let unbounded =
            search_from(respaced(&with_budget(start, SLOTS)), "Tuning with a larger budget")?;
        match best_of(&unbounded).filter(|best| best.meets_targets()) {
            Some(best) => candidates.push(with_least_budget(
                best,
                start,
                &Bench::new(courses, options, progress),
            )?),
            None => candidates.extend(unbounded),
        }
    }
    let best = best_of(&candidates)
        .cloned()
        .ok_or_else(|| Problem::error("nothing was tried", "allow more evaluations"))?;
    Ok((candidates, best))
}

fn with_cells_scaled(preset: &Preset, scale: f64) -> Preset {
    let scaled =
        |resolution: u32| ((f64::from(resolution - 1) * scale).round() as u32).clamp(1, 256) + 1;
    let mut preset = preset.clone();
    match preset.scheme {
        Scheme::Quadtree => preset.quadtree.resolution = scaled(preset.quadtree.resolution),
        Scheme::Rings => preset.rings.lod_resolutions = preset.rings.lod_resolutions.map(scaled),
    }
    preset
}

fn with_budget(preset: &Preset, most: u32) -> Preset {
    let mut preset = preset.clone();
    preset.queue.ops_per_frame = most;
    if preset.scheme == Scheme::Rings {
        preset.queue.tile_ops_per_frame = most;
    }
    preset
}

/// Brings each budget of `answer` back down towards the user's, as far as the targets allow.
fn with_least_budget(
    answer: &Candidate,
    start: &Preset,
    bench: &Bench<'_>,
) -> Result<Candidate, Stopped> {
    type Budget = fn(&mut Preset) -> &mut u32;
    let budgets: [Budget; 2] =
        [|preset| &mut preset.queue.ops_per_frame, |preset| &mut preset.queue.tile_ops_per_frame];
    let mut preset = answer.preset.clone();
    for budget in budgets {
        let works = |value: u32| {
            let mut trial = preset.clone();
            *budget(&mut trial) = value;
            bench.fit(&trial).is_ok_and(|result| result.meets_targets())
        };
        if let Some(least) = least_above(*budget(&mut start.clone()) - 1, SLOTS, works) {
            *budget(&mut preset) = least;
        }
    }
    bench.fit(&preset)
}
