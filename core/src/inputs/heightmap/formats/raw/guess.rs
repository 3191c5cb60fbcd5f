//! Choosing a RAW file's layout and size from its length and a part of its bytes.

use super::layout::{Layout, SMOOTH};
use crate::inputs::heightmap::RawType::{self, F32, F64, I16, I32, U8, U16, U32};
use crate::inputs::heightmap::grid::Grid;
use crate::inputs::heightmap::{ByteOrder, HeightmapOptions};
use crate::units::count;
use crate::{Problem, limits};

const SIDE: u64 = limits::HEIGHTMAP_SIDE as u64;
/// How many times smoother another reading must be before it is suggested.
const CLEARLY_SMOOTHER: f64 = 4.0;
/// A mean step between 16-bit neighbours that no terrain has.
const WILD_STEP: f64 = 8_000.0;
/// Fewer bytes than this say nothing about smoothness.
const FEWEST_BYTES: usize = 256;

/// What is known of a file.
pub(super) struct Evidence<'a> {
    pub extension: &'a str,
    pub length: u64,
    /// Whole pixels from its middle, whatever their size.
    pub probe: &'a [u8],
    pub options: &'a HeightmapOptions,
}

impl Evidence<'_> {
    /// The layout to read, the size in it, and a note if that is not the extension's usual one.
    pub fn choose(&self) -> Result<(Layout, [u64; 2], Option<Problem>), Problem> {
        let usual = self.usual();
        let tried = if self.options.raw_size.is_some() { &usual[..] } else { &usual[..1] };
        let plain = tried.iter().find_map(|&layout| Some((layout, self.size_in(layout)?)));
        let better = match plain {
            Some((layout, _)) if self.is_grey_and_alpha(layout) => Some(self.layout(U8, 2)),
            Some((layout, _)) if layout.least_noise(self.probe) < SMOOTH => None,
            _ => self.smoothest(),
        };
        match (better, better.and_then(|layout| self.size_in(layout)), plain) {
            (Some(layout), Some(size), _) => {
                let is_usual = plain.is_some_and(|(plain, _)| plain == layout);
                let message =
                    format!("its bytes make smooth ground as {layout}, so they are read as that");
                let note = Problem::note(message, format!("confirm it with {}", keys(layout)));
                Ok((layout, size, (!is_usual).then_some(note)))
            }
            (Some(better), None, Some((layout, size))) => {
                let message = format!(
                    "as {layout} the samples are noise, but as {better} they are smooth ground"
                );
                let fix = format!("set {}, and remove or correct `raw_size`", keys(better));
                Ok((layout, size, Some(Problem::note(message, fix))))
            }
            (None, _, Some((layout, size))) => Ok((layout, size, None)),
            (better, ..) => Err(self.no_fit(better.unwrap_or(usual[0]))),
        }
    }

    fn layout(&self, sample: RawType, channels: usize) -> Layout {
        Layout { sample, channels, order: self.options.byte_order }
    }

    /// What the user or the extension says, the likeliest first.
    fn usual(&self) -> Vec<Layout> {
        let (length, halves) = (self.length, self.layout(U16, 1));
        // The halves of a float make a wild 16-bit map.
        let looks_like_floats = || {
            self.layout(F32, 1).strangeness(self.probe) == 0.0
                && halves.roughness(self.probe, 1) > WILD_STEP
        };
        let samples: &[RawType] = match (&self.options.raw_type, self.extension) {
            (Some(sample), _) => std::slice::from_ref(sample),
            (_, "r16") => &[U16],
            (_, "r32") => &[F32],
            // An odd length rules out all but one byte a sample.
            _ if length % 2 == 1 && length.isqrt().pow(2) == length => &[U8],
            _ if 4 * (length / 4).isqrt().pow(2) == length && looks_like_floats() => {
                &[F32, U16, U8]
            }
            _ => &[U16, U8, F32],
        };
        let channels =
            self.options.raw_channels.map_or(1, |channels| channels.clamp(1, 4) as usize);
        samples.iter().map(|&sample| self.layout(sample, channels)).collect()
    }

    fn allows(&self, layout: Layout) -> bool {
        let by_extension = match self.extension {
            "r16" => layout.sample_bytes() == 2,
            "r32" => layout.sample_bytes() == 4,
            _ => true,
        };
        self.options.raw_type.map_or(by_extension, |sample| sample == layout.sample)
            && self.options.raw_channels.is_none_or(|channels| channels as usize == layout.channels)
            && self.length.is_multiple_of(layout.pixel_bytes())
    }

    fn size_in(&self, layout: Layout) -> Option<[u64; 2]> {
        let side = (self.length / layout.pixel_bytes()).isqrt().max(2);
        let [width, height] = self.options.raw_size.map_or([side; 2], |size| size.map(u64::from));
        ((width * height).checked_mul(layout.pixel_bytes()) == Some(self.length))
            .then_some([width, height])
    }

    /// Read as 16 bits, opaque grey is smooth too, but is a plateau at the very top.
    fn is_grey_and_alpha(&self, layout: Layout) -> bool {
        let pixels = self.probe.as_chunks::<2>().0;
        layout == Layout { order: ByteOrder::Little, ..self.layout(U16, 1) }
            && self.allows(self.layout(U8, 2))
            && self.probe.len() >= FEWEST_BYTES
            && pixels.iter().all(|pixel| pixel[1] == u8::MAX)
            && pixels.iter().any(|pixel| pixel[0] != pixels[0][0])
    }

    /// The layout that makes the smoothest ground, if any makes ground at all.
    fn smoothest(&self) -> Option<Layout> {
        let mut layouts: Vec<Layout> = [F32, F64, U8, U16, I16, U32, I32]
            .into_iter()
            .flat_map(|sample| (1..=4).map(move |channels| self.layout(sample, channels)))
            .filter(|&layout| self.probe.len() >= FEWEST_BYTES && self.allows(layout))
            .filter(|&layout| !layout.splits_pixels(self.probe) && !self.splits_integers(layout))
            .filter(|&layout| self.has_right_sign(layout))
            .collect();
        layouts.sort_by_key(|layout| layout.pixel_bytes());
        let among = |is_eligible: &dyn Fn(Layout) -> bool| {
            // Several layouts may give the same ground, so a later one must be clearly smoother.
            let mut best = (None, 1.5 * SMOOTH);
            for &layout in layouts.iter().filter(|&&layout| is_eligible(layout)) {
                let noise = layout.least_noise(self.probe);
                if 1.5 * noise < best.1 {
                    best = (Some(layout), noise);
                }
            }
            best.0
        };
        // Any smooth samples are smooth in pairs too, so channels need a sign of their own.
        among(&|layout| layout.is_grey(self.probe))
            .or_else(|| among(&|layout| layout.channels == 1))
            .or_else(|| among(&|layout| self.size_in(layout).is_some()))
    }

    /// Integers are signed if that spares them cliffs where they wrap round.
    fn has_right_sign(&self, layout: Layout) -> bool {
        let [unsigned, signed] = match layout.sample {
            _ if self.options.raw_type.is_some() => return true,
            U16 | I16 => [U16, I16],
            U32 | I32 => [U32, I32],
            _ => return true,
        };
        let roughness = |sample| Layout { sample, ..layout }.roughness(self.probe, 1);
        (roughness(unsigned) > CLEARLY_SMOOTHER * roughness(signed)) == (layout.sample == signed)
    }

    /// Small 32-bit integers look like channels of which the last is zero.
    fn splits_integers(&self, layout: Layout) -> bool {
        let is_zero = |sample: &f32| *sample == 0.0;
        layout.channels > 1
            && layout.pixel_bytes() == 4
            && self.allows(self.layout(U32, 1))
            && layout.channel(self.probe, layout.channels - 1).iter().all(is_zero)
    }

    pub fn wrong_order(&self, layout: Layout) -> Option<Problem> {
        let (probe, swapped) = (self.probe, layout.swapped());
        let varies =
            |byte: usize| probe.iter().skip(byte).step_by(2).any(|&value| value != probe[byte]);
        let is_wrong = match layout.sample {
            U8 => false,
            F32 | F64 => layout.strangeness(probe) > swapped.strangeness(probe) + 0.1,
            U32 | I32 => layout.noise(probe, 1) > CLEARLY_SMOOTHER * swapped.noise(probe, 1),
            // Swapping round numbers such as 0x4000 gives tiny ones, which are smooth but not the terrain.
            U16 | I16 => {
                varies(0)
                    && varies(1)
                    && layout.roughness(probe, 1) > CLEARLY_SMOOTHER * swapped.roughness(probe, 1)
            }
        };
        is_wrong.then(|| {
            let order = swapped.order;
            Problem::warning(
                format!("the byte order looks wrong: as {}-endian there are huge steps between neighbours or impossible values, and as {order}-endian the ground is smooth", layout.order),
                format!("set `byte_order = \"{order}\"`"),
            )
        })
    }

    /// Heights below sea level come out at the top of an unsigned range.
    pub fn wrong_sign(&self, layout: Layout) -> Option<Problem> {
        (layout.sample == U16 && !self.has_right_sign(layout)).then(|| {
            let message = "the samples look signed: they wrap from 0 to 65,535, which makes cliffs";
            Problem::note(message, "set `raw_type = \"i16\"` to read them as metres")
        })
    }

    pub fn wrong_size(&self, layout: Layout, [width, height]: [u64; 2]) -> Option<Problem> {
        let [best_width, best_height] = *self.sizes_that_fit(layout).first()?;
        let roughness = |stride| layout.roughness(self.probe, stride);
        // On a slope along one axis, any shorter stride is smoother.
        let torn = roughness(width) > CLEARLY_SMOOTHER * roughness(best_width).max(roughness(1));
        torn.then(|| {
            Problem::warning(
                format!("the rows do not line up at {width} x {height} samples, but do at {best_width} x {best_height}"),
                format!("set `raw_size = [{best_width}, {best_height}]`"),
            )
        })
    }

    /// Likely columns and rows, the smoothest first.
    fn sizes_that_fit(&self, layout: Layout) -> Vec<[u64; 2]> {
        const LISTED: usize = 12;
        let pixels = self.length / layout.pixel_bytes();
        let fits = |&width: &u64| {
            self.length.is_multiple_of(width * layout.pixel_bytes())
                && (2..=SIDE).contains(&(pixels / width))
        };
        let mut sizes: Vec<_> =
            (2..=SIDE).filter(fits).map(|width| [width, pixels / width]).collect();
        sizes.sort_by_key(|&[width, height]| width.max(height));
        sizes.truncate(LISTED);
        sizes.sort_by_cached_key(|&[width, _]| layout.roughness(self.probe, width).to_bits());
        sizes
    }

    fn no_fit(&self, layout: Layout) -> Problem {
        let side = (self.length / layout.pixel_bytes()).isqrt();
        if let Some(problem) = Grid::new(side, side, "RAW").err().filter(|_| side > SIDE) {
            return problem;
        }
        let shape = match self.options.raw_size {
            Some([width, height]) => format!("not {width} x {height}"),
            None => "not a square of".to_owned(),
        };
        let message =
            format!("the file's {} bytes are {shape} {layout} samples", count(self.length));
        let smoother = [layout, layout.swapped()]
            .into_iter()
            .min_by_key(|it| it.noise(self.probe, 1).to_bits());
        let judged = smoother.unwrap_or(layout);
        let sizes = self.sizes_that_fit(judged);
        let listed: Vec<_> =
            sizes.iter().map(|[width, height]| format!("{width} x {height}")).collect();
        let is_ground = |&&[width, _]: &&[u64; 2]| {
            let (along, down) = (judged.noise(self.probe, 1), judged.noise(self.probe, width));
            let is_flat = judged.roughness(self.probe, 1) == 0.0;
            is_flat || self.probe.len() < FEWEST_BYTES || along < SMOOTH && down < SMOOTH
        };
        let fix = match sizes.first().filter(is_ground) {
            _ if sizes.is_empty() => {
                "no `raw_size` fits that length: export it again, whole and without a header"
                    .to_owned()
            }
            Some(size) => format!(
                "set `raw_size = {size:?}`; sizes that fit, the likeliest first: {}",
                listed.join(", ")
            ),
            None => format!(
                "export it again, whole and without a header, or set `raw_type` and `raw_channels`; no `raw_size` gives smooth ground, though these fit: {}",
                listed.join(", ")
            ),
        };
        Problem::error(message, fix)
    }
}

fn keys(layout: Layout) -> String {
    format!("`raw_type = \"{}\"` and `raw_channels = {}`", layout.sample, layout.channels)
}
