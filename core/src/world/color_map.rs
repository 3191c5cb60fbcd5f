//! A picture draped over a heightmap.

use std::path::Path;

use glam::{DVec2, Vec4};

use crate::Problem;

/// sRGB pixels that span the terrain's extent, north first.
#[derive(Debug)]
pub struct ColorMap {
    width: usize,
    height: usize,
    pixels: Vec<u8>,
}

impl ColorMap {
    #[cfg(feature = "importers")]
    pub(super) fn load(path: &Path) -> Result<Self, Problem> {
        use crate::limits::HEIGHTMAP_SIDE;

        let (file, _) = crate::files::open(path)?;
        let mut limits = image::Limits::no_limits();
        limits.max_image_width = Some(HEIGHTMAP_SIDE as u32);
        limits.max_image_height = Some(HEIGHTMAP_SIDE as u32);
        let mut reader = image::ImageReader::new(std::io::BufReader::new(file));
        reader.limits(limits);
        let decoded =
            reader.with_guessed_format().map_err(Into::into).and_then(|reader| reader.decode());
        let picture = decoded.map(image::DynamicImage::into_rgba8).map_err(|error| {
            let fix =
                format!("use a PNG or JPEG within the limit of {HEIGHTMAP_SIDE} pixels a side");
            Problem::error(format!("cannot read the colour map: {error}"), fix).in_file(path)
        })?;
        Ok(Self {
            width: picture.width() as usize,
            height: picture.height() as usize,
            pixels: picture.into_raw(),
        })
    }

    #[cfg(not(feature = "importers"))]
    pub(super) fn load(path: &Path) -> Result<Self, Problem> {
        Err(Problem::error("this build cannot read pictures", "enable the `importers` feature")
            .in_file(path))
    }

    /// The RGBA colour at `uv`, where (0, 0) is the north-west corner and (1, 1) the south-east.
    pub fn sample(&self, uv: DVec2) -> [u8; 4] {
        let last = DVec2::new(self.width as f64, self.height as f64) - 1.0;
        let at = uv.clamp(DVec2::ZERO, DVec2::ONE) * last;
        let pixel = |right: usize, down: usize| {
            let (column, row) = (
                (at.x as usize + right).min(self.width - 1),
                (at.y as usize + down).min(self.height - 1),
            );
            Vec4::from_array(self.pixels.as_chunks().0[row * self.width + column].map(f32::from))
        };
        let weight = at.fract().as_vec2();
        let [north, south] = [0, 1].map(|down| pixel(0, down).lerp(pixel(1, down), weight.x));
        north.lerp(south, weight.y).to_array().map(|channel| channel.round() as u8)
    }
}
