//! Terrain LOD planners, an exact replay of what they stream, and the files around them.
//!
//! A game needs only [`preset`] and [`stream`] (or the planners in [`plan`]), and can turn the
//! default features off. This crate knows no window, GPU or clock.
//!
//! Modules and members that these pages do not show are for lodscope's own program. They are not
//! stable.

#![warn(missing_docs)]

#[cfg(feature = "replay")]
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod base;
#[cfg(feature = "replay")]
#[doc(hidden)]
pub mod capture;
mod compat;
#[doc(hidden)]
pub mod exchange;
#[cfg(feature = "replay")]
#[doc(hidden)]
pub mod inputs;
#[cfg(feature = "link")]
pub mod link;
pub mod preset;
#[cfg(feature = "replay")]
#[doc(hidden)]
pub mod recording;
#[doc(hidden)]
pub mod schemes;
pub mod settings;
#[doc(hidden)]
pub mod streaming;
#[cfg(feature = "replay")]
pub mod world;

pub use base::problem::{Checked, Excerpt, Problem, Problems, Severity};
pub use compat::*;
pub use glam;
pub use settings::Document;
