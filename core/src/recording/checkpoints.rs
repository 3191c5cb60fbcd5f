//! Copies of a simulator, from which any frame is a short run away.

use super::Course;
use crate::streaming::{LodScheme, Simulator};

const MOST_BYTES: usize = 256 << 20;
/// On a long route, more would take longer to copy than the frames take to stream.
const MOST_CHECKPOINTS: u32 = 512;

#[derive(Debug)]
pub(super) struct Checkpoints {
    simulators: Vec<Simulator>,
    interval: u32,
}

impl Checkpoints {
    pub fn for_route(frames: u32) -> Self {
        Self { simulators: Vec::new(), interval: frames.div_ceil(MOST_CHECKPOINTS).max(128) }
    }

    /// The frame after which the next one is due.
    #[inline]
    pub fn due(&self) -> u32 {
        self.simulators.len() as u32 * self.interval
    }

    pub fn keep(&mut self, simulator: &Simulator) {
        self.simulators.push(simulator.clone());
        if self.simulators.len() > 2 && self.simulators.len() * simulator.bytes() > MOST_BYTES {
            self.simulators = std::mem::take(&mut self.simulators).into_iter().step_by(2).collect();
            self.interval *= 2;
        }
    }

    pub fn scheme(&self) -> &dyn LodScheme {
        self.simulators[0].scheme()
    }

    pub fn seek(&self, course: &Course, frame: u32) -> Simulator {
        let checkpoint = frame / self.interval;
        let mut simulator = self.simulators[checkpoint as usize].clone();
        let mut next = checkpoint * self.interval + 1;
        while next <= frame {
            next += course.rest(&mut simulator, next..frame);
            course.step(&mut simulator, next);
            next += 1;
        }
        simulator
    }
}
