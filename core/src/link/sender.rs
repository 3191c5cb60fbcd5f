//! The thread that empties the outbox into a socket or a file.

use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, Thread};
use std::time::Duration;

use serde_json::Value;

use super::outbox::Shared;
use super::socket::{Address, Socket};
use crate::preset::Preset;
use crate::{Problem, settings};

const PAUSE: Duration = Duration::from_millis(4);
const RETRY: Duration = Duration::from_secs(1);
const CLOSE: Duration = Duration::from_secs(2);

/// Ends the thread when it is dropped.
pub(super) struct Sender {
    shared: Arc<Shared>,
    thread: Thread,
    /// Hangs up when the thread ends. The lock is for engines that want their resources `Sync`.
    ended: Mutex<mpsc::Receiver<()>>,
}

impl Sender {
    pub fn spawn(
        shared: Arc<Shared>,
        send: impl FnOnce(&Shared) + Send + 'static,
    ) -> Result<Self, Problem> {
        let (theirs, (running, ended)) = (shared.clone(), mpsc::channel());
        let thread = thread::Builder::new().name("lodscope link".into()).spawn(move || {
            send(&theirs);
            drop(running);
        });
        let thread = thread
            .map_err(|error| Problem::error(format!("cannot start a thread: {error}"), ""))?;
        Ok(Self { shared, thread: thread.thread().clone(), ended: Mutex::new(ended) })
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.shared.is_closing.store(true, Ordering::Release);
        self.thread.unpark();
        _ = self.ended.get_mut().map(|ended| ended.recv_timeout(CLOSE));
    }
}

pub(super) fn to_file(shared: &Shared, header: &str, mut file: File) {
    // The game learns of a failure from `is_connected`.
    _ = drain(shared, header, |lines| file.write_all(lines.unwrap_or_default().as_bytes()));
    shared.outbox().lose_connection();
}

pub(super) fn to_socket(shared: &Shared, header: &str, address: &Address) {
    loop {
        // A game that ends before it has connected still gets one try.
        let is_last_try = is_closing(shared);
        if let Ok(mut socket) = Socket::open(address) {
            let outcome = drain(shared, header, |lines| {
                socket.exchange(lines, &|| is_closing(shared), &mut |text| receive(shared, text))
            });
            shared.outbox().lose_connection();
            if outcome.is_ok() {
                return socket.close();
            }
        }
        if is_last_try {
            return;
        }
        thread::park_timeout(RETRY);
    }
}

/// Passes on messages until the link closes. While there is none, `send` gets nothing now and then.
fn drain(
    shared: &Shared,
    header: &str,
    mut send: impl FnMut(Option<&str>) -> io::Result<()>,
) -> io::Result<()> {
    shared.outbox().is_connected = true;
    send(Some(header))?;
    loop {
        let is_last = is_closing(shared);
        let lines = shared.outbox().take_message();
        send(lines.as_deref())?;
        match lines {
            None if is_last => return Ok(()),
            None => thread::park_timeout(PAUSE),
            Some(_) => {}
        }
    }
}

/// A newer lodscope may send keys that this release lacks. They are left out.
fn receive(shared: &Shared, text: &[u8]) {
    if let Ok(Value::Object(mut message)) = serde_json::from_slice(text)
        && let Some(revision) = message.get("revision").and_then(Value::as_u64)
        && let Some(Ok(known)) = message.remove("preset").map(serde_json::from_value::<Preset>)
        && let Ok(checked) = settings::from_tree(settings::to_value(&known), "")
    {
        shared.outbox().pushed = Some((Some(revision), checked.value));
    }
}

fn is_closing(shared: &Shared) -> bool {
    shared.is_closing.load(Ordering::Acquire)
}
