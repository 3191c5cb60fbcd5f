//! The stored numbers of one picture in a TIFF, a strip or tile at a time.
//!
//! The `tiff` crate reads the tags. Its own reader of samples knows neither packed depths such as
//! 12 bits nor masks, and inverts white-is-zero measurements.

use std::io::{Read, Seek, SeekFrom};

use exr::prelude::f16;
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use super::{compression, refused};
use crate::{Problem, units};

// Values from the TIFF standard.
const SEPARATE_PLANES: u16 = 2;
const DIFFERENCES: u16 = 2;
const FLOAT_DIFFERENCES: u16 = 3;
/// A strip or tile may be this large, however small its picture is.
const LARGE_CHUNK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
}

pub(super) struct Raster {
    pub bits: u32,
    pub kind: Kind,
    pub bands: usize,
    size: [usize; 2],
    /// With the padding of tiles at the right and bottom edges.
    chunk_size: [usize; 2],
    /// The bands in each chunk: all, or one.
    interleaved: usize,
    compression: u16,
    predictor: u16,
    is_big_endian: bool,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
}

impl Raster {
    pub fn new(decoder: &mut Decoder<impl Read + Seek>) -> Result<Self, Problem> {
        let mut first = |tag, default: u16| {
            let values = decoder.find_tag_unsigned_vec::<u16>(tag).map_err(refused)?;
            Ok::<_, Problem>(values.and_then(|values| values.first().copied()).unwrap_or(default))
        };
        let (bits, bands) = (first(Tag::BitsPerSample, 1)?, first(Tag::SamplesPerPixel, 1)?);
        let (compression, predictor) = (first(Tag::Compression, 1)?, first(Tag::Predictor, 1)?);
        let is_planar = first(Tag::PlanarConfiguration, 1)? == SEPARATE_PLANES;
        // Writers disagree on the byte order of 24-bit samples.
        let kind = match (first(Tag::SampleFormat, 1)?, bits, predictor) {
            (3, 16 | 32 | 64, _) => Kind::Float,
            (1 | 4, 1..=23 | 25..=32 | 64, ..FLOAT_DIFFERENCES) => Kind::Unsigned,
            (2, 1..=23 | 25..=32 | 64, ..FLOAT_DIFFERENCES) => Kind::Signed,
            (format, ..) => {
                let message =
                    format!("the TIFF's {bits}-bit samples of format {format} are not supported");
                return Err(Problem::error(
                    message,
                    "export it with 16-bit integers or 32-bit floats",
                ));
            }
        };
        let mut either = |tiles, strips| {
            let list = decoder.get_tag_u64_vec(tiles);
            list.or_else(|_| decoder.get_tag_u64_vec(strips)).map_err(refused)
        };
        let offsets = either(Tag::TileOffsets, Tag::StripOffsets)?;
        let lengths = either(Tag::TileByteCounts, Tag::StripByteCounts)?;
        let pair = |(width, height): (u32, u32)| [width, height].map(|side| side.max(1) as usize);
        Ok(Self {
            bits: bits.into(),
            kind,
            bands: bands.into(),
            size: pair(decoder.dimensions().map_err(refused)?),
            chunk_size: pair(decoder.chunk_dimensions()),
            interleaved: if is_planar { 1 } else { bands.into() },
            compression,
            predictor,
            is_big_endian: decoder.byte_order() == ByteOrder::BigEndian,
            offsets,
            lengths,
        })
    }

    /// Gives `take` each part of a row: the index of its first pixel, and its values in `bands`.
    /// The chunks that a sparse file leaves out hold `left_out`.
    pub fn read(
        &self,
        file: &mut (impl Read + Seek),
        bands: &[usize],
        left_out: f32,
        mut take: impl FnMut(usize, &[Vec<f32>]) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let ([width, height], [chunk_width, chunk_height]) = (self.size, self.chunk_size);
        let across = width.div_ceil(chunk_width);
        let chunks = across * height.div_ceil(chunk_height);
        let row_bytes = (chunk_width * self.interleaved * self.bits as usize).div_ceil(8);
        // Some writers put the whole picture in one strip.
        let most_bytes = LARGE_CHUNK_BYTES.max(8 * width * height);
        if row_bytes.saturating_mul(chunk_height.min(height)) > most_bytes
            || row_bytes > LARGE_CHUNK_BYTES >> 6
        {
            let limit = units::bytes(most_bytes as u64);
            let message = format!("a strip or tile of the TIFF is past the limit of {limit}");
            return Err(Problem::error(message, "save one band, in tiles of an ordinary size"));
        }
        let planes = if self.interleaved == 1 { bands } else { &[0] };
        let mut stored = vec![Vec::new(); planes.len()];
        let (mut words, mut values) = (Vec::new(), vec![Vec::new(); bands.len()]);
        for chunk in 0..chunks {
            let (left, top) = (chunk % across * chunk_width, chunk / across * chunk_height);
            let (columns, rows) = (chunk_width.min(width - left), chunk_height.min(height - top));
            for (bytes, plane) in stored.iter_mut().zip(planes) {
                self.load(file, plane * chunks + chunk, rows * row_bytes, bytes)?;
            }
            for row in 0..rows {
                for (at, (values, band)) in values.iter_mut().zip(bands).enumerate() {
                    values.clear();
                    let bytes =
                        stored[at % planes.len()].get_mut(row * row_bytes..(row + 1) * row_bytes);
                    let Some(bytes) = bytes else {
                        values.resize(columns, left_out);
                        continue;
                    };
                    if at < planes.len() {
                        self.unpack(bytes, &mut words);
                    }
                    let own = words.iter().skip(band % self.interleaved).step_by(self.interleaved);
                    self.convert(own.take(columns).copied(), values);
                }
                take((top + row) * width + left, &values)?;
            }
        }
        Ok(())
    }

