//! How a RAW file's pixels may be stored, and how much like ground each way makes them.

use std::fmt;

use crate::inputs::heightmap::{ByteOrder, RawType};

/// Noise below this is ground. Unrelated samples have about 1.3.
pub(super) const SMOOTH: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub sample: RawType,
    pub channels: usize,
    pub order: ByteOrder,
}

impl Layout {
    pub fn sample_bytes(self) -> usize {
        match self.sample {
            RawType::U8 => 1,
            RawType::U16 | RawType::I16 => 2,
            RawType::U32 | RawType::I32 | RawType::F32 => 4,
            RawType::F64 => 8,
        }
    }

    pub fn pixel_bytes(self) -> u64 {
        (self.sample_bytes() * self.channels) as u64
    }

    pub fn is_float(self) -> bool {
        matches!(self.sample, RawType::F32 | RawType::F64)
    }

    pub fn swapped(self) -> Self {
        let order = if self.order == ByteOrder::Big { ByteOrder::Little } else { ByteOrder::Big };
        Self { order, ..self }
    }

    /// Appends one channel of the pixels in `bytes`.
    pub fn decode(self, bytes: &[u8], channel: usize, into: &mut Vec<f32>) {
        macro_rules! decode_as {
            ($type:ty) => {{
                let samples = bytes.as_chunks().0.iter().skip(channel).step_by(self.channels);
                match self.order {
                    ByteOrder::Little => {
                        into.extend(samples.map(|&it| <$type>::from_le_bytes(it) as f32))
                    }
                    ByteOrder::Big => {
                        into.extend(samples.map(|&it| <$type>::from_be_bytes(it) as f32))
                    }
                }
            }};
        }
        match self.sample {
            RawType::U8 => decode_as!(u8),
            RawType::U16 => decode_as!(u16),
            RawType::I16 => decode_as!(i16),
            RawType::U32 => decode_as!(u32),
            RawType::I32 => decode_as!(i32),
            RawType::F32 => decode_as!(f32),
            RawType::F64 => decode_as!(f64),
        }
    }

    pub fn channel(self, probe: &[u8], channel: usize) -> Vec<f32> {
        let mut samples = Vec::new();
        self.decode(probe, channel, &mut samples);
        samples
    }

    /// The mean step between samples that lie `stride` apart.
    pub fn roughness(self, probe: &[u8], stride: u64) -> f64 {
        // The cap keeps voids and NaN from swamping the mean.
        let cap = if self.is_float() { 65_535.0 } else { f32::MAX };
        let samples = self.channel(probe, 0);
        mean(steps(&samples, stride).map(|step| step.min(cap)))
    }

    /// The share of floats that no terrain has, which is what the wrong bytes mostly make.
    pub fn strangeness(self, probe: &[u8]) -> f64 {
        mean(self.channel(probe, 0).into_iter().map(|sample| f32::from(is_strange(sample))))
    }

    /// The mean step between pixels `stride` apart, over their spread, in the noisiest channel.
    pub fn noise(self, probe: &[u8], stride: u64) -> f64 {
        let of_channel = |channel| {
            let mut samples = self.channel(probe, channel);
            if self.is_float() {
                let is_void = |sample: f32| sample.is_nan() || sample.abs() > 1e37;
                let strange = samples.iter().map(|&it| f32::from(is_strange(it) && !is_void(it)));
                if mean(strange) > 0.1 {
                    return f64::INFINITY;
                }
                samples.iter_mut().filter(|it| is_strange(**it)).for_each(|it| *it = f32::NAN);
            }
            let known = || samples.iter().copied().filter(|sample| !sample.is_nan());
            let middle = mean(known());
            let spread = mean(known().map(|sample| (f64::from(sample) - middle).abs() as f32));
            match (spread > 0.0, channel) {
                (true, _) => mean(steps(&samples, stride).filter(|step| !step.is_nan())) / spread,
                // Alpha is mostly constant, but heights are not.
                (false, 0) => f64::INFINITY,
                (false, _) => 0.0,
            }
        };
        (0..self.channels).map(of_channel).fold(0.0, f64::max)
    }

    /// Its noise along a row, in whichever byte order has less.
    pub fn least_noise(self, probe: &[u8]) -> f64 {
        self.noise(probe, 1).min(self.swapped().noise(probe, 1))
    }

    /// Whether its samples come in equal runs, as the channels of a grey pixel do.
    pub fn splits_pixels(self, probe: &[u8]) -> bool {
        let samples = self.channel(probe, 0);
        let is_run = |run: &[f32]| run.iter().all(|sample| sample.to_bits() == run[0].to_bits());
        [2, 3].into_iter().any(|length| samples.chunks_exact(length).all(is_run))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.sample {
            RawType::U8 | RawType::U16 => "",
            RawType::U32 => " unsigned",
            RawType::I16 | RawType::I32 => " signed",
            RawType::F32 | RawType::F64 => " float",
        };
        let channels =
            ["", " grey and alpha", " RGB", " RGBA"].get(self.channels - 1).unwrap_or(&"");
        write!(f, "{}-bit{kind}{channels}", 8 * self.sample_bytes())
    }
}

fn is_strange(sample: f32) -> bool {
    sample != 0.0 && !(1e-12..1e6).contains(&sample.abs())
}

fn steps(samples: &[f32], stride: u64) -> impl Iterator<Item = f32> {
    samples.iter().zip(samples.iter().skip(stride as usize)).map(|(a, b)| (a - b).abs())
}

fn mean(values: impl Iterator<Item = f32>) -> f64 {
    let (sum, count) =
        values.fold((0.0, 0usize), |(sum, count), it| (sum + f64::from(it), count + 1));
    sum / count.max(1) as f64
}
