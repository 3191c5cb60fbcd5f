//! Whether a bare key is a shortcut, or belongs to a text field or a dialog.

use eframe::egui::{Context, Id, Key, Modifiers, Ui};

fn was_typing_id() -> Id {
    Id::unique("was typing")
}

/// A slow frame can hold both a field's last keys and the Enter that leaves it, so the field keeps
/// the keys of the whole frame.
pub fn end_frame(ctx: &Context) {
    let is_typing = ctx.text_edit_focused();
    ctx.data_mut(|data| data.insert_temp(was_typing_id(), is_typing));
}

pub fn are_shortcuts(ui: &Ui) -> bool {
    let was_typing = ui.data(|data| data.get_temp(was_typing_id())).unwrap_or(false);
    let has_dialog = ui.memory(|memory| memory.top_modal_layer().is_some());
    !(was_typing || ui.ctx().text_edit_focused() || has_dialog)
}

pub fn is_pressed(ui: &Ui, key: Key) -> bool {
    are_shortcuts(ui) && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}
