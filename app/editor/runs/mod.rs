//! Replays and measures, worked out off the UI thread.

pub mod backlog;
mod game;
pub mod pipeline;
pub mod worker;
