//! Streaming, for any scheme: a [`LodScheme`] says what is wanted, one [`Scheduler`] decides when
//! it arrives, and a [`Simulator`] steps the two a frame at a time.

mod cache;
mod camera;
mod fader;
mod ground;
mod mesh;
mod op;
mod order;
mod scheduler;
pub mod scheme;
mod simulator;
mod workers;

pub use camera::{Frustum, Pose, Screen, View};
pub use fader::{Fade, Fader, Hit, OPAQUE_ALPHA};
pub use ground::{Endless, Ground, NominalError};
pub use mesh::{Drawn, Family, Mesh, PieceId, Spelling};
pub use op::{Hold, Op};
pub use order::{Demand, Request};
pub use scheduler::Scheduler;
pub use scheme::LodScheme;
pub use simulator::{JUMP_M_PER_S, Simulator, Totals};
pub use workers::{Build, FrameTime};
