//! Builds and draws what a lodscope simulation says is resident. It decides nothing, and knows no
//! window or UI toolkit.
//!
//! A [`Renderer`] draws a [`Subject`] into [`Targets`], under a [`Sketch`] of overlays. Beneath it
//! a [`Store`] keeps pieces in [`Pool`]s and has a [`Builder`] fill them; those three need no
//! render target. [`verify`] reads their work back, and [`read_surface`] a custom surface.
#![warn(missing_docs)]

mod build;
mod camera;
mod device;
mod draw;
mod overlay;
pub mod palette;
mod planet;
mod pool;
mod resources;
mod sketch;
mod store;
mod subject;
mod timer;
mod verify;

pub use build::{Builder, Job, Patch, read_surface};
pub use camera::Camera;
pub use device::{Gpu, device_descriptor};
pub use draw::{LayerStats, Renderer, Stats, Targets, View};
pub use overlay::Overlay;
pub use planet::Planet;
pub use pool::{Pool, Site, SlotContents, SlotShape, Vertex, piece_indices};
pub use sketch::{Label, Pen, Sketch};
pub use store::Store;
pub use subject::{Subject, Viewpoint};
pub use verify::{Check, Verification, verify};
