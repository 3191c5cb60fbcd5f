//! Replays and measures, worked out off the UI thread.

pub mod backlog;
pub mod pipeline;
pub mod worker;
