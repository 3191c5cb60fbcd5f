//! Finds a value that removes each finding: by arithmetic where that is exact, else by trying
//! values on the same route.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::Finding;
use super::detect::Faults;
use super::finding::{Bottleneck, Cause};
use super::wording::skirt_key;
use crate::limits::SLOTS;
use crate::plan::Piece;
use crate::preset::{OcclusionPolicy, Preset, RingPolicy};
use crate::replay::{Course, Progress, Reason, Replay, Stopped, Streaming, watch};
use crate::settings::{Document, Value, show_value};
use crate::world::bodies::Obstacle;
use crate::world::scene::{Material, Scene};
use crate::{Problems, units};

/// Each camera trial casts along the whole route, so only the worst findings get them.
const MOST_SEARCHES: usize = 24;

/// Which of the user's files a setting is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum File {
    /// The preset.
    Preset,
    /// The scene.
    Scene,
}

/// A change of one setting that removes a finding from its route.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cure {
    /// The file to change.
    pub file: File,
    /// The setting's dotted path.
    pub key: String,
    /// Its new value.
    pub value: Value,
}

impl Cure {
    /// The preset and scene with the change made.
    pub fn apply(&self, preset: &Preset, scene: &Scene) -> Result<(Preset, Scene), Problems> {
        Ok(match self.file {
            File::Preset => (preset.with(&self.key, self.value.clone())?, scene.clone()),
            File::Scene => (preset.clone(), scene.with(&self.key, self.value.clone())?),
        })
    }

    fn of(file: File, key: impl Into<String>, value: impl Serialize) -> Option<Self> {
        Some(Self { file, key: key.into(), value: json!(value) })
    }

    fn sentence(&self, scene: &Scene) -> String {
        let value = show_value(&self.value);
        let body_key = self.key.strip_prefix("body.").and_then(|rest| rest.split_once('.'));
        match body_key
            .and_then(|(index, key)| Some((scene.body.get(index.parse::<usize>().ok()?)?, key)))
        {
            Some((body, key)) => format!("Set `{key}` of `{}` to {value} in the scene.", body.name),
            None if self.file == File::Scene => {
                format!("Set `{}` to {value} in the scene.", self.key)
            }
            None => format!("Set `{}` to {value}.", self.key),
        }
    }
}

pub(super) fn find_all(
    findings: &mut [Finding],
    replay: &Replay,
    progress: &Progress,
) -> Result<(), Stopped> {
    progress.begin("Looking for cures", findings.len());
    findings.par_iter_mut().enumerate().try_for_each(|(rank, finding)| {
        let search = Search {
            replay,
            finding,
            progress: progress.quiet(),
            may_move_camera: rank < MOST_SEARCHES,
        };
        if let Some(cure) = search.cure() {
            finding.advice = cure.sentence(replay.world().scene());
            finding.setting = cure.key.clone();
            finding.cure = Some(cure);
        }
        if finding.cause == Cause::PoolFull {
            finding.message +=
                &match slots_needed(&replay.preset, &replay.course, &progress.quiet()) {
                    Some(slots) => format!(" This route needs {} slots.", units::count(slots)),
                    None => format!(
                        " This route needs more than the limit of {} slots.",
                        units::count(SLOTS)
                    ),
                };
        }
        progress.advance(1)
    })
}

/// The least skirt, in tidy steps, that covers a gap.
pub(crate) fn skirt_for(gap_m: f64) -> f64 {
    let tenths = (gap_m * 10.0).ceil();
    (tenths + f64::from(tenths / 10.0 < gap_m)) / 10.0
}

/// The least whole number above `from`, up to `most`, that `works`. Larger ones are assumed to
/// work too, but the answer itself is always one that was tried.
pub(crate) fn least_above(from: u32, most: u32, works: impl Fn(u32) -> bool) -> Option<u32> {
    if from >= most || !works(most) {
        return None;
    }
    let (mut fails, mut passes, mut stride) = (from, most, 1);
    while passes - fails > 1 {
        let trial = (fails + stride).min(fails + (passes - fails) / 2);
        *(if works(trial) { &mut passes } else { &mut fails }) = trial;
        stride = stride.saturating_mul(4).min(most);
    }
    Some(passes)
}

