//! `lodscope compare`

use std::path::PathBuf;

use lodscope_core::measure::Quality;
use lodscope_core::preset::Preset;
use lodscope_core::replay::{Replay, Stopped};
use lodscope_core::report::Comparison;

use super::inputs::{self, Place};
use super::{Outcome, output, progress};

/// Run two presets on one route, and print what differs as Markdown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope compare lod/balanced.toml lod/high.toml
  lodscope compare lod/balanced.toml lod/rings-balanced.toml --scene alps.png --json")]
pub struct Args {
    /// The baseline
    a: PathBuf,
    /// The preset to set against it
    b: PathBuf,
    #[command(flatten)]
    place: Place,
    /// Print both summaries as JSON, as `a` and `b`
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let (a, b) = (inputs::preset(&args.a)?, inputs::preset(&args.b)?);
    let course = args.place.course(&a, None)?;
    let compared = progress::shown(|progress| {
        let measured = |preset: &Preset| {
            let replay = Replay::run(preset, course.clone(), progress)?;
            Ok::<_, Stopped>((Quality::measure(&replay, progress)?, replay))
        };
        let ((quality_a, a), (quality_b, b)) = (measured(&a)?, measured(&b)?);
        let mut comparison = Comparison::new((&a, &quality_a), (&b, &quality_b));
        if args.json {
            comparison.a.find_cures(&a, progress)?;
            comparison.b.find_cures(&b, progress)?;
        }
        Ok::<_, Stopped>(comparison)
    });
    let mut comparison = compared.map_err(lodscope_core::Problems::from)?;
    if args.json {
        return Ok(output::json(&comparison)?);
    }
    // Two versions of one preset have the same name, so their files tell them apart.
    if a.name == b.name {
        comparison.a.preset = args.a.display().to_string();
        comparison.b.preset = args.b.display().to_string();
    }
    Ok(output::print(comparison.markdown())?)
}
