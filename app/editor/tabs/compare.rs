//! The Compare tab: pins a baseline, and lists what differs from it.

use eframe::egui::{
    Align, Color32, ComboBox, Label, Layout, Rect, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2,
};
use lodscope_core::analysis::measure::Quality;
use lodscope_core::analysis::report::{Comparison, Row};

use super::note_ui;
use crate::editor::state::{Action, Model, SAVED_LABEL, Shown};
use crate::editor::widgets::memo::{Memo, Same};
use crate::editor::widgets::theme;

#[derive(Default)]
pub struct CompareTab {
    comparison: Memo<[Same<Quality>; 2], Comparison>,
}

impl CompareTab {
    pub fn ui(&mut self, ui: &mut Ui, model: &Model, shown: Shown, actions: &mut Vec<Action>) {
        pin_ui(ui, model, actions);
        let Some(label) = model.baseline_label else {
            *self = Self::default();
            ui.weak("Pin a baseline, then change the preset. The viewport gets a wipe, each plot gets both curves, and the differences are listed here.");
            return;
        };
        let (a, b) = (model.baseline.map(|baseline| baseline.run), shown.run);
        let comparison = match (a, a.and_then(|a| a.quality.as_ref()), &b.quality) {
            (Some(a), Some(quality_a), Some(quality_b))
                if std::sync::Arc::ptr_eq(&a.course.world, &b.course.world) =>
            {
                let compare =
                    || Comparison::of((&a.recording, quality_a), (&b.recording, quality_b));
                Some(self.comparison.get([quality_a, quality_b].map(Same::of), compare))
            }
            _ => {
                ui.disable();
                self.comparison.last()
            }
        };
        let Some(comparison) = comparison else {
            ui.weak("Measuring both presets…");
            return;
        };
        ScrollArea::vertical().id_salt("compare").auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            cells_ui(
                ui,
                [
                    ("", theme::MUTED),
                    (label, theme::BASELINE),
                    ("Current", theme::ACCENT),
                    ("Change", theme::MUTED),
                ],
            );
            for (title, rows) in [
                ("SETTINGS", &comparison.settings),
                ("MEASURES", &comparison.measures),
                ("FINDINGS", &comparison.findings),
            ] {
                theme::section_ui(ui, title);
                if rows.is_empty() {
                    ui.weak("No differences");
                }
                rows.iter().for_each(|row| row_ui(ui, row));
            }
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.add_space(6.0);
            comparison.notes.iter().for_each(|note| note_ui(ui, theme::WARNING, note));
            if ui.button("Copy as Markdown").on_hover_text("For a pull request").clicked() {
                ui.ctx().copy_text(comparison.markdown());
            }
        });
    }
}

fn pin_ui(ui: &mut Ui, model: &Model, actions: &mut Vec<Action>) {
    ui.horizontal_wrapped(|ui| {
        for (button, label, preset) in [
            ("Pin saved", SAVED_LABEL, model.saved_preset),
            ("Pin current", "Pinned", model.preset),
        ] {
            if ui.button(button).clicked() {
                actions.push(Action::PinBaseline(label.to_owned(), Box::new(preset.clone())));
            }
        }
        let others = ComboBox::from_id_salt("baseline")
            .width(60.0)
            .height(400.0)
            .selected_text("Other")
            .show_ui(ui, |ui| {
                for entry in model.presets {
                    if ui.selectable_label(false, format!("Pin {}", entry.label)).clicked() {
                        actions.push(Action::PinBaselineFrom(entry.source.clone()));
                    }
                }
            });
        others.response.accessible_name("Pin another preset");
        if model.baseline_label.is_some() && ui.button("Unpin").clicked() {
            actions.push(Action::UnpinBaseline);
        }
    });
}

fn row_ui(ui: &mut Ui, row: &Row) {
    let text = if row.a == row.b { theme::MUTED } else { theme::TEXT };
    let verdict = if row.is_better == Some(true) { theme::GOOD } else { theme::ERROR };
    // A setting's table is plain from its name, and there is little room.
    let label = row.label.split_once('.').map_or(row.label.as_str(), |(_, key)| key);
    cells_ui(ui, [(label, text), (&row.a, text), (&row.b, text), (&row.change, verdict)]);
}

fn cells_ui(ui: &mut Ui, cells: [(&str, Color32); 4]) {
    const EDGES: [f32; 5] = [0.0, 0.35, 0.59, 0.83, 1.0];
    let (row, _) = ui.allocate_exact_size(vec2(ui.available_width() - 4.0, 17.0), Sense::hover());
    for (column, (text, colour)) in cells.into_iter().enumerate() {
        let [left, right] = [column, column + 1].map(|edge| row.left() + EDGES[edge] * row.width());
        let layout = if column == 0 {
            Layout::left_to_right(Align::Center)
        } else {
            Layout::right_to_left(Align::Center)
        };
        let cell = UiBuilder::new()
            .max_rect(Rect::from_x_y_ranges(left..=right, row.y_range()))
            .layout(layout);
        ui.new_child(cell).add(Label::new(RichText::new(text).size(12.0).color(colour)).truncate());
    }
}
