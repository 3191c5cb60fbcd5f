//! What a recording adds up to: measures, findings, explanations, and searches for better presets.

pub mod diff;
pub mod explain;
pub mod fit;
pub mod measure;
pub mod report;
pub mod sweep;
pub mod trace;
pub mod tune;
