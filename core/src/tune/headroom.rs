//! How much a preset has to spare on a route.

use std::sync::Arc;

use serde::Serialize;

use crate::limits::SLOTS;
use crate::measure::Quality;
use crate::preset::Preset;
use crate::replay::{Course, Progress, Replay, Stopped};
use crate::report::{self, least_above, slots_needed};
use crate::units::{count, number};

/// Speeds are tried in steps of 2%, from a sixteenth of the route's to 32 times it.
const SPEED_STEP: f64 = 1.02;
const STEPS_SLOWER: u32 = 140;
const STEPS_FASTER: u32 = 175;

/// The limits within which a preset's targets hold, each with the other two as they are.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Headroom {
    /// The route's own speed while it moves, in metres a second.
    pub speed: f64,
    /// The highest speed at which the targets hold; none if the route stands still or they never do.
    pub max_speed: Option<f64>,
    /// The targets that fail just past that speed; empty if it is the highest that was tried.
    pub limited_by: Vec<&'static str>,
    /// The fewest slots with which no create waits for one.
    pub min_slots: Option<u32>,
    /// The fewest operations a frame with which the targets hold; none if no budget is enough.
    pub min_ops_per_frame: Option<u32>,
}

impl Headroom {
    /// Searches by running the route again. It assumes that slower and roomier are never worse,
    /// but each value that it gives was run, and passed.
    pub fn find(
        preset: &Preset,
        course: &Arc<Course>,
        progress: &Progress,
    ) -> Result<Self, Stopped> {
        progress.begin("Measuring headroom", 30);
        let quiet = progress.quiet();
        let missed = |preset: &Preset, course: Arc<Course>| -> Result<Vec<&'static str>, Stopped> {
            progress.advance(1)?;
            let replay = Replay::run(preset, course, &quiet)?;
            let (_, targets) = report::judge(&replay, &Quality::measure(&replay, &quiet)?);
            Ok(targets.iter().filter(|target| !target.is_met).map(|target| target.key).collect())
        };
        let factor = |step: u32| SPEED_STEP.powi(step as i32 - STEPS_SLOWER as i32);
        let missed_at = |step: u32| {
            let track = course.track.hastened(factor(step), &course.world)?;
            missed(preset, Arc::new(Course::new(course.world.clone(), track, &quiet)?))
        };
        let holds_at = |step: u32| missed_at(step).is_ok_and(|missed| missed.is_empty());
        let speed = course.track.moving_speed();
        let last_good = match () {
            () if speed == 0.0 => None,
            () if holds_at(STEPS_SLOWER) => Some(last_before_failure(STEPS_SLOWER, holds_at)),
            () => least_above(0, STEPS_SLOWER, |slower| holds_at(STEPS_SLOWER - slower))
                .map(|slower| STEPS_SLOWER - slower),
        };
        let limited_by = match last_good {
            Some(step) if step == STEPS_SLOWER + STEPS_FASTER => Vec::new(),
            Some(step) => missed_at(step + 1)?,
            None => missed(preset, course.clone())?,
        };
        let holds_with = |ops_per_frame: u32| {
            let mut trial = preset.clone();
            trial.queue.ops_per_frame = ops_per_frame;
            // A budget so small that warm-up swallows the route has proved nothing.
            let first = Replay::run(&trial, course.clone(), &quiet)
                .map(|replay| replay.streaming.warmups.first());
            first.is_ok_and(|frames| frames <= course.track.frames().div_ceil(2))
                && missed(&trial, course.clone()).is_ok_and(|missed| missed.is_empty())
        };
        let own_ops = preset.queue.ops_per_frame;
        let min_ops_per_frame =
            least_above(0, own_ops, holds_with).or_else(|| least_above(own_ops, SLOTS, holds_with));
        let min_slots = slots_needed(preset, course, &quiet);
        progress.advance(1)?;
        Ok(Self {
            speed,
            max_speed: last_good.map(|step| speed * factor(step)),
            limited_by,
            min_slots,
            min_ops_per_frame,
        })
    }

    /// Labelled lines for people, beside what the preset has now.
    pub fn lines(&self, preset: &Preset) -> [(&'static str, String); 3] {
        let (own, limits) = (number(self.speed), self.limited_by.join(", "));
        let speed = match self.max_speed.map(number) {
            None if self.speed == 0.0 => "the route does not move".into(),
            None => format!("none: it misses {limits} at any speed"),
            Some(most) if limits.is_empty() => {
                format!("at least {most} m/s (the route runs at {own})")
            }
            Some(most) => format!("{most} m/s, then it misses {limits} (the route runs at {own})"),
        };
        let beside = |least: Option<u32>, now: u32| match least {
            Some(least) => format!("{} (the preset has {})", count(least), count(now)),
            None => "no number is enough".into(),
        };
        [
            ("Highest speed", speed),
            ("Fewest slots", beside(self.min_slots, preset.pool.slots)),
            (
                "Fewest operations a frame",
                beside(self.min_ops_per_frame, preset.queue.ops_per_frame),
            ),
        ]
    }
}

/// Climbs in strides from a step that holds, so that a lucky fast run is not taken for the limit.
fn last_before_failure(mut good: u32, holds_at: impl Fn(u32) -> bool) -> u32 {
    const STRIDE: u32 = 25;
    while good < STEPS_SLOWER + STEPS_FASTER {
        match least_above(good, good + STRIDE, |step| !holds_at(step)) {
            Some(failure) => return failure - 1,
            None => good += STRIDE,
        }
    }
    good
}
