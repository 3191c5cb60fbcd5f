//! The connected game's capture, which its session adds to and the server's owner reads.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};

use lodscope_core::Problem;
use lodscope_core::capture::Capture;

use super::locked;

pub(super) struct Growing {
    capture: Mutex<Arc<Capture>>,
    /// Can be read while a long capture is being copied.
    frames: AtomicU32,
}

/// A game's play so far. It has nothing once the game has gone, so an unread event holds no memory.
#[derive(Clone, Debug)]
pub struct Play(Weak<Growing>);

impl Growing {
    pub fn new(capture: Capture) -> Arc<Self> {
        Arc::new(Self { capture: Mutex::new(capture.into()), frames: AtomicU32::new(0) })
    }

    pub fn play(self: &Arc<Self>) -> Play {
        Play(Arc::downgrade(self))
    }

    /// Copies the capture only if a reader holds it as it is.
    pub fn push_line(&self, line: &str) -> Result<(), Problem> {
        let mut capture = locked(&self.capture);
        Arc::make_mut(&mut capture).push_line(line)?;
        self.frames.store(capture.frames(), Ordering::Relaxed);
        Ok(())
    }

    pub fn frames(&self) -> u32 {
        self.frames.load(Ordering::Relaxed)
    }
}

impl Play {
    pub fn frames(&self) -> u32 {
        self.0.upgrade().map_or(0, |growing| growing.frames())
    }

    /// The capture as it is now. Later lines do not change it.
    pub fn capture(&self) -> Option<Arc<Capture>> {
        self.0.upgrade().map(|growing| locked(&growing.capture).clone())
    }
}
