//! PNG: grey of 8 or 16 bits, grey saved as colour, Terrain-RGB and Terrarium.

use png::{BitDepth, Decoder, Transformations};

use super::{Source, colour, damaged};
use crate::Problem;
use crate::inputs::heightmap::Scale;
use crate::inputs::heightmap::grid::Grid;

pub(super) fn read(source: Source) -> Result<Grid, Problem> {
    let refused = |error| damaged("PNG", error);
    let mut decoder = Decoder::new(source.bytes);
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().map_err(refused)?.size();
    let mut grid = Grid::new(width.into(), height.into(), "PNG")?;
    let mut reader = decoder.read_info().map_err(refused)?;
    let (colour_type, depth) = reader.output_color_type();
    let (channels, wide) = (colour_type.samples(), depth == BitDepth::Sixteen);
    let encoding = source.options.encoding.filter(|_| channels >= 3);
    if source.options.encoding.is_some() && encoding.is_none() {
        grid.notes.push(Problem::note(
            "the picture is grey, so `encoding` is ignored",
            "remove `encoding`",
        ));
    }

    grid.reserve()?;
    let pixel_bytes = channels * if wide { 2 } else { 1 };
    let mut take = |bytes: &[u8]| -> Result<(), Problem> {
        if channels == 1 && wide {
            grid.samples.extend(
                bytes.as_chunks().0.iter().map(|&pair| f32::from(u16::from_be_bytes(pair))),
            );
            return Ok(());
        }
        for pixel in bytes.chunks_exact(pixel_bytes) {
            let channel = |index: usize| match (wide, encoding) {
                (true, None) => {
                    f32::from(u16::from_be_bytes([pixel[2 * index], pixel[2 * index + 1]]))
                }
                (true, Some(_)) => f32::from(pixel[2 * index]),
                (false, _) => f32::from(pixel[index]),
            };
            grid.samples.push(match channels {
                // Encoded tiles leave ground that has no data transparent.
                4 if encoding.is_some() && channel(3) == 0.0 => f32::NAN,
                3 | 4 => colour::height([0, 1, 2].map(channel), encoding)?,
                _ => channel(0),
            });
        }
        Ok(())
    };
    if reader.info().interlaced {
        let mut whole = vec![0; width as usize * height as usize * pixel_bytes];
        reader.next_frame(&mut whole).map_err(refused)?;
        take(&whole)?;
    } else {
        while let Some(row) = reader.next_row().map_err(refused)? {
            take(row.data())?;
        }
    }
    if grid.samples.len() != grid.area() {
        return Err(damaged("PNG", "its first frame does not cover the picture"));
    }

    if let Some(encoding) = encoding {
        grid.format = format!("PNG, {encoding}");
        (grid.scale, grid.nodata) = (Some(Scale::Metres), Some(f64::NAN));
        grid.notes.extend(colour::wrong_encoding(&grid.samples, encoding));
    } else {
        let stored = if channels >= 3 { ", stored as colour" } else { "" };
        grid.format = format!("PNG, {}-bit grey{stored}", depth as u8);
        grid.scale = Some(Scale::Fraction { full: if wide { 65_535.0 } else { 255.0 } });
    }
    Ok(grid)
}
