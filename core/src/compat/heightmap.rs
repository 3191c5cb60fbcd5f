//! Heightmap files, read into one grid of samples with a record of all that was assumed.

use std::path::Path;

use crate::Problem;
use crate::base::Progress;
pub use crate::inputs::heightmap::*;

/// What a file cannot say about itself. [`HeightmapOptions`] can say more.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// Columns and rows of a RAW file that is not square.
    pub raw_size: Option<[u32; 2]>,
    /// The byte order of a RAW file.
    pub byte_order: ByteOrder,
    /// Whether the first row is the southern one.
    pub flip_z: bool,
    /// The sample that marks a void, in place of the file's own.
    pub nodata: Option<f64>,
    /// How a colour picture holds metres.
    pub encoding: Option<Encoding>,
}

impl From<ReadOptions> for HeightmapOptions {
    fn from(ReadOptions { raw_size, byte_order, flip_z, nodata, encoding }: ReadOptions) -> Self {
        Self { raw_size, byte_order, flip_z, nodata, encoding, ..Self::default() }
    }
}

impl Heightmap {
    /// Reads a file, in the format that its extension names.
    pub fn load(path: &Path, options: &ReadOptions) -> Result<Self, Problem> {
        Self::load_with_progress(path, options, &Progress::default())
    }

    /// As [`Self::load`], and moves `progress` as it goes. It cannot be cancelled.
    pub fn load_with_progress(
        path: &Path,
        options: &ReadOptions,
        progress: &Progress,
    ) -> Result<Self, Problem> {
        Self::read(path, &(*options).into(), progress)
    }
}
