//! Tries presets on the courses, and remembers how each did.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Candidate, Freedom, Options};
use crate::analysis::measure::Quality;
use crate::analysis::report::{self, TargetResult, skirt_for};
use crate::base::{Progress, Stopped};
use crate::limits::SLOTS;
use crate::preset::{Preset, Target};
use crate::recording::{Course, Recording};
use crate::streaming::scheme::{Trial, Trials};
use crate::{Document, schemes};

pub(super) struct Runner<'a> {
    courses: &'a [Arc<Course>],
    options: &'a Options,
    progress: &'a Progress,
    /// What was asked for, and what came of it once its skirt and slots were fitted.
    tried: Vec<(Preset, Candidate)>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        courses: &'a [Arc<Course>],
        options: &'a Options,
        progress: &'a Progress,
    ) -> Self {
        Self { courses, options, progress, tried: Vec::new() }
    }

    fn run_new(&mut self, presets: &[Preset]) -> Result<(), Stopped> {
        let mut new: Vec<&Preset> = Vec::new();
        for preset in presets {
            if self.known(preset).is_none() && !new.contains(&preset) {
                new.push(preset);
            }
        }
        new.truncate(self.options.most_evaluations.max(1).saturating_sub(self.tried.len()));
        let results = new.into_par_iter().map(|preset| Ok((preset.clone(), self.fit(preset)?)));
        let results = results.collect::<Result<Vec<_>, Stopped>>()?;
        self.tried.extend(results);
        Ok(())
    }

    fn known(&self, preset: &Preset) -> Option<&Candidate> {
        self.tried.iter().find(|(asked, _)| asked == preset).map(|(_, candidate)| candidate)
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.tried.iter().map(|(_, candidate)| candidate)
    }

    /// Runs a preset, then gives it the skirt that closes its cracks and, if free, the slots it needs.
    pub(super) fn fit(&self, asked: &Preset) -> Result<Candidate, Stopped> {
        let mut preset = asked.clone();
        let frees_slots = self.options.free.contains(&Freedom::Slots);
        if frees_slots {
            preset.pool.slots = SLOTS;
        }
        let (mut candidate, peak_slots) = self.run(&preset)?;
        let gap_m =
            candidate.summaries.iter().map(|summary| summary.max_seam_gap).fold(0.0, f64::max);
        let profile = schemes::of(asked).profile();
        if gap_m > profile.skirt_m {
            preset = preset.with(profile.skirt_key, skirt_for(gap_m).into()).unwrap_or(preset);
            // A deeper skirt changes nothing else, but a first one adds triangles.
            if profile.skirt_m == 0.0 {
                candidate = self.run(&preset)?.0;
            }
            candidate.missed.retain(|target| !target.is(Target::Cracks));
        }
        if frees_slots {
            preset.pool.slots = peak_slots.max(preset.slots_to_move()).min(SLOTS);
        }
        self.progress.advance(1)?;
        Ok(Candidate { preset, ..candidate })
    }

    /// Runs a preset exactly as it is.
    pub(super) fn confirm(&self, preset: &Preset) -> Result<Candidate, Stopped> {
        Ok(self.run(preset)?.0)
    }

    fn run(&self, preset: &Preset) -> Result<(Candidate, u32), Stopped> {
        let mut candidate = Candidate {
            preset: preset.clone(),
            peak_triangles: 0,
            max_pixel_error: 0.0,
            missed: Vec::new(),
            summaries: Vec::new(),
            worst_level: None,
        };
        // Readability bears on no target, and costs eight rays a frame.
        let mut lean = preset.clone();
        lean.targets.readability_radius = 0.0;
        let (quiet, mut peak_slots, mut missed) = (self.progress.quiet(), 0, Vec::new());
        for course in self.courses {
            let recording = Recording::simulate(&lean, course.for_preset(preset, &quiet)?, &quiet)?;
            let quality = Quality::of(&recording, &quiet)?;
            let (summary, targets) = report::judge(&recording, &quality);
            let error = targets.iter().find(|target| target.is(Target::PixelError));
            if let Some(error) = error.filter(|error| error.actual > candidate.max_pixel_error) {
                let worst = quality.frames[error.worst_frame as usize].worst_mesh;
                candidate.worst_level =
                    worst.and_then(|id| recording.history.mesh(id)).map(|mesh| mesh.level);
            }
            candidate.max_pixel_error = candidate.max_pixel_error.max(summary.max_pixel_error);
            candidate.peak_triangles = candidate.peak_triangles.max(summary.peak_triangles);
            peak_slots = peak_slots.max(recording.history.peak_slots);
            missed.extend(targets.into_iter().filter(|target| !target.is_met));
            candidate.summaries.push(summary);
        }
        missed.extend(preset.slot_shortfall().map(|needed| {
            TargetResult::new(Target::Slots, preset.pool.slots.into(), (needed.into(), 0))
        }));
        for target in missed {
            match candidate.missed.iter_mut().find(|known| known.key == target.key) {
                Some(known) => known.actual = known.actual.max(target.actual),
                None => candidate.missed.push(target),
            }
        }
        Ok((candidate, peak_slots))
    }
}

impl Trials for Runner<'_> {
    fn try_all(&mut self, presets: Vec<Preset>) -> Result<Vec<Trial>, Stopped> {
        self.run_new(&presets)?;
        Ok(presets.iter().filter_map(|preset| self.known(preset)).map(trial_of).collect())
    }

    fn best(&self) -> Option<Trial> {
        best_of(self.candidates()).map(trial_of)
    }

    fn is_spent(&self) -> bool {
        self.tried.len() >= self.options.most_evaluations.max(1)
    }

    fn is_past_the_frontier(&self, last: &Trial) -> bool {
        const FRONTIER_REACH: u64 = 2;
        let sharp_enough =
            self.candidates().filter(|candidate| !candidate.misses(Target::PixelError));
        let answer = best_of(self.candidates()).filter(|best| best.meets_targets());
        // While some other target is missed, richer presets get longer to meet it.
        let reach = if answer.is_some() { FRONTIER_REACH } else { 4 * FRONTIER_REACH };
        let cheapest = (answer.map(|best| best.peak_triangles))
            .or(sharp_enough.map(|it| it.peak_triangles).min());
        cheapest.is_some_and(|cheapest| last.peak_triangles > reach * cheapest)
            || last.is_far_over_budget
    }
}

fn trial_of(candidate: &Candidate) -> Trial {
    let is_over = |target, times: f64| {
        candidate.missed.iter().any(|it| it.is(target) && it.actual > times * it.limit)
    };
    Trial {
        preset: candidate.preset.clone(),
        peak_triangles: candidate.peak_triangles,
        missed: Target::ALL.iter().copied().filter(|&target| candidate.misses(target)).collect(),
        worst_level: candidate.worst_level,
        score: candidate.score(),
        is_far_over_budget: is_over(Target::Slots, 2.0) || is_over(Target::Triangles, 8.0),
    }
}

/// The best score; then the least error; then the one that came first.
pub(super) fn best_of<'a>(
    candidates: impl IntoIterator<Item = &'a Candidate>,
) -> Option<&'a Candidate> {
    let rank = |candidate: &Candidate| (candidate.score(), candidate.max_pixel_error);
    candidates.into_iter().reduce(|best, other| if rank(other) < rank(best) { other } else { best })
}
