//! One measure along the route: its readout and its plot.

use std::ops::Range;

use eframe::egui::{
    Align2, Color32, FontId, Label, Rect, RichText, Sense, Ui, UiBuilder, Vec2, vec2,
};
use egui_plot::{HLine, Line, LineStyle, Plot, PlotBounds, Span, VLine};
use lodscope_core::recording::Recording;

use super::axis::Axis;
use super::decimate::decimate;
use super::measures::Measure;
use crate::editor::state::{Run, ViewState};
use crate::editor::widgets::memo::{Memo, Same};
use crate::editor::widgets::theme;

pub const READOUT_WIDTH: f32 = 96.0;
pub const WARMUP_FILL: Color32 = Color32::from_rgba_premultiplied(26, 28, 32, 40);

/// A series as it was last thinned. It stays while a newer run's measures are on their way.
#[derive(Default)]
struct Curve(Memo<(Same<Recording>, Range<usize>, usize), Thinned>);

#[derive(Default)]
struct Thinned {
    points: Vec<[f64; 2]>,
    /// The highest value outside the warm-ups, which would otherwise flatten the rest.
    peak: f64,
}

impl Curve {
    fn get(
        &mut self,
        measure: Measure,
        run: &Run,
        frames: Range<usize>,
        columns: usize,
    ) -> Option<&Thinned> {
        if measure.lack(run).is_some() {
            return None;
        } else if !measure.is_ready(run) {
            return self.0.last();
        }
        let frames = frames.start..frames.end.min(run.recording.frames() as usize);
        Some(self.0.get((Same::of(&run.recording), frames.clone(), columns), || {
            let counted =
                frames.clone().filter(|&frame| run.recording.history.warmups.counts(frame as u32));
            let peak = counted.map(|frame| measure.at(run, frame)).fold(0.0, f64::max);
            Thinned { points: decimate(frames, columns, |frame| measure.at(run, frame)), peak }
        }))
    }
}

pub struct Lane {
    pub measure: Measure,
    pub is_shown: bool,
    current: Curve,
    baseline: Curve,
}

