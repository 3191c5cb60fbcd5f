//! OpenEXR: one channel of one layer, a block at a time.

use exr::block::lines::{LineIndex, LineRef};
use exr::block::reader::ChunksReader;
use exr::meta::attribute::{ChannelDescription, SampleType};
use exr::prelude::{Vec2, f16};

use super::{Source, damaged};
use crate::Problem;
use crate::inputs::heightmap::grid::Grid;

/// Channel names that hold heights, the likeliest first.
const HEIGHT_CHANNELS: [&str; 5] = ["height", "y", "r", "g", "z"];

pub(super) fn read(source: Source) -> Result<Grid, Problem> {
    let refused = |error| damaged("EXR", error);
    let reader = exr::block::read(source.bytes, false).map_err(refused)?;
    let header = reader.headers().first().ok_or_else(|| damaged("EXR", "it has no layer"))?.clone();
    let channels = &header.channels.list;
    let (chosen, channel) = (channels.iter().enumerate().min_by_key(|(_, channel)| rank(channel)))
        .ok_or_else(|| damaged("EXR", "it has no channel"))?;
    let depth = match channel.sample_type {
        SampleType::F16 => "16-bit half",
        SampleType::F32 => "32-bit float",
        SampleType::U32 => "32-bit integer",
    };
    let Vec2(width, height) = header.layer_size;
    let mut grid =
        Grid::new(width as u64, height as u64, format!("EXR, {depth}, channel {}", channel.name))?;
    if rank(channel) == HEIGHT_CHANNELS.len() && channels.len() > 1 || reader.headers().len() > 1 {
        let message = format!(
            "the file has several channels or layers, and the first layer's `{}` was read",
            channel.name
        );
        grid.notes.push(Problem::note(message, "export the heights alone, if they are elsewhere"));
    }

    let blocks = reader
        .filter_chunks(false, |_, _, block| block.layer == 0 && block.level == Vec2(0, 0))
        .map_err(refused)?;
    grid.allocate()?;
    let mut samples_read = 0;
    let is_alpha = |other: &ChannelDescription| other.name.eq_case_insensitive("a");
    let alpha = channels.iter().position(is_alpha).filter(|&alpha| alpha != chosen);
    let mut opacity = Vec::new();
    let insert = |_: &_, block: exr::block::UncompressedBlock| {
        for line in block.lines(&header.channels) {
            let LineIndex { channel, position, sample_count, .. } = line.location;
            let start = position.y() * width + position.x();
            let row = grid.samples.get_mut(start..start + sample_count);
            let row =
                row.ok_or(exr::error::Error::Invalid("a block lies outside the picture".into()))?;
            if channel == chosen {
                samples_read += row.len();
                read_line(line, channels[channel].sample_type, row)?;
            } else if Some(channel) == alpha {
                opacity.resize(sample_count, 0.0);
                read_line(line, channels[channel].sample_type, &mut opacity)?;
                let clear = opacity.iter().zip(start..).filter(|(value, _)| **value == 0.0);
                clear.for_each(|(_, index)| grid.mask(index));
            }
        }
        Ok(())
    };
    blocks.decompress_parallel(false, insert).map_err(refused)?;
    if samples_read != grid.area() {
        return Err(damaged("EXR", "some of its rows are missing"));
    }
    Ok(grid)
}

/// Lower is likelier to be the heights. Alpha comes last.
fn rank(channel: &ChannelDescription) -> usize {
    let name = channel.name.to_string().to_lowercase();
    let name = name.rsplit('.').next().unwrap_or_default();
    let unlisted = HEIGHT_CHANNELS.len() + usize::from(name == "a");
    HEIGHT_CHANNELS.iter().position(|&known| known == name).unwrap_or(unlisted)
}

fn read_line(line: LineRef, sample_type: SampleType, row: &mut [f32]) -> exr::error::UnitResult {
    match sample_type {
        SampleType::F32 => line.read_samples_into_slice(row),
        SampleType::F16 => convert(line, row, f16::to_f32),
        SampleType::U32 => convert(line, row, |sample: u32| sample as f32),
    }
}

fn convert<T: exr::io::Data>(
    line: LineRef,
    row: &mut [f32],
    to_f32: impl Fn(T) -> f32,
) -> exr::error::UnitResult {
    row.iter_mut()
        .zip(line.read_samples())
        .try_for_each(|(into, sample)| sample.map(|sample| *into = to_f32(sample)))
}
