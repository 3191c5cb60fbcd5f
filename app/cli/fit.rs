//! `lodscope fit`

use std::path::PathBuf;

use lodscope_core::analysis::fit::Fit;
use lodscope_core::analysis::report::Comparison;
use lodscope_core::preset::Preset;
use lodscope_core::{Document, Problem, Problems};

use super::inputs::Game;
use super::{Failure, Outcome, output, progress, verdict};

/// Find the preset that best reproduces a game's capture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope fit play.jsonl -o lod/game.toml
  lodscope fit play.jsonl --scene alps.png -o lod/game.toml --json")]
pub struct Args {
    #[command(flatten)]
    game: Game,
    /// Where to write the preset
    #[arg(short, long, value_name = "PRESET")]
    output: PathBuf,
    /// Print how well it fits as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let is_piped = args.output == std::path::Path::new(output::STDOUT);
    if is_piped && args.json {
        return Err(Failure::Usage(Problem::error(
            "`--json` and `-o -` both want standard output",
            "write the preset to a file",
        )));
    }
    let game = args.game.record(&Preset::default(), Some(&args.output))?;
    let mut fit = progress::shown(|progress| Fit::of(&game, progress)).map_err(Problems::from)?;
    if fit.preset.name.is_empty() {
        fit.preset.name = lodscope_core::files::stem(&args.output);
    }
    let verdict = fit.verdict(&game);
    let heading: String = verdict.iter().map(|line| format!("# {line}\n")).collect();
    let text = fit
        .preset
        .rewrite(&format!("# Fitted to a capture.\n{heading}version = 1\n"), &args.output)?;
    output::stream(&args.output, |out| out.write_all(text.as_bytes()))?;
    if args.json {
        output::json(&fit)?;
    }
    if args.json || is_piped {
        verdict.iter().for_each(output::say);
        return Ok(());
    }
    for row in Comparison::changed_settings(&Preset::default(), &fit.preset) {
        output::print(format_args!("  {} = {}", row.label, row.b))?;
    }
    output::print(verdict.join("\n") + &verdict::first_difference(&fit.diff))?;
    Ok(output::print(format_args!("Wrote {}", args.output.display()))?)
}
