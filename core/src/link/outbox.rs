//! What the game's thread and the sender pass to each other.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::preset::Preset;

/// This leaves room within 8 MiB for a message on its way out.
const MOST_HELD_BYTES: usize = 7 << 20;
const MESSAGE_BYTES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Shared {
    outbox: Mutex<Outbox>,
    pub is_closing: AtomicBool,
}

#[derive(Default)]
pub(super) struct Outbox {
    messages: VecDeque<Message>,
    held_bytes: usize,
    /// Frames that were left out since the last line.
    dropped: u64,
    has_gap: bool,
    pub is_connected: bool,
    /// With its revision, unless the lodscope that sent it is gone.
    pub pushed: Option<(Option<u64>, Preset)>,
    pub revision_in_force: Option<u64>,
}

struct Message {
    lines: String,
    /// The game's frames that it stands for, dropped ones included.
    frames: u64,
}

impl Shared {
    pub fn outbox(&self) -> MutexGuard<'_, Outbox> {
        self.outbox.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Outbox {
    /// Holds a frame. `compose` is told whether there is a gap before it, and of how many frames.
    pub fn hold(&mut self, compose: impl Fn(bool, u64) -> String) {
        let mut lines = compose(self.has_gap, self.dropped);
        if self.held_bytes + lines.len() > MOST_HELD_BYTES {
            self.drop_held();
            lines = compose(self.has_gap, self.dropped);
        }
        let frames = 1 + std::mem::take(&mut self.dropped);
        self.held_bytes += lines.len();
        self.has_gap = false;
        match self.messages.back_mut() {
            Some(last) if last.lines.len() + lines.len() <= MESSAGE_BYTES => {
                last.lines += &lines;
                last.frames += frames;
            }
            full => {
                full.into_iter().for_each(|full| full.lines.shrink_to_fit());
                self.messages.push_back(Message { lines, frames });
            }
        }
    }

    pub fn take_message(&mut self) -> Option<String> {
        let Message { lines, .. } = self.messages.pop_front()?;
        self.held_bytes -= lines.len();
        Some(lines)
    }

    /// The next connection is a new capture, with revisions of its own.
    pub fn lose_connection(&mut self) {
        (self.is_connected, self.revision_in_force) = (false, None);
        self.pushed.iter_mut().for_each(|(revision, _)| *revision = None);
        self.drop_held();
    }

    /// Each line builds on the one before, so none can be dropped without all that follow.
    fn drop_held(&mut self) {
        self.dropped += self.messages.drain(..).map(|message| message.frames).sum::<u64>();
        (self.held_bytes, self.has_gap) = (0, true);
    }
}
