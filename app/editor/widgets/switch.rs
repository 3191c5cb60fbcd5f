//! A row of buttons of which one is on.

use eframe::egui::{self, Button, Ui, vec2};

use super::theme;

const GAP: f32 = 1.0;

/// A choice's value, its label, and what it does. The last may be left empty.
pub type Choice<'a, T> = (T, &'a str, &'a str);

/// Gives the choice that was clicked. They read from left to right in any layout.
pub fn switch_ui<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[Choice<T>]) -> Option<T> {
    row_ui(ui, current, choices, 0.0)
}

/// The same, as wide as there is room for.
pub fn wide_switch_ui<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: T,
    choices: &[Choice<T>],
) -> Option<T> {
    let width = ((ui.available_width() - GAP) / choices.len() as f32 - GAP).floor();
    ui.horizontal(|ui| row_ui(ui, current, choices, width)).inner
}

fn row_ui<T: Copy + PartialEq>(
    ui: &mut Ui,
    current: T,
    choices: &[Choice<T>],
    width: f32,
) -> Option<T> {
    let (mut choices, mut clicked) = (choices.to_vec(), None);
    if ui.layout().prefer_right_to_left() {
        choices.reverse();
    }
    egui::Frame::new().fill(theme::WELL).corner_radius(5).inner_margin(GAP).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        for (value, label, hint) in choices {
            let centred = (egui::Atom::grow(), label, egui::Atom::grow());
            let button = Button::selectable(value == current, centred).gap(0.0);
            let mut button = ui.add(button.min_size(vec2(width, 0.0)));
            if !hint.is_empty() {
                button = button.accessible_name(hint).on_hover_text(hint);
            }
            clicked = clicked.or(button.clicked().then_some(value));
        }
    });
    clicked
}
