//! What the streamer left after each frame of a replay.

use glam::DVec2;

use crate::plan::Piece;
use crate::stream::Totals;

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

/// Most frames repeat the one before, and are stored once.
#[derive(Debug)]
pub(super) struct StreamFrames {
    states: Vec<StreamFrame>,
    state_of_frame: Vec<u32>,
}

impl StreamFrames {
    pub fn with_capacity(frames: usize) -> Self {
        Self { states: Vec::new(), state_of_frame: Vec::with_capacity(frames) }
    }

    pub fn push(&mut self, frame: StreamFrame) {
        if self.states.last() != Some(&frame) {
            self.states.push(frame);
        }
        self.state_of_frame.push(self.states.len() as u32 - 1);
    }

    pub fn at(&self, frame: u32) -> &StreamFrame {
        &self.states[self.state_of_frame[frame as usize] as usize]
    }
}
