//! Files with no header: `.raw`, `.r16` and `.r32`. Their size and byte order can only be assumed,
//! so both are checked against how smooth they make the ground.

use std::io::{self, Read, Seek, SeekFrom};

use super::Source;
use crate::inputs::heightmap::grid::Grid;
use crate::inputs::heightmap::{ByteOrder, Scale};
use crate::units::count;
use crate::{Problem, files, limits};

const SIDE: u64 = limits::HEIGHTMAP_SIDE as u64;
/// How much of the file's middle is looked at to judge a size or byte order.
const PROBE_BYTES: u64 = 1 << 20;
/// How many times smoother another reading must be before it is suggested.
const CLEARLY_SMOOTHER: f64 = 4.0;
/// A mean step between 16-bit neighbours that no terrain has.
const WILD_STEP: f64 = 8_000.0;

/// How one sample is stored.
#[derive(Clone, Copy)]
struct Layout {
    /// 1 or 2 for unsigned integers, 4 for floats.
    bytes: u64,
    order: ByteOrder,
}

impl Layout {
    fn decode(self, bytes: &[u8], into: &mut Vec<f32>) {
        let (pairs, quads) = (bytes.as_chunks().0.iter(), bytes.as_chunks().0.iter());
        match (self.bytes, self.order) {
            (1, _) => into.extend(bytes.iter().copied().map(f32::from)),
            (2, ByteOrder::Little) => {
                into.extend(pairs.map(|&pair| f32::from(u16::from_le_bytes(pair))))
            }
            (2, ByteOrder::Big) => {
                into.extend(pairs.map(|&pair| f32::from(u16::from_be_bytes(pair))))
            }
            (_, ByteOrder::Little) => into.extend(quads.map(|&quad| f32::from_le_bytes(quad))),
            (_, ByteOrder::Big) => into.extend(quads.map(|&quad| f32::from_be_bytes(quad))),
        }
    }

    /// The mean step between samples that lie `stride` apart.
    fn roughness(self, probe: &[u8], stride: u64) -> f64 {
        let mut samples = Vec::new();
        self.decode(probe, &mut samples);
        let steps = samples.iter().zip(samples.iter().skip(stride as usize));
        let count = steps.len().max(1) as f64;
        // The cap keeps voids and NaN from swamping the mean.
        steps.map(|(a, b)| f64::from((a - b).abs().min(65_535.0))).sum::<f64>() / count
    }

    /// The share of floats that no terrain has, which is what the wrong bytes mostly make.
    fn strangeness(self, probe: &[u8]) -> f64 {
        let mut samples = Vec::new();
        Self { bytes: 4, ..self }.decode(probe, &mut samples);
        let is_strange = |sample: &&f32| **sample != 0.0 && !(1e-12..1e6).contains(&sample.abs());
        samples.iter().filter(is_strange).count() as f64 / samples.len().max(1) as f64
    }

    fn name(self) -> String {
        format!("{}-bit{}", 8 * self.bytes, if self.bytes == 4 { " float" } else { "" })
    }
}

pub(super) fn read(mut source: Source) -> Result<Grid, Problem> {
    let (path, length, order) = (source.path, source.length, source.options.byte_order);
    let unreadable = |error: io::Error| files::unreadable(path, &error);
    let probe = read_probe(&mut source).map_err(unreadable)?;
    // The halves of a float make a wild 16-bit map.
    let halves = Layout { bytes: 2, order };
    let looks_like_floats =
        || halves.strangeness(&probe) == 0.0 && halves.roughness(&probe, 1) > WILD_STEP;
    let depths: &[u64] = match files::extension(path).as_str() {
        "r16" => &[2],
        "r32" => &[4],
        // An odd length rules out all but one byte a sample.
        _ if length % 2 == 1 && length.isqrt().pow(2) == length => &[1],
        _ if 4 * (length / 4).isqrt().pow(2) == length && looks_like_floats() => &[4, 2, 1],
        _ => &[2, 1, 4],
    };
    let usual = Layout { bytes: depths[0], order };
    let side = (length / usual.bytes).isqrt().max(2);
    let [width, height] = source.options.raw_size.map_or([side; 2], |size| size.map(u64::from));
    let mut grid = Grid::new(width, height, "RAW")?;
    let allowed = if source.options.raw_size.is_some() { depths } else { &depths[..1] };
    let Some(&bytes) = allowed.iter().find(|&bytes| bytes * width * height == length) else {
        return Err(no_fit(&source, usual, depths, &probe));
    };
    let layout = Layout { bytes, order };

    grid.reserve()?;
    let mut row = vec![0; (width * bytes) as usize];
    for _ in 0..height {
        source.bytes.read_exact(&mut row).map_err(unreadable)?;
        layout.decode(&row, &mut grid.samples);
    }
    grid.format = format!("RAW, {}", layout.name());
    if bytes > 1 {
        grid.format += &format!(", {order}-endian");
    }
    grid.scale = (bytes < 4).then(|| Scale::Fraction { full: ((1u64 << (8 * bytes)) - 1) as f64 });
    if source.options.raw_size.is_none() {
        let message = format!(
            "a RAW file has no header, so it is assumed to be square and {}, north first",
            layout.name()
        );
        let fix =
            "set `raw_size` if it is not square, or `flip_z` if it looks mirrored, as Unity's do";
        grid.notes.push(Problem::note(message, fix));
    }
    grid.notes.extend(
        wrong_order(layout, &probe).or_else(|| wrong_size(layout, &probe, [width, height])),
    );
    Ok(grid)
}

