//! Events that wait to be polled. Lines wait on the disk, so a backlog takes next to no memory.

use std::collections::VecDeque;
use std::sync::Mutex;

use super::capture_file::{BATCH_BYTES, Written};
use super::{Event, locked};

/// Past these, the oldest are forgotten. The games' files stay.
const MOST_GAMES: usize = 32;
const MOST_REFUSALS: usize = 32;

pub(super) struct Inbox {
    entries: Mutex<VecDeque<Entry>>,
    wake: Box<dyn Fn() + Send + Sync>,
}

enum Entry {
    Event(Event),
    Lines(Written),
}

impl Inbox {
    pub fn new(wake: Box<dyn Fn() + Send + Sync>) -> Self {
        Self { entries: Mutex::default(), wake }
    }

    pub fn post(&self, event: Event) {
        let mut entries = locked(&self.entries);
        entries.push_back(Entry::Event(event));
        let places = |entries: &VecDeque<Entry>, is_wanted: fn(&Event) -> bool| -> Vec<usize> {
            let is_wanted = |&at: &usize| matches!(&entries[at], Entry::Event(it) if is_wanted(it));
            (0..entries.len()).filter(is_wanted).collect()
        };
        let refusals = places(&entries, |event| matches!(event, Event::Refused(_)));
        if refusals.len() > MOST_REFUSALS {
            entries.remove(refusals[0]);
        }
        let games = places(&entries, |event| matches!(event, Event::Connected { .. }));
        if games.len() > MOST_GAMES {
            entries.drain(games[0]..games[1]);
        }
        drop(entries);
        (self.wake)();
    }

    pub fn post_lines(&self, lines: Written) {
        let mut entries = locked(&self.entries);
        let is_absorbed = match entries.back_mut() {
            Some(Entry::Lines(last)) => last.absorb(&lines),
            _ => false,
        };
        if !is_absorbed {
            entries.push_back(Entry::Lines(lines));
        }
        drop(entries);
        (self.wake)();
    }

    pub fn take(&self) -> Vec<Event> {
        let (mut events, mut text_bytes) = (Vec::new(), 0);
        while text_bytes < BATCH_BYTES / 2 {
            let Some(entry) = locked(&self.entries).pop_front() else { return events };
            events.push(match entry {
                Entry::Event(event) => event,
                Entry::Lines(lines) => {
                    text_bytes += lines.text_bytes;
                    lines.read().map_or_else(Event::Refused, Event::Lines)
                }
            });
        }
        (self.wake)();
        events
    }
}
