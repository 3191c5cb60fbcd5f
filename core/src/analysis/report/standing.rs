//! Whether a run passes, and the few figures that stand for it in a table of many runs.

use std::collections::BTreeSet;

use super::{FindingKind, Measure, Report, TargetResult};
use crate::preset::Target;
use crate::units::{amount, number};

/// A run's result in one word. The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Passes,
    /// Nothing was asked of it, so passing says nothing.
    NoTargets,
    Fails,
}

impl Standing {
    pub fn word(self) -> &'static str {
        match self {
            Self::Passes => "Pass",
            Self::NoTargets => "No targets",
            Self::Fails => "Fail",
        }
    }
}

#[doc(hidden)]
impl Report {
    /// The kinds of its findings, without those that are only notes.
    pub fn faults(&self) -> BTreeSet<FindingKind> {
        self.findings.iter().map(|finding| finding.kind).filter(|kind| !kind.is_note()).collect()
    }

    /// What fails it: its missed targets, then the `refused` kinds of finding that it has.
    pub fn failures(&self, refused: &[FindingKind]) -> Vec<&'static str> {
        let kinds = self.findings.iter().map(|finding| finding.kind);
        let found: BTreeSet<_> = kinds.filter(|kind| refused.contains(kind)).collect();
        self.missed_targets.iter().copied().chain(found.into_iter().map(|it| it.word())).collect()
    }

    pub fn standing(&self, refused: &[FindingKind]) -> Standing {
        match self.failures(refused).is_empty() {
            false => Standing::Fails,
            true if self.targets.is_empty() && refused.is_empty() => Standing::NoTargets,
            true => Standing::Passes,
        }
    }

    /// What it costs and how it looks.
    pub fn headline(&self) -> Vec<Measure> {
        let leading = [Target::Triangles, Target::PixelError, Target::Pop].map(Target::word);
        self.summary.measures().into_iter().filter(|it| leading.contains(&it.target)).collect()
    }

    /// What people call the measure that a target bounds.
    pub fn label_of(&self, target: &TargetResult) -> &'static str {
        let measure = self.summary.measures().into_iter().find(|it| it.target == target.key);
        match measure {
            _ if target.is(Target::Slots) => "Slots",
            _ if target.is(Target::Warmup) => "Unfinished warm-up",
            measure => measure.map_or(target.key, |measure| measure.label),
        }
    }

    /// A sentence for each of its [`failures`](Self::failures), with the figures.
    pub fn failure_sentences(&self, refused: &[FindingKind]) -> Vec<String> {
        let sentence = |name| match self.targets.iter().find(|target| target.key == name) {
            Some(target) if target.actual.is_nan() => format!("`{name}` cannot be checked."),
            Some(target) => format!("`{name}` is missed: {}.", target.figures()),
            None => format!("There is a finding of `{name}`."),
        };
        self.failures(refused).into_iter().map(sentence).collect()
    }
}

#[doc(hidden)]
impl TargetResult {
    /// "34.2 px, limit 30 px", with more digits where a miss would round to its limit.
    pub fn figures(&self) -> String {
        let limit = amount(self.limit, self.unit);
        if self.is(Target::Slots) {
            return format!("all {limit} in use");
        } else if self.is_met || number(self.actual) != number(self.limit) {
            return format!("{}, limit {limit}", amount(self.actual, self.unit));
        }
        format!("{:.4} {}, limit {limit}", self.actual, self.unit)
    }
}
