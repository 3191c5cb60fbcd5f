//! Finds the frames on which something is wrong, and groups them by cause.

use std::collections::{BTreeMap, VecDeque};
use std::hash::Hash;

use glam::{DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::finding::{Bottleneck, Cause, Episode};
use crate::measure::Quality;
use crate::plan::{Layout, Piece};
use crate::preset::{Preset, Scheme, TileFallback};
use crate::replay::{Blocker, Course, Event, Reason, Replay, Sight, Streaming, Warmups};
use crate::stream::Change;
use crate::world::bodies::Obstacle;

const REBUILD_SECONDS: f64 = 2.0;
const THRASH_SECONDS: f64 = 5.0;
const FLICKER_SECONDS: f64 = 1.0;
const STARVATION_SECONDS: f64 = 1.0;
const REPEATS: usize = 3;
const COARSEST_FLOAT_STEP_M: f64 = 0.01;

/// Counted creates of a piece that was released or replaced a moment before.
pub(super) fn rebuilds<'a>(
    streaming: &'a Streaming,
    fps: f64,
    warmups: &'a Warmups,
) -> impl Iterator<Item = &'a Event> {
    let mut gone_at = FxHashMap::<Piece, u32>::default();
    streaming.events.iter().filter(|event| !event.piece.is_tile()).filter(move |event| match event
        .change
    {
        Change::Released | Change::Replaced => {
            gone_at.insert(event.piece, event.frame);
            false
        }
        Change::Created => {
            let is_recent = |gone: u32| f64::from(event.frame - gone) <= REBUILD_SECONDS * fps;
            gone_at.remove(&event.piece).is_some_and(is_recent) && warmups.counts(event.frame)
        }
        _ => false,
    })
}

/// The wait past which a request is starved, in frames.
pub(super) fn wait_limit(preset: &Preset, fps: f64) -> f64 {
    preset.targets.max_wait_frames.map_or(STARVATION_SECONDS * fps, f64::from)
}

/// When things last happened to each subject, within a sliding window.
struct Repeats<K> {
    window_frames: f64,
    recent: FxHashMap<K, VecDeque<u32>>,
}

impl<K: Eq + Hash> Repeats<K> {
    fn within(window_frames: f64) -> Self {
        Self { window_frames, recent: FxHashMap::default() }
    }

    /// If this makes enough repeats, the first of them in the window and how many there are.
    fn add(&mut self, subject: K, frame: u32) -> Option<(u32, f64)> {
        let recent = self.recent.entry(subject).or_default();
        recent.retain(|&then| f64::from(frame - then) <= self.window_frames);
        recent.push_back(frame);
        (recent.len() >= REPEATS).then(|| (recent[0], recent.len() as f64))
    }
}

fn moment(frame: u32, severity: f64, place: DVec3) -> Episode {
    Episode {
        first_frame: frame,
        last_frame: frame,
        worst_frame: frame,
        place,
        piece: None,
        obstacle: None,
        severity,
    }
}

#[derive(Default)]
pub(super) struct Faults(BTreeMap<Cause, Vec<Episode>>);

impl Faults {
    pub(super) fn has(&self, cause: Cause) -> bool {
        self.0.contains_key(&cause)
    }

    pub(super) fn into_episodes(self) -> impl Iterator<Item = (Cause, Vec<Episode>)> {
        self.0.into_iter()
    }

    /// Episodes must arrive in order of their last frame. Those that touch are joined.
    fn add(&mut self, cause: Cause, mut new: Episode) {
        let episodes = self.0.entry(cause).or_default();
        while let Some(old) = episodes.pop_if(|old| old.last_frame + 1 >= new.first_frame) {
            let worse = if new.severity > old.severity { new } else { old };
            new = Episode {
                first_frame: old.first_frame.min(new.first_frame),
                last_frame: new.last_frame,
                ..worse
            };
        }
        episodes.push(new);
    }

