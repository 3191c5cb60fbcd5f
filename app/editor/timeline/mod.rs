//! The timeline: transport controls, and every measure along the route under one playhead.

mod axis;
mod decimate;
mod icons;
mod lane;
mod measures;
mod playback;
mod ruler;
mod transport;

use axis::Axis;
use eframe::egui::{Align, Label, Layout, Rect, RichText, Sense, Ui, UiBuilder, vec2};
use lane::{Lane, READOUT_WIDTH};
use measures::Measure;
pub use playback::Playback;

use crate::editor::state::{Action, Model, Run, Shown, ViewState};
use crate::editor::widgets::theme;

const RULER_HEIGHT: f32 = 20.0;
const LEAST_LANE_HEIGHT: f32 = 30.0;
const LEAST_COLUMN_WIDTH: f32 = 240.0;
const GAP: f32 = 3.0;

pub struct Timeline {
    axis: Axis,
    lanes: [Lane; Measure::ALL.len()],
}

impl Default for Timeline {
    fn default() -> Self {
        Self { axis: Axis::default(), lanes: Measure::ALL.map(Lane::new) }
    }
}

impl Timeline {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        model: &Model,
        view: &mut ViewState,
        actions: &mut Vec<Action>,
    ) {
        ui.horizontal(|ui| {
            if let Some(current) = model.current {
                transport::transport_ui(ui, current.run, view);
                ui.separator();
            }
            transport::route_picker_ui(ui, model, view, actions);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.options_ui(ui, model));
        });
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        if let Some(current) = model.current {
            self.axis.follow(current.run.recording.frames(), view.playhead);
            // In a child, so that nothing in the plots can make the panel grow.
            self.plots_ui(
                &mut ui.new_child(UiBuilder::new().max_rect(rect)),
                rect,
                (current, model.baseline.map(|baseline| baseline.run)),
                view,
            );
        }
    }

    fn options_ui(&mut self, ui: &mut Ui, model: &Model) {
        ui.menu_button("Plots", |ui| {
            let baseline = model.baseline.map(|baseline| baseline.run);
            let applies = |lane: &Lane| {
                model.current.is_some_and(|shown| lane.measure.applies(shown.run, baseline))
            };
            for lane in self.lanes.iter_mut().filter(|lane| applies(lane)) {
                let (title, _, meaning) = lane.measure.wording();
                ui.checkbox(&mut lane.is_shown, title).on_hover_text(meaning);
            }
        });
        if self.axis.is_zoomed() && ui.button("Whole route").clicked() {
            self.axis.show_all();
        }
        if let Some(label) = model.baseline_label.filter(|_| ui.available_width() > 200.0) {
            ui.add(
                Label::new(RichText::new(format!("— {label}")).color(theme::BASELINE)).truncate(),
            );
        }
    }

    /// Stacks the plots, in as few columns as leave each one tall enough to read.
    fn plots_ui(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        (shown, baseline): (Shown, Option<&Run>),
        view: &mut ViewState,
    ) {
        let mut lanes: Vec<&mut Lane> = self
            .lanes
            .iter_mut()
            .filter(|lane| lane.is_shown && lane.measure.applies(shown.run, baseline))
            .collect();
        let height = rect.height() - RULER_HEIGHT;
        let most_rows = ((height / (LEAST_LANE_HEIGHT + GAP)) as usize).max(1);
        let most_columns = ((rect.width() / LEAST_COLUMN_WIDTH) as usize).max(1);
        let columns = lanes.len().div_ceil(most_rows).clamp(1, most_columns);
        let rows = lanes.len().div_ceil(columns).clamp(1, most_rows);
        let column_gap = 4.0 * GAP;
        let cell = vec2((rect.width() + column_gap) / columns as f32, height / rows as f32);
        if cell.x < READOUT_WIDTH + 2.0 * column_gap || cell.y < 2.0 * GAP {
            return;
        }
        for column in 0..columns {
            let corner = rect.min + vec2(column as f32 * cell.x, 0.0);
            let size = vec2(cell.x - column_gap - READOUT_WIDTH, RULER_HEIGHT);
            let ruler = Rect::from_min_size(corner + vec2(READOUT_WIDTH, 0.0), size);
            ui.push_id(column, |ui| ruler::ruler_ui(ui, ruler, shown, &mut self.axis, view));
            for (row, lane) in lanes.iter_mut().skip(column * rows).take(rows).enumerate() {
                let corner = corner + vec2(0.0, RULER_HEIGHT + GAP + row as f32 * cell.y);
                lane.ui(
                    ui,
                    Rect::from_min_size(corner, cell - vec2(column_gap, GAP)),
                    (shown.run, baseline),
                    &mut self.axis,
                    view,
                );
            }
        }
    }
}
