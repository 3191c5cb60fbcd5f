//! The paths and members that programs are written against. Each is a re-export, or a thin adapter
//! over the layers beneath; nothing in those layers depends on this module.

pub mod export;
pub mod plan;
mod queue_plan;
pub mod stream;

pub use crate::base::{files, limits, units};
pub use crate::exchange::import;

#[cfg(feature = "replay")]
pub mod explain;
#[cfg(feature = "replay")]
pub mod heightmap;
#[cfg(feature = "replay")]
pub mod measure;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "replay")]
pub mod report;

#[cfg(feature = "replay")]
pub use crate::{
    analysis::tune,
    inputs::mesh,
    world::{bodies, route, scene, terrain},
};
