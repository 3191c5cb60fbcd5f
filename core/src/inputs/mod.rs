//! Readers of the files that users bring. They know no preset and no scene.

pub mod axes;
mod delimited;
pub mod heightmap;
mod long_text;
pub mod mesh;
pub mod route_log;
