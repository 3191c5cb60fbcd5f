//! What a replay adds up to: a summary, targets met or missed, and findings with their cures.

use super::replay::{Progress, Replay, Stopped, Warmups};
use crate::analysis::measure::Quality;
pub use crate::analysis::report::{
    Comparison, Cure, Episode, File, Finding, FindingKind, Measure, Report, Row, Summary,
    TargetResult,
};

impl Report {
    /// Judges a replay after its own warm-ups. Findings have no [`Cure`] until
    /// [`find_cures`](Self::find_cures) is called.
    pub fn new(replay: &Replay, quality: &Quality) -> Self {
        Self::after(replay, quality, replay.streaming.warmups.clone())
    }

    /// Judges a replay after some other warm-ups, such as those shared with a baseline.
    pub fn after(replay: &Replay, quality: &Quality, warmups: Warmups) -> Self {
        Self::of_after(&replay.recording(), quality, warmups)
    }

    /// Gives each finding a value that removes it, where there is one. Most are found by running
    /// the route again, so this can take many times as long as the replay did.
    pub fn find_cures(&mut self, replay: &Replay, progress: &Progress) -> Result<(), Stopped> {
        self.add_cures(&replay.recording(), progress)
    }

    /// Measures, judges and cures in one call.
    pub fn complete(replay: &Replay, progress: &Progress) -> Result<Self, Stopped> {
        Self::with_cures(&replay.recording(), progress)
    }
}

impl Comparison {
    /// Compares two replays of one route. They share the longer of their warm-ups.
    pub fn new(a: (&Replay, &Quality), b: (&Replay, &Quality)) -> Self {
        Self::of((&a.0.recording(), a.1), (&b.0.recording(), b.1))
    }
}
