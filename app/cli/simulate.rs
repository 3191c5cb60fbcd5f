//! `lodscope simulate`

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use lodscope_core::Problems;
use lodscope_core::replay::Replay;
use lodscope_core::report::{FindingKind, Report};
use lodscope_core::tune::Headroom;
use serde::Serialize;

use super::inputs::{self, Place};
use super::{Failure, Outcome, output, progress, verdict};
use crate::save;

/// Replay a route, and say what goes wrong, why, and what to change
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lodscope simulate lod/balanced.toml
  lodscope simulate lod/balanced.toml --scene alps.png --route sprint --headroom
  lodscope simulate lod/balanced.toml --scene lod/demo.toml --all-routes --fail-on hole,crack")]
pub struct Args {
    /// The preset to run
    preset: PathBuf,
    #[command(flatten)]
    place: Place,
    /// Run every route of the scene
    #[arg(long, conflicts_with_all = ["route", "trace"])]
    all_routes: bool,
    /// Write every frame as a line of JSON; `-` is standard output, in place of the summary
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the summary and findings as JSON
    #[arg(long)]
    json: bool,
    /// Also fail on findings of these kinds
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(FindingKind::WORDS).try_map(|word| word.parse::<FindingKind>()))]
    fail_on: Vec<FindingKind>,
    /// Also find the highest speed, and the fewest slots and operations, at which the targets hold
    #[arg(long)]
    headroom: bool,
}

#[derive(Serialize)]
struct Run {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    headroom: Option<Headroom>,
}

pub fn run(args: Args) -> Outcome {
    let preset = inputs::preset(&args.preset)?;
    let has_summary = args.trace.as_deref().is_none_or(|trace| trace != output::STDOUT);
    let mut runs = Vec::new();
    args.trace.iter().try_for_each(|trace| save::refuse_to_replace_input(&args.preset, trace))?;
    for course in args.place.open(args.all_routes, args.trace.as_deref())?.courses(&preset) {
        let course = course?;
        let run = progress::shown(|progress| {
            let replay = Replay::run(&preset, course.clone(), progress)?;
            let report = Report::complete(&replay, progress)?;
            let headroom =
                args.headroom.then(|| Headroom::find(&preset, &course, progress)).transpose()?;
            if let Some(trace) = &args.trace {
                output::stream(trace, |out| replay.write_trace(out, progress))?;
            }
            Ok::<_, Problems>(Run { report, headroom })
        })?;
        output::problems(&run.report.warnings);
        if has_summary && !args.json {
            output::print(verdict::text(
                &run.report,
                &preset,
                course.track.fps,
                run.headroom.as_ref(),
            ))?;
        }
        runs.push(run);
    }

    let reports = || runs.iter().map(|run| &run.report);
    let missed: BTreeSet<&str> =
        reports().flat_map(|report| report.missed_targets.clone()).collect();
    let kinds = reports().flat_map(|report| &report.findings).map(|finding| finding.kind);
    let refused: BTreeSet<&str> =
        kinds.filter(|kind| args.fail_on.contains(kind)).map(FindingKind::word).collect();
    if has_summary && args.json && args.all_routes {
        output::json(&serde_json::json!({ "missed_targets": missed, "routes": runs }))?;
    } else if has_summary && args.json {
        output::json(&runs[0])?;
    }
    if reports().all(|report| report.targets.is_empty()) && args.fail_on.is_empty() {
        output::say(
            "No target is set, so only a full pool can fail this run. Add some under [targets].",
        );
    }
    let failures =
        [("missed", missed), ("found", refused)].into_iter().filter(|(_, names)| !names.is_empty());
    let failures: Vec<String> = failures
        .map(|(verb, names)| format!("{verb} {}", Vec::from_iter(names).join(", ")))
        .collect();
    if failures.is_empty() {
        return Ok(());
    }
    output::say(format!("Failed: {}.", failures.join("; ")));
    Err(Failure::Reported)
}
