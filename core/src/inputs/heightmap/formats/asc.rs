//! ESRI ASCII grids: a header of keys and values, then the samples as text.

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::path::Path;

use super::Source;
use super::geo::{self, Placement};
use crate::inputs::heightmap::Scale;
use crate::inputs::heightmap::grid::Grid;
use crate::units::count;
use crate::{Problem, files, limits};

const KEYS: [&str; 10] = [
    "ncols",
    "nrows",
    "cellsize",
    "dx",
    "dy",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "nodata_value",
];
/// Longer words are cut, so that a file that is not text costs no memory.
const LONGEST_WORD: usize = 400;

/// The words of a text, one at a time.
struct Words<'a, R> {
    path: &'a Path,
    text: R,
    /// Empty at the end of the text.
    word: Vec<u8>,
    line: usize,
}

impl<R: BufRead> Words<'_, R> {
    fn advance(&mut self) -> Result<(), Problem> {
        self.word.clear();
        loop {
            let bytes =
                self.text.fill_buf().map_err(|error| files::unreadable(self.path, &error))?;
            let blanks = if self.word.is_empty() {
                bytes.iter().take_while(|&&byte| byte <= b' ').count()
            } else {
                0
            };
            self.line += bytes[..blanks].iter().filter(|&&byte| byte == b'\n').count();
            let letters = bytes[blanks..].iter().take_while(|&&byte| byte > b' ').count();
            self.word.extend_from_slice(&bytes[blanks..blanks + letters]);
            let is_whole = bytes.is_empty()
                || blanks + letters < bytes.len()
                || self.word.len() > LONGEST_WORD;
            self.text.consume(blanks + letters);
            if is_whole {
                return Ok(());
            }
        }
    }

    fn shown(&self) -> String {
        String::from_utf8_lossy(&self.word).chars().take(30).collect()
    }

    /// ArcGIS writes decimal commas where the system does, and never groups thousands.
    fn number(&self) -> Result<f64, Problem> {
        let text = str::from_utf8(&self.word).unwrap_or_default();
        text.parse().or_else(|_| text.replace(',', ".").parse()).map_err(|_| {
            let fix =
                "write plain numbers with spaces between them, and the `NODATA_value` for voids";
            Problem::error(format!("`{}` is not a number", self.shown()), fix).at_line(self.line)
        })
    }
}

pub(super) fn read(mut source: Source) -> Result<Grid, Problem> {
    let path = source.path;
    let start = source.bytes.fill_buf().map_err(|error| files::unreadable(path, &error))?;
    match encoding_rs::Encoding::for_bom(start) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
            parse(io::Cursor::new(files::read_text(path, limits::GRID_TEXT_BYTES)?), path)
        }
        mark => {
            source.bytes.consume(mark.map_or(0, |(_, length)| length));
            parse(source.bytes, path)
        }
    }
}

fn parse(text: impl BufRead, path: &Path) -> Result<Grid, Problem> {
    let mut words = Words { path, text, word: Vec::new(), line: 1 };
    let mut grid = read_header(&mut words)?;
    grid.reserve()?;
    // Rows may be wrapped anywhere, so a line's length matters only once the total is wrong.
    let (mut line, mut on_line, mut odd_line) = (words.line, 0, None);
    while !words.word.is_empty() && grid.samples.len() < grid.area() {
        grid.samples.push(words.number()? as f32);
        on_line += 1;
        words.advance()?;
        if words.line != line {
            odd_line = odd_line.or((on_line != grid.width).then_some(line));
            (line, on_line) = (words.line, 0);
        }
    }
    let promised = format!("the header's {} x {}", grid.width, grid.height);
    let message = match grid.samples.len() {
        found if found < grid.area() => {
            format!("the file ends after {} samples, short of {promised}", count(found))
        }
        _ if !words.word.is_empty() => format!("the file has more samples than {promised}"),
        _ => return Ok(grid),
    };
    let fix = "check `ncols` and `nrows`, and that the file is whole";
    Err(Problem::error(message, fix).at_line(odd_line.unwrap_or(words.line)))
}

/// Leaves `words` at the first sample.
fn read_header(words: &mut Words<impl BufRead>) -> Result<Grid, Problem> {
    let mut header = HashMap::new();
    words.advance()?;
    while !words.word.is_empty() && words.number().is_err() {
        let Some(key) =
            KEYS.into_iter().find(|key| key.as_bytes().eq_ignore_ascii_case(&words.word))
        else {
            let message =
                format!("`{}` is neither a number nor a key of an ESRI ASCII grid", words.shown());
            return Err(Problem::error(message, format!("the keys are {}", KEYS.join(", ")))
                .at_line(words.line));
        };
        words.advance()?;
        header.insert(key, (words.number()?, words.line));
        words.advance()?;
    }
    let side = |key: &str| match header.get(key) {
        Some(&(value, _)) if value >= 0.0 && value.fract() == 0.0 => Ok(value as u64),
        Some(&(_, line)) => {
            Err(Problem::error(format!("`{key}` is not a count"), "write a whole number")
                .at_line(line))
        }
        None => Err(Problem::error(
            format!("the header has no `{key}`"),
            "start the file with `ncols`, `nrows` and `cellsize`",
        )
        .at_line(1)),
    };
    let mut grid = Grid::new(side("ncols")?, side("nrows")?, "ESRI ASCII grid")?;
    let value =
        |keys: &[&str]| keys.iter().find_map(|key| header.get(key)).map(|&(value, _)| value);
    (grid.scale, grid.nodata) = (Some(Scale::Metres), value(&["nodata_value"]));
    if let (Some(x), Some(z)) = (value(&["dx", "cellsize"]), value(&["dy", "cellsize"])) {
        let longitude =
            value(&["xllcorner", "xllcenter"]).unwrap_or(0.0) + x * grid.width as f64 / 2.0;
        let latitude =
            value(&["yllcorner", "yllcenter"]).unwrap_or(0.0) + z * grid.height as f64 / 2.0;
        let placement = Placement::north_up([x, z], [longitude, latitude]);
        placement.apply(&geo::crs_beside(words.path), &mut grid);
    }
    Ok(grid)
}
