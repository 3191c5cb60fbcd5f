//! `lodscope compare`

use std::path::PathBuf;

use lodscope_core::Problems;
use lodscope_core::analysis::measure::Quality;
use lodscope_core::analysis::report::Comparison;
use lodscope_core::base::Stopped;
use lodscope_core::capture::is_capture;
use lodscope_core::preset::Preset;
use lodscope_core::recording::Recording;

use super::inputs::{self, Place};
use super::{Outcome, output, progress};

/// Run two presets on one route, or a preset along a game's capture, and print what differs as Markdown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope compare lod/balanced.toml lod/high.toml
  lodscope compare lod/balanced.toml lod/rings-balanced.toml --scene alps.png --json")]
pub struct Args {
    /// The baseline: a preset or a capture
    a: PathBuf,
    /// The preset or capture to set against it
    b: PathBuf,
    #[command(flatten)]
    place: Place,
    /// Print both summaries as JSON, as `a` and `b`
    #[arg(long)]
    json: bool,
}

/// Both sides, on one course. A capture brings its own, and is held to the preset's targets.
fn sides(Args { a, b, place, .. }: &Args) -> Result<[Recording; 2], Problems> {
    let beside = |capture, preset| {
        let game = place.game(capture, &inputs::preset(preset)?, None)?;
        Ok::<_, Problems>([inputs::simulated(&game.preset, game.course.clone())?, game])
    };
    match [a, b].map(|file| is_capture(file)) {
        [false, false] => {
            let (a, b) = (inputs::preset(a)?, inputs::preset(b)?);
            let course = place.course(&a, None)?;
            Ok([inputs::simulated(&a, course.clone())?, inputs::simulated(&b, course)?])
        }
        [false, true] => beside(b, a),
        [true, false] => beside(a, b).map(|[preset, game]| [game, preset]),
        [true, true] => {
            Ok([place.game(a, &Preset::default(), None)?, place.game(b, &Preset::default(), None)?])
        }
    }
}

pub fn run(args: Args) -> Outcome {
    let [a, b] = sides(&args)?;
    let compared = progress::shown(|progress| {
        let qualities = (Quality::of(&a, progress)?, Quality::of(&b, progress)?);
        let mut comparison = Comparison::of((&a, &qualities.0), (&b, &qualities.1));
        if args.json {
            comparison.a.add_cures(&a, progress)?;
            comparison.b.add_cures(&b, progress)?;
        }
        Ok::<_, Stopped>(comparison)
    });
    let mut comparison = compared.map_err(Problems::from)?;
    if args.json {
        return Ok(output::json(&comparison)?);
    }
    // Two versions of one preset have the same name, so their files tell them apart.
    if comparison.a.preset == comparison.b.preset {
        comparison.a.preset = args.a.display().to_string();
        comparison.b.preset = args.b.display().to_string();
    }
    Ok(output::print(comparison.markdown())?)
}
