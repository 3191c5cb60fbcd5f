//! What each colour in the picture means.

use eframe::egui::{Button, Label, RichText, Sense, StrokeKind, Ui, Vec2};
use lodscope_core::streaming::scheme::Shape;
use lodscope_gpu::colors::{self, Color};
use lodscope_gpu::legend::{self, Swatch};
use lodscope_gpu::{OverlayKind, Shading};

use super::toolbar::{Look, OVERLAYS};
use crate::editor::state::{Selection, Shown};
use crate::editor::widgets::theme::{self, colour};

const ROW_HEIGHT: f32 = 14.0;

type Group = (String, Vec<(Color, String)>);

fn groups(look: &Look, shown: Shown, selection: Option<Selection>) -> Vec<Group> {
    let (preset, profile) = (&*shown.run.preset, &*shown.frame.profile);
    let entries = |swatches: Vec<Swatch>| {
        swatches.into_iter().map(|swatch| (swatch.color, swatch.label)).collect::<Vec<_>>()
    };
    let own = OverlayKind::own(shown.scene_frame());
    let ground = entries(legend::of_shading(look.view, preset, profile));
    let mut groups: Vec<Group> = match look.view {
        // The streaming scheme's overlay lists the same levels.
        Shading::Lod | Shading::Wireframe if look.has(own) => Vec::new(),
        Shading::Error if shown.frame.lacks_errors => {
            vec![("Pixel error".into(), vec![(colors::SETTLED, "Unknown".into())])]
        }
        Shading::Error => vec![("Pixel error".into(), ground)],
        _ => vec![("Ground".into(), ground)],
    };
    for (overlay, title, _) in OVERLAYS.into_iter().filter(|it| look.has(it.0)) {
        let swatches = || entries(legend::of_overlay(overlay, preset));
        groups.push(match overlay.scheme() {
            Some(_) if shown.run.is_game() && overlay == own => {
                ("Meshes".into(), entries(legend::of_levels(profile)))
            }
            Some(_) if shown.run.is_game() => continue,
            Some(_) if overlay != own => (format!("{title} (plan)"), swatches()),
            _ => (title.into(), swatches()),
        });
    }
    if let (Some(Selection::Piece(piece)), Some(explainer)) = (selection, &shown.frame.explainer) {
        let shapes = explainer.scheme().shapes_of(piece, explainer.view());
        let mut inks: Vec<_> = shapes
            .into_iter()
            .filter_map(|shape| match shape {
                Shape::Outline { ink, .. }
                | Shape::Fill { ink, .. }
                | Shape::Circle { ink, .. } => Some(ink),
                _ => None,
            })
            .collect();
        inks.dedup();
        groups.push(("Selection".into(), entries(inks.into_iter().map(legend::of_ink).collect())));
    }
    let faults = [
        (colors::CRACK, "Crack", shown.has_crack()),
        (colors::HOLE, "Hole", !look.has(OverlayKind::Queue) && shown.frame.totals.hole_area > 0.0),
        (
            colors::VOID,
            "Void in the map",
            shown.run.world.terrain.heightmap().is_some_and(|map| map.voids > 0),
        ),
    ];
    groups.push((
        "Faults".into(),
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
    ui.add(Label::new(RichText::new(title).size(10.5).color(theme::MUTED)).extend());
    for (color, label) in entries {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let (swatch, _) = ui.allocate_exact_size(Vec2::splat(8.0), Sense::hover());
            // The rim sets a dark swatch off from the card.
            let rim = (0.5, theme::MUTED);
            ui.painter().rect(swatch, 2.0, colour(*color), rim, StrokeKind::Inside);
            ui.add(Label::new(RichText::new(label).size(10.5)).extend());
        });
    }
}
