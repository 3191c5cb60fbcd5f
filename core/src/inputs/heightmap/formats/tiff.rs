//! TIFF and GeoTIFF: the first band, a strip or tile at a time.

use std::io::{Read, Seek};

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffUnsupportedError};

use super::{Source, colour, damaged, geo};
use crate::Problem;
use crate::inputs::heightmap::grid::Grid;
use crate::inputs::heightmap::{Encoding, Scale};

// Keys and values from the GeoTIFF standard.
const MODEL_TYPE: u16 = 1024;
const GEOGRAPHIC: u16 = 2;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_UNITS: u16 = 4099;
const FOOT: u16 = 9002;
const SURVEY_FOOT: u16 = 9003;
const GDAL_METADATA: u16 = 42112;

fn refused(error: TiffError) -> Problem {
    match error {
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            Problem::error(
                format!("the TIFF's compression, {method:?}, is not supported"),
                "save it with LZW, deflate or no compression",
            )
        }
        error => damaged("TIFF", error),
    }
}

pub(super) fn read(source: Source) -> Result<Grid, Problem> {
    let mut decoder = Decoder::new(source.bytes).map_err(refused)?;
    let (width, height) = decoder.dimensions().map_err(refused)?;
    let mut grid = Grid::new(width.into(), height.into(), "TIFF")?;
    // Some writers put the whole picture in one strip.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = limits.decoding_buffer_size.max(8 * grid.area());
    limits.intermediate_buffer_size = limits.decoding_buffer_size;
    let mut decoder = decoder.with_limits(limits);
    let colour_type = decoder.colortype().map_err(refused)?;
    let bits = colour_type.bit_depth();
    if bits < 8 {
        return Err(Problem::error(
            format!("the TIFF has {bits}-bit samples"),
            "export it with 16 or 32 bits a sample",
        ));
    }
    let is_colour = matches!(colour_type, ColorType::RGB(_) | ColorType::RGBA(_));
    let encoding = source.options.encoding.filter(|_| is_colour && bits == 8);
    let nodata = decoder.get_tag_ascii_string(Tag::GdalNodata).ok();
    grid.nodata = nodata.and_then(|text| text.trim().parse().ok());
    let kind = read_samples(&mut decoder, &mut grid, is_colour, encoding)?;

    grid.notes.extend(unapplied_scale(&mut decoder));
    let is_placed = place(&mut decoder, &mut grid);
    grid.format = format!("{}, {bits}-bit {kind}", if is_placed { "GeoTIFF" } else { "TIFF" });
    grid.scale = match (kind, bits) {
        _ if is_placed || encoding.is_some() => Some(Scale::Metres),
        ("unsigned", 8 | 16) => Some(Scale::Fraction { full: f64::from((1u32 << bits) - 1) }),
        ("float", _) => None,
        _ => Some(Scale::Metres),
    };
    if let Some(encoding) = encoding {
        grid.format += &format!(", {encoding}");
        grid.notes.extend(colour::wrong_encoding(&grid.samples, encoding));
    }
    Ok(grid)
}

/// GDAL keeps a band's scale and offset in XML, as `<Item name="SCALE" ... role="scale">0.1</Item>`.
fn unapplied_scale(decoder: &mut Decoder<impl Read + Seek>) -> Option<Problem> {
    let metadata = decoder.get_tag_ascii_string(Tag::from_u16_exhaustive(GDAL_METADATA)).ok()?;
    let item = |role: &str| {
        let (_, rest) = metadata.split_once(&format!("role=\"{role}\">"))?;
        rest.split('<').next()?.trim().parse::<f64>().ok()
    };
    let (scale, offset) = (item("scale").unwrap_or(1.0), item("offset").unwrap_or(0.0));
    let message = format!("the file's scale of {scale} and offset of {offset} are not applied");
    let fix = "set `height_range` to its lowest and highest real height";
    ((scale, offset) != (1.0, 0.0)).then(|| Problem::warning(message, fix))
}

/// Fills the grid, and names the kind of number that the file stores.
fn read_samples(
    decoder: &mut Decoder<impl Read + Seek>,
    grid: &mut Grid,
    is_colour: bool,
    encoding: Option<Encoding>,
) -> Result<&'static str, Problem> {
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    let (chunk_width, chunk_height) = (chunk_width.max(1) as usize, chunk_height.max(1) as usize);
    let across = grid.width.div_ceil(chunk_width);
    // Rows are read with their padding, in one go: tiff 0.11 fails on sound LZW tiles at the
    // right edge when it reads them a row at a time.
    let first_row =
        decoder.image_chunk_buffer_layout(0).map_err(refused)?.row_stride.map_or(0, usize::from);
    let row_bytes = first_row / chunk_width.min(grid.width) * chunk_width;
    let lengths = decoder
        .get_tag_u64_vec(Tag::TileByteCounts)
        .or_else(|_| decoder.get_tag_u64_vec(Tag::StripByteCounts))
        .map_err(refused)?;
    grid.allocate()?;
    let (mut kind, mut values) = ("float", DecodingResult::U8(Vec::new()));
    for index in 0..across * grid.height.div_ceil(chunk_height) {
        let (left, top) = (index % across * chunk_width, index / across * chunk_height);
        let (columns, rows) =
            (chunk_width.min(grid.width - left), chunk_height.min(grid.height - top));
        let into = grid.samples[top * grid.width + left..].chunks_mut(grid.width).take(rows);
        // A sparse file leaves out the chunks that hold no data.
        if lengths.get(index) == Some(&0) {
            into.for_each(|row| row[..columns].fill(grid.nodata.unwrap_or(0.0) as f32));
            continue;
        }
        decoder.read_chunk_to_buffer(&mut values, index as u32, row_bytes).map_err(refused)?;
        let chunk = Chunk { into, columns, stored_columns: chunk_width, rows, is_colour, encoding };
        kind = match &values {
            DecodingResult::U8(values) => chunk.copy(values, f32::from).and(Ok("unsigned")),
            DecodingResult::U16(values) => chunk.copy(values, f32::from).and(Ok("unsigned")),
            DecodingResult::U32(values) => chunk.copy(values, |v| v as f32).and(Ok("unsigned")),
            DecodingResult::U64(values) => chunk.copy(values, |v| v as f32).and(Ok("unsigned")),
            DecodingResult::I8(values) => chunk.copy(values, f32::from).and(Ok("signed")),
            DecodingResult::I16(values) => chunk.copy(values, f32::from).and(Ok("signed")),
            DecodingResult::I32(values) => chunk.copy(values, |v| v as f32).and(Ok("signed")),
            DecodingResult::I64(values) => chunk.copy(values, |v| v as f32).and(Ok("signed")),
            DecodingResult::F16(values) => chunk.copy(values, f32::from).and(Ok("float")),
            DecodingResult::F32(values) => chunk.copy(values, f32::from).and(Ok("float")),
            DecodingResult::F64(values) => chunk.copy(values, |v| v as f32).and(Ok("float")),
        }?;
    }
    Ok(kind)
}

