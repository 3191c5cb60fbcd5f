//! The Queue tab: the exact order of service, and where the frame's budget ends.

use eframe::egui::{Align2, Button, Color32, FontId, Rect, ScrollArea, Sense, Ui, pos2, vec2};
use lodscope_core::analysis::explain::QueueRow;
use lodscope_core::recording::Fate;
use lodscope_core::streaming::PieceId;
use lodscope_core::units;

use super::note_ui;
use crate::editor::navigation::jump;
use crate::editor::runs::backlog::{Backlog, next_burst, previous_burst};
use crate::editor::state::{Selection, Shown, Tab, ViewState};
use crate::editor::widgets::theme::{self, level_colour};

const ROW_HEIGHT: f32 = 19.0;
/// Where each column is anchored, as a share of the width.
const COLUMNS: [(f32, Align2); 6] = [
    (0.075, Align2::RIGHT_CENTER),
    (0.14, Align2::LEFT_CENTER),
    (0.51, Align2::RIGHT_CENTER),
    (0.68, Align2::RIGHT_CENTER),
    (0.83, Align2::RIGHT_CENTER),
    (0.99, Align2::RIGHT_CENTER),
];

#[derive(Default)]
pub struct QueueTab {
    backlog: Backlog,
}

impl QueueTab {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        shown: Shown,
        view: &mut ViewState,
        hovered: Option<PieceId>,
    ) {
        let (recording, now) = (&shown.run.recording, shown.frame.index);
        let (queue, frame) = self.backlog.at(shown);
        let budget = shown.run.preset.queue.ops_per_frame;
        if frame == now {
            let (served, waiting) =
                (units::count(queue.served.len()), units::count(queue.waiting.len()));
            ui.label(format!("Frame {now}: {served} served of {budget}, {waiting} waiting"));
        } else {
            ui.weak(format!("Idle. This is the last burst, from frame {frame}"));
        }
        ui.horizontal(|ui| {
            for (label, burst) in [
                ("Previous burst", previous_burst(recording, now)),
                ("Next burst", next_burst(recording, now)),
            ] {
                if ui.add_enabled(burst.is_some(), Button::new(label)).clicked()
                    && let Some(burst) = burst
                {
                    jump(view, burst);
                }
            }
        });
        let totals = shown.frame.totals;
        if totals.waited_for_slot {
            note_ui(
                ui,
                theme::ERROR,
                &format!(
                    "All {} are taken, so creates wait with budget to spare.",
                    units::counted(totals.slots_used, "slot")
                ),
            );
        }
        let (heading, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        paint_cells(
            ui,
            heading,
            ["#", "Piece", "LOD", "Distance", "Wait", "Served"]
                .map(|title| (title.to_owned(), theme::MUTED)),
        );
        ui.painter().hline(heading.x_range(), heading.bottom(), (1.0, theme::LINE));
        if frame != now {
            ui.multiply_opacity(0.7);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let (served, rows) = (queue.served.len(), queue.served.len() + 1 + queue.waiting.len());
        ScrollArea::vertical().id_salt("queue").auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            rows,
            |ui, lines| {
                for line in lines {
                    match line.checked_sub(served) {
                        None => row_ui(ui, line + 1, &queue.served[line], shown, view, hovered),
                        Some(0) => budget_line_ui(
                            ui,
                            &format!("frame {frame} ends · {served} of {budget} operations"),
                        ),
                        Some(past) => {
                            row_ui(ui, line, &queue.waiting[past - 1], shown, view, hovered)
                        }
                    }
                }
            },
        );
    }
}

fn paint_cells(ui: &Ui, rect: Rect, cells: [(String, Color32); 6]) {
    for ((text, colour), (share, anchor)) in cells.into_iter().zip(COLUMNS) {
        ui.painter().text(
            pos2(rect.left() + share * rect.width(), rect.center().y),
            anchor,
            text,
            FontId::proportional(11.5),
            colour,
        );
    }
}

fn budget_line_ui(ui: &mut Ui, text: &str) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let words = ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        text,
        FontId::proportional(10.5),
        theme::WARNING,
    );
    for ends in [rect.left()..=words.left() - 6.0, words.right() + 6.0..=rect.right()] {
        ui.painter().hline(ends, rect.center().y, (1.0, theme::WARNING));
    }
}

fn row_ui(
    ui: &mut Ui,
    rank: usize,
    row: &QueueRow,
    shown: Shown,
    view: &mut ViewState,
    hovered: Option<PieceId>,
) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    let (entry, piece, level) = (&row.entry, row.entry.mesh.id, row.entry.mesh.level);
    if view.selection == Some(Selection::Piece(piece)) {
        ui.painter().rect_filled(rect, 3.0, theme::ACCENT_FILL);
    } else if response.hovered()
        || hovered
            .and_then(|piece| shown.mesh(piece))
            .is_some_and(|mesh| mesh.is_same_ground(&entry.mesh))
    {
        ui.painter().rect_filled(rect, 3.0, theme::LINE);
    }
    let swatch = Rect::from_center_size(
        pos2(rect.left() + 0.11 * rect.width(), rect.center().y),
        vec2(7.0, 7.0),
    );
    ui.painter().rect_filled(swatch, 1.5, level_colour(level));
    let change = match entry.from_level {
        _ if entry.is_remove => format!("{level} out"),
        Some(from) => format!("{from} to {level}"),
        None => format!("new {level}"),
    };
    let (fate, colour, sentence) = match row.fate {
        Fate::Served(frame) => (frame.to_string(), theme::TEXT, format!("Served on frame {frame}")),
        Fate::Dropped(frame) => (
            format!("× {frame}"),
            theme::WARNING,
            format!("Dropped on frame {frame}, no longer wanted"),
        ),
        Fate::Never => {
            ("never".to_owned(), theme::ERROR, "Still waiting when the route ends".to_owned())
        }
    };
    let is_late =
        shown.run.preset.targets.max_wait_frames.is_some_and(|most| row.wait_frames > most);
    paint_cells(
        ui,
        rect,
        [
            (rank.to_string(), theme::MUTED),
            (shown.name(piece), theme::TEXT),
            (change, if entry.is_remove { theme::MUTED } else { theme::TEXT }),
            (units::amount(row.distance_m.round(), "m"), theme::TEXT),
            (
                if entry.is_remove { String::new() } else { format!("{} f", row.wait_frames) },
                if is_late { theme::WARNING } else { theme::TEXT },
            ),
            (fate, colour),
        ],
    );
    if response.hovered() {
        view.hovered = Some(piece);
    }
    let response = response.on_hover_text(format!(
        "Has waited {}. {sentence}. Click to inspect",
        units::counted(row.wait_frames, "frame")
    ));
    if theme::named(response, &format!("Rank {rank}: {}", shown.name(piece))).clicked() {
        (view.selection, view.tab) = (Some(Selection::Piece(piece)), Tab::Inspect);
    }
}
