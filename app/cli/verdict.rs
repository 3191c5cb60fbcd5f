//! A report laid out to be read at a glance.

use clap::builder::styling::{AnsiColor, Style};
use lodscope_core::preset::Preset;
use lodscope_core::report::{Finding, Report, TargetResult};
use lodscope_core::tune::Headroom;
use lodscope_core::units::{amount, count, counted, number};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default().bold();
const FAULT: Style = AnsiColor::Yellow.on_default().bold();
const MOST_FINDINGS: usize = 20;

pub fn text(report: &Report, preset: &Preset, fps: f64, headroom: Option<&Headroom>) -> String {
    let (summary, mut lines) = (&report.summary, Vec::new());
    lines.push(format!(
        "{BOLD}{}{BOLD:#} ({}) on {BOLD}{}{BOLD:#}: {}, {} s\n",
        report.preset,
        preset.scheme,
        report.route,
        counted(summary.frames, "frame"),
        number(f64::from(summary.frames) / fps)
    ));
    for measure in summary.measures() {
        let target = report.targets.iter().find(|target| target.key == measure.target);
        let verdict = match target {
            Some(target) if target.is_met => format!(
                "{GOOD}ok{GOOD:#}      {DIM}within {}{DIM:#}",
                amount(target.limit, target.unit)
            ),
            Some(target) if target.key == "slots" => {
                format!("{BAD}MISSED{BAD:#}  the pool is full, see frame {}", target.worst_frame)
            }
            Some(target) => format!(
                "{BAD}MISSED{BAD:#}  {} = {}, see frame {}",
                target.key,
                number(target.limit),
                target.worst_frame
            ),
            None if measure.target == "slots" => {
                format!("        {DIM}of {}{DIM:#}", count(preset.pool.slots))
            }
            None => String::new(),
        };
        // The target bounds the longest warm-up, which may be a loading screen's.
        let is_warm_up = |target: &&TargetResult| target.key == "max_warmup_frames";
        let measure_value = target.filter(is_warm_up).map_or(measure.value, |target| target.actual);
        let line = format!(
            "  {:18}{:>10} {:8}{verdict}",
            measure.label,
            number(measure_value),
            measure.unit
        );
        lines.push(line.trim_end().to_owned());
    }
    if let Some(headroom) = headroom {
        lines.push(format!("\n{BOLD}Headroom{BOLD:#}"));
        lines.extend(headroom.lines(preset).map(|(label, value)| format!("  {label:27}{value}")));
    }
    lines.push(match report.findings.len() {
        0 => format!("\n{GOOD}No findings.{GOOD:#}"),
        findings => format!("\n{BOLD}{}{BOLD:#}", counted(findings, "finding")),
    });
    lines.extend(report.findings.iter().take(MOST_FINDINGS).map(finding_text));
    if report.findings.len() > MOST_FINDINGS {
        lines.push(format!(
            "  and {} more, which --json lists",
            count(report.findings.len() - MOST_FINDINGS)
        ));
    }
    lines.join("\n") + "\n"
}

fn finding_text(finding: &Finding) -> String {
    let Finding { kind, first_frame, last_frame, worst_frame, place, message, advice, .. } =
        finding;
    let (style, note) = if kind.is_note() { (BOLD, " (a note)") } else { (FAULT, "") };
    format!(
        "  {style}{kind}{style:#}{note}  {DIM}frames {first_frame} to {last_frame}, {}; worst on {worst_frame} at x {:.0}, z {:.0}{DIM:#}\n    {message}\n    {GOOD}{advice}{GOOD:#}",
        counted(finding.episodes.len(), "episode"),
        place.x,
        place.z
    )
}