/// Where one strip or tile goes.
struct Chunk<Rows> {
    into: Rows,
    columns: usize,
    /// With the padding of a tile at the right edge.
    stored_columns: usize,
    rows: usize,
    is_colour: bool,
    encoding: Option<Encoding>,
}

impl<'a, Rows: Iterator<Item = &'a mut [f32]>> Chunk<Rows> {
    fn copy<T: Copy>(self, values: &[T], to_f32: impl Fn(T) -> f32) -> Result<(), Problem> {
        let bands = values.len() / (self.stored_columns * self.rows);
        if bands == 0 {
            return Err(damaged("TIFF", "a strip or tile is too short"));
        }
        if self.encoding.is_some() && bands < 3 {
            let fix = "save it with its bands interleaved by pixel";
            return Err(Problem::error(
                "the TIFF stores red, green and blue in separate planes",
                fix,
            ));
        }
        for (into, row) in self.into.zip(values.chunks_exact(bands * self.stored_columns)) {
            for (sample, pixel) in into[..self.columns].iter_mut().zip(row.chunks_exact(bands)) {
                *sample = match *pixel {
                    [red, green, blue, ..] if self.is_colour => {
                        colour::height([red, green, blue].map(&to_f32), self.encoding)?
                    }
                    _ => to_f32(pixel[0]),
                };
            }
        }
        Ok(())
    }
}

/// Applies the GeoTIFF tags, and says whether there were any.
fn place(decoder: &mut Decoder<impl Read + Seek>, grid: &mut Grid) -> bool {
    let mut numbers = |tag| decoder.get_tag_f64_vec(tag).unwrap_or_default();
    let (scale, tie, matrix) = (
        numbers(Tag::ModelPixelScaleTag),
        numbers(Tag::ModelTiepointTag),
        numbers(Tag::ModelTransformationTag),
    );
    let [half_width, half_height] = [grid.width, grid.height].map(|side| side as f64 / 2.0);
    let (cell, middle, south_first) = match (&scale[..], &tie[..], &matrix[..]) {
        (&[east, south, ..], &[column, row, _, x, y, ..], _) => (
            [east.abs(), south.abs()],
            [x + (half_width - column) * east, y - (half_height - row) * south],
            south < 0.0,
        ),
        (&[east, south, ..], ..) => ([east.abs(), south.abs()], [0.0; 2], south < 0.0),
        (_, _, &[xx, xy, _, x, yx, yy, _, y, ..]) => {
            let middle =
                [x + xx * half_width + xy * half_height, y + yx * half_width + yy * half_height];
            ([xx.hypot(yx), xy.hypot(yy)], middle, yy > 0.0)
        }
        _ => return false,
    };
    grid.south_first = south_first;

    let directory = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let key = |id: u16| {
        directory
            .as_chunks::<4>()
            .0
            .iter()
            .skip(1)
            .find(|entry| entry[..2] == [id, 0])
            .map(|entry| entry[3])
    };
    let metres_per_unit = |id| match key(id) {
        Some(FOOT) => 0.3048,
        Some(SURVEY_FOOT) => 1200.0 / 3937.0,
        _ => 1.0,
    };
    if key(MODEL_TYPE).map_or(geo::looks_like_degrees(cell, middle), |model| model == GEOGRAPHIC) {
        grid.notes.push(geo::degrees_note(middle[1]));
        grid.set_cell_size(geo::degrees_to_metres(cell, middle[1]));
    } else {
        grid.set_cell_size(cell.map(|side| side * metres_per_unit(LINEAR_UNITS)));
    }
    grid.metres_per_sample = metres_per_unit(VERTICAL_UNITS) as f32;
    if grid.metres_per_sample != 1.0 {
        let message = "the file's heights are in feet, and were converted to metres";
        grid.notes.push(Problem::note(message, "set `height_range` to use others"));
    } else if metres_per_unit(LINEAR_UNITS) != 1.0 && key(VERTICAL_UNITS).is_none() {
        let message =
            "the file's cells are in feet and its heights have no unit, so they are read as metres";
        grid.notes.push(Problem::warning(message, "set `height_range`, if they are feet too"));
    }
    true
}
