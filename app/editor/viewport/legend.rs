//! What each colour in the picture means.

use eframe::egui::{Button, Label, RichText, Sense, Ui, Vec2};
use lodscope_core::plan::Piece;
use lodscope_core::preset::Scheme;
use lodscope_gpu::palette::{self, Color};
use lodscope_gpu::{Overlay, View};

use super::toolbar::Look;
use crate::editor::state::{Selection, Shown};
use crate::editor::widgets::theme::{self, colour};

const ROW_HEIGHT: f32 = 14.0;

type Group = (&'static str, Vec<(Color, String)>);

fn groups(look: &Look, shown: Shown, selection: Option<Selection>) -> Vec<Group> {
    let preset = &*shown.run.preset;
    let entries = |swatches: Vec<palette::Swatch>| {
        swatches.into_iter().map(|swatch| (swatch.color, swatch.label)).collect::<Vec<_>>()
    };
    let worded = |entries: &[(Color, &str)]| {
        entries.iter().map(|&(color, label)| (color, label.to_owned())).collect::<Vec<_>>()
    };
    let streams = if preset.scheme == Scheme::Rings { Overlay::Rings } else { Overlay::Splits };
    let mut groups: Vec<Group> = match look.view {
        // The streaming scheme's overlay lists the same levels.
        View::Lod | View::Wireframe if look.has(streams) => Vec::new(),
        View::Error => vec![("Pixel error", entries(palette::view_legend(look.view, preset)))],
        view => vec![("Ground", entries(palette::view_legend(view, preset)))],
    };
    for &overlay in Overlay::ALL.iter().filter(|&&overlay| look.has(overlay)) {
        let title = match overlay {
            Overlay::Splits => {
                if streams == overlay {
                    "Splits"
                } else {
                    "Splits (plan)"
                }
            }
            Overlay::Rings => {
                if streams == overlay {
                    "Rings"
                } else {
                    "Rings (plan)"
                }
            }
            Overlay::Queue => "Queue",
            Overlay::Occluders => "Occluders",
        };
        groups.push((title, entries(palette::overlay_legend(overlay, preset))));
    }
    if matches!(selection, Some(Selection::Piece(Piece::Node { .. })))
        && preset.scheme == Scheme::Quadtree
    {
        groups.push((
            "Selected node",
            worded(&[
                (palette::SPLIT, "Splits within"),
                (palette::MERGE, "Merges past"),
                (palette::NEIGHBOUR, "Neighbours"),
            ]),
        ));
    }
    let faults = [
        (palette::CRACK, "Crack", shown.has_crack()),
        (
            palette::HOLE,
            "Hole",
            !look.has(Overlay::Queue) && shown.frame.streamer.totals().hole_area > 0.0,
        ),
        (
            palette::VOID,
            "Void in the map",
            shown.run.world.terrain.heightmap().is_some_and(|map| map.voids > 0),
        ),
    ];
    groups.push((
        "Faults",
        faults.iter().filter(|fault| fault.2).map(|fault| (fault.0, fault.1.to_owned())).collect(),
    ));
    groups.retain(|(_, entries)| !entries.is_empty());
    groups
}

/// Groups flow into as many columns as fit `room`; with too little, it folds to a button.
pub fn legend_ui(
    ui: &mut Ui,
    look: &mut Look,
    shown: Shown,
    selection: Option<Selection>,
    room: Vec2,
) {
    const COLUMN_WIDTH: f32 = 118.0;
    let groups = groups(look, shown, selection);
    let most_columns = ((room.x / COLUMN_WIDTH) as usize).max(1);
    let mut layouts = (1..).map(|most_rows| into_columns(&groups, most_rows));
    let columns = layouts.find(|columns| columns.len() <= most_columns).unwrap_or_default();
    let tallest = columns.iter().map(|column| column.0).max().unwrap_or(0);
    let fits = tallest as f32 * ROW_HEIGHT <= room.y;
    let is_open = look.shows_legend.unwrap_or(fits) && !groups.is_empty();
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    ui.spacing_mut().item_spacing.y = 0.0;
    let text = RichText::new(if is_open { "Hide legend" } else { "Legend" })
        .size(10.5)
        .color(theme::ACCENT);
    let mut toggle_ui = |ui: &mut Ui| {
        if ui
            .add_enabled(
                !groups.is_empty(),
                Button::new(text.clone()).small().frame_when_inactive(false),
            )
            .clicked()
        {
            look.shows_legend = Some(!is_open);
        }
    };
    if !is_open {
        return toggle_ui(ui);
    }
    let last = columns.len() - 1;
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 10.0;
        for (index, (rows, groups)) in columns.iter().enumerate() {
            ui.vertical(|ui| {
                groups.iter().for_each(|group| group_ui(ui, group));
                if index == last {
                    ui.add_space(tallest.saturating_sub(rows + 1) as f32 * ROW_HEIGHT);
                    toggle_ui(ui);
                }
            });
        }
    });
}

/// Each column with its count of rows. A group is never divided.
fn into_columns(groups: &[Group], most_rows: usize) -> Vec<(usize, Vec<&Group>)> {
    let mut columns: Vec<(usize, Vec<&Group>)> = Vec::new();
    for group in groups {
        let rows = group.1.len() + 1;
        match columns.last_mut().filter(|column| column.0 + rows <= most_rows) {
            Some(column) => {
                column.0 += rows;
                column.1.push(group);
            }
            None => columns.push((rows, vec![group])),
        }
    }
    columns
}

fn group_ui(ui: &mut Ui, (title, entries): &Group) {
    ui.add(Label::new(RichText::new(*title).size(10.5).color(theme::MUTED)).extend());
    for (color, label) in entries {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let (swatch, _) = ui.allocate_exact_size(Vec2::splat(8.0), Sense::hover());
            ui.painter().rect_filled(swatch, 2.0, colour(*color));
            ui.add(Label::new(RichText::new(label).size(10.5)).extend());
        });
    }
}
