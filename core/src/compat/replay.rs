//! The replay: a preset run along a route, with every frame within reach.

use std::io::{self, Write};
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::measure::Gauge;
use super::plan::{Layout, Piece};
use super::stream::{Change, Streamer, Totals};
use crate::analysis::trace;
pub use crate::base::{Progress, Stopped};
use crate::preset::Preset;
pub use crate::recording::{Blocker, Course, Occlusion as Sight, Reason, Sightline, Warmups};
use crate::recording::{FrameState, History, Recording, Snapshot, occlusion};
use crate::schemes;
use crate::streaming::Pose;
use crate::world::World;

/// Something that happened to a piece.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub frame: u32,
    /// To which piece or tile mesh.
    pub piece: Piece,
    /// What.
    pub change: Change,
}

/// What the streamer left after one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamFrame {
    /// Triangles, slots, queue, holes and late ground.
    pub totals: Totals,
    /// The nearest missing ground within `targets.hole_radius`; with it, this is a hole frame.
    pub hole: Option<DVec2>,
    /// The leaf that is most levels finer than its neighbour, and how many, if two or more.
    pub depth_jump: Option<(Piece, u8)>,
}

/// The streaming half of a replay.
#[derive(Debug)]
#[non_exhaustive]
pub struct Streaming {
    /// Everything that happened, in order.
    pub events: Vec<Event>,
    /// The frames that do not count.
    pub warmups: Warmups,
    history: Arc<History>,
    /// One for each of the history's distinct states. Made when it is first asked for.
    frames: std::sync::OnceLock<Vec<StreamFrame>>,
}

impl Streaming {
    /// Streams a preset that has no errors along a course, at the frame rate of its `[display]`.
    pub fn run(preset: &Preset, course: &Course, progress: &Progress) -> Result<Self, Stopped> {
        let relaid = course.relaid(preset, progress)?;
        let course = relaid.as_ref().unwrap_or(course);
        let history = History::simulate(schemes::of(preset), preset, course, progress)?;
        let events = history.log.events().iter().filter_map(|event| {
            let change = Change::of(event.op)?;
            Some(Event {
                frame: event.frame,
                piece: Piece::of(history.log.mesh(event.mesh).id)?,
                change,
            })
        });
        let (events, warmups) = (events.collect(), history.warmups.clone());
        Ok(Self { events, warmups, history: history.into(), frames: Default::default() })
    }

    /// What the streamer left after a frame of the route.
    pub fn at(&self, frame: u32) -> &StreamFrame {
        let states = &self.history.states;
        let convert = |state: &FrameState| StreamFrame {
            totals: Totals::of(&state.totals),
            hole: state.hole,
            depth_jump: state.depth_jump.and_then(|(id, levels)| Some((Piece::of(id)?, levels))),
        };
        let frames = self.frames.get_or_init(|| states.distinct.iter().map(convert).collect());
        &frames[states.of_frame[frame as usize] as usize]
    }

    /// The events of `frame` and every later one.
    pub fn events_from(&self, frame: u32) -> &[Event] {
        &self.events[self.events.partition_point(|event| event.frame < frame)..]
    }

    /// How long the oldest create has waited after a frame, counted from the end of any warm-up.
    pub fn wait_at(&self, frame: u32, warmups: &Warmups) -> u32 {
        self.history.wait_at(frame, warmups)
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
    shared_sights: std::sync::OnceLock<Arc<[Sight]>>,
}

impl Replay {
    /// Runs a preset that has no errors. If its `[display]` is not the one that the course was laid
    /// for, the replay has a course of its own.
    pub fn run(preset: &Preset, course: Arc<Course>, progress: &Progress) -> Result<Self, Stopped> {
        let course = course.on_display(preset, progress)?;
        let streaming = Streaming::run(preset, &course, progress)?;
        let sights = occlusion::along(preset, &course, None, progress)?;
        Ok(Self {
            preset: preset.clone(),
            course,
            streaming,
            sights,
            shared_sights: Default::default(),
        })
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
        let Pose { focus, eye, look } = self.course.track.pose(index);
        let simulator = self.streaming.history.explainer_at(&self.course, index);
        Frame {
            index,
            focus,
            eye,
            streamer: Streamer::around(
                simulator.expect("a replay was simulated"),
                Layout::of(&self.preset),
                self.course.track.display(),
            ),
            sightline: self.course.sightlines[index as usize].clone(),
            sight: self.sights[index as usize].clone(),
            look,
        }
    }

    /// Writes every frame as a line of JSON. If cancelled, it stops after a whole line.
    pub fn write_trace(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        trace::write(&self.recording(), &trace::Excerpt::default(), out, progress)
    }

    #[doc(hidden)]
    pub fn recording(&self) -> Recording {
        Recording {
            preset: self.preset.clone(),
            course: self.course.clone(),
            history: self.streaming.history.clone(),
            occlusion: self.shared_sights.get_or_init(|| self.sights[..].into()).clone(),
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
    look: DVec3,
}

impl Frame {
    /// The errors and seams of what is drawn. Each piece is measured once and then cached.
    pub fn gauge<'a>(&self, world: &'a World) -> Gauge<'a> {
        Gauge::new(world, &self.streamer)
    }

    #[doc(hidden)]
    pub fn snapshot(&self, world: &World) -> Snapshot {
        Snapshot {
            index: self.index,
            pose: Pose { focus: self.focus, eye: self.eye, look: self.look },
            sightline: self.sightline.clone(),
            occlusion: self.sight.clone(),
            ..self.streamer.snapshot(world)
        }
    }
}

impl Streamer {
    #[doc(hidden)]
    pub fn snapshot(&self, world: &World) -> Snapshot {
        let snapshot = Snapshot::of_simulator(self.simulator().clone(), world.ground());
        Snapshot { screen: world.scene().screen(&self.display), ..snapshot }
    }
}
