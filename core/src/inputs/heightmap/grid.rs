//! The steps that every format shares: the size limit, voids, orientation and scale.

use super::describe::steps_warning;
use super::{DEFAULT_HEIGHT_RANGE, Heightmap, ReadOptions, Scale, range_of, voids};
use crate::units::{count, counted, number};
use crate::{Problem, limits};

/// Samples that GIS tools write for "no data", often without declaring it.
const USUAL_VOIDS: [f32; 4] = [-32_768.0, -32_767.0, -9_999.0, -99_999.0];

/// Samples as a format's reader found them.
pub(super) struct Grid {
    pub width: usize,
    pub height: usize,
    pub samples: Vec<f32>,
    pub format: String,
    /// Unset for floats that only their range can tell from metres.
    pub scale: Option<Scale>,
    pub cell_size: Option<[f64; 2]>,
    /// The void that the file declares.
    pub nodata: Option<f64>,
    pub south_first: bool,
    /// Other than 1 for heights in feet. Applied once the voids are known.
    pub metres_per_sample: f32,
    pub notes: Vec<Problem>,
}

impl Grid {
    /// An empty grid, if its size is within the limits.
    pub fn new(width: u64, height: u64, format: impl Into<String>) -> Result<Self, Problem> {
        let size = format!("the heightmap is {} x {} samples", count(width), count(height));
        if width.max(height) > limits::HEIGHTMAP_SIDE as u64 {
            let message =
                format!("{size}, past the limit of {} a side", count(limits::HEIGHTMAP_SIDE));
            return Err(Problem::error(message, "crop it, or scale it down"));
        }
        if width.min(height) < 2 {
            return Err(Problem::error(size, "use one of at least 2 x 2"));
        }
        Ok(Self {
            width: width as usize,
            height: height as usize,
            samples: Vec::new(),
            format: format.into(),
            scale: None,
            cell_size: None,
            nodata: None,
            south_first: false,
            metres_per_sample: 1.0,
            notes: Vec::new(),
        })
    }

    pub fn area(&self) -> usize {
        self.width * self.height
    }

    /// Makes room for every sample, without touching the memory yet.
    pub fn reserve(&mut self) -> Result<(), Problem> {
        self.samples.try_reserve_exact(self.area()).map_err(|_| {
            let message = format!("there is not enough memory for {} samples", count(self.area()));
            Problem::error(message, "crop the heightmap, or scale it down")
        })
    }

    /// Fills the grid with zeros, for readers that write out of order.
    pub fn allocate(&mut self) -> Result<(), Problem> {
        // Zeroed memory is not touched until it is written, but asking for it cannot fail gently.
        self.reserve()?;
        self.samples.shrink_to_fit();
        self.samples = vec![0.0; self.area()];
        Ok(())
    }

    /// Takes the file's cell size, unless a scene could not use it.
    pub fn set_cell_size(&mut self, size: [f64; 2]) {
        let usable = crate::settings::SIZE_M;
        if size.iter().all(|side| (usable.min..=usable.max).contains(side)) {
            self.cell_size = Some(size);
        } else {
            let message = format!(
                "the file's cell size of {} x {} m is outside 0.01 m to 100 km, so it is ignored",
                size[0], size[1]
            );
            self.notes.push(Problem::warning(message, "set `cell_size`"));
        }
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<Heightmap, Problem> {
        if self.south_first != options.flip_z {
            let (north, south) = self.samples.split_at_mut(self.height / 2 * self.width);
            let pairs = north.chunks_exact_mut(self.width).zip(south.rchunks_exact_mut(self.width));
            pairs.for_each(|(north, south)| north.swap_with_slice(south));
        }
        let (voids, void_bits) = self.mark_voids(options.nodata.or(self.nodata));
        if voids == self.area() {
            let fix = "check `nodata`, and that the export covers the terrain";
            return Err(Problem::error("every sample is a void", fix));
        }
        if self.metres_per_sample != 1.0 {
            self.samples.iter_mut().for_each(|sample| *sample *= self.metres_per_sample);
        }
        let [min, max] = range_of(&self.samples);
        let scale = self.scale.unwrap_or_else(|| self.guess_scale(min, max));
        if scale == (Scale::Fraction { full: 255.0 }) {
            self.notes.push(steps_warning(DEFAULT_HEIGHT_RANGE));
        }
        if min == max {
            let message = format!("every sample is {}, so the terrain is flat", number(min));
            self.notes.push(Problem::note(message, "check the export, if it should have hills"));
        }
        if voids > 0 {
            voids::fill(&mut self.samples, self.width);
        }
        let Self { width, height, samples, format, cell_size, notes, .. } = self;
        Ok(Heightmap {
            width,
            height,
            samples,
            min,
            max,
            voids,
            cell_size,
            scale,
            format,
            notes,
            void_bits,
        })
    }

    /// Turns voids into NaN. Gives their count and a bit for each.
    fn mark_voids(&mut self, nodata: Option<f64>) -> (usize, Vec<u64>) {
        let nodata = nodata.map(|nodata| nodata as f32);
        let is_huge =
            |sample: f32| !sample.is_finite() || f64::from(sample.abs()) > limits::COORDINATE_M;
        // Tags round the extreme floats to a few digits, and NaN equals nothing.
        let is_declared = |sample: f32| {
            nodata.is_some_and(|void| void == sample || is_huge(void) && is_huge(sample))
        };
        let (mut voids, mut bits) = (0, Vec::new());
        let (mut undeclared, mut example) = (0, 0.0);
        let words = self.area().div_ceil(64);
        for (index, sample) in self.samples.iter_mut().enumerate() {
            if !is_declared(*sample) {
                if !is_huge(*sample) && (*sample > USUAL_VOIDS[2] || !USUAL_VOIDS.contains(sample))
                {
                    continue;
                }
                (undeclared, example) = (undeclared + 1, *sample);
            }
            bits.resize(words, 0u64);
            bits[index / 64] |= 1 << (index % 64);
            voids += 1;
            *sample = f32::NAN;
        }
        if undeclared > 0 {
            let found = counted(undeclared, "undeclared void");
            let message = format!(
                "found {found}: samples such as {example:?} cannot be heights, so they were filled"
            );
            self.notes.push(Problem::note(message, "set `nodata` to that value to confirm it"));
        }
        (voids, bits)
    }

    fn guess_scale(&mut self, min: f64, max: f64) -> Scale {
        // Filters and erosion overshoot a normalised range a little.
        if min < -0.1 || max > 1.25 {
            return Scale::Metres;
        }
        let message = "the samples run from about 0 to 1, so they are read as fractions of `height_range`, not as metres";
        self.notes.push(Problem::note(
            message,
            "set `height_range` to the metres that 0 and 1 stand for",
        ));
        Scale::Fraction { full: 1.0 }
    }
}