    /// Leaves `into` empty for a chunk that the file leaves out.
    fn load(
        &self,
        file: &mut (impl Read + Seek),
        chunk: usize,
        bytes: usize,
        into: &mut Vec<u8>,
    ) -> Result<(), Problem> {
        let place = self.offsets.get(chunk).zip(self.lengths.get(chunk));
        let (&offset, &length) = place.ok_or_else(|| refused("a strip or tile is missing"))?;
        into.clear();
        if length == 0 {
            return Ok(());
        }
        into.try_reserve_exact(bytes).map_err(refused)?;
        into.resize(bytes, 0);
        file.seek(SeekFrom::Start(offset)).map_err(refused)?;
        // Some writers miscount the bytes of a chunk that is not compressed.
        let length = if self.compression == 1 { bytes as u64 } else { length };
        compression::expand(self.compression, file.take(length), into)
    }

    /// The bits of each sample in a row, with the predictor undone.
    fn unpack(&self, row: &mut [u8], words: &mut Vec<u64>) {
        fn whole<const BYTES: usize>(row: &[u8], is_big_endian: bool, words: &mut Vec<u64>) {
            words.extend(row.as_chunks::<BYTES>().0.iter().map(|bytes| {
                let mut word = [0; 8];
                word[..BYTES].copy_from_slice(bytes);
                let word = u64::from_le_bytes(word);
                if is_big_endian { word.swap_bytes() >> (64 - 8 * BYTES) } else { word }
            }));
        }
        let (bits, count) = (self.bits as usize, self.chunk_size[0] * self.interleaved);
        words.clear();
        match bits {
            _ if self.predictor == FLOAT_DIFFERENCES => {
                for at in self.interleaved..row.len() {
                    row[at] = row[at].wrapping_add(row[at - self.interleaved]);
                }
                // The row holds every sample's first byte, then every second one, and so on.
                words.resize(count, 0);
                for bytes in row.chunks_exact(count) {
                    words
                        .iter_mut()
                        .zip(bytes)
                        .for_each(|(word, &byte)| *word = *word << 8 | u64::from(byte));
                }
            }
            8 => whole::<1>(row, false, words),
            16 => whole::<2>(row, self.is_big_endian, words),
            32 => whole::<4>(row, self.is_big_endian, words),
            64 => whole::<8>(row, self.is_big_endian, words),
            // Other depths are packed high bit first, whatever the file's byte order.
            _ => words.extend((1..=count).map(|sample| {
                let (start, end) = ((sample - 1) * bits, sample * bits);
                let bytes = row[start / 8..end.div_ceil(8)].iter();
                bytes.fold(0, |word, &byte| word << 8 | u64::from(byte))
                    >> (end.next_multiple_of(8) - end)
            })),
        }
        if self.predictor == DIFFERENCES {
            for at in self.interleaved..words.len() {
                words[at] = words[at].wrapping_add(words[at - self.interleaved]);
            }
        }
    }

    /// Bits above a sample's own are ignored.
    fn convert(&self, words: impl Iterator<Item = u64>, into: &mut Vec<f32>) {
        let spare = 64 - self.bits;
        match (self.kind, self.bits) {
            (Kind::Unsigned, _) => into.extend(words.map(|word| (word << spare >> spare) as f32)),
            (Kind::Signed, _) => {
                into.extend(words.map(|word| ((word << spare) as i64 >> spare) as f32))
            }
            (Kind::Float, 16) => {
                into.extend(words.map(|word| f16::from_bits(word as u16).to_f32()))
            }
            (Kind::Float, 32) => into.extend(words.map(|word| f32::from_bits(word as u32))),
            (Kind::Float, _) => into.extend(words.map(|word| f64::from_bits(word) as f32)),
        }
    }
}
