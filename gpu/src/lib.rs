//! Builds and draws what a lodscope simulation says is resident. It decides nothing, and knows no
//! window or UI toolkit.
//!
//! A [`Renderer`] draws a [`Subject`] into [`Targets`], under a [`Sketch`] of overlays. Beneath it
//! a [`Store`] keeps pieces in [`Pool`]s and has a [`Builder`] fill them; those three need no
//! render target. [`verify`] reads their work back, and [`read_surface`] a custom surface.
//!
//! Modules and members that these pages do not show are for lodscope's own program. They are not
//! stable.

#![warn(missing_docs)]

mod annotations;
mod build;
mod camera;
#[doc(hidden)]
pub mod colors;
mod compat;
mod device;
mod draw;
#[doc(hidden)]
pub mod legend;
mod overlay;
mod planet;
mod pool;
#[doc(hidden)]
pub mod pops;
mod resources;
mod scene_frame;
mod stitch;
mod store;
mod timer;
mod unstreamed;
mod verify;

pub use annotations::{Annotations as Sketch, Label, Pen};
pub use build::{Builder, Job, Patch, read_surface};
pub use camera::Camera;
pub use compat::{Overlay, Subject, View, palette, verify};
pub use device::{Gpu, device_descriptor};
pub use draw::{LayerStats, Renderer, Stats, Targets};
pub use planet::Planet;
pub use pool::{Pool, Site, SlotContents, SlotShape, Vertex, piece_indices};
pub use scene_frame::Viewpoint;
pub use store::Store;
pub use verify::{Check, Verification};
#[doc(hidden)]
pub use {
    annotations::Annotations, draw::Shading, overlay::OverlayKind, scene_frame::SceneFrame,
    verify::verify_frame,
};
