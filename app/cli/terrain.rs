//! `lodscope terrain`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lodscope_core::heightmap::{ByteOrder, Encoding, Heightmap, ReadOptions, Scale};

use super::{Outcome, output, progress};

/// Say how a heightmap is read
///
/// Each flag that corrects the reading has a key of the same name in a scene's [terrain] table.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope terrain alps.png
  lodscope terrain island.raw --raw-size 1009x505 --byte-order big
  lodscope terrain tile.png --encoding terrain-rgb --json")]
pub struct Args {
    /// A .png, .raw, .r16, .r32, .exr, .tif, .hgt or .asc file
    heightmap: PathBuf,
    /// Print the reading as JSON
    #[arg(long)]
    json: bool,
    /// Columns and rows of a RAW file that is not square
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    raw_size: Option<[u32; 2]>,
    /// The byte order of a RAW file
    #[arg(long, default_value_t, value_name = "ORDER")]
    #[arg(value_parser = PossibleValuesParser::new(ByteOrder::WORDS).try_map(|word| word.parse::<ByteOrder>()))]
    byte_order: ByteOrder,
    /// The first row is the southern one
    #[arg(long)]
    flip_z: bool,
    /// The sample that marks a void [default: the file's own]
    #[arg(long, value_name = "SAMPLE", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// How a colour picture holds metres
    #[arg(long)]
    #[arg(value_parser = PossibleValuesParser::new(Encoding::WORDS).try_map(|word| word.parse::<Encoding>()))]
    encoding: Option<Encoding>,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size =
        text.split_once(['x', 'X']).and_then(|(w, h)| Some([w.parse().ok()?, h.parse().ok()?]));
    size.ok_or("write columns and rows, such as 1009x505")
}

pub fn run(args: Args) -> Outcome {
    let Args { heightmap, json, raw_size, byte_order, flip_z, nodata, encoding } = args;
    let options = ReadOptions { raw_size, byte_order, flip_z, nodata, encoding };
    let map =
        progress::shown(|progress| Heightmap::load_with_progress(&heightmap, &options, progress))?;

    output::problems(&map.notes);
    if json {
        return Ok(output::json(&serde_json::json!({
            "width": map.width,
            "height": map.height,
            "min": map.min,
            "max": map.max,
            "voids": map.voids,
            "cell_size": map.cell_size,
            "format": map.format,
            "full_scale": match map.scale {
                Scale::Metres => None,
                Scale::Fraction { full } => Some(full),
            },
            "notes": map.notes,
        }))?);
    }
    for (label, value) in map.describe(None, None) {
        output::print(format!("{label:<11}{value}"))?;
    }
    Ok(())
}
