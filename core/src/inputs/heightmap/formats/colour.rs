//! Heights from pictures that have red, green and blue.

use crate::Problem;
use crate::inputs::heightmap::grid::Grid;
use crate::inputs::heightmap::{Channels, Encoding, HeightmapOptions, Scale};

/// From the deepest trench to the highest peak.
const EARTH_M: std::ops::RangeInclusive<f64> = -11_000.0..=9_000.0;
const OTHER_WAYS: &str = "set `encoding` to \"terrain-rgb\" (Mapbox's Terrain-RGB) or \"terrarium\" (Terrarium), or `channels` to \"red\", \"red-green\" or \"red-green-blue\"";

/// How a colour picture's pixels are kept until all are known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pixels {
    /// A byte of each channel, as one number. A channel is divided by this to give its byte.
    Packed(f32),
    Red,
    /// Deep channels, which must be equal.
    Grey,
}

impl Pixels {
    /// `bits` is the depth of unsigned channels, and unset for others.
    pub fn new(bits: Option<u32>, options: &HeightmapOptions) -> Self {
        match (bits, options.encoding, options.channels) {
            (_, None, Some(Channels::Red)) => Self::Red,
            (Some(8), ..) => Self::Packed(1.0),
            (Some(16), Some(_), _) | (Some(16), _, Some(_)) => Self::Packed(256.0),
            _ => Self::Grey,
        }
    }

    pub fn sample(self, channels @ [red, green, blue]: [f32; 3]) -> Result<f32, Problem> {
        match self {
            Self::Packed(divisor) => {
                let [red, green, blue] = channels.map(|channel| (channel / divisor) as u32);
                Ok((red << 16 | green << 8 | blue) as f32)
            }
            Self::Grey if !red.is_nan() && (red != green || green != blue) => Err(unexplained("")),
            _ => Ok(red),
        }
    }

    /// Turns the grid's pixels into heights and sets their scale, unless they are plain levels.
    /// Gives the name of the packing.
    pub fn decode(
        self,
        grid: &mut Grid,
        options: &HeightmapOptions,
    ) -> Result<Option<&'static str>, Problem> {
        let Self::Packed(_) = self else { return Ok((self == Self::Red).then_some("red")) };
        grid.ignore_empty_mask();
        let survey = Survey::of(grid);
        if let Some(encoding) = options.encoding {
            grid.notes.extend(survey.wrong_encoding(encoding));
            unpack(grid, |packed| metres(encoding, packed) as f32);
            grid.scale = Some(Scale::Metres);
            return Ok(Some(encoding.word()));
        }
        let channels = match options.channels {
            Some(channels) => channels,
            None if survey.is_grey => {
                unpack(grid, |packed| (packed >> 16) as f32);
                return Ok(None);
            }
            None if survey.is_red_green() => {
                let message = "the picture's green looks like the low byte of its red, so heights are read as 256 R + G";
                let fix =
                    format!("confirm it with `channels = \"red-green\"`; otherwise {OTHER_WAYS}");
                grid.notes.push(Problem::note(message, fix));
                Channels::RedGreen
            }
            None => return Err(unexplained(survey.hint())),
        };
        let unused_bits = if channels == Channels::RedGreen { 8 } else { 0 };
        unpack(grid, |packed| (packed >> unused_bits) as f32);
        grid.scale = Some(Scale::Fraction { full: f64::from(0xff_ffff >> unused_bits) });
        Ok(Some(channels.word()))
    }
}

/// The note for options that a grey picture has no use for.
pub(super) fn unused_option(options: &HeightmapOptions) -> Option<Problem> {
    let key = options.encoding.map(|_| "encoding").or(options.channels.map(|_| "channels"))?;
    Some(Problem::note(
        format!("the picture is grey, so `{key}` is ignored"),
        format!("remove `{key}`"),
    ))
}

fn unpack(grid: &mut Grid, height: impl Fn(u32) -> f32) {
    let known = grid.samples.iter_mut().filter(|sample| !sample.is_nan());
    known.for_each(|sample| *sample = height(*sample as u32));
}

