//! The frame that every dialog shares, and the plain question.

use eframe::egui::{self, Align, Layout, Ui};

use super::theme;

/// Shows a dialog until `contents` answers. Escape, or a click outside, answers `dismissed`.
pub fn modal<T>(
    ctx: &egui::Context,
    title: &str,
    width: f32,
    dismissed: T,
    contents: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<T> {
    let frame = theme::card().inner_margin(16).corner_radius(8).stroke((1.0, theme::LINE));
    let modal =
        egui::Modal::new(egui::Id::unique(("dialog", title))).frame(frame).show(ctx, |ui| {
            ui.set_width(width.min(ctx.content_rect().width() - 64.0));
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.heading(title);
            ui.add_space(4.0);
            contents(ui)
        });
    let is_dismissed = modal.should_close();
    modal.inner.or(is_dismissed.then_some(dismissed))
}

/// A dialog's last row. Buttons are added from the right.
pub fn buttons_ui<T>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> T) -> T {
    ui.add_space(6.0);
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
        ui.with_layout(Layout::right_to_left(Align::Min), buttons).inner
    });
    row.inner
}

/// Asks a question. The first answer is the expected one, and the last is what Escape gives.
pub fn question<T: Copy>(
    ctx: &egui::Context,
    title: &str,
    text: &str,
    answers: &[(&str, T)],
) -> Option<T> {
    modal(ctx, title, 420.0, answers.last()?.1, |ui| {
        ui.label(text);
        buttons_ui(ui, |ui| {
            let clicked = answers.iter().enumerate().filter(|&(index, &(label, _))| {
                let plain = egui::Button::new(label);
                ui.add(if index == 0 { theme::primary_button(label) } else { plain }).clicked()
            });
            clicked.fold(None, |_, (_, answer)| Some(answer.1))
        })
    })
}