    pub(super) fn in_streaming(
        &mut self,
        preset: &Preset,
        course: &Course,
        streaming: &Streaming,
        warmups: &Warmups,
    ) {
        let (layout, terrain, fps) = (Layout::of(preset), &course.world.terrain, course.track.fps);
        let at_piece = |frame: u32, severity: f64, piece: Piece| {
            let centre = layout.square(piece).centre();
            // Heights are looked up once episodes are joined: most frames never need one.
            Episode {
                piece: Some(piece),
                ..moment(frame, severity, DVec3::new(centre.x, 0.0, centre.y))
            }
        };
        let is_exclusive =
            preset.scheme == Scheme::Rings && preset.rings.tile_fallback == TileFallback::Exclusive;
        let mut found = Self::default();
        for frame in warmups.counted() {
            let (state, focus) = (streaming.at(frame), course.track.focus[frame as usize]);
            let totals = &state.totals;
            let bottleneck =
                if totals.waited_for_slot { Bottleneck::Pool } else { Bottleneck::Budget };
            if let Some(hole) = state.hole {
                let bottleneck = if is_exclusive && !totals.waited_for_slot {
                    Bottleneck::ExclusiveTiles
                } else {
                    bottleneck
                };
                // The nearest hole is the worst; among those underfoot, the largest.
                let severity = totals.hole_area * 1e-12 - focus.xz().distance(hole);
                found.add(
                    Cause::Hole(bottleneck),
                    moment(frame, severity, DVec3::new(hole.x, 0.0, hole.y)),
                );
            }
            if let Some((_, piece)) = totals.oldest {
                if totals.waited_for_slot {
                    found.add(Cause::PoolFull, at_piece(frame, totals.queue_length.into(), piece));
                }
                let wait = f64::from(streaming.wait_at(frame, warmups));
                if wait > wait_limit(preset, fps) {
                    found.add(Cause::Starvation(bottleneck), at_piece(frame, wait, piece));
                }
            }
            if let Some((piece, levels)) = state.depth_jump {
                found.add(Cause::DepthJump, at_piece(frame, levels.into(), piece));
            }
            let reach = focus.abs().max_element() as f32;
            let step = f64::from(reach.next_up() - reach);
            if step > COARSEST_FLOAT_STEP_M {
                self.add(Cause::Precision, moment(frame, step, focus));
            }
        }
        let mut rebuilt = Repeats::within(THRASH_SECONDS * fps);
        for &Event { frame, piece, .. } in rebuilds(streaming, fps, warmups) {
            if let Some((first_frame, times)) = rebuilt.add(piece, frame) {
                found.add(Cause::Thrash, Episode { first_frame, ..at_piece(frame, times, piece) });
            }
        }
        for event in streaming
            .events
            .iter()
            .filter(|event| event.change == Change::Reused && warmups.counts(event.frame))
        {
            found.add(
                Cause::Reversal,
                at_piece(event.frame, layout.square(event.piece).size, event.piece),
            );
        }
        found
            .0
            .values_mut()
            .flatten()
            .for_each(|episode| episode.place = terrain.ground_at(episode.place.xz()));
        self.0.append(&mut found.0);
    }

    pub(super) fn in_seams(&mut self, replay: &Replay, quality: &Quality, warmups: &Warmups) {
        for frame in warmups.counted() {
            let reading = &quality.frames[frame as usize];
            if reading.seam_gap_m > replay.preset.skirt_drop() {
                // Of the frames that show the widest gap, the one that shows it largest is worst.
                let distance = replay.course.track.eye[frame as usize].distance(reading.seam_top);
                self.add(
                    Cause::Crack,
                    moment(frame, reading.seam_gap_m - distance * 1e-12, reading.seam_top),
                );
            }
        }
    }

    pub(super) fn in_sight(
        &mut self,
        preset: &Preset,
        course: &Course,
        sights: &[Sight],
        warmups: &Warmups,
    ) {
        let mut faded = Repeats::within(FLICKER_SECONDS * course.track.fps);
        let threshold = preset.occlusion.occluder_count_log_threshold as usize;
        for frame in warmups.counted() {
            let (sight, sightline) = (&sights[frame as usize], &course.sightlines[frame as usize]);
            let (eye, focus) =
                (course.track.eye[frame as usize], course.track.focus[frame as usize]);
            let at_obstacle = |severity, place, obstacle| Episode {
                obstacle: Some(obstacle),
                ..moment(frame, severity, place)
            };
            let mut blocked =
                |blockers: &[Blocker], cause: fn(Reason, Option<Obstacle>) -> Cause| {
                    for &Blocker { obstacle, reason, place } in blockers {
                        let is_its_fault =
                            matches!(reason, Reason::Untagged | Reason::MaskedOut | Reason::Shader);
                        let cause = cause(reason, is_its_fault.then_some(obstacle));
                        self.add(cause, at_obstacle(blockers.len() as f64, place, obstacle));
                    }
                };
            blocked(&sight.blockers, Cause::Hidden);
            blocked(&sight.unreadable, Cause::Unreadable);
            if let Some(obstacle) = sightline.inside {
                let depth = course.world.terrain.height(eye.xz()) - eye.y;
                self.add(Cause::CameraInside(obstacle), at_obstacle(depth, eye, obstacle));
            }
            for fade in sight.fades.iter().filter(|fade| fade.is_new) {
                if let Some((first_frame, times)) = faded.add(fade.body, frame) {
                    let crossing =
                        sightline.crossings.iter().find(|crossing| crossing.obstacle == fade.body);
                    let place = eye.lerp(focus, crossing.map_or(1.0, |crossing| crossing.along));
                    self.add(
                        Cause::Flicker,
                        Episode { first_frame, ..at_obstacle(times, place, fade.body) },
                    );
                }
            }
            let count = sight.faded().count();
            if threshold > 0 && count >= threshold {
                self.add(Cause::OccluderCount, moment(frame, count as f64, focus));
            }
        }
    }
}
