//! Readers of the files that users bring. They know no preset and no scene.

pub mod axes;
mod delimited;
pub mod heightmap;
pub mod mesh;
pub mod route_log;
