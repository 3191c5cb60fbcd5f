//! Tries presets on the courses, and remembers how each did.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Candidate, Freedom, Options};
use crate::limits::SLOTS;
use crate::measure::Quality;
use crate::plan::Layout;
use crate::preset::{Preset, Scheme};
use crate::replay::{Course, Progress, Replay, Stopped};
use crate::report::{self, TargetResult, skirt_for};

pub(super) struct Bench<'a> {
    courses: &'a [Arc<Course>],
    options: &'a Options,
    progress: &'a Progress,
    /// What was asked for, and what came of it once its skirt and slots were fitted.
    tried: Vec<(Preset, Candidate)>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(
        courses: &'a [Arc<Course>],
        options: &'a Options,
        progress: &'a Progress,
    ) -> Self {
        Self { courses, options, progress, tried: Vec::new() }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.tried.len() >= self.options.most_evaluations.max(1)
    }

    /// The results of these presets, in order. Once the bench is spent, new ones are left out.
    pub(super) fn try_all(&mut self, presets: Vec<Preset>) -> Result<Vec<Candidate>, Stopped> {
        let mut new: Vec<&Preset> = Vec::new();
        for preset in &presets {
            if self.known(preset).is_none() && !new.contains(&preset) {
                new.push(preset);
            }
        }
        new.truncate(self.options.most_evaluations.max(1).saturating_sub(self.tried.len()));
        let results = new.into_par_iter().map(|preset| Ok((preset.clone(), self.fit(preset)?)));
        let results = results.collect::<Result<Vec<_>, Stopped>>()?;
        self.tried.extend(results);
        Ok(presets.iter().filter_map(|preset| self.known(preset).cloned()).collect())
    }

    fn known(&self, preset: &Preset) -> Option<&Candidate> {
        self.tried.iter().find(|(asked, _)| asked == preset).map(|(_, candidate)| candidate)
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.tried.iter().map(|(_, candidate)| candidate)
    }

    pub(super) fn best(&self) -> Option<&Candidate> {
        best_of(self.candidates())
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
        if gap_m > asked.skirt_drop() {
            match preset.scheme {
                Scheme::Quadtree => preset.quadtree.skirt_drop = skirt_for(gap_m),
                Scheme::Rings => preset.rings.skirt_drop = skirt_for(gap_m),
            }
            // A deeper skirt changes nothing else, but a first one adds triangles.
            if asked.skirt_drop() == 0.0 {
                candidate = self.run(&preset)?.0;
            }
            candidate.missed.retain(|target| target.key != "max_crack_frames");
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
            let replay = Replay::run(&lean, course.clone(), &quiet)?;
            let quality = Quality::measure(&replay, &quiet)?;
            let (summary, targets) = report::judge(&replay, &quality);
            let error = targets.iter().find(|target| target.key == "max_pixel_error");
            if let Some(error) = error.filter(|error| error.actual > candidate.max_pixel_error) {
                let worst = quality.frames[error.worst_frame as usize].worst_piece;
                candidate.worst_level = worst.map(|piece| Layout::of(preset).level(piece));
            }
            candidate.max_pixel_error = candidate.max_pixel_error.max(summary.max_pixel_error);
            candidate.peak_triangles = candidate.peak_triangles.max(summary.peak_triangles);
            peak_slots = peak_slots.max(replay.streaming.peak_slots);
            missed.extend(targets.into_iter().filter(|target| !target.is_met));
            candidate.summaries.push(summary);
        }
        missed.extend(preset.slot_shortfall().map(|needed| TargetResult {
            key: "slots",
            unit: "",
            limit: preset.pool.slots.into(),
            actual: needed.into(),
            is_met: false,
            worst_frame: 0,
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

/// The best score; then the least error; then the one that came first.
pub(super) fn best_of<'a>(
    candidates: impl IntoIterator<Item = &'a Candidate>,
) -> Option<&'a Candidate> {
    let rank = |candidate: &Candidate| (candidate.score(), candidate.max_pixel_error);
    candidates.into_iter().reduce(|best, other| if rank(other) < rank(best) { other } else { best })
}
