//! `lodscope import`

use std::path::{Path, PathBuf};

use lodscope_core::{export, files, import};

use super::{Outcome, output};
use crate::save;

/// Make a preset from Godot resources or JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope import game/occlusion_policy.tres game/terrain_lod_policy.tres -o shipped.toml
  lodscope import quadtree-config.json -o shipped.toml")]
pub struct Args {
    /// .tres files, JSON files, or the folder of a Godot export; later ones win
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The preset to write, or - for standard output
    #[arg(short, long, value_name = "PRESET")]
    output: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    let to_stdout = args.output == Path::new(output::STDOUT);
    let name = if to_stdout { "imported".to_owned() } else { files::stem(&args.output) };
    let imported = import::import_with_notes(&args.files, &name)?;
    output::problems(&imported.warnings);
    for file in &args.files {
        save::refuse_to_replace_input(file, &args.output)?;
    }
    output::stream(&args.output, |out| out.write_all(export::to_toml(&imported.value).as_bytes()))?;
    if !to_stdout {
        output::print(format_args!("{}: written", args.output.display()))?;
    }
    Ok(())
}
