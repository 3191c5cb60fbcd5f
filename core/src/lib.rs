//! Terrain LOD planners, an exact replay of what they stream, and the files around them.
//!
//! A game needs only [`preset`] and [`stream`] (or the planners in [`plan`]), and can turn the
//! default features off. This crate knows no window, GPU or clock.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod exchange;
#[cfg(feature = "replay")]
pub mod explain;
#[cfg(feature = "replay")]
#[doc(hidden)]
pub mod inputs;
#[cfg(feature = "link")]
pub mod link;
#[cfg(feature = "replay")]
pub mod measure;
pub mod plan;
pub mod preset;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "replay")]
pub mod report;
pub mod settings;
pub mod stream;
#[cfg(feature = "replay")]
pub mod tune;
#[cfg(feature = "replay")]
pub mod world;

pub use base::problem::{Checked, Excerpt, Problem, Problems, Severity};
pub use base::{files, limits, units};
pub use exchange::{export, import};
pub use glam;
#[cfg(feature = "replay")]
pub use inputs::{heightmap, mesh};
pub use settings::Document;
#[cfg(feature = "replay")]
pub use world::{bodies, route, scene, terrain};
