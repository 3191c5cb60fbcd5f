//! Terrain LOD planners, an exact replay of what they stream, and the files around them.
//!
//! A game needs only [`preset`] and [`stream`] (or the planners in [`plan`]), and can turn the
//! default features off. This crate knows no window, GPU or clock.
#![warn(missing_docs)]

#[cfg(feature = "replay")]
pub mod bodies;
#[cfg(feature = "replay")]
pub mod explain;
pub mod export;
pub mod files;
#[cfg(feature = "replay")]
pub mod heightmap;
pub mod import;
pub mod limits;
#[cfg(feature = "replay")]
pub mod measure;
#[cfg(feature = "replay")]
pub mod mesh;
pub mod plan;
pub mod preset;
mod problem;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "replay")]
pub mod report;
#[cfg(feature = "replay")]
pub mod route;
#[cfg(feature = "replay")]
pub mod scene;
pub mod settings;
pub mod stream;
#[cfg(feature = "replay")]
pub mod terrain;
#[cfg(feature = "replay")]
pub mod tune;
pub mod units;
#[cfg(feature = "replay")]
pub mod world;

pub use glam;
pub use problem::{Checked, Excerpt, Problem, Problems, Severity};
pub use settings::Document;