impl Lane {
    pub fn new(measure: Measure) -> Self {
        Self { measure, is_shown: true, current: Curve::default(), baseline: Curve::default() }
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        (run, baseline): (&Run, Option<&Run>),
        axis: &mut Axis,
        view: &mut ViewState,
    ) {
        let (readout, rect) = rect.split_left_right_at_x(rect.left() + READOUT_WIDTH);
        self.readout_ui(&mut ui.new_child(UiBuilder::new().max_rect(readout)), run, view.playhead);
        let (measure, columns) = (self.measure, rect.width() as usize);
        let nothing = Thinned::default();
        let curve = self.current.get(measure, run, axis.frames(), columns).unwrap_or(&nothing);
        let baseline_curve = baseline
            .and_then(|run| self.baseline.get(measure, run, axis.frames(), columns))
            .unwrap_or(&nothing);
        let limit = measure.limit(run).filter(|_| measure.lack(run).is_none());
        let peak = curve.peak.max(baseline_curve.peak);
        let highest = || curve.points.iter().map(|point| point[1]).fold(1.0, f64::max);
        // A limit far above the curve is named, but does not squash it.
        let line = limit.map(|(limit, _)| limit).filter(|&limit| limit <= 4.0 * peak);
        let top =
            Some(peak.max(line.unwrap_or(0.0))).filter(|&top| top > 0.0).unwrap_or_else(highest)
                * 1.15;
        let is_over = limit.is_some_and(|(limit, _)| curve.peak > limit);
        let colour = theme::ACCENT.gamma_multiply(if measure.is_ready(run) { 1.0 } else { 0.35 });
        let limit_colour = if is_over { theme::ERROR } else { theme::MUTED };

        ui.painter().rect_filled(rect, 3.0, theme::WELL);
        let [first, last] = axis.bounds();
        let plot = Plot::new(measure.wording().0)
            .width(rect.width())
            .height(rect.height())
            .min_size(Vec2::ZERO)
            .show_axes(false)
            .show_grid(false)
            .show_background(false)
            .show_x(false)
            .show_y(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_drag(false)
            .allow_boxed_zoom(false)
            .allow_double_click_reset(false)
            .sense(Sense::CLICK | Sense::DRAG);
        let plot = plot.show(&mut ui.new_child(UiBuilder::new().max_rect(rect)), |plot| {
            plot.set_plot_bounds(PlotBounds::from_min_max([first, -0.04 * top], [last, top]));
            for window in run.recording.history.warmups.windows() {
                plot.span(
                    Span::new("", f64::from(window.start)..=f64::from(window.end))
                        .fill(WARMUP_FILL)
                        .border_width(0.0),
                );
            }
            // Clamped, since a warm-up can be millions of times the height of the plot.
            let points = |curve: &Thinned| {
                curve.points.iter().map(|&[x, y]| [x, y.min(top)]).collect::<Vec<_>>()
            };
            plot.line(Line::new("", points(baseline_curve)).color(theme::BASELINE).width(1.2));
            plot.line(
                Line::new("", points(curve)).color(colour).width(1.2).fill(0.0).fill_alpha(0.14),
            );
            if let Some(limit) = line {
                plot.hline(
                    HLine::new("", limit).color(limit_colour).style(LineStyle::dashed_dense()),
                );
            }
            plot.vline(VLine::new("", view.playhead as f64).color(Color32::WHITE));
        });
        let mut scale = format!("peak {}", measure.show(curve.peak));
        scale.extend(limit.map(|(limit, name)| format!(" · {name} {}", measure.show(limit))));
        if let Some(lack) = measure.lack(run) {
            scale = format!("unknown: {lack}");
        } else if !measure.is_ready(run) {
            scale = "measuring…".to_owned();
        }
        let text = ui.painter().layout_no_wrap(scale, FontId::proportional(10.0), limit_colour);
        let place =
            Align2::RIGHT_BOTTOM.anchor_size(rect.right_bottom() - vec2(4.0, 3.0), text.size());
        ui.painter().rect_filled(
            place.expand2(vec2(3.0, 0.0)),
            3.0,
            theme::WELL.gamma_multiply(0.8),
        );
        ui.painter().galley(place.min, text, limit_colour);

        let response = theme::named(plot.response, &format!("{} plot", measure.wording().0));
        axis.interact(ui, &response, view);
        if let Some(pointer) = response.hover_pos().filter(|_| measure.is_ready(run)) {
            let frame = axis.frame_at(pointer.x, rect.x_range());
            response.on_hover_ui_at_pointer(|ui| {
                ui.label(format!("Frame {frame}: {}", measure.show(measure.at(run, frame))));
                if let Some(baseline) = baseline.filter(|baseline| measure.is_ready(baseline)) {
                    ui.colored_label(
                        theme::BASELINE,
                        format!("Baseline: {}", measure.show(measure.at(baseline, frame))),
                    );
                }
            });
        }
    }

    fn readout_ui(&self, ui: &mut Ui, run: &Run, frame: usize) {
        let (title, _, meaning) = self.measure.wording();
        let frame = frame.min(run.recording.frames() as usize - 1);
        let (value, is_over) = (self.measure.at(run, frame), self.measure.is_over(run, frame));
        let text =
            if self.measure.is_ready(run) { self.measure.show(value) } else { "…".to_owned() };
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.add_space(((ui.available_height() - 28.0) / 2.0).max(0.0));
        ui.label(RichText::new(title).small().color(theme::MUTED)).on_hover_text(meaning);
        ui.add(
            Label::new(RichText::new(text).color(if is_over {
                theme::ERROR
            } else {
                Color32::WHITE
            }))
            .truncate(),
        );
    }
}