fn metres(encoding: Encoding, packed: u32) -> f64 {
    match encoding {
        Encoding::TerrainRgb => (f64::from(packed) - 100_000.0) / 10.0,
        Encoding::Terrarium => f64::from(packed) / 256.0 - 32_768.0,
    }
}

fn unexplained(hint: &str) -> Problem {
    Problem::error(
        format!(
            "the picture is in colour, and no `encoding` says how its colours hold heights{hint}"
        ),
        format!("{OTHER_WAYS}; or export a 16-bit grey picture"),
    )
}

/// What a picture's packed pixels have in common.
#[derive(Default)]
struct Survey {
    pixels: usize,
    is_grey: bool,
    /// The bits that differ between any two pixels.
    varying: u32,
    /// Pixels that are no height on Earth, in the order of `Encoding::ALL`.
    strange: [usize; 2],
    /// Neighbours whose red differs, and those of them whose green jumps.
    red_steps: usize,
    green_jumps: usize,
    /// Neighbours whose red jumps.
    red_jumps: usize,
}

impl Survey {
    fn of(grid: &Grid) -> Self {
        const JUMP: u32 = 32;
        let (mut survey, mut last) = (Self { is_grey: true, ..Self::default() }, None);
        let shown = grid
            .samples
            .iter()
            .enumerate()
            .filter(|(index, it)| !it.is_nan() && !grid.is_masked(*index));
        for (_, &sample) in shown {
            let packed = sample as u32;
            let before: u32 = last.replace(packed).unwrap_or(packed);
            let step = |shift: u32| (packed >> shift & 255).abs_diff(before >> shift & 255);
            survey.pixels += 1;
            survey.is_grey &= packed == (packed & 255) * 0x01_0101;
            survey.varying |= packed ^ before;
            for (strange, &encoding) in survey.strange.iter_mut().zip(Encoding::ALL) {
                *strange += usize::from(!EARTH_M.contains(&metres(encoding, packed)));
            }
            survey.red_steps += usize::from(step(16) > 0);
            survey.green_jumps += usize::from(step(16) > 0 && step(8) > JUMP);
            survey.red_jumps += usize::from(step(16) > JUMP);
        }
        survey
    }

    fn strange_share(&self, encoding: Encoding) -> f64 {
        self.strange[encoding as usize] as f64 / self.pixels.max(1) as f64
    }

    /// Blue is unused, red is smooth, and green wraps round wherever red takes a step.
    /// Terrarium in whole metres is like that too, but stays within the Earth's heights.
    fn is_red_green(&self) -> bool {
        self.varying & 255 == 0
            && self.red_steps >= 16
            && 2 * self.green_jumps > self.red_steps
            && 4 * self.red_jumps < self.red_steps
            && Encoding::ALL.iter().all(|&encoding| self.strange_share(encoding) > 0.01)
    }

    fn hint(&self) -> &'static str {
        match () {
            _ if self.varying != 0 && self.varying & 0xffff == 0 => "; only its red varies",
            _ if self.strange_share(Encoding::TerrainRgb) < 0.5 => "; it looks like terrain-rgb",
            _ if self.strange_share(Encoding::Terrarium) < 0.5 => "; it looks like terrarium",
            _ => "",
        }
    }

    fn wrong_encoding(&self, encoding: Encoding) -> Option<Problem> {
        let other = if encoding == Encoding::Terrarium {
            Encoding::TerrainRgb
        } else {
            Encoding::Terrarium
        };
        let share = self.strange_share(encoding);
        let message = format!(
            "as {encoding}, {:.0}% of the heights are outside -11,000 to 9,000 m, so the encoding looks wrong",
            100.0 * share
        );
        let fix = match () {
            _ if self.is_red_green() => "try `channels = \"red-green\"` in its place".to_owned(),
            _ if self.strange_share(other) < 0.5 => format!("try `encoding = \"{other}\"`"),
            _ => "try `channels` in its place, if the colours hold a fraction of the height range"
                .into(),
        };
        match share {
            _ if share > 0.5 => Some(Problem::warning(message, fix)),
            // Other planets have some such heights.
            _ if share > 0.05 || self.is_red_green() => Some(Problem::note(message, fix)),
            _ => None,
        }
    }
}
