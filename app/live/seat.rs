//! One game is recorded at a time. A silent one gives way, since its connection may be dead.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::locked;
use super::session::pause;

/// A game that has sent nothing for this long gives way to one that is waiting.
const SILENCE: Duration = Duration::from_secs(2);
/// Longer than that, so a game can always take over from its own dead connection.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Seat {
    is_taken: Mutex<bool>,
    waiting: AtomicUsize,
}

/// Frees the seat when it is dropped.
pub(super) struct Seated<'a>(&'a Seat);

impl Seat {
    pub fn wait_until_free(&self, gives_up: impl Fn() -> bool) -> bool {
        self.wait(gives_up, || !*locked(&self.is_taken))
    }

    pub fn take(&self, gives_up: impl Fn() -> bool) -> Option<Seated<'_>> {
        let claim = || !std::mem::replace(&mut *locked(&self.is_taken), true);
        self.wait(gives_up, claim).then(|| Seated(self))
    }

    fn wait(&self, gives_up: impl Fn() -> bool, succeeds: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let mut has_succeeded = succeeds();
        while !has_succeeded && !gives_up() && start.elapsed() < LONGEST_WAIT {
            pause();
            has_succeeded = succeeds();
        }
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        has_succeeded
    }
}

impl Seated<'_> {
    pub fn must_give_way(&self, last_heard: Instant) -> bool {
        self.0.waiting.load(Ordering::Relaxed) > 0 && last_heard.elapsed() > SILENCE
    }
}

impl Drop for Seated<'_> {
    fn drop(&mut self) {
        *locked(&self.0.is_taken) = false;
    }
}
