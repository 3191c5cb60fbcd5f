//! The replay: a preset run along a route, with every frame within reach.

mod frames;
mod sight;
mod streaming;
mod trace;
mod warmup;

use std::sync::Arc;

pub use crate::base::{Progress, Stopped};
pub use frames::StreamFrame;
use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
pub(crate) use sight::watch;
pub use sight::{Blocker, Reason, Sight};
pub use streaming::{Event, Streaming};
pub use warmup::Warmups;

use crate::measure::Gauge;
use crate::preset::Preset;
use crate::stream::Streamer;
use crate::world::World;
use crate::world::bodies::{Crossing, Obstacle};
use crate::world::route::Track;

/// Frames that are cast first, to estimate the memory of all.
const SAMPLED_FRAMES: usize = 64;

/// What lies between the eye and the focus in one frame, whatever the policy.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sightline {
    /// What the segment enters, nearest first.
    pub crossings: Box<[Crossing]>,
    /// What the eye is inside.
    pub inside: Option<Obstacle>,
}

/// A route laid over a world: all of a replay that no preset changes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Course {
    /// The world.
    pub world: Arc<World>,
    /// The focus and eye in every frame.
    pub track: Track,
    /// One a frame.
    pub sightlines: Vec<Sightline>,
}

impl Course {
    /// Casts along the whole track, on all cores.
    pub fn new(world: Arc<World>, track: Track, progress: &Progress) -> Result<Self, Stopped> {
        progress.begin("Casting sight lines", track.focus.len());
        let crossings_at = |frame: usize| world.crossings(track.eye[frame], track.focus[frame]);
        let stride = track.focus.len().div_ceil(SAMPLED_FRAMES);
        let sampled: usize =
            (0..track.focus.len()).step_by(stride).map(|frame| crossings_at(frame).len()).sum();
        streaming::check_memory(
            (sampled * stride * (size_of::<Crossing>() + size_of::<Blocker>())) as u64,
        )?;
        let cast = |frame: u32| {
            progress.reach(frame)?;
            Ok(Sightline {
                crossings: crossings_at(frame as usize).into(),
                inside: world.containing(track.eye[frame as usize]),
            })
        };
        let sightlines =
            (0..track.frames()).into_par_iter().map(cast).collect::<Result<_, Stopped>>()?;
        Ok(Self { world, track, sightlines })
    }

    pub(crate) fn step(&self, streamer: &mut Streamer, frame: u32) {
        streamer.step(self.track.focus[frame as usize].xz(), &*self.world.terrain);
    }
}

/// A preset's streaming and occlusion along a whole course.
#[derive(Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The policy that ran.
    pub preset: Preset,
    /// Where it ran.
    pub course: Arc<Course>,
    /// What the streamer did.
    pub streaming: Streaming,
    /// What was hit, faded and hidden, a frame each.
    pub sights: Vec<Sight>,
}

impl Replay {
    /// Runs a preset that has no errors.
    pub fn run(preset: &Preset, course: Arc<Course>, progress: &Progress) -> Result<Self, Stopped> {
        let streaming = Streaming::run(preset, &course, progress)?;
        let sights = watch(preset, &course, progress)?;
        Ok(Self { preset: preset.clone(), course, streaming, sights })
    }

    /// How many frames there are; at least one.
    pub fn frames(&self) -> u32 {
        self.course.track.frames()
    }

    /// The world that it ran in.
    pub fn world(&self) -> &Arc<World> {
        &self.course.world
    }

    /// The state after a frame, or after the last one if `index` is past it.
    pub fn frame(&self, index: u32) -> Frame {
        let index = index.min(self.frames() - 1);
        let at = index as usize;
        Frame {
            index,
            focus: self.course.track.focus[at],
            eye: self.course.track.eye[at],
            streamer: self.streaming.seek(&self.course, index),
            sightline: self.course.sightlines[at].clone(),
            sight: self.sights[at].clone(),
        }
    }
}

/// Everything about one frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// Its number, from 0.
    pub index: u32,
    /// The player.
    pub focus: DVec3,
    /// The game's camera.
    pub eye: DVec3,
    /// Wanted, resident and drawn pieces, and the queue, after this frame's drain.
    pub streamer: Streamer,
    /// What lies between eye and focus.
    pub sightline: Sightline,
    /// What the occlusion policy made of it.
    pub sight: Sight,
}

impl Frame {
    /// The errors and seams of what is drawn. Each piece is surveyed once and then cached.
    pub fn gauge<'a>(&self, world: &'a World) -> Gauge<'a> {
        Gauge::new(world, &self.streamer)
    }
}
