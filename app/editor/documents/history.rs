//! Undo and redo over whole states.

use std::collections::VecDeque;

use crate::editor::state::Merge;

const MOST_STEPS: usize = 200;

pub struct History<T> {
    past: VecDeque<T>,
    future: Vec<T>,
    open_step: Merge,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { past: VecDeque::new(), future: Vec::new(), open_step: None }
    }
}

impl<T> History<T> {
    /// Notes the state from before an edit, unless that edit continues the last one.
    pub fn record(&mut self, before: T, merge: Merge) {
        if merge.is_none() || merge != self.open_step {
            if self.past.len() == MOST_STEPS {
                self.past.pop_front();
            }
            self.past.push_back(before);
        }
        self.future.clear();
        self.open_step = merge;
    }

    /// The next edit is a new step, whatever its key.
    pub fn close_step(&mut self) {
        self.open_step = None;
    }

    pub fn undo(&mut self, now: T) -> Option<T> {
        let state = self.past.pop_back()?;
        self.future.push(now);
        self.close_step();
        Some(state)
    }

    pub fn redo(&mut self, now: T) -> Option<T> {
        let state = self.future.pop()?;
        self.past.push_back(now);
        self.close_step();
        Some(state)
    }

    /// The state that an undo would bring back.
    pub fn last(&self) -> Option<&T> {
        self.past.back()
    }

    /// The state that a redo would bring back.
    pub fn next(&self) -> Option<&T> {
        self.future.last()
    }
}