fn read_probe(source: &mut Source) -> io::Result<Vec<u8>> {
    let mut probe = Vec::new();
    let start = source.length.saturating_sub(PROBE_BYTES) / 8 * 4;
    let file = &mut source.bytes.get_mut().file;
    file.seek(SeekFrom::Start(start))?;
    file.take(PROBE_BYTES).read_to_end(&mut probe)?;
    file.rewind()?;
    Ok(probe)
}

fn wrong_order(layout: Layout, probe: &[u8]) -> Option<Problem> {
    let order = if layout.order == ByteOrder::Big { ByteOrder::Little } else { ByteOrder::Big };
    let swapped = Layout { order, ..layout };
    let varies =
        |byte: usize| probe.iter().skip(byte).step_by(2).any(|&value| value != probe[byte]);
    let is_wrong = match layout.bytes {
        // Swapping round numbers such as 0x4000 gives tiny ones, which are smooth but not the terrain.
        2 => {
            varies(0)
                && varies(1)
                && layout.roughness(probe, 1) > CLEARLY_SMOOTHER * swapped.roughness(probe, 1)
        }
        4 => layout.strangeness(probe) > swapped.strangeness(probe) + 0.1,
        _ => false,
    };
    is_wrong.then(|| {
        Problem::warning(
            format!("the byte order looks wrong: as {}-endian there are huge steps between neighbours or impossible values, and as {order}-endian the ground is smooth", layout.order),
            format!("set `byte_order = \"{order}\"`"),
        )
    })
}

fn wrong_size(layout: Layout, probe: &[u8], [width, height]: [u64; 2]) -> Option<Problem> {
    let [best_width, best_height] = *sizes_that_fit(width * height, layout, probe).first()?;
    let (given, best) = (layout.roughness(probe, width), layout.roughness(probe, best_width));
    // On a slope along one axis, any shorter stride is smoother.
    let torn = given > CLEARLY_SMOOTHER * best.max(layout.roughness(probe, 1));
    torn.then(|| {
        Problem::warning(
            format!("the rows do not line up at {width} x {height} samples, but do at {best_width} x {best_height}"),
            format!("set `raw_size = [{best_width}, {best_height}]`"),
        )
    })
}

/// Likely columns and rows for so many samples, the smoothest first.
fn sizes_that_fit(samples: u64, layout: Layout, probe: &[u8]) -> Vec<[u64; 2]> {
    const LISTED: usize = 12;
    let widths = (2..=SIDE)
        .filter(|&width| samples.is_multiple_of(width) && (2..=SIDE).contains(&(samples / width)));
    let mut sizes: Vec<_> = widths.map(|width| [width, samples / width]).collect();
    sizes.sort_by_key(|&[width, height]| width.max(height));
    sizes.truncate(LISTED);
    sizes.sort_by_cached_key(|&[width, _]| layout.roughness(probe, width).to_bits());
    sizes
}

fn no_fit(source: &Source, usual: Layout, depths: &[u64], probe: &[u8]) -> Problem {
    let length = source.length;
    let shape = match source.options.raw_size {
        Some([width, height]) => format!("not {width} x {height}"),
        None => "not a square of".to_owned(),
    };
    let message =
        format!("the file's {} bytes are {shape} {} samples", count(length), usual.name());
    let whole = length.is_multiple_of(usual.bytes);
    let sizes = if whole { sizes_that_fit(length / usual.bytes, usual, probe) } else { Vec::new() };
    let mut fits: Vec<_> =
        sizes.iter().map(|[width, height]| format!("{width} x {height}")).collect();
    for &bytes in &depths[1..] {
        let side = (length / bytes).isqrt();
        if side * side * bytes == length {
            fits.push(format!("{side} x {side} ({})", Layout { bytes, ..usual }.name()));
        }
    }
    let example = sizes.first().map_or("[columns, rows]".to_owned(), |size| format!("{size:?}"));
    if fits.is_empty() {
        let fix = "no `raw_size` fits that length: export it again, whole and without a header";
        return Problem::error(message, fix);
    }
    let fix = format!(
        "set `raw_size = {example}`; sizes that fit, the likeliest first: {}",
        fits.join(", ")
    );
    Problem::error(message, fix)
}
