//! Files with no header: `.raw`, `.r16` and `.r32`. Their layout, size and byte order can only be
//! assumed, so each is checked against how smooth it makes the ground.

mod guess;
mod layout;

use std::io::{self, Read, Seek, SeekFrom};

use guess::Evidence;

use super::Source;
use crate::inputs::heightmap::grid::Grid;
use crate::inputs::heightmap::{RawType, Scale};
use crate::{Problem, Severity, files};

/// How much of the file's middle is looked at to judge a reading.
const PROBE_BYTES: u64 = 1 << 20;
/// A multiple of every pixel's size.
const PROBE_ALIGNMENT: u64 = 96;

pub(super) fn read(mut source: Source) -> Result<Grid, Problem> {
    let (path, length, options) = (source.path, source.length, source.options);
    let unreadable = |error: io::Error| files::unreadable(path, &error);
    if let Some([width, height]) = options.raw_size {
        Grid::new(width.into(), height.into(), "RAW")?;
    }
    let (probe, extension) = (read_probe(&mut source).map_err(unreadable)?, files::extension(path));
    let evidence = Evidence { extension: &extension, length, probe: &probe, options };
    let (layout, size @ [width, height], surprise) = evidence.choose()?;
    let mut grid = Grid::new(width, height, format!("RAW, {layout}"))?;

    grid.reserve()?;
    let mut row = vec![0; (width * layout.pixel_bytes()) as usize];
    for _ in 0..height {
        source.bytes.read_exact(&mut row).map_err(unreadable)?;
        layout.decode(&row, 0, &mut grid.samples);
    }
    if layout.sample != RawType::U8 {
        grid.format += &format!(", {}-endian", layout.order);
    }
    grid.scale = match layout.sample {
        RawType::U8 => Some(Scale::Fraction { full: u8::MAX.into() }),
        RawType::U16 => Some(Scale::Fraction { full: u16::MAX.into() }),
        RawType::I16 => Some(Scale::Metres),
        RawType::U32 => Some(grid.scale_of_wide_integers(u32::MAX.into())),
        RawType::I32 => Some(grid.scale_of_wide_integers(i32::MAX.into())),
        RawType::F32 | RawType::F64 => None,
    };
    if options.raw_size.is_none() {
        let message = format!(
            "a RAW file has no header, so it is assumed to be square and {layout}, north first"
        );
        let fix =
            "set `raw_size` if it is not square, or `flip_z` if it looks mirrored, as Unity's do";
        grid.notes.push(Problem::note(message, fix));
    }
    let doubt = evidence.wrong_order(layout).or_else(|| evidence.wrong_sign(layout));
    let mut doubt = doubt.or_else(|| evidence.wrong_size(layout, size));
    // What follows from a guess is no ground for failing a check.
    if surprise.is_some() {
        grid.terraces = Severity::Note;
        doubt.iter_mut().for_each(|doubt| doubt.severity = Severity::Note);
    }
    grid.notes.extend(surprise.into_iter().chain(doubt));
    Ok(grid)
}

fn read_probe(source: &mut Source) -> io::Result<Vec<u8>> {
    let mut probe = Vec::new();
    let start = source.length.saturating_sub(PROBE_BYTES) / 2 / PROBE_ALIGNMENT * PROBE_ALIGNMENT;
    let file = &mut source.bytes.get_mut().file;
    file.seek(SeekFrom::Start(start))?;
    file.take(PROBE_BYTES).read_to_end(&mut probe)?;
    file.rewind()?;
    Ok(probe)
}
