//! What a replay adds up to: a summary, targets met or missed, and findings with their cures.

mod compare;
mod cure;
mod detect;
mod finding;
mod summary;
mod wording;

pub use compare::{Comparison, Row};
pub use cure::{Cure, File};
pub(crate) use cure::{least_above, skirt_for, slots_needed};
pub use finding::{Episode, Finding, FindingKind};
use serde::Serialize;
pub use summary::{Measure, Summary, TargetResult};

use crate::Problem;
use crate::measure::Quality;
use crate::replay::{Progress, Replay, Stopped, Warmups};
use crate::world::bodies::Obstacle;

/// The verdict on one replay. It serialises as `simulate --json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The preset's name.
    pub preset: String,
    /// The route's name.
    pub route: String,
    /// The measures.
    #[serde(flatten)]
    pub summary: Summary,
    /// Each target that is set, and `slots` if the pool ran out.
    pub targets: Vec<TargetResult>,
    /// The names of those that were missed.
    pub missed_targets: Vec<&'static str>,
    /// What went wrong, worst first.
    pub findings: Vec<Finding>,
    /// One for each body whose shader surface could not fade.
    pub warnings: Vec<Problem>,
    /// The frames that were left out.
    #[serde(skip)]
    pub warmups: Warmups,
}

impl Report {
    /// Judges a replay after its own warm-ups. Findings have no [`Cure`] until
    /// [`find_cures`](Self::find_cures) is called.
    pub fn new(replay: &Replay, quality: &Quality) -> Self {
        Self::after(replay, quality, replay.streaming.warmups.clone())
    }

    /// Judges a replay after some other warm-ups, such as those shared with a baseline.
    pub fn after(replay: &Replay, quality: &Quality, warmups: Warmups) -> Self {
        let (summary, targets) = summary::judge(replay, quality, &warmups);
        let Replay { preset, course, streaming, sights } = replay;
        let mut faults = detect::Faults::default();
        faults.in_streaming(preset, course, streaming, &warmups);
        faults.in_seams(replay, quality, &warmups);
        faults.in_sight(preset, course, sights, &warmups);
        let finding = |(cause, episodes)| Finding::new(cause, episodes, replay, &summary);
        let mut findings: Vec<Finding> = faults.into_episodes().map(finding).collect();
        findings.sort_by_key(|finding| (finding.kind, std::cmp::Reverse(finding.frames)));
        Self {
            preset: preset.name.clone(),
            route: course.track.name.clone(),
            summary,
            missed_targets: targets
                .iter()
                .filter(|target| !target.is_met)
                .map(|target| target.key)
                .collect(),
            targets,
            findings,
            warnings: shader_warnings(replay),
            warmups,
        }
    }

    /// Gives each finding a value that removes it, where there is one. Most are found by running
    /// the route again, so this can take many times as long as the replay did.
    pub fn find_cures(&mut self, replay: &Replay, progress: &Progress) -> Result<(), Stopped> {
        cure::find_all(&mut self.findings, replay, progress)
    }

    /// Measures, judges and cures in one call.
    pub fn complete(replay: &Replay, progress: &Progress) -> Result<Self, Stopped> {
        let mut report = Self::new(replay, &Quality::measure(replay, progress)?);
        report.find_cures(replay, progress)?;
        Ok(report)
    }
}

pub(crate) fn judge(replay: &Replay, quality: &Quality) -> (Summary, Vec<TargetResult>) {
    summary::judge(replay, quality, &replay.streaming.warmups)
}

fn shader_warnings(replay: &Replay) -> Vec<Problem> {
    let world = replay.world();
    let faded: std::collections::BTreeSet<Obstacle> =
        replay.sights.iter().flat_map(|sight| sight.faded()).collect();
    let has_shader = |body: &Obstacle| match *body {
        Obstacle::Body(index) => {
            world.bodies.placed()[index as usize].shader_surfaces.contains(&true)
        }
        Obstacle::Terrain => false,
    };
    let warning = |body| {
        let message = format!(
            "`{}` has a shader surface, which stays opaque when it fades",
            world.name_of(body)
        );
        Problem::warning(message, "give it a standard material, or fade it in its shader")
    };
    faded.into_iter().filter(has_shader).map(warning).collect()
}