/// The fewest slots with which no create on a course ever waits for one.
pub(crate) fn slots_needed(preset: &Preset, course: &Course, progress: &Progress) -> Option<u32> {
    let mut roomy = preset.clone();
    roomy.pool.slots = SLOTS;
    let run = Streaming::run(&roomy, course, progress).ok()?;
    let never_waits = (0..course.track.frames()).all(|frame| !run.at(frame).totals.waited_for_slot);
    never_waits.then_some(run.peak_slots.max(1))
}

struct Search<'a> {
    replay: &'a Replay,
    finding: &'a Finding,
    progress: Progress,
    may_move_camera: bool,
}

impl Search<'_> {
    fn cure(&self) -> Option<Cure> {
        let (preset, worst) =
            (&self.replay.preset, &self.finding.episodes[self.finding.worst_episode]);
        let more_operations = || self.raise_count("queue.ops_per_frame", SLOTS);
        let more_hysteresis = || self.raise_ratio("quadtree.unsplit_multiplier", 4.0);
        match self.finding.cause {
            Cause::PoolFull
            | Cause::Hole(Bottleneck::Pool)
            | Cause::Starvation(Bottleneck::Pool) => {
                // Enough for any route too, or `check` would still warn.
                let needed = slots_needed(preset, &self.replay.course, &self.progress)?;
                Cure::of(File::Preset, "pool.slots", needed.max(preset.slots_to_move()).min(SLOTS))
            }
            Cause::Hole(Bottleneck::ExclusiveTiles) => {
                self.first_of("rings.tile_fallback", ["underlay"])
            }
            Cause::Hole(_) => more_operations()
                .or_else(|| self.raise_count("queue.tile_ops_per_frame", SLOTS))
                .or_else(|| self.first_of("queue.replan_every_frames", [1])),
            Cause::Starvation(_) => more_operations(),
            Cause::Crack => {
                Cure::of(File::Preset, skirt_key(preset.scheme), skirt_for(worst.severity + 1e-5))
            }
            Cause::Thrash => match worst.piece {
                Some(Piece::Chunk { lod, .. }) => self.move_ring(lod.into()).or_else(|| {
                    self.first_of(
                        "queue.replan_every_frames",
                        [2, 3, 5, 10, 15, 20, 30, 45, 60, 90, 120],
                    )
                }),
                _ => more_hysteresis(),
            },
            Cause::Reversal => more_hysteresis().or_else(more_operations),
            Cause::DepthJump => self.raise_ratio("quadtree.split_ratio", 4.0),
            Cause::Flicker => self.raise_count(
                "occlusion.restore_delay_frames",
                self.replay.course.track.fps.ceil() as u32,
            ),
            Cause::OccluderCount => Cure::of(
                File::Preset,
                "occlusion.occluder_count_log_threshold",
                worst.severity as u32 + 1,
            ),
            Cause::Precision => None,
            Cause::CameraInside(_) => self.move_camera(),
            Cause::Hidden(reason, obstacle) | Cause::Unreadable(reason, obstacle) => {
                self.clear(reason, obstacle)
            }
        }
    }

    fn clear(&self, reason: Reason, obstacle: Option<Obstacle>) -> Option<Cure> {
        let policy = &self.replay.preset.occlusion;
        let body = match obstacle {
            Some(Obstacle::Body(index)) => {
                Some((index, &self.replay.world().scene().body[index as usize]))
            }
            _ => None,
        };
        let of_body = |key: &str, value: Value| {
            Cure::of(File::Scene, format!("body.{}.{key}", body?.0), value)
        };
        let usual_alpha =
            || self.first_of("occlusion.fade_alpha", [OcclusionPolicy::default().fade_alpha]);
        match reason {
            Reason::Terrain | Reason::OffTheRay => self.move_camera(),
            Reason::PolicyOff => self.first_of("occlusion.enabled", [true]).or_else(usual_alpha),
            Reason::TooOpaque => usual_alpha(),
            Reason::MaskedOut => match body?.1.collision_layer {
                0 => of_body("collision_layer", json!(lowest_bit(policy.occluder_collision_mask)?)),
                layer => Cure::of(
                    File::Preset,
                    "occlusion.occluder_collision_mask",
                    policy.occluder_collision_mask | lowest_bit(layer)?,
                ),
            },
            Reason::Untagged => of_body(
                "groups",
                body?.1.groups.iter().chain([&policy.occluder_group]).cloned().collect(),
            ),
            Reason::Shader if body?.1.material == Material::Shader => {
                of_body("material", json!(Material::Standard))
            }
            Reason::Shader => of_body("shader_materials", json!([])),
            Reason::PastCastDepth => self.raise_count("occlusion.max_occluder_cast_depth", 64),
            Reason::StillFading => {
                self.first_of("occlusion.fade_seconds", [0.25, 0.2, 0.15, 0.12, 0.1, 0.05, 0.0])
            }
        }
    }

    fn is_gone(&self, preset: &Preset, course: &Course) -> bool {
        let (mut faults, cause) = (Faults::default(), self.finding.cause);
        let ran = match cause {
            Cause::Hidden(..) | Cause::Unreadable(..) | Cause::CameraInside(_) | Cause::Flicker => {
                let sights = watch(preset, course, &self.progress);
                sights.map(|sights| {
                    faults.in_sight(preset, course, &sights, &self.replay.streaming.warmups)
                })
            }
            _ => Streaming::run(preset, course, &self.progress)
                .map(|run| faults.in_streaming(preset, course, &run, &run.warmups)),
        };
        ran.is_ok() && !faults.has(cause)
    }

    fn works(&self, key: &str, value: impl Serialize) -> bool {
        let changed = self.replay.preset.with(key, json!(value));
        changed.is_ok_and(|preset| {
            preset != self.replay.preset && self.is_gone(&preset, &self.replay.course)
        })
    }

    fn first_of<T: Serialize>(
        &self,
        key: &str,
        values: impl IntoIterator<Item = T>,
    ) -> Option<Cure> {
        Cure::of(File::Preset, key, values.into_iter().find(|value| self.works(key, value))?)
    }

    fn raise_count(&self, key: &str, most: u32) -> Option<Cure> {
        let now = self.replay.preset.get(key).as_u64()? as u32;
        Cure::of(File::Preset, key, least_above(now, most, |value| self.works(key, value))?)
    }

    /// In steps of 0.05.
    fn raise_ratio(&self, key: &str, most: f64) -> Option<Cure> {
        let ratio = |steps: u32| f64::from(steps) / 20.0;
        let now = (self.replay.preset.get(key).as_f64()?.max(1.0) * 20.0) as u32;
        let steps = least_above(now, (most * 20.0) as u32, |steps| self.works(key, ratio(steps)))?;
        Cure::of(File::Preset, key, ratio(steps))
    }

    /// A chunk at a LOD lies between two rings; nudges either, keeping the radii in order.
    fn move_ring(&self, lod: usize) -> Option<Cure> {
        let rings = &self.replay.preset.rings;
        let radii = rings.radii();
        (lod.saturating_sub(1)..=lod).rev().find_map(|ring| {
            let inside = if ring == 0 { 0.0 } else { radii[ring - 1] };
            let outside =
                radii.get(ring + 1).copied().unwrap_or(rings.loaded_reach_chunks().next_up());
            let nudged = [0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.5, -0.5]
                .map(|by| ((radii[ring] + by) * 100.0).round() / 100.0);
            self.first_of(
                &RingPolicy::radius_key(ring),
                nudged.into_iter().filter(|&radius| inside < radius && radius < outside),
            )
        })
    }

    fn move_camera(&self) -> Option<Cure> {
        let course = &self.replay.course;
        if course.track.has_own_eye || !self.may_move_camera {
            return None;
        }
        let mut rig = course.world.scene().camera;
        let lowest = (rig.pitch_degrees.max(0.0) / 5.0) as u32;
        let works = |steps: u32| {
            let (mut track, mut rig) = (course.track.clone(), rig);
            rig.pitch_degrees = f64::from(steps * 5);
            track.follow(&rig);
            let moved = Course::new(course.world.clone(), track, &self.progress);
            moved.is_ok_and(|moved| self.is_gone(&self.replay.preset, &moved))
        };
        rig.pitch_degrees = f64::from(least_above(lowest, 17, works)? * 5);
        Cure::of(File::Scene, "camera.pitch_degrees", rig.pitch_degrees)
    }
}

fn lowest_bit(bits: u32) -> Option<u32> {
    1u32.checked_shl(bits.trailing_zeros())
}
