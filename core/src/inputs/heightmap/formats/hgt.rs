//! SRTM `.hgt`: one degree of big-endian metres, placed by the file's name.

use std::io::Read;

use super::{Source, geo};
use crate::inputs::heightmap::Scale;
use crate::inputs::heightmap::grid::Grid;
use crate::units::count;
use crate::{Problem, files};

/// Columns and rows. Tiles far from the equator have half as many columns.
const SIZES: [[u64; 2]; 4] = [[1201, 1201], [3601, 3601], [1801, 3601], [601, 1201]];
const VOID: f64 = -32_768.0;

pub(super) fn read(mut source: Source) -> Result<Grid, Problem> {
    let fits = |[width, height]: &[u64; 2]| 2 * width * height == source.length;
    let Some(size @ [width, height]) = SIZES.into_iter().find(fits) else {
        let message = format!(
            "the file's {} bytes are not an SRTM tile of 1201 x 1201 or 3601 x 3601 samples, or of half that width",
            count(source.length)
        );
        return Err(Problem::error(message, "unzip it, or download it again"));
    };
    let mut grid = Grid::new(width, height, "SRTM, 16-bit signed")?;
    (grid.scale, grid.nodata) = (Some(Scale::Metres), Some(VOID));
    let latitude = south_edge(&files::stem(source.path)).map(|south| south + 0.5);
    if latitude.is_none() {
        let message = "the file's name gives no latitude, so its cells are sized as at the equator";
        grid.notes.push(Problem::warning(
            message,
            "give it back its name, such as N44W072.hgt, or set `cell_size`",
        ));
    }
    grid.set_cell_size(geo::degrees_to_metres(
        size.map(|side| 1.0 / (side - 1) as f64),
        latitude.unwrap_or(0.0),
    ));

    grid.reserve()?;
    let mut row = vec![0; 2 * grid.width];
    for _ in 0..height {
        source
            .bytes
            .read_exact(&mut row)
            .map_err(|error| files::unreadable(source.path, &error))?;
        grid.samples
            .extend(row.as_chunks().0.iter().map(|&pair| f32::from(i16::from_be_bytes(pair))));
    }
    Ok(grid)
}

/// The latitude in a name such as `N44W072` or `copy of s09e115.SRTMGL1`.
fn south_edge(name: &str) -> Option<f64> {
    name.to_ascii_uppercase().as_bytes().windows(4).find_map(|window| match *window {
        [side @ (b'N' | b'S'), tens @ b'0'..=b'8', ones @ b'0'..=b'9', b'E' | b'W'] => {
            let degrees = f64::from(10 * (tens - b'0') + (ones - b'0'));
            Some(if side == b'S' { -degrees } else { degrees })
        }
        _ => None,
    })
}
